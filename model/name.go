package model

import (
	"fmt"
	"strings"
	"unicode"
)

// NamePart is one part of a qualified name, without its quotes.
type NamePart struct {
	Text     string
	IsQuoted bool
}

// TableName is a qualified name, such as database.schema.table.
type TableName []NamePart

// NewQuotedName returns a name whose parts are case-sensitive, as a database's catalog lists them. Empty parts are omitted.
func NewQuotedName(parts ...string) TableName { return newName(parts, true) }

// NewUnquotedName returns a name whose parts are unquoted, so that the platform folds their case. Empty parts are omitted.
func NewUnquotedName(parts ...string) TableName { return newName(parts, false) }

func newName(parts []string, quoted bool) TableName {
	name := make(TableName, 0, len(parts))
	for _, text := range parts {
		if text != "" {
			name = append(name, NamePart{text, quoted})
		}
	}
	return name
}

type caseRule uint8

const (
	caseSensitive caseRule = iota
	caseInsensitive
	unquotedFoldsUpper
	unquotedFoldsLower
)

func (p Platform) lookupCaseRule() caseRule {
	switch p.Family() {
	case "snowflake", "oracle", "db2", "exasol":
		return unquotedFoldsUpper
	case "postgres", "greenplum", "cockroachdb", "materialize", "risingwave":
		return unquotedFoldsLower
	case "redshift", "hive", "trino", "mssql", "synapse", "fabric", "duckdb", "sqlite", "teradata", "vertica":
		return caseInsensitive
	}
	return caseSensitive
}

// FoldCase returns part in the letter case in which the platform compares it. On a platform with unknown rules it is
// unchanged.
func (p Platform) FoldCase(part NamePart) string {
	switch rule := p.lookupCaseRule(); {
	case rule == caseInsensitive, rule == unquotedFoldsLower && !part.IsQuoted:
		return strings.ToLower(part.Text)
	case rule == unquotedFoldsUpper && !part.IsQuoted:
		return strings.ToUpper(part.Text)
	}
	return part.Text
}

// FormatName returns the canonical form of name, which is the same for all equivalent spellings on the platform: lower case
// where case is insignificant, with double quotes only where needed.
func (p Platform) FormatName(name TableName) string {
	var out strings.Builder
	rule := p.lookupCaseRule()
	for i, part := range name {
		if i > 0 {
			out.WriteByte('.')
		}
		text := p.FoldCase(part)
		unquoted := text
		if rule != caseSensitive {
			unquoted = strings.ToLower(text)
		}
		if isPlainIdentifier(unquoted) && p.FoldCase(NamePart{Text: unquoted}) == text {
			out.WriteString(unquoted)
		} else {
			out.WriteString(`"` + strings.ReplaceAll(text, `"`, `""`) + `"`)
		}
	}
	return out.String()
}

func isPlainIdentifier(text string) bool {
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$-*", r) {
			return false
		}
	}
	return text != ""
}

// ParseName parses a qualified SQL name, whose parts may be quoted with double quotes, backticks or brackets.
func (p Platform) ParseName(text string) (TableName, error) { return p.AppendName(nil, text) }

// AppendName is like ParseName, but appends the parts to name.
func (p Platform) AppendName(name TableName, text string) (TableName, error) {
	for rest := text; ; rest = rest[1:] {
		part, after, ok := cutNamePart(rest)
		spansParts := ok && p == "bigquery" && rest[0] == '`' // one pair of backticks may enclose several parts
		if !ok || after != "" && after[0] != '.' || spansParts && strings.Contains("."+part.Text+".", "..") {
			return nil, fmt.Errorf("%q is not a valid table name", text)
		}
		if spansParts {
			name = append(name, NewQuotedName(strings.Split(part.Text, ".")...)...)
		} else {
			name = append(name, part)
		}
		rest = after
		if rest == "" {
			return name, nil
		}
	}
}

func cutNamePart(text string) (part NamePart, rest string, ok bool) {
	if text == "" {
		return part, "", false
	}
	closingQuote := text[:1]
	switch text[0] {
	case '"', '`':
	case '[':
		closingQuote = "]"
	default:
		for end := range len(text) {
			switch text[end] {
			case '.':
				return NamePart{Text: text[:end]}, text[end:], end > 0
			case ' ', '\t', '\n', '"', '`', '\'', '(', '{', '/':
				return part, "", false
			}
		}
		return NamePart{Text: text}, "", true
	}
	for end := 1; end < len(text); end++ {
		if text[end] != closingQuote[0] {
			continue
		}
		if !strings.HasPrefix(text[end+1:], closingQuote) {
			unquoted := strings.ReplaceAll(text[1:end], closingQuote+closingQuote, closingQuote)
			return NamePart{unquoted, true}, text[end+1:], unquoted != ""
		}
		end++
	}
	return part, "", false
}

// LastNamePart returns the text after the last dot in name, without quotes. name need not be valid SQL.
func LastNamePart(name string) string {
	name = strings.TrimRight(name, "\"`]")
	return strings.TrimLeft(name[strings.LastIndexByte(name, '.')+1:], "\"`[")
}

// IsSameName reports whether, on this platform, the shorter of a and b equals the trailing parts of the longer.
func (p Platform) IsSameName(a, b TableName) bool {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if x, y := a[len(a)-i], b[len(b)-i]; x != y && p.FoldCase(x) != p.FoldCase(y) {
			return false
		}
	}
	return true
}
