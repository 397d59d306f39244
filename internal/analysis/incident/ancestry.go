package incident

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/graphalgo"
)

// AncestorGraph is the subgraph of some root nodes and everything upstream of them. A vertex number is an index into Visits.
// Arcs point downstream.
type AncestorGraph struct {
	*graphalgo.Digraph
	*catalog.Traversal
	StrongComponents *graphalgo.StrongComponents
	arcs             []model.Arc
}

// FindDescendants returns v and every vertex reachable from it, in time proportional to their number. The scratch set
// visited must be empty on entry, and is empty on return.
func (a *AncestorGraph) FindDescendants(v uint32, visited model.NodeSet) []uint32 {
	visited.Add(v)
	descendants := []uint32{v}
	for i := 0; i < len(descendants); i++ {
		for _, next := range a.Successors.Row(descendants[i]) {
			if visited.Add(next) {
				descendants = append(descendants, next)
			}
		}
	}
	for _, reached := range descendants {
		visited.Remove(reached)
	}
	return descendants
}

// NewAncestorGraph traverses upstream from symptoms, following lineage edges and their via jobs.
func NewAncestorGraph(c *catalog.Catalog, symptoms []model.NodeIndex) *AncestorGraph {
	var vertices sliceutil.ItemInterner[model.NodeIndex]
	var arcs []model.Arc
	t := new(catalog.Traversal)
	addVertex := func(n model.NodeIndex, parent, depth int32) uint32 {
		v := vertices.Intern(n)
		if int(v) == len(t.Visits) {
			t.Visits = append(t.Visits, catalog.TraversalVisit{Node: n, ParentIndex: parent, Depth: depth})
		}
		return v
	}
	for _, n := range symptoms {
		addVertex(n, -1, 0)
	}
	t.RootCount = len(t.Visits)
	for i := 0; i < len(t.Visits); i++ {
		visit := t.Visits[i]
		for _, input := range slices.Concat(c.Graph.Upstream.Row(visit.Node), c.Graph.FindViaJobs(visit.Node)) {
			arcs = append(arcs, model.Arc{From: addVertex(input, int32(i), visit.Depth+1), To: uint32(i)})
		}
	}
	graph := graphalgo.NewDigraph(len(t.Visits), arcs)
	return &AncestorGraph{graph, t, graph.FindStrongComponents(), arcs}
}
