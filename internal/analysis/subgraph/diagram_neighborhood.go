package subgraph

import (
	"cmp"
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/graphalgo"
)

// LoadDiagramNeighborhood loads the data that PrefersUndirected, BuildDiagramNeighborhood and
// BuildUndirectedDiagramNeighborhood need for the
// node that text names, up to catalog.DiagramNodeLimit nodes.
func LoadDiagramNeighborhood(ctx context.Context, c *catalog.Catalog, text string, depth int) (*catalog.Catalog, error) {
	focus, err := c.Backend.LoadRefs(ctx, text)
	if err != nil {
		return nil, err
	}
	return focus.Catalog.Backend.LoadNearbyEdges(ctx, catalog.ExtractNodes(focus.Refs), depth+catalog.NeighborhoodMargin, catalog.DiagramNodeLimit)
}

// PrefersUndirected reports whether BuildUndirectedDiagramNeighborhood suits focus better than BuildDiagramNeighborhood: focus has
// edges but no lineage, or a weak bridge lies within depth.
func PrefersUndirected(c *catalog.Catalog, focus model.NodeIndex, depth int) bool {
	if c.Graph.Upstream.RowLen(focus)+c.Graph.Downstream.RowLen(focus) == 0 {
		return buildNeighborhood(c, []model.NodeIndex{focus}, 1, 0).Len() > 1
	}
	if isHub(c, focus) || isPipelineNode(c, focus) {
		return false
	}
	bridges, _ := findWeakBridges(c, bridgeRequest{centers: []model.NodeIndex{focus}, depth: depth}, catalog.DiagramNodeLimit)
	return len(slices.DeleteFunc(bridges.Results, mayBeLineage)) > 0
}

// BuildDiagramNeighborhood returns focus and its highest-ranked neighbors up to depth, nearest first, with at most maxNodesPerLayer
// nodes for each depth and side.
func BuildDiagramNeighborhood(c *catalog.Catalog, focus model.NodeIndex, depth, maxNodesPerLayer int) *Subgraph {
	members, sides := newOrderedNodeSet(c, focus), []model.Direction{model.Downstream}
	frontiers := [2][]model.NodeIndex{{focus}, {focus}}
	visited := [2]orderedNodeSet{newOrderedNodeSet(c, focus), newOrderedNodeSet(c, focus)} // one set for each direction, because a cycle's nodes lie on both sides
	for range depth {
		for i, d := range catalog.ListBothDirections() {
			next := newOrderedNodeSet(c)
			for _, n := range frontiers[i] {
				next.addNodes(c.Graph.Adjacency(d).Row(n)...)
			}
			unvisited := slices.DeleteFunc(next.nodes, visited[i].Has)
			c.Graph.SortByRank(unvisited)
			frontiers[i] = sliceutil.Head(unvisited, maxNodesPerLayer)
			visited[i].addNodes(frontiers[i]...)
			members.addNodes(frontiers[i]...)
			sides = append(sides, slices.Repeat([]model.Direction{d}, len(members.nodes)-len(sides))...)
		}
	}
	s := buildInducedSubgraph(c, members, newOrderedNodeSet(c, focus).NodeSet)
	for i, side := range sides {
		s.Nodes[i].Side = side
	}
	return s
}

// BuildUndirectedDiagramNeighborhood is like BuildDiagramNeighborhood, but ignores direction and relation. A dense cluster cannot be
// drawn in a terminal, so each node keeps only its heaviest edge toward focus and its weak bridge edges. The paths to
// weak bridges are added first, on the downstream side.
func BuildUndirectedDiagramNeighborhood(c *catalog.Catalog, focus model.NodeIndex, depth, maxNodesPerLayer int) *Subgraph {
	bridges, nearby := findWeakBridges(c, bridgeRequest{centers: []model.NodeIndex{focus}, depth: depth}, catalog.DiagramNodeLimit)
	builder := &treeBuilder{catalog: c, neighborhood: nearby, graph: &Subgraph{Edges: []GraphEdge{}, IsUndirected: true}, indexByVertex: map[uint32]uint32{}, parentEdges: nearby.findHeaviestParentEdges(bridges.NodeCount)}
	builder.addVertex(0, model.Downstream)
	for _, bridge := range sliceutil.Head(bridges.Results, maxNodesPerLayer) {
		for _, e := range bridge.Edges {
			if a, b := nearby.vertexOf[e.Endpoints[0].Node], nearby.vertexOf[e.Endpoints[1].Node]; int(max(a, b)) < bridges.NodeCount {
				builder.addBridgeEdge(min(a, b), max(a, b), e.Weight)
			}
		}
	}
	builder.addRemainingVertices(maxNodesPerLayer)
	builder.graph.finalizeUndirected(bridges.Results)
	builder.graph.WeakBridges, builder.graph.UncheckedCount = bridges.Results, bridges.UncheckedCount
	return builder.graph
}

