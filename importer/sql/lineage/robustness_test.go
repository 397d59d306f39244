package lineage_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/syntax"
)

const dialectCount = int(lineage.SQLite) + 1

// assertInvariants checks properties that hold for any sql: every edge goes from a table read to a table written, every
// incomplete edge has an issue, and an unparsed statement has no lineage.
func assertInvariants(t *testing.T, sql string, dialect lineage.Dialect) {
	defer func() {
		if recovered := recover(); recovered != nil {
			t.Errorf("%s: %q", dialect, sql)
			panic(recovered)
		}
	}()
	script := lineage.Parse(sql, lineage.Options{Dialect: dialect, Columns: parseCatalog("t(a b) s(x y id) b(id y)")})
	for _, s := range script.Statements {
		if s.Kind == lineage.UnparsedStatement && (s.Issues == nil || s.Reads != nil || s.Writes != nil) {
			t.Errorf("%s: %q: unparsed, with %+v", dialect, sql, s)
		}
		for _, edge := range s.Edges {
			read := slices.ContainsFunc(s.Reads, func(table lineage.Table) bool { return formatTable(table) == formatTable(edge.From) })
			writtenName := slices.ContainsFunc(s.Writes, func(w lineage.WriteTarget) bool { return formatTable(w.Table) == formatTable(edge.To) })
			if !edge.IsComplete && edge.From.Kind == lineage.StoredTable && s.Issues == nil {
				t.Errorf("%s: %q: incomplete without a reason", dialect, sql)
			}
			if !read || !writtenName {
				t.Errorf("%s: %q: unexpected edge %+v", dialect, sql, edge)
			}
		}
	}
	lineage.RedactLiterals(sql, dialect)
}

func FuzzParse(f *testing.F) {
	for _, e := range loadExamples(f) {
		f.Add(e.sql, uint8(mustParseDialect(f, e.dialects[0])))
	}
	f.Fuzz(func(t *testing.T, sql string, d uint8) {
		assertInvariants(t, sql, lineage.Dialect(int(d)%dialectCount))
	})
}

// TestMutatedSQLKeepsInvariants deletes, inserts and replaces random tokens of the examples.
func TestMutatedSQLKeepsInvariants(t *testing.T) {
	tokenPattern := regexp.MustCompile(`\w+\s*|\W\s*`)
	var texts [][]string
	all := loadExamples(t)
	for _, e := range all {
		texts = append(texts, tokenPattern.FindAllString(e.sql, -1))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		exampleIndex := random.IntN(len(all))
		words, d := slices.Clone(texts[exampleIndex]), mustParseDialect(t, all[exampleIndex].dialects[random.IntN(len(all[exampleIndex].dialects))])
		for range 1 + random.IntN(3) {
			other := texts[random.IntN(len(texts))]
			from, insertIndex := random.IntN(len(other)), random.IntN(len(words)+1)
			end := min(insertIndex+[]int{0, 1, 2, len(words)}[random.IntN(4)], len(words))
			words = slices.Replace(words, insertIndex, end, other[from:min(from+random.IntN(4), len(other))]...)
		}
		assertInvariants(t, strings.Join(words, ""), d)
	}
}

// TestFormattingDoesNotChangeLineage varies the comments, white space, line endings and letter case of the examples.
func TestFormattingDoesNotChangeLineage(t *testing.T) {
	for _, e := range loadExamples(t) {
		if strings.ContainsAny(e.sql, "{$'`\"[#\\@<%") || strings.Contains(e.sql, "--") || strings.Contains(e.sql, "//") {
			continue
		}
		options := lineage.Options{Dialect: mustParseDialect(t, e.dialects[0]), Columns: parseCatalog(e.columns)}
		for _, sql := range []string{
			strings.ToLower(e.sql), strings.ToUpper(e.sql), strings.ReplaceAll(e.sql, "\n", "\r\n"),
			strings.ReplaceAll(e.sql, " ", " /* FROM wrecks; */\t"), strings.ReplaceAll(e.sql, " ", "\u00a0"),
		} {
			assertEqual(t, sql, formatLineage(lineage.Parse(sql, options)), e.expected)
		}
	}
}

