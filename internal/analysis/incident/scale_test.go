package incident_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

// newChainFixture returns the chain t0 > t1 > … with column lineage. If isCycle is true, the last table feeds the first.
func newChainFixture(t *testing.T, size int, isCycle bool) *graphtest.Fixture {
	s := graphtest.New(t).SetFailed("t0")
	for i := range size {
		if i < size-1 || isCycle {
			s.AddColumnEdge(fmt.Sprint("t", i), fmt.Sprint("t", (i+1)%size), "x>x")
		}
	}
	return s.BuildCatalog()
}

func TestEveryAnalysisHandlesDeepChainAndLongCycle(t *testing.T) {
	for _, shape := range []struct {
		size, waves int
		isCycle     bool
	}{{100_000, 100_000, false}, {10_000, 1, true}} {
		s, last := newChainFixture(t, shape.size, shape.isCycle), fmt.Sprint("t", shape.size-1)
		for _, first := range []string{"t0", "t0#x"} {
			graphtest.AssertEqual(t, len(analyzeImpact(s, first).AffectedNodes), shape.size-1)
			graphtest.AssertEqual(t, len(incident.AnalyzeWhatIf(s.Catalog, s.ResolveRefs(first)).FilterEffectsByLoss(incident.LossAll)), shape.size-1)
			graphtest.AssertEqual(t, len(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef(first), s.ResolveRef(last)), incident.DefaultAlternatives).CriticalNodes), shape.size-2)
		}
		graphtest.AssertEqual(t, formatCauses(s, last), "t0:failed")
		graphtest.AssertEqual(t, len(incident.PlanReruns(s.Catalog, s.ResolveRefs("t0")).Stages), shape.waves)
	}
}

// BenchmarkIncidentAnalyses runs each analysis on the node with the most readers in the snapshot or store that
// $RIFFLE_BENCH_SNAPSHOT names. The impact case includes owners, consumers and the first screen of rows.
func BenchmarkIncidentAnalyses(b *testing.B) {
	c := openBenchmarkCatalog(b)
	hub := catalog.Ref{}
	for n := range model.NodeIndex(c.Len()) {
		if c.Graph.Downstream.RowLen(n) > c.Graph.Downstream.RowLen(hub.Node) {
			hub.Node = n
		}
	}
	downstream := c.Graph.Traverse(model.Downstream, 0, hub.Node).NodesWithoutRoots()
	farthest := catalog.Ref{Node: downstream[len(downstream)-1]}
	b.Logf("%s has %d nodes downstream", c.Name(hub.Node), len(downstream))
	for _, analysis := range []struct {
		name string
		run  func()
	}{
		{"impact", func() {
			impact := incident.AnalyzeImpact(c, incident.ImpactRequest{BrokenRefs: []catalog.Ref{hub}})
			incidentreport.NewImpactRows(c, impact, sliceutil.Head(impact.AffectedNodes, 50))
		}},
		{"cause", func() { incident.FindCauses(c, []catalog.Ref{farthest}) }},
		{"paths", func() {
			incident.FindPaths((&graphtest.Fixture{Catalog: c}).SelectPathEndpoints(hub, farthest), incident.DefaultAlternatives)
		}},
		{"order", func() { incident.PlanReruns(c, []catalog.Ref{hub}) }},
		{"whatif", func() { incident.AnalyzeWhatIf(c, []catalog.Ref{hub}) }},
	} {
		b.Run(analysis.name, func(b *testing.B) {
			for b.Loop() {
				analysis.run()
			}
		})
	}
}

func openBenchmarkCatalog(b *testing.B) *catalog.Catalog {
	path := os.Getenv("RIFFLE_BENCH_SNAPSHOT")
	if path == "" {
		b.Skip("set RIFFLE_BENCH_SNAPSHOT to a snapshot, or to a store")
	}
	store := ingest.WritableStore{Dir: path, Now: time.Now}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		store.Dir = b.TempDir()
		if _, err := store.Import(b.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{path}}}}); err != nil {
			b.Fatal(err)
		}
	}
	c, err := store.Open()
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = c.Close() }) // it was only read
	return c
}
