package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/model"
)

// serviceFixture is a Service on a SQLite warehouse in which day N of March has N orders of amount 10.
type serviceFixture struct {
	*Service
	t     *testing.T
	store ingest.WritableStore
	db    *sql.DB
}

func newServiceFixture(t *testing.T) *serviceFixture {
	t.Helper()
	dir := t.TempDir()
	connections := connection.Connections{"warehouse": {URL: "sqlite:w.db", BaseDirectory: dir}, "again": {URL: "sqlite:link.db", BaseDirectory: dir}}
	b := &serviceFixture{t: t, store: ingest.WritableStore{Dir: filepath.Join(dir, "store"), Settings: ingest.Settings{Connections: connections}, Now: time.Now}}
	b.Service = &Service{Graph: b.store, Connections: connections, Dir: filepath.Join(dir, "jobs"), Getenv: os.Getenv, Now: time.Now}
	var err error
	b.db, err = sql.Open("sqlite", filepath.Join(dir, "w.db"))
	b.requireNoError(err)
	t.Cleanup(func() { b.requireNoError(b.db.Close()) })
	b.execSQL(`create table orders as with recursive n(i) as (select 1 union all select i + 1 from n where i < 9)
		select '2026-03-0' || a.i as day, b.i as id, 10 as amount from n a join n b on b.i <= a.i`)
	_ = os.Symlink("w.db", filepath.Join(dir, "link.db")) // the test that needs the link skips if it is missing
	return b
}

func (f *serviceFixture) requireNoError(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *serviceFixture) execSQL(statement string) {
	f.t.Helper()
	_, err := f.db.Exec(statement)
	f.requireNoError(err)
}

func (f *serviceFixture) assertQueryResult(query, expected string) {
	f.t.Helper()
	var got string
	f.requireNoError(f.db.QueryRow(query).Scan(&got))
	if got != expected {
		f.t.Errorf("%s returned %s, expected %s", query, got, expected)
	}
}

// writeJob writes a job file, adding the name and a default connection to rest.
func (f *serviceFixture) writeJob(name, rest string) *Job {
	f.t.Helper()
	if !strings.Contains(rest, "from =") {
		rest = "from = 'warehouse'\n" + rest
	}
	path := filepath.Join(f.Dir, name+".toml")
	f.requireNoError(writeFileAtomically(path, []byte("name = '"+name+"'\n"+rest)))
	job, err := f.FindJob(f.t.Context(), path)
	f.requireNoError(err)
	return job
}

// storedNode is the part of a node that the tests inspect.
type storedNode struct {
	catalog.Summary
	model.Details
}

func (f *serviceFixture) loadNode(ref string) storedNode {
	f.t.Helper()
	c, err := f.Graph.Open()
	f.requireNoError(err)
	defer c.Close()
	found, err := c.Resolve(ref)
	f.requireNoError(err)
	node := c.Graph.Node(found.Node)
	return storedNode{c.BuildSummary(found.Node), node.DetailsOrZero()}
}

func (f *serviceFixture) assertSeries(expected string) {
	f.t.Helper()
	if got := strings.ReplaceAll(fmt.Sprint(f.loadNode("metric:Takings").Series), "2026-03-", ""); got != expected {
		f.t.Errorf("the series is %s, expected %s", got, expected)
	}
}

func dayInMarch(day int) model.Day { return model.DayOf(time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC)) }

const (
	dailyJobTOML = "target = 'revenue'\npartition = 'day'\nsql = 'select day, sum(amount) as total from orders where day = :ds group by day'\n"
	reportTOML   = "[report]\nmetric = 'Takings'\nvalue = 'total'\n"
)

func (f *serviceFixture) runBackfill(job *Job, options BackfillOptions) BackfillStatus {
	f.t.Helper()
	options.StartDay, options.EndDay = dayInMarch(1), dayInMarch(4)
	done, err := f.RunBackfill(f.t.Context(), job, options)
	f.requireNoError(err)
	return done
}

