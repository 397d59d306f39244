package governance_test

import (
	"fmt"
	"strings"
	"testing"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestCriticalPeopleCountMatchesImpact(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		peopleCounts, last := map[model.NodeIndex]int{}, graphtest.UnreachableDistance
		for _, critical := range governance.ListCriticalNodes(g.Catalog) {
			graphtest.AssertEqual(t, critical.PeopleCount <= last, true)
			peopleCounts[critical.Node], last = critical.PeopleCount, critical.PeopleCount
		}
		for n := range g.NodeCount {
			ref, expected := g.ResolveRef(g.NodeName(n)), 0
			if g.Degree(ref.Node, model.Downstream) > 0 {
				expected = len(incident.AnalyzeImpact(g.Fixture.Catalog, incident.ImpactRequest{BrokenRefs: []catalog.Ref{ref}}).Consumers)
			}
			graphtest.AssertEqual(t, peopleCounts[ref.Node], expected)
		}
	})
}

func TestCriticalCountsEachPersonOnceAcrossBatches(t *testing.T) {
	s := graphtest.New(t, "a > b > d", "a > c > d").AddUsage("d", 1, "")
	for person := range 1500 {
		s.AddUsage([]string{"b", "c", "d"}[person%3], 1, fmt.Sprint("user:", person))
	}
	got := sliceutil.Map(governance.ListCriticalNodes(s.BuildCatalog().Catalog), func(p governance.CriticalNode) string { return fmt.Sprint(s.Name(p.Node), p.PeopleCount) })
	graphtest.AssertEqual(t, strings.Join(got, " "), "a1500 b1000 c1000")
}
