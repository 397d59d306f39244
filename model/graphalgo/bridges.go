package graphalgo

import (
	"math"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
)

// MaxBridgeEdges is the maximum number of edges in a WeakBridge. More edges between two clusters are unlikely to be an
// error.
const MaxBridgeEdges = 3

// WeakBridge is a small set of low-weight edges that are the only direct connection between two dense clusters.
type WeakBridge struct {
	Edges         []WeightedEdge // each with A in Sides[0]
	Sides         [2]Cluster
	IsTopological bool // weak by the graph's structure alone, as in an unweighted graph
	IsOnCycle     bool // other bridges also connect the sides, through other clusters
}

// ComputeStrength returns the bridge's total weight as a fraction of one typical edge, which is the geometric mean of the two
// sides' typical weights.
func (b *WeakBridge) ComputeStrength() (share float64) {
	for _, edge := range b.Edges {
		share += edge.Weight / b.computeTypicalWeight()
	}
	return share
}

func (b *WeakBridge) computeTypicalWeight() float64 {
	return math.Sqrt(b.Sides[0].TypicalWeight) * math.Sqrt(b.Sides[1].TypicalWeight)
}

// IsCertain reports whether the bridge can have no unknown edges, because all edges of one side are known.
func (b *WeakBridge) IsCertain() bool {
	return b.Sides[0].IncompleteCount == 0 || b.Sides[1].IncompleteCount == 0
}

// classifyWeakness reports whether the bridge is weak, and sets IsTopological. weightsAreCounts means that no weight in the graph
// is below one.
func (b *WeakBridge) classifyWeakness(weightsAreCounts bool) bool {
	left, right := &b.Sides[0], &b.Sides[1]
	if len(b.Edges) > MaxBridgeEdges || !left.IsDense() || !right.IsDense() {
		return false
	}
	maxWeight := 0.0
	for _, edge := range b.Edges {
		maxWeight = max(maxWeight, edge.Weight)
	}
	const roundingTolerance = 1 + 1e-9
	if 2*maxWeight <= b.computeTypicalWeight()*roundingTolerance && maxWeight < min(left.TypicalWeight, right.TypicalWeight) {
		return true
	}
	// A count cannot be below one. Edges of weight one are weak if there are fewer of them than the weighted degree of a
	// mean vertex, on both sides.
	b.IsTopological = true
	return weightsAreCounts && maxWeight == 1 &&
		float64(len(b.Edges)) < min(left.MeanDegree()*left.TypicalWeight, right.MeanDegree()*right.TypicalWeight)
}

// Clustering is a partition of an UndirectedGraph into clusters that are connected only by weak bridges.
type Clustering struct {
	WeakBridges []WeakBridge
	ClusterOf   []uint32  // each vertex's cluster
	Clusters    []Cluster // indexed by the numbers in ClusterOf
}

// FindWeakBridges partitions the graph into clusters and finds the weak bridges between them. The vertices in incomplete may
// have edges that the graph lacks.
//
// It starts from clusters that are too small. In each round every cluster merges with the larger cluster to which it is
// most strongly connected, unless that connection is a weak bridge. A round takes about linear time, and about halves
// the number of clusters that can still merge.
func (g *UndirectedGraph) FindWeakBridges(incomplete model.NodeSet) Clustering {
	const refinementRounds = 8 // later rounds only merge clusters, which guarantees termination
	affinities, inCore := g.computeAffinities(), g.findCoreEdges(func(WeightedEdge) bool { return true })
	weightsAreCounts := !slices.ContainsFunc(g.Edges, func(edge WeightedEdge) bool { return edge.Weight < 1 })
	clusterOf := g.seedClusters(affinities)
	for round := 0; ; round++ {
		if round < refinementRounds {
			clusterOf = g.refineClusters(clusterOf, affinities, inCore)
		}
		clustering := Clustering{ClusterOf: clusterOf, Clusters: g.describeClusters(clusterOf, incomplete)}
		var strongBoundaries [][]WeightedEdge
		for _, boundary := range g.findBoundaries(clusterOf) {
			a, b := clusterOf[boundary[0].A], clusterOf[boundary[0].B]
			bridge := WeakBridge{Edges: boundary, Sides: [2]Cluster{clustering.Clusters[a], clustering.Clusters[b]}}
			if bridge.classifyWeakness(weightsAreCounts) {
				clustering.WeakBridges = append(clustering.WeakBridges, bridge)
			} else {
				strongBoundaries = append(strongBoundaries, boundary)
			}
		}
		if len(strongBoundaries) == 0 {
			clustering.flagBridgesOnCycles()
			clustering.removeMeshBridges()
			return clustering
		}
		clusterOf = clustering.mergeClusters(strongBoundaries)
	}
}

