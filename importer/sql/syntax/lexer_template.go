package syntax

import "strings"

// findPlaceholderEnd returns the end of the {{ x }}, ${x}, $(x) or {x} that starts at i, or 0.
func (l *lexer) findPlaceholderEnd(i int) int {
	c, next := l.byteAt(i), l.byteAt(i+1)
	switch {
	case c == '{' && next == '{':
		return l.findClosingBraces(i + 2)
	case c == '$' && next == '{':
		return l.findNameEnd(i+2, '}', ":.-() ',")
	case c == '$' && next == '(':
		return l.findNameEnd(i+2, ')', "")
	case c == '{' && isLetter(next):
		return l.findNameEnd(i+1, '}', ".")
	}
	return 0
}

func (l *lexer) findClosingBraces(i int) int {
	for depth := 0; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == '}' && l.byteAt(i+1) == '}':
			return i + 2
		}
	}
	return len(l.src)
}

func (l *lexer) findNameEnd(i int, closing byte, extraChars string) int {
	for isLetter(l.byteAt(i)) || isDigit(l.byteAt(i)) || strings.IndexByte(extraChars, l.byteAt(i)) >= 0 {
		i++
	}
	if l.byteAt(i) != closing {
		return 0
	}
	return i + 1
}

func hasPlaceholder(text string) bool {
	open := strings.IndexByte(text, '{')
	return open >= 0 && strings.IndexByte(text[open:], '}') > 0
}

// skipTemplateDirective skips a Jinja construct that produces no SQL, and reports whether there was one and whether it
// is terminated. Only the first branch of a conditional is kept.
func (l *lexer) skipTemplateDirective() (wasSkipped, isClosed bool) {
	start := l.pos
	switch l.byteAt(start + 1) {
	case '#':
		l.scanThrough(start+2, "#}")
	case '{':
		if !strings.HasPrefix(strings.TrimLeft(l.src[start+2:], "- \t\r\n"), "config(") {
			return false, true
		}
		l.pos = l.findClosingBraces(start + 2)
	case '%':
		l.skipTemplateTag()
	default:
		return false, true
	}
	if l.src[l.pos-1] != '}' {
		l.pos = start
		return true, false
	}
	return true, true
}

func (l *lexer) skipTemplateTag() {
	start := l.pos
	switch word, text := l.scanTemplateTag(); {
	case word == "else" || word == "elif":
		l.skipTemplateBlock("if")
		l.diagnostics = append(l.diagnostics, Diagnostic{start, "only the first branch of a template's condition was read"})
	case strings.HasPrefix(text, "if not loop."), // a loop's body is read once, so it needs no separator
		word == "macro" || word == "call" || word == "set" && !strings.Contains(text, "="):
		l.skipTemplateBlock(word)
	}
}

// scanTemplateTag consumes {% word … %}.
func (l *lexer) scanTemplateTag() (word, text string) {
	start := l.pos + 2
	l.scanThrough(start, "%}")
	text = strings.TrimLeft(l.src[start:l.pos], "-+ \t\r\n")
	end := 0
	for end < len(text) && isLetter(text[end]) {
		end++
	}
	return text[:end], text
}

func (l *lexer) skipTemplateBlock(tagName string) {
	for depth := 1; depth > 0; {
		next := strings.Index(l.src[l.pos:], "{%")
		if next < 0 {
			l.pos = len(l.src)
			return
		}
		l.pos += next
		switch word, _ := l.scanTemplateTag(); {
		case word == tagName && tagName != "set":
			depth++
		case strings.TrimPrefix(word, "end") == tagName && word != tagName:
			depth--
		}
	}
}

// parseTemplateReference parses {{ ref('a') }}, {{ source('a', 'b') }}, {{ this }} and Dataform's ${ref("a")}.
func parseTemplateReference(text string) (NameKind, []string) {
	call := strings.Trim(text, "${}- \t\r\n")
	if call == "this" || call == "self()" {
		return CurrentModelName, []string{call}
	}
	function, rest, _ := strings.Cut(call, "(")
	rest, isClosed := strings.CutSuffix(rest, ")")
	var args []string
	for arg := range strings.SplitSeq(rest, ",") {
		arg = strings.TrimSpace(arg)
		switch {
		case len(arg) > 2 && strings.Trim(arg, `'"`) == arg[1:len(arg)-1] && !strings.ContainsAny(arg[1:len(arg)-1], `'"`):
			args = append(args, arg[1:len(arg)-1])
		case !strings.HasPrefix(arg, "v") || !strings.Contains(arg, "="): // ignore a model's version argument
			return DynamicName, nil
		}
	}
	function = strings.TrimSpace(function)
	switch {
	case isClosed && function == "ref" && len(args) > 0:
		return ModelName, args[len(args)-1:]
	case isClosed && function == "source" && len(args) == 2:
		return ModelName, args
	}
	return DynamicName, nil
}

// scanFormatParameter consumes the %s and %(name)s of database drivers.
func (l *lexer) scanFormatParameter() bool {
	i := l.pos + 1
	if l.byteAt(i) == '(' {
		for i++; isLetter(l.byteAt(i)) || isDigit(l.byteAt(i)); {
			i++
		}
		if l.byteAt(i) != ')' {
			return false
		}
		i++
	}
	if l.byteAt(i) != 's' || isLetter(l.byteAt(i+1)) || isDigit(l.byteAt(i+1)) || l.byteAt(i+1) == '.' || l.followsOperand() {
		return false
	}
	l.pos = i + 1
	return true
}

// scanBracketedParameter consumes Tableau's <Parameters.Region> and ClickHouse's {region:String}.
func (l *lexer) scanBracketedParameter() bool {
	rest, end := l.src[l.pos+1:], 0
	switch {
	case l.src[l.pos] == '{' && l.grammar.Has(InlineAliases) && isLetter(l.byteAt(l.pos+1)):
		end = l.findNameEnd(l.pos+1, '}', ": (),")
	case l.src[l.pos] == '<' && (strings.HasPrefix(rest, "Parameters.") || strings.HasPrefix(rest, "[Parameters].")):
		end = l.findNameEnd(l.pos+1, '>', ".[] -()")
	}
	l.pos = max(l.pos, end)
	return end > 0
}
