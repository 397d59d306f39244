package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"riffle/model"
)

// matchScore orders the hits within a tier by how completely the query matches the name. Lower is better.
type matchScore uint8

const (
	scoreExact          matchScore = iota // the exact name, including letter case
	scoreSameSeparators                   // the name or its suffix, with the same separators
	scoreInOrder                          // all words of the last part, in order
	scoreLongPrefix                       // as scorePrefix, with at most one word missing
	scoreAnyOrder                         // all words of the last part, in another order
	scoreOneTypo                          // all of the last part, with one typo
	scoreWordOmitted                      // all words of the last part but one, complete and in order
	scorePrefix                           // a literal prefix of the last part
	scorePartial                          // all words of the last part but one or, in TierFuzzy, a subsequence of the name
	scoreNone
)

// rescoreLimit is the number of a tier's top hits that are reordered by matchScore, which requires reading their names.
const rescoreLimit = 256

// selectTopOfTier returns up to limit of the most relevant of nodes, which match in tier. It modifies nodes.
func (s *searchState) selectTopOfTier(tier Tier, nodes nodeSet, limit int) []model.NodeIndex {
	q := s.Query
	if !q.shouldRescore(tier) {
		return s.selectTopByCertification(nodes, limit)
	}
	topNodes := s.selectTopByCertification(nodes, max(limit, rescoreLimit))
	window, scores := topNodes[:min(len(topNodes), rescoreLimit)], map[model.NodeIndex]matchScore{}
	for _, n := range window {
		scores[n] = q.scoreName(tier, s.graph.Names.At(n))
	}
	slices.SortStableFunc(window, func(a, b model.NodeIndex) int { return cmp.Compare(scores[a], scores[b]) })
	return topNodes[:min(len(topNodes), limit)]
}

// shouldRescore reports whether the hits of tier are reordered by matchScore. A single letter is too little to score a name by.
func (q Query) shouldRescore(tier Tier) bool {
	if len(q.words) > 1 || tier == TierExactName || tier == TierFuzzy {
		return q.HasWords() && tier.IsNameMatch()
	}
	if tier == TierExactLastPart { // such as _users, which should precede users
		return len(q.words) == 1 && len(q.text) > len(q.joinedWords)
	}
	return len(q.text) > 1 && (tier == TierWordPrefix || tier == TierSubstring)
}

func (q Query) scoreName(tier Tier, name string) matchScore {
	switch {
	case tier == TierExactName && name == q.text:
		return scoreExact
	case tier == TierExactName && strings.EqualFold(name, q.text),
		tier == TierExactLastPart && strings.EqualFold(name[max(0, len(name)-len(q.text)):], q.text):
		return scoreSameSeparators
	case tier <= TierExactLastPart && isNameSuffix(q.words, name):
		return scoreInOrder
	case tier <= TierExactLastPart:
		return scoreAnyOrder
	}
	_, last := splitName(name)
	var buffer [16]string
	words := appendWords(buffer[:0], last, true)
	if tier != TierFuzzy {
		return q.scorePrefixMatch(last, words)
	} else if q.matchesWithTypo(words) {
		return scoreSameSeparators
	}
	return q.scoreFuzzyMatch(name, words)
}

// matchesWithTypo reports whether the query equals the concatenation of words, except for one typo.
func (q Query) matchesWithTypo(words []string) bool {
	size := 0
	for _, word := range words {
		size += len(word)
	}
	return !q.endsWithSeparator() && max(size-len(q.joinedWords), len(q.joinedWords)-size) <= utf8.UTFMax &&
		matchesWithOneTypo(q.joinedWords, strings.Join(words, ""), matchExact)
}

