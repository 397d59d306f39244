package tui

import (
	"io"
	"os"
	"testing"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/ingest"
	"riffle/internal/report/peoplereport"
	"riffle/model"
)

// BenchmarkOpenPages opens the heaviest pages of the store that $RIFFLE_BENCH_STORE names, each from
// a freshly opened store to its first frame. Background work is left out, but for "alerts".
func BenchmarkOpenPages(b *testing.B) {
	store := ingest.WritableStore{Dir: os.Getenv("RIFFLE_BENCH_STORE"), Now: time.Now}
	if store.Dir == "" {
		b.Skip("RIFFLE_BENCH_STORE names no store")
	}
	open := func() *catalog.Catalog {
		c, err := store.Open()
		if err != nil {
			b.Fatal(err)
		}
		return c
	}
	c := open()
	defer c.Close()
	findLargest := func(kind model.Kind, size func(model.NodeIndex) int) *catalog.Ref {
		nodes, _ := c.ListTopRanked([]model.Kind{kind}, 0)
		largestNode, largest := nodes[0], 0
		for _, n := range nodes {
			if nodeSize := size(n); nodeSize > largest {
				largestNode, largest = n, nodeSize
			}
		}
		return &catalog.Ref{Node: largestNode}
	}
	person := findLargest(model.KindUser, func(n model.NodeIndex) int {
		return len(ownership.ListCreatedNodes(c, n)) + len(catalog.ListResourcesUsedBy(c, n))
	})
	user := string(c.BuildSummary(person.Node).ID)
	for name, options := range map[string]Options{
		"home": {User: user}, "home of a stranger": {User: "nobody"},
		"person":    {User: user, StartRef: person},
		"team":      {User: user, StartRef: findLargest(model.KindGroup, func(n model.NodeIndex) int { return len(ownership.ListMembers(c, n)) })},
		"hub":       {User: user, StartRef: findLargest(model.KindTable, func(n model.NodeIndex) int { return c.Degree(n, model.Downstream) })},
		"most used": {User: user, StartRef: findLargest(model.KindTable, func(n model.NodeIndex) int { return len(catalog.ListConsumerTotals(c, n)) })},
		"schema":    {User: user, StartRef: findLargest(model.KindSchema, func(model.NodeIndex) int { return 0 })},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				options.Catalog, options.Out, options.Now, options.Getenv = open(), io.Discard, time.Now, newGetenv("TERM=xterm-256color")
				b.StartTimer()
				e, err := newExplorer(b.Context(), options)
				if err != nil {
					b.Fatal(err)
				} else if err := e.handleMessage(Size{Width: 200, Height: 50}); err != nil {
					b.Fatal(err)
				}
				e.close()
			}
		})
	}
	b.Run("alerts", func(b *testing.B) {
		for b.Loop() {
			peoplereport.NewHomePage(c, c.ResolveAuthor(user), governance.StaleSettings{}, time.Now())
		}
	})
}
