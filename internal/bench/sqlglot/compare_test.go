package sqlglot

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"riffle/importer/sql/lineage"
	"riffle/model"
)

var (
	oraclePath              = flag.String("oracle", "", "the output of oracle.py")
	shouldListDisagreements = flag.Bool("disagreements", false, "list each disagreement")
)

// oracleRecord is a dbt model with sqlglot's result for it.
type oracleRecord struct {
	ID, Dialect, SQL string
	Columns          map[string][]string // from catalog.json, by table
	Declared, Tables []string
	Outputs          map[string][]string
	Error            string
	Seconds          float64
}

func readOracle(t testing.TB) []oracleRecord {
	if *oraclePath == "" {
		t.Skip("needs -oracle FILE, written by oracle.py")
	}
	file, err := os.Open(*oraclePath)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var records []oracleRecord
	for decoder := json.NewDecoder(file); decoder.More(); {
		var s oracleRecord
		if err := decoder.Decode(&s); err != nil {
			t.Fatal(err)
		}
		records = append(records, s)
	}
	return records
}

func formatTableName(name model.TableName) string {
	parts := make([]string, len(name))
	for i, part := range name {
		parts[i] = part.Text
	}
	return strings.ToLower(strings.Join(parts, "."))
}

func (r *oracleRecord) parse(t testing.TB) lineage.Script {
	dialect, err := lineage.ParseDialect(r.Dialect)
	if err != nil {
		t.Fatal(err)
	}
	columns := func(name model.TableName) []string { return r.Columns[formatTableName(name)] }
	return lineage.Parse(r.SQL, lineage.Options{Dialect: dialect, Columns: columns})
}

func logDisagreement(t *testing.T, format string, args ...any) {
	t.Helper()
	if *shouldListDisagreements {
		t.Logf(format, args...)
	}
}

func TestTablesMatchOracle(t *testing.T) {
	records, matchCount := readOracle(t), 0
	for _, s := range records {
		script := s.parse(t)
		var tables []string
		for _, table := range script.Sources {
			tables = append(tables, formatTableName(table.Name))
		}
		slices.Sort(tables)
		if script.Result != nil && (slices.Equal(tables, s.Declared) || slices.Equal(tables, s.Tables)) {
			matchCount++
		} else {
			logDisagreement(t, "%s: tables %v, sqlglot %v, dbt %v %v", s.ID, tables, s.Tables, s.Declared, script.Issues)
		}
	}
	t.Logf("%d of %d models have the tables that dbt declares or sqlglot finds", matchCount, len(records))
	if matchCount*1000 < len(records)*995 {
		t.Error("agreement with the oracle is below 99.5%")
	}
}

func TestOracleColumnsAreResolved(t *testing.T) {
	var total, resolved, compared, matchCount, failures int
	for _, s := range readOracle(t) {
		script := s.parse(t)
		if s.Error != "" {
			failures++
			logDisagreement(t, "%s: sqlglot fails: %s", s.ID, s.Error)
		}
		if script.Result == nil {
			continue
		}
		for _, output := range script.Result.Columns {
			total++
			if output.IsComplete {
				resolved++
			} else {
				logDisagreement(t, "%s: %s is unresolved: %v", s.ID, output.Name, script.Issues)
			}
			sqlglotSources, ok := s.Outputs[strings.ToLower(output.Name)]
			compared++
			if ok && slices.Equal(listSourceColumns(output), sqlglotSources) {
				matchCount++
			} else if s.Error == "" {
				logDisagreement(t, "%s: %s is from %v, sqlglot %v (found: %t)", s.ID, output.Name, listSourceColumns(output), sqlglotSources, ok)
			}
		}
	}
	t.Logf("%d of %d output columns resolve; sqlglot agrees on %d of %d, and fails on %d models", resolved, total, matchCount, compared, failures)
	if resolved*100 < total*98 {
		t.Error("under 98% resolve")
	}
}

func listSourceColumns(output lineage.OutputColumn) []string {
	var names []string
	for _, source := range output.Sources {
		names = append(names, formatTableName(source.Table.Name)+"."+strings.ToLower(source.Name))
	}
	slices.Sort(names)
	return names
}

// BenchmarkParseOracleQueries resolves every column of every model that sqlglot can parse, on one core.
func BenchmarkParseOracleQueries(b *testing.B) {
	records := slices.DeleteFunc(readOracle(b), func(s oracleRecord) bool { return s.Error != "" })
	var sqlglotSeconds float64
	for _, s := range records {
		sqlglotSeconds += s.Seconds
	}
	b.ReportAllocs()
	for b.Loop() {
		for i := range records {
			records[i].parse(b)
		}
	}
	seconds := b.Elapsed().Seconds() / float64(b.N)
	b.ReportMetric(float64(len(records))/seconds, "statements/s")
	b.ReportMetric(float64(len(records))/sqlglotSeconds, "sqlglot-statements/s")
	b.ReportMetric(sqlglotSeconds/seconds, "times-sqlglot")
}
