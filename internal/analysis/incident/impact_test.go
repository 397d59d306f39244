package incident_test

import (
	"strings"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func analyzeImpact(s *graphtest.Fixture, broken ...string) *incident.Impact {
	return incident.AnalyzeImpact(s.Catalog, incident.ImpactRequest{BrokenRefs: s.ResolveRefs(broken...)})
}

func TestImpactCountsOnlyPeopleAndReportsMissingUsage(t *testing.T) {
	s := graphtest.New(t, "raw > mart > dashboard:sales", "mart > metric:revenue", "mart > metric:other").
		AddNode("metric:revenue", model.Node{Tags: []string{model.TagCompany}}).SetProp("user:robot", model.PropService, "true").
		AddUsage("raw", 1, "user:ada").AddUsage("mart", 50, "", "user:robot", "user:bo").AddLink("user:bo", model.RelMemberOf, "group:sales").BuildCatalog()
	impact := analyzeImpact(s, "raw")
	graphtest.AssertEqual(t, incidentreport.FormatImpactSummaryLine(impact), "1 table, 1 dashboard, 1 metric and 1 company metric; 2 people in 1 team")
	graphtest.AssertEqual(t, incidentreport.ListImpactCaveats(impact)[0], "No source counts the use of 3 nodes, so more people may be hurt.")
	rows := incidentreport.NewImpactRows(s.Catalog, impact, impact.AffectedNodes)
	graphtest.AssertEqual(t, *rows[0].PeopleCount, 1)
	graphtest.AssertEqual(t, rows[1].PeopleCount, nil)
	graphtest.AssertEqual(t, strings.Contains(incidentreport.FormatImpactSummaryLine(analyzeImpact(s, "dashboard:sales")), "no usage data"), true)
}

func TestImpactListsOwners(t *testing.T) {
	s := graphtest.New(t, "owned > made > left > shared > lost > inherited")
	s.SetProp("user:gone", model.PropActive, "false").SetProp("user:alone", model.PropActive, "false").AddLink("user:gone", model.RelMemberOf, "group:old")
	s.AddLink("user:ada", model.RelOwns, "owned").AddLink("user:bo", model.RelCreated, "owned").AddLink("user:bo", model.RelCreated, "made")
	s.AddLink("user:gone", model.RelOwns, "left").AddLink("user:gone", model.RelOwns, "shared").AddLink("user:ada", model.RelOwns, "shared")
	s.AddLink("user:alone", model.RelOwns, "lost").AddLink("user:alone", model.RelOwns, "inherited").AddLink("user:bo", model.RelCreated, "inherited")
	impact := analyzeImpact(s.BuildCatalog(), "owned")
	owners := sliceutil.Map(impact.Owners, func(o incident.Owner) string { return s.Name(o.Node) + ": " + s.FormatNames(o.Resources) })
	graphtest.AssertEqual(t, strings.Join(owners, "; "), "ada: owned shared; bo: made inherited; old: left")
	graphtest.AssertEqual(t, s.FormatNames(impact.UnownedNodes), "lost")
	teams := sliceutil.Map(incidentreport.GroupAffectedNodes(s.Catalog, impact.AffectedNodes, incidentreport.GroupByTeam), func(g incidentreport.AffectedGroup) string { return g.Title })
	graphtest.AssertEqual(t, strings.Join(teams, "; "), "no known team; old")
}

func TestImpactFollowsColumnLineage(t *testing.T) {
	s := graphtest.New(t, "b > vague").AddColumnEdge("a", "b", "x>y", "x>z", "w>w").AddColumnEdge("b", "safe", "w>w").AddUsage("vague", 1, "user:ada").BuildCatalog()
	impact := analyzeImpact(s, "a#x")
	rows := incidentreport.NewImpactRows(s.Catalog, impact, impact.AffectedNodes)
	graphtest.AssertEqual(t, len(rows), 2)
	graphtest.AssertEqual(t, s.FormatSteps(impact.BuildPathTo(impact.AffectedNodes[0])), "a#x:0 b#y:1 vague:2?")
	graphtest.AssertEqual(t, strings.Join(rows[1].Columns, " "), "y z")
	graphtest.AssertEqual(t, impact.UnknownLineageCount, 1)
}

func TestViaOnlyJobHasOutputs(t *testing.T) {
	s := graphtest.New(t, "b > c").AddEdge("a", "b", model.Edge{Via: "job:j"}).BuildCatalog()
	graphtest.AssertEqual(t, incidentreport.DescribeAffectedNodes(analyzeImpact(s, "job:j").ComputeTotals()), "2 tables")
	graphtest.AssertEqual(t, formatStages(s, "job:j"), "j | b | c")
	graphtest.AssertEqual(t, s.FormatSteps(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("job:j"), s.ResolveRef("c")), 0).Routes[0]), "j:0 b:1 c:2")
	graphtest.AssertEqual(t, formatLosses(s, "job:j"), "b:all c:all")
}
