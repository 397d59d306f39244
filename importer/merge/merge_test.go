package merge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
)

// parseSnapshot parses a snapshot that contains records. name may be followed by a space and the snapshot's time.
func parseSnapshot(t *testing.T, name string, records ...string) *model.Source {
	t.Helper()
	name, snapshotTimeText, _ := strings.Cut(name, " ")
	text := fmt.Sprintf(`{"type":"snapshot","version":1,"source":%q,"taken":%q}`, name, snapshotTimeText) + "\n" + strings.Join(records, "\n")
	sources, err := snapshot.Format.Read(t.Context(), []*importer.File{importer.NewStream(name, strings.NewReader(text))}, new(importer.Env))
	if err != nil {
		t.Fatal(err)
	}
	return sources[0]
}

func formatNode(id string, fields ...string) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(`"type":"node","id":%q`, id)}, fields...), ",") + "}"
}

func formatEdge(from string, rel model.Rel, to string) string {
	return fmt.Sprintf(`{"type":"edge","from":%q,"rel":%q,"to":%q}`, from, rel, to)
}

func formatUsage(user, resource, day string, count int) string {
	return fmt.Sprintf(`{"type":"edge","from":%q,"rel":"consumed","to":%q,"day":%q,"count":%d}`, user, resource, day, count)
}

func mustFindNode(t *testing.T, g *model.Graph, id model.ID) model.NodeIndex {
	t.Helper()
	n, found := g.Find(id)
	if !found {
		t.Fatalf("no node %s", id)
	}
	return n
}

func joinIDs(g *model.Graph, nodes []model.NodeIndex) string {
	var ids []string
	for _, n := range nodes {
		ids = append(ids, string(g.ID(n)))
	}
	return strings.Join(ids, " ")
}

func assertEqual[T comparable](t *testing.T, label string, got, expected T) {
	t.Helper()
	if got != expected {
		t.Errorf("%s: got %v, expected %v", label, got, expected)
	}
}

func TestTableMergeRules(t *testing.T) {
	const snowflake = `"place":{"platform":"snowflake"}`
	for _, c := range []struct {
		name           string
		records        []string // each in a separate source
		expectedIDs    string
		ambiguousCount int
	}{
		{"case", []string{formatNode("table:SEA.PORT.BOATS", snowflake), formatNode("table:sea.port.boats", snowflake)}, "table:SEA.PORT.BOATS", 0},
		{"case, with one platform", []string{formatNode("table:SEA.PORT.BOATS", snowflake), formatNode("table:sea.port.boats")}, "table:SEA.PORT.BOATS", 0},
		{"case, with no platform", []string{formatNode("table:PORT.BOATS"), formatNode("table:port.boats")}, "table:PORT.BOATS table:port.boats", 1},
		{"quoted case", []string{formatNode(`table:snowflake://port."boats"`), formatNode("table:snowflake://port.boats")}, `table:snowflake://port."boats" table:snowflake://port.boats`, 0},
		{"case on BigQuery", []string{formatNode("table:bigquery://port.Boats"), formatNode("table:bigquery://port.boats")}, "table:bigquery://port.Boats table:bigquery://port.boats", 0},
		{"a quoted dot", []string{formatNode(`table:sea."port.v2".boats`), formatNode(`table:"port.v2".boats`), formatNode("table:v2.boats")}, `table:sea."port.v2".boats table:v2.boats`, 0},
		{"an unreadable name", []string{formatNode(`table:sea."port.boats`), formatNode("table:boats")}, `table:boats table:sea."port.boats`, 0},
		{"an opaque id", []string{formatNode("table:4711", `"name":"port.boats"`), formatNode("table:sea.port.boats")}, "table:sea.port.boats", 0},
		{"environments", []string{formatNode("table:hive+dev://port.boats"), formatNode("table:hive+prod://port.boats")}, "table:hive+dev://port.boats table:hive+prod://port.boats", 0},
		{"one metastore", []string{formatNode("table:spark://port.boats"), formatNode("table:glue://PORT.boats")}, "table:glue://PORT.boats", 0},
		{"platforms", []string{formatNode("table:mysql://port.boats"), formatNode("table:postgres://port.boats")}, "table:mysql://port.boats table:postgres://port.boats", 0},
		{"ever more qualified", []string{formatNode("table:boats"), formatNode("table:port.boats"), formatNode("table:postgres://db/sea.port.boats"), formatNode("table:postgres://db:5432/sea.port.boats")},
			"table:postgres://db:5432/sea.port.boats", 0},
		{"two names match", []string{formatNode("table:port.boats"), formatNode("table:north.port.boats"), formatNode("table:south.port.boats")},
			"table:north.port.boats table:port.boats table:south.port.boats", 2},
		{"two locations match", []string{formatNode("table:port.boats"), formatNode("table:hive+dev://port.boats"), formatNode("table:hive+prod://port.boats")},
			"table:hive+dev://port.boats table:hive+prod://port.boats table:port.boats", 2},
		{"one source defines both", []string{formatNode("table:boats") + "\n" + formatNode("table:port.boats")}, "table:boats table:port.boats", 1},
		{"one feeds the other", []string{formatEdge("table:raw.boats", model.RelFeeds, "table:boats")}, "table:boats table:raw.boats", 1},
		{"a mention does not bridge distinct tables", []string{formatNode("table:hive://boats") + "\n" + formatNode("table:hive://port.boats"), formatNode("table:boats")},
			"table:boats table:hive://boats table:hive://port.boats", 3},
		{"case variants do not bridge distinct tables", []string{formatNode("table:boats"), formatNode("table:BOATS"), formatNode("table:snowflake://boats"), formatNode("table:north.BOATS"), formatNode("table:south.boats")},
			"table:BOATS table:boats table:north.BOATS table:snowflake://boats table:south.boats", 7},
		{"only tables merge by name", []string{formatNode("chart:1", `"name":"boats"`), formatNode("chart:2", `"name":"boats"`), formatNode("table:boats")}, "chart:1 chart:2 table:boats", 0},
		{"a link does not bridge environments", []string{formatNode("table:port.boats", `"same_as":["table:hive+prod://quay.boats"]`), formatNode("table:hive+dev://port.boats")},
			"table:hive+dev://port.boats table:hive+prod://quay.boats", 0},
	} {
		var sources []*model.Source
		for i, record := range c.records {
			sources = append(sources, parseSnapshot(t, fmt.Sprint(i), record))
		}
		g := importertest.MergeSources(t, sources...)
		assertEqual(t, c.name, joinIDs(g, slices.Sorted(slices.Values(g.NodesByRank.All()))), c.expectedIDs)
		assertEqual(t, c.name+", ambiguous matches", g.AmbiguousMatches.Len(), c.ambiguousCount)
	}
}

