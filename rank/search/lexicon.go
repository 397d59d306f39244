package search

import (
	"sort"
	"strings"

	"riffle/model/flatdata"
)

// lexicon is an inverted index: a sorted list of terms, each with the nodes that have it.
//
// A term's postings are a sequence of containers. Each holds a chunk number, a count, and then that many offsets into
// the chunk or, if the count is bitmapSize, the chunk's bitmap.
type lexicon struct {
	terms       flatdata.StringTable
	bigramMasks flatdata.Array[uint32] // computeBigramMask of each term
	postings    flatdata.Rows[uint16]
}

const bitmapSize = chunkSize / 16

func (l *lexicon) visitSections(visit flatdata.SectionVisitor) {
	l.terms.VisitSections(visit.WithPrefix("terms"))
	visit("pairs", &l.bigramMasks)
	l.postings.VisitSections(visit.WithPrefix("postings"))
}

// termRange is the range [start, end) of term numbers.
type termRange struct{ start, end uint32 }

// collectTerm adds the nodes that have term to result.
func (l *lexicon) collectTerm(term uint32, result nodeSet) {
	l.collectRange(termRange{term, term + 1}, result)
}

func (l *lexicon) collectRange(terms termRange, result nodeSet) {
	for row := l.postings.Values.Slice(l.postings.Offsets.At(terms.start), l.postings.Offsets.At(terms.end)); len(row) > 0; {
		chunk, values := (*[blocksPerChunk]uint64)(result[int(row[0])*blocksPerChunk:]), row[2:2+row[1]]
		row = row[2+len(values):]
		if len(values) == bitmapSize {
			bitmap := (*[bitmapSize]uint16)(values)
			for i := range chunk {
				chunk[i] |= packUint16s((*[4]uint16)(bitmap[4*i:]))
			}
			continue
		}
		for _, offset := range values {
			chunk[offset/blockSize%blocksPerChunk] |= 1 << (offset % blockSize)
		}
	}
}

// matchMode specifies which part of a term a word must match.
type matchMode uint8

const (
	matchExact matchMode = iota
	matchPrefix
	matchSubstring
)

func (m matchMode) matches(word, term string) bool {
	switch m {
	case matchExact:
		return term == word
	case matchPrefix:
		return strings.HasPrefix(term, word)
	}
	return strings.Contains(term, word)
}

// findRange returns the terms that word matches in mode, which must be matchExact or matchPrefix.
func (l *lexicon) findRange(word string, mode matchMode) termRange {
	return l.narrowRange(termRange{0, uint32(l.terms.Len())}, word, mode)
}

// narrowRange is findRange restricted to the terms in candidates.
func (l *lexicon) narrowRange(candidates termRange, word string, mode matchMode) termRange {
	candidates.start += uint32(sort.Search(int(candidates.end-candidates.start), func(i int) bool {
		return l.terms.At(candidates.start+uint32(i)) >= word
	}))
	return termRange{candidates.start, l.findRunEnd(candidates, word, mode)}
}

// findRunEnd returns the first term in candidates that word does not match. Most runs are short, so it uses an
// exponential search.
func (l *lexicon) findRunEnd(candidates termRange, word string, mode matchMode) uint32 {
	isPastEnd := func(i int) bool { return !mode.matches(word, l.terms.At(candidates.start+uint32(i))) }
	step := uint32(1)
	for ; step <= candidates.end-candidates.start && !isPastEnd(int(step-1)); step *= 4 {
		candidates.start += step
	}
	return candidates.start + uint32(sort.Search(int(min(step-1, candidates.end-candidates.start)), isPastEnd))
}

// termReader reads terms in ascending order, and verifies the checksums of a page of them at once.
type termReader struct {
	terms     *flatdata.StringTable
	firstTerm uint32
	offsets   []uint32
	text      []byte
}

// readTerm returns the text of term without copying it. The caller reads no term at or after end.
func (r *termReader) readTerm(term, end uint32) string {
	const pageSize = 256
	if int(term-r.firstTerm)+1 >= len(r.offsets) {
		r.firstTerm, r.offsets = term, r.terms.Offsets.Slice(term, min(term+pageSize, end)+1)
		r.text = r.terms.Values.Slice(r.offsets[0], r.offsets[len(r.offsets)-1])
	}
	text := r.text[r.offsets[term-r.firstTerm]-r.offsets[0] : r.offsets[term-r.firstTerm+1]-r.offsets[0]]
	return flatdata.UnsafeString(text)
}

// measurePostings returns the total size of the postings of the terms that begin with word.
func (l *lexicon) measurePostings(word string) uint32 {
	terms := l.findRange(word, matchPrefix)
	if terms.start == terms.end {
		return 0
	}
	return l.postings.Offsets.At(terms.end) - l.postings.Offsets.At(terms.start)
}

// hasPrefix reports whether any term begins with word.
func (l *lexicon) hasPrefix(word string) bool {
	terms := l.findRange(word, matchPrefix)
	return terms.start < terms.end
}

// findNodes adds the nodes that word matches in mode to result, and reports whether there are any.
func (l *lexicon) findNodes(word string, mode matchMode, result nodeSet) (found bool) {
	if mode == matchSubstring {
		found, mode = l.findInfix(word, result), matchPrefix
	}
	terms := l.findRange(word, mode)
	if terms.start == terms.end {
		return found
	}
	l.collectRange(terms, result)
	return true
}

// findInfix is findNodes for the terms that contain word but do not begin with it.
func (l *lexicon) findInfix(word string, result nodeSet) (found bool) {
	wordMask, masks, reader := computeBigramMask(word), l.bigramMasks.All(), termReader{terms: &l.terms}
	var run termRange // consecutive matches are collected together, as numbered terms match in thousands
	for term := findNextWithBits(masks, 0, wordMask); term < len(masks); term = findNextWithBits(masks, term+1, wordMask) {
		if strings.Index(reader.readTerm(uint32(term), uint32(len(masks))), word) <= 0 {
			continue
		}
		if run.end != uint32(term) {
			l.collectRange(run, result)
			run.start = uint32(term)
		}
		run.end, found = uint32(term)+1, true
	}
	if found {
		l.collectRange(run, result)
	}
	return found
}

// findNextWithBits returns the first index, at or after from, of a value that has every bit of mask, or len(values).
func findNextWithBits(values []uint32, from int, mask uint32) int {
	for from < len(values) && values[from]&mask != mask {
		from++
	}
	return from
}

// computeBigramMask sets one of 32 bits for each pair of adjacent bytes in text. The mask of a substring is a subset of the mask
// of the string that contains it.
func computeBigramMask(text string) (mask uint32) {
	for i := 1; i < len(text); i++ {
		mask |= 1 << ((uint32(text[i-1])<<8 | uint32(text[i])) * 0x9e37_79b1 >> 27)
	}
	return mask
}
