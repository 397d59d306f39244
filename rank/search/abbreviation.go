package search

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

const vowels = "aeiou"

func isVowel(b byte) bool { return b == 'a' || b == 'e' || b == 'i' || b == 'o' || b == 'u' }

// An abbreviation is a sequence of segments, each of which shortens one word of a name: rsrvdly is rsrv and dly. Only
// ASCII words are treated as abbreviations.
const (
	minSegmentLength      = 3
	maxAbbreviationLength = 63
)

func mayBeAbbreviation(word string) bool {
	return len(word) >= 2 && len(word) <= maxAbbreviationLength && utf8.RuneCountInString(word) == len(word)
}

// findSegmentLengths returns a bit mask of the lengths of the segments of word that start at from and abbreviate term.
func (f fuzziness) findSegmentLengths(word string, from int, term string) (lengths uint64) {
	rest := word[from:]
	if rest[0] != term[0] { // the consonants of a term that begins with a vowel or two
		if f.isKnownWord || isVowel(rest[0]) || !isVowel(term[0]) || len(term) > 2 && isVowel(term[1]) && isVowel(term[2]) {
			return 0
		}
		return findConsonantSegmentLengths(rest, term, 0)
	}
	lengths = findConsonantSegmentLengths(rest, term, 1)
	prefixLength := measureCommonPrefix(rest, term)
	if f.isKnownWord { // the word must be a single segment, or a concatenation of complete terms
		lengths &= 1 << len(word)
		if len(word) < minSegmentLength && f.otherWordCount == 0 {
			return 0
		}
		if prefixLength == len(term) && prefixLength >= minSegmentLength {
			lengths |= 1 << prefixLength
		}
		return lengths
	}
	count := measureSubsequence(rest, term)
	lengths |= makeLengthMask(minSegmentLength, count) | makeLengthMask(2, prefixLength)
	if count == len(term) || count == len(rest) && from >= minSegmentLength { // the last segment may be incomplete
		lengths |= 1 << count
	}
	if prefixLength == len(term) && prefixLength >= minSegmentLength && prefixLength+minSegmentLength < len(rest) && !isDigit(rest[prefixLength:]) {
		lengths |= 1 << (prefixLength + 1) // a letter typed in place of the separator
	}
	return lengths
}

// findSegmentLengthsInTerms returns the union of findSegmentLengths over terms.
func (f fuzziness) findSegmentLengthsInTerms(word string, from int, terms []string) (lengths uint64) {
	for _, term := range terms {
		lengths |= f.findSegmentLengths(word, from, term)
	}
	return lengths
}

// letterSet has a bit for each byte of a text. Some bytes share a bit.
type letterSet uint64

func makeLetterBit(b byte) letterSet { return 1 << (b % 64) }

// mayAbbreviateTerm is a cheap pre-filter: it returns false for most terms that no segment at the start of text abbreviates.
// letters is the letterSet of term.
func mayAbbreviateTerm(text, term string, letters letterSet) bool {
	const vowelBits = 1<<('a'%64) | 1<<('e'%64) | 1<<('i'%64) | 1<<('o'%64) | 1<<('u'%64)
	if len(text) < minSegmentLength || len(term) < minSegmentLength || term[1] == text[1] {
		return true
	}
	required := makeLetterBit(text[1]) | makeLetterBit(text[2])
	return letters&required == required || bits.OnesCount64(uint64(letters&^vowelBits)) < minSegmentLength
}

func makeLengthMask(shortest, longest int) uint64 { return (1<<(longest+1) - 1) &^ (1<<shortest - 1) }

// findConsonantSegmentLengths is findSegmentLengths for the segments that keep the first keptCount letters of term and then only
// consonants. A segment shorter than minSegmentLength must have all of the consonants, as dt does for date.
func findConsonantSegmentLengths(rest, term string, keptCount int) uint64 {
	count, all := countConsonantPrefix(rest[keptCount:], term[keptCount:])
	lengths := makeLengthMask(minSegmentLength, keptCount+count)
	if all {
		lengths |= 1 << (keptCount + count)
	}
	return lengths &^ 1
}

// countConsonantPrefix returns how many of term's consonants text begins with, and whether that is all of them.
func countConsonantPrefix(text, term string) (count int, all bool) {
	for i := range len(term) {
		if isVowel(term[i]) {
			continue
		}
		if count == len(text) || text[count] != term[i] {
			return count, false
		}
		count++
	}
	return count, true
}

// measureSubsequence returns the length of the longest prefix of text that is a subsequence of term, without skipping a digit
// of term.
func measureSubsequence(text, term string) (count int) {
	for i := 0; i < len(term) && count < len(text); i++ {
		if term[i] == text[count] {
			count++
		} else if byteClass[term[i]] == digitByte {
			break
		}
	}
	return count
}

// initials encodes the first letters of a sequence of words as one number: exactly for up to six words, and as a hash
// for more.
type initials uint32

func (i initials) appendWord(word string) initials {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	letter := len(alphabet) + 1
	if word != "" && byteClass[word[0]] == lowerByte {
		letter = int(word[0]-'a') + 11
	} else if isDigit(word) {
		letter = int(word[0]-'0') + 1
	}
	return i*initials(len(alphabet)+3) + initials(letter)
}

// encodeInitials encodes each letter of word as the initial of a separate word.
func encodeInitials(word string) (nameInitials initials) {
	for i := range len(word) {
		nameInitials = nameInitials.appendWord(word[i:])
	}
	return nameInitials
}

// mayBeInitials reports whether word may be the initials of the words of a name's last part.
func (f fuzziness) mayBeInitials(word string) bool {
	return len(word) >= 3 && mayBeAbbreviation(word) && (!f.isKnownWord || !strings.ContainsAny(word, vowels))
}