func TestNestingLimitIsEnforced(t *testing.T) {
	for _, pair := range [][2]string{
		{"(", ")"}, {"f(", ")"}, {"[", "]"}, {"CASE WHEN ", " THEN 1 END"}, {"(SELECT ", ")"}, {"INTERVAL ", " DAY"},
		{"(WITH w AS (SELECT ", ") SELECT 1)"}, {"(SELECT * REPLACE (", " AS a) FROM t)"}, {"(SELECT 1 FROM (t JOIN u ON ", "))"},
	} {
		analyzeNested := func(n int) lineage.Statement {
			return analyzeStatements(lineage.DuckDB, "SELECT "+strings.Repeat(pair[0], n)+"a"+strings.Repeat(pair[1], n)+" FROM t")[0]
		}
		if s := analyzeNested(200); s.Kind != lineage.QueryStatement {
			t.Errorf("200 nested levels of %s: %v", pair[0], s.Issues)
		}
		if s := analyzeNested(20 * syntax.MaxDepth); s.Kind != lineage.UnparsedStatement || !strings.Contains(s.Issues[0].Reason, "nested more than 1000") {
			t.Errorf("excessive nesting of %s: %s %v", pair[0], s.Kind, s.Issues)
		}
	}
}

func TestExponentialGrowthIsRejected(t *testing.T) {
	wideQuery := "WITH c0 AS (SELECT 1 AS a)" + repeatFormat(17, ", c%[2]d AS (SELECT *, * FROM c%[1]d)")
	buildChain := func(step string) string {
		return wideQuery + ", d0 AS (SELECT * FROM c17)" + repeatFormat(200, ", d%[2]d AS ("+step+")") + " SELECT 1"
	}
	for _, sql := range []string{
		buildChain("SELECT *, * FROM d%[1]d"), buildChain("SELECT * FROM d%[1]d x, d%[1]d y"), buildChain("SELECT * FROM d%[1]d, u"),
		buildChain("SELECT * EXCEPT (z) FROM d%[1]d"), buildChain("SELECT * FROM d%[1]d ORDER BY 1"), buildChain("SELECT * FROM d%[1]d UNION SELECT * FROM d%[1]d"),
		"CREATE TEMP TABLE u AS WITH s AS (SELECT 1" + repeatFormat(3000, " + c%[1]d") + " AS a FROM t) SELECT a" + strings.Repeat(", a", 3000) + " FROM s",
	} {
		var s lineage.Statement
		if size := importertest.MeasureAllocation(func() { s = analyzeStatements(lineage.LenientDialect, sql)[0] }); s.Kind != lineage.UnparsedStatement || size > 600<<20 {
			t.Errorf("…%s: a %s, in %d MiB", sql[len(sql)-60:], s.Kind, size>>20)
		}
	}
}

func TestManyAlterationsAreResolved(t *testing.T) {
	const step = "ALTER TABLE t ADD COLUMN n%[1]d int; ALTER TABLE t RENAME COLUMN n%[1]d TO m%[1]d; ALTER TABLE t ADD x int; ALTER TABLE t DROP COLUMN x;"
	for _, start := range []string{
		"CREATE TABLE t (a int);", "CREATE TEMP TABLE t (a int);", "CREATE TEMP TABLE t AS SELECT * FROM u;", "SET search_path = p, q; CREATE TABLE t (a int);",
	} {
		importertest.ExpectLinearAllocation(t, start, func(n int) {
			columns := lineage.Parse(start+repeatFormat(n, step)+"SELECT * FROM t", lineage.Options{Dialect: lineage.Postgres}).Result.Columns
			if len(columns) != n+1 || columns[n].Name != fmt.Sprint("m", n-1) {
				t.Errorf("%s: %d columns, the last %v", start, len(columns), columns[len(columns)-1])
			}
		})
	}
}

func TestAlteringUnknownColumns(t *testing.T) {
	const start, end = "CREATE TEMP TABLE t AS SELECT * FROM ", "; ALTER TABLE t RENAME COLUMN a TO b; ALTER TABLE t RENAME COLUMN b TO c; SELECT c FROM t"
	if r := lineage.Parse(start+"u"+end, lineage.Options{}).Result; !r.IsComplete || r.Columns[0].Sources[0].Name != "a" {
		t.Errorf("of one table: %+v", r)
	}
	if script := lineage.Parse(start+"u, v"+end, lineage.Options{}); script.Result.IsComplete || script.Issues == nil || len(script.Result.Edges) != 2 {
		t.Errorf("of two tables: %+v", script.Result)
	}
}

