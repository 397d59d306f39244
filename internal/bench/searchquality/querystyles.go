package main

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"riffle/model"
)

// queryStyle is a way in which users type a name. generate returns "" for a name that the style does not apply to.
type queryStyle struct {
	name     string
	generate func(random *rand.Rand, name string, words []string) string
}

func listQueryStyles() []queryStyle {
	return []queryStyle{
		{"exact name", func(_ *rand.Rand, name string, _ []string) string { return name }},
		{"last part", func(_ *rand.Rand, name string, _ []string) string { return extractLastPart(name) }},
		{"last part, cut short", func(random *rand.Rand, name string, _ []string) string {
			letters := []rune(extractLastPart(name))
			return string(letters[:len(letters)*(6+random.IntN(4))/10])
		}},
		{"words reordered", reorderWords},
		{"one word left out", func(random *rand.Rand, _ string, words []string) string {
			if len(words) < 3 {
				return ""
			}
			omittedIndex := random.IntN(len(words))
			return strings.Join(slices.Delete(words, omittedIndex, omittedIndex+1), " ")
		}},
		{"word prefixes", newAbbreviator(" ", func(random *rand.Rand, word []rune) []rune { return word[:min(len(word), 3+random.IntN(2))] })},
		{"abbreviation, joined", newAbbreviator("", removeVowels)},
		{"abbreviation, in words", newAbbreviator("_", removeVowels)},
		{"abbreviation, of prefixes", newAbbreviator("", func(random *rand.Rand, word []rune) []rune { return word[:min(len(word), 2+random.IntN(3))] })},
		{"initials", func(random *rand.Rand, name string, words []string) string {
			if len(words) < 3 {
				return ""
			}
			return newAbbreviator("", func(_ *rand.Rand, word []rune) []rune { return word[:1] })(random, name, words)
		}},
		{"one typo", insertTypo},
	}
}

func extractLastPart(name string) string { return strings.ToLower(model.LastNamePart(name)) }

func splitWords(name string) []string {
	return strings.FieldsFunc(extractLastPart(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func reorderWords(random *rand.Rand, _ string, words []string) string {
	if len(words) < 2 {
		return ""
	}
	splitIndex := 1 + random.IntN(len(words)-1)
	return strings.Join(slices.Concat(words[splitIndex:], words[:splitIndex]), " ")
}

func newAbbreviator(separator string, shorten func(*rand.Rand, []rune) []rune) func(*rand.Rand, string, []string) string {
	return func(random *rand.Rand, _ string, words []string) string {
		for i, word := range words {
			words[i] = string(shorten(random, []rune(word)))
		}
		return strings.Join(words, separator)
	}
}

func removeVowels(_ *rand.Rand, word []rune) []rune {
	return append(word[:1], slices.DeleteFunc(word[1:], func(r rune) bool { return strings.ContainsRune("aeiou", r) })...)
}

// insertTypo drops, adds, changes or swaps a character of the last part.
func insertTypo(random *rand.Rand, name string, _ []string) string {
	letters := []rune(extractLastPart(name))
	if len(letters) < 4 {
		return ""
	}
	index, substituteLetter := random.IntN(len(letters)-1), 'a'+random.Int32N(26)
	current, next := letters[index], letters[index+1]
	typos := [][]rune{{next}, {current, substituteLetter, next}, {substituteLetter, next}, {next, current}}
	return string(slices.Replace(letters, index, index+2, typos[random.IntN(len(typos))]...))
}
