package flatdata

import (
	"cmp"
	"container/heap"
	"encoding/binary"
	"slices"
)

// KeyedIndex is an index with the key to sort it by.
type KeyedIndex struct {
	Key   uint64
	Index uint32
}

// SortByKey sorts items stably by Key. It is a radix sort, several times faster than a comparison sort at the sizes of
// an import.
func SortByKey(items []KeyedIndex) { radixSort(items, MakeLargeSlice[KeyedIndex](len(items))) }

func radixSort(items, scratch []KeyedIndex) {
	if len(items) < 48 {
		slices.SortStableFunc(items, func(a, b KeyedIndex) int { return cmp.Compare(a.Key, b.Key) })
		return
	}
	var varyingBits uint64
	for _, item := range items {
		varyingBits |= item.Key ^ items[0].Key
	}
	from, to := items, scratch[:len(items)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(varyingBits>>shift) == 0 {
			continue
		}
		var starts [256]uint32
		for _, item := range from {
			starts[byte(item.Key>>shift)]++
		}
		sum := uint32(0)
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for _, item := range from {
			digit := byte(item.Key >> shift)
			to[starts[digit]] = item
			starts[digit]++
		}
		from, to = to, from
	}
	copy(items, from)
}

// SortStrings returns the strings in byte order, and the new index of each.
func (s *StringTable) SortStrings() (sorted StringTable, newIndexes []uint32) {
	items := MakeLargeSlice[KeyedIndex](s.Len())
	for i := range items {
		items[i].Index = uint32(i)
	}
	s.sortFromDepth(0, items, MakeLargeSlice[KeyedIndex](len(items)))
	sorted, newIndexes = NewStringTable(s.Len(), s.Values.Len()), make([]uint32, s.Len())
	for i, item := range items {
		sorted.Append(s.At(item.Index))
		newIndexes[item.Index] = uint32(i)
	}
	return sorted, newIndexes
}

// sortFromDepth sorts items, whose strings share their first depth bytes, by eight bytes at a time.
func (s *StringTable) sortFromDepth(depth int, items, scratch []KeyedIndex) {
	const maxDepth = 512 // beyond this depth, or past the end of every string, a comparison sort is simpler
	maxLength := 0
	for i := range items {
		var word [8]byte
		text := s.At(items[i].Index)
		copy(word[:], text[min(depth, len(text)):])
		items[i].Key = binary.BigEndian.Uint64(word[:])
		maxLength = max(maxLength, len(text))
	}
	if maxLength <= depth || depth > maxDepth {
		slices.SortFunc(items, func(a, b KeyedIndex) int { return cmp.Compare(s.At(a.Index), s.At(b.Index)) })
		return
	}
	radixSort(items, scratch)
	for start, end := 0, 0; start < len(items); start = end {
		for end < len(items) && items[end].Key == items[start].Key {
			end++
		}
		if end-start > 1 {
			s.sortFromDepth(depth+8, items[start:end], scratch)
		}
	}
}

// MergeSorted returns the sorted union of tables, which must be sorted, and for each table the new index of each of its
// strings.
func MergeSorted(tables []*StringTable) (merged StringTable, newIndexes [][]uint32) {
	var queue cursorHeap
	count, size := 0, 0
	newIndexes = make([][]uint32, len(tables))
	for i, table := range tables {
		newIndexes[i] = make([]uint32, table.Len())
		count, size = count+table.Len(), size+table.Values.Len()
		if table.Len() > 0 {
			queue = append(queue, &mergeCursor{table.At(0), 0, table, newIndexes[i]})
		}
	}
	if len(tables) == 1 {
		for i := range newIndexes[0] {
			newIndexes[0][i] = uint32(i)
		}
		return *tables[0], newIndexes
	}
	merged = NewStringTable(count, size)
	heap.Init(&queue)
	for last := ""; len(queue) > 0; {
		c := queue[0]
		if c.text != last || merged.Len() == 0 {
			merged.Append(c.text)
			last = c.text
		}
		c.newIndexes[c.index] = uint32(merged.Len() - 1)
		c.index++
		if int(c.index) == c.table.Len() {
			heap.Pop(&queue)
		} else {
			c.text = c.table.At(c.index)
			heap.Fix(&queue, 0)
		}
	}
	return merged, newIndexes
}

type mergeCursor struct {
	text       string
	index      uint32
	table      *StringTable
	newIndexes []uint32
}

type cursorHeap []*mergeCursor

func (h cursorHeap) Len() int           { return len(h) }
func (h cursorHeap) Less(i, j int) bool { return h[i].text < h[j].text }
func (h cursorHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursorHeap) Push(c any)        { *h = append(*h, c.(*mergeCursor)) }
func (h *cursorHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
