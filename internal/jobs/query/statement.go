// Package query validates that SQL is a single read-only query, binds its :ds (run date) parameter, and executes it.
//
//	statement, err := query.Parse(address.Kind, sql)
//	result, err := statement.Run(ctx, address, day, 1000)
//
// For raw driver rows, use Statement.Query, or Statement.BindDate with your own connection.
package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/importer/connection"
	"riffle/importer/sql/lineage"
	"riffle/internal/textdecode"
)

// MaxStatementLength is the maximum length of a query, in bytes.
const MaxStatementLength = 4 << 20

// Statement is a validated read-only query.
type Statement struct {
	Kind           connection.Kind
	Dialect        lineage.Dialect
	Text           string // without a trailing semicolon or comment, so that it can be used as a subquery
	NormalizedText string // for the lineage parser: without comments, and with a string in place of :ds

	dateParameters      []dateParameter
	dependsOnEscapeMode bool
}

// dateParameter is the byte range of one occurrence of :ds. If hasDateKeyword is set it is written DATE :ds, which must
// become a cast because servers accept DATE only before a literal.
type dateParameter struct {
	start, end     int
	hasDateKeyword bool
}

// Parse validates that sql is exactly one read-only query in the dialect of kind. The error for invalid SQL is a
// *ValidationError.
func Parse(kind connection.Kind, sql string) (*Statement, error) {
	dialect, err := lineage.ParseDialect(string(kind))
	if err != nil || kind == "" {
		return nil, fmt.Errorf("connections of kind %q do not support SQL queries", kind)
	}
	if len(sql) > MaxStatementLength {
		return nil, &ValidationError{Reason: fmt.Sprintf("the query is longer than %d MiB", MaxStatementLength>>20)}
	}
	l := &lexer{kind: kind, sql: textdecode.DecodeString(sql)}
	if err := l.tokenize(); err != nil {
		return nil, err
	}
	if err := l.validateReadOnly(); err != nil {
		return nil, err
	}
	s := &Statement{Kind: kind, Dialect: dialect, NormalizedText: l.normalizeSQL(), dependsOnEscapeMode: l.dependsOnEscapeMode}
	s.Text = l.sql[:len(s.NormalizedText)]
	for i, t := range l.tokens {
		if t.kind == runDateToken && l.keywordAt(i-1) == "DATE" {
			s.dateParameters = append(s.dateParameters, dateParameter{l.tokens[i-1].start, t.end, true})
		} else if t.kind == runDateToken {
			s.dateParameters = append(s.dateParameters, dateParameter{t.start, t.end, false})
		}
	}
	if err := validateSyntax(s.NormalizedText, dialect); err != nil {
		return nil, err
	}
	return s, nil
}

// UsesDate reports whether the query contains :ds.
func (s *Statement) UsesDate() bool { return len(s.dateParameters) > 0 }

// BindDate returns the query with a driver placeholder for each :ds, and the matching arguments. Each occurrence is a
// separate parameter, so that the server can infer date for one and text for another. For Trino, use Query.
func (s *Statement) BindDate(day time.Time) (sql string, args []any) {
	sql = s.replaceDateParameters(func(n int) string {
		if s.Kind == connection.Postgres || s.Kind == connection.Redshift {
			return "$" + strconv.Itoa(n)
		}
		return "?"
	})
	return sql, slices.Repeat([]any{day.Format(time.DateOnly)}, len(s.dateParameters))
}

func (s *Statement) replaceDateParameters(placeholder func(n int) string) string {
	var out strings.Builder
	end := 0
	for i, parameter := range s.dateParameters {
		out.WriteString(s.Text[end:parameter.start])
		if parameter.start > 0 && (isLetter(s.Text[parameter.start-1]) || isDigit(s.Text[parameter.start-1])) { // "and$1" would lex as one identifier
			out.WriteByte(' ')
		}
		end = parameter.end
		switch {
		case !parameter.hasDateKeyword:
			out.WriteString(placeholder(i + 1))
		case s.Kind == connection.SQLite:
			out.WriteString("date(" + placeholder(i+1) + ")")
		default:
			out.WriteString("CAST(" + placeholder(i+1) + " AS DATE)")
		}
	}
	return out.String() + s.Text[end:]
}

// ListSetupStatements returns the statements that must precede the query in its transaction, so that the server ends
// strings where Parse did. It returns nil for nearly all queries.
func (s *Statement) ListSetupStatements() []string {
	switch {
	case !s.dependsOnEscapeMode:
		return nil
	case s.Kind == connection.MySQL:
		return []string{"SET SESSION sql_mode = REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')"}
	}
	return []string{"SET LOCAL standard_conforming_strings = on"}
}

// WrapAsSubquery returns a copy of the statement between prefix and suffix, which are not validated.
func (s *Statement) WrapAsSubquery(prefix, suffix string) *Statement {
	wrapped := *s
	wrapped.Text, wrapped.NormalizedText, wrapped.dateParameters = prefix+s.Text+suffix, prefix+s.NormalizedText+suffix, nil
	for _, parameter := range s.dateParameters {
		wrapped.dateParameters = append(wrapped.dateParameters, dateParameter{parameter.start + len(prefix), parameter.end + len(prefix), parameter.hasDateKeyword})
	}
	return &wrapped
}

// IsSupported reports whether queries can be executed on a connection of the given kind.
func IsSupported(kind connection.Kind) bool {
	return slices.Contains([]connection.Kind{connection.Postgres, connection.Redshift, connection.MySQL, connection.SQLite, connection.Trino}, kind)
}
