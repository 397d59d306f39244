package tui

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"riffle/importer/connection"
	"riffle/internal/demo"
	"riffle/internal/ingest"
	"riffle/internal/jobs"
	"riffle/internal/jobs/query"
	"riffle/tui/screen/queryscreen"
)

func testClock() time.Time { return testNow }

// newDatabaseSession returns a session on the demo with its database, as `riffle demo` opens it.
func newDatabaseSession(t testing.TB, directory demo.Directory, overrides ...func(*Options)) *testSession {
	t.Helper()
	graph, err := directory.OpenSandbox(testClock)
	if err != nil {
		t.Fatal(err)
	}
	c, err := graph.Open()
	if err != nil {
		t.Fatal(err)
	}
	return newSession(t, c, append(overrides, withUser(demo.CurrentUser), func(o *Options) {
		o.OpenNewer, o.Databases = graph.OpenNewer, &DatabaseServices{
			Service: directory.NewJobService(graph, newGetenv(), testClock), Queries: directory.QueryHistory(),
			Prepare: func(ctx context.Context) error { return directory.PopulateWarehouse(ctx, testNow) },
		}
	})...)
}

// sqliteSession is a session on a store into which a SQLite database has been scanned.
type sqliteSession struct {
	*testSession
	dir string
	db  *sql.DB
}

func newSQLiteSession(t *testing.T, script string) sqliteSession {
	t.Helper()
	dir := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(dir, "shop.db"))
	if err == nil {
		t.Cleanup(func() { db.Close() })
		_, err = db.Exec(`create table orders (day date, item text, amount real);
			insert into orders values ('2027-01-03', 'rope', 4.5), ('2027-01-04', '錨と鎖', 120), ('2027-01-04', null, 1);` + script)
	}
	if err != nil {
		t.Fatal(err)
	}
	connections := connection.Connections{"shop": {URL: "sqlite://shop.db", BaseDirectory: dir}, "elsewhere": {URL: "sqlite://other.db", BaseDirectory: dir}}
	store := ingest.WritableStore{Dir: filepath.Join(dir, "store"), Now: testClock, Settings: ingest.Settings{Connections: connections}}
	request := ingest.ImportRequest{Inputs: []ingest.ImportInput{store.ScanInput(ingest.ScanRequest{URL: "shop", Getenv: newGetenv()})}}
	if _, err := store.Import(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	c, err := store.Open()
	if err != nil {
		t.Fatal(err)
	}
	return sqliteSession{newSession(t, c, withUser("ann"), func(o *Options) {
		o.OpenNewer, o.ShouldRecordViews, o.Databases = store.OpenNewer, true, &DatabaseServices{
			Service: &jobs.Service{Graph: store, Connections: connections, Dir: filepath.Join(dir, "jobs"), Getenv: newGetenv(), Now: testClock},
			Queries: query.History(filepath.Join(dir, "queries")), Prepare: func(context.Context) error { return nil },
		}
	}), dir, db}
}

func (s sqliteSession) assertQueryReturns(query, expected string) {
	s.t.Helper()
	var got string
	if err := s.db.QueryRow(query).Scan(&got); err != nil || got != expected {
		s.t.Fatalf("%s returned %q, %v; expected %q", query, got, err, expected)
	}
}

// pressThenCancel presses a key that starts a task, waits until isReady returns true, and presses esc before handling
// any of the task's messages.
func (s *testSession) pressThenCancel(key string, isReady func() bool) *testSession {
	s.t.Helper()
	if err := s.handleMessage(newKeyPress(key)); err != nil {
		s.t.Fatal(err)
	}
	for !isReady() {
		time.Sleep(time.Millisecond)
	}
	return s.pressKeys("esc")
}

func TestQueryToJobToBackfilledMetric(t *testing.T) {
	t.Parallel()
	directory := demo.Directory(filepath.Join(t.TempDir(), "demo"))
	s := newDatabaseSession(t, directory).searchAndOpen("fct_payments").assertScreenContains("Q query").pressKeys("Q").assertScreenContains("from core.fct_payments", "Charged less refunded")
	if _, err := os.Stat(string(directory)); err == nil {
		t.Error("the warehouse was created before a query needed it")
	}
	s.pressKeys("ctrl+r").assertScreenContains("First 1,000 rows, and there are more", "net_amount")
	s.pressKeys("ctrl+l", "select day, round(sum(net_amount), 2) as total", "enter", "from core.fct_payments where day = :ds group by day;", "enter")
	s.assertScreenContains(":ds = 2027-01-04", "1 row ").pressKeys("ctrl+s", "daily_revenue").assertScreenContains("a run replaces one day's rows", "every day at 06:00", "finance")
	s.pressKeys("tab", "tab", "tab", "tab", "tab", "Daily revenue").assertScreenContains("total", "└▶ main.daily_revenue", "└▶ Daily revenue metric")
	s.resize(200, 50).assertScreenContains(`partition = "day"`, "net_amount → total").resize(80, 24)
	s.pressKeys("ctrl+s").assertScreenContains("Saved.", "daily_revenue  job").pressKeys("b").assertScreenContains("2026-01-05", "365 days in all")
	s.pressKeys("enter").assertScreenContains("✓ 365 runs, 365 rows", "█").pressKeys("enter").assertScreenContains("Daily revenue  metric", "on 2027-01-04", "2026-01-05", "█")
	s.pressKeys("u", "3").assertScreenContains("main.daily_revenue", "core.fct_payments", "staging.stg_payments")
	s.pressKeys("B", "G").assertCursorOn("Daily revenue")

	newDatabaseSession(t, directory).searchAndOpen("daily_revenue kind:job").assertScreenContains("R run", "b backfill", "✓")
}

