package lineage_test

import (
	"fmt"
	"strings"
	"testing"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

func analyzeStatements(dialect lineage.Dialect, sql string) []lineage.Statement {
	return lineage.NewSession(lineage.Options{Dialect: dialect}).Analyze(sql)
}

func joinFormatted[T any](values []T, text func(T) string) string {
	var texts []string
	for _, value := range values {
		texts = append(texts, text(value))
	}
	return strings.Join(texts, " ")
}

func formatColumn(c lineage.Column) string { return formatTable(c.Table) + "." + c.Name }

func assertEqual(t *testing.T, label, got, expected string) {
	t.Helper()
	if got != expected {
		t.Errorf("%s:\n     got %s\nexpected %s", label, got, expected)
	}
}

func TestStatementKindsAndWriteOps(t *testing.T) {
	for sql, expected := range map[string]string{
		"SELECT 1 FROM a":                        "query [a] []",
		"INSERT INTO t SELECT 1 FROM a":          "write [a] [insert t]",
		"INSERT OVERWRITE TABLE t SELECT 1":      "write [] [overwrite t]",
		"UPDATE t SET a = b":                     "write [] [update t]",
		"DELETE FROM t USING a":                  "write [a] [delete t]",
		"MERGE INTO t USING a ON true":           "write [a] [merge t]",
		"TRUNCATE t, u":                          "write [] [truncate t truncate u]",
		"CREATE VIEW t AS SELECT 1 FROM a":       "write [a] [create t]",
		"CREATE TEMP TABLE t AS SELECT 1 FROM a": "write [a] []",
		"CREATE TABLE t (a int)":                 "ddl [] [create t]",
		"CREATE TABLE t (LIKE a)":                "ddl [] [create t]",
		"DROP VIEW t":                            "ddl [] []",
		"COPY a TO STDOUT":                       "query [a] []",
		"SET x = (SELECT 1 FROM a)":              "other [a] []",
		"DESCRIBE a":                             "other [] []",
		"CREATE INDEX i ON a (x)":                "other [] []",
		"SELEKT 1 FROM a":                        "unparsed [] []",
	} {
		s := analyzeStatements(lineage.LenientDialect, sql)[0]
		writes := joinFormatted(s.Writes, func(w lineage.WriteTarget) string { return string(w.Op) + " " + formatTable(w.Table) })
		assertEqual(t, sql, fmt.Sprintf("%s [%s] [%s]", s.Kind, joinFormatted(s.Reads, formatTable), writes), expected)
	}
}

func TestStatementsReportLineAndText(t *testing.T) {
	sql := "\ufeff-- first\r\nSELECT 1;\r\n\r\nSELECT x\r\nFROM a b c JOIN d;;\nDO $$ BEGIN\n  DELETE FROM t;\nEND $$"
	statements := analyzeStatements(lineage.Postgres, sql)
	assertEqual(t, "lines", joinFormatted(statements, func(s lineage.Statement) string { return fmt.Sprint(s.Line) }), "2 4 6 7")
	assertEqual(t, "text", statements[3].Text, "DELETE FROM t")
	assertEqual(t, "issue", fmt.Sprint(statements[1].Issues), `[{5 unparsed unexpected "c"}]`)
}

func TestStatementsReportRoutineNames(t *testing.T) {
	statements := analyzeStatements(lineage.BigQuery, "CREATE PROCEDURE port.p() BEGIN TRUNCATE TABLE t; END; TRUNCATE TABLE u")
	assertEqual(t, "routines", joinFormatted(statements[1:], func(s lineage.Statement) string { return fmt.Sprint(s.Routine) }), "[{port false} {p false}] []")
}

func TestQueriesReportOutputColumns(t *testing.T) {
	result := analyzeStatements(lineage.Trino, "SELECT a.x + b.y AS s, 1 AS one, z, count(*), b.* FROM a, b")[0].Result
	got := joinFormatted(result.Columns, func(o lineage.OutputColumn) string {
		return fmt.Sprintf("%s[%s]%t", o.Name, joinFormatted(o.Sources, formatColumn), o.IsComplete)
	})
	assertEqual(t, "outputs", got, "s[a.x b.y]true one[]true z[]false _col3[]true *[b.*]false")
	if result.IsComplete {
		t.Error("the result is complete")
	}
}

func TestColumnsReadAndJoins(t *testing.T) {
	s := analyzeStatements(lineage.LenientDialect, `WITH w AS (SELECT id, unused FROM trips)
		SELECT b.name FROM w JOIN boats b ON w.id = b.trip AND b.x = b.y AND b.n = w.id + 1
		JOIN boats tug ON tug.id = b.tug, docks d WHERE d.id = b.dock`)[0]
	assertEqual(t, "columns", joinFormatted(s.Columns, formatColumn),
		"trips.id trips.unused boats.trip boats.x boats.y boats.n boats.id boats.tug boats.name docks.id boats.dock")
	assertEqual(t, "joins", joinFormatted(s.Joins, func(j lineage.JoinCondition) string { return formatColumn(j.Left) + "=" + formatColumn(j.Right) }),
		"boats.dock=docks.id boats.id=boats.tug boats.trip=trips.id")
}

func TestDropsAndRenamesAreReported(t *testing.T) {
	script := lineage.Parse(`DROP TABLE a, t; CREATE TABLE t (x int); ALTER TABLE port.b RENAME TO c; ALTER TABLE d SWAP WITH e;
		CREATE TABLE w (x int); DROP TABLE w`, lineage.Options{})
	assertEqual(t, "drops", joinFormatted(script.Drops, formatTable), "a")
	assertEqual(t, "targets", joinFormatted(script.Targets, func(w lineage.WriteTarget) string { return formatTable(w.Table) }), "t")
	assertEqual(t, "renames", joinFormatted(script.Renames, func(r lineage.TableRename) string {
		return fmt.Sprint(formatTable(r.From), ">", formatTable(r.To), ":", r.IsSwap)
	}),
		"port.b>port.c:false d>e:true")
}

func TestDefaultDatabaseAndSchema(t *testing.T) {
	database, schema := model.NamePart{Text: "sea"}, model.NamePart{Text: "port"}
	for expected, options := range map[string]lineage.Options{
		"sea.port.a sea.quay.b":   {Dialect: lineage.Snowflake, Database: database, Schema: schema},
		"sea.public.a sea.quay.b": {Dialect: lineage.Postgres, Database: database},
		"a sea.quay.b":            {Dialect: lineage.BigQuery, Database: database},
		"sea.a quay.b":            {Dialect: lineage.MySQL, Database: database},
	} {
		assertEqual(t, options.Dialect.String(), joinFormatted(lineage.Parse("SELECT 1 FROM a, quay.b", options).Sources, formatTable), expected)
	}
	script := lineage.Parse("SET search_path = port, quay; SELECT 1 FROM a, b", lineage.Options{Columns: parseCatalog("quay.b(x)")})
	assertEqual(t, "search path", joinFormatted(script.Sources, formatTable), "port.a quay.b")
}

func TestCaseFoldingFollowsDialect(t *testing.T) {
	for dialect, expected := range map[lineage.Dialect]string{
		lineage.Snowflake: `boats "boats"`, lineage.Postgres: `boats "BOATS"`, lineage.DuckDB: "boats", lineage.ClickHouse: "Boats BOATS boats",
	} {
		sources := lineage.Parse(`SELECT 1 FROM Boats a, "BOATS" b, "boats" c`, lineage.Options{Dialect: dialect}).Sources
		assertEqual(t, dialect.String(), joinFormatted(sources, dialect.FormatTable), expected)
	}
}

func TestParseDialectNames(t *testing.T) {
	for name, expected := range map[string]lineage.Dialect{
		"": lineage.LenientDialect, "Databricks": lineage.Spark, "ATHENA": lineage.Trino, "SQL Server": lineage.TSQL,
		"mariadb": lineage.MySQL, " PostgreSQL ": lineage.Postgres,
	} {
		assertEqual(t, name, mustParseDialect(t, name).String(), expected.String())
	}
	if _, err := lineage.ParseDialect("cobol"); err == nil || !strings.Contains(err.Error(), "bigquery, clickhouse") {
		t.Errorf("got %v", err)
	}
}

func TestRedactLiterals(t *testing.T) {
	for sql, expected := range map[string]string{
		"SELECT a,\n  'secret' -- secret\nFROM t WHERE n = -1.5e3 /* secret */": "SELECT a, ? FROM t WHERE n = -?",
		"SELECT 1 FROM t WHERE a IN (1, 2, 'x') AND b IN (3, c)":                "SELECT ? FROM t WHERE a IN (?) AND b IN (?, c)",
		"SELECT f(a, 7) FROM t GROUP BY 1, f(a, 7), 2 LIMIT 5, 6":               "SELECT f(a, ?) FROM t GROUP BY 1, f(a, ?), 2 LIMIT ?, ?",
		"CREATE USER u IDENTIFIED BY 123 PASSWORD $x$secret$x$, E'se\\'cret'":   "CREATE USER u IDENTIFIED BY ? PASSWORD ?, ?",
		"SELECT {{ f('secret') }} FROM {{ ref('t') }} WHERE a = 'never closed":  "SELECT {{ ? }} FROM {{ ref('t') }} WHERE a = ?",
	} {
		assertEqual(t, sql, lineage.RedactLiterals(sql, lineage.LenientDialect), expected)
	}
	assertEqual(t, "double quotes", lineage.RedactLiterals(`SELECT "secret", `+"`a`", lineage.MySQL), "SELECT ?, `a`")
}

func TestSessionsAreIsolated(t *testing.T) {
	options := lineage.Options{Dialect: lineage.DuckDB}
	a, b := lineage.NewSession(options), lineage.NewSession(options)
	for _, step := range []struct {
		session       *lineage.Session
		sql, expected string
	}{
		{b, "SELECT x FROM w WHERE y = 1", "w"},
		{a, "CREATE TEMP TABLE w AS SELECT * FROM boats", "boats"},
		{a, "SELECT x FROM w WHERE y = 2", "boats"},
		{b, "SELECT x FROM w WHERE y = 3", "w"},
		{b, "USE port", ""},
		{b, "SELECT x FROM w WHERE y = 4", "port.w"},
		{b, "SELECT x FROM 'a.csv'", "a.csv"},
		{b, "SELECT x FROM 'b.csv'", "b.csv"},
	} {
		s := step.session.Analyze(step.sql)[0]
		assertEqual(t, step.sql, joinFormatted(s.Reads, formatTable), step.expected)
		assertEqual(t, "text", s.Text, step.sql)
	}
}