// repeatFormat formats i and i+1 for each i below n.
func repeatFormat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// newScriptGenerators returns a generator for each construct that can make SQL long. Each generates a script with n
// repetitions.
func newScriptGenerators() map[string]func(n int) string {
	return map[string]func(int) string{
		"chained CTEs": func(n int) string {
			return "WITH c0 AS (SELECT a, b FROM t)" +
				repeatFormat(n, ", c%[2]d AS (SELECT c.a + u.x AS a, b FROM c%[1]d c JOIN u%[1]d u ON u.k = c.a)") + fmt.Sprintf(" SELECT a, b FROM c%d", n)
		},
		"chained stars": func(n int) string {
			return "WITH c0 AS (SELECT * FROM t)" + repeatFormat(n, ", c%[2]d AS (SELECT * FROM c%[1]d WHERE k%[1]d > 0)") + fmt.Sprintf(" SELECT a FROM c%d", n)
		},
		"columns": func(n int) string {
			return "CREATE TABLE u AS SELECT a" + repeatFormat(n, ", c%d + 1 AS d%d") + " FROM t"
		},
		"insert": func(n int) string {
			return "INSERT INTO u (a" + repeatFormat(n, ", d%[1]d") + ") SELECT a" + repeatFormat(n, ", c%[1]d") + " FROM t"
		},
		"sum":     func(n int) string { return "SELECT a" + repeatFormat(n, " + c%d * %d") + " AS s FROM t" },
		"in list": func(n int) string { return "SELECT a FROM t WHERE b IN (0" + repeatFormat(n, ", %d, '%d'") + ")" },
		"values":  func(n int) string { return "INSERT INTO t (a, b) VALUES (0, '')" + repeatFormat(n, ", (%d, 'row %d')") },
		"case": func(n int) string {
			return "SELECT CASE" + repeatFormat(n, " WHEN a = %d THEN b + %d") + " END AS c FROM t"
		},
		"unions": func(n int) string { return "SELECT a, b FROM t" + repeatFormat(n, " UNION ALL SELECT a, %d FROM t%d") },
		"stars":  func(n int) string { return "SELECT * FROM t" + repeatFormat(n, " UNION ALL SELECT * FROM t%[1]d") },
		"joins": func(n int) string {
			return "SELECT t0.a FROM t0" + repeatFormat(n, " JOIN t%[2]d ON t%[2]d.k = t%[1]d.k")
		},
		"script": func(n int) string { return repeatFormat(n, "CREATE TABLE t%[2]d AS SELECT a FROM t%[1]d;\n") },
		"temporary": func(n int) string {
			return repeatFormat(n, "CREATE TEMP TABLE t%[2]d AS SELECT a FROM t%[1]d;\n") + fmt.Sprintf("SELECT a FROM t%d", n)
		},
	}
}

func TestLongScriptsAreParsed(t *testing.T) {
	for name, generate := range newScriptGenerators() {
		for _, issue := range lineage.Parse(generate(3000), lineage.Options{}).Issues {
			if issue.Kind != lineage.UnresolvedColumn {
				t.Errorf("%s: %v", name, issue)
			}
		}
	}
	sql := "WITH c0 AS (SELECT a AS a0 FROM t)" + repeatFormat(1000, ", c%[2]d AS (SELECT *, a%[1]d + 1 AS a%[2]d FROM c%[1]d)") + " SELECT a1000 FROM c1000"
	assertEqual(t, "widening chain", formatLineage(lineage.Parse(sql, lineage.Options{})), "t > result: a>a1000")
}

// BenchmarkParseByScriptSize measures throughput from 100 kB to 10 MB. It stays constant if the analysis takes linear time.
func BenchmarkParseByScriptSize(b *testing.B) {
	for name, generate := range newScriptGenerators() {
		for _, size := range []int{100_000, 1_000_000, 10_000_000} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				sql := generate(size * 1000 / len(generate(1000)))
				b.SetBytes(int64(len(sql)))
				b.ReportAllocs()
				for b.Loop() {
					if s := lineage.Parse(sql, lineage.Options{}).Statements[0]; s.Kind == lineage.UnparsedStatement {
						b.Fatal(s.Issues)
					}
				}
			})
		}
	}
}

func BenchmarkLoggedQuery(b *testing.B) {
	const sql = "SELECT b.name, sum(t.km) AS km FROM port.trips t JOIN port.boats b ON b.id = t.boat " +
		"WHERE t.day >= '2027-01-01' AND b.kind IN (1, 2) GROUP BY 1"
	b.ReportAllocs()
	for b.Loop() {
		lineage.NewSession(lineage.Options{Dialect: lineage.Snowflake}).Analyze(sql)
	}
}
