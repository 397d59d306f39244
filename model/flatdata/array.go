// Package flatdata provides containers that hold no pointers: arrays, compressed sparse rows, string tables, an
// interner and disjoint sets, with the sorts that build them. They cost the garbage collector nothing, and a store
// can use them directly from a memory-mapped file.
package flatdata

import (
	"unsafe"

	"riffle/model/integrity"
)

// Array is a read-only list of fixed-size values that contain no pointers. It is held in memory, or attached to a
// store's memory-mapped file. An attached array verifies each block on first use, and panics with a *CorruptionError if
// the block's checksum does not match.
type Array[T any] struct {
	values   []T
	verifier *integrity.BlockVerifier
}

// NewArray wraps values, which must not be modified afterwards.
func NewArray[T any](values []T) Array[T] { return Array[T]{values: values} }

// Len returns the number of values.
func (a *Array[T]) Len() int { return len(a.values) }

// At returns the value at index i.
func (a *Array[T]) At(i uint32) T { return a.Slice(i, i+1)[0] }

// Slice returns the values in the index range [start, end), without copying them.
func (a *Array[T]) Slice(start, end uint32) []T {
	if a.verifier != nil && !a.verifier.IsFullyVerified() {
		var value T
		size := int(unsafe.Sizeof(value))
		a.verifier.Verify(int(start)*size, int(end)*size)
	}
	return a.values[start:end:end]
}

// All returns every value, without copying. The first call on an attached array verifies all of its blocks.
func (a *Array[T]) All() []T { return a.Slice(0, uint32(len(a.values))) }

// UnverifiedValues returns every value without verifying any checksum. It is for prefetching, which discards what it reads.
func (a *Array[T]) UnverifiedValues() []T { return a.values }

// Bytes returns the array's memory as bytes, which is also its stored form.
func (a *Array[T]) Bytes() []byte {
	var value T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(a.All()))), a.Len()*int(unsafe.Sizeof(value)))
}

// Attach makes the array a zero-copy view of data. checksums is the result of ComputeBlockChecksums when data was
// written, and name identifies the section in errors.
func (a *Array[T]) Attach(name string, data []byte, checksums []uint32) {
	var value T
	a.values = unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(value)))
	a.verifier = integrity.NewBlockVerifier(name, data, checksums)
}

// ResetVerification makes an attached array verify each block again on its next use.
func (a *Array[T]) ResetVerification() {
	if a.verifier != nil {
		a.verifier.Reset()
	}
}

// Section is the part of an Array's interface that the store needs, independent of the element type.
type Section interface {
	Bytes() []byte
	Attach(name string, data []byte, checksums []uint32)
	ResetVerification()
}

// SectionVisitor is called with each section of a structure, and a name that is unique within that structure.
type SectionVisitor func(name string, section Section)

// WithPrefix returns a visitor that calls visit with prefix and a slash before each name.
func (visit SectionVisitor) WithPrefix(prefix string) SectionVisitor {
	return func(name string, section Section) { visit(prefix+"/"+name, section) }
}
