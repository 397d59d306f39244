// Package redact removes passwords, tokens and keys from URLs, SQL, code and error messages.
package redact

import "strings"

// Mask is the text that replaces a secret.
const Mask = "***"

// secretLikelihood is the confidence that a name refers to a secret.
type secretLikelihood uint8

const (
	notSecret      secretLikelihood = iota
	possibleSecret                  // ordinary columns have such names too
	certainSecret
)

// classifyName classifies the name of a setting, parameter or clause by its suffix.
func classifyName(name string) secretLikelihood {
	if rest, ok := cutSuffixFold(name, "id"); ok {
		if _, ok := cutSuffixFold(rest, "key"); ok {
			return possibleSecret
		}
	}
	if rest, ok := cutSuffixFold(name, "key"); ok &&
		hasSuffixFold(rest, "api", "access", "secret", "private", "account", "master", "symmetric", "encryption", "auth") {
		return certainSecret
	}
	switch {
	case hasSuffixFold(name, "password", "passwd", "pwd", "passphrase", "secret", "secret_string"):
		return certainSecret
	case hasSuffixFold(name, "token", "credential", "credentials", "signature"):
		return possibleSecret
	}
	return notSecret
}

func hasSuffixFold(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if start := len(name) - len(suffix); start >= 0 && name[len(name)-1]|0x20 == suffix[len(suffix)-1] && strings.EqualFold(name[start:], suffix) {
			return true
		}
	}
	return false
}

// cutSuffixFold removes suffix from name, ignoring case, together with any separators before it.
func cutSuffixFold(name, suffix string) (string, bool) {
	if !hasSuffixFold(name, suffix) {
		return name, false
	}
	return strings.TrimRight(name[:len(name)-len(suffix)], "_.-"), true
}

// textRewriter replaces ranges of text from left to right. It allocates nothing if there are no replacements.
type textRewriter struct {
	text           string
	output         []byte
	consumedLength int // the length of the prefix of text that has been written to output
}

func (r *textRewriter) replaceRange(start, end int, replacement string) {
	r.output, r.consumedLength = append(append(r.output, r.text[r.consumedLength:start]...), replacement...), end
}

func (r *textRewriter) buildResult() string {
	if r.consumedLength == 0 {
		return r.text
	}
	return string(append(r.output, r.text[r.consumedLength:]...))
}

// indexAnyFrom returns the index of the first of chars in text at or after from, or len(text).
func indexAnyFrom(text string, from int, chars string) int {
	if i := strings.IndexAny(text[from:], chars); i >= 0 {
		return from + i
	}
	return len(text)
}

// skipWhile returns the index of the first byte in text, at or after from, for which inClass is false, or len(text).
func skipWhile(text string, from int, inClass func(byte) bool) int {
	for from < len(text) && inClass(text[from]) {
		from++
	}
	return from
}

func isDigit(c byte) bool    { return c >= '0' && c <= '9' }
func isLetter(c byte) bool   { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isSpace(c byte) bool    { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c == '-' }

// Host removes a user:password@ prefix from host.
func Host(host string) string {
	if atSign := strings.LastIndexByte(host, '@'); atSign >= 0 && strings.Contains(host[:atSign], ":") {
		return host[atSign+1:]
	}
	return host
}

// IsSecretName reports whether a column or setting called name may hold a password, token or key.
func IsSecretName(name string) bool { return classifyName(name) != notSecret }
