package flatdata

import (
	"maps"
	"slices"
)

// Rows is a list of lists in two arrays (compressed sparse rows).
type Rows[T any] struct {
	Offsets Array[uint32] // row i is Values[Offsets[i]:Offsets[i+1]]
	Values  Array[T]

	patch map[uint32][]T // replacement rows, by index; see WithPatch
}

// NewRows wraps offsets and values, which must not change afterwards.
func NewRows[T any](offsets []uint32, values []T) Rows[T] {
	return Rows[T]{Offsets: NewArray(offsets), Values: NewArray(values)}
}

// GroupRows builds rowCount rows from the values that generate passes to put, preserving their order. It calls generate
// twice: once to size the rows, and once to fill them.
func GroupRows[T any](rowCount int, generate func(put func(row uint32, value T))) Rows[T] {
	offsets := MakeLargeSlice[uint32](rowCount + 2)
	generate(func(row uint32, _ T) { offsets[row+2]++ })
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	values := MakeLargeSlice[T](int(offsets[rowCount+1]))
	generate(func(row uint32, value T) {
		values[offsets[row+1]] = value
		offsets[row+1]++
	})
	return NewRows(offsets[:rowCount+1], values)
}

// Len returns the number of rows.
func (r *Rows[T]) Len() int { return max(0, r.Offsets.Len()-1) }

// Row returns row i, which must not be modified.
func (r *Rows[T]) Row(i uint32) []T {
	if r.patch != nil {
		if row, patched := r.patch[i]; patched {
			return row
		}
	}
	bounds := r.Offsets.Slice(i, i+2)
	return r.Values.Slice(bounds[0], bounds[1])
}

// RowLen returns the length of row i.
func (r *Rows[T]) RowLen(i uint32) int {
	if r.patch != nil {
		return len(r.Row(i))
	}
	bounds := r.Offsets.Slice(i, i+2)
	return int(bounds[1] - bounds[0])
}

// RewriteRows replaces each row of two or more values with the result of rewrite, which may reorder and shorten it in place.
// It must be used only while the rows are being built.
func (r *Rows[T]) RewriteRows(rewrite func(row []T) []T) {
	offsets, values := r.Offsets.values, r.Values.values
	start, kept := uint32(0), uint32(0)
	for i := 1; i < len(offsets); i++ {
		row := values[start:offsets[i]]
		if len(row) > 1 {
			row = rewrite(row)
		}
		if kept != start {
			copy(values[kept:], row)
		}
		start = offsets[i]
		kept += uint32(len(row))
		offsets[i] = kept
	}
	r.Values.values = values[:kept]
}

// VisitSections calls visit with the two arrays.
func (r *Rows[T]) VisitSections(visit SectionVisitor) {
	visit("offsets", &r.Offsets)
	visit("values", &r.Values)
}

// WithPatch returns a copy of r in which the rows of patch replace those with the same index. It shares r's arrays,
// which do not reflect patch until Flatten is called.
func (r *Rows[T]) WithPatch(patch map[uint32][]T) Rows[T] {
	return Rows[T]{Offsets: r.Offsets, Values: r.Values, patch: patch}
}

// Flatten returns the rows with their patch merged into new arrays.
func (r Rows[T]) Flatten() Rows[T] {
	if r.patch == nil {
		return r
	}
	oldOffsets, oldValues := r.Offsets.All(), r.Values.All()
	offsets, values := make([]uint32, len(oldOffsets)), make([]T, 0, r.ValueCount())
	next := uint32(0)
	copyUpTo := func(end uint32) {
		shift := uint32(len(values)) - oldOffsets[next]
		for i := next; i <= end; i++ {
			offsets[i] = oldOffsets[i] + shift
		}
		values, next = append(values, oldValues[oldOffsets[next]:oldOffsets[end]]...), end+1
	}
	for _, row := range slices.Sorted(maps.Keys(r.patch)) {
		copyUpTo(row)
		values = append(values, r.patch[row]...)
	}
	copyUpTo(uint32(r.Len()))
	return NewRows(offsets, values)
}

// ValueCount returns the number of values in all rows.
func (r *Rows[T]) ValueCount() int {
	total := r.Values.Len()
	for i, row := range r.patch {
		total += len(row) - int(r.Offsets.At(i+1)-r.Offsets.At(i))
	}
	return total
}