func TestGridAlignsScrollsAndExports(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders").pressKeys("a", "Q").assertScreenContains("shop read-only", "from orders").pressKeys("ctrl+r", "tab").assertScreenContains("3 rows", "NULL")
	endColumns := map[int]bool{}
	for line := range strings.Lines(s.screenText()) {
		for _, last := range []string{"amount", " 4.5", " 120"} {
			if before, _, found := strings.Cut(line, last); found {
				endColumns[ansi.StringWidth(before+last)] = true
			}
		}
	}
	if len(endColumns) != 1 {
		t.Errorf("the last column is not aligned:\n%s", s.screenText())
	}
	s.pressKeys("j", "l", "y")
	if s.clipboardText() != "錨と鎖" {
		t.Errorf("copied %q", s.clipboardText())
	}
	const csv = "day,item,amount\n2027-01-03,rope,4.5\n2027-01-04,錨と鎖,120\n2027-01-04,,1\n"
	s.pressKeys("x", "enter")
	if s.clipboardText() != csv {
		t.Errorf("copied %q", s.clipboardText())
	}
	path := filepath.Join(s.dir, "rows.json")
	s.pressKeys("x", "save json", "enter", "ctrl+u", path, "enter").assertScreenContains("Wrote 3 rows")
	if text, _ := os.ReadFile(path); !strings.Contains(string(text), `["2027-01-04",null,1]`) {
		t.Errorf("saved %s", text)
	}
	s.pressKeys("x", "save json", "enter", "ctrl+u", path, "enter").assertScreenContains("is there already").pressKeys("esc")

	s.pressKeys("e", "ctrl+l", "with recursive n(i) as (select 1 union all select i + 1 from n) select i, printf('%.90c', 'x') a, printf('%.90c', 'y') b, char(27) || '[2J' z from n")
	s.pressKeys("ctrl+r", "tab", "G", "$").assertScreenContains("row 1,000, column 4 of 4", `\x1b[2J`).pressKeys("m", "G", "0").assertScreenContains("First 10,000 rows").assertCursorOn("10000")
	s.pressKeys("enter").assertScreenContains("Row 10,000", strings.Repeat("y", 60))
}

func TestQueryRejectionCancellationAndHistory(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders").pressKeys("Q", "ctrl+l", "select 1;", "ctrl+u", "select item from orders", "ctrl+r").assertScreenContains("3 rows")
	s.pressKeys("; delete from orders", "ctrl+r").assertScreenContains("a second statement follows")
	s.pressKeys("ctrl+k", "ctrl+a", "ctrl+k", "select nothing_ from orders", "ctrl+r").assertScreenContains("no such column: nothing_")
	s.pressKeys("ctrl+l", "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n where i < 2")
	s.pressThenCancel("ctrl+r", func() bool { return true }).assertScreenContains("cancelled")
	s.pressKeys("ctrl+p").assertScreenContains("did not finish").assertScreenLacks("delete").pressKeys("item", "enter").assertScreenContains("1 select item from orders")
	s.assertQueryReturns("select count(*) from orders", "3")
}

func TestEditorMovesByLines(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders").pressKeys("Q", "ctrl+l").sendMessage(tea.PasteMsg{Content: "\r\nselect\r\n  '錨', x\r\nfrom orders"})
	s.pressKeys("up", "end", "ctrl+w", "enter", "amount", "up", "up", "home", "/**/")
	if got := s.CurrentScreen().(*queryscreen.QueryScreen).SQL(); got != "\n/**/select\n  '錨', \n  amount\nfrom orders" {
		t.Errorf("the text is %q", got)
	}
	s.assertScreenContains("2 /**/select").pressKeys("end", strings.Repeat(" ", 200)+"distinct").assertScreenContains("distinct")
}

func TestMissingConnectionShowsInstructions(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.SetCatalog(newCatalog(t, "postgres://db.invalid:5432/sea.port.order > boats"))
	s.searchAndOpen("order").pressKeys("Q").assertScreenContains("No configured connection leads to", `url = "postgres://USER@db.invalid:5432/DATABASE"`)
	s.pressKeys("ctrl+t", "shop", "enter").assertScreenContains(`from "order"`)
}

