//go:build unix

package main

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"riffle/importer/connection"
	"riffle/model"
)

// jobFixture is a directory with a configuration, a store and two jobs: copy transfers a day's orders, and add aggregates the
// copied rows.
type jobFixture struct {
	t                    *testing.T
	dir                  string
	sourceURL, targetURL string
}

const fixtureDayCount = 12

func newJobFixture(t *testing.T, sourceURL, targetURL string) *jobFixture {
	t.Helper()
	s := &jobFixture{t, t.TempDir(), sourceURL, targetURL}
	s.writeFile(".config/riffle/config.toml", fmt.Sprintf("[connections.warehouse]\nurl = %q\n[connections.reports]\nurl = %q\n", sourceURL, targetURL))
	s.writeFile("jobs/copy.toml", `name = "copy"
workflow = "sales"
schedule = "0 6 * * *"
from = "warehouse"
to = "reports"
target = "copied"
partition = "day"
sql = "select id, day, amount, note from orders where day = :ds"`)
	s.writeFile("jobs/add.toml", `name = "add"
workflow = "sales"
from = "reports"
target = "added"
partition = "day"
sql = """select max(day) as day, count(*) as orders, sum(id) as total from copied where day <= :ds and coalesce(note, '') <> '{{ ds }} 100%'"""
[report]
metric = "Orders so far"
value = "orders"`)
	var rows []string
	for i := range 40 * fixtureDayCount {
		rows = append(rows, fmt.Sprintf("(%d, '2026-03-%02d', %d.25, %s)", i, 1+i%fixtureDayCount, i, []string{"null", "'Ærøskøbing'", "''"}[i%3]))
	}
	s.execSQL(sourceURL, "create table orders (id integer, day date, amount decimal(10, 2), note varchar(40))", "insert into orders values "+strings.Join(rows, ", "))
	return s
}

func (f *jobFixture) writeFile(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	f.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	f.requireNoError(os.WriteFile(path, []byte(text), 0o644))
}

func (f *jobFixture) requireNoError(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *jobFixture) parseAddress(url string) *connection.Address {
	address, err := connection.Connection{URL: url}.ParseAddress(os.Getenv)
	f.requireNoError(err)
	return address
}

func (f *jobFixture) execSQL(url string, statements ...string) {
	f.t.Helper()
	db, err := f.parseAddress(url).OpenWriter(f.t.Context())
	f.requireNoError(err)
	defer db.Close()
	for _, statement := range statements {
		_, err := db.ExecContext(f.t.Context(), statement)
		f.requireNoError(err)
	}
}

func (f *jobFixture) queryRows(query string) string {
	f.t.Helper()
	reader, err := f.parseAddress(f.targetURL).OpenReader(f.t.Context())
	f.requireNoError(err)
	defer reader.Close()
	var text strings.Builder
	f.requireNoError(reader.ForEachRow(f.t.Context(), query, func(row []sql.NullString) { fmt.Fprintln(&text, row) }))
	return text.String()
}

func (f *jobFixture) newCommand(args ...string) *exec.Cmd {
	cmd := newRiffleCommand(f.dir, args...)
	cmd.Dir = f.dir
	return cmd
}

func (f *jobFixture) readDetails(ref string) (details model.Details) {
	f.t.Helper()
	f.requireNoError(json.Unmarshal([]byte(mustRun(f.t, f.newCommand("show", ref, "--json"))), &details))
	return details
}

// assertBackfillSurvivesKills runs a backfill rounds times, killing and resuming it once or twice each time. The result must equal
// that of an uninterrupted backfill.
func (f *jobFixture) assertBackfillSurvivesKills(rounds int) {
	backfill := []string{"job", "backfill", "jobs/copy.toml", "--start", "2026-03-01", "--end", fmt.Sprint("2026-03-", fixtureDayCount), "--downstream"}
	readResult := func() string {
		return f.queryRows("select * from copied order by id") + f.queryRows("select * from added order by day") + fmt.Sprint(f.readDetails("metric:Orders so far").Series)
	}
	start, random := time.Now(), rand.New(rand.NewPCG(9, 9))
	mustRun(f.t, f.newCommand(backfill...))
	fullDuration, expected := time.Since(start), readResult()
	if lines := strings.Count(expected, "\n"); lines != 41*fixtureDayCount {
		f.t.Fatalf("an uninterrupted backfill wrote %d rows:\n%s", lines, expected)
	}
	for round := range rounds {
		if round%2 == 0 {
			f.execSQL(f.targetURL, "drop table copied", "drop table added")
		} else { // rows that a skipped day would leave
			f.execSQL(f.targetURL, "update copied set note = 'stale'", "update added set orders = 0")
		}
		mustRun(f.t, f.newCommand("sources", "remove", "jobs"))
		for range 1 + random.IntN(2) {
			cmd := f.newCommand(backfill...)
			f.requireNoError(cmd.Start())
			time.Sleep(time.Duration(random.Float64() * float64(fullDuration)))
			_ = cmd.Process.Kill() // it may have finished
			_ = cmd.Wait()
		}
		mustRun(f.t, f.newCommand(backfill...))
		if readResult() != expected {
			f.t.Fatalf("round %d ended with\n%s\nand not\n%s", round, readResult(), expected)
		}
	}
}

func newSQLiteFixture(t *testing.T) *jobFixture {
	t.Helper()
	url := "sqlite://" + filepath.Join(t.TempDir(), "shop.db")
	return newJobFixture(t, url, url)
}

func TestResumedBackfillMatchesUninterruptedBackfill(t *testing.T) {
	newSQLiteFixture(t).assertBackfillSurvivesKills(*killCount / 8)
}

func TestConcurrentRunsAreAllRecorded(t *testing.T) {
	s := newSQLiteFixture(t)
	var group sync.WaitGroup
	for day := range 8 {
		group.Go(func() {
			if out, err := s.newCommand("job", "run", "jobs/copy.toml", "--date", fmt.Sprint("2026-03-0", day+1)).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	group.Wait()
	days := map[model.Day]int64{}
	for _, run := range s.readDetails("job:copy").Runs {
		days[run.Day] += run.RowCount
	}
	if len(days) != 8 || strings.Count(fmt.Sprint(days), ":40") != 8 {
		t.Errorf("the graph has %v", days)
	}
}

func TestFirstRunIntoExistingTablePromptsForConfirmation(t *testing.T) {
	s := newSQLiteFixture(t)
	s.execSQL(s.targetURL, "create table copied as select * from orders where id = 0")
	for _, step := range []struct{ input, expectedOutput, expectedRows string }{{"\n", "nothing was changed", "1"}, {"y\n", "40 rows", "41"}, {"", "40 rows", "41"}} {
		cmd := s.newCommand("job", "run", "jobs/copy.toml", "--date", "2026-03-02")
		terminal, err := pty.Start(cmd)
		s.requireNoError(err)
		fmt.Fprint(terminal, step.input)
		output, _ := io.ReadAll(terminal) // returns an error when the process exits
		_, _ = cmd.Wait(), terminal.Close()
		wasPrompted := strings.Contains(string(output), "[y/N]")
		if rows := s.queryRows("select count(*) from copied"); wasPrompted != (step.input != "") || !strings.Contains(string(output), step.expectedOutput) || !strings.Contains(rows, "{"+step.expectedRows+" ") {
			t.Fatalf("after %q the table has %s and riffle printed:\n%s", step.input, rows, output)
		}
	}
}
