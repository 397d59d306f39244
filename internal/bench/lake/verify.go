//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"riffle/internal/bench/harness"
	"riffle/internal/lake"
)

// edgeSetDigest is an order-independent hash of a set of edges.
type edgeSetDigest struct{ count, sum uint64 }

func (d edgeSetDigest) addEdge(line string) edgeSetDigest {
	return edgeSetDigest{d.count + 1, d.sum + xxhash.Sum64String(line)}
}

// verifyEdges panics unless riffle returns the edges that DuckDB finds in the input, for the task's nodes and every hub. DuckDB
// also compares a checksum of the complete input with that of each direction in the lake's files.
func verifyEdges(ctx context.Context, l *lake.Lake, t lookupTask) string {
	t.Nodes = slices.Clone(t.Nodes)
	for _, hub := range l.Manifest.Hubs {
		if !slices.Contains(t.Nodes, hub.ID) {
			t.Nodes = append(t.Nodes, hub.ID)
		}
	}
	resultsPath := filepath.Join(*dataDir, "edges.tsv")
	defer os.Remove(resultsPath)
	harness.CaptureOutput(*pythonPath, "-c", peerScript, "check", t.writeFile(), resultsPath)
	file := harness.Must(os.Open(resultsPath))
	defer file.Close()
	expected, got, edges := map[string]edgeSetDigest{}, map[string]edgeSetDigest{}, 0
	for lines := bufio.NewScanner(file); lines.Scan(); edges++ {
		key, edge, _ := strings.Cut(lines.Text(), "\t")
		expected[key] = expected[key].addEdge(edge)
	}
	for _, id := range t.Nodes {
		for _, direction := range []lake.Direction{lake.Incoming, lake.Outgoing} {
			key, page := fmt.Sprint(id, " ", direction), lake.EdgePage{HasMore: true}
			for page.HasMore {
				page = harness.Must(l.ReadEdges(ctx, lake.EdgeQuery{ID: id, Direction: direction, AfterCursor: page.NextCursor}))
				for _, e := range page.Edges {
					got[key] = got[key].addEdge(fmt.Sprintf("%s\t%s\t%.1f", e.Rel, e.Neighbor, e.Weight))
				}
			}
			if got[key] != expected[key] || uint64(page.TotalCount) != expected[key].count {
				log.Panicf("%s: riffle has %d edges and states %d; DuckDB has %d, or other ones", key, got[key].count, page.TotalCount, expected[key].count)
			}
		}
	}
	if !maps.Equal(got, expected) || edges == 0 {
		log.Panic("riffle's and DuckDB's edges differ, or there are none")
	}
	return fmt.Sprintf("%d edges of %d nodes; a checksum of all", edges, len(t.Nodes))
}