func TestJobFormShowsFieldErrors(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders").pressKeys("Q", "ctrl+s").assertScreenContains("a run replaces the whole table").assertScreenLacks("✗")
	s.pressKeys("ctrl+s").assertCursorOn("the job has no name").pressKeys("all orders").assertCursorOn("✗").pressKeys("ctrl+u", "copy")
	s.pressKeys("tab", "tab", "tab", "d").assertCursorOn("‹ day ›").assertScreenContains("never uses :ds").pressKeys("left")
	s.pressKeys("tab", "ctrl+u", "61 * * * *").assertCursorOn("✗").pressKeys("ctrl+u", "30 7 * * mon-fri").assertScreenContains("on Monday to Friday at 07:30")
	s.pressKeys("esc", "ctrl+s").assertScreenContains("30 7 * * mon-fri").pressKeys("ctrl+s").assertScreenContains("Saved.")

	s.pressKeys("Q", " where amount > 2", "ctrl+s").assertScreenContains("Edit job").pressKeys("ctrl+s", "R", "enter").assertScreenContains("✓ 2027-01-04: 2 rows")
	s.assertQueryReturns("select sum(amount) from copy", "124.5")
	if text, _ := os.ReadFile(filepath.Join(s.dir, "jobs", "copy.toml")); !strings.Contains(string(text), "amount > 2") {
		t.Errorf("the file is %s", text)
	}
}

func TestBackfillConfirmsAndResumes(t *testing.T) {
	s := newSQLiteSession(t, "create table totals (day date, total real); insert into totals values ('2027-01-04', -1)")
	s.searchAndOpen("orders").pressKeys("Q", "ctrl+l", "select day, sum(amount) as total from orders where day = :ds group by day", "ctrl+s", "totals", "ctrl+s")
	s.pressKeys("b", "ctrl+u", "2028-01-01").assertScreenContains("before the start").pressKeys("ctrl+u", "2026-12-01", "enter").assertScreenContains("did not create it").pressKeys("n")
	s.assertQueryReturns("select sum(total) from totals", "-1")
	r := s.pressKeys("enter").CurrentScreen().(*queryscreen.RunScreen)
	s.pressThenCancel("y", func() bool { return r.Progress().CompletedRunCount > 0 }).assertScreenContains("Stopped.", "of 35 runs")
	s.pressKeys("enter", "enter").assertScreenContains("had been done before", "✓ 35 runs")
	s.assertQueryReturns("select group_concat(total) from (select total from totals order by day)", "4.5,121.0")
}

func TestBackfillShowsWarnings(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders").pressKeys("Q", "ctrl+s", "gone", "ctrl+s").assertScreenContains("Saved.")
	s.pressKeys("H").searchAndOpen("orders kind:table").pressKeys("Q", "ctrl+s", "kept", "ctrl+s").assertScreenContains("Saved.")
	if err := os.Remove(filepath.Join(s.dir, "jobs", "gone.toml")); err != nil {
		t.Fatal(err)
	}
	s.pressKeys("b", "tab", "tab", "right", "enter").assertScreenContains("with a warning", "gone is left out")
}

func TestRemoteSessionHasNoDatabaseBindings(t *testing.T) {
	directory := demo.Directory(t.TempDir())
	newDatabaseSession(t, directory).searchAndOpen("dim_route").pressKeys("Q", "ctrl+s", "routes", "ctrl+s").assertScreenContains("Saved.")
	s := newDatabaseSession(t, directory, func(o *Options) { o.RemoteTerminal = new(RemoteTerminal) })
	for _, name := range []string{"dim_route", "routes kind:job"} {
		page := s.pressKeys("H").searchAndOpen(name).CurrentScreen()
		s.pressKeys("?").assertScreenLacks("query", "backfill").pressKeys("esc", "a").assertScreenLacks("query", "backfill", "run the job").pressKeys("Q", "R", "b", "esc", "Q", "R", "b")
		if s.FocusedScreen() != page {
			t.Errorf("a key on %s led to %s", name, s.FocusedScreen().Title())
		}
	}
}

func TestDatabaseScreensFitAnySize(t *testing.T) {
	s := newSQLiteSession(t, "")
	s.searchAndOpen("orders")
	for _, keys := range [][]string{
		{"Q"}, {"ctrl+r"}, {"tab", "$"}, {"enter"}, {"esc", "x"}, {"esc", "ctrl+g"}, {"esc", "e", " where day = :ds and 0", "ctrl+r"}, {"ctrl+s"},
		{"ctrl+s"}, {"copy", "shift+tab"}, {"ctrl+s", "b"}, {"ctrl+u", "yesterday", "enter"},
	} {
		s.pressKeys(keys...)
		for _, size := range [][2]int{{minWidth, minHeight}, {50, 14}, {140, 12}, {200, 50}, {80, 24}} {
			lines := strings.Split(s.resize(size[0], size[1]).screenText(), "\n")
			if len(lines) != size[1] || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) > size[0] }) {
				t.Errorf("after %v, this does not fit %v:\n%s", keys, size, s.screenText())
			}
		}
	}
	s.assertScreenContains("✓ 1 run, 0 rows")
}
