package lakebackend

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// maxEdgesPerRelation is the maximum number of a node's edges that are read for each relation other than lineage.
const maxEdgesPerRelation = 10_000

// extendCache calls load with a clone of b's cache, and returns a catalog of that clone.
func (b *backend) extendCache(load func(cache *subgraphCache) error) (*catalog.Catalog, error) {
	cache := b.clone()
	if err := load(cache); err != nil {
		return nil, err
	}
	return cache.buildCatalog()
}

// extendCacheKeepingTruncation is extendCache for a later stage of one query: it preserves the truncation of the earlier stage.
func (b *backend) extendCacheKeepingTruncation(load func(cache *subgraphCache) error) (*catalog.Catalog, error) {
	return b.extendCache(func(cache *subgraphCache) error {
		cache.isTruncated = b.isTruncated
		return load(cache)
	})
}

// extendCacheAndSelectRefs is extendCache for a load that looks up texts, which it then resolves in the new catalog.
func (b *backend) extendCacheAndSelectRefs(texts []string, load func(cache *subgraphCache, texts []string) error) (catalog.RefSelection, error) {
	next, err := b.extendCache(func(cache *subgraphCache) error { return load(cache, sliceutil.Map(texts, strings.TrimSpace)) })
	if err != nil {
		return catalog.RefSelection{}, err
	}
	return catalog.SelectRefs(next, texts...)
}

func (b *backend) LoadRefs(ctx context.Context, texts ...string) (catalog.RefSelection, error) {
	return b.extendCacheAndSelectRefs(texts, func(cache *subgraphCache, texts []string) error {
		_, err := cache.lookupNodes(ctx, texts, 0)
		return err
	})
}

func (b *backend) LoadPage(ctx context.Context, text string) (catalog.RefSelection, error) {
	return b.extendCacheAndSelectRefs([]string{text}, func(cache *subgraphCache, texts []string) error {
		nodes, err := cache.lookupNodes(ctx, texts, 0)
		if err != nil {
			return err
		}
		keys := cache.listPageKeys(nodes[0])
		if err := cache.readEdgesUpTo(ctx, keys, func(adjacencyKey) int { return maxEdgesPerRelation }, nodes); err != nil {
			return err
		}
		// A page also lists its jobs' workflows and owners, and its owners' teams.
		neighbors, maintainers := cache.listPageNeighbors(keys)
		if _, err := cache.readOwnersAndContainers(ctx, neighbors, maintainers); err != nil {
			return err
		}
		return cache.readSummaryRecords(ctx, neighbors.nodes)
	})
}

// listPageKeys returns the adjacency lists whose entries appear on the page of n.
func (cache *subgraphCache) listPageKeys(n uint32) []adjacencyKey {
	keys := listAdjacencyKeys([]uint32{n}, catalog.ListBothDirections(), cache.lake.nonLineageRels...)
	if cache.lake.countNodes([]model.Kind{model.KindJob}) > 0 {
		keys = append(keys, newLineageKey(n, model.Upstream))
	}
	return keys
}

// listPageNeighbors returns the neighbors in keys that a page lists, and the subset that are jobs, owners or creators.
func (cache *subgraphCache) listPageNeighbors(keys []adjacencyKey) (neighbors *orderedNodeSet, maintainers []uint32) {
	neighbors = new(orderedNodeSet)
	for _, key := range keys {
		for i, edge := range cache.adjacency[key].edges {
			isJob := key.rel == model.RelFeeds && cache.ids[edge.neighbor].Kind() == model.KindJob
			if isJob || key.direction == model.Upstream && (key.rel == model.RelOwns || key.rel == model.RelCreated) {
				maintainers = append(maintainers, edge.neighbor)
			} else if key.rel == model.RelFeeds || i >= catalog.MaxRelatedNodes {
				continue
			}
			neighbors.add(edge.neighbor)
		}
	}
	return neighbors, maintainers
}

func (b *backend) LoadEdges(ctx context.Context, text string, request catalog.EdgeRequest) (catalog.RefSelection, error) {
	return b.extendCacheAndSelectRefs([]string{text}, func(cache *subgraphCache, texts []string) error {
		nodes, err := cache.lookupNodes(ctx, texts, 0)
		if err != nil {
			return err
		}
		rels := slices.DeleteFunc(cache.lake.listRels(), func(rel model.Rel) bool { return request.Rel != "" && rel != request.Rel })
		// Each adjacency list is read as far as the requested rows, so that the preceding rows are the same for every offset.
		keys, edgeLimit := listAdjacencyKeys(nodes, request.Directions, rels...), cache.budget
		if request.Limit > 0 {
			edgeLimit = min(edgeLimit, max(maxCountedEdges, request.Offset+request.Limit+1))
		}
		for _, key := range keys { // sequentially, because nodes are listed in order of discovery
			if err := cache.readEdgesUpTo(ctx, []adjacencyKey{key}, func(adjacencyKey) int { return edgeLimit }, nodes); err != nil {
				return err
			}
			if cache.isIncomplete(key) {
				cache.isTruncated = true
				break
			}
		}
		return nil
	})
}

func (b *backend) LoadSummaries(ctx context.Context, nodes []model.NodeIndex) (*catalog.Catalog, error) {
	if !b.lake.hasNodeMetadata {
		return b.catalog, nil
	}
	return b.extendCacheKeepingTruncation(func(cache *subgraphCache) error { return cache.readSummaryRecords(ctx, b.toNodeNumbers(nodes)) })
}
