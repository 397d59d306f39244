package writeback

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"riffle/importer/connection"
)

func buildSetupStatements(kind connection.Kind) []string {
	switch kind {
	case connection.Postgres:
		return []string{"SET client_encoding = 'UTF8'"}
	case connection.MySQL: // strict mode makes overlong text an error instead of truncating it
		return []string{"SET NAMES utf8mb4", "SET SESSION sql_mode = 'STRICT_ALL_TABLES'"}
	}
	return []string{}
}

// quoteLiteral returns text as a single-line string literal. Quotes are doubled, so the literal ends at the same
// position whether or not the session treats backslash as an escape.
func quoteLiteral(kind connection.Kind, text string) string {
	if kind == connection.SQLite {
		return "'" + strings.NewReplacer("'", "''", "\n", "'||char(10)||'", "\r", "'||char(13)||'", "\t", "'||char(9)||'").Replace(text) + "'"
	}
	quoted := "'" + strings.NewReplacer("'", "''", `\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(text) + "'"
	if kind == connection.Postgres && strings.Contains(quoted, `\`) {
		return "E" + quoted
	}
	return quoted
}

// checkLength returns an error if text has more than limit characters. A limit of 0 is unlimited.
func checkLength(limit int, text string) error {
	if length := utf8.RuneCountInString(text); limit > 0 && length > limit {
		return fmt.Errorf("the description has %d characters, and the database limit is %d", length, limit)
	}
	return nil
}
