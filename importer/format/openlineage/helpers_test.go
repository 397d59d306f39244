package openlineage_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/format/openlineage"
	"riffle/importer/importertest"
	"riffle/model"
)

var baseTime = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// buildEvent returns a run event at the given number of hours after baseTime. The job's name is the part of run before "#".
func buildEvent(hours int, eventType, run, inputs, outputs string) string {
	job, _, _ := strings.Cut(run, "#")
	return fmt.Sprintf(`{"eventTime":%q,"eventType":%q,"run":{"runId":%q},"job":{"namespace":"n","name":%q},"inputs":[%s],"outputs":[%s]}`,
		baseTime.Add(time.Duration(hours)*time.Hour).Format(time.RFC3339), eventType, run, job, inputs, outputs)
}

func buildDataset(namespace, name string, facets ...string) string {
	return fmt.Sprintf(`{"namespace":%q,"name":%q,"facets":{%s}}`, namespace, name, strings.Join(facets, ","))
}

func buildTable(name string, facets ...string) string { return buildDataset("hive", name, facets...) }

const dropFacet = `"lifecycleStateChange":{"lifecycleStateChange":"DROP"}`

func buildRenameFacet(name string) string {
	return `"lifecycleStateChange":{"lifecycleStateChange":"RENAME","previousIdentifier":{"namespace":"hive","name":"` + name + `"}}`
}

func applyEvents(t testing.TB, stored *model.Source, events ...string) *model.Source {
	t.Helper()
	var digests [][]byte
	for chunk := range slices.Chunk(events, 3) {
		raw := make([][]byte, len(chunk))
		for i, e := range chunk {
			raw[i] = []byte(e)
		}
		if digest, _ := openlineage.DigestEvents(raw, importertest.Now); digest != nil {
			digests = append(digests, digest)
		}
	}
	source, err := openlineage.ApplyDigests("events", stored, digests)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// expectFeeds checks the lineage, by short names, with the events imported one at a time in both orders.
func expectFeeds(t *testing.T, expected string, events ...string) *model.Graph {
	t.Helper()
	var g *model.Graph
	for range 2 {
		var source *model.Source
		for _, e := range events {
			source = applyEvents(t, source, e)
			if source.SkipCount() > 0 {
				t.Fatal(slices.Collect(source.DecodeSkips()))
			}
		}
		g = importertest.MergeSources(t, source)
		var got []string
		for n := range model.NodeIndex(g.Len()) {
			for _, next := range g.Downstream.Row(n) {
				got = append(got, g.Node(n).Name+">"+g.Node(next).Name)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, slices.Sorted(slices.Values(strings.Fields(expected)))) {
			t.Errorf("got %v, expected %s", got, expected)
		}
		slices.Reverse(events)
	}
	return g
}

func findNode(t testing.TB, g *model.Graph, id model.ID) model.Node {
	t.Helper()
	return g.Node(findIndex(t, g, id))
}

func findIndex(t testing.TB, g *model.Graph, id model.ID) model.NodeIndex {
	t.Helper()
	n, found := g.Find(id)
	if !found {
		t.Fatalf("no %s", id)
	}
	return n
}

func expectEqual[T comparable](t testing.TB, description string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, expected %v", description, got, expected)
	}
}
