package search

import (
	"iter"
	"math/bits"
	"slices"

	"riffle/model"
)

// nodeSet is a bit set of nodes, in blocks of 64. Its length is a multiple of blocksPerChunk.
type nodeSet []uint64

const (
	blockSize      = 64
	chunkSize      = 1 << 15
	blocksPerChunk = chunkSize / blockSize
)

func computeSetLength(nodes int) int { return (nodes + chunkSize - 1) / chunkSize * blocksPerChunk }

func newNodeSet(nodes int) nodeSet { return make(nodeSet, computeSetLength(nodes)) }

func (s nodeSet) add(n uint32) { s[n/blockSize] |= 1 << (n % blockSize) }

func (s nodeSet) isEmpty() bool {
	return !slices.ContainsFunc(s, func(block uint64) bool { return block != 0 })
}

// isDifferenceAtMost reports whether s has at most limit nodes that are not in other.
func (s nodeSet) isDifferenceAtMost(other nodeSet, limit int) bool {
	for i, block := range other[:len(s)] {
		limit -= bits.OnesCount64(s[i] &^ block)
		if limit < 0 {
			return false
		}
	}
	return true
}

func (s nodeSet) union(other nodeSet) {
	for i, block := range other[:len(s)] {
		s[i] |= block
	}
}

func (s nodeSet) intersect(other nodeSet) {
	for i, block := range other[:len(s)] {
		s[i] &= block
	}
}

func (s nodeSet) subtract(other nodeSet) {
	for i, block := range other[:len(s)] {
		s[i] &^= block
	}
}

// iterateKindBlocks yields the index of each block that holds nodes of kind, with the mask of those nodes.
func iterateKindBlocks(kind model.KindRange) iter.Seq2[uint32, uint64] {
	return func(yield func(uint32, uint64) bool) {
		for n := kind.Start; n < kind.End; {
			size := min(blockSize-n%blockSize, kind.End-n)
			if !yield(n/blockSize, (1<<size-1)<<(n%blockSize)) {
				return
			}
			n += size
		}
	}
}

func (s nodeSet) addKind(kind model.KindRange) {
	for i, mask := range iterateKindBlocks(kind) {
		s[i] |= mask
	}
}

func (s nodeSet) countKind(kind model.KindRange) (count int) {
	for i, mask := range iterateKindBlocks(kind) {
		count += bits.OnesCount64(s[i] & mask)
	}
	return count
}

// members yields the nodes in the set, in order.
func (s nodeSet) members() iter.Seq[uint32] { return s.membersNotIn(nil) }

// membersNotIn yields the nodes of s that are not in other, in order. other may be nil.
func (s nodeSet) membersNotIn(other nodeSet) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, block := range s {
			if block != 0 && other != nil {
				block &^= other[i]
			}
			for ; block != 0; block &= block - 1 {
				if !yield(uint32(i*blockSize + bits.TrailingZeros64(block))) {
					return
				}
			}
		}
	}
}

// retainIf removes the nodes for which predicate is false.
func (s nodeSet) retainIf(predicate func(n uint32) bool) {
	for n := range s.members() {
		if !predicate(n) {
			s[n/blockSize] &^= 1 << (n % blockSize)
		}
	}
}

// addFlaggedNodes adds the nodes of candidates that have any flag in mask.
func (s nodeSet) addFlaggedNodes(g *model.Graph, candidates nodeSet, mask model.Flags) {
	const lanes, lowBits = 0x0001_0001_0001_0001, 0x7fff_7fff_7fff_7fff
	for i, block := range candidates {
		if block == 0 {
			continue
		}
		var found uint64
		flags, offset := g.Flags.Slice(uint32(i*blockSize), uint32(min((i+1)*blockSize, g.Flags.Len()))), uint(0)
		// Test four nodes at once: the top bit of each 16-bit lane is set if the lane is not zero, and the multiplication
		// gathers those bits.
		for ; len(flags) >= 4; flags, offset = flags[4:], offset+4 {
			packedFlags := packUint16s((*[4]model.Flags)(flags)) & (uint64(mask) * lanes)
			found |= (((packedFlags&lowBits + lowBits) | packedFlags) >> 15 & lanes) * 0x1000_2000_4000_8000 >> 60 << (offset % blockSize)
		}
		for j, f := range flags {
			if f.HasAny(mask) {
				found |= 1 << (offset + uint(j))
			}
		}
		s[i] |= found & block
	}
}

// packUint16s packs four 16-bit values into a uint64, which compiles to a single load.
func packUint16s[T ~uint16](v *[4]T) uint64 {
	return uint64(v[0]) | uint64(v[1])<<16 | uint64(v[2])<<32 | uint64(v[3])<<48
}
