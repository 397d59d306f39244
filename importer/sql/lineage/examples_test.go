package lineage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"riffle/importer/sql/lineage"
)

// lineageExample is an entry of testdata/*.txt: SQL, then "=>" and the expected result of formatLineage. The lines
// "dialects: …" and "columns: …" apply to the entries after them; "-" is the lenient dialect.
type lineageExample struct {
	file     string
	line     int
	dialects []string
	columns  string
	sql      string
	expected string
}

func loadExamples(t testing.TB) []lineageExample {
	files, _ := filepath.Glob("testdata/*.txt")
	var all []lineageExample
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		next := lineageExample{file: file}
		for line := range strings.Lines(strings.ReplaceAll(string(text), "\r\n", "\n")) {
			next.line++
			switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
			case "dialects:":
				next.dialects = strings.Fields(strings.ReplaceAll(rest, "-", "lenient"))
				if rest == "all" {
					next.dialects = append(lineage.ListDialectNames(), "lenient")
				}
			case "columns:":
				next.columns = rest
			case "=>":
				next.expected = rest
				all = append(all, next)
				next.sql = ""
			default:
				next.sql += line
			}
		}
	}
	if len(all) == 0 {
		t.Fatal("no examples")
	}
	return all
}

func TestExamplesGiveExpectedLineage(t *testing.T) {
	for _, e := range loadExamples(t) {
		for _, name := range e.dialects {
			script := lineage.Parse(e.sql, lineage.Options{Dialect: mustParseDialect(t, name), Columns: parseCatalog(e.columns)})
			if got := formatLineage(script); got != e.expected {
				t.Errorf("%s:%d: %s: %s\n     got %s\nexpected %s\n%v", e.file, e.line, name, strings.TrimSpace(e.sql), got, e.expected, script.Issues)
			}
		}
	}
}
