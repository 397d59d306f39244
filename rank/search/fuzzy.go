package search

import (
	"bytes"
	"iter"
	"math/bits"
	"strings"
)

// fuzziness determines how loosely a query word may match. A word that occurs in the graph was probably typed correctly:
// cost must not find host.
type fuzziness struct {
	isKnownWord    bool // the word is a prefix of a word in some name or column
	otherWordCount int  // the number of other query words, which narrow the results
}

func (s *searchState) computeFuzziness(word string, otherWordCount int) fuzziness {
	fuzz := fuzziness{s.columnWords.hasPrefix(word), otherWordCount}
	for _, f := range listNameFields() {
		fuzz.isKnownWord = fuzz.isKnownWord || s.fields[f].hasPrefix(word)
	}
	return fuzz
}

// findFuzzyMatches adds to result the nodes whose names match word with a typo, as an abbreviation or as initials.
func (s *searchState) findFuzzyMatches(word string, fuzz fuzziness, result nodeSet) {
	for _, f := range listNameFields() {
		s.fields[f].findTypos(word, fuzz, result)
	}
	if mayBeAbbreviation(word) {
		s.findAbbreviationMatches(word, fuzz, result)
	}
	if fuzz.mayBeInitials(word) {
		wordInitials := encodeInitials(word)
		for n, nameInitials := range s.initials.All() {
			if nameInitials == wordInitials {
				result.add(uint32(n))
			}
		}
	}
}

// findTypos adds to result the nodes with a term that is one typo from word. It narrows the term range by one letter of
// word at a time, and at each letter looks up the words that a typo there would have come from.
func (l *lexicon) findTypos(word string, fuzz fuzziness, result nodeSet) {
	const directScanLimit = 32 // scanning this many terms is cheaper than the lookups
	if _, rest := cutLetter(word); rest == "" || isUnspacedScript(word) {
		return
	}
	collectTypos := func(candidates termRange) {
		l.forEachTermGroup(candidates, word, func(text string, _ letterSet, terms termRange) {
			if fuzz.isTypo(word, text) && !strings.HasPrefix(text, word) {
				l.collectRange(terms, result)
			}
		})
	}
	prefixRange, mode := termRange{0, uint32(l.terms.Len())}, fuzz.chooseTypoMatchMode(word)
	for offset := range word {
		prefixRange = l.narrowRange(prefixRange, word[:offset], matchPrefix)
		if prefixRange.end-prefixRange.start <= directScanLimit {
			collectTypos(prefixRange)
			return
		}
		if offset == 0 && fuzz.isKnownWord {
			continue
		}
		typed, rest := cutLetter(word[offset:])
		next, after := cutLetter(rest)
		collectTypos(l.narrowRange(prefixRange, word[:offset]+rest, mode))
		collectTypos(l.narrowRange(prefixRange, word[:offset]+next+typed+after, mode))
		l.forEachBranch(prefixRange, offset, func(prefix string, terms termRange) {
			if prefix[offset:] != typed { // a doubled letter is found as a typo at the next position
				collectTypos(l.narrowRange(terms, prefix+rest, mode))
				collectTypos(l.narrowRange(terms, prefix+word[offset:], mode))
			}
		})
	}
}

// forEachBranch partitions candidates, which share their first sharedLength bytes, by their next letter. It calls visit
// with each partition and its common prefix.
func (l *lexicon) forEachBranch(candidates termRange, sharedLength int, visit func(prefix string, terms termRange)) {
	for candidates.start < candidates.end {
		text := l.terms.At(candidates.start)
		letter, _ := cutLetter(text[sharedLength:])
		if letter == "" {
			candidates.start++
			continue
		}
		if sharedLength == 0 && letter >= "\u2e80" { // skip ideographs: there are thousands, and they are not typos
			return
		}
		terms := l.narrowRange(candidates, text[:sharedLength+len(letter)], matchPrefix)
		visit(text[:sharedLength+len(letter)], terms)
		candidates.start = terms.end
	}
}

