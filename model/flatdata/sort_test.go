package flatdata

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// drawStrings generates enough strings for the radix sort to run, with long common prefixes and zero bytes.
func drawStrings(t *rapid.T) []string {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	starts := []string{"", "table:", "table:po", strings.Repeat("x", 600)}
	texts := make([]string, rapid.IntRange(0, 400).Draw(t, "count"))
	for i := range texts {
		texts[i] = starts[random.IntN(len(starts))]
		for range random.IntN(12) {
			texts[i] += []string{"\x00", "a", "\xff"}[random.IntN(3)]
		}
	}
	return texts
}

func buildStringTable(texts []string) *StringTable {
	list := new(StringTable)
	for _, text := range texts {
		list.Append(text)
	}
	return list
}

func listStrings(list *StringTable) (texts []string) {
	for i := range uint32(list.Len()) {
		texts = append(texts, list.At(i))
	}
	return texts
}

func TestSortByKeyIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, mask := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.Uint64().Draw(t, "mask")
		items := make([]KeyedIndex, rapid.IntRange(0, 500).Draw(t, "count"))
		for i := range items {
			items[i] = KeyedIndex{random.Uint64() & mask, uint32(i)}
		}
		expected := slices.SortedStableFunc(slices.Values(items), func(a, b KeyedIndex) int { return cmp.Compare(a.Key, b.Key) })
		SortByKey(items)
		if !slices.Equal(items, expected) {
			t.Fatal("the order differs from the standard library's")
		}
	})
}

func TestStringTableSortMergeAndSearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lists []*StringTable
		var all []string
		for range rapid.IntRange(0, 3).Draw(t, "lists") {
			texts := drawStrings(t)
			sorted, newIndexes := buildStringTable(texts).SortStrings()
			if !slices.Equal(listStrings(&sorted), slices.Sorted(slices.Values(texts))) {
				t.Fatal("the order differs from the standard library's")
			}
			for i, text := range texts {
				if sorted.At(newIndexes[i]) != text {
					t.Fatalf("%q is not at its reported index", text)
				}
			}
			lists, all = append(lists, buildStringTable(slices.Compact(listStrings(&sorted)))), append(all, texts...)
		}
		merged, newIndexes := MergeSorted(lists)
		slices.Sort(all)
		if !slices.Equal(listStrings(&merged), slices.Compact(all)) {
			t.Fatal("the merged list is not the sorted union")
		}
		for i, list := range lists {
			for j, text := range listStrings(list) {
				if index, found := merged.Search(text); !found || index != newIndexes[i][j] {
					t.Fatalf("%q is at %d, not %d", text, index, newIndexes[i][j])
				}
			}
		}
	})
}
