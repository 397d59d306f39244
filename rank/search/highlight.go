package search

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"
)

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// token is a word of a text, or a camelCase subword of one.
type token struct {
	word        string // case-folded
	source      string // as it appears in the text
	start       int
	hasSubwords bool // the following tokens are its subwords
}

func tokenizeText(text string) []token {
	var tokens []token
	for s := (wordTokenizer{text: text}); s.scanWord(); s.foldedWord = nil {
		word, consumed := token{word: s.word, source: text[s.Start:s.End], start: s.Start}, 0
		wordIndex := len(tokens)
		tokens = append(tokens, word)
		if !s.mayBeCamelCase {
			continue
		}
		s.forEachSubword(func(subword string) {
			span := word.findSourceSpan(consumed, consumed+len(subword))
			tokens, consumed = append(tokens, token{word: subword, source: text[span.Start:span.End], start: span.Start}), consumed+len(subword)
			tokens[wordIndex].hasSubwords = true
		})
	}
	return tokens
}

// findSourceSpan returns the range in the original text of the bytes [from, to) of the folded word.
func (t token) findSourceSpan(from, to int) Span {
	span := Span{t.start, t.start + len(t.source)}
	var folded []byte
	for offset, r := range t.source {
		before := len(folded)
		folded = appendFolded(folded, r)
		if len(folded) == before {
			continue
		}
		if before >= to {
			span.End = t.start + offset
			break
		}
		if before <= from {
			span.Start = t.start + offset
		}
	}
	return span
}

// FindHighlights returns the ranges of text, a name or snippet, that match the query. They are sorted and do not overlap.
func (q Query) FindHighlights(text string) []Span {
	var spans []Span
	tokens := tokenizeText(text)
	for _, word := range q.words {
		found := findLiteralSpans(word, matchPrefix, tokens)
		if len(found) == 0 {
			found = findLiteralSpans(word, TierSubstring.matchMode(word), tokens)
		}
		if len(found) == 0 {
			found = findFuzzySpans(word, fuzziness{otherWordCount: len(q.words) - 1}, text, tokens)
		}
		spans = append(spans, found...)
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

func findLiteralSpans(word string, mode matchMode, tokens []token) (spans []Span) {
	for _, t := range tokens {
		if mode.matches(word, t.word) {
			offset := strings.Index(t.word, word)
			spans = append(spans, t.findSourceSpan(offset, offset+len(word)))
		}
	}
	return spans
}

func findFuzzySpans(word string, fuzz fuzziness, text string, tokens []token) (spans []Span) {
	if mayBeAbbreviation(word) {
		spans = findAbbreviationSpans(word, fuzz, tokens)
		if spans != nil {
			return spans
		}
	}
	for _, t := range tokens {
		if fuzz.isTypo(word, t.word) {
			spans = append(spans, t.findSourceSpan(0, len(word)+1))
		}
	}
	if _, last := splitName(text); spans == nil && fuzz.mayBeInitials(word) && len(splitSubwords(last)) == len(word) {
		tokens = slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.hasSubwords })
		for i, t := range tokens[max(0, len(tokens)-len(word)):] {
			if !strings.HasPrefix(t.word, word[i:i+1]) {
				return nil
			}
			spans = append(spans, t.findSourceSpan(0, 1))
		}
	}
	return spans
}

// findAbbreviationSpans returns the ranges of the letters that the abbreviation word keeps, using the fewest segments
// possible.
func findAbbreviationSpans(word string, fuzz fuzziness, tokens []token) (spans []Span) {
	type step struct{ segmentCount, end, token int }
	steps := make([]step, len(word)+1) // the best segmentation from each offset to the end
	steps[len(word)].segmentCount = 1
	for from := len(word) - 1; from >= 0; from-- {
		for i, t := range tokens {
			for lengths := fuzz.findSegmentLengths(word, from, t.word); lengths != 0; lengths &= lengths - 1 {
				end := from + bits.TrailingZeros64(lengths)
				if next := steps[end].segmentCount; next > 0 && (steps[from].segmentCount == 0 || next < steps[from].segmentCount) {
					steps[from] = step{next + 1, end, i}
				}
			}
		}
	}
	for from := 0; from < len(word) && steps[from].segmentCount > 0; from = steps[from].end {
		t := tokens[steps[from].token]
		for _, match := range fuzzy.FindNoSort(word[from:steps[from].end], []string{t.word}) {
			for _, offset := range match.MatchedIndexes {
				spans = append(spans, t.findSourceSpan(offset, offset+1))
			}
		}
	}
	return spans
}
