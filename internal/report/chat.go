package report

import (
	"strings"

	"riffle/internal/textformat"
)

// EscapeChat escapes a line for a chat, so that it cannot become a mention, a link or markup. Chat services share no
// escape syntax, so it inserts a zero-width space after a character that would start one, and replaces paired
// delimiters with look-alike characters. An ordinary name, such as core.fct_orders, is unchanged.
func EscapeChat(text string) string {
	const zeroWidthSpace = "\u200b"
	text = textformat.SanitizeLine(text)
	var out strings.Builder
	for i, r := range text {
		isInsideWord := IsInsideWord(text, i)
		switch delimiterIndex := strings.IndexRune("*_~`<>[]|", r); {
		case r == '_' && isInsideWord:
			out.WriteRune(r)
		case delimiterIndex >= 0:
			out.WriteRune([]rune("∗＿∼ˋ‹›［］∣")[delimiterIndex])
		case r == '@', r == '#', r == '&', r == ':', r == '.' && strings.HasSuffix(strings.ToLower(text[max(0, i-3):i]), "www"):
			out.WriteString(string(r) + zeroWidthSpace)
		case i == 0 && strings.ContainsRune("/!-+", r): // would start a slash command or a list
			out.WriteString(zeroWidthSpace + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
