package model

import (
	"strings"
	"unicode"
)

// IsSameType reports whether a and b name the same column type on the platform.
func (p Platform) IsSameType(a, b string) bool {
	return strings.EqualFold(a, b) || p.normalizeType(a) == p.normalizeType(b)
}

// normalizeType returns name with every type word, in nested types too, replaced by its canonical synonym.
func (p Platform) normalizeType(name string) string {
	name = strings.Join(strings.Fields(strings.ToLower(name)), " ")
	for _, phrase := range [...][2]string{
		{"character varying", "varchar"}, {"char varying", "varchar"}, {"double precision", "double"},
		{" without time zone", ""}, {"timestamp with time zone", "timestamptz"}, {"time with time zone", "timetz"},
	} {
		name = strings.ReplaceAll(name, phrase[0], phrase[1])
	}
	var normalized strings.Builder
	for name != "" {
		end := strings.IndexFunc(name+" ", func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if end == 0 {
			end = 1
		}
		if word := name[:end]; word != " " {
			normalized.WriteString(p.normalizeTypeWord(word) + " ")
		}
		name = name[end:]
	}
	return p.removeDefaultSize(normalized.String())
}

func (p Platform) normalizeTypeWord(word string) string {
	if p == "clickhouse" && word == "int8" { // ClickHouse counts bits; other platforms count bytes
		return "tinyint"
	}
	switch word {
	case "text", "string":
		return "varchar"
	case "character", "bpchar":
		return "char"
	case "bool":
		return "boolean"
	case "int2", "int16", "short":
		return p.normalizeIntegerType("smallint")
	case "integer", "int4", "int32":
		return p.normalizeIntegerType("int")
	case "int8", "int64", "long":
		return p.normalizeIntegerType("bigint")
	case "tinyint", "smallint", "int", "bigint":
		return p.normalizeIntegerType(word)
	case "numeric", "number", "dec":
		return "decimal"
	case "float8", "float64":
		return "double"
	case "float4", "float32":
		return "real"
	case "float":
		if p == "mysql" || p == "duckdb" || p == "clickhouse" || p.Family() == "hive" {
			return "real"
		}
		return "double"
	case "timestamp_ntz":
		if p == "snowflake" {
			return "timestamp"
		}
	case "timestamp_tz":
		return "timestamptz"
	case "record":
		return "struct"
	}
	return word
}

// normalizeIntegerType returns the canonical type for the integer type name. Snowflake and BigQuery each have only one.
func (p Platform) normalizeIntegerType(name string) string {
	switch p {
	case "snowflake":
		return "decimal"
	case "bigquery":
		return "bigint"
	}
	return name
}

// removeDefaultSize removes from normalized a size or precision that is the platform's default.
func (p Platform) removeDefaultSize(normalized string) string {
	name, size, _ := strings.Cut(normalized, "( ")
	_, rest, _ := strings.Cut(size, ") ")
	switch {
	case p == "snowflake" && (normalized == "varchar ( 16777216 ) " || normalized == "decimal ( 38 , 0 ) " ||
		strings.HasPrefix(name, "time") && size == "9 ) "):
		return name
	case p == "mysql" && strings.HasSuffix(name, "int "): // the size of a MySQL integer is only a display width
		return name + rest
	}
	return normalized
}
