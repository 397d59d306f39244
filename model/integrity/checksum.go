package integrity

import (
	"hash/crc32"
	"sync/atomic"
)

// ChecksumBlockSize is the number of bytes that one checksum covers.
const ChecksumBlockSize = 64 << 10

// CountBlocks returns the number of checksum blocks in size bytes.
func CountBlocks(size int) int { return (size + ChecksumBlockSize - 1) / ChecksumBlockSize }

// ComputeBlockChecksums returns the CRC-32 of each block of data.
func ComputeBlockChecksums(data []byte) []uint32 {
	checksums := make([]uint32, CountBlocks(len(data)))
	for i := range checksums {
		checksums[i] = computeBlockChecksum(data, i)
	}
	return checksums
}

func computeBlockChecksum(data []byte, block int) uint32 {
	return crc32.ChecksumIEEE(data[block*ChecksumBlockSize : min(len(data), (block+1)*ChecksumBlockSize)])
}

// BlockVerifier verifies each block of a stored section on first use. It is safe for concurrent use.
type BlockVerifier struct {
	section           string
	data              []byte
	checksums         []uint32
	isValid           []atomic.Bool
	validCount        atomic.Int64
	areAllBlocksValid atomic.Bool
}

// NewBlockVerifier returns a verifier that compares the blocks of data with checksums. section names data in errors.
func NewBlockVerifier(section string, data []byte, checksums []uint32) *BlockVerifier {
	return &BlockVerifier{section: section, data: data, checksums: checksums, isValid: make([]atomic.Bool, len(checksums))}
}

// IsFullyVerified reports whether every block has been found valid, so that Verify has nothing left to do.
func (v *BlockVerifier) IsFullyVerified() bool { return v.areAllBlocksValid.Load() }

// Reset discards earlier results, so that each block is verified again on its next use.
func (v *BlockVerifier) Reset() {
	for block := range v.isValid {
		if v.isValid[block].Swap(false) {
			v.validCount.Add(-1)
		}
	}
	v.areAllBlocksValid.Store(false)
}

// Verify panics with a *CorruptionError if a block that overlaps the byte range [start, end) does not match its checksum.
func (v *BlockVerifier) Verify(start, end int) {
	for block := start / ChecksumBlockSize; block*ChecksumBlockSize < end; block++ {
		if v.isValid[block].Load() {
			continue
		}
		if computeBlockChecksum(v.data, block) != v.checksums[block] {
			panic(&CorruptionError{Section: v.section})
		}
		if !v.isValid[block].Swap(true) && v.validCount.Add(1) == int64(len(v.checksums)) {
			v.areAllBlocksValid.Store(true)
		}
	}
}
