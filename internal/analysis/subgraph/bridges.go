package subgraph

import (
	"cmp"
	"context"
	"math"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/graphalgo"
)

// DefaultBridgeDepth is the default depth of the search for weak bridges.
const DefaultBridgeDepth = 3

// bridgeRequest selects the neighborhoods in which to search for weak bridges.
type bridgeRequest struct {
	centers []model.NodeIndex
	depth   int // zero for no limit
}

// WeakBridges lists connections between dense clusters that may be erroneous: the certain ones first, then weakest
// first.
type WeakBridges struct {
	catalog.ResultList[WeakBridge]
	NodeCount      int `json:"nodes"`    // nodes within the depth
	UncheckedCount int `json:"unjudged"` // of those, the nodes whose cluster was not fully read and may hide more bridges
	catalog.Truncation
}

// WeakBridge is all the edges between two clusters, with the evidence against them.
type WeakBridge struct {
	Edges         []BridgeEdge  `json:"edges"`
	Sides         [2]BridgeSide `json:"sides"`
	Weight        float64       `json:"weight"`   // of all its edges
	Strength      float64       `json:"strength"` // Weight divided by the typical edge weight of the sides
	IsTopological bool          `json:"by_shape"` // detected by topology alone, not by weights
	IsOnCycle     bool          `json:"in_ring"`  // other weak bridges also connect the sides, through other clusters
	IsCertain     bool          `json:"certain"`  // false if unread edges may also connect the sides
}

// BridgeEdge is an edge of a WeakBridge, with one end in each cluster.
type BridgeEdge struct {
	Endpoints           [2]catalog.Summary `json:"ends"` // in the order of the sides
	Rels                []model.Rel        `json:"rels"`
	Weight              float64            `json:"weight"`
	CommonNeighborCount int                `json:"shared_neighbours"`

	hasDeclaredWeight bool
}

// BridgeSide is one of the two clusters of a WeakBridge.
type BridgeSide struct {
	graphalgo.Cluster
	Members []model.ID `json:"members"` // the nearest, up to maxSideMembers
}

const maxSideMembers = 100

// Neighborhoods holds the nodes within a depth of some center nodes by any relation, loaded for FindBridges and
// BuildUndirected.
type Neighborhoods struct {
	Catalog *catalog.Catalog
	request bridgeRequest
}

// LoadNeighborhoods loads the neighborhoods of the selected nodes, to depth or without limit for zero.
func LoadNeighborhoods(ctx context.Context, centers catalog.RefSelection, depth int) (Neighborhoods, error) {
	loaded, err := centers.Catalog.Backend.LoadNeighborhoods(ctx, catalog.ExtractNodes(centers.Refs), depth)
	return Neighborhoods{loaded.Catalog, bridgeRequest{centers: catalog.ExtractNodes(loaded.Refs), depth: depth}}, err
}

// FindBridges finds the weak bridges that have an edge in the neighborhoods, whatever the edges' directions and relations.
func (n Neighborhoods) FindBridges() WeakBridges {
	found, _ := findWeakBridges(n.Catalog, n.request, catalog.NeighborhoodNodeLimit*len(n.request.centers))
	return found
}

// BuildUndirected returns the neighborhoods' nodes and all their edges, with the weak bridges marked.
func (n Neighborhoods) BuildUndirected() *Subgraph { return buildUndirected(n.Catalog, n.request) }

