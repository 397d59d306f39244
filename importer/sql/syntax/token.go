package syntax

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// TokenKind is the lexical class of a token.
type TokenKind uint8

// The token kinds.
const (
	endToken          TokenKind = iota // the end of the input or of a statement; Tokenize never yields it
	WordToken                          // a keyword or an unquoted identifier
	QuotedNameToken                    // "name", `name` or [name]
	StringToken                        // with its quotes and any prefix, such as E or N
	NumberToken                        // a number, or another unquoted literal such as a URL
	VariableToken                      // @x, $1, %(x)s
	TemplateToken                      // {{ x }}, ${x}, a word that contains one, or {% x %}
	SymbolToken                        // one character, or one of :: := -> => |>
	UnterminatedToken                  // an unclosed quote, comment or template tag, up to the end of the input
	CommentToken                       // a SQL or Jinja comment, or a psql meta-command; excludes the line break that ends it
)

// Token is a token of SQL text. Text equals sql[Start:End].
type Token struct {
	Kind       TokenKind
	Text       string
	Start, End int // byte offsets
}

// Tokenize returns the tokens in the first MaxScriptBytes bytes of sql, comments included. Only white space lies between
// them. It accepts any input, and evaluates neither templates nor MySQL's versioned comments.
func Tokenize(sql string, grammar Grammar) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		l := lexer{src: sql[:min(len(sql), MaxScriptBytes)], grammar: grammar}
		for l.skipSpace(); l.pos < len(l.src); l.skipSpace() {
			start := l.pos
			kind := l.scanTokenOrComment()
			if kind != CommentToken {
				l.lastToken = rawToken{pos: int32(start), end: int32(l.pos), kind: kind}
			}
			if !yield(Token{Kind: kind, Text: sql[start:l.pos], Start: start, End: l.pos}) {
				return
			}
		}
	}
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case isSpace(c):
			l.pos++
		case c >= utf8.RuneSelf && l.measureUnicodeSpace(l.pos) > 0:
			l.pos += l.measureUnicodeSpace(l.pos)
		default:
			return
		}
	}
}

// scanTokenOrComment consumes one token, or one of the comments and template tags that the parser never sees.
func (l *lexer) scanTokenOrComment() TokenKind {
	kind, isClosed := CommentToken, true
	switch rest := l.src[l.pos:]; {
	case strings.HasPrefix(rest, "--"), l.atLineComment(rest[0]):
		l.pos = l.findLineEnd(l.pos)
	case strings.HasPrefix(rest, "/*"):
		isClosed = l.skipBlockComment()
	case strings.HasPrefix(rest, "{#"):
		isClosed = l.scanThrough(l.pos+len("{#"), "#}") != UnterminatedToken
	case strings.HasPrefix(rest, "{%"):
		kind, isClosed = TemplateToken, l.scanThrough(l.pos+len("{%"), "%}") != UnterminatedToken
	default:
		return l.scanToken()
	}
	if !isClosed {
		l.pos = len(l.src)
		return UnterminatedToken
	}
	return kind
}
