package pagereport

import (
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// Product holds the modules of a data product and its lineage neighbors. Each list is in rank order.
type Product struct {
	Inputs     []Module          `json:"inputs"`
	Modules    []Module          `json:"modules"` // the members that are neither inputs nor outputs
	Outputs    []Module          `json:"outputs"`
	Upstream   []catalog.Summary `json:"reads"`   // upstream products, and upstream nodes that are in no product
	Downstream []catalog.Summary `json:"read_by"` // the same, downstream
}

// Module is one part of a data product.
type Module struct {
	catalog.Summary
	Role string `json:"role,omitempty"` // table, read view, insert view or delete view
}

// newProduct returns nil if n is not a data product.
func newProduct(c *catalog.Catalog, n model.NodeIndex) *Product {
	products := c.Graph.FindKindRange(model.KindProduct)
	if !products.Contains(n) {
		return nil
	}
	p, members := &Product{Inputs: []Module{}, Modules: []Module{}, Outputs: []Module{}}, c.Graph.FilterLinks(c.Graph.InLinks.Row(n), model.RelPartOf)
	c.Graph.SortByRank(members)
	for _, assignment := range rules.AssignLayers(c.Graph, members) {
		list := &p.Modules
		switch assignment.Layer {
		case rules.LayerInput:
			list = &p.Inputs
		case rules.LayerOutput:
			list = &p.Outputs
		}
		*list = append(*list, Module{c.BuildSummary(assignment.Node), string(assignment.Role)})
	}
	listNeighbors := func(direction model.Direction) []catalog.Summary {
		var visited sliceutil.ItemInterner[model.NodeIndex]
		for _, neighbor := range c.Graph.Traverse(direction, 1, members...).NodesWithoutRoots() {
			for _, container := range c.Graph.FilterLinks(c.Graph.OutLinks.Row(neighbor), model.RelPartOf) {
				if products.Contains(container) {
					neighbor = container
				}
			}
			visited.Intern(neighbor)
		}
		c.Graph.SortByRank(visited.Items)
		return c.ListSummaries(visited.Items)
	}
	p.Upstream, p.Downstream = listNeighbors(model.Upstream), listNeighbors(model.Downstream)
	return p
}
