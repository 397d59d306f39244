package render

import (
	"slices"
	"strings"

	"riffle/importer/sql/syntax"
	"riffle/internal/textformat"
)

// sqlKeywords are the words that are highlighted, in lower case.
var sqlKeywords = []string{
	"all", "and", "as", "asc", "between", "by", "case", "cast", "create", "cross", "delete", "desc", "distinct", "else",
	"end", "exists", "false", "from", "full", "group", "having", "in", "inner", "insert", "interval", "into", "is", "join",
	"lateral", "left", "like", "limit", "merge", "not", "null", "on", "or", "order", "outer", "over", "overwrite",
	"partition", "qualify", "replace", "right", "select", "set", "table", "then", "true", "union", "update", "using",
	"values", "view", "when", "where", "with",
}

// HighlightSQL returns the lines of sql with syntax highlighting. Only the first 64 KiB are highlighted, to bound the
// latency.
func HighlightSQL(sql string) []Line {
	const maxHighlightedBytes = 64 << 10
	text := textformat.SanitizeText(strings.Trim(sql, "\r\n"))
	lines := []Line{nil}
	appendText := func(style Style, part string) {
		for i, segment := range strings.Split(part, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			lines[len(lines)-1] = append(lines[len(lines)-1], NewText(style, segment)...)
		}
	}
	position := 0
	for token := range syntax.Tokenize(text[:min(len(text), maxHighlightedBytes)], 0) {
		if style := chooseTokenStyle(token, strings.HasSuffix(text[:token.Start], ".")); style != StylePlain {
			appendText(StylePlain, text[position:token.Start])
			appendText(style, token.Text)
			position = token.End
		}
	}
	appendText(StylePlain, text[position:])
	return lines
}

// chooseTokenStyle returns the style of token. A word that follows a dot is a name, even if it is spelled like a keyword.
func chooseTokenStyle(token syntax.Token, isAfterDot bool) Style {
	switch token.Kind {
	case syntax.CommentToken:
		return StyleComment
	case syntax.StringToken, syntax.NumberToken, syntax.TemplateToken:
		return StyleLiteral
	case syntax.WordToken:
		if !isAfterDot && slices.Contains(sqlKeywords, strings.ToLower(token.Text)) {
			return StyleKeyword
		}
	}
	return StylePlain
}
