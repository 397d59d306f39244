package model

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"riffle/model/flatdata"
)

func TestTraverseVisitsNodesAtShortestDistance(t *testing.T) {
	const size, unreached = 12, 99
	rapid.Check(t, func(t *rapid.T) {
		edges := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint32Range(0, size-1), 0, 3), size, size).Draw(t, "edges")
		g := &Graph{IDs: flatdata.StringTable{Rows: flatdata.NewRows(make([]uint32, size+1), []byte{})}, Downstream: flatdata.GroupRows(size, func(put func(uint32, NodeIndex)) {
			for from, targets := range edges {
				for _, to := range targets {
					put(uint32(from), to)
				}
			}
		})}
		distance := slices.Repeat([]int{unreached}, size)
		distance[0] = 0
		for range size {
			for from, targets := range edges {
				for _, to := range targets {
					distance[to] = min(distance[to], distance[from]+1)
				}
			}
		}

		limit := rapid.IntRange(0, 4).Draw(t, "depth")
		traversal := g.Traverse(Downstream, limit, 0, 0)
		for n, expected := range distance {
			isWithinLimit := expected < unreached && (limit == 0 || expected <= limit)
			if traversal.VisitedNodes.Has(uint32(n)) != isWithinLimit || isWithinLimit && !slices.Contains(traversal.NodesAtDepth(expected), uint32(n)) {
				t.Fatalf("node %d has distance %d; Traverse returned %+v", n, expected, traversal)
			}
		}
		if traversal.IsTruncated != (limit > 0 && slices.Contains(distance, limit+1)) || len(traversal.Nodes) != traversal.VisitedNodes.Len() {
			t.Fatalf("distances %v; Traverse returned %+v", distance, traversal)
		}
	})
}