// findHeaviestParentEdges returns, for each of the first count vertices, its heaviest edge to a vertex of lower depth.
func (n *neighborhood) findHeaviestParentEdges(count int) []graphalgo.WeightedEdge {
	parentEdges := make([]graphalgo.WeightedEdge, count)
	for _, edge := range n.Edges {
		if int(edge.B) < count && n.depths[edge.A] < n.depths[edge.B] && edge.Weight > parentEdges[edge.B].Weight {
			parentEdges[edge.B] = edge
		}
	}
	return parentEdges
}

// treeBuilder builds the result of BuildUndirectedDiagramNeighborhood.
type treeBuilder struct {
	catalog       *catalog.Catalog
	neighborhood  *neighborhood
	parentEdges   []graphalgo.WeightedEdge
	graph         *Subgraph
	indexByVertex map[uint32]uint32 // by vertex, the index into graph.Nodes
}

// addVertex adds vertex to the graph, after its ancestors up to the focus. A vertex inherits the side of its branch.
func (builder *treeBuilder) addVertex(vertex uint32, side model.Direction) {
	if _, isAdded := builder.indexByVertex[vertex]; isAdded {
		return
	}
	parentEdge, node := builder.parentEdges[vertex], newGraphNode(builder.catalog, builder.neighborhood.nodes[vertex])
	if vertex != 0 {
		builder.addVertex(parentEdge.A, side)
		if parentEdge.A != 0 {
			side = builder.graph.Nodes[builder.indexByVertex[parentEdge.A]].Side
		}
	}
	node.IsFocus, node.Side, node.OmittedEdgeCount = vertex == 0, side, countVertexEdges(builder.catalog, builder.neighborhood, vertex)
	builder.indexByVertex[vertex], builder.graph.Nodes = uint32(len(builder.graph.Nodes)), append(builder.graph.Nodes, node)
	if vertex != 0 && side == model.Downstream {
		builder.graph.addUndirectedEdge(model.Arc{From: builder.indexByVertex[parentEdge.A], To: builder.indexByVertex[vertex]}, parentEdge.Weight)
	} else if vertex != 0 {
		builder.graph.addUndirectedEdge(model.Arc{From: builder.indexByVertex[vertex], To: builder.indexByVertex[parentEdge.A]}, parentEdge.Weight)
	}
}

func (builder *treeBuilder) addBridgeEdge(near, far uint32, weight float64) {
	builder.addVertex(near, model.Downstream)
	builder.addVertex(far, model.Downstream)
	if builder.parentEdges[far].A != near {
		builder.graph.addUndirectedEdge(model.Arc{From: builder.indexByVertex[near], To: builder.indexByVertex[far]}, weight)
	}
}

// addRemainingVertices adds at most maxNodesPerLayer vertices for each depth and side, heaviest parent edge first.
func (builder *treeBuilder) addRemainingVertices(maxNodesPerLayer int) {
	order := make([]uint32, len(builder.parentEdges))
	for vertex := range order {
		order[vertex] = uint32(vertex)
	}
	slices.SortStableFunc(order, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(builder.neighborhood.depths[a], builder.neighborhood.depths[b]), cmp.Compare(builder.parentEdges[b].Weight, builder.parentEdges[a].Weight))
	})
	hasBridges, addedCounts := len(builder.graph.Nodes) > 1, map[[2]int]int{}
	for i, vertex := range order[1:] {
		parentIndex, hasParent := builder.indexByVertex[builder.parentEdges[vertex].A]
		side := builder.graph.Nodes[parentIndex].Side
		if parentIndex == 0 && (hasBridges || i%2 == 1) {
			side = model.Upstream
		}
		if depthAndSide := [2]int{builder.neighborhood.depths[vertex], int(side)}; hasParent && addedCounts[depthAndSide] < maxNodesPerLayer {
			addedCounts[depthAndSide]++
			builder.addVertex(vertex, side)
		}
	}
}
