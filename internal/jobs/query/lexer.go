package query

import (
	"strings"

	"riffle/importer/connection"
)

type tokenKind uint8

const (
	wordToken tokenKind = iota
	numberToken
	stringToken
	quotedNameToken
	symbolToken
	runDateToken // :ds
)

type token struct {
	kind       tokenKind
	start, end int
}

// lexer splits SQL at exactly the token boundaries that the server uses. The lexer in importer/sql/syntax is unsuitable
// for the read-only guard: it is lenient and recognizes templates and psql meta-commands, so it could treat text that
// the server executes as a string or a comment.
type lexer struct {
	kind   connection.Kind
	sql    string
	pos    int
	tokens []token

	bracketDepth        int  // number of unclosed square brackets
	dependsOnEscapeMode bool // the end of some string depends on the server's backslash escape setting
}

func (l *lexer) isPostgres() bool {
	return l.kind == connection.Postgres || l.kind == connection.Redshift
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.sql) {
		return l.sql[i]
	}
	return 0
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' }

func (l *lexer) tokenize() error {
	if i := strings.IndexByte(l.sql, 0); i >= 0 {
		return newValidationError(l.sql, i, "the query contains a NUL character")
	}
	for l.pos < len(l.sql) {
		start := l.pos
		switch rest := l.sql[start:]; {
		case isSpace(rest[0]):
			l.pos++
		case l.isLineCommentAt(start):
			l.pos = l.findLineEnd(start)
		case strings.HasPrefix(rest, "/*"):
			if err := l.skipBlockComment(); err != nil {
				return err
			}
		default:
			kind, err := l.scanToken()
			if err != nil {
				return err
			}
			l.tokens = append(l.tokens, token{kind, start, l.pos})
		}
	}
	return nil
}

func (l *lexer) isLineCommentAt(i int) bool {
	hasDashes := l.byteAt(i) == '-' && l.byteAt(i+1) == '-'
	if l.kind == connection.MySQL { // "--" starts a comment only before white space: 1--1 is an expression
		return l.byteAt(i) == '#' || hasDashes && (l.byteAt(i+2) <= ' ' || l.byteAt(i+2) == 0x7f)
	}
	return hasDashes
}

func (l *lexer) findLineEnd(from int) int {
	terminators := "\n\r"
	if l.kind == connection.MySQL || l.kind == connection.SQLite {
		terminators = "\n"
	}
	if i := strings.IndexAny(l.sql[from:], terminators); i >= 0 {
		return from + i
	}
	return len(l.sql)
}

func (l *lexer) skipBlockComment() error {
	start := l.pos
	if l.kind == connection.MySQL && (l.byteAt(start+2) == '!' || l.byteAt(start+2)|0x20 == 'm' && l.byteAt(start+3) == '!') {
		return newValidationError(l.sql, start, "the server would run this comment; write its content as plain SQL")
	}
	depth := 1
	for i := start + 2; i < len(l.sql); i++ {
		if strings.HasPrefix(l.sql[i:], "*/") {
			i, depth = i+1, depth-1
			if depth == 0 {
				l.pos = i + 1
				return nil
			}
		} else if l.isPostgres() && strings.HasPrefix(l.sql[i:], "/*") {
			i, depth = i+1, depth+1
		}
	}
	return newValidationError(l.sql, start, "this block comment is never closed")
}

func (l *lexer) scanToken() (tokenKind, error) {
	c, next := l.sql[l.pos], l.byteAt(l.pos+1)
	switch {
	case c == '\'', c == '"' && l.kind == connection.MySQL:
		return stringToken, l.scanQuoted(c, l.kind == connection.MySQL || l.kind == connection.Redshift)
	case c|0x20 == 'e' && next == '\'' && l.isPostgres():
		return stringToken, l.scanEscapeString()
	case c == '"', c == '`' && !l.isPostgres():
		return quotedNameToken, l.scanQuoted(c, false)
	case c == '[' && l.kind == connection.SQLite:
		return quotedNameToken, l.scanUntil(l.pos+1, "]")
	case isLetter(c):
		l.pos = l.findWordEnd(l.pos)
		return wordToken, nil
	case isDigit(c):
		l.scanNumber()
		return numberToken, nil
	case c == '$' && l.isPostgres() && !isDigit(next):
		return stringToken, l.scanDollarString()
	case c == ':' && next == ':':
		l.pos += 2
		return symbolToken, nil
	case c == ':' && isLetter(next) && !l.isSeparatorColon():
		return runDateToken, l.scanParameter()
	}
	return symbolToken, l.scanSymbol(c, next)
}

func (l *lexer) findWordEnd(i int) int {
	for isLetter(l.byteAt(i)) || isDigit(l.byteAt(i)) || l.byteAt(i) == '$' {
		i++
	}
	return i
}

// scanNumber stops at the first letter after the exponent, because some servers lex 1e0into as two tokens.
func (l *lexer) scanNumber() {
	for isDigit(l.byteAt(l.pos)) || l.byteAt(l.pos) == '.' {
		l.pos++
	}
	if l.byteAt(l.pos)|0x20 == 'e' && isDigit(l.byteAt(l.pos+1)) {
		for l.pos++; isDigit(l.byteAt(l.pos)); {
			l.pos++
		}
	}
}

// isSeparatorColon reports whether the colon at l.pos is a separator, as in list[1:n] or json_object('key':value), and
// not the start of a parameter.
func (l *lexer) isSeparatorColon() bool {
	if len(l.tokens) == 0 {
		return false
	}
	last := l.tokens[len(l.tokens)-1]
	isOperand := last.kind != symbolToken || l.sql[last.start] == ')' || l.sql[last.start] == ']'
	return last.kind == stringToken && l.kind != connection.SQLite || l.bracketDepth > 0 && isOperand && (last.kind != wordToken || last.end == l.pos)
}

func (l *lexer) scanParameter() error {
	start := l.pos
	l.pos = l.findWordEnd(start + 1)
	if !strings.EqualFold(l.sql[start:l.pos], ":ds") {
		return newValidationError(l.sql, start, "there is no parameter "+l.sql[start:l.pos]+"; the only one is :ds, the run's date")
	}
	return nil
}

func (l *lexer) scanSymbol(c, next byte) error {
	switch {
	case c == '{' && next == '{':
		return newValidationError(l.sql, l.pos, "templates are not supported in a query; write :ds for the run's date")
	case c == '?' && !l.isPostgres(), c == '$' && l.kind != connection.MySQL, strings.IndexByte("@#:", c) >= 0 && l.kind == connection.SQLite:
		return newValidationError(l.sql, l.pos, "the only parameter is :ds, the run's date")
	case c == '\\', c == '[' && l.kind == connection.MySQL, c == '`':
		return newValidationError(l.sql, l.pos, "unexpected "+string(rune(c)))
	case c == '[':
		l.bracketDepth++
	case c == ']':
		l.bracketDepth--
	}
	l.pos++
	return nil
}
