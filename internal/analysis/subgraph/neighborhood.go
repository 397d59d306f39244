package subgraph

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/graphalgo"
)

// forEachAssociation calls visit for each edge of n, in either direction, whose other end satisfies predicate. The weight is the
// declared one, or zero. It skips usage, edges of negative weight, and unweighted organizational edges such as
// ownership.
func forEachAssociation(c *catalog.Catalog, n model.NodeIndex, predicate func(other model.NodeIndex) bool, visit func(directed catalog.Edge, weight float64)) {
	visitIfAssociation := func(directed catalog.Edge) {
		if directed.From == directed.To || !predicate(directed.OtherEndpoint(n)) {
			return
		}
		if weight := c.Graph.SumEdgeWeights(directed.From, directed.Rel, directed.To); catalog.IsAssociation(directed.Rel, weight) {
			visit(directed, weight)
		}
	}
	for _, to := range c.Graph.Downstream.Row(n) {
		visitIfAssociation(catalog.Edge{From: n, Rel: model.RelFeeds, To: to})
	}
	for _, from := range c.Graph.Upstream.Row(n) {
		visitIfAssociation(catalog.Edge{From: from, Rel: model.RelFeeds, To: n})
	}
	for _, link := range c.Graph.OutLinks.Row(n) {
		visitIfAssociation(catalog.Edge{From: n, Rel: c.Graph.Rels[link.Rel], To: link.Node})
	}
	for _, link := range c.Graph.InLinks.Row(n) {
		visitIfAssociation(catalog.Edge{From: link.Node, Rel: c.Graph.Rels[link.Rel], To: n})
	}
}

func isHub(c *catalog.Catalog, n model.NodeIndex) bool {
	return c.Backend.EdgeCount(n) > catalog.HubEdgeThreshold
}

// neighborhood is the undirected graph of the nodes around some center nodes.
type neighborhood struct {
	*graphalgo.UndirectedGraph
	nodes              []model.NodeIndex // by vertex, nearest first
	vertexOf           map[model.NodeIndex]uint32
	depths             []int
	unexpandedVertices model.NodeSet // the vertices whose edges were not followed
	declaredEdges      []declaredEdge
}

// declaredEdge is a directed edge with its declared weight, or zero.
type declaredEdge struct {
	catalog.Edge
	weight float64
}

// buildNeighborhood searches breadth first from centers. It always expands the centers, and expands other nodes, except hubs,
// until it reaches depth or has nodeBudget nodes.
func buildNeighborhood(c *catalog.Catalog, centers []model.NodeIndex, depth, nodeBudget int) *neighborhood {
	nearby := &neighborhood{vertexOf: map[model.NodeIndex]uint32{}}
	addVertex := func(n model.NodeIndex, vertexDepth int) {
		if _, exists := nearby.vertexOf[n]; !exists {
			nearby.vertexOf[n], nearby.nodes, nearby.depths = uint32(len(nearby.nodes)), append(nearby.nodes, n), append(nearby.depths, vertexDepth)
		}
	}
	for _, n := range centers {
		addVertex(n, 0)
	}
	expanded := model.NewNodeSet(c.Len())
	for i := 0; i < len(nearby.nodes) && (nearby.depths[i] == 0 || nearby.depths[i] < depth && len(nearby.nodes) < nodeBudget); i++ {
		n := nearby.nodes[i]
		if nearby.depths[i] > 0 && isHub(c, n) {
			continue
		}
		forEachAssociation(c, n, func(other model.NodeIndex) bool { return !expanded.Has(other) }, func(directed catalog.Edge, weight float64) {
			addVertex(directed.OtherEndpoint(n), nearby.depths[i]+1)
			nearby.declaredEdges = append(nearby.declaredEdges, declaredEdge{directed, weight})
		})
		expanded.Add(n)
	}
	nearby.unexpandedVertices = model.NewNodeSet(len(nearby.nodes))
	for i, n := range nearby.nodes {
		if !expanded.Has(n) {
			nearby.unexpandedVertices.Add(uint32(i))
		}
	}
	nearby.buildUndirectedGraph()
	return nearby
}

// buildUndirectedGraph builds the undirected graph. The weight of a node pair is the sum over its edges, and an unweighted edge counts
// as one, as in a lake. If every edge counts as one, so does every pair, because unweighted graphs often declare an edge
// in both directions.
func (n *neighborhood) buildUndirectedGraph() {
	edges := make([]graphalgo.WeightedEdge, len(n.declaredEdges))
	for i, declared := range n.declaredEdges {
		edges[i] = graphalgo.WeightedEdge{A: n.vertexOf[declared.From], B: n.vertexOf[declared.To], Weight: cmp.Or(declared.weight, 1)}
	}
	isWeighted := slices.ContainsFunc(edges, func(edge graphalgo.WeightedEdge) bool { return edge.Weight != 1 })
	n.UndirectedGraph = graphalgo.NewUndirectedGraph(len(n.nodes), edges)
	if !isWeighted {
		for i := range n.Edges {
			n.Edges[i].Weight = 1
		}
	}
}