func (q Query) scorePrefixMatch(last string, words []string) matchScore {
	paired, exactCount := q.pairWords(words)
	missingCount, extraCount := len(words)-paired, len(q.words)-paired // extra query words may match the qualifier
	isComplete := missingCount == 0 && !q.endsWithSeparator() && (extraCount == 0 || strings.ContainsAny(q.text, " ./:"))
	isPrefix := (len(q.words) > 1 || q.endsWithSeparator()) && hasFoldedPrefix(last, q.lastPart)
	isNearlyComplete := missingCount <= 1 && (len(words) > 3 || extraCount == 0 && exactCount > 1)
	switch {
	case isComplete && isPrefix:
		return scoreSameSeparators
	case isComplete && slices.EqualFunc(words, q.words[extraCount:], strings.HasPrefix):
		return scoreInOrder
	case isPrefix && isNearlyComplete:
		return scoreLongPrefix
	case isComplete:
		return scoreAnyOrder
	case !isPrefix && q.matchesWithTypo(words):
		return scoreOneTypo
	case isNearlyComplete && extraCount == 0 && exactCount == paired && isSubsequence(q.words, words):
		return scoreWordOmitted
	case isPrefix:
		return scorePrefix
	case isNearlyComplete:
		return scorePartial
	}
	return scoreNone
}

// pairWords pairs each query word with at most one of words of which it is a prefix. It returns the number of pairs, and how
// many of them are exact matches.
func (q Query) pairWords(words []string) (pairCount, exactCount int) {
	var typedUsed, wordsUsed uint64
	for _, mode := range [...]matchMode{matchExact, matchPrefix} {
		for i, typed := range q.words {
			for j, word := range words[:min(len(words), maxWords)] {
				if typedUsed>>i&1 == 0 && wordsUsed>>j&1 == 0 && mode.matches(typed, word) {
					typedUsed, wordsUsed, pairCount = typedUsed|1<<i, wordsUsed|1<<j, pairCount+1
				}
			}
		}
		if mode == matchExact {
			exactCount = pairCount
		}
	}
	return pairCount, exactCount
}

func isSubsequence(subsequence, sequence []string) bool {
	for _, word := range sequence {
		if len(subsequence) > 0 && subsequence[0] == word {
			subsequence = subsequence[1:]
		}
	}
	return len(subsequence) == 0
}

// hasFoldedPrefix reports whether the case-folded text begins with prefix. It folds only as much of text as necessary.
func hasFoldedPrefix(text, prefix string) bool {
	var buffer [utf8.UTFMax]byte
	for _, r := range text {
		rest, same := strings.CutPrefix(prefix, string(appendFolded(buffer[:0], r)))
		prefix = rest
		if !same {
			break
		}
	}
	return prefix == ""
}

// endsWithSeparator reports whether the query ends in a separator, which implies that another word follows.
func (q Query) endsWithSeparator() bool { return hasTrailingSeparator(q.text) }

func hasTrailingSeparator(text string) bool {
	return strings.HasSuffix(text, "_") || strings.HasSuffix(text, "-")
}

func (q Query) scoreFuzzyMatch(name string, last []string) matchScore {
	var buffer [16]string
	letters, consonantForm := q.joinedWords, make([]byte, 0, 64)
	for _, word := range last {
		consonantForm = append(append(consonantForm, word[0]), slices.DeleteFunc([]byte(word[1:]), isVowel)...)
	}
	switch {
	case letters == string(consonantForm), q.matchesWithTypo(appendWords(buffer[:0], name, false)):
		return scoreSameSeparators
	case abbreviatesEachWord(letters, last, measureCommonPrefix):
		return scoreInOrder
	case abbreviatesEachWord(letters, last, measureSubsequence):
		return scoreAnyOrder
	case len(fuzzy.FindNoSort(letters, []string{name})) > 0:
		return scorePartial
	}
	return scoreNone
}

// abbreviatesEachWord reports whether letters consists of one segment for each of words, in order, each beginning at its
// word's first letter or first consonant. matchLength returns the longest segment that a word allows.
func abbreviatesEachWord(letters string, words []string, matchLength func(text, word string) int) bool {
	isReachable := make([]bool, len(letters)+1)
	isReachable[0] = true
	for _, word := range words {
		consonant := cmp.Or(strings.TrimLeft(word, vowels), word)[0]
		for from := len(letters); from >= 0; from-- {
			if isReachable[from] && from < len(letters) && (letters[from] == word[0] || letters[from] == consonant) {
				for length := range matchLength(letters[from:], word) {
					isReachable[from+1+length] = true
				}
			}
			isReachable[from] = false
		}
	}
	return isReachable[len(letters)]
}
