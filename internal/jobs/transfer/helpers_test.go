package transfer

import (
	"database/sql"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer/connection"
)

const (
	day1 = "2024-02-29"
	day2 = "2024-03-01"
)

// testDatabase is a disposable database.
type testDatabase struct {
	*connection.Address
	db *sql.DB
}

// databaseURLs maps each address to its URL with credentials, for a subprocess.
var databaseURLs = map[*connection.Address]string{}

// fatalReporter is the subset of *testing.T that *rapid.T also implements.
type fatalReporter interface {
	Helper()
	Fatalf(format string, args ...any)
}

func parseAddress(t *testing.T, url string) *connection.Address {
	t.Helper()
	a, err := connection.Connection{URL: url}.ParseAddress(func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func newTestDatabase(t *testing.T, name, url string) testDatabase {
	t.Helper()
	a := parseAddress(t, url)
	a.Name, databaseURLs[a] = name, url
	db, err := a.OpenWriter(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return testDatabase{a, db}
}

func newSQLiteDatabase(t *testing.T) testDatabase {
	return newTestDatabase(t, "sqlite", "sqlite://"+filepath.Join(t.TempDir(), "w.db"))
}

func (d testDatabase) execStatements(t fatalReporter, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := d.db.Exec(statement); err != nil {
			t.Fatalf("%s: %s: %v", d.Name, statement, err)
		}
	}
}

// queryRows returns a query's rows, sorted, as "a|b c|d".
func (d testDatabase) queryRows(t fatalReporter, query string) string {
	t.Helper()
	rows, err := d.db.Query(query)
	if err != nil {
		t.Fatalf("%s: %s: %v", d.Name, query, err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	row, scanTargets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range row {
		scanTargets[i] = &row[i]
	}
	var lines []string
	for rows.Next() {
		if err := rows.Scan(scanTargets...); err != nil {
			t.Fatalf("%v", err)
		}
		lines = append(lines, joinFields(row))
	}
	if rows.Err() != nil {
		t.Fatalf("%s: %s: %v", d.Name, query, rows.Err())
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func joinFields(row []sql.NullString) string {
	var fields []string
	for _, field := range row {
		if !field.Valid {
			field.String = "NULL"
		}
		fields = append(fields, field.String)
	}
	return strings.Join(fields, "|")
}

func (d testDatabase) assertRows(t fatalReporter, query, expected string) {
	t.Helper()
	if got := d.queryRows(t, query); got != expected {
		t.Fatalf("%s: %s:\ngot  %s\nexpected %s", d.Name, query, got, expected)
	}
}

func mustRun(t *testing.T, spec Spec) Result {
	t.Helper()
	result, err := Run(t.Context(), spec)
	if err != nil || result.Warning != "" {
		t.Fatalf("%s: %v %s", spec.SQL, err, result.Warning)
	}
	return result
}

func assertRunFails(t *testing.T, spec Spec, expected string) {
	t.Helper()
	_ = runExpectingError(t, spec, expected)
}

func runExpectingError(t *testing.T, spec Spec, expected string) error {
	t.Helper()
	_, err := Run(t.Context(), spec)
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("%s:\ngot  %v\nexpected %s", spec.SQL, err, expected)
	}
	return err
}

func (s Spec) withSQL(query string) Spec {
	s.SQL = query
	return s
}

func (s Spec) withDate(day string) Spec {
	s.Date = day
	return s
}
