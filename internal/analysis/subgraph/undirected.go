package subgraph

import (
	"riffle/internal/catalog"
	"riffle/model"
)

// buildUndirected returns the nodes within r.Depth and all their edges, of any direction and relation, with the weak
// bridges marked.
func buildUndirected(c *catalog.Catalog, r bridgeRequest) *Subgraph {
	bridges, nearby := findWeakBridges(c, r, catalog.NeighborhoodNodeLimit*len(r.centers))
	s := &Subgraph{Edges: []GraphEdge{}, IsUndirected: true, HasMore: bridges.NodeCount < nearby.Len(), Truncation: bridges.Truncation}
	for vertex := range uint32(bridges.NodeCount) {
		s.Nodes = append(s.Nodes, newGraphNode(c, nearby.nodes[vertex]))
		s.Nodes[vertex].IsFocus, s.Nodes[vertex].OmittedEdgeCount = nearby.depths[vertex] == 0 && len(r.centers) < bridges.NodeCount, countVertexEdges(c, nearby, vertex)
	}
	for _, edge := range nearby.Edges {
		if int(edge.B) < bridges.NodeCount {
			s.addUndirectedEdge(model.Arc{From: edge.A, To: edge.B}, edge.Weight)
		}
	}
	s.finalizeUndirected(bridges.Results)
	return s
}

// countVertexEdges returns the degree of vertex. For an unexpanded vertex it asks c, because the neighborhood has only some of
// its edges.
func countVertexEdges(c *catalog.Catalog, nearby *neighborhood, vertex uint32) int {
	if nearby.unexpandedVertices.Has(vertex) {
		return catalog.CountEdges(c, nearby.nodes[vertex])
	}
	return nearby.IncidentEdges.RowLen(vertex)
}

func (s *Subgraph) addUndirectedEdge(arc model.Arc, weight float64) {
	s.Edges = append(s.Edges, GraphEdge{Arc: arc, FromID: s.Nodes[arc.From].ID, ToID: s.Nodes[arc.To].ID, Weight: weight})
	s.Nodes[arc.From].OmittedEdgeCount--
	s.Nodes[arc.To].OmittedEdgeCount--
}

func (s *Subgraph) finalizeUndirected(bridges []WeakBridge) {
	s.WeightMeasure = MeasureDeclaredWeight
	s.normalizeWeights()
	s.markBridges(bridges)
}
