package lake_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"riffle/internal/lake"
	"riffle/internal/lake/laketest"
	"riffle/model"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openLake(t *testing.T, url string) *lake.Lake {
	t.Helper()
	l, err := lake.Open(t.Context(), url, nil)
	requireNoError(t, err)
	return l
}

// generateSkewedGraph returns random edges with a skewed degree distribution. The IDs include short ones, long ones
// with a common prefix, and non-ASCII ones.
func generateSkewedGraph(seed uint64, nodeCount, edgeCount int) (g laketest.Graph) {
	random := rand.New(rand.NewPCG(seed, 1))
	randomID := func() model.ID {
		n := int(float64(nodeCount) * random.Float64() * random.Float64() * random.Float64())
		return model.ID([]string{"device:", "email:é", "email:\U0001F600", "email:\uFF21", "url:" + strings.Repeat("long/", 40)}[n%5] + fmt.Sprint(n))
	}
	for range edgeCount {
		g.Edges = append(g.Edges, model.Edge{From: randomID(), Rel: []model.Rel{"feeds", "feeds", "linked", "owns"}[random.IntN(4)], To: randomID(), Weight: float64(1 + random.IntN(5))})
	}
	return g
}

func compareEdges(a, b lake.Edge) int {
	return cmp.Or(cmp.Compare(a.Rel, b.Rel), cmp.Compare(a.Neighbor, b.Neighbor))
}

func buildEdgeLists(g laketest.Graph) map[lake.EdgeQuery][]lake.Edge {
	edgeLists := map[lake.EdgeQuery][]lake.Edge{}
	addEdge := func(q lake.EdgeQuery, e lake.Edge) {
		if index, found := slices.BinarySearchFunc(edgeLists[q], e, compareEdges); found {
			edgeLists[q][index].Weight += e.Weight
		} else {
			edgeLists[q] = slices.Insert(edgeLists[q], index, e)
		}
	}
	for _, e := range g.Edges {
		for _, rel := range []model.Rel{"", e.Rel} {
			addEdge(lake.EdgeQuery{ID: e.From, Direction: lake.Outgoing, Rel: rel}, lake.Edge{Neighbor: e.To, Rel: e.Rel, Weight: e.Weight})
			addEdge(lake.EdgeQuery{ID: e.To, Direction: lake.Incoming, Rel: rel}, lake.Edge{Neighbor: e.From, Rel: e.Rel, Weight: e.Weight})
		}
	}
	return edgeLists
}

func TestPagesContainAllInputEdges(t *testing.T) {
	for seed, layout := range []laketest.Graph{{PartitionCount: 1}, {PartitionCount: 7, HubThreshold: 20, RowsPerGroup: 9}, {PartitionCount: 3, HubThreshold: 100, RowsPerGroup: 1000}} {
		layout.Edges = generateSkewedGraph(uint64(seed), 200, 3000).Edges
		l, edgeLists := openLake(t, laketest.Write(t, layout)), buildEdgeLists(layout)
		if layout.HubThreshold > 0 && len(l.Manifest.Hubs) == 0 {
			t.Fatal("no hubs")
		}
		for q, expected := range edgeLists {
			total := len(edgeLists[lake.EdgeQuery{ID: q.ID, Direction: q.Direction}])
			var got []lake.Edge
			q.Limit = []int{0, 7, len(expected)}[len(expected)%3]
			for hasMore := true; hasMore; {
				page, err := l.ReadEdges(t.Context(), q)
				requireNoError(t, err)
				if page.Node.ID != q.ID || page.TotalCount != int64(total) || len(page.Edges) == 0 || page.HasMore && len(page.Edges) != q.Limit {
					t.Fatalf("%+v returned %+v", q, page)
				}
				got, hasMore, q.AfterCursor = append(got, page.Edges...), page.HasMore, page.NextCursor
			}
			slices.SortFunc(got, compareEdges)
			if !slices.Equal(got, expected) {
				t.Fatalf("%+v returned %v, expected %v", q, got, expected)
			}
		}
	}
}

func TestNodesHaveMetadataAndDegrees(t *testing.T) {
	l := openLake(t, laketest.Write(t, laketest.Graph{
		Nodes: []model.Node{
			{ID: "table:a", Name: "guess", Priority: model.PriorityMention, Tags: []string{"pii"}},
			{ID: "table:a", Name: "A", Props: model.Props{{Key: "rows", Value: "3", IsLiteral: true}}}, {ID: "chart:alone"},
		},
		Edges: []model.Edge{{From: "table:a", To: "table:b"}, {From: "table:a", To: "table:b"}},
	}))
	nodes, err := l.ReadNodes(t.Context(), []model.ID{"table:b", "table:a", "table:", "table:ab", "chart:alone", ""})
	requireNoError(t, err)
	if b := nodes[0]; b.Name != "b" || b.Priority != model.PriorityMention || b.InDegree != 1 || b.OutDegree != 0 {
		t.Errorf("b is %+v", b)
	}
	if a := nodes[1]; a.ID != "table:a" || a.Name != "A" || !a.HasTag("pii") || a.Props.Text("rows") != "3" || a.OutDegree != 1 {
		t.Errorf("a is %+v", a)
	}
	if nodes[2] != nil || nodes[3] != nil || nodes[4] == nil || nodes[5] != nil || l.Manifest.NodeCount != 3 || l.Manifest.EdgeCount != 1 {
		t.Errorf("got %v of %+v", nodes, l.Manifest)
	}
	sample, err := l.SampleNodes(t.Context(), lake.SampleCriteria{Kinds: []model.Kind{model.KindTable}}, lake.SampleOptions{Count: 5})
	requireNoError(t, err)
	if len(sample.Nodes) != 2 || sample.IsTruncated {
		t.Errorf("sampled %+v", sample)
	}
}

func TestFindEdgesReturnsOnlyExistingEdges(t *testing.T) {
	g := generateSkewedGraph(3, 300, 4000)
	g.RowsPerGroup, g.HubThreshold = 4, 150
	l, edgeLists := openLake(t, laketest.Write(t, g)), buildEdgeLists(g)
	var refs []lake.EdgeRef
	for i, e := range g.Edges[:400] {
		refs = append(refs, lake.EdgeRef{ID: e.From, Direction: lake.Outgoing, Rel: e.Rel, Neighbor: e.To},
			lake.EdgeRef{ID: e.To, Direction: lake.Incoming, Rel: e.Rel, Neighbor: g.Edges[i+1].From})
	}
	edges, err := l.FindEdges(t.Context(), refs)
	requireNoError(t, err)
	for i, s := range refs {
		list := edgeLists[lake.EdgeQuery{ID: s.ID, Direction: s.Direction, Rel: s.Rel}]
		index := slices.IndexFunc(list, func(e lake.Edge) bool { return e.Neighbor == s.Neighbor })
		if (index < 0) != (edges[i] == nil) || index >= 0 && *edges[i] != list[index] {
			t.Fatalf("%v: got %v", s, edges[i])
		}
	}
}
