package graphalgo

import (
	"cmp"
	"math"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
)

// WeightedEdge is an edge of an UndirectedGraph.
type WeightedEdge struct {
	A, B   uint32
	Weight float64 // above zero
}

// OtherEndpoint returns the endpoint of the edge that is not endpoint.
func (e WeightedEdge) OtherEndpoint(endpoint uint32) uint32 { return e.A ^ e.B ^ endpoint }

// UndirectedGraph is a weighted, undirected graph of numbered vertices.
type UndirectedGraph struct {
	Edges         []WeightedEdge        // one for each pair, sorted, with A below B
	IncidentEdges flatdata.Rows[uint32] // each vertex's indexes into Edges, sorted by the opposite endpoint
}

// NewUndirectedGraph returns a graph of vertexCount vertices. It sums parallel edges and drops self-loops, reusing the memory of
// edges.
func NewUndirectedGraph(vertexCount int, edges []WeightedEdge) *UndirectedGraph {
	for i, edge := range edges {
		edges[i].A, edges[i].B = min(edge.A, edge.B), max(edge.A, edge.B)
	}
	slices.SortFunc(edges, func(x, y WeightedEdge) int {
		return cmp.Or(cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B), cmp.Compare(x.Weight, y.Weight))
	})
	kept := edges[:0]
	for _, edge := range edges {
		if last := len(kept) - 1; last >= 0 && kept[last].A == edge.A && kept[last].B == edge.B {
			kept[last].Weight = model.AddWeights(kept[last].Weight, edge.Weight)
		} else if edge.A != edge.B {
			kept = append(kept, edge)
		}
	}
	return &UndirectedGraph{kept, flatdata.GroupRows(vertexCount, func(put func(uint32, uint32)) {
		for i, edge := range kept {
			put(edge.A, uint32(i))
			put(edge.B, uint32(i))
		}
	})}
}

// Len returns the number of vertices.
func (g *UndirectedGraph) Len() int { return g.IncidentEdges.Len() }

// CountCommonNeighbors returns the number of vertices adjacent to both endpoints of edge.
func (g *UndirectedGraph) CountCommonNeighbors(edge WeightedEdge) (count int) {
	lowDegree, highDegree := edge.A, edge.B
	if g.IncidentEdges.RowLen(lowDegree) > g.IncidentEdges.RowLen(highDegree) {
		lowDegree, highDegree = highDegree, lowDegree
	}
	for _, i := range g.IncidentEdges.Row(lowDegree) {
		if _, found := slices.BinarySearchFunc(g.IncidentEdges.Row(highDegree), g.Edges[i].OtherEndpoint(lowDegree), func(j, target uint32) int {
			return cmp.Compare(g.Edges[j].OtherEndpoint(highDegree), target)
		}); found {
			count++
		}
	}
	return count
}

// findCoreEdges reports, for each edge, whether it is in the 2-core of the subgraph of the edges that satisfy isIncluded: that
// is, whether it lies on a cycle or on a path between cycles.
func (g *UndirectedGraph) findCoreEdges(isIncluded func(WeightedEdge) bool) []bool {
	inCore, degree := make([]bool, len(g.Edges)), make([]int32, g.Len())
	for i, edge := range g.Edges {
		inCore[i] = isIncluded(edge)
		if inCore[i] {
			degree[edge.A]++
			degree[edge.B]++
		}
	}
	for first := range uint32(g.Len()) {
		for v := first; degree[v] == 1; {
			row := g.IncidentEdges.Row(v)
			last := row[slices.IndexFunc(row, func(i uint32) bool { return inCore[i] })]
			inCore[last], degree[v] = false, 0
			v = g.Edges[last].OtherEndpoint(v)
			degree[v]--
		}
	}
	return inCore
}

// computeAffinities returns each edge's affinity: its weight, scaled up by the number of triangles and 4-cycles that contain it.
func (g *UndirectedGraph) computeAffinities() []float64 {
	const maxDegree = 64 // cycles through a vertex of higher degree are weak evidence, and take quadratic time to count
	affinities, pathCounts := make([]float64, len(g.Edges)), make([]int32, g.Len())
	endpoints := make([]uint32, 0, 2*len(g.Edges))
	for v := range uint32(g.Len()) {
		for _, i := range g.IncidentEdges.Row(v) {
			endpoints = append(endpoints, g.Edges[i].OtherEndpoint(v))
		}
	}
	neighbors := flatdata.NewRows(g.IncidentEdges.Offsets.All(), endpoints)
	listNeighbors := func(v uint32) []uint32 {
		if row := neighbors.Row(v); len(row) <= maxDegree {
			return row
		}
		return nil
	}
	addPathCounts := func(from uint32, delta int32) {
		for _, v := range neighbors.Row(from) {
			for _, secondHop := range listNeighbors(v) {
				pathCounts[secondHop] += delta
			}
		}
	}
	for from := range uint32(g.Len()) {
		addPathCounts(from, 1)
		for _, i := range g.IncidentEdges.Row(from) {
			to, fourCycleCount := g.Edges[i].OtherEndpoint(from), int32(0)
			for _, secondHop := range listNeighbors(to) {
				if secondHop != from {
					fourCycleCount += pathCounts[secondHop] - 1
				}
			}
			affinities[i] = max(affinities[i], g.Edges[i].Weight*(1+float64(pathCounts[to])+math.Sqrt(float64(fourCycleCount))/2))
		}
		addPathCounts(from, -1)
	}
	return affinities
}
