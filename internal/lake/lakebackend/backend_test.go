package lakebackend_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/format/propgraph"
	"riffle/internal/analysis/incident"
	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/lake/laketest"
	"riffle/internal/report/incidentreport"
	"riffle/internal/report/pagereport"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// backendPair holds one graph both as a lake and as a catalog in memory.
type backendPair struct {
	*testing.T
	dir                       string
	lakeCatalog, localCatalog *catalog.Catalog
	ids                       []string
}

func newBackendPair(t *testing.T, g laketest.Graph, budget int) backendPair {
	t.Helper()
	pair, b := backendPair{T: t, dir: laketest.Write(t, g)}, new(model.Builder)
	for i := range g.Nodes {
		b.AddNode(&g.Nodes[i])
	}
	for _, edge := range g.Edges {
		edge.Rel, edge.Weight = cmp.Or(edge.Rel, model.RelFeeds), cmp.Or(edge.Weight, 1)
		if edge.Weight == 1 && propgraph.IsOrganizational(edge.Rel) {
			edge.Weight = 0
		}
		b.AddEdge(&edge)
	}
	pair.lakeCatalog = pair.must(lakebackend.Open(t.Context(), pair.dir, lakebackend.Options{NodeBudget: budget}))
	source, err := model.Finalize(lakebackend.FromCatalog(pair.lakeCatalog).SourceInfo(), b)
	if err != nil {
		t.Fatal(err)
	}
	pair.localCatalog = pair.must(ingest.BuildCatalog([]*model.Source{source}, ingest.Settings{}, time.Now()))
	for n := range model.NodeIndex(pair.localCatalog.Len()) {
		pair.ids = append(pair.ids, string(pair.localCatalog.Graph.ID(n)))
	}
	return pair
}

func (pair backendPair) must[T any](value T, err error) T {
	pair.Helper()
	if err != nil {
		pair.Fatal(err)
	}
	return value
}

func (pair backendPair) resolveRefs(c *catalog.Catalog, texts ...string) []catalog.Ref {
	return pair.must(c.ResolveAll(texts))
}

// assertSameResult runs query on both catalogs, and compares the JSON results, ignoring rank and order.
func (pair backendPair) assertSameResult(label string, query func(*catalog.Catalog) any) {
	pair.Helper()
	var results [2]string
	for i, c := range []*catalog.Catalog{pair.lakeCatalog, pair.localCatalog} {
		text, err := json.Marshal(query(c))
		var value any
		err = errors.Join(err, json.Unmarshal(text, &value))
		if err != nil {
			pair.Fatal(err)
		}
		results[i] = formatWithoutRank(value)
	}
	if results[0] != results[1] {
		pair.Fatalf("%s:\nlake  %s\nlocal %s", label, results[0], results[1])
	}
}

func formatWithoutRank(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if !slices.Contains([]string{"rank", "standing", "why"}, key) {
				parts = append(parts, key+":"+formatWithoutRank(field))
			}
		}
	case []any:
		parts = sliceutil.Map(value, formatWithoutRank)
	default:
		return fmt.Sprint(value)
	}
	slices.Sort(parts)
	return "{" + strings.Join(parts, " ") + "}"
}

func newRandomGraph(r *rand.Rand) laketest.Graph {
	size, hasOtherRels, hasNames := 2+r.IntN(60), r.IntN(2) == 0, r.IntN(2) == 0
	id := func(i int) model.ID {
		return model.NewID([]model.Kind{"email", model.KindTable, model.KindJob}[i%3], fmt.Sprint("n", i))
	}
	g, isAdded := laketest.Graph{PartitionCount: 1 + r.IntN(4), HubThreshold: 6, RowsPerGroup: 32}, map[string]bool{}
	addEdge := func(from model.ID, rel model.Rel, to model.ID) {
		if key := fmt.Sprint(from, rel, to); !isAdded[key] {
			isAdded[key], g.Edges = true, append(g.Edges, model.Edge{From: from, Rel: rel, To: to, Weight: float64(1 + r.IntN(5))})
		}
	}
	for range 1 + r.IntN(2*size) {
		addEdge(id(r.IntN(1+r.IntN(size))), model.RelFeeds, id(r.IntN(size)))
	}
	for i := range size {
		if r.IntN(2) == 0 {
			node := model.Node{ID: id(i), Props: model.Props{{Key: "n", Value: fmt.Sprint(i % 4), IsLiteral: true}}}
			if hasNames {
				node.Name = fmt.Sprint("name", i)
			}
			g.Nodes = append(g.Nodes, node)
		}
		user := model.NewID(model.KindUser, fmt.Sprint("u", r.IntN(size)))
		if hasOtherRels && r.IntN(3) == 0 {
			addEdge(user, model.RelOwns, id(i))
			addEdge(user, model.RelMemberOf, "group:all")
			addEdge(id(i), "resembles", id(r.IntN(size)))
			addEdge(id(i), model.RelPartOf, model.NewID(model.KindWorkflow, fmt.Sprint("w", i%9)))
		}
	}
	return g
}

