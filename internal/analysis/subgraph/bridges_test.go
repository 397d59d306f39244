package subgraph

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
	"riffle/model/graphalgo"
)

func newBridgeRequest(s *graphtest.Fixture, name string, depth int) bridgeRequest {
	n, _ := s.Graph.Find(graphtest.ParseID(name))
	return bridgeRequest{centers: []model.NodeIndex{n}, depth: depth}
}

func formatBridges(bridges []WeakBridge) string {
	var texts []string
	for _, bridge := range bridges {
		var edges []string
		for _, e := range bridge.Edges {
			edges = append(edges, min(e.Endpoints[0].Name, e.Endpoints[1].Name)+"-"+max(e.Endpoints[0].Name, e.Endpoints[1].Name))
		}
		slices.Sort(edges)
		text := strings.Join(edges, "+")
		if bridge.IsOnCycle {
			text += "(ring)"
		}
		if !bridge.IsCertain {
			text += "?"
		}
		texts = append(texts, text)
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

func TestWeakBridgeDetection(t *testing.T) {
	newTwoCliques := func(weight float64) *graphtest.Fixture {
		return graphtest.New(t).AddClique("a", 5, weight).AddClique("b", 4, weight)
	}
	mesh := graphtest.New(t)
	for i, name := range []string{"a", "b", "c", "d", "e"} {
		mesh.AddClique(name, 5, 0)
		for j, other := range []string{"a", "b", "c", "d", "e"}[:i] {
			mesh.AddWeightedEdge(fmt.Sprint(name, j), fmt.Sprint(other, i), 0)
		}
	}
	for name, test := range map[string]struct {
		*graphtest.Fixture
		expected string
	}{
		"a weak bridge":          {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1), "a0-b0"},
		"a bridge as strong":     {newTwoCliques(10).AddWeightedEdge("a0", "b0", 10), ""},
		"repeated rows add up":   {newTwoCliques(10).AddWeightedEdge("a0", "b0", 3).AddWeightedEdge("a0", "b0", 3), ""},
		"both directions add up": {newTwoCliques(10).AddWeightedEdge("a0", "b0", 3).AddWeightedEdge("b0", "a0", 4), ""},
		"three weak edges":       {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1).AddWeightedEdge("a0", "b1", 2).AddWeightedEdge("b2", "a3", 1), "a0-b0+a0-b1+a3-b2"},
		"four weak edges":        {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1).AddWeightedEdge("a1", "b1", 1).AddWeightedEdge("a2", "b2", 1).AddWeightedEdge("a3", "b3", 1), ""},
		"weak beside strong":     {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1).AddWeightedEdge("a1", "b1", 20), ""},
		"pendants and chains":    {newTwoCliques(10).AddWeightedEdge("a0", "p", 1).AddWeightedEdge("a1", "q", 1).AddWeightedEdge("q", "r", 30).AddWeightedEdge("r", "s", 30), ""},
		"a shared device":        {newTwoCliques(10).AddWeightedEdge("a0", "x", 2).AddWeightedEdge("x", "b0", 1), "b0-x"},
		"a ring with a tail": {
			newTwoCliques(10).AddClique("c", 3, 9).AddClique("d", 3, 9).AddWeightedEdge("a0", "b0", 1).AddWeightedEdge("b1", "c0", 1).AddWeightedEdge("c1", "a1", 1).AddWeightedEdge("c2", "d0", 1),
			"a0-b0(ring) a1-c1(ring) b1-c0(ring) c2-d0",
		},
		"no weights":          {newTwoCliques(0).AddWeightedEdge("a0", "b0", 0), "a0-b0"},
		"a mesh":              {mesh, ""},
		"a certain match":     {newTwoCliques(0.9).AddWeightedEdge("a0", "b0", 1), ""},
		"a pipeline":          {newTwoCliques(0).AddWeightedEdge("a0", "b0", 0).SetProp("b0", model.PropSQL, "select 1"), ""},
		"an owner in common":  {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1).AddLink("user:u", model.RelOwns, "a1").AddLink("user:u", model.RelOwns, "b1"), "a0-b0"},
		"a slice's two sides": {newTwoCliques(10).AddWeightedEdge("a0", "b0", 1).SetProp("a1", propOutsideSlice, "1 input").SetProp("b1", propOutsideSlice, "1 input"), "a0-b0?"},
	} {
		s := test.BuildCatalog()
		got := formatBridges(Neighborhoods{s.Catalog, newBridgeRequest(s, "a0", 0)}.FindBridges().Results)
		if got != test.expected {
			t.Errorf("%s: got %q, expected %q", name, got, test.expected)
		}
	}
}

