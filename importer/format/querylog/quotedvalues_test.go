package querylog

import (
	"testing"

	"riffle/importer/sql/lineage"
)

func TestBlankQuotedValues(t *testing.T) {
	for sql, expected := range map[string]string{
		`SELECT "Fee" FROM t WHERE a = "t"."b"`:         `SELECT "Fee" FROM t WHERE a = "t"."b"`,
		`SELECT 'a = "b"' /* = "c" */`:                  `SELECT 'a = "b"' /* = "c" */`,
		`SELECT f("a@b.org", "2027") WHERE a <> "x\"y"`: `SELECT f('', '') WHERE a <> ''`,
		`WHERE a BETWEEN "x" AND "y" AND "b"`:           `WHERE a BETWEEN '' AND '' AND "b"`,
		`VALUES ("a", -1), ("b", NULL) RETURNING "c"`:   `VALUES ('', -1), ('', NULL) RETURNING "c"`,
		`WHERE a = 'c:\' AND b = "x"`:                   `WHERE a = 'c:\' AND b = ''`,
		`DO $b$ UPDATE t SET a = "x" $b$`:               `DO $b$ UPDATE t SET a = '' $b$`,
		`SELECT $$"$$, "", "`:                           `SELECT $$"$$, "", "`,
	} {
		if got := blankQuotedValues(sql, lineage.LenientDialect); got != expected {
			t.Errorf("%s: got %s, expected %s", sql, got, expected)
		}
	}
}
