package governance_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"riffle/internal/analysis/governance"
	"riffle/internal/report/governancereport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

// formatStale returns a summary such as "b:1 a:2 | uncovered: x", with each stale node's deletion step.
func formatStale(s *graphtest.Fixture, days int) string {
	report := governance.FindStaleNodes(s.Catalog, governance.StaleSettings{Days: days})
	text := strings.Join(sliceutil.Map(report.Nodes, func(d governance.StaleNode) string { return fmt.Sprint(s.Name(d.Node), ":", d.DeletionStep) }), " ")
	for _, group := range report.UnknownGroups {
		text += " | " + string(group.Reason) + ": " + s.FormatNames(slices.Sorted(slices.Values(group.Nodes)))
	}
	return strings.TrimSpace(text)
}

func TestFindStaleNodes(t *testing.T) {
	postgres := model.Node{Name: "pg", Location: model.Location{Platform: "postgres"}}
	listDays := func(from, to int) (days []int) {
		for day := from; day <= to; day++ {
			days = append(days, day)
		}
		return days
	}
	for _, test := range []struct {
		name string
		*graphtest.Fixture
		expected string
	}{
		{"a chain with its job", graphtest.NewWithUsage(t, "a > job:j > b > c"), "c:1 b:2 j:3 a:4"},
		{"what feeds something read", graphtest.NewWithUsage(t, "a > b > c", "a > d").AddReads("c", "user:a", 89), "d:1"},
		{"a read just before the period", graphtest.NewWithUsage(t).AddReads("a", "user:a", 90), "a:1"},
		{"a cycle", graphtest.NewWithUsage(t, "a > b > c > b", "c > d"), "d:1 b:2 c:2 a:3"},
		{"anonymous and service reads", graphtest.NewWithUsage(t).AddReads("a", "", 5).AddReads("b", "user:bot", 5).SetProp("user:bot", model.PropService, "true"), ""},
		{"an uncovered kind downstream", graphtest.NewWithUsage(t, "a > b > chart:c", "a > d"), "d:1 | uncovered: c | feeds-unknown: a b"},
		{"an uncovered location", graphtest.NewWithUsage(t).AddNode("pg", postgres), "| uncovered: pg"},
		{"an uncovered copy", graphtest.NewWithUsage(t).AddNode("a", model.Node{Name: "a"}).AddNode("pg", postgres).AddLink("pg", model.RelReplicaOf, "a"), "| uncovered: a"},
		{"a job with one output in use", graphtest.NewWithUsage(t, "job:j > a", "job:j > b").AddReads("b", "user:a", 1), "a:1"},
		{"a via-only job", graphtest.NewWithUsage(t, "job:j > a").AddEdge("c", "clock", model.Edge{Via: "job:j"}), "a:1"},
		{"a job with no output", graphtest.NewWithUsage(t, "a > job:j"), "| builds-nothing: j | feeds-unknown: a"},
		{"a recently created table", graphtest.NewWithUsage(t, "a > b").AddNode("b", model.Node{CreatedAt: graphtest.Now.AddDate(0, 0, -88)}), "| too-young: b | feeds-unknown: a"},
		{"too few days", graphtest.New(t, "a > b").AddReads("clock", "user:a", 0, 88), "| too-few-days: a b"},
		{"just enough days", graphtest.New(t, "a > b").AddReads("clock", "user:a", 0, 89), "b:1 a:2"},
		{"the period ends on the last day of usage data", graphtest.New(t).AddReads("clock", "user:a", 300, 400).AddReads("a", "user:a", 380).AddReads("b", "user:a", 390), "b:1"},
		{"a missing log", graphtest.New(t, "a > b").AddReads("clock", "user:a", append(listDays(0, 20), listDays(80, 120)...)...), "| too-few-days: a b"},
		{"a sheet of a workbook in use", graphtest.NewWithUsage(t).AddReads("workbook:w", "user:a", 1).AddReads("chart:old", "user:a", 95).AddLink("chart:c", model.RelPartOf, "workbook:w"), "old:1"},
		{"no usage", graphtest.New(t, "a > b"), "| uncovered: a b"},
		{
			"riffle's own views",
			graphtest.NewWithUsage(t).AddNode("a", model.Node{}).AddNode("chart:c", model.Node{}).FinalizeSource(model.SourceInfo{Name: "log"}).
				AddReads("a", "user:a", 0).AddReads("chart:c", "user:a", 0, 99).FinalizeSource(model.SourceInfo{Name: "own", Format: model.FormatPageViews}),
			"a:1 | uncovered: c",
		},
	} {
		if got := formatStale(test.BuildCatalog(), 0); got != test.expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", test.name, got, test.expected)
		}
	}
}