// interruptBackfill starts a backfill, and cancels it after two days.
func (f *serviceFixture) interruptBackfill(job *Job) {
	f.t.Helper()
	ctx, cancel := context.WithCancel(f.t.Context())
	defer cancel()
	_, err := f.RunBackfill(ctx, job, BackfillOptions{StartDay: dayInMarch(1), EndDay: dayInMarch(4), MaxParallelDays: 1, Progress: func(state BackfillStatus) {
		if state.CompletedRunCount == 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		f.t.Fatal(err)
	}
}

func TestRerunReplacesPointAndFailurePreservesIt(t *testing.T) {
	b := newServiceFixture(t)
	job := b.writeJob("daily", dailyJobTOML+reportTOML)
	b.runBackfill(job, BackfillOptions{})
	b.assertSeries("[{01 10} {02 20} {03 30} {04 40}]")
	if history, _ := b.store.ListGenerations(); len(history) != 1 || history[0].Number != 1 {
		t.Errorf("a short backfill wrote %v", history)
	}
	b.execSQL("update orders set amount = 1 where day = '2026-03-02'; delete from orders where day = '2026-03-03'")
	for _, day := range []int{2, 3} {
		_, err := b.RunJob(t.Context(), job, RunOptions{Day: dayInMarch(day)})
		b.requireNoError(err)
	}
	b.execSQL("alter table orders rename to gone")
	if runResult, err := b.RunJob(t.Context(), job, RunOptions{Day: dayInMarch(4)}); err == nil || runResult.Status != model.StatusFailed {
		t.Errorf("%v, %v", runResult, err)
	}
	b.assertSeries("[{01 10} {02 2} {04 40}]")
	b.assertQueryResult("select sum(total) from revenue", "52")
	if node := b.loadNode("job:daily"); node.Health != catalog.HealthFailed || len(node.Runs) != 7 || !strings.Contains(node.Runs[0].Message, "orders") {
		t.Errorf("%s: %v", node.Health, node.Runs)
	}
}

func TestReportRequiresSumForMultipleRows(t *testing.T) {
	b := newServiceFixture(t)
	const rows = "sql = 'select day, amount as total from orders where day < \"2026-03-03\"'\n"
	if _, err := b.RunJob(t.Context(), b.writeJob("r", "target = 't'\n"+rows+reportTOML), RunOptions{Day: dayInMarch(9)}); err == nil || !strings.Contains(err.Error(), "sum = true") {
		t.Error(err)
	}
	b.assertQueryResult("select count(*) from sqlite_schema where name = 't'", "0")
	for _, c := range [][2]string{{"sum = true", "[{09 30}]"}, {"sum = true\nday = 'day'", "[{01 10} {02 20}]"}} {
		_, err := b.RunJob(t.Context(), b.writeJob("r", rows+reportTOML+c[0]), RunOptions{Day: dayInMarch(9)})
		b.requireNoError(err)
		b.assertSeries(c[1])
	}
}

func TestBackfillResumesOnlyUnchangedInterruptedJob(t *testing.T) {
	b := newServiceFixture(t)
	job := b.writeJob("daily", dailyJobTOML)
	assertResumedCount := func(scenario string, expected int, options BackfillOptions) {
		t.Helper()
		if done := b.runBackfill(job, options); done.ResumedRunCount != expected || done.CompletedRunCount != 4 {
			t.Errorf("%s: %+v", scenario, done)
		}
		b.assertQueryResult("select count(*) from revenue", "4")
	}
	b.interruptBackfill(job)
	assertResumedCount("interrupted", 2, BackfillOptions{})
	assertResumedCount("finished", 0, BackfillOptions{})
	b.interruptBackfill(job)
	assertResumedCount("restarted", 0, BackfillOptions{ShouldRestart: true})
	b.interruptBackfill(job)
	b.execSQL("drop table revenue")
	assertResumedCount("dropped", 0, BackfillOptions{})
	b.interruptBackfill(job)
	job = b.writeJob("daily", strings.Replace(dailyJobTOML, "sum(", "max(", 1))
	assertResumedCount("edited", 0, BackfillOptions{})
}

func TestDownstreamBackfillRunsInDependencyOrder(t *testing.T) {
	b := newServiceFixture(t)
	first := b.writeJob("z", dailyJobTOML)
	b.writeJob("today", "target = 'today'\nsql = 'select * from revenue where day = :ds'")
	b.writeJob("kept", "target = 'kept'\npartition = 'day'\nsql = 'select * from today where day = :ds'")
	b.writeJob("all", "target = 'whole'\nsql = 'select sum(total) as total from kept'")
	b.writeJob("apart", "target = 'apart'\nsql = 'select * from orders'")
	done := b.runBackfill(first, BackfillOptions{IncludeDownstream: true})
	if !slices.Equal(done.Jobs, []string{"z", "today", "kept", "all"}) || done.TotalRunCount != 13 {
		t.Errorf("%+v", done)
	}
	b.assertQueryResult("select total from whole", "100")
}

func TestSelfReferenceThroughViewRunsSequentially(t *testing.T) {
	b := newServiceFixture(t)
	b.execSQL("create table running (day text, total integer); create view so_far as select * from running")
	job := b.writeJob("running", "target = 'running'\npartition = 'day'\nsql = 'select :ds as day, coalesce(max(total), 0) + 1 as total from so_far where day < :ds'")
	if planned, err := b.planBackfill(t.Context(), job, false); err != nil || !planned[0].readsOwnTarget {
		t.Fatal("the job was not detected as reading its own target", err)
	}
	_, err := b.RunBackfill(t.Context(), job, BackfillOptions{StartDay: dayInMarch(1), EndDay: dayInMarch(1)})
	if confirmationErr, ok := errors.AsType[*ConfirmationRequiredError](err); !ok || confirmationErr.OwnershipChanges[0].Table != "running" {
		t.Fatal(err)
	}
	b.runBackfill(job, BackfillOptions{IsConfirmed: true, MaxParallelDays: 4})
	b.runBackfill(job, BackfillOptions{})
	b.assertQueryResult("select sum(total) from running", "10")
}

// unrecordableStore is a Store whose RecordRun always fails.
type unrecordableStore struct{ ingest.WritableStore }

func (unrecordableStore) RecordRun(...jobfile.RunRecord) error { return errors.New("the disk is full") }

func TestRecordErrorDoesNotFailRun(t *testing.T) {
	b := newServiceFixture(t)
	b.Graph = unrecordableStore{b.store}
	runResult, err := b.RunJob(t.Context(), b.writeJob("daily", dailyJobTOML), RunOptions{Day: dayInMarch(2)})
	if err != nil || runResult.Status != model.StatusOK || !strings.Contains(runResult.RecordError, "disk is full") {
		t.Errorf("%+v, %v", runResult, err)
	}
	b.assertQueryResult("select total from revenue", "20")
}

func TestPreviewAndSaveDraftInSandbox(t *testing.T) {
	b := newServiceFixture(t)
	initial, err := ingest.BuildCatalog(nil, ingest.Settings{}, time.Now())
	b.requireNoError(err)
	sandbox := ingest.NewSandbox(initial, b.store)
	b.Graph = sandbox
	b.writeJob("daily", dailyJobTOML)
	draft := Job{Name: "double", From: "warehouse", SQL: "select day,\n  2 * total as total\nfrom revenue where day = :ds", Report: Report{Metric: "Takings", Value: "total"}}
	preview, err := b.PreviewJob(t.Context(), &draft)
	b.requireNoError(err)
	if fmt.Sprint(preview.UpstreamJobs, preview.Inputs[0].Name, preview.Inputs[0].Columns) != "[daily]main.revenue[{day day} {total total}]" {
		t.Errorf("%+v", preview)
	}
	second := draft
	b.requireNoError(b.SaveJob(t.Context(), &draft))
	if problems, _ := errors.AsType[Problems](b.SaveJob(t.Context(), &second)); len(problems) == 0 || problems[0].Key != jobfile.KeyName {
		t.Errorf("saving a second draft with the same name returned %v", problems)
	}
	first, err := b.FindJob(t.Context(), "daily")
	b.requireNoError(err)
	b.runBackfill(first, BackfillOptions{IncludeDownstream: true})
	b.assertSeries("[{01 20} {02 40} {03 60} {04 80}]")
	if next, err := sandbox.OpenNewer(initial); err != nil || next == nil || next.Len() != 5 {
		t.Error("the sandbox has no newer catalog with the saved job", err)
	}
}

func TestSymlinkedSQLiteFileIsSameDatabase(t *testing.T) {
	b := newServiceFixture(t)
	if _, err := os.Stat(filepath.Join(b.Dir, "..", "link.db")); err != nil {
		t.Skip("symbolic links are not supported")
	}
	b.writeJob("other", "from = 'again'\n"+strings.Replace(dailyJobTOML, "revenue", "main.Revenue", 1))
	result, err := b.CheckJobs(t.Context(), b.writeJob("daily", dailyJobTOML))
	b.requireNoError(err)
	if len(result.Findings) != 1 || result.Findings[0].Rule != "two-writers" {
		t.Error(result.Findings)
	}
}

func TestParseDay(t *testing.T) {
	now := time.Date(2026, 4, 1, 0, 30, 0, 0, time.FixedZone("", 9*3600))
	for _, text := range []string{"2026-03-31", " 2026/3/31", "20260331", "31.03.2026", "3/31/2026", "31 March 2026", "Mar 31, 2026", "Yesterday", "2026-03-31T23:00:00-08:00"} {
		if day, err := ParseDay(text, now); err != nil || day != dayInMarch(31) {
			t.Errorf("%q gives %s, %v", text, day, err)
		}
	}
	for _, text := range []string{"", "03/04/2026", "2026-02-30", "2026", "2026-03", "45000", "0026-03-31", "soon", "{{ ds }}"} {
		if day, err := ParseDay(text, now); err == nil {
			t.Errorf("%q gives %s", text, day)
		}
	}
}

func TestResumedBackfillDoesNotRepeatSelfReferencingDay(t *testing.T) {
	b := newServiceFixture(t)
	b.execSQL("create table tally as select distinct day, 1 as total from orders")
	job := b.writeJob("adding", "target = 'tally'\npartition = 'day'\nsql = 'select day, total + 1 as total from tally where day = :ds'\n"+reportTOML)
	b.Graph = unrecordableStore{b.store} // no day is checkpointed, as if the process were killed just after each commit
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := b.RunBackfill(ctx, job, BackfillOptions{StartDay: dayInMarch(1), EndDay: dayInMarch(4), IsConfirmed: true, Progress: func(state BackfillStatus) {
		if state.CompletedRunCount == 2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	b.Graph = b.store
	b.runBackfill(job, BackfillOptions{})
	b.assertQueryResult("select group_concat(total, '') from (select total from tally order by day)", "222211111")
	b.assertSeries("[{01 2} {02 2} {03 2} {04 2}]")
}

func TestJobNameDoesNotShadowTableName(t *testing.T) {
	b := newServiceFixture(t)
	b.runBackfill(b.writeJob("revenue", dailyJobTOML), BackfillOptions{})
	b.runBackfill(b.writeJob("daily", strings.Replace(dailyJobTOML, "revenue", "takings", 1)+reportTOML), BackfillOptions{})
	c, err := b.Graph.Open()
	b.requireNoError(err)
	defer c.Close()
	for text, expected := range map[string]model.Kind{
		"revenue": "", "REVENUE": "", "revenue#total": model.KindTable, "table:revenue": model.KindTable, "job:revenue": model.KindJob,
		"daily": model.KindJob, "takings": model.KindTable, "Takings": model.KindMetric,
	} {
		ref, err := c.Resolve(text)
		if failure, _ := errors.AsType[*catalog.RefError](err); expected == "" && (failure == nil || failure.MatchCount != 2) {
			t.Errorf("%s is not ambiguous: %v", text, err)
		} else if expected != "" && (err != nil || c.Kind(ref.Node) != expected) {
			t.Errorf("%s does not resolve to a %s: %v", text, expected, err)
		}
	}
}

func TestBackfillWarnsAboutMissingJobFile(t *testing.T) {
	b := newServiceFixture(t)
	first, reader := b.writeJob("daily", dailyJobTOML), b.writeJob("reader", "target = 'whole'\nsql = 'select * from revenue'")
	if done := b.runBackfill(first, BackfillOptions{IncludeDownstream: true}); len(done.Warnings) > 0 {
		t.Error(done.Warnings)
	}
	b.requireNoError(os.Remove(reader.Path))
	if done := b.runBackfill(first, BackfillOptions{IncludeDownstream: true}); len(done.Warnings) != 1 || !strings.HasPrefix(done.Warnings[0], "reader is left out") {
		t.Error(done.Warnings)
	}
}