func TestLakeMatchesImportedGraph(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 8))
		pair := newBackendPair(t, newRandomGraph(r), 0)
		for range 8 {
			a, b := pair.ids[r.IntN(len(pair.ids))], pair.ids[r.IntN(len(pair.ids))]
			scope := catalog.TraversalScope{Directions: [][]model.Direction{{model.Upstream}, {model.Downstream}, catalog.ListBothDirections()}[r.IntN(3)], MaxDepth: r.IntN(4)}
			label := fmt.Sprintf("seed %d, %s, %s, %v: ", seed, a, b, scope)
			pair.assertSameNode(label, a, scope)
			pair.assertSameScope(label, []string{a, b}[:1+r.IntN(2)], scope)
			pair.assertSamePaths(label, a, b)
			if r.IntN(3) == 0 { // as in the explorer, later queries start from the cached subgraph
				root := pair.must(pair.lakeCatalog.Backend.LoadRefs(t.Context(), b))
				pair.lakeCatalog = pair.must(root.Catalog.Backend.FetchTree(t.Context(), root.Refs[0], scope.Directions[0], 0, 1+r.IntN(9)))
			}
		}
	}
}

func (pair backendPair) assertSameNode(label, id string, scope catalog.TraversalScope) {
	pair.assertSameResult(label+"page", func(c *catalog.Catalog) any {
		page := pair.must(pagereport.LoadPage(pair.Context(), c, id))
		for i, relation := range page.Relations {
			if relation.TotalCount > catalog.MaxRelatedNodes {
				page.Relations[i].TopNodes = nil
			}
		}
		return page
	})
	pair.assertSameResult(label+"edges", func(c *catalog.Catalog) any {
		request := catalog.EdgeRequest{Directions: scope.Directions}
		return pair.must(catalog.ListEdges(pair.Context(), c, id, request))
	})
}

func (pair backendPair) assertSameScope(label string, ids []string, scope catalog.TraversalScope) {
	var hasMore []bool
	pair.assertSameResult(label+"listing", func(c *catalog.Catalog) any {
		listing, err := c.Backend.ListLineage(pair.Context(), ids, catalog.LineageRequest{Direction: scope.Directions[0], MaxDepth: scope.MaxDepth}, catalog.RowRange{})
		if err != nil {
			pair.Fatal(err)
		} else if !listing.MayHaveMore {
			hasMore = append(hasMore, listing.HasMore)
		}
		return []any{listing.BuildList().ResultList, listing.IsTruncated}
	})
	if slices.Contains(hasMore, true) && slices.Contains(hasMore, false) {
		pair.Fatalf("%s: more is %v", label, hasMore)
	}
	pair.assertSameGraph(label, ids, scope)
	pair.assertSameSlice(label, ids, scope)
}

func (pair backendPair) assertSameGraph(label string, ids []string, scope catalog.TraversalScope) {
	pair.assertSameResult(label+"graph", func(c *catalog.Catalog) any {
		graph := pair.must(subgraph.Build(pair.Context(), c, ids, scope))
		if graph.IsUndirected {
			for i, edge := range graph.Edges {
				graph.Edges[i].FromID, graph.Edges[i].ToID = min(edge.FromID, edge.ToID), max(edge.FromID, edge.ToID)
			}
		}
		for i := range graph.Edges { // a lake looks for weak bridges only within the diagram
			graph.Edges[i].IsWeakBridge, graph.Edges[i].IsUnconfirmed = false, false
		}
		graph.WeakBridges = nil
		return graph
	})
}

func (pair backendPair) assertSameSlice(label string, ids []string, scope catalog.TraversalScope) {
	if pair.must(subgraph.Build(pair.Context(), pair.localCatalog, ids, catalog.TraversalScope{Directions: scope.Directions, MaxDepth: scope.MaxDepth})).IsUndirected {
		return // only a lake's slice follows other relations
	}
	pair.assertSameResult(label+"slice", func(c *catalog.Catalog) any {
		var text bytes.Buffer
		slice, err := subgraph.ExtractSlice(pair.Context(), c, subgraph.SliceRequest{Refs: ids, TraversalScope: scope}, time.Now())
		err = cmp.Or(err, ingest.ExportSnapshot(pair.Context(), slice.Catalog, &text))
		if err != nil {
			pair.Fatal(err)
		}
		isBareMention := func(line string) bool { return strings.Contains(line, `"mentions"`) && strings.Count(line, ",") == 2 }
		return []any{slices.DeleteFunc(strings.Split(text.String(), "\n"), isBareMention), slice.HasMore, slice.IsTruncated}
	})
}

