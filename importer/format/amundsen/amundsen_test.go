package amundsen_test

import (
	"fmt"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/amundsen"
	"riffle/importer/importertest"
	"riffle/model"
)

func TestFormatConformance(t *testing.T) { importertest.RunSuite(t, amundsen.Format, "testdata/port") }

func TestFilesFormOneSource(t *testing.T) {
	const trips, fares, dashboardID = "table:hive://gold/port.trips", "table:snowflake://sea.port.fares", "dashboard:mode://gold/g/d"
	g := importertest.ImportGraph(t, amundsen.Format, "testdata/port")
	importertest.ExpectFacts(t, g.Sources,
		trips+" feeds "+fares, fares+" feeds "+dashboardID, trips+" part_of schema:hive://gold/port",
		"job:airflow://gold/nightly.load feeds "+trips, "job:airflow://gold/nightly.load part_of workflow:airflow://gold/nightly",
		"user:ann@example.org owns "+trips, "user:bo@example.org owns "+trips, "user:ann@example.org member_of group:Finance",
		"user:bo@example.org consumed "+trips+" undated 5", "user:bo@example.org consumed "+trips+"#km undated 5",
		"user:ann@example.org consumed "+dashboardID+" undated 9")

	findNode := func(id model.ID) model.NodeIndex { n, _ := g.Find(id); return n }
	n := g.Node(findNode(trips))
	if got := fmt.Sprint(n.Description, n.Tags, n.Columns, n.Props.Text("crawler")); got != "One row\na trip.[core daily] [{id bigint  [PK PII]} {km int Length []}]50 TB" {
		t.Error(got)
	}
	if edges := g.ListFeedEdgesBetween(findNode(trips), findNode(fares)); len(edges) != 1 || fmt.Sprint(edges[0].Columns) != "[{km fee}]" {
		t.Errorf("got %+v", edges)
	}
	if !g.Flags.At(findNode(dashboardID)).HasAny(model.FlagFailed) || !g.Flags.At(findNode("user:ann@example.org")).HasAny(model.FlagDeactivated) {
		t.Error("expected a failed dashboard and a deactivated reader")
	}
}

func TestInvalidKeyErrorHasPosition(t *testing.T) {
	err := importertest.ReadFiles(t, amundsen.Format, new(importer.Env), importertest.WriteFile(t, "l.csv", "source_table_key,target_table_key\nhive://gold.port/a,port.b"))
	if err == nil || !strings.Contains(err.Error(), `l.csv:2: column "target_table_key": "port.b" is not a key`) {
		t.Error(err)
	}
}

func TestDatabuilderSampleIsImported(t *testing.T) {
	sample := importertest.SamplePath(t, "amundsen", "databuilder-sample")
	if plan := importer.FindFiles(t.Context(), []string{sample}, nil, []importer.Format{amundsen.Format}); len(plan.SkippedPaths) > 0 {
		t.Errorf("passed over %q", plan.SkippedPaths)
	}
	g := importertest.ImportGraph(t, amundsen.Format, sample)
	tables, columns, edges := g.FindKindRange(model.KindTable), 0, 0
	for n := tables.Start; n < tables.End; n++ {
		columns += len(g.Node(n).Columns)
		for _, to := range g.Downstream.Row(n) {
			if tables.Contains(to) {
				edges++
			}
		}
	}
	for _, n := range g.FindNameCandidates("test_table1") {
		if !tables.Contains(n) && model.LastNamePart(g.Name(n)) == "test_table1" {
			t.Errorf("%s has the same name as its table", g.ID(n))
		}
	}
	if tables.Len() != 6 || columns != 13 || edges != 5 {
		t.Errorf("%d tables, %d columns, %d edges", tables.Len(), columns, edges)
	}
}

func TestDashboardQueriesScaleLinearly(t *testing.T) {
	importertest.ExpectLinearAllocation(t, "queries", func(n int) {
		rows := "dashboard_group_id,dashboard_id,query_text\n" + strings.Repeat("port,fares,SELECT fare FROM port.trips\n", n)
		g := importertest.ImportGraph(t, amundsen.Format, importertest.WriteFile(t, "queries.csv", rows))
		if got := strings.Count(g.Node(0).Props.Text(model.PropSQL), "SELECT"); got != n {
			t.Errorf("%d queries of %d", got, n)
		}
	})
}