func TestMergedTablesCombineColumnsAndEdges(t *testing.T) {
	g := importertest.MergeSources(t,
		parseSnapshot(t, "dbt", formatNode("table:snowflake://sea.port.fares", `"aliases":["model.port.fares"],"columns":[{"name":"fee","description":"In pence."}]`),
			formatEdge("table:docks", model.RelFeeds, "table:snowflake://sea.port.fares")),
		parseSnapshot(t, "warehouse", formatNode("table:snowflake://quay/SEA.PORT.FARES", `"columns":[{"name":"FEE","type":"int"}]`),
			formatEdge("table:snowflake://quay/SEA.PORT.FARES", model.RelFeeds, "chart:1")))
	fares := mustFindNode(t, g, "table:snowflake://sea.port.fares")
	assertEqual(t, "by its other id", mustFindNode(t, g, "table:snowflake://quay/SEA.PORT.FARES"), fares)
	assertEqual(t, "by its alias", slices.Contains(g.FindNameCandidates("model.port.fares"), fares), true)
	assertEqual(t, "columns", strings.ToLower(fmt.Sprint(g.Node(fares).Columns)), "[{fee int in pence. []}]")
	assertEqual(t, "neighbors", joinIDs(g, slices.Concat(g.Upstream.Row(fares), g.Downstream.Row(fares))), "table:docks chart:1")
	assertEqual(t, "sources", g.Members.RowLen(fares), 2)
	assertEqual(t, "edge source", g.Sources[g.ListEdgesBetween(fares, mustFindNode(t, g, "chart:1"))[0].Source].Name, "warehouse")
}

func TestSameAsAndReplicaMergeExistingNodes(t *testing.T) {
	jobs := parseSnapshot(t, "jobs", formatEdge("job:write", model.RelFeeds, "file:s3://quay/trips"), formatEdge("table:port.trips", model.RelFeeds, "job:read"))
	for _, link := range []string{formatNode("file:s3://quay/trips", `"same_as":["table:port.trips"]`), formatEdge("file:s3://quay/trips", model.RelReplicaOf, "table:port.trips")} {
		g := importertest.MergeSources(t, jobs, parseSnapshot(t, "link", link))
		assertEqual(t, link, joinIDs(g, g.Traverse(model.Downstream, 0, mustFindNode(t, g, "job:write")).NodesWithoutRoots()), "table:port.trips job:read")
	}
}

