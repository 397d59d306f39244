package format_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/model"
)

// writeAdjacentSources writes the sources upstream and downstream of a dbt project: the events of a job that loads
// loadedTable, a Superset bundle that reads chartTable, and the view counts of its dashboard.
func writeAdjacentSources(t *testing.T, database, loadedTable, chartTable string) []string {
	t.Helper()
	replacer, directory := strings.NewReplacer("DATABASE", database, "LOADED", loadedTable, "SHOWN", chartTable), t.TempDir()
	for name, content := range map[string]string{
		"events.jsonl": `{"eventType":"COMPLETE","eventTime":"2027-01-01T04:00:00Z","run":{"runId":"r1"},"job":{"namespace":"airflow","name":"load"},` +
			`"outputs":[{"namespace":"postgres://db.example.org:5432","name":"DATABASE.public.LOADED"}]}`,
		"bundle/databases/db.yaml": "database_name: Main\nsqlalchemy_uri: postgresql://bi:XXXXXXXXXX@db.example.org/DATABASE\nuuid: d1\n",
		"bundle/datasets/Main/a.yaml": "table_name: SHOWN\nschema: public\nuuid: a1\ndatabase_uuid: d1\n" +
			"columns: [{column_name: amount}, {column_name: customer_id}]\n",
		"bundle/charts/c.yaml": "slice_name: Takings\nviz_type: big_number_total\nuuid: c1\ndataset_uuid: a1\n" +
			"params: {metric: {expressionType: SQL, sqlExpression: SUM(amount)}}\n",
		"bundle/dashboards/b.yaml": "dashboard_title: Money\nuuid: 00000000-0000-4000-8000-0000000000b1\nposition: {CHART-1: {type: CHART, meta: {uuid: c1}}}\n",
		"views.csv": "user,resource,date,count\nann@example.org,00000000-0000-4000-8000-0000000000b1,2027-01-01,3\n" +
			"bo@example.org,00000000-0000-4000-8000-0000000000b1,2027-01-01,1\n",
	} {
		path := filepath.Join(directory, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(replacer.Replace(content)), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return []string{filepath.Join(directory, "events.jsonl"), filepath.Join(directory, "bundle"), filepath.Join(directory, "views.csv")}
}

// expectSinglePath imports paths one by one, in both orders and all at once, and follows the job to the dashboard's readers.
func expectSinglePath(t *testing.T, paths []string, expected string) {
	t.Helper()
	backward := slices.Clone(paths)
	slices.Reverse(backward)
	for _, imports := range [][][]string{slices.Collect(slices.Chunk(paths, 1)), slices.Collect(slices.Chunk(backward, 1)), {paths}} {
		store := newStore(t)
		for _, paths := range imports {
			expectFailure(t, importPaths(t, store, paths...), "")
		}
		c, err := store.Open()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = c.Close() })
		endpoints, err := c.Backend.LoadPaths(t.Context(), "load", "Money")
		if err != nil {
			t.Fatal(err)
		}
		var routes []string
		for _, route := range incident.FindPaths(endpoints, 5).Routes {
			for _, step := range route {
				routes = append(routes, model.LastNamePart(c.FormatRef(step.Ref)))
				if _, err := c.Resolve(routes[len(routes)-1]); err != nil {
					t.Errorf("not one node: %v", err)
				}
			}
		}
		if got := strings.Join(routes, " > "); got != expected {
			t.Errorf("%q:\n got %s\nexpected %s", imports, got, expected)
		}
		if affected := incident.AnalyzeImpact(c, incident.ImpactRequest{BrokenRefs: []catalog.Ref{endpoints.From}}).Consumers; len(affected) != 2 {
			t.Errorf("%q: the readers are %v", imports, affected)
		}
	}
}

func TestLineageConnectsLoadJobToDashboardViewers(t *testing.T) {
	manifest := importertest.WriteFile(t, "manifest.json", `{
		"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres", "project_name": "shop"},
		"nodes": {"model.shop.sales": {"unique_id": "model.shop.sales", "resource_type": "model", "package_name": "shop", "name": "sales", "alias": "sales",
			"database": "shop", "schema": "public", "config": {"materialized": "table"}, "depends_on": {"nodes": ["source.shop.raw.payments"]},
			"raw_code": "select amount from {{ source('raw', 'payments') }}"}},
		"sources": {"source.shop.raw.payments": {"unique_id": "source.shop.raw.payments", "resource_type": "source", "package_name": "shop",
			"source_name": "raw", "name": "payments", "identifier": "payments", "database": "shop", "schema": "public"}},
		"parent_map": {"model.shop.sales": ["source.shop.raw.payments"]}}`)
	expectSinglePath(t, append(writeAdjacentSources(t, "shop", "payments", "sales"), manifest), "load > payments > sales > Takings > Money")
}

func TestPagilaFromDBTAndDataHubHasOnePath(t *testing.T) {
	paths := append(writeAdjacentSources(t, "pagila", "payment_p2020_01", "payments_by_customer_by_month"),
		importertest.SamplePath(t, "dbt", "pagila-postgres-v11"), importertest.SamplePath(t, "datahub", "dbt-pagila"))
	expectSinglePath(t, paths, "load > payment_p2020_01 > an_aliased_view_for_payments > payments_by_customer_by_month > Takings > Money")
}

func TestNewerManifestWinsOnEveryImport(t *testing.T) {
	artifact := func(kind, generatedAt, rest string) string {
		return `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/` + kind + `.json", "adapter_type": "postgres",
			"project_name": "shop", "generated_at": "` + generatedAt + `"}, ` + rest + `}`
	}
	manifest := func(generatedAt, name string) string {
		return artifact("manifest/v12", generatedAt, strings.ReplaceAll(`"nodes": {"model.shop.NAME": {"unique_id": "model.shop.NAME", "resource_type": "model",
			"package_name": "shop", "name": "NAME", "database": "shop", "schema": "public", "raw_code": "select 1"}}`, "NAME", name))
	}
	older := importertest.WriteFile(t, "manifest.json", manifest("2026-12-01T00:00:00Z", "dropped"))
	newer := importertest.WriteFile(t, "manifest.json", manifest("2027-01-01T00:00:00Z", "sales"))
	results := artifact("run-results/v6", "2027-01-01T00:05:00Z", `"args": {"which": "run"}, "results": [{"unique_id": "model.shop.sales", "status": "success"}]`)
	if err := os.WriteFile(filepath.Join(filepath.Dir(newer), "run_results.json"), []byte(results), 0o644); err != nil {
		t.Fatal(err)
	}
	store, expected := newStore(t), importPaths(t, newStore(t), filepath.Dir(newer)).NodeCount
	for round := range 2 {
		if got := importPaths(t, store, older, filepath.Dir(newer)).NodeCount; got != expected {
			t.Errorf("import %d: %d nodes, expected %d", round, got, expected)
		}
	}
}
