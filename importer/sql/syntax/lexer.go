package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type rawToken struct {
	pos, end     int32
	closingIndex int32 // of an opening bracket: the index of the closing one
	kind         TokenKind
}

// lexer splits text into tokens. It skips comments and template directives.
type lexer struct {
	src                string
	pos                int
	grammar            Grammar
	lastToken          rawToken
	delimiter          string // set by MySQL's DELIMITER
	diagnostics        []Diagnostic
	inVersionedComment bool // inside /*! … */
	hasNoMoreCopyData  bool // no terminator of COPY FROM stdin data remains in src
}

// notebookCellSeparator ends a cell of a Databricks notebook.
const notebookCellSeparator = "-- COMMAND ----------"

// atVersionedComment reports whether a comment that MySQL executes starts at l.pos. With DialectUnknown, it must have a
// version number.
func (l *lexer) atVersionedComment() bool {
	return strings.HasPrefix(l.src[l.pos:], "/*!") && (!l.grammar.Has(DialectUnknown) || isDigit(l.byteAt(l.pos+len("/*!"))))
}

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isASCIIWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' }

func isSpace(c byte) bool { return c <= ' ' }

func (l *lexer) byteAt(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) nextToken() rawToken {
	isClosed := l.skipTrivia()
	start, kind := l.pos, endToken
	switch {
	case !isClosed:
		kind, l.pos = UnterminatedToken, len(l.src)
	case start < len(l.src):
		kind = l.scanToken()
	}
	l.lastToken = rawToken{pos: int32(start), end: int32(l.pos), kind: kind}
	return l.lastToken
}

// skipTrivia skips white space, comments and template directives. It returns false if one of them is unterminated.
func (l *lexer) skipTrivia() bool {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case isSpace(c):
			l.pos++
		case c >= utf8.RuneSelf:
			size := l.measureUnicodeSpace(l.pos)
			if size == 0 {
				return true
			}
			l.pos += size
		case c == '/' && l.grammar.Has(VersionedComments) && l.atVersionedComment():
			l.pos, l.inVersionedComment = l.pos+len("/*!"), true
			l.skipDigits()
		case c == '*' && l.inVersionedComment && l.byteAt(l.pos+1) == '/':
			l.pos, l.inVersionedComment = l.pos+len("*/"), false
		case c == '/' && l.byteAt(l.pos+1) == '*':
			if !l.skipBlockComment() {
				return false
			}
		case c == '{':
			if wasSkipped, isClosed := l.skipTemplateDirective(); !wasSkipped || !isClosed {
				return isClosed
			}
		case c == '\\' && strings.EqualFold(l.src[l.pos:min(l.pos+len(`\copy `), len(l.src))], `\copy `) && l.isLineStart(l.pos):
			l.pos++
		case (c <= '/' || c == '\\') && l.atLineComment(c): // the comparisons avoid a call for most tokens
			l.pos = l.findLineEnd(l.pos)
		default:
			return true
		}
	}
	return true
}

// measureUnicodeSpace returns the length in bytes of the Unicode space, zero-width space or byte order mark at offset
// i, or 0. Pasted SQL often contains them.
func (l *lexer) measureUnicodeSpace(i int) int {
	if r, size := utf8.DecodeRuneInString(l.src[i:]); unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' {
		return size
	}
	return 0
}

func (l *lexer) atLineComment(c byte) bool {
	next := l.byteAt(l.pos + 1)
	switch c {
	case '-':
		return next == '-' && !strings.HasPrefix(l.src[l.pos:], notebookCellSeparator)
	case '/':
		return next == '/' && l.delimiter != "//" &&
			(l.grammar.Has(SlashComments) || l.grammar.Has(DialectUnknown) && l.isLineStart(l.pos))
	case '#':
		return l.grammar.Has(HashComments) || l.grammar.Has(DialectUnknown) && (isSpace(next) || l.pos == 0 && !isLetter(next))
	case '\\': // a psql meta-command
		return isLetter(next) && l.isLineStart(l.pos)
	}
	return false
}

func (l *lexer) isLineStart(i int) bool {
	for i > 0 && (l.src[i-1] == ' ' || l.src[i-1] == '\t') {
		i--
	}
	return i == 0 || l.src[i-1] == '\n' || l.src[i-1] == '\r'
}

func (l *lexer) findLineEnd(i int) int {
	for i < len(l.src) && l.src[i] != '\n' && l.src[i] != '\r' {
		i++
	}
	return i
}

func (l *lexer) skipBlockComment() bool {
	depth := 1
	for i := l.pos + 2; i+1 < len(l.src); i++ {
		switch {
		case l.src[i] == '*' && l.src[i+1] == '/':
			i++
			depth--
			if depth == 0 {
				l.pos = i + 1
				return true
			}
		case l.src[i] == '/' && l.src[i+1] == '*' && l.grammar.Has(NestedComments):
			i++
			depth++
		}
	}
	return false
}

