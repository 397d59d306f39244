package search

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"riffle/model"
)

// Order specifies how hits are sorted. Ties are broken by rank.
type Order uint8

// The orders.
const (
	ByRelevance Order = iota // by tier, then certified before plain before deprecated
	ByRecency
	ByViews
	orderCount
)

// sortKey is a node with its sort key in an Order. Lower sorts first.
type sortKey struct {
	value       uint64
	rankOrdinal uint32
	node        model.NodeIndex
}

func (k sortKey) compare(other sortKey) int {
	if k.value != other.value {
		return cmp.Compare(k.value, other.value)
	}
	return cmp.Compare(k.rankOrdinal, other.rankOrdinal)
}

// makeSortKey returns the sort key of n. It excludes the tier and certification, which the caller has already sorted by.
func (o Order) makeSortKey(g *model.Graph, n model.NodeIndex) sortKey {
	key := sortKey{rankOrdinal: g.RankOrdinals.At(n), node: n}
	switch o {
	case ByRecency:
		key.value = math.MaxUint64
		if g.UpdateTimes.At(n) != 0 {
			key.value = uint64(math.MaxInt64 - g.UpdateTimes.At(n))
		}
	case ByViews:
		key.value = math.MaxUint64 - g.ViewCounts.At(n)
	}
	return key
}

// findBlockTopNodes returns the top node of each block, sorted in this order.
func (o Order) findBlockTopNodes(g *model.Graph) []model.NodeIndex {
	var topKeys []sortKey
	for n := range uint32(g.Len()) {
		key := o.makeSortKey(g, n)
		if n%blockSize == 0 {
			topKeys = append(topKeys, key)
		} else if topKey := &topKeys[n/blockSize]; key.compare(*topKey) < 0 {
			*topKey = key
		}
	}
	return sortNodes(topKeys)
}

func sortNodes(keys []sortKey) []model.NodeIndex {
	slices.SortFunc(keys, sortKey.compare)
	nodes := make([]model.NodeIndex, len(keys))
	for i, key := range keys {
		nodes[i] = key.node
	}
	return nodes
}

// selectTopNodes returns the first limit members of nodes in order. It reads blocks in the order of their top nodes, and stops at
// a block that cannot improve on the nodes found.
func (s *searchState) selectTopNodes(nodes nodeSet, order Order, limit int) []model.NodeIndex {
	var found []sortKey
	threshold := sortKey{value: math.MaxUint64, rankOrdinal: math.MaxUint32}
	for _, blockTop := range s.blockTopNodes[order].All() {
		block := nodes[blockTop/blockSize]
		if block == 0 {
			continue
		}
		if order.makeSortKey(s.graph, blockTop).compare(threshold) > 0 {
			break
		}
		for first := blockTop - blockTop%blockSize; block != 0; block &= block - 1 {
			if key := order.makeSortKey(s.graph, first+uint32(bits.TrailingZeros64(block))); key.compare(threshold) < 0 {
				found = append(found, key)
			}
		}
		if len(found)/2 >= limit {
			slices.SortFunc(found, sortKey.compare)
			found, threshold = found[:limit], found[limit-1]
		}
	}
	return sortNodes(found)[:min(limit, len(found))]
}

// selectTopByCertification is selectTopNodes by rank, with certified nodes first and deprecated ones last. It modifies nodes.
func (s *searchState) selectTopByCertification(nodes nodeSet, limit int) []model.NodeIndex {
	flagged := s.acquireSet()
	defer s.releaseSet(flagged)
	flagged.addFlaggedNodes(s.graph, nodes, model.FlagCertified|model.FlagDeprecated)
	if flagged.isEmpty() {
		return s.selectTopNodes(nodes, ByRelevance, limit)
	}
	deprecated := s.acquireSet()
	defer s.releaseSet(deprecated)
	deprecated.addFlaggedNodes(s.graph, flagged, model.FlagDeprecated)
	nodes.subtract(flagged)
	flagged.subtract(deprecated)

	var topNodes []model.NodeIndex
	for _, group := range []nodeSet{flagged, nodes, deprecated} {
		if len(topNodes) < limit {
			topNodes = append(topNodes, s.selectTopNodes(group, ByRelevance, limit-len(topNodes))...)
		}
	}
	return topNodes
}