func TestUndatedUsageIsUnknown(t *testing.T) {
	s := graphtest.NewWithUsage(t, "a > b")
	s.Builder.AddUsage(model.Usage{Resource: "table:b", Count: 3})
	graphtest.AssertEqual(t, formatStale(s.BuildCatalog(), 0), "| undated: b | feeds-unknown: a")
}

func TestChainsAreSortedBySize(t *testing.T) {
	s := graphtest.NewWithUsage(t, "a > b", "c > d").SetProp("a", model.PropBytes, "1e12").SetProp("d", model.PropBytes, "3e12").BuildCatalog()
	graphtest.AssertEqual(t, formatStale(s, 0), "d:1 c:2 b:1 a:2")
	graphtest.AssertEqual(t, governancereport.FormatStaleSummaryLine(governance.FindStaleNodes(s.Catalog, governance.StaleSettings{PricePerTB: new(10.0), Currency: "€"})), "4 nodes in 2 chains unread for 90 days: 4.0 TB, €40 a month")
}

func TestFindStaleMatchesReference(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		s, names, isNotStale := graphtest.NewWithUsage(t), make([]string, 2+random.IntN(10)), map[string]bool{"clock": true}
		for i := range names {
			names[i] = fmt.Sprint([...]string{"chart:c", "t", "t", "t", "t", "t"}[random.IntN(6)], i)
			s.AddNode(names[i], model.Node{})
			daysAgo := random.IntN(400)
			if names[i][0] == 'c' {
				isNotStale[graphtest.ParseID(names[i]).Key()] = true
			} else if daysAgo < 100 {
				isNotStale[names[i]] = daysAgo < 60
				s.AddReads(names[i], "user:a", daysAgo)
			}
		}
		for range random.IntN(2 * len(names)) {
			s.AddEdge(names[random.IntN(len(names))], names[random.IntN(len(names))], model.Edge{})
		}
		settings := governance.StaleSettings{Days: 60}
		staleNodes := governance.FindStaleNodes(s.BuildCatalog().Catalog, settings).Nodes
		indexOf := func(n model.NodeIndex) int {
			return slices.IndexFunc(staleNodes, func(d governance.StaleNode) bool { return d.Node == n })
		}
		for _, ref := range s.ResolveRefs(names...) {
			downstream := s.Graph.Traverse(model.Downstream, 0, ref.Node).Nodes
			expected := !slices.ContainsFunc(downstream, func(n model.NodeIndex) bool { return isNotStale[s.Name(n)] })
			_, isUnread := governance.CheckUnread(s.Catalog, ref.Node, settings)
			graphtest.AssertEqual(t, [2]bool{indexOf(ref.Node) >= 0, isUnread}, [2]bool{expected, expected})
			for _, reader := range downstream[1:] {
				if expected && !s.Graph.Traverse(model.Downstream, 0, reader).VisitedNodes.Has(ref.Node) {
					graphtest.AssertEqual(t, indexOf(reader) < indexOf(ref.Node) && staleNodes[indexOf(reader)].DeletionStep < staleNodes[indexOf(ref.Node)].DeletionStep, true)
				}
			}
		}
	}
}