func (pair backendPair) listLineage(c *catalog.Catalog, from string, r catalog.LineageRequest, rows catalog.RowRange) catalog.LineageList {
	pair.Helper()
	listing, err := c.Backend.ListLineage(pair.Context(), []string{from}, r, rows)
	if err != nil {
		pair.Fatal(err)
	}
	return listing.BuildList()
}

func (pair backendPair) findPaths(c *catalog.Catalog, from, to string) incidentreport.PathDocument {
	ends := pair.must(incident.LoadPaths(pair.Context(), c, from, to, 3))
	return incidentreport.NewPathDocument(ends.Catalog, incident.FindPaths(ends, 3))
}

func (pair backendPair) assertSamePaths(label, from, to string) {
	pair.assertSameResult(label+"paths", func(c *catalog.Catalog) any {
		list := pair.findPaths(c, from, to)
		var lengths []int // each back end may return any of several paths of equal length
		for _, route := range append(list.Alternatives, list.Results) {
			for i := 1; i < len(route); i++ {
				if ends := pair.resolveRefs(pair.localCatalog, string(route[i-1].ID), string(route[i].ID)); !pair.localCatalog.Graph.HasEdge(ends[0].Node, model.RelFeeds, ends[1].Node) {
					pair.Fatalf("%s: %s does not feed %s", label, route[i-1].ID, route[i].ID)
				}
			}
			lengths = append(lengths, len(route))
		}
		list.Alternatives, list.Results = nil, nil
		return []any{list, lengths}
	})
}

func TestTruncatedResultsAreCorrect(t *testing.T) {
	truncatedCount := 0
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 9))
		budget := 1 + r.IntN(6)
		pair := newBackendPair(t, newRandomGraph(r), budget)
		for range 15 {
			a, b := pair.ids[r.IntN(len(pair.ids))], pair.ids[r.IntN(len(pair.ids))]
			request := catalog.LineageRequest{MaxDepth: r.IntN(3)}
			got, expected := pair.listLineage(pair.lakeCatalog, a, request, catalog.RowRange{}), pair.listLineage(pair.localCatalog, a, request, catalog.RowRange{})
			if got.IsTruncated != (expected.TotalCount > budget) || len(got.Results) != min(budget, expected.TotalCount) || got.TotalCount > expected.TotalCount || got.HasMore && !expected.HasMore && !got.IsTruncated {
				t.Fatalf("seed %d, %s, budget %d: got %+v, expected %+v", seed, a, budget, got, expected)
			}
			for _, row := range got.Results {
				if !slices.ContainsFunc(expected.Results, func(r catalog.LineageRow) bool { return r.ID == row.ID && r.Depth == row.Depth }) {
					t.Fatalf("seed %d: %s is not %d steps from %s", seed, row.ID, row.Depth, a)
				}
			}
			lakePaths, localPaths := pair.findPaths(pair.lakeCatalog, a, b), pair.findPaths(pair.localCatalog, a, b)
			if lakePaths.IsTruncated {
				truncatedCount++
			} else if lakePaths.TotalCount != localPaths.TotalCount || !lakePaths.IsReverseUnknown && lakePaths.HasOnlyReversePath != localPaths.HasOnlyReversePath || !lakePaths.IsCriticalUnknown && len(lakePaths.CriticalNodes) != len(localPaths.CriticalNodes) {
				t.Fatalf("seed %d, %s to %s: got %+v, expected %+v", seed, a, b, lakePaths, localPaths)
			}
		}
	}
	if truncatedCount == 0 {
		t.Error("no path search exhausted its budget")
	}
}

func newHubGraph(readerCount int) (g laketest.Graph) {
	for i := range readerCount {
		g.Edges = append(g.Edges, model.Edge{From: "table:hub", To: model.NewID(model.KindTable, fmt.Sprint("r", i))})
	}
	g.Edges = append(g.Edges, model.Edge{From: "table:hub", To: "table:hub"}, model.Edge{From: "table:hub", Rel: model.RelPartOf, To: "schema:s"})
	return g
}

