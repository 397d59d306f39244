package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"riffle/importer/connection"
)

func TestTransferWithinSQLiteFile(t *testing.T) {
	e := newSQLiteDatabase(t)
	runConformanceTests(t, e, e)
}

func TestTransferBetweenSQLiteFiles(t *testing.T) {
	runConformanceTests(t, newSQLiteDatabase(t), newSQLiteDatabase(t))
}

// runConformanceTests checks the guarantees that hold for every pair of engines.
func runConformanceTests(t *testing.T, from, to testDatabase) {
	from.execStatements(t, "DROP TABLE IF EXISTS orders", "CREATE TABLE orders (day date, n integer)",
		"INSERT INTO orders VALUES ('2024-02-29', 1), ('2024-02-29', 2), ('2024-03-01', 3), (NULL, 4)")
	job := Spec{Job: "daily", From: from.Address, To: to.Address, Target: "totals", Partition: "day", Date: day1, SQL: "select day, n from orders where day = :ds;"}
	for _, test := range []func(*testing.T, testDatabase, Spec){
		testPartitionReplacement, testRollbackOnFailure, testTableOwnership, testConcurrentRuns, testPartitionColumnTypes, testIdentifierQuoting, testSelfReferencingQuery, testRetryWithPendingChecksum, testProcessKill,
	} {
		to.execStatements(t, "DROP TABLE IF EXISTS totals")
		test(t, to, job)
	}
}

func testPartitionReplacement(t *testing.T, to testDatabase, job Spec) {
	var progress int64
	job.Progress = func(rows int64) { progress = rows }
	if result := mustRun(t, job); result.RowCount != 2 || !result.IsTargetCreated || progress != 2 {
		t.Errorf("the first run returned %+v after %d rows", result, progress)
	}
	mustRun(t, job.withDate(day2))
	var seen []string
	job.VisitRow = func(columns []string, row []sql.NullString) error {
		seen = append(seen, columns[1]+"="+joinFields(row))
		return nil
	}
	if result := mustRun(t, job); result.IsTargetCreated || fmt.Sprint(seen) != "[n=2024-02-29|1 n=2024-02-29|2]" {
		t.Errorf("the rerun returned %+v and %v", result, seen)
	}
	job.VisitRow = nil
	to.assertRows(t, "select n from totals", "1 2 3")
	mustRun(t, job.withSQL("select n + 10 as N, day from orders where day = :ds and n > 1"))
	to.assertRows(t, "select n from totals", "12 3")
	mustRun(t, job.withSQL("select day, n from orders where n < 0"))
	to.assertRows(t, "select n from totals", "3")
	job.Partition = ""
	mustRun(t, job.withSQL("select day, n from orders where n <> 3"))
	to.assertRows(t, "select n from totals", "1 2 4")
}

