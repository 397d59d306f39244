package query

import (
	"strings"

	"riffle/importer/connection"
)

// findQuoteEnd returns the offset after the quote that closes the one at start, or -1. A doubled quote is an escaped
// quote.
func (l *lexer) findQuoteEnd(start int, backslashEscapes bool) int {
	quote := l.sql[start]
	for i := start + 1; i < len(l.sql); i++ {
		switch c := l.sql[i]; {
		case c == '\\' && backslashEscapes, c == quote && l.byteAt(i+1) == quote:
			i++
		case c == quote:
			return i + 1
		}
	}
	return -1
}

// scanQuoted scans a string or a quoted name. Server settings decide whether a backslash in a string is an escape. If
// that affects where the string ends, the setting is fixed for the query (see Statement.ListSetupStatements), or the string
// is rejected where that is impossible.
func (l *lexer) scanQuoted(quote byte, backslashEscapes bool) error {
	end := l.findQuoteEnd(l.pos, backslashEscapes)
	if end < 0 {
		return newValidationError(l.sql, l.pos, "this quote is never closed")
	}
	isConfigurable := backslashEscapes || quote == '\'' && l.isPostgres()
	if isConfigurable && l.findQuoteEnd(l.pos, !backslashEscapes) != end {
		if quote == '"' || l.kind == connection.Redshift {
			return newValidationError(l.sql, l.pos, "a backslash before a quote is ambiguous, as its meaning depends on server settings; write the quote twice instead")
		}
		l.dependsOnEscapeMode = true
	}
	l.pos = end
	return nil
}

// scanEscapeString scans PostgreSQL's E'…', including continuation strings on following lines.
func (l *lexer) scanEscapeString() error {
	for start := l.pos + 1; ; {
		end := l.findQuoteEnd(start, true)
		if end < 0 {
			return newValidationError(l.sql, start, "this quote is never closed")
		}
		for start = end; isSpace(l.byteAt(start)) || l.isLineCommentAt(start); start++ {
			if l.isLineCommentAt(start) {
				start = l.findLineEnd(start) - 1
			}
		}
		if l.byteAt(start) != '\'' || !strings.ContainsAny(l.sql[end:start], "\r\n") {
			l.pos = end
			return nil
		}
	}
}

func (l *lexer) scanDollarString() error {
	end := l.pos + 1
	for isLetter(l.byteAt(end)) || isDigit(l.byteAt(end)) {
		end++
	}
	if l.byteAt(end) != '$' {
		return newValidationError(l.sql, l.pos, "the only parameter is :ds, the run's date")
	}
	return l.scanUntil(end+1, l.sql[l.pos:end+1])
}

func (l *lexer) scanUntil(from int, delimiter string) error {
	i := strings.Index(l.sql[from:], delimiter)
	if i < 0 {
		return newValidationError(l.sql, l.pos, "this quote is never closed")
	}
	l.pos = from + i + len(delimiter)
	return nil
}

// normalizeSQL returns the SQL in a form that every lexer tokenizes identically: comments become spaces, strings lose
// their escapes, and :ds becomes a string. Byte offsets are preserved.
func (l *lexer) normalizeSQL() string {
	out := []byte(l.sql)
	replaceWithSpaces := func(from, to int, shouldReplace func(byte) bool) {
		for i := from; i < to; i++ {
			if shouldReplace(out[i]) {
				out[i] = ' '
			}
		}
	}
	end := 0
	for _, t := range l.tokens {
		replaceWithSpaces(end, t.start, func(c byte) bool { return c != '\n' })
		end = t.end
		if t.kind == stringToken || t.kind == runDateToken {
			replaceWithSpaces(t.start, t.end, func(c byte) bool { return strings.IndexByte(`'"\{`, c) >= 0 })
			out[t.start], out[t.end-1] = '\'', '\''
		}
	}
	return string(out[:end])
}
