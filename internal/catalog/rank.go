package catalog

import (
	"slices"

	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/flatdata"
)

// ListTopRanked returns the limit highest-ranked nodes of kinds, and the total number of such nodes. Empty kinds select all
// kinds, and a zero limit selects all nodes.
func (c *Catalog) ListTopRanked(kinds []model.Kind, limit int) (nodes []model.NodeIndex, total int) {
	appendTop := func(ranked *flatdata.Array[model.NodeIndex], start, end uint32) {
		total += int(end - start)
		if limit > 0 && limit < int(end-start) {
			end = start + uint32(limit)
		}
		nodes = append(nodes, ranked.Slice(start, end)...)
	}
	if len(kinds) == 0 {
		appendTop(&c.Graph.NodesByRank, 0, uint32(c.Len()))
		return nodes, total
	}
	for _, kind := range c.Graph.Kinds {
		if slices.Contains(kinds, kind.Kind) {
			appendTop(&c.Graph.NodesByKindAndRank, kind.Start, kind.End)
		}
	}
	c.Graph.SortByRank(nodes)
	return sliceutil.Head(nodes, limit), total
}

// ListFlagged returns the nodes that have any of flags, by rank.
func (c *Catalog) ListFlagged(flags model.Flags) []model.NodeIndex {
	var nodes []model.NodeIndex
	for n, nodeFlags := range c.Graph.Flags.All() {
		if nodeFlags.HasAny(flags) {
			nodes = append(nodes, model.NodeIndex(n))
		}
	}
	c.Graph.SortByRank(nodes)
	return nodes
}

// RankPosition is a node's position in rank order among the nodes of its kind.
type RankPosition struct {
	Position   int `json:"place"` // 1-based; equal ranks share a position
	TotalCount int `json:"of"`
	// TopPercent is the percentage of nodes of the kind that rank the same or higher, rounded up.
	TopPercent int `json:"top_percent"`
}

// ComputeRankPosition returns the position of n. It is zero for a partial catalog, which has no rank.
func ComputeRankPosition(c *Catalog, n model.NodeIndex) RankPosition {
	if c.IsPartial() {
		return RankPosition{}
	}
	higherCount, equalCount, total := c.Graph.ComputeRankPosition(n)
	return RankPosition{Position: higherCount + 1, TotalCount: total, TopPercent: (100*(higherCount+equalCount) + total - 1) / total}
}
