package syntax

import (
	"unicode"
	"unicode/utf8"
)

// The 64-bit FNV-1a constants.
const (
	fnvOffsetBasis = 14695981039346656037
	fnvPrime       = 1099511628211
)

// HashName returns the case-insensitive FNV-1a hash of name.
func HashName(name string) NameKey {
	hash := NameKey(fnvOffsetBasis)
	for _, r := range name {
		switch {
		case r >= utf8.RuneSelf:
			r = unicode.ToUpper(r)
		case 'a' <= r && r <= 'z':
			r -= 'a' - 'A'
		}
		hash = (hash ^ NameKey(r)) * fnvPrime
	}
	return hash
}

// NewIdent returns an unquoted identifier.
func NewIdent(text string) Ident { return Ident{Text: text, Key: HashName(text)} }

// toUpperASCII converts only ASCII letters, so that unlike strings.ToUpper it preserves byte offsets.
func toUpperASCII(text string) string {
	upper := []byte(text)
	for i, c := range upper {
		if 'a' <= c && c <= 'z' {
			upper[i] = c - ('a' - 'A')
		}
	}
	return string(upper)
}