func TestSameNamedTablesKeepSeparateEdges(t *testing.T) {
	g := importertest.MergeSources(t,
		parseSnapshot(t, "warehouse", formatNode("table:hive+prod://north.port.boats"), formatNode("table:hive+prod://south.port.boats"), formatNode("table:hive+dev://north.port.boats")),
		parseSnapshot(t, "bi", formatEdge("table:+prod://north.port.boats", model.RelFeeds, "chart:1")))
	assertEqual(t, "upstream", joinIDs(g, g.Upstream.Row(mustFindNode(t, g, "chart:1"))), "table:hive+prod://north.port.boats")
}

func TestSettingsResolveAmbiguousMatch(t *testing.T) {
	source := parseSnapshot(t, "all", formatEdge("table:boats", model.RelFeeds, "chart:1"), formatNode("table:north.boats"), formatNode("table:south.boats"))
	g, err := merge.BuildGraph([]*model.Source{source}, merge.Settings{SameNodeIDs: [][]model.ID{{"table:unheard.of", "table:boats", "table:north.boats"}}}, importertest.Now)
	if err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "upstream", joinIDs(g, g.Upstream.Row(mustFindNode(t, g, "chart:1"))), "table:north.boats")
	assertEqual(t, "ambiguous matches", g.AmbiguousMatches.Len(), 0)
}

func TestHighestPriorityNonEmptyFieldWins(t *testing.T) {
	sources := []*model.Source{
		parseSnapshot(t, "a 2027-01-02", formatNode("chart:1", `"claim":"mentions","name":"mentioned","description":"mentioned","props":{"url":"mentioned"}`)),
		parseSnapshot(t, "b 2026-01-01", formatNode("chart:1", `"name":"old","description":"old","tags":["old"]`)),
		parseSnapshot(t, "c 2026-06-01", formatNode("chart:1", `"name":"new","description":"new","tags":["new"],"props":{"url":""}`)),
		parseSnapshot(t, "d 2020-01-01", formatNode("chart:1", `"claim":"notes","description":"noted"`)),
	}
	n := importertest.MergeSources(t, sources...).Node(0)
	assertEqual(t, "fields", fmt.Sprintln(n.Description, n.Name, n.Props.Text("url"), n.Tags), "noted new mentioned [new old]\n")
}

func TestSplitIsReported(t *testing.T) {
	bi, north := parseSnapshot(t, "bi", formatNode("table:boats")), parseSnapshot(t, "north", formatNode("table:north.boats"))
	before, after := importertest.MergeSources(t, bi, north), importertest.MergeSources(t, bi, north, parseSnapshot(t, "south", formatNode("table:south.boats")))
	assertEqual(t, "splits", fmt.Sprint(merge.FindSplits(before, after)), "[{table:north.boats table:boats}]")
	assertEqual(t, "joins", len(merge.FindSplits(after, before)), 0)
}

func TestFreshnessUsesSnapshotTime(t *testing.T) {
	table := formatNode("table:a", `"updated":"2020-01-01T00:00:00Z","details":{"freshness":{"warn_after":86400}}`)
	for snapshotTimeText, isLate := range map[string]bool{"2020-01-01T23:00:00Z": false, "2020-01-02T01:00:00Z": true} {
		assertEqual(t, snapshotTimeText, importertest.MergeSources(t, parseSnapshot(t, "a "+snapshotTimeText, table)).Flags.At(0).HasAny(model.FlagLate), isLate)
	}
}

func TestUsageCoverageIsLimitedByKindAndLocation(t *testing.T) {
	g := importertest.MergeSources(t,
		parseSnapshot(t, "log", formatUsage("user:ann", "table:hive+prod://a", "2026-12-01", 1), formatUsage("user:ann", "table:hive+prod://a", "2026-12-05", 1)),
		parseSnapshot(t, "rest", formatNode("table:hive+prod://b"), formatNode("table:hive+dev://c"), formatNode("table:mysql://d"), formatNode("chart:1")))
	known := slices.DeleteFunc(slices.Sorted(slices.Values(g.NodesByRank.All())), func(n model.NodeIndex) bool { return !g.Flags.At(n).HasAny(model.FlagUsageKnown) })
	assertEqual(t, "covered", joinIDs(g, known), "table:hive+prod://a table:hive+prod://b")
	assertEqual(t, "dates", fmt.Sprint(g.UsageWindows[0]), "{2026-12-01 2026-12-05 1970-01-01}")
}