func (l *lexer) scanToken() TokenKind {
	c, next := l.src[l.pos], l.byteAt(l.pos+1)
	switch {
	case l.atDelimiter():
		l.pos += len(l.delimiter)
		return SymbolToken
	case isLetter(c):
		return l.scanWord()
	case isDigit(c), c == '.' && isDigit(next) && !l.followsOperand():
		return l.scanNumber()
	case c == '\'', c == '"' && l.grammar.Has(DoubleQuotedStrings):
		return l.scanString(l.grammar.Has(BackslashEscapes))
	case c == '"', c == '`':
		return l.scanQuotedName(c)
	case c == '[' && l.atBracketName():
		return l.scanQuotedName(']')
	case l.findPlaceholderEnd(l.pos) > 0:
		return l.scanWord()
	case c == '$':
		return l.scanDollarToken()
	case c == '#' && (isLetter(next) || next == '#' || isDigit(next) && l.grammar.Has(BatchStatements)):
		l.pos += 2
		return l.scanWordTail()
	case c == '@' && (isLetter(next) || isDigit(next) || next == '@' && isLetter(l.byteAt(l.pos+2))):
		l.pos += 2
		l.scanWordTail()
		return VariableToken
	case c == '%' && l.scanFormatParameter(), (c == '<' || c == '{') && l.scanBracketedParameter():
		return VariableToken
	}
	return l.scanSymbol(c, next)
}

func (l *lexer) atDelimiter() bool {
	return l.delimiter != "" && strings.HasPrefix(l.src[l.pos:], l.delimiter)
}

func (l *lexer) scanSymbol(c, next byte) TokenKind {
	if c == '-' && next == '-' {
		l.pos += len(notebookCellSeparator)
		return SymbolToken
	}
	l.pos++
	if c == ':' && (next == ':' || next == '=') || next == '>' && (c == '-' || c == '=' || c == '|') {
		l.pos++
	}
	return SymbolToken
}

// followsOperand reports whether an operand or a closing bracket ends exactly at l.pos.
func (l *lexer) followsOperand() bool {
	if int(l.lastToken.end) != l.pos || l.pos == 0 {
		return false
	}
	c := l.src[l.pos-1]
	return l.lastToken.kind != SymbolToken || c == ')' || c == ']'
}

func (l *lexer) scanWord() TokenKind {
	start := l.pos
	kind := l.scanWordTail()
	if strings.HasPrefix(l.src[l.pos:], "://") { // a URL without quotes, as PUT and ADD JAR take
		for !isSpace(l.byteAt(l.pos)) && l.byteAt(l.pos) != ';' {
			l.pos++
		}
		return NumberToken
	}
	if l.pos == start+1 && l.src[start]|0x20 == 'u' && l.byteAt(l.pos) == '&' && l.byteAt(l.pos+1) == '\'' {
		l.pos++
		return l.scanString(false)
	}
	if quote := l.byteAt(l.pos); l.pos-start <= 8 && (quote == '\'' || quote == '"' && l.grammar.Has(DoubleQuotedStrings)) {
		switch strings.ToUpper(l.src[start:l.pos]) {
		case "E":
			return l.scanString(true)
		case "R", "RB", "BR":
			return l.scanString(l.grammar.Has(TripleQuotes))
		case "N", "B", "X", "_UTF8", "_UTF8MB4", "_BINARY", "_LATIN1":
			return l.scanString(l.grammar.Has(BackslashEscapes))
		}
	}
	return kind
}

// scanWordTail consumes the rest of a word, including adjacent template placeholders.
func (l *lexer) scanWordTail() TokenKind {
	kind := WordToken
	for l.pos < len(l.src) {
		c := l.src[l.pos]
		switch {
		case isASCIIWordByte(c):
			src, end := l.src, l.pos+1 // locals keep this hot loop in registers
			for end < len(src) && isASCIIWordByte(src[end]) {
				end++
			}
			l.pos = end
		case c >= utf8.RuneSelf && l.measureUnicodeSpace(l.pos) == 0:
			_, size := utf8.DecodeRuneInString(l.src[l.pos:])
			l.pos += size
		case (c == '{' || c == '$') && l.findPlaceholderEnd(l.pos) > 0:
			kind, l.pos = TemplateToken, l.findPlaceholderEnd(l.pos)
		case c == '$' && !l.atDelimiter() && l.byteAt(l.pos+1) != '$', (c == '#' || c == '@') && l.grammar.Has(BatchStatements):
			l.pos++
		default:
			return kind
		}
	}
	return kind
}
