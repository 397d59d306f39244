package search

import (
	"strings"
	"unicode/utf8"
)

// isTypo reports whether word is term with one typo: a letter inserted, deleted or replaced, or two letters transposed.
// A long, unknown word need only match a prefix of term in that way.
func (f fuzziness) isTypo(word, term string) bool {
	if len(term)+utf8.UTFMax < len(word) {
		return false
	}
	size := utf8.RuneCountInString(word)
	switch {
	case f.isKnownWord && (size < 5 && f.otherWordCount < 3 || term[0] != word[0]), size < 2, size == 2 && f.otherWordCount == 0:
		return false
	}
	return matchesWithOneTypo(word, term, f.chooseTypoMatchMode(word)) && !isUnspacedScript(word)
}

// chooseTypoMatchMode returns which part of a term word must match, apart from its typo.
func (f fuzziness) chooseTypoMatchMode(word string) matchMode {
	if f.isKnownWord || utf8.RuneCountInString(word) < 5 {
		return matchExact
	}
	return matchPrefix
}

// matchesWithOneTypo reports whether word matches term in mode with at most one typo. A digit is never a typo: 2023 does not match
// 2024.
func matchesWithOneTypo(word, term string, mode matchMode) bool {
	prefixLength := measureCommonPrefix(word, term)
	for prefixLength > 0 && prefixLength < len(word) && !utf8.RuneStart(word[prefixLength]) {
		prefixLength--
	}
	word, term = word[prefixLength:], term[prefixLength:]
	typed, afterTyped := cutLetter(word)
	intended, afterIntended := cutLetter(term)
	if !isDigit(typed) && mode.matches(afterTyped, term) ||
		!isDigit(intended) && (mode.matches(word, afterIntended) || !isDigit(typed) && mode.matches(afterTyped, afterIntended)) {
		return true
	}
	word, swapped := strings.CutPrefix(afterTyped, intended)
	term, swappedBack := strings.CutPrefix(afterIntended, typed)
	return swapped && swappedBack && (!isDigit(typed) || !isDigit(intended)) && mode.matches(word, term)
}

func measureCommonPrefix(a, b string) (size int) {
	for size < len(a) && size < len(b) && a[size] == b[size] {
		size++
	}
	return size
}

func cutLetter(text string) (letter, rest string) {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size], text[size:]
}

func isDigit(text string) bool { return text != "" && byteClass[text[0]] == digitByte }