func TestHubDegreeNeedsNoFullRead(t *testing.T) {
	pair := newBackendPair(t, newHubGraph(20_000), 0)
	seen := map[model.ID]bool{}
	for offset := 0; offset < 1200; offset += 400 {
		before := lakebackend.FromCatalog(pair.lakeCatalog).RowsRead()
		list := pair.listLineage(pair.lakeCatalog, "hub", catalog.LineageRequest{MaxDepth: 1}, catalog.RowRange{Offset: offset, Limit: 400})
		if read := lakebackend.FromCatalog(pair.lakeCatalog).RowsRead() - before; list.TotalCount != 20_000 || list.IsTruncated || !list.MayHaveMore || read > 4000 {
			t.Fatalf("total %d, %+v, of %d rows read", list.TotalCount, list.Truncation, read)
		}
		for _, row := range list.Results {
			seen[row.ID] = true
		}
	}
	if len(seen) != 1200 {
		t.Errorf("three pages of 400 held %d nodes", len(seen))
	}
	pair.assertSameScope("neighbors of the hub: ", []string{"table:r7", "table:r19999"}, catalog.TraversalScope{Directions: []model.Direction{model.Upstream}, MaxDepth: 1})
	pair.assertSamePaths("", "table:hub", "table:r19999")
}

func TestLookupRequiresExactID(t *testing.T) {
	pair := newBackendPair(t, laketest.Graph{Edges: []model.Edge{{From: "table:orders", To: "table:core.orders"}, {From: "email:x", To: "phone:x"}, {From: "user:ann@b.org", To: "phone:x"}}}, 0)
	pair.resolveRefs(pair.must(pair.lakeCatalog.Backend.LoadRefs(t.Context(), "Ann@B.org")).Catalog, "Ann@B.org")
	if got := pair.listLineage(pair.lakeCatalog, " orders ", catalog.LineageRequest{}, catalog.RowRange{}); got.TotalCount != 1 {
		t.Errorf("orders feeds %d nodes", got.TotalCount)
	}
	for text, ambiguous := range map[string]bool{"x": true, "ORDERS": false, "table:orders#id": false, "": false} {
		_, err := pair.lakeCatalog.Backend.LoadPage(t.Context(), text)
		if ref, ok := errors.AsType[*catalog.RefError](err); !ok || ref.IsAmbiguous != ambiguous {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestUnreadableLakeReturnsErrLake(t *testing.T) {
	pair := newBackendPair(t, newHubGraph(10), 0)
	tables, _ := filepath.Glob(filepath.Join(pair.dir, "*", "*", "graph"))
	if len(tables) != 1 || os.RemoveAll(tables[0]) != nil {
		t.Fatalf("cannot remove %v", tables)
	}
	_, lineageErr := pair.lakeCatalog.Backend.ListLineage(t.Context(), []string{"hub"}, catalog.LineageRequest{}, catalog.RowRange{})
	_, pathErr := pair.lakeCatalog.Backend.LoadPaths(t.Context(), "hub", "r1")
	_, pageErr := pair.lakeCatalog.Backend.LoadPage(t.Context(), "hub")
	for _, err := range []error{lineageErr, pathErr, pageErr} {
		if !errors.Is(err, catalog.ErrLake) || strings.Contains(catalog.SanitizeError(err).Error(), pair.dir) {
			t.Errorf("got %v", err)
		}
	}
}

func TestSampleCriteriaMatchImportedGraph(t *testing.T) {
	pair := newBackendPair(t, newRandomGraph(rand.New(rand.NewPCG(3, 3))), 0)
	for _, where := range [][]string{{"n"}, {"n=1"}, {"N!=1"}, {"n=1..2", "n!=2"}, {"n=..0.5"}, {"absent"}} {
		criteria, err := catalog.ParseCriteria(where)
		if err != nil {
			t.Fatal(err)
		}
		pair.assertSameResult(fmt.Sprint(where), func(c *catalog.Catalog) any {
			request := catalog.SampleRequest{Criteria: criteria, Query: "kind:tables,email", Seed: 7}
			list, err := c.Backend.SampleNodes(t.Context(), request)
			if err != nil || (list.TotalCount == 0) != (where[0] == "absent") {
				t.Fatalf("%v: %d, %v", where, list.TotalCount, err)
			}
			return list
		})
	}
}

// newClusteredGraph returns cliques of six nodes, most of which have a weak edge to the previous clique.
func newClusteredGraph(r *rand.Rand, rel model.Rel) (g laketest.Graph) {
	id := func(cluster, member int) model.ID { return model.NewID("email", fmt.Sprint(cluster, "-", member)) }
	for cluster := range 30 {
		for i := range 6 {
			for j := range i {
				g.Edges = append(g.Edges, model.Edge{From: id(cluster, i), Rel: rel, To: id(cluster, j), Weight: float64(10 + r.IntN(10))})
			}
		}
		if cluster%3 > 0 {
			g.Edges = append(g.Edges, model.Edge{From: id(cluster, r.IntN(6)), Rel: rel, To: id(cluster-1, r.IntN(6)), Weight: 1})
		}
	}
	return g
}

func TestWeakBridgesMatchImportedGraph(t *testing.T) {
	bridgeCount := 0
	for i, rel := range []model.Rel{model.RelFeeds, "seen_with"} {
		pair := newBackendPair(t, newClusteredGraph(rand.New(rand.NewPCG(uint64(i), 1)), rel), 0)
		for index := 0; index < len(pair.ids); index += 17 {
			id := pair.ids[index]
			pair.assertSameResult(id, func(c *catalog.Catalog) any {
				result := pair.must(subgraph.LoadNeighborhoods(t.Context(), pair.must(c.Backend.LoadRefs(t.Context(), id)), 3)).FindBridges()
				bridgeCount += result.TotalCount
				bridges := sliceutil.Map(result.Results, func(bridge subgraph.WeakBridge) any {
					ends := sliceutil.Map(bridge.Edges, func(edge subgraph.BridgeEdge) [2]string {
						return [2]string{edge.Endpoints[0].Name, edge.Endpoints[1].Name}
					})
					return map[string]any{"ends": ends, "in_ring": bridge.IsOnCycle, "certain": bridge.IsCertain}
				})
				return []any{bridges, result.NodeCount, result.UncheckedCount, result.IsTruncated}
			})
			pair.assertSameScope(id+": ", []string{id}, catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: 2})
		}
		if slice, err := subgraph.ExtractSlice(t.Context(), pair.lakeCatalog, subgraph.SliceRequest{Refs: pair.ids[:1], Directions: catalog.ListBothDirections(), MaxDepth: 2}, time.Now()); err != nil || slice.EdgeCount() < 3 {
			t.Errorf("a slice by %s has too few edges: %v", rel, err)
		}
	}
	if bridgeCount == 0 {
		t.Error("no weak bridge was found")
	}
}

func TestSampleDegreesMatchImportedGraph(t *testing.T) {
	for seed := range uint64(12) {
		pair := newBackendPair(t, newRandomGraph(rand.New(rand.NewPCG(seed, 4))), 0)
		for _, text := range []string{"0", "1", "2..", "..2"} {
			degreeRange, _ := catalog.ParseCountRange(text)
			for _, request := range []catalog.SampleRequest{{UpstreamRange: degreeRange}, {DownstreamRange: degreeRange}, {DegreeRange: degreeRange}} {
				pair.assertSameResult(fmt.Sprintf("seed %d, %+v", seed, request), func(c *catalog.Catalog) any {
					list, err := c.Backend.SampleNodes(t.Context(), request)
					return []any{list, err}
				})
			}
		}
	}
}

func TestAnyRelationScopeMatchesImportedGraph(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 5))
		pair := newBackendPair(t, newRandomGraph(r), 0)
		pair.assertSameGraph(fmt.Sprint("seed ", seed), pair.ids[r.IntN(len(pair.ids)):][:1], catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: r.IntN(3), FollowsAnyRelation: true})
	}
}

