package query

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"riffle/importer/connection"
)

type testDatabase struct {
	*testing.T
	*connection.Address
}

func newTestDatabase(t *testing.T, url string, statements ...string) testDatabase {
	t.Helper()
	address, err := connection.Connection{URL: url}.ParseAddress(func(name string) string { return map[string]string{"HOME": t.TempDir()}[name] })
	if err != nil {
		t.Fatal(err)
	}
	for _, statement := range statements {
		db, err := address.OpenWriter(t.Context())
		if err == nil {
			_, err = db.Exec(statement)
			err = errors.Join(err, db.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return testDatabase{t, address}
}

func (d testDatabase) runQuery(ctx context.Context, sql string, limit int) (*Result, error) {
	statement, err := Parse(d.Kind, sql)
	if err != nil {
		return nil, err
	}
	return statement.Run(ctx, d.Address, testDay, limit)
}

// assertRows compares the result's cells with expected, in which text values are quoted.
func (d testDatabase) assertRows(sql, expected string) *Result {
	d.Helper()
	result, err := d.runQuery(d.Context(), sql, 0)
	if err != nil {
		d.Fatalf("%s: %v", sql, err)
	}
	var cells []string
	for _, row := range result.Rows {
		for _, v := range row {
			cells = append(cells, [...]string{NullValue: "null", TextValue: "'" + v.Text + "'", NumberValue: v.Text, BooleanValue: v.Text, BinaryValue: v.Text}[v.Kind])
		}
	}
	if got := strings.Join(cells, " "); got != expected {
		d.Errorf("%s:\ngot  %s\nexpected %s", sql, got, expected)
	}
	return result
}

func (d testDatabase) assertError(sql, expected string) {
	d.Helper()
	if _, err := d.runQuery(d.Context(), sql, 0); err == nil || !strings.Contains(strings.ToLower(err.Error()), expected) {
		d.Errorf("%s: got %v, expected %q", sql, err, expected)
	}
}

// assertRowLimit checks that the row limit stops unboundedQuery.
func (d testDatabase) assertRowLimit(unboundedQuery string) {
	d.Helper()
	if result, err := d.runQuery(d.Context(), unboundedQuery, 7); err != nil || len(result.Rows) != 7 || !result.IsTruncated {
		d.Errorf("with a limit of 7: %v, %v", result, err)
	}
	if result, err := d.runQuery(d.Context(), "select 1 union all select 2", 2); err != nil || len(result.Rows) != 2 || result.IsTruncated {
		d.Errorf("with a limit equal to the row count: %v, %v", result, err)
	}
}

// assertCancellation starts unboundedQuery, and cancels it once hasStarted returns true.
func (d testDatabase) assertCancellation(unboundedQuery string, hasStarted func() bool) {
	d.Helper()
	ctx, cancel := context.WithCancel(d.Context())
	done := make(chan error, 1)
	go func() {
		_, err := d.runQuery(ctx, unboundedQuery, 5)
		done <- err
	}()
	for time.Sleep(20 * time.Millisecond); len(done) == 0 && !hasStarted(); {
		time.Sleep(20 * time.Millisecond)
	}
	cancel()
	if !errors.Is(<-done, context.Canceled) {
		d.Error("the query did not return context.Canceled")
	}
}

// assertLexerMatchesServer puts random special characters into each kind of quote and comment in wrappers. Every query
// that Parse and the server both accept must return the date in its last column, which holds only if they agree on
// token boundaries.
func (d testDatabase) assertLexerMatchesServer(wrappers ...string) {
	d.Helper()
	fragments := []string{`'`, `''`, `"`, `""`, "`", `\`, `\\`, `\'`, "--", "-- ", "#", "/*", "*/", "$$", "$a$", "\n", "\r", "]", ";", ":ds", "?", "$1", " ", "é", "{{"}
	random, matchCount := rand.New(rand.NewPCG(1, 2)), 0
	for range 400 {
		content := ""
		for range 1 + random.IntN(4) {
			content += fragments[random.IntN(len(fragments))]
		}
		sql := "select " + fmt.Sprintf(wrappers[random.IntN(len(wrappers))], content) + ", :ds as d"
		statement, err := Parse(d.Kind, sql)
		if err != nil || !strings.HasSuffix(statement.NormalizedText, ", 'd' as d") {
			continue
		}
		result, err := statement.Run(d.Context(), d.Address, testDay, 0)
		if err != nil {
			for _, errorFragment := range []string{"unterminated", "unrecognized token: \"'", "argument", "multiple commands", ":ds as"} {
				if strings.Contains(err.Error(), errorFragment) && !strings.Contains(err.Error(), "operator") {
					d.Errorf("%q: %v", sql, err)
				}
			}
		} else if row := result.Rows[0]; row[len(row)-1].Text != "2024-02-29" {
			d.Errorf("%q gave %v", sql, row)
		} else {
			matchCount++
		}
	}
	if matchCount < 150 {
		d.Errorf("only %d queries ran", matchCount)
	}
}

func TestQuerySQLiteFile(t *testing.T) {
	d := newTestDatabase(t, "sqlite://"+filepath.Join(t.TempDir(), "a b?.db"), `create table t (day date, at timestamp, n decimal(10,2), b blob);
		insert into t values ('2024-02-29', '2024-02-29T06:00:00.120+05:30', 9007199254740993, x'00ff'), ('2024-03-01', '', 0.1, x''), (null, 'soon', 'n/a', cast(x'ff' as text))`)
	d.assertRows("select * from t order by day desc", `'2024-03-01' '' 0.1 \x '2024-02-29' '2024-02-29T06:00:00.120+05:30' 9007199254740993 \x00ff null 'soon' 'n/a' \xff`)
	result := d.assertRows("with u as (select * from t) select day, day, date(:ds, '+1 day') from u where day = :ds -- done", "'2024-02-29' '2024-02-29' '2024-03-01'")
	if c := result.Columns; c[0] != (Column{"day", "date"}) || c[1] != c[0] {
		t.Errorf("the columns are %v", c)
	}
	const unboundedQuery = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
	d.assertRowLimit(unboundedQuery)
	d.assertCancellation(unboundedQuery+" where i = 1", func() bool { return true })
	d.assertError("select absent from t", "no such column")
	d.assertLexerMatchesServer("'%s'", `1 as "%s"`, "1 as `%s`", "1 as [%s]", "1 /*%s*/", "1 --%s\n")
}

func TestQueryDoesNotCreateMissingSQLiteFile(t *testing.T) {
	dir := t.TempDir()
	newTestDatabase(t, "sqlite://"+filepath.Join(dir, "absent.db")).assertError("select 1", "absent.db")
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("the query created %v", entries)
	}
}

func TestQueryHistoryStoresEntries(t *testing.T) {
	h := History(filepath.Join(t.TempDir(), "state", "queries.jsonl"))
	addEntry := func(sql string) {
		if err := h.Add(HistoryEntry{ExecutedAt: testDay, Connection: "a", SQL: sql}); err != nil {
			t.Error(err)
		}
	}
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() { addEntry(fmt.Sprint("select ", i)) })
	}
	writers.Wait()
	addEntry("select * from users where password = 'hunter2'")
	addEntry("select 3")
	entries, err := h.List()
	if err != nil || len(entries) != 9 || entries[0].SQL != "select 3" || strings.Contains(entries[1].SQL, "hunter2") {
		t.Errorf("got %v, %v", entries, err)
	}
	if info, err := os.Stat(string(h)); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the file is %v, %v", info.Mode(), err)
	}
}
