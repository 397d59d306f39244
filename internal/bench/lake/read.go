//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"riffle/internal/bench/harness"
	"riffle/internal/lake"
	"riffle/model"
)

// readMeasurements holds median durations and maximum request counts. A cold lookup uses a new reader. A warm one uses a reader
// that has cached every footer or index, and no rows.
type readMeasurements struct {
	ColdLookup, WarmLookup, WarmHTTPLookup, MedianTraversal, SlowestTraversal time.Duration
	ColdRequests, WarmRequests, TraversalRequests                             int64
	EdgeCount, WarmBytes, PeakMemory                                          int64
}

func countOutgoingEdges(ctx context.Context, l *lake.Lake, id model.ID) int64 {
	return int64(len(harness.Must(l.ReadEdges(ctx, lake.EdgeQuery{ID: id, Direction: lake.Outgoing})).Edges))
}

func measureReads(ctx context.Context, t lookupTask) (result readMeasurements) {
	var cold, traversals []time.Duration
	for _, id := range t.Nodes {
		start := time.Now()
		l := harness.Must(lake.Open(ctx, t.LakeDir, nil))
		result.EdgeCount += countOutgoingEdges(ctx, l, id)
		requests, _ := l.RequestStats()
		cold, result.ColdRequests = append(cold, time.Since(start)), max(result.ColdRequests, requests)
	}
	result.ColdLookup, result.WarmLookup, result.WarmHTTPLookup = harness.ComputeMedian(cold), measureWarmLookups(ctx, t.LakeDir, t.Nodes, &result), measureWarmLookups(ctx, t.LoopbackURL, t.Nodes, &result)
	for _, id := range t.Nodes {
		start := time.Now()
		l := harness.Must(lake.Open(ctx, t.DelayedURL, nil))
		if traverseNeighborhood(ctx, l, id) {
			requests, _ := l.RequestStats()
			traversals, result.TraversalRequests = append(traversals, time.Since(start)), max(result.TraversalRequests, requests)
		}
		if len(traversals) == 9 {
			break
		}
	}
	result.MedianTraversal, result.SlowestTraversal = harness.ComputeMedian(traversals), slices.Max(traversals)
	result.PeakMemory = harness.PID(os.Getpid()).ReadPeakMemory()
	return result
}

func measureWarmLookups(ctx context.Context, url string, ids []model.ID, result *readMeasurements) time.Duration {
	l := harness.Must(lake.Open(ctx, url, nil))
	for n, seen := 0, map[int]bool{}; len(seen) < l.Manifest.PartitionCount; n++ {
		absent := model.ID(fmt.Sprint("~:", n)) // it sorts after every row, so only the index is read
		seen[lake.ComputePartition(absent, 0, l.Manifest.PartitionCount)] = true
		harness.Must(l.ReadNode(ctx, absent))
	}
	var durations []time.Duration
	var sizes []int64
	for _, id := range ids {
		requestsBefore, bytesBefore := l.RequestStats()
		start := time.Now()
		countOutgoingEdges(ctx, l, id)
		elapsed := time.Since(start)
		if requests, bytes := l.RequestStats(); requests > requestsBefore { // otherwise its rows were fetched with another node's
			durations, sizes, result.WarmRequests = append(durations, elapsed), append(sizes, bytes-bytesBefore), max(result.WarmRequests, requests-requestsBefore)
		}
	}
	result.WarmBytes = harness.ComputeMedian(sizes)
	return harness.ComputeMedian(durations)
}

// traverseNeighborhood reads 200 nodes within three hops of start, and their edges in both directions. It reports whether it found
// 200.
func traverseNeighborhood(ctx context.Context, l *lake.Lake, start model.ID) bool {
	seen, frontier := map[model.ID]bool{start: true}, []model.ID{start}
	for _, nodeLimit := range []int{20, 100, 200, 200} {
		var queries []lake.EdgeQuery
		for _, id := range frontier {
			queries = append(queries, lake.EdgeQuery{ID: id, Direction: lake.Outgoing, Limit: 200}, lake.EdgeQuery{ID: id, Direction: lake.Incoming, Limit: 200})
		}
		frontier = nil
		for _, page := range harness.Must(l.ReadFrontier(ctx, queries)) {
			for _, e := range page.Edges {
				if len(seen) < nodeLimit && !seen[e.Neighbor] {
					seen[e.Neighbor], frontier = true, append(frontier, e.Neighbor)
				}
			}
		}
	}
	return len(seen) == 200
}