func testRollbackOnFailure(t *testing.T, to testDatabase, job Spec) {
	assertRunFails(t, job.withSQL("select day, n from orders where n < 4"), "2024-03-01\", which is outside the partition 2024-02-29")
	if table, err := InspectTable(t.Context(), to.Address, "totals"); table.Exists || err != nil {
		t.Errorf("a failed first run left %+v, %v", table, err)
	}
	mustRun(t, job)
	assertRunFails(t, job.withSQL("select day, n from orders where n <> 3"), "holds NULL, which is outside")
	assertRunFails(t, job.withSQL("select day, n as m from orders"), `no column "m", only "day", "n"`)
	assertRunFails(t, job.withSQL("select n from orders"), `the partition "day" is not a column of the query`)
	assertRunFails(t, job.withSQL("select day, n, n from orders"), "column")
	assertRunFails(t, job.withSQL("select day, n from missing"), "missing")
	assertRunFails(t, job.withSQL("select day, n from orders; delete from orders"), "second statement")
	assertRunFails(t, job.withDate("2024-02-30' or '"), "is not a date")
	visitErr := errors.New("no")
	job.VisitRow = func([]string, []sql.NullString) error { return visitErr }
	if err := runExpectingError(t, job, "no"); !errors.Is(err, visitErr) {
		t.Errorf("the visitor's error became %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	job.VisitRow = func([]string, []sql.NullString) error { cancel(); return nil }
	if _, err := Run(ctx, job.withSQL("select day, n + 10 as n from orders where day = :ds")); !errors.Is(err, context.Canceled) {
		t.Errorf("a canceled run returned %v", err)
	}
	to.assertRows(t, "select n from totals", "1 2")
}

func testTableOwnership(t *testing.T, to testDatabase, job Spec) {
	mustRun(t, job)
	other := job
	other.Job = `o'ther \ "job"`
	assertRunFails(t, other, `belongs to the job "daily"`)
	to.execStatements(t, "DROP TABLE totals", "CREATE TABLE totals (n integer, note varchar(9) DEFAULT 'kept', day date)", "INSERT INTO totals VALUES (9, 'old', '2024-02-29')")
	if err := runExpectingError(t, job, "did not create it"); !errors.Is(err, ErrNotOwned) {
		t.Errorf("%v is not ErrNotOwned", err)
	}
	to.assertRows(t, "select n from totals", "9")
	for _, newOwner := range []Spec{job, other} {
		newOwner.ShouldTakeOwnership = true
		mustRun(t, newOwner)
		newOwner.ShouldTakeOwnership = false
		mustRun(t, newOwner)
	}
	to.assertRows(t, "select n, note from totals", "1|kept 2|kept")
	if table, err := InspectTable(t.Context(), to.Address, "totals"); err != nil || table.OwnerJob != other.Job || len(table.Columns) != 3 || table.Columns[1].Name != "note" {
		t.Errorf("got %+v, %v", table, err)
	}
	to.execStatements(t, "CREATE VIEW seen AS SELECT * FROM totals")
	other.Target, other.ShouldTakeOwnership = "seen", true
	assertRunFails(t, other, "not an ordinary table")
	to.execStatements(t, "DROP VIEW seen")
}

func testConcurrentRuns(t *testing.T, to testDatabase, job Spec) {
	var runs errgroup.Group
	for i := range 8 {
		runs.Go(func() error {
			_, err := Run(t.Context(), job.withDate([]string{day1, day2}[i%2]))
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		t.Fatal(err)
	}
	to.assertRows(t, "select n from totals", "1 2 3")
}

func testPartitionColumnTypes(t *testing.T, to testDatabase, job Spec) {
	job.ShouldTakeOwnership = true
	timestamp := map[bool]string{true: "datetime(6)", false: "timestamp"}[to.Kind == connection.MySQL]
	for _, declaration := range []string{timestamp, "varchar(30)"} {
		to.execStatements(t, "DROP TABLE IF EXISTS totals", "CREATE TABLE totals (day "+declaration+", n integer)",
			"INSERT INTO totals VALUES ('2024-02-28 23:59:59.999999', 5), ('2024-02-29', 6), ('2024-02-29T23:59:59.999999', 7), ('2024-03-01 00:00:00', 8), (NULL, 9)")
		mustRun(t, job)
		mustRun(t, job.withSQL("select '2024-02-29 12:30:00' as day, n from orders where day = :ds"))
		assertRunFails(t, job.withSQL("select '2024-03-01 00:00:00' as day, 1 as n"), "outside the partition")
		to.assertRows(t, "select n from totals", "1 2 5 8 9")
	}
}

func testIdentifierQuoting(t *testing.T, to testDatabase, job Spec) {
	const name, column = "Odd \"na`me'; --", "Sélect \"1`, 2"
	schema := map[connection.Kind]string{connection.SQLite: "main", connection.MySQL: to.Path()}[to.Kind]
	if schema == "" {
		schema = "PUBLIC"
	}
	job.Target, job.Partition = schema+"."+to.Kind.QuoteName(name), "DAY"
	job.SQL = "select :ds as day, 1 as " + job.From.Kind.QuoteName(column)
	mustRun(t, job)
	mustRun(t, job)
	stored := to.Kind.QuoteName(name)
	if to.Kind == connection.Redshift {
		stored = strings.ToLower(stored)
	}
	to.assertRows(t, "select day, t."+to.Kind.QuoteName(column)+" from "+stored+" t", day1+"|1")
	to.execStatements(t, "DROP TABLE "+stored)
}

func testSelfReferencingQuery(t *testing.T, to testDatabase, job Spec) {
	mustRun(t, job)
	job.From, job.SQL = to.Address, "select day, n * 2 as n from totals where day = :ds"
	mustRun(t, job)
	job.VisitRow = func([]string, []sql.NullString) error { return nil }
	mustRun(t, job)
	to.assertRows(t, "select n from totals", "4 8")
	if ComputeMaxParallelDays(job) != 1 {
		t.Error("days of a job that reads its own target would run concurrently")
	}
}

func testRetryWithPendingChecksum(t *testing.T, to testDatabase, job Spec) {
	mustRun(t, job)
	job.From, job.SQL = to.Address, "select day, n * 2 as n from totals where day = :ds"
	job.BeforeCommit = func(checksum string) error {
		job.PendingChecksum = checksum
		return errors.New("killed before the commit")
	}
	assertRunFails(t, job, "killed")
	job.BeforeCommit = nil
	sum := 0
	job.VisitRow = func(_ []string, row []sql.NullString) error { sum += int(row[1].String[0] - '0'); return nil }
	for range 2 { // the first attempt commits; the second must change nothing
		if result := mustRun(t, job); result.RowCount != 2 {
			t.Errorf("got %+v", result)
		}
	}
	to.assertRows(t, "select n from totals", "2 4")
	if sum != 12 {
		t.Errorf("the visited rows sum to %d", sum)
	}
}

// testInferredTypesAcceptLaterDays creates the target from each of five days with different SQLite value types, and
// then runs the other days.
func testInferredTypesAcceptLaterDays(t *testing.T, from, to testDatabase) {
	from.execStatements(t, "DROP TABLE IF EXISTS loose_orders", "CREATE TABLE loose_orders (at TEXT, amount, note)", `INSERT INTO loose_orders VALUES
		('2024-03-02', NULL, NULL), ('2024-03-03', 5, NULL), ('2024-03-04', 0.1, '12'), ('2024-03-04', 0.2, '007'), ('2024-03-05', 1e-40, 'é')`)
	job := Spec{Job: "j", From: from.Address, To: to.Address, Target: "grown", Partition: "day",
		SQL: "select substr(at, 1, 10) as day, sum(amount) as total, min(note) as note, count(*) / 2.0 as half from loose_orders where at = :ds group by at"}
	for first := range 5 {
		to.execStatements(t, "DROP TABLE IF EXISTS grown")
		for i := range 5 {
			if result := mustRun(t, job.withDate(fmt.Sprint("2024-03-0", 1+(first+i)%5))); result.IsTargetCreated != (i == 0) {
				t.Errorf("run %d returned %+v", i, result)
			}
		}
		to.assertRows(t, "select count(*) from grown where half = 0.5", "3")
		to.assertRows(t, `select substr(day, 10), note, case when total is null then 'none' when total = 5 then 'five' when total = 0.30000000000000004 then 'sum'
			when total = 1e-40 then 'tiny' end from grown`, "2|NULL|none 3|NULL|five 4|007|sum 5|é|tiny")
	}
}

func TestSQLiteInferredTypesAcceptLaterDays(t *testing.T) {
	e := newSQLiteDatabase(t)
	testInferredTypesAcceptLaterDays(t, e, e)
}

func TestInferExpressionType(t *testing.T) {
	var got []string
	for _, item := range parseSelectList(`select count(*) n, Count(distinct a) as b, count(*) / 2.0, 0.5 * count(*), count(*) over (), sum(a), date(a) d, date(a) || 'x',
		CAST(sum(a) AS real) r, cast(a as int) / cast(b as real), cast(a as real) * cast(b as int), cast(rtrim(a, ')') as int) from t`) {
		got = append(got, inferExpressionType(item))
	}
	if got := strings.Join(got, ","); got != "integer,integer,,,integer,,date,,real,,,int" {
		t.Error(got)
	}
}

// testProcessKill kills a subprocess partway through replacing a partition.
func testProcessKill(t *testing.T, to testDatabase, job Spec) {
	mustRun(t, job)
	subprocess := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledSubprocess$")
	subprocess.Env = append(os.Environ(), "SUBPROCESS_FROM="+databaseURLs[job.From], "SUBPROCESS_TO="+databaseURLs[job.To])
	if out, _ := subprocess.CombinedOutput(); string(out) != "killing self\n" {
		t.Fatalf("the subprocess printed %s", out)
	}
	mustRun(t, Spec{Job: "copy", From: to.Address, To: newSQLiteDatabase(t).Address, Target: "copy", SQL: "select * from totals"})
	to.assertRows(t, "select n from totals", "1 2")
	mustRun(t, job)
	to.assertRows(t, "select n from totals", "1 2")
}

func TestKilledSubprocess(t *testing.T) {
	if os.Getenv("SUBPROCESS_TO") == "" {
		t.Skip("runs only as a subprocess of testProcessKill")
	}
	mustRun(t, Spec{
		Job: "daily", From: parseAddress(t, os.Getenv("SUBPROCESS_FROM")), To: parseAddress(t, os.Getenv("SUBPROCESS_TO")), Target: "totals", Partition: "day", Date: day1,
		SQL:      "with x as (select a.n from orders a, orders b, orders c) select day, 7 as n from orders, x a, x b, (select 1 from x limit 12) c where day = :ds",
		VisitRow: func([]string, []sql.NullString) error { return nil },
		Progress: func(rows int64) {
			if self, err := os.FindProcess(os.Getpid()); err == nil && rows > 90000 {
				fmt.Println("killing self")
				_ = self.Kill()
				select {}
			}
		},
	})
}

func TestSQLitePreservesValues(t *testing.T) {
	e := newSQLiteDatabase(t)
	e.execStatements(t, "CREATE TABLE odd (d DATE, i INTEGER, r REAL, n DECIMAL(10,2), t TEXT, u)",
		`INSERT INTO odd VALUES ('2024-02-29T10:00:00+02:00', 'abc', 0.1 + 0.2, 1.005, '007', '1'), (1709164800, 1.5, 9e999, 3, x'', 1),
		('', -9223372036854775808, NULL, NULL, 'a' || char(0) || '🦀', 1.0), (NULL, NULL, 5e-324, 'x', '', x'00ff')`)
	mustRun(t, Spec{Job: "j", From: e.Address, Target: "copied", SQL: "select * from odd"})
	const selectQuoted = "select quote(d), quote(i), quote(r), quote(n), hex(t), typeof(t), quote(u) from "
	e.assertRows(t, selectQuoted+"copied", e.queryRows(t, selectQuoted+"odd"))
}

func TestSQLiteRejectsLossyAffinityConversions(t *testing.T) {
	e := newSQLiteDatabase(t)
	e.execStatements(t, "CREATE TABLE t (id INTEGER PRIMARY KEY ON CONFLICT REPLACE, n NUMERIC, r REAL)")
	job := Spec{Job: "j", From: e.Address, Target: "t", ShouldTakeOwnership: true}
	assertRunFails(t, job.withSQL("select '007' as n"), `row 1: column "n" is NUMERIC, and "007" would become a number`)
	assertRunFails(t, job.withSQL("select '0.12345678901234567890' as n"), "would be rounded")
	assertRunFails(t, job.withSQL("select 9007199254740993 as r"), "would be rounded")
	assertRunFails(t, job.withSQL("select null as id"), `"id" takes no NULL`)
	assertRunFails(t, job.withSQL("select 1 as id union all select 1"), "UNIQUE")
}

func TestAttachedSQLiteFileIsSchema(t *testing.T) {
	dir := t.TempDir()
	sales := newTestDatabase(t, "sales", "sqlite://"+filepath.Join(dir, "sales.db"))
	sales.execStatements(t, "CREATE TABLE orders (n)", "INSERT INTO orders VALUES (1)")
	newTestDatabase(t, "main", "sqlite://"+filepath.Join(dir, "main.db")).execStatements(t, "CREATE TABLE other (n)")
	address, err := connection.Connection{URL: "sqlite://main.db", BaseDirectory: dir, Attach: map[string]string{"sales": "sales.db"}}.ParseAddress(os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"sales.totals", "Sales.Totals"} {
		mustRun(t, Spec{Job: "j", From: address, Target: target, Partition: "day", Date: day1, SQL: "select :ds as day, n from sales.orders"})
	}
	mustRun(t, Spec{Job: "j", From: address, Target: "totals", SQL: "select 2 as other"})
	assertRunFails(t, Spec{Job: "j", From: address, Target: "shop.totals", SQL: "select 1 as n"}, `no file is attached as "shop"`)
	sales.assertRows(t, "select * from totals", day1+"|1")
}
