package rules

import (
	"slices"
	"strings"

	"riffle/model"
)

// Layer is a layer of a data product.
type Layer string

// The layers.
const (
	LayerInput  Layer = "input"
	LayerDomain Layer = "domain"
	LayerOutput Layer = "output"
)

func parseLayer(node *model.Node) Layer {
	for _, layer := range [...]Layer{LayerInput, LayerDomain, LayerOutput} {
		if strings.EqualFold(node.Props.Text(model.PropLayer), string(layer)) {
			return layer
		}
	}
	return ""
}

// Role is the function of a table or view in its data product. It is empty for other kinds of node, and when it cannot
// be inferred.
type Role string

// The roles.
const (
	RoleTable      Role = "table"
	RoleReadView   Role = "read view"
	RoleInsertView Role = "insert view"
	RoleDeleteView Role = "delete view"
)

const writeOps = model.OpInsert | model.OpDelete

// LayerAssignment holds the layer and role of a node in its data product.
type LayerAssignment struct {
	Node  model.NodeIndex
	Layer Layer
	Role  Role
}

// AssignLayers returns the layer and role of each of a product's members.
func AssignLayers(g *model.Graph, members []model.NodeIndex) []LayerAssignment {
	assignments, tables := make([]LayerAssignment, len(members)), g.FindKindRange(model.KindTable)
	hasDeclaredViews := false
	var node model.Node
	for i, n := range members {
		g.ReadNodeInto(n, &node)
		assignments[i] = LayerAssignment{Node: n, Layer: parseLayer(&node)}
		switch declared := node.Props.Text(model.PropView); {
		case declared == model.OpInsert.String():
			assignments[i].Role = RoleInsertView
		case declared == model.OpDelete.String():
			assignments[i].Role = RoleDeleteView
		case declared != "" || node.IsView():
			assignments[i].Role = RoleReadView
		}
		hasDeclaredViews = hasDeclaredViews || assignments[i].Role != ""
	}
	for i, assignment := range assignments {
		if tables.Contains(assignment.Node) {
			assignments[i].Role = inferRoleFromEdges(g, assignment, hasDeclaredViews)
		}
	}
	return assignments
}

// inferRoleFromEdges infers a role from edge operations, for sources that declare only layers and operations. hasDeclaredViews
// is true if any member of the product is declared as a view.
func inferRoleFromEdges(g *model.Graph, assignment LayerAssignment, hasDeclaredViews bool) Role {
	n, inputs := assignment.Node, g.Upstream.Row(assignment.Node)
	var outgoingOps model.Op
	for _, next := range g.Downstream.Row(n) {
		outgoingOps |= g.ListOpsBetween(n, next)
	}
	isWriter := func(input model.NodeIndex) bool {
		return g.ListOpsBetween(input, n)&writeOps != 0 || g.FindRangeOfNode(input).Kind == model.KindJob
	}
	switch {
	case assignment.Role == RoleInsertView, assignment.Role == RoleDeleteView:
		return assignment.Role
	case assignment.Role == "" && (hasDeclaredViews || slices.ContainsFunc(inputs, isWriter)):
		return RoleTable
	case outgoingOps&model.OpInsert != 0:
		return RoleInsertView
	case outgoingOps&model.OpDelete != 0:
		return RoleDeleteView
	case assignment.Role == RoleReadView, len(inputs) > 0:
		return RoleReadView
	case assignment.Layer == LayerDomain:
		return RoleTable
	}
	return ""
}
