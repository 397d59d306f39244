package flatdata

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"riffle/model/integrity"
	"riffle/model/parallel"
)

func TestArrayDetectsFlippedBit(t *testing.T) {
	const size = 12 // does not divide the block size, so some values span two blocks
	values := make([][3]uint32, 3*integrity.ChecksumBlockSize/size+100)
	for i := range values {
		values[i] = [3]uint32{uint32(i), 1, 2}
	}
	original := NewArray(values)
	checksums := integrity.ComputeBlockChecksums(original.Bytes())
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Clone(original.Bytes())
		offset := rapid.OneOf(rapid.IntRange(0, len(data)-1), rapid.IntRange(integrity.ChecksumBlockSize-size, integrity.ChecksumBlockSize+size)).Draw(t, "byte")
		data[offset] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit")
		var stored Array[[3]uint32]
		stored.Attach("values", data, checksums)

		for _, i := range append(rapid.SliceOf(rapid.IntRange(0, len(values)-1)).Draw(t, "reads"), offset/size) {
			var got [3]uint32
			err := integrity.RunGuarded(func() error {
				got = stored.At(uint32(i))
				return nil
			})
			overlapsCorruption := i*size/integrity.ChecksumBlockSize == offset/integrity.ChecksumBlockSize || ((i+1)*size-1)/integrity.ChecksumBlockSize == offset/integrity.ChecksumBlockSize
			if overlapsCorruption != (err != nil) || err == nil && got != values[i] {
				t.Fatalf("value %d reads as %v (%v)", i, got, err)
			}
		}
		err := integrity.RunGuarded(func() error {
			parallel.Run(func() {}, func() { stored.All() })
			return nil
		})
		if corruption, ok := errors.AsType[*integrity.CorruptionError](err); !ok || corruption.Section != "values" {
			t.Fatalf("reading the complete array in another goroutine returned %v", err)
		}
	})
}
