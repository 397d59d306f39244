package datahub_test

import (
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/datahub"
	"riffle/importer/format/dbt"
	"riffle/importer/importertest"
	"riffle/model"
)

func importSample(t *testing.T, path ...string) *model.Graph {
	return importertest.ImportGraph(t, datahub.Format, importertest.SamplePath(t, append([]string{"datahub"}, path...)...))
}

func countNodes(g *model.Graph, predicate func(model.Node) bool) (found int) {
	for n := range model.NodeIndex(g.Len()) {
		if predicate(g.Node(n)) {
			found++
		}
	}
	return found
}

func hasAlias(prefix string) func(model.Node) bool {
	return func(n model.Node) bool {
		return n.Priority < model.PriorityMention && slices.ContainsFunc(n.Aliases, func(alias string) bool { return strings.HasPrefix(alias, prefix) })
	}
}

func TestSampleExportsAreImported(t *testing.T) {
	expectPrinted(t, "7", countNodes(importSample(t, "bootstrap"), hasAlias("urn:li:dataset:")))
	expectPrinted(t, "14", importSample(t, "dbt-pagila").Downstream.Values.Len()) // 30, minus 16 between dbt siblings
	expectPrinted(t, "7", importSample(t, "superset", "golden_test_stateful_ingest.json").Sources[0].SkipCount())
	expectPrinted(t, "7", importSample(t, "sql-queries", "patch-lineage.json").Downstream.Values.Len())
	for _, name := range []string{"airflow", "bigquery-queries", "demo-data", "snowflake", "string-encoded-aspects"} {
		expectPrinted(t, name+" 0", name, importSample(t, name).Sources[0].SkipCount())
	}
}

func TestPagilaTablesMergeWithDBT(t *testing.T) {
	steps := []func(*importer.Env) error{
		func(env *importer.Env) error {
			return importertest.ReadFiles(t, dbt.Format, env, importertest.SamplePath(t, "dbt", "pagila-postgres-v11"))
		},
		func(env *importer.Env) error {
			return importertest.ReadFiles(t, datahub.Format, env, importertest.SamplePath(t, "datahub", "dbt-pagila"))
		},
	}
	for range 2 {
		env := new(importer.Env)
		for _, step := range steps {
			if err := step(env); err != nil {
				t.Fatal(err)
			}
		}
		g := importertest.MergeSources(t, env.Sources...)
		expectPrinted(t, "16", countNodes(g, func(n model.Node) bool { return n.ID.Kind() == model.KindTable }))
		expectPrinted(t, "4 12", countNodes(g, hasAlias("model.sample_dbt.")), countNodes(g, hasAlias("source.sample_dbt.")))
		expectPrinted(t, "14", g.Downstream.Values.Len())
		slices.Reverse(steps)
	}
}
