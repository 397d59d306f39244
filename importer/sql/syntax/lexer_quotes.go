package syntax

import "strings"

func (l *lexer) scanString(hasBackslashEscapes bool) TokenKind {
	quote := l.src[l.pos]
	if l.grammar.Has(TripleQuotes) && l.byteAt(l.pos+1) == quote && l.byteAt(l.pos+2) == quote {
		return l.scanTripleQuotedString()
	}
	for i := l.pos + 1; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\' && (hasBackslashEscapes || l.grammar.Has(DialectUnknown) && !l.isClosingQuote(i+1)):
			i++
		case c == '{' && l.byteAt(i+1) == '{':
			i = max(i, l.findQuotedPlaceholderEnd(i)-1)
		case c == quote && l.byteAt(i+1) == quote:
			i++
		case c == quote:
			l.pos = i + 1
			return StringToken
		}
	}
	l.pos = len(l.src)
	return UnterminatedToken
}

// isClosingQuote guesses whether the byte at offset i, which follows a backslash, closes a string: it does in 'C:\' but
// not in 'it\'s'.
func (l *lexer) isClosingQuote(i int) bool {
	after := l.byteAt(i + 1)
	return l.byteAt(i) == '\'' && (isSpace(after) || strings.IndexByte(",);|+", after) >= 0)
}

// findQuotedPlaceholderEnd returns the end of the template call at start in a string such as '{{ var('day') }}', or 0.
// The quotes inside the call do not close the string.
func (l *lexer) findQuotedPlaceholderEnd(start int) int {
	i := start + 2
	for l.byteAt(i) == ' ' {
		i++
	}
	name := i
	for isLetter(l.byteAt(i)) || isDigit(l.byteAt(i)) || l.byteAt(i) == '.' || l.byteAt(i) == ' ' || l.byteAt(i) == '|' {
		i++
	}
	if i == name || l.byteAt(i) != '(' && l.byteAt(i) != '[' {
		return 0
	}
	const maxCallLength = 300
	if end := strings.Index(l.src[i:min(i+maxCallLength, len(l.src))], "}}"); end >= 0 {
		return i + end + 2
	}
	return 0
}

func (l *lexer) scanTripleQuotedString() TokenKind {
	quotes := l.src[l.pos : l.pos+3]
	for i := l.pos + 3; i < len(l.src); i++ {
		if l.src[i] == '\\' {
			i++
		} else if strings.HasPrefix(l.src[i:], quotes) {
			l.pos = i + 3
			return StringToken
		}
	}
	l.pos = len(l.src)
	return UnterminatedToken
}

func (l *lexer) scanThrough(from int, closing string) TokenKind {
	end := strings.Index(l.src[from:], closing)
	if end < 0 {
		l.pos = len(l.src)
		return UnterminatedToken
	}
	l.pos = from + end + len(closing)
	return StringToken
}

func (l *lexer) scanQuotedName(closing byte) TokenKind {
	for i := l.pos + 1; i < len(l.src); i++ {
		if l.src[i] == '\\' && l.grammar.Has(InlineAliases|TripleQuotes) {
			i++
			continue
		}
		if l.src[i] != closing {
			continue
		}
		i++
		if l.byteAt(i) != closing {
			l.pos = i
			return QuotedNameToken
		}
	}
	l.pos = len(l.src)
	return UnterminatedToken
}

// atBracketName reports whether the [ at l.pos starts a quoted name such as [Old Boats], rather than an array or a
// subscript.
func (l *lexer) atBracketName() bool {
	if !l.grammar.Has(DialectUnknown) {
		return l.grammar.Has(BracketNames)
	}
	previousWord := l.src[l.lastToken.pos:l.lastToken.end]
	if l.followsOperand() || strings.EqualFold(previousWord, "ARRAY") || !isLetter(l.byteAt(l.pos+1)) && l.byteAt(l.pos+1) != '#' && previousWord != "." {
		return false
	}
	end := strings.IndexAny(l.src[l.pos+1:], "],'\"[\n")
	if end < 0 || l.src[l.pos+1+end] != ']' {
		return false
	}
	_, comprehension, _ := strings.Cut(strings.ToUpper(l.src[l.pos:l.pos+end]), " FOR ")
	return !strings.Contains(comprehension, " IN ")
}

// scanDollarToken consumes $tag$…$tag$, or a variable such as $1.
func (l *lexer) scanDollarToken() TokenKind {
	i := l.pos + 1
	for isLetter(l.byteAt(i)) || isDigit(l.byteAt(i)) {
		i++
	}
	if l.byteAt(i) == '$' && l.grammar.Has(DollarQuotes) && !isDigit(l.byteAt(l.pos+1)) {
		return l.scanThrough(i+1, l.src[l.pos:i+1])
	}
	l.pos = i
	return VariableToken
}

// unquoteToken returns the unescaped text between the quotes of raw, and its offset in raw.
func unquoteToken(raw string, grammar Grammar) (text string, offset int) {
	if raw[0] == '$' {
		tag := strings.IndexByte(raw[1:], '$') + 2
		return raw[tag : len(raw)-tag], tag
	}
	open := strings.IndexAny(raw, "'\"`[")
	quote := raw[len(raw)-1:]
	if grammar.Has(TripleQuotes) && len(raw)-open >= 6 && raw[open+1] == quote[0] && raw[open+2] == quote[0] {
		return raw[open+3 : len(raw)-3], open + 3
	}
	text = raw[open+1 : len(raw)-1]
	if strings.Contains(text, quote) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, `\`+quote, quote), quote+quote, quote)
	}
	return text, open + 1
}
