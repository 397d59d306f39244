package transfer

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"riffle/importer/connection"
	"riffle/model"
)

// parseTargetName returns the database, schema and table name in text, case-folded as engine stores them. The first two
// may be empty.
func parseTargetName(engine connection.Kind, text string) (parts [3]string, err error) {
	name, err := model.Platform(engine).ParseName(text)
	if err != nil {
		return parts, err
	}
	if len(name) > 3 || len(name) == 3 && !isPostgres(engine) {
		return parts, fmt.Errorf("the target %q has too many parts", text)
	}
	for i, part := range name {
		if engine == connection.Redshift || engine == connection.Postgres && !part.IsQuoted {
			part.Text = toLowerASCII(part.Text)
		}
		if err := validateIdentifier(engine, part.Text); err != nil {
			return parts, err
		}
		parts[3-len(name)+i] = part.Text
	}
	return parts, nil
}

// toLowerASCII lowercases only ASCII letters, as the servers do for identifiers.
func toLowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

func getMaxIdentifierLength(engine connection.Kind) int {
	switch engine {
	case connection.Postgres:
		return 63
	case connection.MySQL:
		return 64
	case connection.Redshift:
		return 127
	}
	return 1 << 16
}

// validateIdentifier rejects a name that is empty, contains NUL, or that engine would truncate.
func validateIdentifier(engine connection.Kind, name string) error {
	length, unit := len(name), "bytes"
	if engine == connection.MySQL {
		length, unit = utf8.RuneCountInString(name), "characters"
	}
	switch {
	case name == "" || strings.Contains(name, "\x00"):
		return fmt.Errorf("invalid identifier %q", name)
	case length > getMaxIdentifierLength(engine):
		return fmt.Errorf("the name %q is longer than the %d %s that %s allows", name, getMaxIdentifierLength(engine), unit, engine)
	}
	return nil
}

// findColumn returns the index of the column called name, or else of the only case-insensitive match, or -1.
func findColumn(columns []column, name string) int {
	if i := slices.IndexFunc(columns, func(c column) bool { return c.name == name }); i >= 0 {
		return i
	}
	matchesIgnoringCase := func(c column) bool { return strings.EqualFold(c.name, name) }
	if i := slices.IndexFunc(columns, matchesIgnoringCase); i >= 0 && !slices.ContainsFunc(columns[i+1:], matchesIgnoringCase) {
		return i
	}
	return -1
}

func formatColumnList(engine connection.Kind, columns []column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = engine.QuoteName(c.name)
	}
	return strings.Join(names, ", ")
}

// quoteLiteral returns text as a string literal for a server that treats backslash as an escape.
func quoteLiteral(text string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
}
