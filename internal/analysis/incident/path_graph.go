package incident

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/graphalgo"
)

// pathGraph holds every ref that a traversal from the start reaches before the target. It has a virtual endVertex, with an arc
// from each ref that matches the target.
type pathGraph struct {
	refs          []catalog.Ref
	arcs          []model.Arc
	uncertainties []int // parallel to arcs
}

// findRoutes returns up to limit shortest paths at the lowest uncertainty level that has any, and whether others may exist.
func (g *pathGraph) findRoutes(limit int) (routes [][]catalog.LineageStep, hasMore bool) {
	for uncertainty := catalog.UncertaintyNone; uncertainty <= catalog.UncertaintyUnknown; uncertainty++ {
		var arcs []model.Arc
		uncertaintyByArc := map[model.Arc]int{}
		for i, arc := range g.arcs {
			if g.uncertainties[i] <= uncertainty {
				arcs = append(arcs, arc)
				if g.uncertainties[i] != catalog.UncertaintyNone {
					uncertaintyByArc[arc] = g.uncertainties[i]
				}
			}
		}
		paths, hasMore := graphalgo.NewDigraph(len(g.refs), arcs).FindShortestPaths(startVertex, endVertex, limit)
		for _, path := range paths {
			route := make([]catalog.LineageStep, len(path)-1)
			for i := range route {
				route[i].Ref = g.refs[path[i]]
				if i > 0 {
					arcUncertainty := uncertaintyByArc[model.Arc{From: path[i-1], To: path[i]}]
					route[i].IsIndirect, route[i].IsUnknown = arcUncertainty == catalog.UncertaintyIndirect, arcUncertainty == catalog.UncertaintyUnknown
				}
			}
			routes = append(routes, route)
		}
		if len(routes) > 0 || len(arcs) == len(g.arcs) {
			return routes, hasMore || len(routes) > 0 && g.hasUncertaintyAbove(uncertainty)
		}
	}
	return nil, false
}

// hasUncertaintyAbove reports whether some path to endVertex has an arc whose uncertainty exceeds the given one.
func (g *pathGraph) hasUncertaintyAbove(uncertainty int) bool {
	if slices.Max(g.uncertainties) <= uncertainty {
		return false
	}
	distanceToEnd := graphalgo.ComputeDistances(&graphalgo.NewDigraph(len(g.refs), g.arcs).Predecessors, endVertex)
	for i, arc := range g.arcs {
		if g.uncertainties[i] > uncertainty && distanceToEnd[arc.To] != model.NoNode {
			return true
		}
	}
	return false
}

// findCriticalNodes returns the nodes that lie on every path to end, at any uncertainty and through any of their columns.
func (g *pathGraph) findCriticalNodes(end model.NodeIndex) []model.NodeIndex {
	distanceToEnd := graphalgo.ComputeDistances(&graphalgo.NewDigraph(len(g.refs), g.arcs).Predecessors, endVertex)
	var nodes sliceutil.ItemInterner[model.NodeIndex]
	from, to := nodes.Intern(g.refs[startVertex].Node), nodes.Intern(end)
	var arcs []model.Arc
	for _, arc := range g.arcs {
		if arc.To != endVertex && distanceToEnd[arc.To] != model.NoNode {
			arcs = append(arcs, model.Arc{From: nodes.Intern(g.refs[arc.From].Node), To: nodes.Intern(g.refs[arc.To].Node)})
		}
	}
	return sliceutil.Map(graphalgo.NewDigraph(len(nodes.Items), arcs).FindCriticalVertices(from, to), func(v uint32) model.NodeIndex { return nodes.Items[v] })
}

const startVertex, endVertex = 0, 1

func buildPathGraph(c *catalog.Catalog, from, to catalog.Ref, d model.Direction) *pathGraph {
	graph, traverser := new(pathGraph), catalog.NewTraverser(c, d, []catalog.Ref{from})
	var vertices sliceutil.ItemInterner[catalog.Ref]
	addVertex := func(ref catalog.Ref) uint32 {
		v := vertices.Intern(ref.Normalize())
		if int(v) == len(graph.refs) {
			graph.refs = append(graph.refs, ref)
		}
		return v
	}
	addVertex(from)
	addVertex(catalog.Ref{Node: model.NoNode})
	addArc := func(from, to uint32, uncertainty int) {
		graph.arcs, graph.uncertainties = append(graph.arcs, model.Arc{From: from, To: to}), append(graph.uncertainties, uncertainty)
	}
	for v := uint32(0); int(v) < len(graph.refs); v++ {
		switch ref := graph.refs[v]; {
		case v == endVertex:
		case ref.Node == to.Node && (!catalog.IsColumn(ref) || !catalog.IsColumn(to) || ref.Normalize() == to.Normalize()):
			addArc(v, endVertex, catalog.UncertaintyNone)
		default:
			steps := traverser.ListNextSteps(ref)
			if catalog.IsColumn(ref) {
				steps = keepMostCertainSteps(steps)
			}
			for _, step := range steps {
				addArc(v, addVertex(step.Ref), step.Uncertainty())
			}
		}
	}
	return graph
}

// keepMostCertainSteps keeps the most certain step to each ref. It modifies steps in place.
func keepMostCertainSteps(steps []catalog.LineageStep) []catalog.LineageStep {
	slices.SortStableFunc(steps, func(a, b catalog.LineageStep) int { return a.Uncertainty() - b.Uncertainty() })
	visited := map[catalog.Ref]bool{}
	return slices.DeleteFunc(steps, func(s catalog.LineageStep) bool {
		isDuplicate := visited[s.Normalize()]
		visited[s.Normalize()] = true
		return isDuplicate
	})
}
