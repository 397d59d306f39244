package lakebackend_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/lake/laketest"
	"riffle/internal/lake/objectstore"
	"riffle/model"
)

// highLatencyStore makes each read take one second of synctest's fake clock, which therefore counts rounds of requests.
type highLatencyStore struct{ objectstore.Store }

func (s highLatencyStore) ReadAt(ctx context.Context, name string, buffer []byte, offset int64) (objectstore.Object, error) {
	time.Sleep(time.Second)
	return s.Store.ReadAt(ctx, name, buffer, offset)
}

// countRequestRounds returns how many rounds of requests query takes on a newly opened lake. Reading the manifest is
// the first round.
func countRequestRounds(t *testing.T, dir string, query func(context.Context, *catalog.Catalog) (*catalog.Catalog, error)) (count int) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		reader, err := lake.OpenStore(t.Context(), highLatencyStore{objectstore.Directory(dir)})
		if err != nil {
			t.Fatal(err)
		}
		pair, start := backendPair{T: t}, time.Now()
		pair.must(query(t.Context(), pair.must(lakebackend.NewCatalog(reader, lakebackend.DefaultBudget))))
		count = 1 + int(time.Since(start)/time.Second)
	})
	return count
}

func TestThreeHopRequestRounds(t *testing.T) {
	id := func(n int) model.ID { return model.NewID("node", fmt.Sprint(n)) }
	g := laketest.Graph{PartitionCount: 64, RowsPerGroup: 64, HubThreshold: 300, Nodes: []model.Node{{ID: id(0), Name: "Named"}}}
	for n := 1; n < 2000; n++ { // node:0 has 215 nodes within three hops
		g.Edges = append(g.Edges, model.Edge{From: id(n / 6), To: id(n)}, model.Edge{From: id(n), Rel: "linked", To: id(n + 5000)})
	}
	for n := range 2100 { // some of the farthest nodes are hubs
		g.Edges = append(g.Edges, model.Edge{From: id(100), To: id(n + 9000)})
		for hub := range 4 {
			g.Edges = append(g.Edges, model.Edge{From: id(n + 9000), To: id(101 + hub)})
		}
	}
	dir, from, scope := laketest.Write(t, g), []string{"node:0"}, catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: 3}
	for name, test := range map[string]struct {
		maxRounds int
		query     func(context.Context, *catalog.Catalog) (*catalog.Catalog, error)
	}{
		"downstream": {9, func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
			_, err := c.Backend.ListLineage(ctx, from, catalog.LineageRequest{MaxDepth: 3}, catalog.RowRange{})
			return c, err
		}},
		"graph": {16, func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
			_, err := subgraph.Build(ctx, c, from, scope)
			return c, err
		}},
		"export": {16, func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
			loaded, err := c.Backend.LoadSlice(ctx, from, scope)
			return loaded.Catalog, err
		}},
	} {
		if got := countRequestRounds(t, dir, test.query); got > test.maxRounds {
			t.Errorf("%s takes %d rounds", name, got)
		} else {
			t.Log(name, got)
		}
	}
}
