package model

import "testing"

func TestIsSameTypeResolvesSynonyms(t *testing.T) {
	for _, c := range []struct {
		platform Platform
		a, b     string
		expected bool
	}{
		{"", "INTEGER", "int4", true},
		{"", "character varying(20)", "VARCHAR( 20 )", true},
		{"", "numeric(10, 2)", "DECIMAL(10,2)", true},
		{"", "timestamp without time zone", "TIMESTAMP", true},
		{"", "timestamp with time zone", "timestamptz", true},
		{"", "array<string>", "ARRAY<VARCHAR>", true},
		{"bigquery", "INTEGER", "INT64", true},
		{"snowflake", "NUMBER(38,0)", "int", true},
		{"snowflake", "TEXT", "varchar(16777216)", true},
		{"mysql", "int(11) unsigned", "integer unsigned", true},
		{"postgres", "float", "double precision", true},
		{"", "int", "bigint", false},
		{"", "varchar(20)", "varchar(10)", false},
		{"", "timestamp", "timestamptz", false},
		{"", "int", "int[]", false},
		{"clickhouse", "Int8", "Int64", false},
		{"duckdb", "float", "double", false},
		{"", "enum('é')", "enum('è')", false},
	} {
		if got := c.platform.IsSameType(c.a, c.b); got != c.expected {
			t.Errorf("%s: %q and %q: same is %v", c.platform, c.a, c.b, got)
		}
	}
}
