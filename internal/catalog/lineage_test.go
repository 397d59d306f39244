package catalog_test

import (
	"fmt"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report/incidentreport"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func formatLineage(fixture *graphtest.Fixture, d model.Direction, depth int, from ...string) string {
	lineage := fixture.TraverseLineage(catalog.LineageRequest{Roots: fixture.ResolveRefs(from...), Direction: d, MaxDepth: depth})
	if lineage.HasMore {
		return fixture.FormatSteps(lineage.Steps) + " …"
	}
	return fixture.FormatSteps(lineage.Steps)
}

func TestLineageListsCycleNodesOnce(t *testing.T) {
	fixture := graphtest.New(t, "boats > trips > fares > boats", "trips > trips").BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "boats"), "trips:1 fares:2")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Upstream, 0, "trips"), "boats:1 fares:2")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 2, "trips"), "fares:1 boats:2")
}

func TestLineageHasNoImplicitLimit(t *testing.T) {
	fixture := graphtest.New(t)
	for i := range 49 {
		fixture.AddChain(fmt.Sprintf("t%d > t%d", i, i+1))
	}
	for i := range 5000 {
		fixture.AddChain(fmt.Sprint("tides > reader", i))
	}
	for i := range 500 {
		fixture.AddChain(fmt.Sprint("trips > chart:", i), fmt.Sprint("trips > dashboard:", i%7))
	}
	fixture.AddUsage("reader4321", 9, "user:ada").BuildCatalog()

	graphtest.AssertEqual(t, len(incident.AnalyzeImpact(fixture.Catalog, incident.ImpactRequest{BrokenRefs: fixture.ResolveRefs("t0")}).AffectedNodes), 49)
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 2, "t0"), "t1:1 t2:2 …")
	for kind, expected := range map[model.Kind][2]int{model.KindDashboard: {7, 7}, model.KindChart: {10, 500}} {
		lineage, err := fixture.Backend.ListLineage(t.Context(), fixture.FormatRefTexts(fixture.ResolveRefs("trips")...), catalog.LineageRequest{Kinds: []model.Kind{kind}}, catalog.RowRange{Limit: 10})
		if err != nil {
			t.Fatal(err)
		}
		graphtest.AssertEqual(t, [2]int{lineage.RowCount, lineage.TotalCount}, expected)
		hits := incidentreport.ListAffectedNodes(fixture.Catalog, incident.AnalyzeImpact(fixture.Catalog, incident.ImpactRequest{BrokenRefs: fixture.ResolveRefs("trips")}), incidentreport.ImpactListOptions{Kinds: []model.Kind{kind}, Limit: 10})
		graphtest.AssertEqual(t, [2]int{len(hits.Results), hits.TotalCount}, expected)
	}
	graphtest.AssertEqual(t, fixture.Name(fixture.ListSteps(fixture.ResolveRef("tides"), model.Downstream)[0].Node), "reader4321")
	graphtest.AssertEqual(t, fixture.CountReachable(fixture.ResolveRef("tides").Node, model.Downstream), 5000)
}

func TestColumnLineageUncertainty(t *testing.T) {
	fixture := graphtest.New(t, "b > vague > vaguer").AddColumnEdge("a", "b", "X>y", "z>z").AddColumnEdge("b", "safe", "z>z").
		AddNode("b", model.Node{Columns: []model.Column{{Name: "Y"}}}).BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#x"), "b#Y:1 vague:2? vaguer:3?")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 1, "a#x"), "b#Y:1 …")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#unused"), "")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Upstream, 0, "safe#z"), "b#z:1 a#z:2")

	fixture = graphtest.New(t, "b > c").AddColumnEdge("a", "b", "x?", "y>y").BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#x"), "b:1~ c:2~")
	graphtest.AssertEqual(t, formatLineage(fixture, model.Upstream, 0, "b#y"), "a#x:1~ a#y:1")
}

func TestColumnLineagePrefersCertainPath(t *testing.T) {
	fixture := graphtest.New(t, "a > c").AddColumnEdge("a", "b", "x>x").AddColumnEdge("b", "c", "x>x").BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#x"), "b#x:1 c#x:2")
	graphtest.AssertEqual(t, len(fixture.ListSteps(fixture.ResolveRef("a#x"), model.Downstream)), 2)
}

func TestColumnLineageWithWildcardsAndCycles(t *testing.T) {
	fixture := graphtest.New(t).AddColumnEdge("a", "b", "*>*").AddColumnEdge("b", "b", "x>total", "x>x").AddColumnEdge("b", "a", "total>x").BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#x"), "b#x:1 b#total:2")

	fixture = graphtest.New(t, "a > b > a").BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 1, "a#x"), "b:1?")
}

func TestColumnCompletenessIsPerJob(t *testing.T) {
	fixture := graphtest.New(t, "a > b", "a > c").FinalizeSource(model.SourceInfo{Name: "vague"}).AddColumnEdge("a", "b", "x>x").AddColumnEdge("a", "c", "x>x").
		AddEdge("a", "c", model.Edge{Via: "job:patch"}).BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Downstream, 0, "a#other"), "c:1?")
}

func TestPassThroughJobIsNotUnknownInput(t *testing.T) {
	fixture := graphtest.New(t, "job:build > b", "job:load > a").
		AddEdge("a", "b", model.Edge{Via: "job:build", Columns: []model.ColumnPair{{From: "x", To: "x"}}, HasCompleteColumns: true}).BuildCatalog()
	graphtest.AssertEqual(t, formatLineage(fixture, model.Upstream, 0, "b#x"), "a#x:1 load:2?")
	graphtest.AssertEqual(t, fixture.FormatNames(fixture.SummarizeFeed(fixture.ResolveRef("a").Node, fixture.ResolveRef("b").Node).ViaJobs), "build")
}