func TestEdgeBetweenHubsIsLoaded(t *testing.T) {
	g := newHubGraph(5000)
	for i := range 3000 {
		g.Edges = append(g.Edges, model.Edge{From: model.NewID(model.KindTable, fmt.Sprint("w", i)), To: "table:z"}, model.Edge{From: model.NewID(model.KindTable, fmt.Sprint("w", i)), To: "table:y"})
	}
	g.Edges = append(g.Edges, model.Edge{From: "table:hub", To: "table:z", Weight: 7})
	newBackendPair(t, g, 0).assertSameGraph("", []string{"table:hub", "table:y", "table:z"}, catalog.TraversalScope{})
}

func TestUsageAndFavoritesAreNotAssociations(t *testing.T) {
	pair := newBackendPair(t, laketest.Graph{Edges: []model.Edge{
		{From: "user:viewer", Rel: model.RelConsumed, To: "table:a", Weight: 9}, {From: "user:fan", Rel: model.RelFavorited, To: "table:a"}, {From: "table:a", Rel: "resembles", To: "table:b"},
	}}, 0)
	scope := catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: 2}
	if slice, err := subgraph.ExtractSlice(t.Context(), pair.lakeCatalog, subgraph.SliceRequest{Refs: []string{"table:a"}, TraversalScope: scope}, time.Now()); err != nil || slice.Len() != 2 {
		t.Errorf("the slice has %d nodes: %v", slice.Len(), err)
	}
}