func findWeakBridges(c *catalog.Catalog, r bridgeRequest, nodeBudget int) (WeakBridges, *neighborhood) {
	depth := min(cmp.Or(r.depth, math.MaxInt), c.Len())
	nearby := buildNeighborhood(c, r.centers, depth+catalog.NeighborhoodMargin, nodeBudget)
	clustering := nearby.FindWeakBridges(findIncompleteVertices(c, nearby))
	result := WeakBridges{Results: []WeakBridge{}, Truncation: c.Backend.Truncation()}
	for vertex, vertexDepth := range nearby.depths {
		if vertexDepth > depth {
			break
		}
		result.NodeCount++
		if clustering.Clusters[clustering.ClusterOf[vertex]].IncompleteCount > 0 {
			result.UncheckedCount++
		}
	}
	members := flatdata.GroupRows(nearby.Len(), func(put func(uint32, model.NodeIndex)) {
		for vertex, cluster := range clustering.ClusterOf {
			put(cluster, nearby.nodes[vertex])
		}
	})
	for _, candidate := range clustering.WeakBridges {
		if !slices.ContainsFunc(candidate.Edges, func(edge graphalgo.WeightedEdge) bool {
			return max(nearby.depths[edge.A], nearby.depths[edge.B]) <= depth
		}) {
			continue
		}
		if firstEdge := candidate.Edges[0]; firstEdge.B < firstEdge.A {
			candidate.Reverse()
		}
		if bridge := newWeakBridge(c, nearby, &candidate); !isPlainLineage(c, &bridge) {
			for side, end := range [...]uint32{candidate.Edges[0].A, candidate.Edges[0].B} {
				bridge.Sides[side].Members = sliceutil.Map(sliceutil.Head(members.Row(clustering.ClusterOf[end]), maxSideMembers), c.Graph.ID)
			}
			result.Results = append(result.Results, bridge)
		}
	}
	slices.SortFunc(result.Results, compareBridges)
	result.TotalCount = len(result.Results)
	return result, nearby
}

// findIncompleteVertices returns the vertices that may have edges that are missing from the neighborhood.
func findIncompleteVertices(c *catalog.Catalog, nearby *neighborhood) model.NodeSet {
	incomplete := slices.Clone(nearby.unexpandedVertices)
	var node model.Node
	for vertex, n := range nearby.nodes {
		if incomplete.Has(uint32(vertex)) {
			continue
		}
		c.Graph.ReadNodeInto(n, &node)
		if node.Props.Text(propOutsideSlice) != "" || !c.Backend.HasAllEdges(n) {
			incomplete.Add(uint32(vertex))
		}
	}
	return incomplete
}

func newWeakBridge(c *catalog.Catalog, nearby *neighborhood, candidate *graphalgo.WeakBridge) WeakBridge {
	bridge := WeakBridge{
		Sides: [2]BridgeSide{{Cluster: candidate.Sides[0]}, {Cluster: candidate.Sides[1]}}, Strength: candidate.ComputeStrength(),
		IsTopological: candidate.IsTopological, IsOnCycle: candidate.IsOnCycle, IsCertain: candidate.IsCertain(),
	}
	for _, weighted := range candidate.Edges {
		a, b := nearby.nodes[weighted.A], nearby.nodes[weighted.B]
		edge := BridgeEdge{Endpoints: [2]catalog.Summary{c.BuildSummary(a), c.BuildSummary(b)}, Weight: weighted.Weight, CommonNeighborCount: nearby.CountCommonNeighbors(weighted)}
		if nearby.IncidentEdges.RowLen(weighted.B) < nearby.IncidentEdges.RowLen(weighted.A) {
			a, b = b, a
		}
		forEachAssociation(c, a, func(other model.NodeIndex) bool { return other == b }, func(directed catalog.Edge, weight float64) {
			edge.Rels, edge.hasDeclaredWeight = sliceutil.AppendUnique(edge.Rels, directed.Rel), edge.hasDeclaredWeight || weight > 0
		})
		bridge.Edges, bridge.Weight = append(bridge.Edges, edge), model.AddWeights(bridge.Weight, weighted.Weight)
	}
	return bridge
}

// isPlainLineage reports whether bridge is ordinary data flow: its weights are no evidence against it, and it has a
// lineage edge with a pipeline node at either end. Pipelines are often connected by a single edge, which is not an
// error.
func isPlainLineage(c *catalog.Catalog, bridge *WeakBridge) bool {
	return slices.ContainsFunc(bridge.Edges, func(e BridgeEdge) bool {
		return (bridge.IsTopological || !e.hasDeclaredWeight) && slices.Contains(e.Rels, model.RelFeeds) && (isPipelineNode(c, e.Endpoints[0].Node) || isPipelineNode(c, e.Endpoints[1].Node))
	})
}

