package incident_test

import (
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/testutil/graphtest"
)

func TestPathsFollowColumnLineage(t *testing.T) {
	s := graphtest.New(t, "a > d", "d > e").AddColumnEdge("a", "b", "x>x", "y>y").AddColumnEdge("b", "d", "x>z", "y>other").AddColumnEdge("a", "safe", "y>y").BuildCatalog()
	paths := incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a#x"), s.ResolveRef("d#z")), 5)
	graphtest.AssertEqual(t, s.FormatSteps(paths.Routes[0]), "a#x:0 b#x:1 d#z:2")
	graphtest.AssertEqual(t, s.FormatNames(paths.CriticalNodes), "") // the edge without column lineage may bypass b
	graphtest.AssertEqual(t, paths.HasMore, true)
	graphtest.AssertEqual(t, s.FormatSteps(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a"), s.ResolveRef("d#z")), 0).Routes[0]), "a#x:0 b#x:1 d#z:2")
	graphtest.AssertEqual(t, s.FormatSteps(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a#x"), s.ResolveRef("e")), 0).Routes[0]), "a#x:0 d:1? e:2?")
	graphtest.AssertEqual(t, s.FormatSteps(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("d"), s.ResolveRef("e#k")), 0).Routes[0]), "d:0 e#k:1?")
	graphtest.AssertEqual(t, s.FormatNames(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a#x"), s.ResolveRef("e")), 0).CriticalNodes), "d")
	graphtest.AssertEqual(t, len(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a#x"), s.ResolveRef("safe")), 0).Routes), 0)
	graphtest.AssertEqual(t, len(incident.FindPaths(s.SelectPathEndpoints(s.ResolveRef("a#x"), s.ResolveRef("a#y")), 0).Routes), 0)
}
