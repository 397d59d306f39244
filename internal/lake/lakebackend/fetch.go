package lakebackend

import (
	"context"
	"slices"

	"riffle/internal/lake"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// edgeStream is the read position in one adjacency list.
type edgeStream struct {
	bufferedEdges []lake.Edge // fetched, but not yet added to the cache
	cursor        lake.Cursor
	isExhausted   bool
}

func newEdgeStream(page lake.EdgePage) edgeStream {
	return edgeStream{page.Edges, page.NextCursor, !page.HasMore}
}

// sortByStorageOrder returns nodes in storage order, so that nodes that share a request and its decoding are adjacent.
func (cache *subgraphCache) sortByStorageOrder(nodes []uint32) []uint32 {
	order := cache.lake.reader.SortByStorageOrder(len(nodes), func(i int) model.ID { return cache.ids[nodes[i]] })
	return sliceutil.Map(order, func(i int) uint32 { return nodes[i] })
}

// readRound replaces each of streams with the next page of the corresponding key, and reads the records and lineage degrees
// of nodesToCount. The pages and the first batch of records share one round of requests.
func (cache *subgraphCache) readRound(ctx context.Context, keys []adjacencyKey, streams []edgeStream, pageSize int, nodesToCount []uint32) error {
	nodesToCount = slices.DeleteFunc(slices.Clone(nodesToCount), func(n uint32) bool { return cache.records[n] != nil && cache.records[n].hasLineageDegrees })
	slices.Sort(nodesToCount)
	nodesToCount = slices.Compact(nodesToCount)
	queries := make([]lake.EdgeQuery, len(keys))
	for i, key := range keys {
		queries[i] = cache.lake.newEdgeQuery(cache.ids[key.node], key.direction, key.rel, pageSize)
		queries[i].AfterCursor = streams[i].cursor
	}
	for isFirst := true; isFirst || len(nodesToCount) > 0; isFirst, queries, streams = false, nil, nil {
		batch := sliceutil.Head(nodesToCount, batchSize/4)
		for _, n := range batch {
			queries = append(queries, cache.lake.newDegreeQueries(cache.ids[n])...)
		}
		pages, err := cache.lake.readPages(ctx, queries)
		if err != nil {
			return err
		} else if i := slices.IndexFunc(pages, func(page lake.EdgePage) bool { return page.Node == nil }); i >= 0 {
			return cache.lake.newMissingNodeError(queries[i].ID)
		}
		for i := range streams {
			streams[i] = newEdgeStream(pages[i])
			if cache.records[keys[i].node] == nil {
				cache.records[keys[i].node] = newNodeRecord(pages[i].Node)
			}
		}
		records, err := cache.lake.buildCountedRecords(ctx, pages[len(streams):])
		if err != nil {
			return err
		}
		for i, n := range batch {
			cache.records[n] = records[i]
		}
		nodesToCount = nodesToCount[len(batch):]
	}
	return nil
}

// fetchPages reads the next page of each of keys that has no buffered edges, and the records and lineage degrees of
// nodesToCount.
func (cache *subgraphCache) fetchPages(ctx context.Context, keys []adjacencyKey, pageSize int, nodesToCount []uint32) error {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key adjacencyKey) bool {
		page := cache.adjacency[key]
		return page.isExhausted || len(page.bufferedEdges) > 0
	})
	streams := sliceutil.Map(keys, func(key adjacencyKey) edgeStream { return cache.adjacency[key].edgeStream })
	if err := cache.readRound(ctx, keys, streams, pageSize, nodesToCount); err != nil {
		return err
	}
	for i, key := range keys {
		cache.adjacency[key] = adjacencyPage{cache.adjacency[key].edges, streams[i]}
	}
	return nil
}

// readSummaryRecords reads the records that the summaries of nodes need. It does nothing if every summary can be
// derived from its ID.
func (cache *subgraphCache) readSummaryRecords(ctx context.Context, nodes []uint32) error {
	if !cache.lake.hasNodeMetadata {
		return nil
	}
	nodes = slices.DeleteFunc(cache.sortByStorageOrder(nodes), func(n uint32) bool { return cache.records[n] != nil })
	for batch := range slices.Chunk(nodes, 8*batchSize) {
		found, err := cache.lake.readNodes(ctx, sliceutil.Map(batch, func(n uint32) model.ID { return cache.ids[n] }))
		if err != nil {
			return err
		}
		for i, n := range batch {
			cache.records[n] = newNodeRecord(found[i])
		}
	}
	return nil
}

