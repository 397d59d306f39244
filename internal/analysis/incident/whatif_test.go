package incident_test

import (
	"strings"
	"testing"

	"riffle/internal/analysis/incident"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func formatLosses(s *graphtest.Fixture, dropped ...string) string {
	return strings.Join(sliceutil.Map(incident.AnalyzeWhatIf(s.Catalog, s.ResolveRefs(dropped...)).Effects, func(e incident.DropEffect) string { return s.FormatRef(e.Ref) + ":" + string(e.Loss) }), " ")
}

func TestWhatIfTableIsDropped(t *testing.T) {
	s := graphtest.New(t, "a > only > loop > only", "loop > both > after", "other > both", "job:j > built").
		AddEdge("after", "built", model.Edge{Via: "job:j"}).
		AddNode("murky", model.Node{Details: &model.Details{UnresolvedReasons: []string{"dynamic SQL"}}}).BuildCatalog()
	graphtest.AssertEqual(t, formatLosses(s, "a"), "only:all loop:all both:some after:some built:some")
	graphtest.AssertEqual(t, formatLosses(s, "both"), "after:all built:all")
	graphtest.AssertEqual(t, formatLosses(s, "job:j"), "built:all")
	graphtest.AssertEqual(t, incident.AnalyzeWhatIf(s.Catalog, s.ResolveRefs("a")).UnresolvedCount, 1)
}

func TestWhatIfColumnIsDropped(t *testing.T) {
	s := graphtest.New(t, "c > vague").AddColumnEdge("a", "b", "x>copy", "x>sum", "y>sum").AddColumnEdge("b", "c", "copy>copy").
		AddColumnEdge("c", "filtered", "copy?").AddColumnEdge("b", "safe", "other>other").BuildCatalog()
	graphtest.AssertEqual(t, formatLosses(s, "a#x"), "b#copy:all c#copy:all b#sum:some filtered:some vague:unknown")
	graphtest.AssertEqual(t, strings.Contains(formatLosses(s, "a#x", "a#y"), "b#sum:all"), true)
	graphtest.AssertEqual(t, strings.Contains(formatLosses(s, "a#x", "c"), "vague:all"), true)
}
