package search

import (
	"encoding/binary"
	"slices"

	"riffle/model/flatdata"
)

// lexiconBuilder accumulates the terms of nodes, which must be added in ascending node order.
type lexiconBuilder struct {
	terms        flatdata.Interner
	termCache    [1 << termCacheBits]cachedTerm
	accumulators []termAccumulator // by term
	tokenizer    wordTokenizer

	chunkIndex uint32
	entries    []chunkPosting // of the current chunk
	chunkTerms []uint32       // the terms that occur in the current chunk

	containers []postingContainer
}

type termAccumulator struct{ lastNodePlusOne, count uint32 }

type chunkPosting struct {
	term   uint32
	offset uint16
}

type postingContainer struct {
	term uint32
	data []uint16
}

// addTerm records that node n has the term text.
func (b *lexiconBuilder) addTerm(n uint32, text string) {
	if n/chunkSize != b.chunkIndex {
		b.flushChunk()
		b.chunkIndex = n / chunkSize
	}
	term := b.internTerm(text)
	t := &b.accumulators[term]
	if t.lastNodePlusOne == n+1 {
		return
	}
	if t.count == 0 {
		b.chunkTerms = append(b.chunkTerms, term)
	}
	*t = termAccumulator{n + 1, t.count + 1}
	b.entries = append(flatdata.GrowLargeSlice(b.entries, 1), chunkPosting{term, uint16(n % chunkSize)})
}

// cachedTerm is a cache entry for a term of at most 16 bytes, packed into integers.
type cachedTerm struct {
	head, tail uint64
	size, term uint32
}

const termCacheBits = 13

// internTerm returns the number of the term text. Most terms are short and repeat often, and for those a cache that
// compares integers is three times as fast as the interner.
func (b *lexiconBuilder) internTerm(text string) uint32 {
	var head, tail uint64
	switch size := len(text); {
	case size == 0 || size > 16:
		return b.internUncached(text)
	case size >= 8:
		head, tail = binary.LittleEndian.Uint64([]byte(text[:8])), binary.LittleEndian.Uint64([]byte(text[size-8:]))
	case size >= 4:
		head, tail = uint64(binary.LittleEndian.Uint32([]byte(text[:4]))), uint64(binary.LittleEndian.Uint32([]byte(text[size-4:])))
	default:
		head = uint64(text[0]) | uint64(text[size/2])<<8 | uint64(text[size-1])<<16
	}
	const hashMultiplier = 0x9e37_79b9_7f4a_7c15
	cached := &b.termCache[(head*hashMultiplier+tail)*hashMultiplier>>(64-termCacheBits)]
	if cached.head != head || cached.tail != tail || cached.size != uint32(len(text)) {
		*cached = cachedTerm{head, tail, uint32(len(text)), b.internUncached(text)}
	}
	return cached.term
}

func (b *lexiconBuilder) internUncached(text string) uint32 {
	term := b.terms.Intern(text)
	if int(term) == len(b.accumulators) {
		b.accumulators = append(b.accumulators, termAccumulator{})
	}
	return term
}

// addWords records the words of text, and their camelCase subwords, as terms of node n.
func (b *lexiconBuilder) addWords(n uint32, text string) {
	for b.tokenizer.reset(text); b.tokenizer.scanWord(); {
		b.addTerm(n, b.tokenizer.word)
		if b.tokenizer.mayBeCamelCase {
			b.tokenizer.forEachSubword(func(subword string) { b.addTerm(n, subword) })
		}
	}
}

// flushChunk turns the chunk's entries into one container for each of its terms.
func (b *lexiconBuilder) flushChunk() {
	const isBitmap = 1 << 31
	size := uint32(0)
	for _, term := range b.chunkTerms {
		size += 2 + min(b.accumulators[term].count, bitmapSize)
	}
	data, offset := make([]uint16, size), uint32(0)
	for _, term := range b.chunkTerms {
		// From here on, count holds the index in data at which the next loop writes.
		t := &b.accumulators[term]
		count := min(t.count, bitmapSize)
		data[offset], data[offset+1] = uint16(b.chunkIndex), uint16(count)
		b.containers = append(b.containers, postingContainer{term, data[offset : offset+2+count]})
		t.count = offset + 2
		if count == bitmapSize {
			t.count |= isBitmap
		}
		offset += 2 + count
	}
	for _, e := range b.entries {
		if writeIndex := &b.accumulators[e.term].count; *writeIndex&isBitmap != 0 {
			data[*writeIndex&^isBitmap+uint32(e.offset/16)] |= 1 << (e.offset % 16)
		} else {
			data[*writeIndex] = e.offset
			*writeIndex++
		}
	}
	for _, term := range b.chunkTerms {
		b.accumulators[term].count = 0
	}
	b.entries, b.chunkTerms = b.entries[:0], b.chunkTerms[:0]
}

// buildLexicon merges the terms and postings of builders into one lexicon.
func buildLexicon(builders ...*lexiconBuilder) lexicon {
	lists, sortedIndexes := make([]*flatdata.StringTable, len(builders)), make([][]uint32, len(builders))
	for i, b := range builders {
		b.flushChunk()
		lists[i] = new(flatdata.StringTable)
		*lists[i], sortedIndexes[i] = b.terms.Strings.SortStrings()
	}
	terms, mergedIndexes := flatdata.MergeSorted(lists)
	forEachContainer := func(visit func(term uint32, data []uint16)) {
		for i, b := range builders {
			for _, c := range b.containers {
				visit(mergedIndexes[i][sortedIndexes[i][c.term]], c.data)
			}
		}
	}
	offsets, bigramMasks := make([]uint32, terms.Len()+1), make([]uint32, terms.Len())
	forEachContainer(func(term uint32, data []uint16) { offsets[term+1] += uint32(len(data)) })
	for i := range terms.Len() {
		offsets[i+1] += offsets[i]
		bigramMasks[i] = computeBigramMask(terms.At(uint32(i)))
	}
	values, next := make([]uint16, offsets[terms.Len()]), slices.Clone(offsets)
	forEachContainer(func(term uint32, data []uint16) { next[term] += uint32(copy(values[next[term]:], data)) })
	return lexicon{terms, flatdata.NewArray(bigramMasks), flatdata.NewRows(offsets, values)}
}
