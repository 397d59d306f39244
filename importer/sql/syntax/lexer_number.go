package syntax

import "strings"

func (l *lexer) skipDigits() {
	for isDigit(l.byteAt(l.pos)) || l.byteAt(l.pos) == '_' && isDigit(l.byteAt(l.pos+1)) {
		l.pos++
	}
}

func (l *lexer) atExponent(i int) bool {
	hasSign := l.byteAt(i+1) == '-' || l.byteAt(i+1) == '+'
	return l.byteAt(i)|0x20 == 'e' && (isDigit(l.byteAt(i+1)) || hasSign && isDigit(l.byteAt(i+2)))
}

// scanNumber consumes a number, or an identifier that starts with a digit, such as 2024_sales.
func (l *lexer) scanNumber() TokenKind {
	start := l.pos
	if l.lastToken.kind == SymbolToken && int(l.lastToken.end) == start && l.src[start-1] == '.' {
		return l.scanWordTail()
	}
	l.skipDigits()
	hasFraction := l.byteAt(l.pos) == '.' && l.byteAt(l.pos+1) != '.' && l.byteAt(l.pos+1) != '`' &&
		(!isLetter(l.byteAt(l.pos+1)) || l.atExponent(l.pos+1))
	if hasFraction {
		l.pos++
		l.skipDigits()
	}
	if l.atExponent(l.pos) {
		l.pos += 2
		l.skipDigits()
	}
	digitsEnd := l.pos
	if !isLetter(l.byteAt(digitsEnd)) {
		return NumberToken
	}
	kind := l.scanWordTail()
	switch suffix := strings.ToUpper(l.src[digitsEnd:l.pos]); suffix {
	case "", "L", "S", "Y", "D", "F", "BD", "K", "M", "G":
		return NumberToken
	default:
		if hasFraction || l.src[start:digitsEnd] == "0" && (suffix[0] == 'X' || suffix[0] == 'B') {
			return NumberToken
		}
	}
	return kind
}
