package flatdata

import "unsafe"

// MakeLargeSlice is make for the large slices of an import. It requests huge pages, which avoid most page faults, and most TLB
// misses on random access.
func MakeLargeSlice[T any](length int) []T {
	values := make([]T, length)
	var value T
	if size := length * int(unsafe.Sizeof(value)); size >= 2<<20 {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))
	}
	return values
}

// GrowLargeSlice is slices.Grow for slices from MakeLargeSlice. It doubles the capacity, whereas append would copy a large slice
// five times as often, and zero capacity that may never be used.
func GrowLargeSlice[T any](values []T, count int) []T {
	if len(values)+count <= cap(values) {
		return values
	}
	return append(MakeLargeSlice[T](2*len(values) + count)[:0], values...)
}
