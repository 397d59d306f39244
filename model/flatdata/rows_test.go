package flatdata

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestGroupAndRewriteRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 3))).Draw(t, "rows")
		rows := GroupRows(len(expected), func(put func(uint32, int)) {
			for i, row := range slices.Backward(expected) {
				for _, value := range row {
					put(uint32(i), value)
				}
			}
		})
		rows.RewriteRows(slices.Compact)
		for i, row := range expected {
			if got := rows.Row(uint32(i)); !slices.Equal(got, slices.Compact(row)) || rows.Len() != len(expected) {
				t.Fatalf("row %d is %v", i, got)
			}
		}
	})
}
