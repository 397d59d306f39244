package catalog

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
)

// ListSteps returns the refs adjacent to from in direction d, by rank. From a column, a step leads to a column, to a whole
// node if the column only filters that node, or to a whole node with IsUnknown set if the edge lacks column lineage.
func (c *Catalog) ListSteps(from Ref, d model.Direction) []LineageStep {
	if from.Column == "" {
		return NewDirectSteps(c.ListNeighbors(from.Node, d))
	}
	return normalizeSteps(c, listColumnSteps(c, from, d))
}

// NeighborEdges is a neighbor of a node, with all sources' lineage edges between the two.
type NeighborEdges struct {
	Neighbor           model.NodeIndex
	Edges              []model.DeclaredEdge
	HasCompleteColumns bool
}

// ReadNeighborEdges returns a NeighborEdges for each lineage neighbor of n in direction d, and a last one for n's self-loops.
func ReadNeighborEdges(c *Catalog, n model.NodeIndex, d model.Direction) []NeighborEdges {
	var neighbors []NeighborEdges
	var viaJobs []model.NodeIndex
	if d == model.Upstream {
		viaJobs = c.Graph.FindViaJobs(n)
	}
	for _, next := range slices.Concat(c.Graph.Adjacency(d).Row(n), []model.NodeIndex{n}) {
		from, to := n, next
		if d == model.Upstream {
			from, to = next, n
		}
		edges := c.Graph.ListFeedEdgesBetween(from, to)
		neighbors = append(neighbors, NeighborEdges{next, edges, next == n || HasCompleteColumns(edges) || IsPassThroughJob(c, next, viaJobs)})
	}
	return neighbors
}

// IsPassThroughJob reports whether job is in the sorted list viaJobs and has no inputs other than jobs.
func IsPassThroughJob(c *Catalog, job model.NodeIndex, viaJobs []model.NodeIndex) bool {
	if _, isViaJob := slices.BinarySearch(viaJobs, job); !isViaJob {
		return false
	}
	return !slices.ContainsFunc(c.Graph.Upstream.Row(job), func(input model.NodeIndex) bool { return c.Kind(input) != model.KindJob })
}

// listColumnSteps returns the steps from the column from over each edge of its node in direction d.
func listColumnSteps(c *Catalog, from Ref, d model.Direction) []LineageStep {
	return FollowColumn(from, ReadNeighborEdges(c, from.Node, d), d)
}

// FollowColumn returns the steps from the column from over neighbors, which ReadNeighborEdges returned for its node and
// d.
func FollowColumn(from Ref, neighbors []NeighborEdges, d model.Direction) []LineageStep {
	var steps []LineageStep
	for _, neighbor := range neighbors {
		next := Ref{Node: neighbor.Neighbor}
		for _, edge := range neighbor.Edges {
			steps = appendColumnSteps(steps, edge.Columns, from.Column, LineageStep{Ref: next, Depth: 1}, d)
			steps = appendColumnSteps(steps, edge.IndirectColumns, from.Column, LineageStep{Ref: next, Depth: 1, IsIndirect: true}, d)
		}
		if !neighbor.HasCompleteColumns {
			steps = append(steps, LineageStep{Ref: next, Depth: 1, IsUnknown: true})
		}
	}
	return slices.DeleteFunc(steps, func(s LineageStep) bool {
		return s.Node == from.Node && (s.Column == "" || strings.EqualFold(s.Column, from.Column))
	})
}

// appendColumnSteps appends a copy of step for each of pairs that leads from column in direction d, with the pair's other
// column.
func appendColumnSteps(steps []LineageStep, pairs []model.ColumnPair, column string, step LineageStep, d model.Direction) []LineageStep {
	for _, pair := range pairs {
		fromColumn, toColumn := pair.From, pair.To
		if d == model.Upstream {
			fromColumn, toColumn = toColumn, fromColumn
		}
		if fromColumn == "" || fromColumn == "*" || strings.EqualFold(fromColumn, column) {
			step.Column = toColumn
			if toColumn == "*" && fromColumn == "*" {
				step.Column = column
			} else if toColumn == "*" {
				step.Column = ""
			}
			steps = append(steps, step)
		}
	}
	return steps
}

// HasCompleteColumns reports whether, for each Via job among edges, at least one source has complete column lineage.
func HasCompleteColumns(edges []model.DeclaredEdge) bool {
	isComplete := func(source int, via model.ID) bool {
		return !slices.ContainsFunc(edges, func(e model.DeclaredEdge) bool { return e.Source == source && e.Via == via && !e.HasCompleteColumns })
	}
	for _, edge := range edges {
		if !slices.ContainsFunc(edges, func(e model.DeclaredEdge) bool { return e.Via == edge.Via && isComplete(e.Source, e.Via) }) {
			return false
		}
	}
	return len(edges) > 0
}

// The uncertainty of a step, in increasing order.
const (
	UncertaintyNone = iota
	UncertaintyIndirect
	UncertaintyUnknown
)

// Uncertainty returns UncertaintyNone, UncertaintyIndirect or UncertaintyUnknown.
func (s LineageStep) Uncertainty() int {
	switch {
	case s.IsUnknown:
		return UncertaintyUnknown
	case s.IsIndirect:
		return UncertaintyIndirect
	}
	return UncertaintyNone
}

// NormalizeColumnNames changes each step's column to the letter case in its node's column list.
func NormalizeColumnNames(c *Catalog, steps []LineageStep) {
	declaredNames := map[model.NodeIndex]map[string]string{}
	for i, step := range steps {
		if step.Column == "" {
			continue
		}
		if declaredNames[step.Node] == nil {
			declaredNames[step.Node] = map[string]string{}
			for _, column := range c.Graph.Node(step.Node).Columns {
				declaredNames[step.Node][strings.ToLower(column.Name)] = column.Name
			}
		}
		steps[i].Column = cmp.Or(declaredNames[step.Node][strings.ToLower(step.Column)], step.Column)
	}
}

// normalizeSteps keeps the least uncertain step for each ref, normalizes the column names, and sorts by depth, rank and
// column. It drops an unknown step to a node that another step reaches.
func normalizeSteps(c *Catalog, steps []LineageStep) []LineageStep {
	slices.SortStableFunc(steps, func(a, b LineageStep) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), a.Uncertainty()-b.Uncertainty())
	})
	distinct, seen := steps[:0], map[Ref]bool{}
	for _, step := range steps {
		isNodeReached := len(distinct) > 0 && distinct[len(distinct)-1].Node == step.Node
		if !seen[step.Normalize()] && (!isNodeReached || !step.IsUnknown) {
			seen[step.Normalize()], distinct = true, append(distinct, step)
		}
	}
	NormalizeColumnNames(c, distinct)
	slices.SortStableFunc(distinct, func(a, b LineageStep) int {
		return cmp.Or(a.Depth-b.Depth, cmp.Compare(c.Graph.RankOrdinals.At(a.Node), c.Graph.RankOrdinals.At(b.Node)), cmp.Compare(a.Column, b.Column))
	})
	return distinct
}
