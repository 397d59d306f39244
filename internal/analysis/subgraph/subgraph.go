package subgraph

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/graphalgo"
)

// Subgraph is a set of nodes and the edges between them, for drawing.
type Subgraph struct {
	Nodes         []GraphNode   `json:"nodes"`
	Edges         []GraphEdge   `json:"edges"`
	WeightMeasure WeightMeasure `json:"weighs_by"`
	HasMore       bool          `json:"more,omitempty"` // more nodes lie beyond the requested depth
	catalog.Truncation

	IsUndirected   bool         `json:"undirected,omitempty"` // edges are of any relation, and their direction is meaningless
	WeakBridges    []WeakBridge `json:"suspects,omitempty"`
	UncheckedCount int          `json:"-"` // as in the WeakBridges type; set by BuildUndirectedDiagramNeighborhood
}

// GraphNode is a node of a Subgraph.
type GraphNode struct {
	catalog.Summary
	Layer                  string          `json:"layer,omitempty"`
	IsFocus                bool            `json:"focus,omitempty"`
	Side                   model.Direction `json:"-"`                       // relative to the focus, in BuildDiagramNeighborhood
	OmittedUpstreamCount   int             `json:"more_upstream,omitempty"` // neighbors that are not in the subgraph
	OmittedDownstreamCount int             `json:"more_downstream,omitempty"`
	OmittedEdgeCount       int             `json:"more_edges,omitempty"` // edges omitted from an undirected subgraph

	isPipelineNode bool
}

// GraphEdge is an edge of a Subgraph.
type GraphEdge struct {
	model.Arc        `json:"-"` // indexes into Subgraph.Nodes
	FromID           model.ID   `json:"from"`
	ToID             model.ID   `json:"to"`
	Op               string     `json:"op,omitempty"`
	Weight           float64    `json:"weight"`
	NormalizedWeight float64    `json:"-"`               // from zero for the lightest edge to one for the heaviest
	IsOnCycle        bool       `json:"cycle,omitempty"` // it lies on a cycle of the subgraph

	IsWeakBridge  bool `json:"suspect,omitempty"`
	IsUnconfirmed bool `json:"unconfirmed,omitempty"` // its weak bridge is not certain

	columnCount int
}

// Build returns the subgraph within scope of the nodes that texts name. If texts is empty, it has every node except the
// users, teams and containers without lineage. If the nodes have no lineage but have other edges, the result is
// undirected.
func Build(ctx context.Context, c *catalog.Catalog, texts []string, scope catalog.TraversalScope) (*Subgraph, error) {
	loaded, err := c.Backend.LoadSubgraph(ctx, texts, scope)
	if err != nil {
		return nil, err
	}
	graph := buildSubgraph(loaded.Catalog, loaded.Refs, scope)
	// Loading every node's neighborhood would cost more than the subgraph, so load more only around the uncertain bridges.
	var ends []model.NodeIndex
	for _, bridge := range graph.WeakBridges {
		for _, edge := range bridge.Edges {
			if !bridge.IsCertain {
				ends = append(ends, edge.Endpoints[0].Node, edge.Endpoints[1].Node)
			}
		}
	}
	if len(ends) == 0 || !c.IsPartial() {
		return graph, nil
	}
	extended, err := loaded.Catalog.Backend.LoadNearbyEdges(ctx, ends, catalog.BridgeCheckDepth, catalog.BridgeCheckNodeLimit)
	if err == nil {
		loaded, err = catalog.SelectRefs(extended, texts...)
	}
	if err != nil {
		return nil, err
	}
	return buildSubgraph(loaded.Catalog, loaded.Refs, scope), nil
}

func buildSubgraph(c *catalog.Catalog, refs []catalog.Ref, scope catalog.TraversalScope) *Subgraph {
	members, hasMore := collectNodesInScope(c, refs, scope)
	if len(refs) == 0 {
		for n := range model.NodeIndex(c.Len()) {
			if c.Graph.Upstream.RowLen(n)+c.Graph.Downstream.RowLen(n) > 0 || !slices.Contains([]model.Kind{model.KindUser, model.KindGroup, model.KindSchema, model.KindWorkflow}, c.Kind(n)) {
				members.addNodes(n)
			}
		}
	}
	s := buildInducedSubgraph(c, members, newOrderedNodeSet(c, catalog.ExtractNodes(refs)...).NodeSet)
	s.HasMore, s.Truncation = hasMore || continuesBeyondDepth(c, members, refs, scope), c.Backend.Truncation()
	if scope.FollowsAnyRelation || len(s.Edges) == 0 && len(scope.Directions) > 1 {
		if undirected := buildUndirected(c, bridgeRequest{centers: members.nodes, depth: scope.MaxDepth}); len(undirected.Edges) > 0 {
			for i := range undirected.Nodes {
				undirected.Nodes[i].IsFocus = undirected.Nodes[i].IsFocus && len(refs) > 0
			}
			return undirected
		}
	}
	return s
}

func buildInducedSubgraph(c *catalog.Catalog, members orderedNodeSet, focus model.NodeSet) *Subgraph {
	s := &Subgraph{Nodes: make([]GraphNode, len(members.nodes)), Edges: []GraphEdge{}}
	indexByNode := make(map[model.NodeIndex]uint32, len(members.nodes))
	for i, n := range members.nodes {
		node := newGraphNode(c, n)
		node.IsFocus, node.OmittedUpstreamCount, node.OmittedDownstreamCount = focus.Has(n), countNeighborsOutside(c, members.NodeSet, n, model.Upstream), countNeighborsOutside(c, members.NodeSet, n, model.Downstream)
		indexByNode[n], s.Nodes[i] = uint32(i), node
	}
	var arcs []model.Arc
	for i, n := range members.nodes {
		for _, next := range slices.Concat(c.Graph.Downstream.Row(n), []model.NodeIndex{n}) {
			if !members.Has(next) {
				continue
			}
			if declared := c.Graph.ListFeedEdgesBetween(n, next); len(declared) > 0 || next != n { // an edge that only a note added has no declaration
				arcs = append(arcs, model.Arc{From: uint32(i), To: indexByNode[next]})
				s.Edges = append(s.Edges, s.newEdge(arcs[len(arcs)-1], declared))
			}
		}
	}
	components := graphalgo.NewDigraph(len(s.Nodes), arcs).FindStrongComponents()
	for i, arc := range arcs {
		s.Edges[i].IsOnCycle = components.ComponentOf[arc.From] == components.ComponentOf[arc.To]
	}
	assignWeights(c, s)
	markLineageBridges(c, s)
	return s
}

func newGraphNode(c *catalog.Catalog, n model.NodeIndex) GraphNode {
	var node model.Node
	c.Graph.ReadNodeInto(n, &node)
	return GraphNode{Summary: c.BuildSummary(n), Layer: strings.Clone(node.Props.Text(model.PropLayer)), Side: model.Downstream, isPipelineNode: isPipelineRecord(&node)}
}

func (s *Subgraph) newEdge(arc model.Arc, declared []model.DeclaredEdge) GraphEdge {
	edge, ops := GraphEdge{Arc: arc, FromID: s.Nodes[arc.From].ID, ToID: s.Nodes[arc.To].ID}, model.Op(0)
	for _, e := range declared {
		ops, edge.Weight, edge.columnCount = ops|e.Op, model.AddWeights(edge.Weight, e.Weight), max(edge.columnCount, len(e.Columns))
	}
	edge.Op = catalog.FormatOps(ops)
	return edge
}
