package merge_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
)

// importVersions returns the source that is stored after importing files over old.
func importVersions(t interface{ Fatal(...any) }, old *model.Source, files ...*model.Source) *model.Source {
	source, err := merge.ApplyVersions(old, files, false)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func assertFacts(t *testing.T, source *model.Source, expected ...string) {
	t.Helper()
	importertest.ExpectFacts(t, []*model.Source{source}, expected...)
}

func TestNewVersionRemovesOnlyItsOwnStaleEdges(t *testing.T) {
	old := parseSnapshot(t, "dbt", formatNode("table:fares"), formatEdge("table:docks", model.RelFeeds, "table:fares"), formatEdge("table:trips", model.RelFeeds, "table:fares"))
	next := importVersions(t, old, parseSnapshot(t, "dbt", formatNode("table:fares", `"name":"fares"`), formatEdge("table:trips", model.RelFeeds, "table:fares"), formatNode("table:tides")))
	assertEqual(t, "change", merge.CompareSources(old, next), merge.SourceChange{AddedCount: 1, ChangedCount: 1, RemovedCount: 1, OldNodeCount: 3, RemovedEdgeCount: 1})

	notes := parseSnapshot(t, "notes", formatNode("table:fares", `"claim":"notes","description":"Ask Ann."`), formatEdge("table:boats", model.RelFeeds, "table:fares"))
	g := importertest.MergeSources(t, next, notes)
	fares := mustFindNode(t, g, "table:fares")
	assertEqual(t, "upstream", joinIDs(g, g.Upstream.Row(fares)), "table:boats table:trips")
	assertEqual(t, "note", g.Node(fares).Description, "Ask Ann.")
}

func TestMajorityRemovalIsDetected(t *testing.T) {
	all := []string{formatNode("table:a"), formatNode("table:b"), formatNode("user:c"), formatNode("table:d"), formatUsage("user:c", "table:d", "2027-01-01", 1)}
	old := parseSnapshot(t, "port", all...)
	for representatives, expected := range []bool{true, true, false, false} {
		assertEqual(t, fmt.Sprint("keeping ", representatives, " of 4"), merge.CompareSources(old, importVersions(t, old, parseSnapshot(t, "port", all[:representatives]...))).RemovesMajority(), expected)
	}
}

func TestUsageImportedTwiceCountsOnce(t *testing.T) {
	const expected = "user:ann consumed table:trips 2027-01-01 3"
	log := func(snapshotTimeText string) *model.Source {
		return parseSnapshot(t, "log "+snapshotTimeText, formatUsage("user:ann", "table:trips", "2027-01-01", 1), formatUsage("user:ann", "table:trips", "2027-01-01", 2))
	}
	assertFacts(t, importVersions(t, log(""), log("")), expected)
	assertFacts(t, importVersions(t, nil, log(""), log("")), expected)
	assertFacts(t, importVersions(t, nil, log("2027-01-01"), log("2027-01-02")), expected)
	combined, err := merge.ApplyVersions(nil, []*model.Source{log("2027-01-01"), log("2027-01-02")}, true)
	if err != nil {
		t.Fatal(err)
	}
	assertFacts(t, combined, expected)
}

func TestSnapshotTimeDistinguishesPartsFromVersions(t *testing.T) {
	assertFacts(t, importVersions(t, nil,
		parseSnapshot(t, "port 2027-01-02", formatEdge("table:a", model.RelFeeds, "table:b")),
		parseSnapshot(t, "port 2027-01-01", formatEdge("table:old", model.RelFeeds, "table:b"), formatUsage("user:ann", "table:b", "2027-01-01", 1)),
		parseSnapshot(t, "port 2027-01-02", formatEdge("table:b", model.RelFeeds, "table:c")),
	), "table:a feeds table:b", "table:b feeds table:c", "user:ann consumed table:b 2027-01-01 1")
}

func TestDailyUsageAccumulatesAndTotalsAreReplaced(t *testing.T) {
	usage := rapid.Custom(func(t *rapid.T) model.Usage {
		return model.Usage{
			User: rapid.SampledFrom([]model.ID{"user:ann", "user:bo"}).Draw(t, ""), Resource: rapid.SampledFrom([]model.ID{"table:a", "table:b"}).Draw(t, ""),
			Column: rapid.SampledFrom([]string{"", "x", "y"}).Draw(t, ""), Day: rapid.SampledFrom([]model.Day{model.UndatedDay, 20000, 20001}).Draw(t, ""),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var stored *model.Source
		expected := map[model.Usage]uint64{}
		for _, version := range rapid.SliceOfN(rapid.MapOf(usage, rapid.Uint64Range(0, 5)), 1, 4).Draw(t, "versions") {
			var b model.Builder
			for u, count := range version {
				u.Count = count
				b.AddUsage(u)
			}
			next, err := model.Finalize(model.SourceInfo{}, &b)
			if err != nil {
				t.Fatal(err)
			}
			stored = importVersions(t, stored, next)
			maps.DeleteFunc(expected, func(u model.Usage, _ uint64) bool { return u.Day == model.UndatedDay })
			maps.Copy(expected, version)
		}
		got := map[model.Usage]uint64{}
		for local := range uint32(stored.IDs.Len()) {
			for _, row := range stored.Usage.Row(local) {
				u := stored.DecodeUsage(local, row)
				u.Count = 0
				got[u] += uint64(row.Count)
			}
		}
		if !maps.Equal(got, expected) {
			t.Fatalf("got %v\nexpected %v", got, expected)
		}
	})
}

func TestRestoredNodeRecoversUsage(t *testing.T) {
	stored := parseSnapshot(t, "bi", formatNode("chart:1"), formatNode("chart:2"), formatUsage("user:ann", "chart:1", "2027-01-01", 3))
	for range 2 {
		stored = importVersions(t, stored, parseSnapshot(t, "bi", formatNode("chart:2")))
		_, found := importertest.MergeSources(t, stored).Find("chart:1")
		assertEqual(t, "still there", found, false)
	}
	g := importertest.MergeSources(t, importVersions(t, stored, parseSnapshot(t, "bi", formatNode("chart:1"))))
	assertEqual(t, "views", g.ViewCounts.At(mustFindNode(t, g, "chart:1")), 3)
}

func TestPastUsageMovesToTableInAnotherSource(t *testing.T) {
	old := parseSnapshot(t, "bi", formatEdge("table:port.trips", model.RelFeeds, "chart:1"), formatUsage("user:ann", "table:port.trips", "2027-01-01", 3), formatNode("table:old.boats"),
		formatUsage("user:ann", "table:old.boats", "2027-01-01", 1))
	g := importertest.MergeSources(t, importVersions(t, old, parseSnapshot(t, "bi", formatNode("chart:1"))),
		parseSnapshot(t, "warehouse", formatNode("table:postgres://sea.port.trips"), formatNode("table:new.boats")), parseSnapshot(t, "jobs", formatNode("table:boats")))
	assertEqual(t, "views", g.ViewCounts.At(mustFindNode(t, g, "table:postgres://sea.port.trips")), 3)
	assertEqual(t, "a deleted table is not a candidate", mustFindNode(t, g, "table:boats"), mustFindNode(t, g, "table:new.boats"))
	assertEqual(t, "ambiguous matches", g.AmbiguousMatches.Len(), 0)
}

func TestRemovedUsersAreMarkedFormer(t *testing.T) {
	ann, team := formatNode("user:ann", `"name":"Ann"`), formatNode("group:crew")
	old := parseSnapshot(t, "people", ann, team, formatEdge("user:ann", model.RelMemberOf, "group:crew"))
	stored := importVersions(t, old, parseSnapshot(t, "people", team))
	assertEqual(t, "change", merge.CompareSources(old, stored), merge.SourceChange{FormerUserCount: 1, OldNodeCount: 2})
	reimported := importVersions(t, stored, parseSnapshot(t, "people", team, formatEdge("user:ann", model.RelOwns, "group:crew")))
	assertFacts(t, reimported, "user:ann member_of group:crew", "user:ann owns group:crew")

	for i, source := range []*model.Source{stored, reimported, importVersions(t, reimported, parseSnapshot(t, "people", ann))} {
		g := importertest.MergeSources(t, source)
		n := mustFindNode(t, g, "user:ann")
		assertEqual(t, "name and former flag", fmt.Sprintln(g.Name(n), g.Flags.At(n).HasAny(model.FlagDeactivated)), fmt.Sprintln("Ann", i < 2))
	}
}

func TestEventsAreNeverReplacedByAnotherFormat(t *testing.T) {
	events := parseSnapshot(t, "port", formatUsage("user:ann", "table:a", "2027-01-01", 1))
	events.Format, events.IsEventSource = "log", true
	state := parseSnapshot(t, "port")
	state.Format = "snapshot"
	_, err := merge.ApplyVersions(events, []*model.Source{state}, false)
	assertEqual(t, "error", fmt.Sprint(err), "a source cannot mix log with snapshot; give one of them another --source")
}

func TestOverlapCountsSharedDefinitions(t *testing.T) {
	g := importertest.MergeSources(t,
		parseSnapshot(t, "a", formatNode("table:x"), formatNode("table:y"), formatNode("table:z")), parseSnapshot(t, "b", formatNode("table:x"), formatNode("table:y")), parseSnapshot(t, "c", formatEdge("table:x", model.RelFeeds, "table:y")))
	if shared, defined := merge.CountOverlap(g, 0); !slices.Equal(shared, []int{0, 2, 0}) || defined != 3 {
		t.Errorf("%v of %d", shared, defined)
	}
}

func TestSameAsIDsCountOnce(t *testing.T) {
	sameAsNodes := []string{formatNode("table:a", `"same_as":["table:b","table:c"]`), formatNode("table:b", `"same_as":["table:a"]`)}
	old := parseSnapshot(t, "port", append(sameAsNodes, formatEdge("table:c", model.RelFeeds, "table:d"))...)
	assertEqual(t, "new", merge.CompareSources(nil, old), merge.SourceChange{AddedCount: 2, AddedEdgeCount: 1})
	assertEqual(t, "again", merge.CompareSources(old, old), merge.SourceChange{OldNodeCount: 2})
	assertEqual(t, "smaller", merge.CompareSources(old, parseSnapshot(t, "port", sameAsNodes...)), merge.SourceChange{OldNodeCount: 2, RemovedCount: 1, RemovedEdgeCount: 1})
}