func isPipelineNode(c *catalog.Catalog, n model.NodeIndex) bool {
	var node model.Node
	c.Graph.ReadNodeInto(n, &node)
	return isPipelineRecord(&node)
}

func isPipelineRecord(node *model.Node) bool {
	return slices.Contains([]model.Kind{model.KindJob, model.KindWorkflow, model.KindChart, model.KindDashboard, model.KindWorkbook, model.KindMetric}, node.ID.Kind()) ||
		len(node.Columns) > 0 || node.Props.Text(model.PropSQL) != "" || node.Location != model.Location{}
}

func compareBridges(a, b WeakBridge) int {
	if a.IsCertain != b.IsCertain {
		if a.IsCertain {
			return -1
		}
		return 1
	}
	x, y := &a.Edges[0].Endpoints, &b.Edges[0].Endpoints
	return cmp.Or(cmp.Compare(a.Strength, b.Strength), cmp.Compare(x[0].Node, y[0].Node), cmp.Compare(x[1].Node, y[1].Node))
}

// markBridges flags the edges that belong to bridges, and appends to s.WeakBridges those bridges that have an edge in s.
func (s *Subgraph) markBridges(bridges []WeakBridge) {
	newPairKey := func(a, b model.NodeIndex) [2]model.NodeIndex { return [2]model.NodeIndex{min(a, b), max(a, b)} }
	bridgeByPair, isDrawn := map[[2]model.NodeIndex]int{}, make([]bool, len(bridges))
	for i, bridge := range bridges {
		for _, e := range bridge.Edges {
			bridgeByPair[newPairKey(e.Endpoints[0].Node, e.Endpoints[1].Node)] = i
		}
	}
	for i, e := range s.Edges {
		if bridge, found := bridgeByPair[newPairKey(s.Nodes[e.From].Node, s.Nodes[e.To].Node)]; found {
			s.Edges[i].IsWeakBridge, s.Edges[i].IsUnconfirmed, isDrawn[bridge] = true, !bridges[bridge].IsCertain, true
		}
	}
	for i, bridge := range bridges {
		if isDrawn[i] {
			s.WeakBridges = append(s.WeakBridges, bridge)
		}
	}
}

// markLineageBridges marks the weak bridges in a lineage subgraph. It searches only around edges that could be bridges, which
// excludes ordinary lineage.
func markLineageBridges(c *catalog.Catalog, s *Subgraph) {
	centers := newOrderedNodeSet(c)
	for _, e := range s.Edges {
		if from, to := &s.Nodes[e.From], &s.Nodes[e.To]; s.WeightMeasure == MeasureDeclaredWeight && e.Weight > 0 || !from.isPipelineNode && !to.isPipelineNode {
			if !isHub(c, from.Node) && !isHub(c, to.Node) {
				centers.addNodes(from.Node, to.Node)
			}
		}
	}
	if len(centers.nodes) > 0 {
		bridges, _ := findWeakBridges(c, bridgeRequest{centers: centers.nodes, depth: 1}, len(centers.nodes)+catalog.DiagramNodeLimit)
		s.markBridges(slices.DeleteFunc(bridges.Results, mayBeLineage))
	}
}

// mayBeLineage reports whether bridge resembles ordinary lineage too much to be marked by default: it was detected by
// topology alone, and it is uncertain or one side is as sparse as the triangles and diamonds of a pipeline.
func mayBeLineage(bridge WeakBridge) bool {
	const minDenseDegree = 3 // the degree in a clique of four nodes
	return bridge.IsTopological && (!bridge.IsCertain || min(bridge.Sides[0].MeanDegree(), bridge.Sides[1].MeanDegree()) < minDenseDegree)
}
