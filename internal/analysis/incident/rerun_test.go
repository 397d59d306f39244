package incident_test

import (
	"slices"
	"strings"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

// formatStages returns the node names of each stage, sorted alphabetically.
func formatStages(s *graphtest.Fixture, roots ...string) string {
	return strings.Join(sliceutil.Map(incident.PlanReruns(s.Catalog, s.ResolveRefs(roots...)).Stages, func(stage []incident.RerunEntry) string {
		return strings.Join(slices.Sorted(slices.Values(sliceutil.Map(stage, func(r incident.RerunEntry) string { return s.Name(r.Node) }))), " ")
	}), " | ")
}

func TestDeltaReadIsNotACycle(t *testing.T) {
	s := graphtest.New(t, "raw > job:j > t").AddEdge("t", "job:j", model.Edge{Op: model.OpReadDelta}).BuildCatalog()
	graphtest.AssertEqual(t, formatStages(s, "raw"), "raw | j | t")
	graphtest.AssertEqual(t, formatStages(s, "t"), "j | t")
}

func TestDeleteRunsBeforeInsert(t *testing.T) {
	deletes, inserts := model.Edge{Op: model.OpDelete}, model.Edge{Op: model.OpInsert}
	s := graphtest.New(t, "raw > keys > job:wipe", "raw > job:fill", "extra > job:fill").AddEdge("job:wipe", "t", deletes).AddEdge("job:fill", "t", inserts).BuildCatalog()
	graphtest.AssertEqual(t, formatStages(s, "raw"), "raw | keys | wipe | fill | t")
	graphtest.AssertEqual(t, formatStages(s, "extra"), "extra wipe | fill | t")
	graphtest.AssertEqual(t, formatStages(s, "keys"), "keys | wipe | t")
	graphtest.AssertEqual(t, incidentreport.NewRerunRow(s.Catalog, incident.PlanReruns(s.Catalog, s.ResolveRefs("keys")).Stages[1][0]).Note, "deletes from t, whose insert is not rerun")
	graphtest.AssertEqual(t, incidentreport.NewRerunRow(s.Catalog, incident.PlanReruns(s.Catalog, s.ResolveRefs("job:fill")).Stages[0][0]).Note, "deletes from t first and is not downstream")
	graphtest.AssertEqual(t, formatStages(s, "t"), "t")

	s = graphtest.New(t, "raw > stale", "raw > fresh").AddEdge("stale", "t", deletes).AddEdge("fresh", "t", inserts).BuildCatalog()
	graphtest.AssertEqual(t, formatStages(s, "raw"), "raw | stale | fresh | t")

	s = graphtest.New(t, "raw > job:j").AddEdge("job:j", "t", deletes).AddEdge("job:j", "t", inserts).BuildCatalog()
	graphtest.AssertEqual(t, formatStages(s, "raw"), "raw | j | t")

	s = graphtest.New(t, "t > job:wipe").AddEdge("job:wipe", "t", deletes).AddEdge("job:fill", "t", inserts).AddUsage("job:fill", 9, "user:ada").BuildCatalog()
	graphtest.AssertEqual(t, formatStages(s, "job:fill"), "fill t wipe")
	graphtest.AssertEqual(t, s.Name(incident.PlanReruns(s.Catalog, s.ResolveRefs("job:fill")).Stages[0][0].Node), "wipe")
}

func TestDeleteRunsBeforeInsertWithViaJobs(t *testing.T) {
	newViaFixture := func(deleteJob, insertJob model.ID) *graphtest.Fixture {
		return graphtest.New(t, string(deleteJob)+" > t", string(insertJob)+" > t").
			AddEdge("wrecks", "t", model.Edge{Op: model.OpDelete, Via: deleteJob}).AddEdge("raw", "t", model.Edge{Op: model.OpInsert, Via: insertJob}).BuildCatalog()
	}
	s := newViaFixture("job:wipe", "job:fill")
	graphtest.AssertEqual(t, formatStages(s, "raw"), "raw wipe | fill | t")
	graphtest.AssertEqual(t, formatStages(s, "job:fill"), "wipe | fill | t")
	graphtest.AssertEqual(t, formatStages(s, "raw", "wrecks"), "raw wrecks | wipe | fill | t")
	graphtest.AssertEqual(t, formatStages(newViaFixture("job:j", "job:j"), "raw"), "raw | t")
}

func TestMultiStatementScriptIsNotACycle(t *testing.T) {
	via := model.Edge{Via: "job:j"}
	graphtest.AssertEqual(t, formatStages(graphtest.New(t, "job:j > b", "job:j > c").AddEdge("a", "b", via).AddEdge("b", "c", via).BuildCatalog(), "a", "job:j"), "a | j | b | c")
}

func TestDbtSelectorOmitsResourcesReachableInDbt(t *testing.T) {
	s := graphtest.New(t, "raw > staged > mart > dashboard:d").AddEdge("mart", "sneaky", model.Edge{IsUndeclared: true})
	for name, id := range map[string]string{
		"raw": "source.shop.app.raw $(x)", "staged": "model.shop.staged", "mart": "model.shop.mart", "sneaky": "model.shop.sneaky.v2",
		"scored": "snapshot.shop.scored", "dashboard:d": "exposure.shop.d",
	} {
		s.AddNode(name, model.Node{Aliases: []string{id}})
	}
	s.FinalizeSource(model.SourceInfo{Name: "project", Format: "dbt"}).AddChain("mart > job:spark > scored").BuildCatalog()
	graphtest.AssertEqual(t, incident.BuildDbtSelector(s.Catalog, incident.PlanReruns(s.Catalog, s.ResolveRefs("raw"))), "source:app.raw???x?+ sneaky.v2+ scored+")
	graphtest.AssertEqual(t, incident.BuildDbtSelector(s.Catalog, incident.PlanReruns(s.Catalog, s.ResolveRefs("dashboard:d"))), "")
}
