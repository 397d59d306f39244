package syntax

import "strings"

// RedactLiterals returns sql on one line, without comments, and with ? in place of each literal and each IN list of
// literals. It keeps the ordinals in GROUP BY 1, 2.
func RedactLiterals(sql string, grammar Grammar) string {
	var out strings.Builder
	out.Grow(min(len(sql), 1<<12))
	l := lexer{src: sql[:min(len(sql), MaxScriptBytes)], grammar: grammar}
	var (
		previous     string
		previousEnd  int32
		depth        int
		keyListDepth = -1 // the parenthesis depth of the current GROUP BY or ORDER BY list
		inList       bool // the previous tokens are IN (
	)
	for t := l.nextToken(); t.kind != endToken; t = l.nextToken() {
		text := sql[t.pos:t.end]
		startsListItem := previous == "," || strings.EqualFold(previous, "BY")
		isOrdinal := t.kind == NumberToken && depth == keyListDepth && startsListItem && len(text) <= 3
		isLiteral := t.kind == StringToken || t.kind == UnterminatedToken || t.kind == NumberToken && !isOrdinal
		switch {
		case isLiteral:
			text = "?"
		case t.kind == TemplateToken && strings.ContainsAny(text, `'"0123456789`):
			if kind, _ := parseTemplateReference(text); kind == DynamicName {
				text = "{{ ? }}"
			}
		case text == "(":
			depth++
		case text == ")":
			depth--
			if depth < keyListDepth {
				keyListDepth = -1
			}
		case strings.EqualFold(text, "BY") && (strings.EqualFold(previous, "GROUP") || strings.EqualFold(previous, "ORDER")):
			keyListDepth = depth
		case text == ";", depth == keyListDepth && endsKeyList(text):
			keyListDepth = -1
		}
		if previous != "" && t.pos > previousEnd {
			out.WriteByte(' ')
		}
		out.WriteString(text)
		if inList && isLiteral {
			l.skipListedLiterals()
		}
		inList = text == "(" && strings.EqualFold(previous, "IN")
		previous, previousEnd = text, l.lastToken.end
	}
	return out.String()
}

func endsKeyList(word string) bool {
	return strings.EqualFold(word, "LIMIT") || strings.EqualFold(word, "SELECT") || strings.EqualFold(word, "SET")
}

func (l *lexer) skipListedLiterals() {
	for {
		lookahead := *l
		comma, value := lookahead.nextToken(), lookahead.nextToken()
		if l.src[comma.pos:comma.end] != "," || value.kind != StringToken && value.kind != NumberToken {
			return
		}
		*l = lookahead
	}
}
