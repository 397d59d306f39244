// Package rank scores a graph's nodes by consumption-weighted PageRank, as docs/reference/rank.md defines it.
package rank

import (
	"math"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/graphalgo"
	"riffle/model/parallel"
)

const (
	damping          = 0.85
	userRestartShare = 0.9  // the fraction of restarts that go to users with usage
	tolerance        = 2e-9 // the maximum L1 error of the scores
)

// ApplyPageRank computes the scores of a merged graph, and fills in its Rank array and rank orders.
func ApplyPageRank(g *model.Graph) {
	scores := computePageRank(g)
	keyedIndexes := make([]flatdata.KeyedIndex, g.Len())
	for n, score := range scores {
		// Round the scores, so that those differing only by floating-point error tie and are ordered by ID.
		const discardedBits = 22 // of a float's 52 bits
		rounded := (math.Float64bits(score) + 1<<(discardedBits-1)) >> discardedBits
		scores[n], keyedIndexes[n] = math.Float64frombits(rounded<<discardedBits), flatdata.KeyedIndex{Key: ^rounded, Index: uint32(n)}
	}
	setRankOrders(g, scores, keyedIndexes)
}

// ApplyFixedOrder gives every node a score of zero, which means unranked, and orders the nodes by ascending sortKeys, which is
// indexed by node.
func ApplyFixedOrder(g *model.Graph, sortKeys []uint32) {
	keyedIndexes := make([]flatdata.KeyedIndex, g.Len())
	for n, sortKey := range sortKeys {
		keyedIndexes[n] = flatdata.KeyedIndex{Key: uint64(sortKey), Index: uint32(n)}
	}
	setRankOrders(g, make([]float64, g.Len()), keyedIndexes)
}

func setRankOrders(g *model.Graph, scores []float64, keyedIndexes []flatdata.KeyedIndex) {
	flatdata.SortByKey(keyedIndexes)
	byRank, position, byKind := make([]model.NodeIndex, g.Len()), make([]uint32, g.Len()), make([]model.NodeIndex, g.Len())
	kindOf, next := make([]uint32, g.Len()), make([]model.NodeIndex, len(g.Kinds))
	for k, kind := range g.Kinds {
		next[k] = kind.Start
		for n := kind.Start; n < kind.End; n++ {
			kindOf[n] = uint32(k)
		}
	}
	for i, item := range keyedIndexes {
		n := item.Index
		byRank[i], position[n], byKind[next[kindOf[n]]] = n, uint32(i), n
		next[kindOf[n]]++
	}
	g.Rank, g.NodesByRank, g.RankOrdinals, g.NodesByKindAndRank = flatdata.NewArray(scores), flatdata.NewArray(byRank), flatdata.NewArray(position), flatdata.NewArray(byKind)
}

// computePageRank returns each node's PageRank.
//
// Dangling nodes follow the restart distribution, so the scores are proportional to the solution of x = restart +
// damping·Pᵀx without them. That is solved by pushing each node's residual along its links, users first and then
// from dashboards up to raw tables. One sweep therefore carries rank through the complete lineage, whereas an iteration
// of the power method moves it by one edge.
func computePageRank(g *model.Graph) []float64 {
	order, userCount := computeUpdateOrder(g)
	updateIndex := make([]uint32, len(order))
	for i, n := range order {
		updateIndex[n] = uint32(i)
	}
	parts := parallel.MapChunks(len(order), func(start, end uint32) []solverLink {
		return buildSolverLinks(newLinkGraph(g), order[start:end], updateIndex)
	})

	rawScores, total := solveGaussSeidel(parts, computeRestartDistribution(len(order), userCount))
	scores := make([]float64, len(order))
	for i, n := range order {
		scores[n] = rawScores[i] / total
	}
	return scores
}