// forEachTermGroup calls visit with the terms in candidates, for fuzzy comparison with word. No fuzzy match skips a digit that
// word lacks, so terms that are equal up to such a digit, like numbered partitions, are passed as one range.
func (l *lexicon) forEachTermGroup(candidates termRange, word string, visit func(text string, letters letterSet, terms termRange)) {
	var buffers [2][32]byte
	wordDigits, reader := appendDigits(buffers[0][:0], word), termReader{terms: &l.terms}
	for candidates.start < candidates.end {
		text, terms := reader.readTerm(candidates.start, candidates.end), termRange{candidates.start, candidates.start + 1}
		digits, letters := buffers[1][:0], letterSet(0)
		for i := range len(text) {
			letters |= makeLetterBit(text[i])
			if text[i] > '9' {
				continue
			}
			digits = append(digits, text[i])
			if !bytes.Contains(wordDigits, digits) {
				terms.end = l.findRunEnd(candidates, text[:i+1], matchPrefix)
				break
			}
		}
		visit(text, letters, terms)
		candidates.start = terms.end
	}
}

func appendDigits(buffer []byte, text string) []byte {
	for i := range len(text) {
		if isDigit(text[i:]) {
			buffer = append(buffer, text[i])
		}
	}
	return buffer
}

// findAbbreviationMatches adds to result the nodes that word abbreviates. It advances through word segment by segment, keeping
// the nodes that have a term for each segment.
func (s *searchState) findAbbreviationMatches(word string, fuzz fuzziness, result nodeSet) {
	nodesByPrefixLength := make([]nodeSet, len(word)+1) // for each length, the nodes that match that prefix of word
	for from, before := range nodesByPrefixLength[:len(word)] {
		if from > 0 && before == nil {
			continue
		}
		segments := segmentMatches{s, map[uint64]nodeSet{}}
		if from > 0 && before.isDifferenceAtMost(result, directMatchLimit) {
			segments.matchNames(word, from, fuzz, before.membersNotIn(result))
		} else {
			segments.lookupTerms(word, from, fuzz)
		}
		for lengths, nodes := range segments.byLengths {
			if from > 0 {
				nodes.intersect(before)
			}
			for ; lengths != 0; lengths &= lengths - 1 {
				end := from + bits.TrailingZeros64(lengths)
				if nodesByPrefixLength[end] == nil {
					nodesByPrefixLength[end] = s.acquireSet()
				}
				nodesByPrefixLength[end].union(nodes)
			}
			s.releaseSet(nodes)
		}
		if from > 0 {
			s.releaseSet(before)
		}
	}
	if last := nodesByPrefixLength[len(word)]; last != nil {
		result.union(last)
		s.releaseSet(last)
	}
}

// segmentMatches collects the nodes that have a term for a segment starting at one offset of a word.
type segmentMatches struct {
	*searchState
	byLengths map[uint64]nodeSet // keyed by the bit mask of the segment lengths
}

func (m segmentMatches) ensureSet(lengths uint64) nodeSet {
	nodes := m.byLengths[lengths]
	if nodes == nil {
		nodes = m.acquireSet()
		m.byLengths[lengths] = nodes
	}
	return nodes
}

func (m segmentMatches) lookupTerms(word string, from int, fuzz fuzziness) {
	for _, f := range listNameFields() {
		fieldLexicon := &m.fields[f]
		for _, prefix := range fuzz.listTermPrefixes(word[from : from+1]) {
			fieldLexicon.forEachTermGroup(fieldLexicon.findRange(prefix, matchPrefix), word, func(text string, letters letterSet, terms termRange) {
				if !mayAbbreviateTerm(word[from:], text, letters) {
					return
				}
				if lengths := fuzz.findSegmentLengths(word, from, text); lengths != 0 {
					fieldLexicon.collectRange(terms, m.ensureSet(lengths))
				}
			})
		}
	}
}

func (m segmentMatches) matchNames(word string, from int, fuzz fuzziness, nodes iter.Seq[uint32]) {
	var terms []string
	for n := range nodes {
		terms = appendTerms(terms[:0], m.graph.Names.At(n))
		if lengths := fuzz.findSegmentLengthsInTerms(word, from, terms); lengths != 0 {
			m.ensureSet(lengths).add(n)
		}
	}
}

// listTermPrefixes returns the prefixes of the terms that a segment beginning with letter may abbreviate.
func (f fuzziness) listTermPrefixes(letter string) []string {
	prefixes := []string{letter}
	if f.isKnownWord || isVowel(letter[0]) {
		return prefixes
	}
	for _, first := range vowels {
		prefixes = append(prefixes, string(first)+letter)
		for _, second := range vowels {
			prefixes = append(prefixes, string(first)+string(second)+letter)
		}
	}
	return prefixes
}
