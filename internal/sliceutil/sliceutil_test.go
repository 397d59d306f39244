package sliceutil_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"riffle/internal/sliceutil"
)

// forEachRandomList calls check with short lists from a fixed seed. They include nil and lists with duplicates.
func forEachRandomList(check func(list []int)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var list []int
		for range random.IntN(12) {
			list = append(list, random.IntN(8))
		}
		check(list)
	}
}

func TestMapPreservesOrder(t *testing.T) {
	forEachRandomList(func(list []int) {
		got := sliceutil.Map(list, strconv.Itoa)
		if got == nil || !slices.EqualFunc(list, got, func(n int, text string) bool { return strconv.Itoa(n) == text }) {
			t.Fatalf("Map(%v) = %#v", list, got)
		}
	})
}

func TestOrEmptyIsNeverNil(t *testing.T) {
	forEachRandomList(func(list []int) {
		if got := sliceutil.OrEmpty(list); got == nil || !slices.Equal(got, list) {
			t.Fatalf("OrEmpty(%#v) = %#v", list, got)
		}
	})
}

func TestHeadReturnsPrefix(t *testing.T) {
	forEachRandomList(func(list []int) {
		if got := sliceutil.Head(list, 0); !slices.Equal(got, list) {
			t.Fatalf("Head(%v, 0) = %v", list, got)
		}
		for limit := 1; limit <= len(list)+1; limit++ {
			if got := sliceutil.Head(list, limit); !slices.Equal(got, list[:min(limit, len(list))]) {
				t.Fatalf("Head(%v, %d) = %v", list, limit, got)
			}
		}
	})
}

func TestAppendUniqueAndNumberingKeepFirstOccurrences(t *testing.T) {
	forEachRandomList(func(list []int) {
		var expected, appended []int
		var numbering sliceutil.ItemInterner[int]
		for i, item := range list {
			if slices.Index(list, item) == i {
				expected = append(expected, item)
			}
			appended = sliceutil.AppendUnique(appended, item)
			if number := numbering.Intern(item); int(number) != slices.Index(expected, item) || numbering.Index[item] != number {
				t.Fatalf("%v: item %d has number %d and index entry %d", list, item, number, numbering.Index[item])
			}
		}
		if !slices.Equal(appended, expected) || !slices.Equal(numbering.Items, expected) {
			t.Fatalf("%v: AppendUnique returned %v and Numbering %v, expected %v", list, appended, numbering.Items, expected)
		}
	})
}

func TestSortedUnionMatchesSet(t *testing.T) {
	forEachRandomList(func(list []int) {
		texts, set := sliceutil.Map(list, strconv.Itoa), map[string]bool{}
		for _, text := range texts {
			set[text] = true
		}
		original, middle := slices.Clone(texts), len(texts)/2
		if got := sliceutil.SortedUnion(texts[:middle], nil, texts[middle:]); !slices.Equal(got, slices.Sorted(maps.Keys(set))) {
			t.Fatalf("SortedUnion of %v = %v", original, got)
		}
		if !slices.Equal(texts, original) {
			t.Fatalf("SortedUnion changed its arguments from %v to %v", original, texts)
		}
	})
}
