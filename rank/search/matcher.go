package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"riffle/model"
)

// directMatchLimit is the number of candidates up to which matching their names directly is cheaper than scanning a large
// lexicon.
const directMatchLimit = 200

// wordMatcher finds the nodes that one query word matches. It looks up each tier lazily, and only if the candidates require
// it.
type wordMatcher struct {
	*searchState
	word             string
	otherWordCount   int
	matches          nodeSet           // nodes known to match the word; complete for the tiers in isLookedUp
	isLookedUp       [TierSQL + 1]bool // indexed by tier
	estimatedMatches uint32            // an estimate of how many names the word matches
}

// newWordMatchers returns a matcher for each distinct word, rarest first, which leaves the later ones the fewest candidates.
func (s *searchState) newWordMatchers(words []string) []*wordMatcher {
	distinct := slices.Compact(slices.Sorted(slices.Values(words)))
	matchers := make([]*wordMatcher, len(distinct))
	for i, word := range distinct {
		matchers[i] = &wordMatcher{searchState: s, word: word, otherWordCount: len(distinct) - 1, matches: s.acquireSet()}
		matchers[i].estimatedMatches = uint32(s.graph.Len() >> (3 * utf8.RuneCountInString(word))) // a short word is a substring of many others
		for _, f := range listNameFields() {
			matchers[i].estimatedMatches += s.fields[f].measurePostings(word)
		}
	}
	slices.SortStableFunc(matchers, func(a, b *wordMatcher) int {
		return cmp.Or(cmp.Compare(a.estimatedMatches, b.estimatedMatches), cmp.Compare(len(b.word), len(a.word)))
	})
	return matchers
}

// filterNodes removes from nodes those that the word does not match in worstTier or a better tier, and reports whether any
// remain.
func (m *wordMatcher) filterNodes(nodes nodeSet, worstTier Tier) bool {
	for tier := TierWordPrefix; tier <= worstTier; tier++ {
		if m.isLookedUp[tier] {
			continue
		}
		if tier.IsNameMatch() && nodes.isDifferenceAtMost(m.matches, directMatchLimit) {
			m.matchNames(nodes, min(worstTier, TierFuzzy))
			tier = TierFuzzy
			continue
		}
		m.findWord(tier, m.word, m.otherWordCount, m.matches)
		m.isLookedUp[tier] = true
	}
	nodes.intersect(m.matches)
	return !nodes.isEmpty()
}

// matchNames matches the word directly against the name of each of nodes that it is not yet known to match.
func (m *wordMatcher) matchNames(nodes nodeSet, worstTier Tier) {
	var terms []string
	fuzz, mode := m.computeFuzziness(m.word, m.otherWordCount), min(worstTier, TierSubstring).matchMode(m.word)
	for n := range nodes.membersNotIn(m.matches) {
		terms = appendTerms(terms[:0], m.graph.Names.At(n))
		if slices.ContainsFunc(terms, func(term string) bool { return mode.matches(m.word, term) }) ||
			worstTier == TierFuzzy && m.matchesFuzzily(n, terms, fuzz) {
			m.matches.add(n)
		}
	}
}

// matchesFuzzily is findFuzzyMatches for the single node n, whose name has these terms.
func (m *wordMatcher) matchesFuzzily(n model.NodeIndex, terms []string, fuzz fuzziness) bool {
	if slices.ContainsFunc(terms, func(term string) bool { return fuzz.isTypo(m.word, term) }) ||
		fuzz.mayBeInitials(m.word) && m.initials.At(n) == encodeInitials(m.word) {
		return true
	}
	if !mayBeAbbreviation(m.word) {
		return false
	}
	starts := uint64(1)
	for from := range len(m.word) {
		if starts&(1<<from) != 0 {
			starts |= fuzz.findSegmentLengthsInTerms(m.word, from, terms) << from
		}
	}
	return starts&(1<<len(m.word)) != 0
}

// appendTerms appends the terms under which name is indexed: its words, and their camelCase subwords.
func appendTerms(terms []string, name string) []string {
	for s := (wordTokenizer{text: name}); s.scanWord(); {
		if len(s.foldedWord) > 0 { // the tokenizer reuses its buffer
			s.word = strings.Clone(s.word)
		}
		terms = append(terms, s.word)
		if s.mayBeCamelCase {
			s.forEachSubword(func(subword string) { terms = append(terms, subword) })
		}
	}
	return terms
}