// consumeBufferedEdges moves the buffered edges of key into the cache, until accept rejects a neighbor.
func (cache *subgraphCache) consumeBufferedEdges(key adjacencyKey, accept func(model.ID) bool) {
	page := cache.adjacency[key]
	if len(page.bufferedEdges) == 0 {
		return
	}
	page.edges = slices.Grow(slices.Clip(page.edges), len(page.bufferedEdges))
	for ; len(page.bufferedEdges) > 0 && accept(page.bufferedEdges[0].Neighbor); page.bufferedEdges = page.bufferedEdges[1:] {
		page.edges = append(page.edges, cache.newAdjacencyEntry(page.bufferedEdges[0]))
	}
	if len(page.bufferedEdges) == 0 {
		page.bufferedEdges = nil
	}
	cache.adjacency[key] = page
}

// readEdgesUpTo reads each of keys until it is complete or has limit(key) edges, and reads the records and lineage degrees
// of nodesToCount.
func (cache *subgraphCache) readEdgesUpTo(ctx context.Context, keys []adjacencyKey, limit func(adjacencyKey) int, nodesToCount []uint32) error {
	for keys = slices.Clone(keys); ; nodesToCount = nil {
		pageSize := 0
		keys = slices.DeleteFunc(keys, func(key adjacencyKey) bool {
			remainingCapacity := limit(key) - len(cache.adjacency[key].edges)
			pageSize = max(pageSize, remainingCapacity)
			return !cache.isIncomplete(key) || remainingCapacity <= 0
		})
		if len(keys)+len(nodesToCount) == 0 {
			return nil
		} else if err := cache.fetchPages(ctx, keys, min(pageSize, maxPageSize), nodesToCount); err != nil {
			return err
		}
		for _, key := range keys {
			remainingCapacity := limit(key) - len(cache.adjacency[key].edges)
			cache.consumeBufferedEdges(key, func(model.ID) bool { remainingCapacity--; return remainingCapacity >= 0 })
		}
	}
}

// scanEdges scans about scanLimit more edges of each of keys, and caches those whose neighbor satisfies keep. It also reads
// the records and lineage degrees of nodesToCount. It returns the keys that were not scanned to the end.
func (cache *subgraphCache) scanEdges(ctx context.Context, keys []adjacencyKey, scanLimit int, nodesToCount []uint32, keep func(model.ID) bool) (incomplete []adjacencyKey, err error) {
	for len(keys)+len(nodesToCount) > 0 {
		batch, nodeBatch := slices.Clone(sliceutil.Head(keys, batchSize)), sliceutil.Head(nodesToCount, batchSize)
		keys, nodesToCount = keys[len(batch):], nodesToCount[len(nodeBatch):]
		streams := sliceutil.Map(batch, func(key adjacencyKey) edgeStream { return cache.adjacency[key].edgeStream })
		for scannedCount := 0; ; nodeBatch = nil {
			batch, streams = cache.filterBufferedEdges(batch, streams, keep)
			if (len(batch) == 0 || scannedCount >= scanLimit) && len(nodeBatch) == 0 {
				break
			}
			pageSize := min(scanLimit, computePageSize(4*maxPageSize/max(1, len(batch))))
			if err := cache.readRound(ctx, batch, streams, pageSize, nodeBatch); err != nil {
				return nil, err
			}
			scannedCount += pageSize
		}
		incomplete = append(incomplete, batch...)
	}
	return incomplete, nil
}

// filterBufferedEdges empties the buffers of streams, and caches the edges whose neighbor satisfies keep. It returns the
// keys and streams that have more pages.
func (cache *subgraphCache) filterBufferedEdges(keys []adjacencyKey, streams []edgeStream, keep func(model.ID) bool) ([]adjacencyKey, []edgeStream) {
	activeCount := 0
	for i, key := range keys {
		for _, edge := range streams[i].bufferedEdges {
			if keep(edge.Neighbor) {
				cache.selectedEdges = append(cache.selectedEdges, selectedEdge{key, cache.newAdjacencyEntry(edge)})
			}
		}
		streams[i].bufferedEdges = nil
		if !streams[i].isExhausted {
			keys[activeCount], streams[activeCount], activeCount = key, streams[i], activeCount+1
		}
	}
	return keys[:activeCount], streams[:activeCount]
}
