package incident_test

import (
	"strings"
	"testing"
	"time"

	"riffle/internal/analysis/incident"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func formatCandidates(s *graphtest.Fixture, candidates []incident.RootCauseCandidate) string {
	return strings.Join(sliceutil.Map(candidates, func(candidate incident.RootCauseCandidate) string {
		return s.Name(candidate.Node) + ":" + string(candidate.Health)
	}), " ")
}

func formatCauses(s *graphtest.Fixture, symptoms ...string) string {
	return formatCandidates(s, incident.FindCauses(s.Catalog, s.ResolveRefs(symptoms...)).Candidates)
}

func TestMostUpstreamCauseSortsFirst(t *testing.T) {
	// The first is also the nearest, and the second is in a cycle.
	s := graphtest.New(t, "first > second > loop > second", "second > third > hop > end", "first > end").SetFailed("end", "third", "second", "first").BuildCatalog()
	graphtest.AssertEqual(t, formatCauses(s, "end"), "first:failed second:failed third:failed end:failed")
	causes := incident.FindCauses(s.Catalog, s.ResolveRefs("end"))
	graphtest.AssertEqual(t, causes.Candidates[0].IsRoot && !causes.Candidates[1].IsRoot, true)
	graphtest.AssertEqual(t, causes.UncheckedCount, 2)
	graphtest.AssertEqual(t, s.FormatSteps(causes.BuildPathFrom(causes.Candidates[2])), "third:2 hop:1 end:0")
}

func TestFailedViaJobIsACause(t *testing.T) {
	s := graphtest.New(t, "job:earlier > job:j").AddEdge("a", "b", model.Edge{Via: "job:j"}).SetFailed("job:j", "job:earlier").BuildCatalog()
	graphtest.AssertEqual(t, formatCauses(s, "b"), "earlier:failed j:failed")
	graphtest.AssertEqual(t, formatCauses(s, "a"), "")
}

func TestViaJobSortsAfterItsInputs(t *testing.T) {
	via := model.Edge{Via: "job:j"}
	s := graphtest.New(t, "job:load > a", "job:j > b", "job:j > c").AddEdge("a", "b", via).AddEdge("b", "c", via).SetFailed("job:j", "a", "b").BuildCatalog()
	causes := incident.FindCauses(s.Catalog, s.ResolveRefs("c"))
	graphtest.AssertEqual(t, formatCandidates(s, causes.Candidates), "a:failed j:failed b:failed")
	graphtest.AssertEqual(t, causes.Candidates[1].IsRoot, false)
}

func TestLateNodesAreDetected(t *testing.T) {
	view := model.Props{{Key: "table_type", Value: "VIEW"}}
	withFreshnessLimit := &model.Details{Freshness: model.Freshness{WarnAfter: 3600}}
	old := graphtest.Now.Add(-90 * time.Hour)
	for name, test := range map[string]struct {
		*graphtest.Fixture
		expected string
	}{
		"through a job":      {graphtest.New(t, "a > job:j > end").SetUpdated("a", 1).SetUpdated("job:j", 0).SetUpdated("end", 2), "end:late"},
		"on time":            {graphtest.New(t, "a > job:j > end").SetUpdated("a", 2).SetUpdated("job:j", 0).SetUpdated("end", 2), ""},
		"unknown times":      {graphtest.New(t, "a > b > end").SetUpdated("a", 1).SetUpdated("end", 2), ""},
		"through a view":     {graphtest.New(t, "a > v > end").SetUpdated("a", 1).AddNode("v", model.Node{Props: view, UpdatedAt: old}).SetUpdated("end", 2), "end:late"},
		"an edited view":     {graphtest.New(t, "v > end").AddNode("v", model.Node{Props: view, UpdatedAt: graphtest.Now}).SetUpdated("end", 2), ""},
		"an old chart":       {graphtest.New(t, "a > chart:c > end").SetUpdated("a", 1).SetUpdated("chart:c", 90), ""},
		"a cycle":            {graphtest.New(t, "a > end > a").SetUpdated("a", 1).SetUpdated("end", 2), ""},
		"an incremental job": {graphtest.New(t, "a > job:j > end > job:j").SetUpdated("a", 1).SetUpdated("end", 2), "end:late"},
		"a job before a job": {graphtest.New(t, "a > job:j > job:k > end").SetUpdated("a", 1).SetUpdated("end", 2), ""},
		"declared":           {graphtest.New(t, "a > end").AddNode("a", model.Node{UpdatedAt: old, Details: withFreshnessLimit}), "a:late"},
		"an older snapshot": {graphtest.New(t).SetUpdated("end", 30).FinalizeSource(model.SourceInfo{Name: "old", SnapshotTime: graphtest.Now.Add(-24 * time.Hour)}).
			AddChain("a > end").SetUpdated("a", 1), ""},
	} {
		t.Run(name, func(t *testing.T) { graphtest.AssertEqual(t, formatCauses(test.BuildCatalog(), "end"), test.expected) })
	}
}

func TestSeveralSymptomsShareAncestors(t *testing.T) {
	s := graphtest.New(t, "source > hub > left", "hub > right", "a > b > c > side > left").SetFailed("source", "a").BuildCatalog()
	causes := incident.FindCauses(s.Catalog, s.ResolveRefs("left", "right"))
	graphtest.AssertEqual(t, formatCandidates(s, causes.Candidates), "source:failed a:failed")
	graphtest.AssertEqual(t, formatCandidates(s, causes.SharedAncestors), "hub: source:failed")
}

func TestCausesReportUncheckedNodes(t *testing.T) {
	s := graphtest.New(t, "a > b > c").SetProp("a", model.PropStatus, "ok").BuildCatalog()
	graphtest.AssertEqual(t, strings.Join(incidentreport.ListCauseCaveats(incident.FindCauses(s.Catalog, s.ResolveRefs("c"))), " "), "No health information for 1 of the 2 nodes upstream.")
	graphtest.AssertEqual(t, len(incidentreport.ListCauseCaveats(incident.FindCauses(s.Catalog, s.ResolveRefs("a")))), 1)
}
