package querylog

import (
	"slices"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/syntax"
)

// blankQuotedValues replaces double-quoted text with an empty string literal if its position or content suggests a
// value. When the dialect is unknown, such text may be a literal rather than an identifier.
func blankQuotedValues(sql string, dialect lineage.Dialect) string {
	if dialect != lineage.LenientDialect || !strings.Contains(sql, `"`) {
		return sql
	}
	tokens := tokenizeWithQuotedStrings(sql)
	var output strings.Builder
	copiedEnd, listEnd := 0, 0
	for i, token := range tokens {
		var replacement string
		switch {
		case hasTokenAt(tokens, i, "in", "values"):
			listEnd = findValueListEnd(tokens, i+1)
			continue
		case isDoubleQuoted(token) && (i < listEnd || isQuotedValue(tokens, i)):
			replacement = "''"
		case token.Kind == syntax.StringToken && token.Text[0] == '$': // may be the body of a routine
			tag := token.Text[:strings.IndexByte(token.Text[1:], '$')+2]
			replacement = tag + blankQuotedValues(token.Text[len(tag):len(token.Text)-len(tag)], dialect) + tag
		default:
			continue
		}
		output.WriteString(sql[copiedEnd:token.Start])
		output.WriteString(replacement)
		copiedEnd = token.End
	}
	output.WriteString(sql[copiedEnd:])
	return output.String()
}

// tokenizeWithQuotedStrings tokenizes sql as if double quotes enclosed strings with backslash escapes, so that an
// escaped quote does not end a value.
func tokenizeWithQuotedStrings(sql string) []syntax.Token {
	grammar := lineage.LenientDialect.Grammar() | syntax.DoubleQuotedStrings | syntax.BackslashEscapes
	tokens := slices.Collect(syntax.Tokenize(sql, grammar))
	if len(tokens) == 0 {
		return nil
	}
	// A string such as 'c:\' is unterminated in this grammar, and must not hide the values after it.
	if last := tokens[len(tokens)-1]; last.Kind == syntax.UnterminatedToken && last.Text[0] == '\'' {
		masked := sql[:last.Start] + strings.ReplaceAll(last.Text, "'", " ")
		return slices.Collect(syntax.Tokenize(masked, grammar))
	}
	return tokens
}

func isDoubleQuoted(token syntax.Token) bool {
	return token.Kind == syntax.StringToken && strings.HasSuffix(token.Text, `"`)
}

// hasTokenAt reports whether tokens[i] exists and equals one of texts, ignoring case.
func hasTokenAt(tokens []syntax.Token, i int, texts ...string) bool {
	return i >= 0 && i < len(tokens) && slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(tokens[i].Text, text) })
}

// isQuotedValue reports whether the double-quoted tokens[i] is probably a value: it is not a qualifier, and it follows
// a comparison or resembles an email address, a pattern, a URL or a number.
func isQuotedValue(tokens []syntax.Token, i int) bool {
	if hasTokenAt(tokens, i+1, ".") {
		return false
	}
	_, text, _ := strings.Cut(tokens[i].Text, `"`)
	return strings.ContainsAny(text, "@%/:=") || '0' <= text[0] && text[0] <= '9' ||
		hasTokenAt(tokens, i-1, "=", "<", ">", ":=", "->", "=>", "|>", "like", "rlike", "ilike", "regexp", "then", "else", "date", "timestamp") ||
		isQuotedRangeAt(tokens, i-1) || isQuotedRangeAt(tokens, i-3)
}

// isQuotedRangeAt reports whether BETWEEN "low" AND "high" starts at tokens[i].
func isQuotedRangeAt(tokens []syntax.Token, i int) bool {
	return hasTokenAt(tokens, i, "between") && hasTokenAt(tokens, i+2, "and") && i+3 < len(tokens) &&
		isDoubleQuoted(tokens[i+1]) && isDoubleQuoted(tokens[i+3]) && !hasTokenAt(tokens, i+4, ".")
}

// findValueListEnd returns the index after the consecutive parenthesized lists that begin at tokens[start] and contain
// only double-quoted text, words and numbers. It returns start if there is no such list.
func findValueListEnd(tokens []syntax.Token, start int) int {
	end := start
	for i := start; hasTokenAt(tokens, i, "("); {
		i++
		for i < len(tokens) && (isDoubleQuoted(tokens[i]) || tokens[i].Kind == syntax.WordToken ||
			tokens[i].Kind == syntax.NumberToken || hasTokenAt(tokens, i, ",", ".", "-")) {
			i++
		}
		if !hasTokenAt(tokens, i, ")") {
			break
		}
		i++
		end = i
		if hasTokenAt(tokens, i, ",") {
			i++
		}
	}
	return end
}
