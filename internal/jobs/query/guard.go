package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"riffle/importer/connection"
	"riffle/importer/sql/lineage"
)

// ValidationError reports why a query was rejected before it was sent to the server.
type ValidationError struct {
	Line, Column int // 1-based; 0 if unknown
	Reason       string
}

func (e *ValidationError) Error() string {
	switch {
	case e.Line == 0:
		return e.Reason
	case e.Column == 0:
		return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Reason)
}

// newValidationError returns a ValidationError for the given byte offset in sql.
func newValidationError(sql string, offset int, reason string) error {
	prefix := sql[:offset]
	column := utf8.RuneCountInString(prefix[strings.LastIndexByte(prefix, '\n')+1:])
	return &ValidationError{strings.Count(prefix, "\n") + 1, column + 1, reason}
}

// keywordAt returns token i in upper case if it is a word or a symbol. It returns "" for other tokens and if i is out
// of range.
func (l *lexer) keywordAt(i int) string {
	if i < 0 || i >= len(l.tokens) || l.tokens[i].kind != wordToken && l.tokens[i].kind != symbolToken {
		return ""
	}
	return strings.ToUpper(l.sql[l.tokens[i].start:l.tokens[i].end])
}

func isOneOf(word string, candidates ...string) bool { return slices.Contains(candidates, word) }

// validateReadOnly drops trailing semicolons, and rejects anything but a single read-only query.
func (l *lexer) validateReadOnly() error {
	for l.keywordAt(len(l.tokens)-1) == ";" {
		l.tokens = l.tokens[:len(l.tokens)-1]
	}
	if len(l.tokens) == 0 {
		return &ValidationError{Reason: "the query is empty"}
	}
	if !isOneOf(l.keywordAt(0), "SELECT", "WITH", "VALUES", "TABLE", "(") {
		first := l.tokens[0]
		subject := "this"
		if first.kind == wordToken {
			subject = l.keywordAt(0)
		}
		return newValidationError(l.sql, first.start, subject+" is not a query: only SELECT, WITH, VALUES and TABLE are run")
	}
	for i, t := range l.tokens {
		if reason := l.findViolation(i); reason != "" {
			return newValidationError(l.sql, t.start, reason)
		}
	}
	return nil
}

// findViolation returns the reason why token i is not allowed in a read-only query, or "".
func (l *lexer) findViolation(i int) string {
	previous, current, next := l.keywordAt(i-1), l.keywordAt(i), l.keywordAt(i+1)
	startsStatement := previous == "(" || previous == ")"
	switch {
	case current == ";":
		return "a second statement follows; only one is run at a time"
	case isOneOf(current, "INSERT", "MERGE", "REPLACE") && next == "INTO",
		startsStatement && current == "DELETE" && next == "FROM",
		startsStatement && current == "UPDATE" && l.isFollowedBySet(i):
		return current + " writes; only read-only queries are allowed"
	case current == "INTO" && previous != "AS":
		return "INTO writes; only read-only queries are allowed"
	case current == "FOR" && (isOneOf(next, "UPDATE", "SHARE") || isOneOf(next+" "+l.keywordAt(i+2), "NO KEY", "KEY SHARE")),
		current == "LOCK" && next == "IN" && l.keywordAt(i+2) == "SHARE":
		return "this would lock rows; only read-only queries are allowed"
	case next == "(":
		t := l.tokens[i]
		if name := strings.ToLower(strings.Trim(l.sql[t.start:t.end], "\"`")); hasSideEffects(l.kind, name) {
			return name + " changes the server's state; only read-only queries are allowed"
		}
	}
	return ""
}

// isFollowedBySet reports whether SET follows token i closely, which distinguishes the statement UPDATE t SET from a
// column named update.
func (l *lexer) isFollowedBySet(i int) bool {
	const maxTargetTokens = 12 // ONLY a.b.c * AS d
	for j := i + 2; j < i+maxTargetTokens; j++ {
		if l.keywordAt(j) == "SET" {
			return true
		}
	}
	return false
}

// hasSideEffects reports whether a built-in function has a side effect that a read-only transaction does not prevent.
func hasSideEffects(kind connection.Kind, function string) bool {
	var patterns string
	switch kind {
	case connection.Postgres, connection.Redshift:
		patterns = "set_config dblink* lo_export lo_import lo_unlink lo_creat* lo_put lo_from_bytea pg_terminate_backend pg_cancel_backend " +
			"pg_reload_conf pg_rotate_logfile pg_promote pg_switch_wal pg_backup_st* pg_wal_replay_* pg_stat_reset* pg_stat_statements_reset " +
			"pg_advisory_* pg_try_advisory_* pg_create_* pg_drop_replication_slot pg_replication_slot_advance pg_logical_slot_get_* " +
			"pg_logical_emit_message pg_notify pg_file_write pg_file_unlink pg_file_rename"
	case connection.MySQL:
		patterns = "get_lock"
	}
	for pattern := range strings.FieldsSeq(patterns) {
		if prefix, isPrefix := strings.CutSuffix(pattern, "*"); function == pattern || isPrefix && strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}

// validateSyntax uses the lineage parser to confirm that normalized is exactly one query.
func validateSyntax(normalized string, dialect lineage.Dialect) error {
	statements := lineage.Parse(normalized, lineage.Options{Dialect: dialect}).Statements
	for _, statement := range statements {
		for _, issue := range statement.Issues {
			if issue.Kind == lineage.SyntaxError {
				return &ValidationError{Line: issue.Line, Reason: "this does not parse as a query: " + issue.Reason}
			}
		}
		if statement.Kind != lineage.QueryStatement || len(statement.Writes) > 0 {
			return &ValidationError{Line: statement.Line, Reason: "this statement writes; only read-only queries are allowed"}
		}
	}
	if len(statements) != 1 {
		return &ValidationError{Reason: "this does not parse as one query"}
	}
	return nil
}
