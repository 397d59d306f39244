package openlineage_test

import (
	"fmt"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/openlineage"
	"riffle/importer/importertest"
	"riffle/model"
)

func importSample(t *testing.T, name string) *model.Graph {
	return importertest.ImportGraph(t, openlineage.Format, importertest.SamplePath(t, "openlineage", name))
}

// summarizeCounts counts jobs with workflows, runs, and the datasets that events list with their edges to and from jobs.
func summarizeCounts(g *model.Graph, excludedName string) string {
	var jobs, runs, datasets, edges int
	isJob := func(n model.NodeIndex) bool {
		return g.Node(n).ID.Kind() == model.KindJob || g.Node(n).ID.Kind() == model.KindWorkflow
	}
	for n := range model.NodeIndex(g.Len()) {
		node := g.Node(n)
		if node.Name == excludedName || node.ID.Kind() == model.KindUser {
			continue
		}
		if isJob(n) {
			jobs, runs = jobs+1, runs+len(node.DetailsOrZero().Runs)
		} else {
			datasets++
		}
		for _, next := range g.Downstream.Row(n) {
			if isJob(n) || isJob(next) {
				edges++
			}
		}
	}
	return fmt.Sprintf("%d jobs, %d runs, %d datasets, %d edges", jobs, runs, datasets, edges)
}

func TestFoodDeliverySampleIsImported(t *testing.T) {
	g := importSample(t, "marquez-food-delivery")
	expectEqual(t, "census", summarizeCounts(g, "food_delivery.public.menu_item_id"), "13 jobs, 13 runs, 13 datasets, 27 edges")
	tables, seen := 0, map[model.NodeIndex]bool{}
	for queue := []model.NodeIndex{findIndex(t, g, "table:postgres://postgres:5432/food_delivery.public.menus")}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.Downstream.Row(queue[0]) {
			if !seen[next] {
				seen[next], queue = true, append(queue, next)
				if g.Node(next).ID.Kind() == model.KindTable {
					tables++
				}
			}
		}
	}
	expectEqual(t, "downstream of menus", tables, 5)
}

func TestCapturedEventsAreImported(t *testing.T) {
	expectEqual(t, "airflow", summarizeCounts(importSample(t, "airflow"), ""), "16 jobs, 16 runs, 13 datasets, 24 edges")
	expectEqual(t, "log", summarizeCounts(importSample(t, "spark-console-log"), ""), "1 jobs, 3 runs, 1 datasets, 1 edges")
	for _, name := range []string{"spark-bigquery", "dbt-tests-assertions", "marquez-edge-cases"} {
		expectEqual(t, name, importSample(t, name).Sources[0].SkipCount(), 0)
	}
	g, direct, indirect := importSample(t, "spark-column-lineage"), 0, 0
	output := findIndex(t, g, "file:/tmp/cll_test/tbl1")
	for _, input := range g.Upstream.Row(output) {
		for _, edge := range g.ListFeedEdgesBetween(input, output) {
			direct, indirect = direct+len(edge.Columns), indirect+len(edge.IndirectColumns)
		}
	}
	expectEqual(t, "column edges", [2]int{direct, indirect}, [2]int{3, 7})
}

func TestMalformedSampleAndSchemas(t *testing.T) {
	env := new(importer.Env)
	err := importertest.ReadFiles(t, openlineage.Format, env, importertest.SamplePath(t, "openlineage", "mixed-producers"))
	expectEqual(t, fmt.Sprint(err), strings.HasSuffix(fmt.Sprint(err), "flink_job_test.json:85: stray '}' after the end of the JSON"), true)
	findNode(t, importertest.MergeSources(t, env.Sources...), "topic:kafka://kafka:9094/debezium.public.product")
	expectEqual(t, "schemas", len(importer.FindFiles(t.Context(), []string{importertest.SamplePath(t, "openlineage", "spec")}, nil, []importer.Format{openlineage.Format}).Batches), 0)
}
