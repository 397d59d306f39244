package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"riffle/model"
	"riffle/model/flatdata"
)

// wordTokenizer splits a text into words, which are runs of letters and digits.
type wordTokenizer struct {
	text           string
	Span                  // of the current word
	word           string // case-folded; valid until the next word
	mayBeCamelCase bool   // the word may be camelCase
	foldedWord     []byte
}

// The byte classes. A separator has class zero.
const (
	lowerByte = 1 << iota
	digitByte
	upperByte
	nonASCIIByte
)

var byteClass = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case 'a' <= b && b <= 'z':
			classes[b] = lowerByte
		case '0' <= b && b <= '9':
			classes[b] = digitByte
		case 'A' <= b && b <= 'Z':
			classes[b] = upperByte
		case b >= utf8.RuneSelf:
			classes[b] = nonASCIIByte
		}
	}
	return classes
}()

func (t *wordTokenizer) reset(text string) { t.text, t.End = text, 0 }

func (t *wordTokenizer) scanWord() bool {
	text, offset := t.text, t.End
	for offset < len(text) && byteClass[text[offset]] == 0 {
		offset++
	}
	start, seenClasses := offset, uint8(0)
	for ; offset < len(text); offset++ {
		class := byteClass[text[offset]]
		if class == 0 {
			break
		}
		seenClasses |= class
		if class == nonASCIIByte {
			return t.scanUnicodeWord(start)
		}
	}
	t.Span, t.word, t.mayBeCamelCase = Span{start, offset}, text[start:offset], false
	if seenClasses&upperByte != 0 {
		t.foldWord()
		t.mayBeCamelCase = seenClasses&lowerByte != 0
	}
	return offset > start
}

// scanUnicodeWord is scanWord for text that is not ASCII.
func (t *wordTokenizer) scanUnicodeWord(from int) bool {
	skipped := strings.IndexFunc(t.text[from:], isWordRune)
	if skipped < 0 {
		t.End = len(t.text)
		return false
	}
	t.Span = Span{from + skipped, len(t.text)}
	if size := strings.IndexFunc(t.text[t.Start:], func(r rune) bool { return !isWordRune(r) }); size >= 0 {
		t.End = t.Start + size
	}
	t.foldWord()
	t.mayBeCamelCase = true
	return t.word != "" || t.scanWord()
}

func (t *wordTokenizer) foldWord() {
	t.foldedWord = t.foldedWord[:0]
	for _, r := range t.text[t.Start:t.End] {
		t.foldedWord = appendFolded(t.foldedWord, r)
	}
	t.word = flatdata.UnsafeString(t.foldedWord)
}

// forEachSubword calls visit with each subword of the current word, if it is camelCase: HTTPServer has http and server.
func (t *wordTokenizer) forEachSubword(visit func(subword string)) {
	word, start := t.text[t.Start:t.End], 0
	var previous rune
	for offset, r := range word {
		if isCombiningAccent(r) {
			continue
		}
		if unicode.IsUpper(r) && previous != 0 {
			nextRune, _ := utf8.DecodeRuneInString(word[offset+utf8.RuneLen(r):])
			if !unicode.IsUpper(previous) || unicode.IsLower(nextRune) {
				visit(foldText(word[start:offset]))
				start = offset
			}
		}
		previous = r
	}
	if start > 0 {
		visit(foldText(word[start:]))
	}
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return byteClass[r] != 0
	}
	return r != utf8.RuneError && unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.So)
}

// appendFolded appends r in lower case and, if it is Latin, Greek or Cyrillic, without its accents.
func appendFolded(buffer []byte, r rune) []byte {
	switch {
	case r < utf8.RuneSelf:
		return append(buffer, byte(unicode.ToLower(r)))
	case isCombiningAccent(r):
		return buffer
	case r < 0x530 || 0x1e00 <= r && r < 0x2000:
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return utf8.AppendRune(buffer, unicode.ToLower(unicode.ToUpper(r)))
}

// isCombiningAccent reports whether r is a combining diacritical mark.
func isCombiningAccent(r rune) bool { return 0x300 <= r && r < 0x370 }

func foldText(text string) string {
	folded := make([]byte, 0, 64)
	for _, r := range text {
		folded = appendFolded(folded, r)
	}
	return string(folded)
}

// splitWords returns the case-folded words of text.
func splitWords(text string) []string { return appendWords(make([]string, 0, 8), text, false) }

// splitSubwords is like splitWords, but replaces each camelCase word with its subwords.
func splitSubwords(text string) []string { return appendWords(make([]string, 0, 8), text, true) }

func appendWords(words []string, text string, splitCamelCase bool) []string {
	for s := (wordTokenizer{text: text}); s.scanWord(); s.foldedWord = nil { // a new buffer, so that the previous word is not overwritten
		before := len(words)
		if splitCamelCase && s.mayBeCamelCase {
			s.forEachSubword(func(subword string) { words = append(words, subword) })
		}
		if len(words) == before {
			words = append(words, s.word)
		}
	}
	return words
}

// splitName splits name into its qualifier and its last part. The last part of a path is its last segment. A title, which
// has spaces, is entirely the last part even if it has dots.
func splitName(name string) (qualifier, last string) {
	switch {
	case strings.IndexByte(name, ' ') >= 0 && !strings.ContainsAny(name, "\"`["):
		return "", name
	case strings.IndexByte(name, '/') >= 0:
		cut := strings.LastIndexByte(strings.TrimRight(name, "/"), '/') + 1
		return name[:cut], name[cut:]
	}
	return name[:strings.LastIndexByte(name, '.')+1], model.LastNamePart(name)
}

// isUnspacedScript reports whether word is in a script that has no spaces between words, so that any substring of it may be a
// word.
func isUnspacedScript(word string) bool {
	return strings.ContainsFunc(word, func(r rune) bool {
		return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	})
}

// areAllPrefixes reports whether each of prefixes is a prefix of one of words.
func areAllPrefixes(prefixes, words []string) bool {
	return !slices.ContainsFunc(prefixes, func(prefix string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
	})
}
