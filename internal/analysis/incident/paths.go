package incident

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// The default and the maximum number of alternatives for FindPaths.
const (
	DefaultAlternatives = 5
	MaxAlternatives     = 100
)

// PathAnalysis lists the lineage paths from one ref to another.
type PathAnalysis struct {
	From, To       catalog.Ref
	Routes         [][]catalog.LineageStep // shortest first, each including both ends; empty if there is no path
	HasMore        bool                    // other paths may exist, none of them shorter
	CriticalNodes  []model.NodeIndex       // the nodes on every path, in order, excluding the ends
	HasReversePath bool                    // there is no path, but there is one from To to From
	PathTruncation

	criticalSet model.NodeSet
}

// LoadPaths resolves from and to, and loads what FindPaths needs to list that many alternatives with their names.
func LoadPaths(ctx context.Context, c *catalog.Catalog, from, to string, alternatives int) (catalog.PathSelection, error) {
	ends, err := c.Backend.LoadPaths(ctx, from, to)
	if err != nil || !c.IsPartial() {
		return ends, err
	}
	steps := slices.Concat(FindPaths(ends, alternatives).Routes...)
	withSummaries, err := ends.Catalog.Backend.LoadSummaries(ctx, sliceutil.Map(steps, func(s catalog.LineageStep) model.NodeIndex { return s.Node }))
	if err != nil {
		return ends, err
	}
	ends.From, _ = withSummaries.TranslateRef(ends.Catalog, ends.From) // an extended catalog has every node of the original
	ends.To, _ = withSummaries.TranslateRef(ends.Catalog, ends.To)
	ends.Catalog = withSummaries
	return ends, nil
}

// FindPaths finds the shortest path from ends.From to ends.To, up to that many alternatives, and the critical nodes.
func FindPaths(ends catalog.PathSelection, alternatives int) *PathAnalysis {
	c := ends.Catalog
	paths := findDirectedPaths(c, ends.From, ends.To, min(alternatives, MaxAlternatives))
	paths.HasReversePath = len(paths.Routes) == 0 && len(findDirectedPaths(c, ends.To, ends.From, 0).Routes) > 0
	removeUnprovenResults(paths, ends)
	return paths
}

// removeUnprovenResults removes from p the results that a path beyond the search bounds of ends could invalidate.
func removeUnprovenResults(p *PathAnalysis, ends catalog.PathSelection) {
	if ends.ForwardBound.IsExhaustive {
		p.IsReverseUnknown = len(p.Routes) == 0 && !p.HasReversePath && !ends.BackwardBound.IsExhaustive
		return
	}
	isProven := func(route []catalog.LineageStep) bool { return len(route)-1 <= ends.ForwardBound.MaxPathLength+1 }
	p.HasMore, p.HasReversePath = len(p.Routes) > 0, false
	if len(p.Routes) == 0 || !isProven(p.Routes[0]) {
		p.Truncation, p.Routes = catalog.Truncation{IsTruncated: true, Budget: ends.Catalog.Backend.Info().NodeBudget}, sliceutil.Head(p.Routes, 1)
	} else {
		p.Routes = slices.DeleteFunc(p.Routes, func(route []catalog.LineageStep) bool { return !isProven(route) })
	}
	// Unexplored paths can only shrink the set of critical nodes, so an empty set is certain.
	if len(p.Routes) == 0 || len(p.CriticalNodes) > 0 {
		p.IsCriticalUnknown, p.CriticalNodes, p.criticalSet = true, nil, model.NewNodeSet(ends.Catalog.Len())
	}
}

// IsCritical reports whether every path passes through n.
func (p *PathAnalysis) IsCritical(n model.NodeIndex) bool { return p.criticalSet.Has(n) }

func findDirectedPaths(c *catalog.Catalog, from, to catalog.Ref, alternatives int) *PathAnalysis {
	paths := &PathAnalysis{From: from, To: to, criticalSet: model.NewNodeSet(c.Len())}
	start, end, d := from, to, model.Downstream
	if !catalog.IsColumn(from) && catalog.IsColumn(to) { // start at the column, whose lineage selects the relevant inputs
		start, end, d = to, from, model.Upstream
	}
	graph := buildPathGraph(c, start, end, d)
	paths.Routes, paths.HasMore = graph.findRoutes(1 + alternatives)
	if len(paths.Routes) > 0 {
		paths.CriticalNodes = graph.findCriticalNodes(end.Node)
	}
	for _, n := range paths.CriticalNodes {
		paths.criticalSet.Add(n)
	}
	if d == model.Upstream {
		slices.Reverse(paths.CriticalNodes)
	}
	for _, route := range paths.Routes {
		if d == model.Upstream {
			reverseRoute(route)
		}
		for i := 1; i < len(route); i++ {
			previous, step := route[i-1], &route[i]
			step.Depth, step.IsIndirect, step.IsUnknown = i, step.IsIndirect || previous.IsIndirect, step.IsUnknown || previous.IsUnknown
		}
		catalog.NormalizeColumnNames(c, route)
	}
	return paths
}

// reverseRoute reverses route in place. Indirect and Unknown describe the edge into a step, so they shift by one.
func reverseRoute(route []catalog.LineageStep) {
	slices.Reverse(route)
	for i := len(route) - 1; i > 0; i-- {
		route[i].IsIndirect, route[i].IsUnknown = route[i-1].IsIndirect, route[i-1].IsUnknown
	}
	route[0].IsIndirect, route[0].IsUnknown = false, false
}

// PathTruncation is what a search for paths in a partial catalog does not know. It is zero for a full graph.
type PathTruncation struct {
	// Truncation is Partial if there may be a path where none was found, or a shorter one than was found.
	catalog.Truncation
	IsCriticalUnknown bool `json:"critical_unknown,omitempty"`
	IsReverseUnknown  bool `json:"backward_unknown,omitempty"`
}
