package report

import (
	"strconv"
	"strings"
	"unicode"

	"riffle/internal/textformat"
)

// escapeCSV escapes text so that a spreadsheet does not evaluate it as a formula.
func escapeCSV(text string) string { return escapeFormulas(textformat.SanitizeLine(text)) }

// escapeFormulas puts an apostrophe before each cell of line that starts like a formula. It treats a semicolon as a
// cell separator, as spreadsheets do in many locales.
func escapeFormulas(line string) string {
	cells := strings.Split(line, ";")
	for i, cell := range cells {
		if trimmed := strings.TrimLeft(cell, " \t\r\""); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 && !isDecimal(trimmed) {
			cells[i] = "'" + cell
		}
	}
	return strings.Join(cells, ";")
}

const decimalDigits = "0123456789"

// isDecimal is stricter than strconv.ParseFloat, which also accepts words such as -Inf.
func isDecimal(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, decimalDigits+"+-.eE") == ""
}

// EscapeMarkdown escapes text so that it cannot become markup, a link, an emoji or a mention.
func EscapeMarkdown(text string) string {
	text = textformat.SanitizeLine(text)
	var out strings.Builder
	leadingDigitCount := len(text) - len(strings.TrimLeft(text, decimalDigits))
	for i, r := range text {
		isInsideWord := IsInsideWord(text, i)
		switch {
		case r == '_' && isInsideWord: // does not start emphasis, and names read better unescaped
		case r == '@' && !isInsideWord: // GitHub detects mentions after it removes backslash escapes
			out.WriteString("@\u200b")
			continue
		case r == '#' && strings.IndexAny(text[i+1:], decimalDigits) == 0: // the same holds for issue references
			out.WriteString("\\#\u200b")
			continue
		case r == ':' && (i == 0 || !isAlphanumeric(text[i-1])) && isEmojiCode(text[i+1:]):
			out.WriteString(":\u200b")
			continue
		case (r == '.' || r == ')') && i == leadingDigitCount && i > 0 && (i == len(text)-1 || text[i+1] == ' '): // would start an ordered list
			out.WriteByte('\\')
		case r == ':' && strings.HasPrefix(text[i:], "://"), r == '.' && strings.HasSuffix(strings.ToLower(text[max(0, i-3):i]), "www"):
			out.WriteString("\u200b")
		case r == '<':
			out.WriteString("&lt;")
			continue
		case r == '>':
			out.WriteString("&gt;")
			continue
		case strings.ContainsRune("\\`*_[]|~&#$!", r), i == 0 && strings.ContainsRune("-+=", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// isEmojiCode reports whether text, which follows a colon, completes an emoji shortcode such as :smile:.
func isEmojiCode(text string) bool {
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz_+-"+decimalDigits)
	return len(rest) < len(text) && strings.HasPrefix(rest, ":")
}

// IsInsideWord reports whether the byte at index i of text has an ASCII letter or digit on both sides.
func IsInsideWord(text string, i int) bool {
	return i > 0 && i < len(text)-1 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
}

func isAlphanumeric(b byte) bool {
	return b < 0x80 && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
}
