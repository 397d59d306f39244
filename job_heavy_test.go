//go:build servers && heavy && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"riffle/internal/testutil/testserver"
)

const inspectDAGsScript = `
import runpy, types, pendulum
from airflow.models.dagbag import DagBag
from airflow.timetables.base import TimeRestriction

bag = DagBag(%q, include_examples=False)
assert not bag.import_errors, bag.import_errors
assert sorted(bag.dags) == ["digest", "sales"], bag.dags
sales, digest = bag.dags["sales"], bag.dags["digest"]
assert sales.get_task("add").upstream_task_ids == {"copy"}
assert digest.get_task("digest").upstream_task_ids == {"wait.add"}
assert digest.get_task("digest").retries == 5 and sales.get_task("copy").retries == 2
assert sales.get_task("copy").priority_weight >= digest.get_task("digest").priority_weight >= 700

# Across both changes of the clocks, a run makes the day before, and waits for the other DAG's run of that date.
date_of = runpy.run_path(digest.fileloc)["date_of"]
def run_after(dag, moment):
    return dag.timetable.next_dagrun_info(last_automated_data_interval=None, restriction=TimeRestriction(moment, None, True))
for month, day in [(3, 28), (3, 29), (3, 30), (10, 25), (10, 26)]:
    midnight = pendulum.datetime(2026, month, day, tz="Europe/Oslo")
    own, other = run_after(digest, midnight), run_after(sales, midnight)
    for info in own, other:
        run = types.SimpleNamespace(run_type="scheduled", data_interval_end=info.data_interval.end)
        assert date_of(run) == midnight.subtract(days=1).date(), (midnight, date_of(run))
    awaited = digest.get_task("wait.add").execution_date_fn(own.logical_date)
    assert awaited == [other.logical_date], (midnight, awaited, other)
`

func TestAirflowRunsWorkflowFromPostgresToMariaDB(t *testing.T) {
	postgres, maria := testserver.StartPostgres(t), testserver.StartMariaDB(t)
	maria.RunSQL("create database reports")
	s := newJobFixture(t, postgres.URL("postgres", "postgres"), maria.URL("root", "reports"))
	s.writeFile("jobs/digest.toml", `name = "digest"
description = '{{ 1 / 0 }} """ \'
schedule = "30 0 * * *"
priority = 7
retries = 5
from = "reports"
target = "digest"
sql = "select count(*) as days from added"`)
	specialName, dags := `it's {{ 1 % 0 }} $(exit 1) "é".sh`, filepath.Join(s.dir, "dags")
	s.requireNoError(os.Rename(filepath.Join(s.dir, "jobs"), filepath.Join(s.dir, specialName)))
	mustRun(t, s.newCommand("job", "export", specialName, "--airflow", dags, "--timezone", "Europe/Oslo"))

	airflow := testserver.NewAirflowHome(t, dags, "RIFFLE_TEST_MAIN=1")
	airflow.RunPython(fmt.Sprintf(inspectDAGsScript, dags))
	airflow.RunCommand("dags", "test", "sales", "2026-03-02")
	airflow.RunCommand("dags", "test", "digest", "2026-03-02")
	const expected = "40\t2026-03-02\tÆrøskøbing\n2026-03-02\t40\n1\n"
	if got := maria.RunSQL("use reports; select count(*), max(day), max(note) from copied; select day, orders from added; select * from digest"); got != expected {
		t.Errorf("MariaDB has\n%s", got)
	}
	if runs := s.readDetails("job:copy").Runs; len(runs) != 1 || runs[0].RowCount != 40 {
		t.Errorf("the graph has the runs %v", runs)
	}
}