func TestBridgeSidesIncludeNodesBeyondDepth(t *testing.T) {
	s := graphtest.New(t).AddClique("a", 5, 10).AddClique("b", 4, 20).AddWeightedEdge("b1", "p", 1).AddWeightedEdge("a0", "b0", 1).AddWeightedEdge("a0", "b0", 1).BuildCatalog()
	found := Neighborhoods{s.Catalog, newBridgeRequest(s, "a0", 1)}.FindBridges()
	if found.TotalCount != 1 || found.NodeCount != 6 || found.UncheckedCount != 0 {
		t.Fatalf("%+v", found)
	}
	bridge := found.Results[0]
	if expected := (graphalgo.Cluster{Size: 5, CoreSize: 4, CoreEdgeCount: 6, Density: 1, TypicalWeight: 20}); bridge.Sides[1].Cluster != expected || bridge.Sides[0].TypicalWeight != 10 || bridge.Weight != 2 {
		t.Errorf("%+v", bridge)
	}
	if found := (Neighborhoods{s.Catalog, newBridgeRequest(s, "a1", 1)}).FindBridges(); found.TotalCount != 0 {
		t.Errorf("bridges beyond the depth limit are %s", formatBridges(found.Results))
	}
}

// At any node budget, a bridge reported as certain is real, and a missed bridge shows in UncheckedCount.
func TestTruncatedNeighborhoodReportsUncertainty(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		s, edges := graphtest.New(t).AddClique("a", 6, 10).AddClique("b", 7, 10).AddWeightedEdge("a0", "b0", 1), 1+random.IntN(2)*5
		for i := 1; i < edges; i++ {
			s.AddWeightedEdge(fmt.Sprint("a", i), fmt.Sprint("b", i), 1)
		}
		request := newBridgeRequest(s.BuildCatalog(), fmt.Sprint("a", random.IntN(6)), 0)
		complete := formatBridges(Neighborhoods{s.Catalog, request}.FindBridges().Results)
		for nodeBudget := range 14 {
			found, _ := findWeakBridges(s.Catalog, request, nodeBudget)
			if got := formatBridges(found.Results); got != complete && (found.UncheckedCount == 0 || got != "" && !strings.HasSuffix(got, "?")) {
				t.Fatalf("node budget %d: got %q with %d unchecked nodes, expected %q", nodeBudget, got, found.UncheckedCount, complete)
			}
		}
	}
}

func TestSubgraphMarksWeakBridgesButNotDiamonds(t *testing.T) {
	if graph := buildSubgraph(graphtest.New(t, "a > b > d > e > f > h", "a > c > d", "e > g > h").BuildCatalog().Catalog, nil, catalog.TraversalScope{}); len(graph.WeakBridges) > 0 {
		t.Errorf("diamonds: %s", formatBridges(graph.WeakBridges))
	}
	for _, weight := range []float64{0, 10} {
		graph := buildSubgraph(graphtest.New(t).AddClique("a", 4, weight).AddClique("b", 4, weight).AddWeightedEdge("a0", "b0", weight/10).BuildCatalog().Catalog, nil, catalog.TraversalScope{})
		marked := slices.DeleteFunc(graph.Edges, func(e GraphEdge) bool { return !e.IsWeakBridge })
		if len(marked) != 1 || marked[0].FromID != "table:a0" || marked[0].ToID != "table:b0" {
			t.Errorf("weight %v: %+v", weight, marked)
		}
	}
}
