package textformat

import (
	"strings"
	"unicode"
)

// SanitizeLine makes untrusted text safe to display on one terminal line. Line breaks and tabs become spaces, and other control
// characters, including bidirectional ones, become U+FFFD.
func SanitizeLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
			return r
		case r == '\t', r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// SanitizeLines splits text into lines and sanitizes each one. It expands tabs to four spaces, and trims trailing spaces.
func SanitizeLines(text string) []string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(SanitizeLine(strings.ReplaceAll(line, "\t", "    ")), " ")
	}
	return lines
}

// SanitizeText sanitizes each line of text, and keeps the line breaks.
func SanitizeText(text string) string { return strings.Join(SanitizeLines(text), "\n") }