// solveGaussSeidel sweeps until the remaining residual cannot change the result by more than tolerance. It returns the
// unnormalized scores and their sum.
func solveGaussSeidel(parts [][]solverLink, residual []float64) (scores []float64, total float64) {
	// The first half of flow belongs to the current sweep. Rank that reaches a node after its turn accumulates in the
	// second half.
	size := len(residual)
	flow := flatdata.MakeLargeSlice[float64](2 * size)
	current, deferred := flow[:size], flow[size:]
	scores = make([]float64, size)
	copy(current, residual)
	shouldExtrapolate := true
	for residualNorm, bound := 1.0, damping; size > 0 && 2*residualNorm/(1-damping) > tolerance*total; bound *= damping {
		for _, part := range parts {
			for _, p := range part {
				flow[p.to] += flow[p.from] * p.share
			}
		}
		// Successive sweeps become nearly proportional, so each is extrapolated by the factor that minimizes the residual.
		var dotProduct, squaredNorm float64
		for i, previous := range residual {
			reduction := previous - deferred[i]
			dotProduct, squaredNorm = dotProduct+previous*reduction, squaredNorm+reduction*reduction
		}
		factor := 1.0
		if shouldExtrapolate && dotProduct > squaredNorm && dotProduct < squaredNorm/(1-damping) {
			factor = dotProduct / squaredNorm
		}
		residualNorm, total = 0, 0
		for i, previous := range residual {
			scores[i] += factor * current[i]
			residual[i] = previous - factor*(previous-deferred[i])
			current[i], deferred[i] = residual[i], 0
			residualNorm, total = residualNorm+math.Abs(residual[i]), total+scores[i]
		}
		shouldExtrapolate = shouldExtrapolate && residualNorm <= bound // the residual that sweeps without extrapolation are guaranteed to reach
	}
	return scores, total
}

// solverLink is a link between two indexes in the sweep order. For a link that leads backward, to is offset by the number of
// nodes.
type solverLink struct {
	from, to uint32
	share    float64 // of from's rank
}

func buildSolverLinks(l linkGraph, nodes []model.NodeIndex, updateIndex []uint32) []solverLink {
	capacity := 0
	for _, n := range nodes {
		capacity += l.ConsumedResources.RowLen(n) + l.Upstream.RowLen(n) + l.OutLinks.RowLen(n) + l.InLinks.RowLen(n)
		if l.HasPageViews {
			capacity += l.ViewedPages.RowLen(n)
		}
	}
	links := flatdata.MakeLargeSlice[solverLink](capacity)[:0]
	for _, n := range nodes {
		start, from, total := len(links), updateIndex[n], 0.0
		l.forEachOutgoing(n, func(other model.NodeIndex, _ LinkType, weight float64) {
			to := updateIndex[other]
			if to <= from {
				to += uint32(len(updateIndex))
			}
			links, total = append(links, solverLink{from, to, weight}), total+weight
		})
		scale := damping / total
		for i := start; i < len(links); i++ {
			links[i].share *= scale
		}
	}
	return links
}

// computeUpdateOrder returns the users with usage, then all other nodes, each before the nodes that feed it. userCount is the
// number of those users.
func computeUpdateOrder(g *model.Graph) (order []model.NodeIndex, userCount int) {
	order = make([]model.NodeIndex, 0, g.Len())
	for n := range model.NodeIndex(g.Len()) {
		if g.IsActiveUser(n) {
			order = append(order, n)
		}
	}
	userCount = len(order)
	for _, n := range graphalgo.ListPostorder(&g.Downstream) {
		if !g.IsActiveUser(n) {
			order = append(order, n)
		}
	}
	return order, userCount
}

// computeRestartDistribution returns the restart distribution, in sweep order.
func computeRestartDistribution(nodeCount, userCount int) []float64 {
	uniformShare := 1.0
	if userCount > 0 {
		uniformShare -= userRestartShare
	}
	shares := slices.Repeat([]float64{uniformShare / float64(nodeCount)}, nodeCount)
	for i := range userCount {
		shares[i] += userRestartShare / float64(userCount)
	}
	return shares
}
