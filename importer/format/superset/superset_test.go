package superset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/superset"
	"riffle/importer/importertest"
	"riffle/model"
)

const fixtureDirectory = "testdata/bundle"

func TestFormatConformance(t *testing.T) { importertest.RunSuite(t, superset.Format, fixtureDirectory) }

// copyFixture copies the fixture, applying replacements as old, new pairs, and returns the copy's directory.
func copyFixture(t *testing.T, replacements ...string) string {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "dashboard_export_20270102T060000")
	err := os.CopyFS(directory, os.DirFS(fixtureDirectory))
	if err == nil {
		err = filepath.WalkDir(directory, func(path string, _ os.DirEntry, err error) error {
			if content, readErr := os.ReadFile(path); err == nil && readErr == nil {
				return os.WriteFile(path, []byte(strings.NewReplacer(replacements...).Replace(string(content))), 0o644)
			}
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return directory
}

func TestChartColumnLineage(t *testing.T) {
	g := importertest.ImportGraph(t, superset.Format, fixtureDirectory)
	importertest.ExpectFlows(t, g,
		"sea.port.trips > Takings: boat>boat fee>takings km>Longest paid>takings sailed>sailed ~km",
		"sea.port.trips > trips: boat>boat km>distance ~crew ~paid",
		"sea.port.trips > Harbour: ~crew",
		"trips > Paid trips: distance>distance ~distance",
		"Takings > Harbour: *>",
		"Paid trips > Harbour: *>")
	tables := importertest.ListNodes(g, model.KindTable)
	if len(tables) != 1 || len(tables[0].Columns) != 6 || !slices.Equal(tables[0].Aliases, []string{"00000000-0000-4000-8000-0000000000a1"}) {
		t.Errorf("tables: %+v", tables)
	}
	if chart := importertest.ListNodes(g, model.KindChart)[0]; !chart.HasTag(model.TagCertified) {
		t.Errorf("not certified: %+v", chart)
	}
}

func TestUntraceableControlsMarkColumnsIncomplete(t *testing.T) {
	for _, change := range [][]string{
		{"echarts_timeseries_bar", "a_plugin"},
		{"x_axis_title: crew", "new_control: crew"},
		{"km > 0", `"{{ condition() }}"`},
		{"km > 0", "km > > ("},
		{"  - takings", "  - deleted_metric"},
		{"dataset_uuid: 00000000-0000-4000-8000-0000000000a1", "dataset_uuid: elsewhere"},
	} {
		flows := importertest.ListFlows(importertest.ImportGraph(t, superset.Format, copyFixture(t, change...)))
		if !slices.ContainsFunc(flows, func(flow string) bool { return strings.Contains(flow, "> Takings:") && strings.HasSuffix(flow, "?") }) {
			t.Errorf("%q: %q", change, flows)
		}
	}
}

func TestChartSubqueryReadsTable(t *testing.T) {
	flows := importertest.ListFlows(importertest.ImportGraph(t, superset.Format, copyFixture(t, "km > 0", "boat IN (SELECT w.name FROM wrecks w)")))
	if !slices.Contains(flows, "sea.port.wrecks > Takings: ~name") {
		t.Errorf("%q", flows)
	}
}

func TestTableIDsFollowPlatformRules(t *testing.T) {
	for uri, expected := range map[string]model.ID{
		"postgresql://bi:p/s#w@rd@db/sea":                       "table:postgres://db/sea.port.trips",
		"snowflake://bi:x@Org-Acct/Sea/other?role=bi":           "table:snowflake://org-acct/sea.port.trips",
		"bigquery://blue-sea/other?user=bi@example.org":         "table:bigquery://blue-sea.port.trips",
		"mysql+pymysql://bi@db:3306/other":                      "table:mysql://db:3306/port.trips",
		"clickhousedb+connect://bi@db/other":                    "table:clickhouse://db/port.trips",
		"trino://bi@db:443/lake/other":                          "table:trino://db:443/lake.port.trips",
		"starrocks://${USER}:x@db/lake.other":                   "table:starrocks://db/lake.port.trips",
		"databricks://token:x@db?http_path=/sql/1&catalog=lake": "table:databricks://db/lake.port.trips",
		"duckdb:////data/sea.duckdb":                            "table:duckdb://sea.port.trips",
		"'postgresql://bi:{{ password }}@{{ host }}:5432/sea'":  "table:postgres://sea.port.trips",
		"'{{ URI }}'": "table:port.trips",
	} {
		directory := copyFixture(t, "postgresql+psycopg2://bi:hunter2planted@db.example.org:5432/sea?sslmode=require", uri)
		if tables := importertest.ListNodes(importertest.ImportGraph(t, superset.Format, directory), model.KindTable); len(tables) != 1 || tables[0].ID != expected {
			t.Errorf("%s: got %+v, expected %s", uri, tables, expected)
		}
	}
}

func TestTemplatedNamesAreUnresolved(t *testing.T) {
	for _, schema := range []string{"schema: '{{ SCHEMA }}'", "schema: {{ SCHEMA }}", "schema: port_${ENV}"} {
		g := importertest.ImportGraph(t, superset.Format, copyFixture(t, "schema: port", schema))
		datasets := importertest.ListNodes(g, "dataset")
		if len(importertest.ListNodes(g, model.KindTable)) > 0 || len(datasets) != 2 || !strings.HasSuffix(datasets[0].Name, "(unknown).trips") ||
			len(datasets[0].DetailsOrZero().UnresolvedReasons) == 0 || len(datasets[1].DetailsOrZero().UnresolvedReasons) == 0 {
			t.Errorf("%s: %q, %+v", schema, importertest.ListFlows(g), datasets)
		}
	}
}

func TestDuplicateAndMissingAssetsAreSkipped(t *testing.T) {
	directory := copyFixture(t, "\nuuid: 00000000-0000-4000-8000-0000000000d1", "\nuuid: another")
	chart, err := os.ReadFile(filepath.Join(directory, "charts", "Paid.yaml"))
	if err != nil || os.WriteFile(filepath.Join(directory, "charts", "Paid_2.yaml"), chart, 0o644) != nil || os.Remove(filepath.Join(directory, "metadata.yaml")) != nil {
		t.Fatal("the fixture could not be changed")
	}
	g := importertest.ImportGraph(t, superset.Format, directory)
	if g.Len() != 5 || g.Sources[0].SkipCount() != 3 {
		t.Errorf("%d nodes, skips %v", g.Len(), slices.Collect(g.Sources[0].DecodeSkips()))
	}
}

func TestTruncatedFileFailsBundle(t *testing.T) {
	for name, length := range map[string]int{"charts/Takings.yaml": 5, "dashboards/Harbour.yaml": 108, "datasets/Port/trips.yaml": 200} {
		directory, env := copyFixture(t), new(importer.Env)
		if err := os.Truncate(filepath.Join(directory, name), int64(length)); err != nil {
			t.Fatal(err)
		}
		if err := importertest.ReadFiles(t, superset.Format, env, directory); err == nil || !strings.Contains(err.Error(), filepath.Base(name)+":") || len(env.Sources) > 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNewerExportReplacesOnlySameDashboard(t *testing.T) {
	env := new(importer.Env)
	for i, step := range []struct {
		directory string
		sources   int
	}{
		{fixtureDirectory, 1},
		{copyFixture(t, "Harbour", "Quay", "0c2", "0c3"), 1},
		{copyFixture(t, "0b1", "0b2"), 2},
		{fixtureDirectory, 2},
	} {
		if err := importertest.ReadFiles(t, superset.Format, env, step.directory); err != nil || len(env.Sources) != step.sources {
			t.Fatalf("step %d: %d sources, %v", i, len(env.Sources), err)
		}
	}
}

func TestSampleBundlesAreImported(t *testing.T) {
	for name, expected := range map[string]string{
		"mit-open-learning": "216 datasets, 14 virtual, 128 charts, 19 dashboards, 78 edges",
		"openedx-aspects":   "47 datasets, 42 virtual, 83 charts, 9 dashboards, 86 edges",
	} {
		g := importertest.ImportGraph(t, superset.Format, importertest.SamplePath(t, "superset", name))
		datasets, virtual, edges := 0, 0, 0
		for _, n := range append(importertest.ListNodes(g, model.KindTable), importertest.ListNodes(g, "dataset")...) {
			datasets += len(n.Aliases)
			if n.Props.Text(model.PropSQL) != "" {
				virtual++
			}
			if strings.Contains(string(n.ID)+n.Name, "{") {
				t.Errorf("%s is called %s", n.ID, n.Name)
			}
		}
		for _, fact := range importertest.ListFacts(g.Sources...) {
			if strings.HasPrefix(fact, "chart:") && strings.Contains(fact, " feeds dashboard:") {
				edges++
			}
		}
		if got := fmt.Sprintf("%d datasets, %d virtual, %d charts, %d dashboards, %d edges", datasets, virtual,
			len(importertest.ListNodes(g, model.KindChart)), len(importertest.ListNodes(g, model.KindDashboard)), edges); got != expected {
			t.Errorf("%s: got %s, expected %s", name, got, expected)
		}
	}
}
