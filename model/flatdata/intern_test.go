package flatdata

import (
	"testing"

	"pgregory.net/rapid"
)

func TestInternerMatchesMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var interner Interner
		numbers := map[string]uint32{}
		for _, text := range drawStrings(t) {
			expected, known := numbers[text]
			if got, found := interner.Find(text); found != known || known && got != expected {
				t.Fatalf("%q: found %t as %d", text, found, got)
			}
			if !known {
				numbers[text] = uint32(len(numbers))
			}
			if got := interner.Intern(text); got != numbers[text] || interner.Strings.At(got) != text {
				t.Fatalf("%q is number %d, expected %d", text, got, numbers[text])
			}
		}
	})
}
