// Package buffers provides the reusable storage with which the SQL parser and resolver avoid allocating for each statement.
package buffers

import "slices"

// AppendDoubling is append for a buffer that may become very large. It always doubles the capacity, and so copies a
// third as much as append does.
func AppendDoubling[T any](buffer []T, value T) []T {
	if len(buffer) == cap(buffer) {
		buffer = slices.Grow(buffer, len(buffer)+1)
	}
	return append(buffer, value)
}

// Arena allocates slices from one buffer, which is reused after Reset. The zero value is ready to use.
type Arena[T any] struct{ buffer []T }

// MakeSlice returns an empty slice with capacity n.
func (a *Arena[T]) MakeSlice(n int) []T {
	if len(a.buffer)+n > cap(a.buffer) {
		a.buffer = make([]T, 0, max(n, min(2*cap(a.buffer), 1<<14), 64))
	}
	start := len(a.buffer)
	a.buffer = a.buffer[:start+n]
	return a.buffer[start : start : start+n]
}

// Copy returns a copy of values, or nil for none.
func (a *Arena[T]) Copy(values []T) []T {
	if len(values) == 0 {
		return nil
	}
	return append(a.MakeSlice(len(values)), values...)
}

// New returns a pointer to a copy of value.
func (a *Arena[T]) New(value T) *T { return &append(a.MakeSlice(1), value)[0] }

// Reset invalidates all earlier allocations.
func (a *Arena[T]) Reset() {
	clear(a.buffer)
	a.buffer = a.buffer[:0]
}
