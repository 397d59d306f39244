package jobfile_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/importer/importertest"
	"riffle/model"
)

func newTestFormat() importer.Format {
	return jobfile.Format(connection.Connections{
		"warehouse": {URL: "postgres://etl:${NO_SUCH_VARIABLE}@db.invalid/shop"}, "reports": {URL: "mysql://etl@bi.invalid/mart"},
	})
}

func TestFormatConformance(t *testing.T) { importertest.RunSuite(t, newTestFormat(), "testdata/shop") }

func TestLineageAcrossConnectionsAndSelectStar(t *testing.T) {
	g := importertest.ImportGraph(t, newTestFormat(), "testdata/shop")
	for _, id := range []model.ID{
		"table:postgres://db.invalid:5432/shop.public.orders", "table:mysql://bi.invalid:3306/mart.revenue", "group:finance", "user:ann@example.org", "workflow:finance",
	} {
		if _, found := g.Find(id); !found {
			t.Errorf("no %s", id)
		}
	}
	importertest.ExpectFlows(t, g,
		"shop.public.orders > mart.revenue: amount>total day>day ~day", "shop.public.orders > daily_revenue:", "daily_revenue > mart.revenue:",
		"mart.revenue > mart.board: day>day total>total ~day", "mart.revenue > board:", "board > mart.board:", "mart.board > Revenue: total> ~day")
}

func TestOnlyDirectoryImportRemovesDeletedJobs(t *testing.T) {
	dir, env := t.TempDir(), new(importer.Env)
	if err := os.CopyFS(dir, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	assertJobCount := func(path string, expected int) {
		t.Helper()
		if err := importertest.ReadFiles(t, newTestFormat(), env, path); err != nil {
			t.Fatal(err)
		} else if jobs := importertest.ListNodes(importertest.MergeSources(t, env.Sources...), model.KindJob); len(jobs) != expected {
			t.Errorf("after %s there are %d jobs", path, len(jobs))
		}
	}
	assertJobCount(dir, 2)
	if err := os.Remove(filepath.Join(dir, "board.toml")); err != nil {
		t.Fatal(err)
	}
	assertJobCount(filepath.Join(dir, "daily_revenue.toml"), 2)
	assertJobCount(dir, 1)
}

func TestEncodeParseRoundTrip(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a'\"\\\n\r=["))))
	rapid.Check(t, func(t *rapid.T) {
		job := jobfile.Job{Name: "a", Description: text.Draw(t, "description"), SQL: text.Draw(t, "sql"), Retries: new(0)}
		job.Report.Metric = text.Draw(t, "metric")
		job.TrimSpace()
		written, err := job.Encode()
		if err != nil {
			t.Fatal(err)
		}
		read, err := jobfile.ParseJob("", written)
		if err != nil || read.SQL != job.SQL || read.Description != job.Description || !reflect.DeepEqual(read.Report, job.Report) || read.RetryCount() != 0 {
			t.Fatalf("%v:\n%s", err, written)
		}
	})
}

func TestErrorsIncludeLineNumber(t *testing.T) {
	for text, expected := range map[string]string{
		"name = 'a'\nshedule = '@daily'":      `j.toml:2: unknown key "shedule"`,
		"name = 'a'\n\npriority = 'high'":     "j.toml:3: priority must be a whole number",
		"name = 'a'\nsql = \"select\n1\"":     "j.toml:2: ",
		"name = 'a'\n[report]\n\nvalu = 'a'":  `j.toml:4: unknown key "report.valu"`,
		"sql = '''\nname = 1\n'''\nname = ''": "j.toml:4: the job has no name",
	} {
		job, err := jobfile.ParseJob("j.toml", []byte(text))
		if err == nil {
			err = job.Validate()[0]
		}
		if !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestParseScheduleAcceptsOnlyPortableSyntax(t *testing.T) {
	for _, text := range []string{"0 6 * * *", "@Daily", "*/15 0-23/2 1,15 jan-jun *", " 0  6 * * MON-fri", "0 0 29 2 *", "0 0 * * 7", "0 0 1 * 1"} {
		if _, err := jobfile.ParseSchedule(text); err != nil {
			t.Error(err)
		}
	}
	for _, text := range []string{
		"daily", "@reboot", "@once", "0 6 * *", "0 0 6 * * *", "60 * * * *", "0 24 * * *", "0 0 0 * *", "0 0 30 2 *", "0 0 31 4,6 *", "0 0 L * *", "0 0 ? * *",
		"0 0 * * 1#2", "0 0 * * 8", "5/15 * * * *", "*/0 * * * *", "0 22-2 * * *", "0, * * * *", "+1 * * * *", "0 0 */2 * 1", "0 0 * * monday", "0 6 * * *%x",
	} {
		if _, err := jobfile.ParseSchedule(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	weekly, _ := jobfile.ParseSchedule("@weekly")
	if sunday, _ := jobfile.ParseSchedule("00 0 * * 7"); !weekly.Equal(sunday) {
		t.Error("@weekly differs from its five-field equivalent")
	}
}
