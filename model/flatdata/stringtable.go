package flatdata

import (
	"sort"
	"unsafe"
)

// StringTable is a list of strings stored in two arrays.
type StringTable struct{ Rows[byte] }

// At returns string i without copying it, so it is valid only while the table's store is open.
func (s *StringTable) At(i uint32) string { return UnsafeString(s.Row(i)) }

// Append adds text to a table that is still being built.
func (s *StringTable) Append(text string) {
	if len(s.Offsets.values) == 0 {
		s.Offsets.values = append(s.Offsets.values, 0)
	}
	s.Values.values = append(GrowLargeSlice(s.Values.values, len(text)), text...)
	s.Offsets.values = append(GrowLargeSlice(s.Offsets.values, 1), uint32(len(s.Values.values)))
}

// NewStringTable returns an empty table with capacity for stringCount strings of byteCount bytes in total.
func NewStringTable(stringCount, byteCount int) StringTable {
	return StringTable{NewRows(MakeLargeSlice[uint32](stringCount + 1)[:1], MakeLargeSlice[byte](byteCount)[:0])}
}

// Search returns the index at which text is, or would be inserted, in a sorted table, and whether it is present.
func (s *StringTable) Search(text string) (uint32, bool) {
	i := sort.Search(s.Len(), func(i int) bool { return s.At(uint32(i)) >= text })
	return uint32(i), i < s.Len() && s.At(uint32(i)) == text
}

// UnsafeString returns data as a string without copying it. data must not be modified while the string is in use.
func UnsafeString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
