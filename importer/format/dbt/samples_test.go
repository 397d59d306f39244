package dbt_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/model"
)

type sampleExpectation struct {
	Counts map[string]int `json:"counts_by_resource_type"`
	Probes []struct {
		UniqueID               string `json:"unique_id"`
		Descendants, Ancestors []string
	}
}

func forEachSample(t *testing.T, check func(t *testing.T, g *testGraph, expected sampleExpectation)) {
	directories, _ := filepath.Glob(filepath.Join(importertest.SamplePath(t, "dbt"), "*"))
	for _, directory := range directories {
		t.Run(filepath.Base(directory), func(t *testing.T) {
			var expected sampleExpectation
			data, err := os.ReadFile(filepath.Join(directory, "expected.json"))
			if err != nil || json.Unmarshal(data, &expected) != nil || len(expected.Probes) == 0 {
				t.Fatalf("no probes: %v", err)
			}
			check(t, newTestStore(t).mustImport(directory), expected)
		})
	}
}

// traverseDeclared returns the nodes reachable from root over the edges that dbt declares.
func (g *testGraph) traverseDeclared(d model.Direction, root model.NodeIndex) []model.NodeIndex {
	reached := []model.NodeIndex{root}
	for i := 0; i < len(reached); i++ {
		for _, next := range g.Adjacency(d).Row(reached[i]) {
			from, to := reached[i], next
			if d == model.Upstream {
				from, to = to, from
			}
			if !slices.Contains(reached, next) && !g.ListFeedEdgesBetween(from, to)[0].IsUndeclared {
				reached = append(reached, next)
			}
		}
	}
	return reached[1:]
}

func TestSampleProjectsMatchExpectedGraph(t *testing.T) {
	forEachSample(t, func(t *testing.T, g *testGraph, expected sampleExpectation) {
		t.Log(g.Sources[0].Name, g.countSkips())
		counts := map[string]int{}
		for uniqueID := range g.byAlias {
			kind, _, _ := strings.Cut(uniqueID, ".")
			if g.findNode(uniqueID).Priority == model.PriorityMention { // a stub
				kind = "model"
			}
			counts[kind]++
		}
		for kind, count := range expected.Counts {
			if kind != "test" && kind != "unit_test" && kind != "operation" && counts[kind] != count {
				t.Errorf("%d of %s, expected %d", counts[kind], kind, count)
			}
		}
		for _, probe := range expected.Probes {
			root := g.findIndex(probe.UniqueID)
			for d, uniqueIDs := range map[model.Direction][]string{model.Downstream: probe.Descendants, model.Upstream: probe.Ancestors} {
				expectedNodes := map[model.NodeIndex]bool{}
				// Where two resources are one table, it has the lineage of both.
				for i, nodes := 0, append([]string{probe.UniqueID}, uniqueIDs...); i < len(nodes); i++ {
					n := g.findIndex(nodes[i])
					expectedNodes[n] = true
					if len(g.Node(n).Aliases) > 1 {
						for _, transitive := range g.traverseDeclared(d, n) {
							expectedNodes[transitive] = true
						}
					}
				}
				delete(expectedNodes, root)
				got := g.traverseDeclared(d, root)
				if len(got) != len(expectedNodes) || slices.ContainsFunc(got, func(n model.NodeIndex) bool { return !expectedNodes[n] }) {
					t.Errorf("%s of %s: %d nodes, expected %d", d, probe.UniqueID, len(got), len(expectedNodes))
				}
				if all := len(g.Traverse(d, 0, root).NodesWithoutRoots()); all != len(got) {
					t.Logf("undeclared edges add %d to the %d %s of %s", all-len(got), len(got), d, probe.UniqueID)
				}
			}
		}
	})
}

func TestSampleColumnLineage(t *testing.T) {
	forEachSample(t, func(t *testing.T, g *testGraph, _ sampleExpectation) {
		var edges, complete, undeclared int
		for to := range model.NodeIndex(g.Len()) {
			for _, from := range g.Upstream.Row(to) {
				edge := g.ListFeedEdgesBetween(from, to)[0]
				edges++
				if edge.HasCompleteColumns {
					complete++
				}
				if edge.IsUndeclared {
					undeclared++
				}
				columns := g.Node(to).Columns
				for _, pair := range edge.Columns {
					if !slices.ContainsFunc(columns, func(c model.Column) bool { return c.Name == pair.To }) {
						t.Errorf("%s has no column %q", edge.To, pair.To)
					}
				}
			}
		}
		t.Logf("%d edges, %d with complete columns, %d undeclared", edges, complete, undeclared)
	})
}