// mergeClusters returns each vertex's cluster after merging across boundaries. The smaller side of a boundary merges only
// across its heaviest one, so that a fragment between two clusters does not fuse them.
func (c *Clustering) mergeClusters(boundaries [][]WeightedEdge) []uint32 {
	sets, maxWeights := flatdata.NewDisjointSets(len(c.ClusterOf)), make([]float64, len(c.ClusterOf))
	for _, boundary := range boundaries {
		small, large, weight := c.ClusterOf[boundary[0].A], c.ClusterOf[boundary[0].B], 0.0
		if c.Clusters[small].CoreEdgeCount > c.Clusters[large].CoreEdgeCount {
			small, large = large, small
		}
		for _, edge := range boundary {
			weight += edge.Weight
		}
		if weight > maxWeights[small] {
			sets[small], maxWeights[small] = large, weight
		}
	}
	clusterOf := make([]uint32, len(c.ClusterOf))
	for v, cluster := range c.ClusterOf {
		clusterOf[v] = sets.Find(cluster)
	}
	return clusterOf
}

// flagBridgesOnCycles sets IsOnCycle for the bridges that lie on a cycle of clusters. A depth-first search orients each bridge in
// the direction in which it is first traversed; the strongly connected components of the result are the
// 2-edge-connected components of the graph of clusters.
func (c *Clustering) flagBridgesOnCycles() {
	links := make([]WeightedEdge, len(c.WeakBridges))
	for i, bridge := range c.WeakBridges {
		links[i] = WeightedEdge{c.ClusterOf[bridge.Edges[0].A], c.ClusterOf[bridge.Edges[0].B], 1}
	}
	clusterGraph := NewUndirectedGraph(len(c.ClusterOf), links)
	var arcs []model.Arc
	isTraversed, next := make([]bool, len(links)), make([]int, clusterGraph.Len())
	for first := range uint32(clusterGraph.Len()) {
		for path := []uint32{first}; len(path) > 0; {
			v := path[len(path)-1]
			if next[v] == clusterGraph.IncidentEdges.RowLen(v) {
				path = path[:len(path)-1]
				continue
			}
			i := clusterGraph.IncidentEdges.Row(v)[next[v]]
			next[v]++
			if !isTraversed[i] {
				to := clusterGraph.Edges[i].OtherEndpoint(v)
				isTraversed[i], arcs = true, append(arcs, model.Arc{From: v, To: to})
				if next[to] == 0 {
					path = append(path, to)
				}
			}
		}
	}
	component := NewDigraph(clusterGraph.Len(), arcs).FindStrongComponents().ComponentOf
	for i, bridge := range c.WeakBridges {
		c.WeakBridges[i].IsOnCycle = component[c.ClusterOf[bridge.Edges[0].A]] == component[c.ClusterOf[bridge.Edges[0].B]]
	}
}

// removeMeshBridges removes the bridges that are weak only topologically and have a side on several cycles. In such a mesh,
// sparse connections are the normal structure.
func (c *Clustering) removeMeshBridges() {
	const maxCycleBridges = 3
	cycleBridgeCounts := make([]int, len(c.ClusterOf))
	for _, bridge := range c.WeakBridges {
		if bridge.IsOnCycle {
			cycleBridgeCounts[c.ClusterOf[bridge.Edges[0].A]]++
			cycleBridgeCounts[c.ClusterOf[bridge.Edges[0].B]]++
		}
	}
	c.WeakBridges = slices.DeleteFunc(c.WeakBridges, func(bridge WeakBridge) bool {
		a, b := c.ClusterOf[bridge.Edges[0].A], c.ClusterOf[bridge.Edges[0].B]
		return bridge.IsTopological && bridge.IsOnCycle && max(cycleBridgeCounts[a], cycleBridgeCounts[b]) > maxCycleBridges
	})
}

// Reverse swaps the bridge's sides.
func (b *WeakBridge) Reverse() {
	slices.Reverse(b.Sides[:])
	for i, edge := range b.Edges {
		b.Edges[i].A, b.Edges[i].B = edge.B, edge.A
	}
}
