package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestWriteJSONListKeepsEveryRowInOrder(t *testing.T) {
	for _, rowCount := range []int{0, 1, 8192, 20000} {
		for _, indented := range []bool{false, true} {
			items := make([]int, rowCount)
			for i := range items {
				items[i] = i
			}
			var text strings.Builder
			if err := WriteJSONList(&text, map[string]int{"total": rowCount}, "results", items, func(i int) int { return i }, indented); err != nil {
				t.Fatal(err)
			}
			var got struct {
				Total   int
				Results []int
			}
			if err := json.Unmarshal([]byte(text.String()), &got); err != nil || got.Total != rowCount || got.Results == nil || !slices.Equal(got.Results, items) {
				t.Errorf("%d rows, indented %t: got %d of %d, %v", rowCount, indented, len(got.Results), got.Total, err)
			}
		}
	}
}
