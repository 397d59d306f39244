package graphalgo

import (
	"cmp"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
)

// Cluster describes a densely connected set of vertices. Its core is its 2-core: what remains after repeatedly removing
// vertices of degree one.
type Cluster struct {
	Size            int     `json:"size"`
	CoreSize        int     `json:"core"`
	CoreEdgeCount   int     `json:"edges"`          // edges within the core
	Density         float64 `json:"density"`        // the fraction of the core's vertex pairs that have an edge
	TypicalWeight   float64 `json:"typical_weight"` // the mean weight in the core, capped at twice the median because weights are skewed
	IncompleteCount int     `json:"open"`           // vertices whose edges are not all known
}

// IsDense reports whether the core has at least one independent cycle for every ten vertices. Chains, stars and long
// rings do not.
func (c *Cluster) IsDense() bool {
	return c.CoreSize >= 3 && c.CoreSize <= 10*(c.CoreEdgeCount-c.CoreSize+1)
}

// MeanDegree returns the mean number of edges of a vertex within the core.
func (c *Cluster) MeanDegree() float64 {
	return 2 * float64(c.CoreEdgeCount) / float64(max(c.CoreSize, 1))
}

// describeClusters returns the statistics of each cluster, indexed by cluster number. clusterOf gives each vertex's cluster
// number, which is the number of some vertex.
func (g *UndirectedGraph) describeClusters(clusterOf []uint32, incomplete model.NodeSet) []Cluster {
	clusters, inCore := make([]Cluster, g.Len()), g.findCoreEdges(func(edge WeightedEdge) bool { return clusterOf[edge.A] == clusterOf[edge.B] })
	weights := flatdata.GroupRows(g.Len(), func(put func(uint32, float64)) {
		for i, edge := range g.Edges {
			if inCore[i] {
				put(clusterOf[edge.A], edge.Weight)
			}
		}
	})
	for v := range uint32(g.Len()) {
		c := &clusters[clusterOf[v]]
		c.Size++
		if incomplete.Has(v) {
			c.IncompleteCount++
		}
		if slices.ContainsFunc(g.IncidentEdges.Row(v), func(i uint32) bool { return inCore[i] }) {
			c.CoreSize++
		}
	}
	for number := range clusters {
		if c, row := &clusters[number], weights.Row(uint32(number)); len(row) > 0 {
			c.CoreEdgeCount, c.Density, c.TypicalWeight = len(row), 2*float64(len(row))/float64(c.CoreSize)/float64(c.CoreSize-1), computeTypicalWeight(row)
		}
	}
	return clusters
}

func computeTypicalWeight(weights []float64) float64 {
	slices.Sort(weights)
	sum := 0.0
	for _, weight := range weights {
		sum = model.AddWeights(sum, weight)
	}
	return min(sum/float64(len(weights)), weights[(len(weights)-1)/2]+weights[len(weights)/2])
}

// seedClusters returns an initial cluster for each vertex. It takes the edges in descending order of affinity, and
// merges the clusters of their endpoints unless both already contain a cycle, so it tends to produce too many clusters.
func (g *UndirectedGraph) seedClusters(affinities []float64) []uint32 {
	order := make([]uint32, len(g.Edges))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(affinities[b], affinities[a]), cmp.Compare(a, b)) })
	clusters, hasCycle := flatdata.NewDisjointSets(g.Len()), make([]bool, g.Len())
	for _, i := range order {
		if a, b := clusters.Find(g.Edges[i].A), clusters.Find(g.Edges[i].B); !hasCycle[a] || !hasCycle[b] {
			clusters.Union(a, b)
			hasCycle[b] = a == b || hasCycle[a] || hasCycle[b]
		}
	}
	return clusters.ResolveRoots()
}

// refineClusters moves each vertex to the cluster with which its core edges have the highest total affinity, and returns the
// connected components of the resulting clusters. A vertex outside the core has no influence, and joins the cluster of
// the vertex that it is attached to.
func (g *UndirectedGraph) refineClusters(clusterOf []uint32, affinities []float64, inCore []bool) []uint32 {
	affinityByCluster := make([]float64, g.Len())
	for v := range uint32(g.Len()) {
		best := clusterOf[v]
		for _, i := range g.IncidentEdges.Row(v) {
			if inCore[i] {
				affinityByCluster[clusterOf[g.Edges[i].OtherEndpoint(v)]] += affinities[i]
			}
		}
		for _, i := range g.IncidentEdges.Row(v) {
			if other := clusterOf[g.Edges[i].OtherEndpoint(v)]; affinityByCluster[other] > affinityByCluster[best] {
				best = other
			}
		}
		for _, i := range g.IncidentEdges.Row(v) {
			affinityByCluster[clusterOf[g.Edges[i].OtherEndpoint(v)]] = 0
		}
		clusterOf[v] = best
	}
	parts := flatdata.NewDisjointSets(g.Len())
	for i, edge := range g.Edges {
		if !inCore[i] || clusterOf[edge.A] == clusterOf[edge.B] {
			parts.Union(edge.A, edge.B)
		}
	}
	return parts.ResolveRoots()
}

// findBoundaries returns the edges between each pair of adjacent clusters. Each edge's A is in the lower-numbered cluster.
func (g *UndirectedGraph) findBoundaries(clusterOf []uint32) (boundaries [][]WeightedEdge) {
	pairKey := func(edge WeightedEdge) uint64 {
		return uint64(min(clusterOf[edge.A], clusterOf[edge.B]))<<32 | uint64(max(clusterOf[edge.A], clusterOf[edge.B]))
	}
	var crossEdges []WeightedEdge
	for _, edge := range g.Edges {
		if clusterOf[edge.A] > clusterOf[edge.B] {
			edge.A, edge.B = edge.B, edge.A
		}
		if clusterOf[edge.A] != clusterOf[edge.B] {
			crossEdges = append(crossEdges, edge)
		}
	}
	slices.SortStableFunc(crossEdges, func(a, b WeightedEdge) int { return cmp.Compare(pairKey(a), pairKey(b)) })
	for start, end := 0, 0; start < len(crossEdges); start = end {
		for end = start + 1; end < len(crossEdges) && pairKey(crossEdges[end]) == pairKey(crossEdges[start]); {
			end++
		}
		boundaries = append(boundaries, crossEdges[start:end:end])
	}
	return boundaries
}
