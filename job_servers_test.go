//go:build servers && unix

package main

import (
	"fmt"
	"strings"
	"testing"

	"riffle/internal/testutil/testserver"
)

func TestKilledBackfillsOnServers(t *testing.T) {
	postgres, maria := testserver.StartPostgres(t), testserver.StartMariaDB(t)
	for i, pair := range []string{"postgres to postgres", "postgres to mariadb", "mariadb to mariadb"} {
		t.Run(pair, func(t *testing.T) {
			database := fmt.Sprint("shop", i)
			postgres.RunPsql("postgres", "postgres", "create database "+database)
			maria.RunSQL("create database " + database)
			urls := map[string]string{"postgres": postgres.URL("postgres", database), "mariadb": maria.URL("root", database)}
			sourceURL, targetURL, _ := strings.Cut(pair, " to ")
			newJobFixture(t, urls[sourceURL], urls[targetURL]).assertBackfillSurvivesKills(*killCount / 4)
		})
	}
}

func TestRunningTotalThroughViewIsBackfilledSequentially(t *testing.T) {
	url := testserver.StartPostgres(t).URL("postgres", "postgres")
	s := newJobFixture(t, url, url)
	s.execSQL(url, "create table running (day date, total int)", "create view inner_view as select * from running", "create view so_far as select * from inner_view")
	s.writeFile("total.toml", `name = "total"
from = "warehouse"
target = "running"
partition = "day"
sql = "select date :ds as day, coalesce(max(total), 0) + 1 as total from so_far where day < :ds"`)
	mustRun(t, s.newCommand("job", "backfill", "total.toml", "--start", "2026-03-01", "--end", "2026-03-31", "--yes"))
	if got := s.queryRows("select max(total) from running"); got != "[{31 true}]\n" {
		t.Error(got)
	}
}

func TestJobsAreCheckedByTheirServersAndMergeWithScans(t *testing.T) {
	postgres, maria := testserver.StartPostgres(t), testserver.StartMariaDB(t)
	postgres.RunPsql("postgres", "postgres", "create schema mart; create table mart.other (a int); alter role postgres set search_path = mart, public")
	maria.RunSQL("create database shop")
	s := newJobFixture(t, postgres.URL("postgres", "postgres"), maria.URL("root", "shop"))
	postgres.RunPsql("postgres", "postgres", "create table public.orders (decoy int)")
	mustRun(t, s.newCommand("job", "check", "jobs"))
	mustRun(t, s.newCommand("job", "run", "jobs", "--date", "2026-03-01"))
	mustRun(t, s.newCommand("scan", "warehouse", "reports"))
	mustRun(t, s.newCommand("import", "jobs"))
	path := mustRun(t, s.newCommand("upstream", "metric:Orders so far", "--kind", "table"))
	if tables := mustRun(t, s.newCommand("top", "--kind", "table")); strings.Count(tables, "\n") != 4 || !strings.Contains(path, "postgres.mart.orders") {
		t.Errorf("the tables are\n%s\nand the metric comes from\n%s", tables, path)
	}

	s.writeFile(".config/riffle/config.toml", fmt.Sprintf("[connections.warehouse]\nurl = %q\n[connections.alias]\nurl = %[1]q\nhost = 'another-name'\n[connections.reports]\nurl = %q\n", s.sourceURL, s.targetURL))
	for name, rest := range map[string]string{
		"one":    "from = 'warehouse'\ntarget = 'Twice'\nsql = 'select id from orders'",
		"two":    "from = 'alias'\ntarget = 'mart.twice'\nsql = 'select id from orders'",
		"column": "from = 'warehouse'\ntarget = 'a'\nsql = 'select o.decoy from orders o'",
		"table":  "from = 'reports'\ntarget = 'b'\nsql = 'select * from copeid'",
		"call":   "from = 'reports'\ntarget = 'c'\nsql = 'select nonsense(id) as n from copied'",
	} {
		s.writeFile("bad/"+name+".toml", "name = '"+name+"'\n"+rest)
	}
	output, _ := s.newCommand("job", "check", "bad").CombinedOutput()
	for _, expected := range []string{"one.toml:3: the job two", "two.toml:3: the job one", "column.toml:4: there is no column decoy", "no table shop.copeid", "reports refuses the query", "5 findings"} {
		if !strings.Contains(string(output), expected) {
			t.Errorf("no %q in:\n%s", expected, output)
		}
	}
}
