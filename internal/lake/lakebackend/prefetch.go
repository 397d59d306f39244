package lakebackend

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

func (b *backend) FetchTree(ctx context.Context, root catalog.Ref, d model.Direction, depth, nodeLimit int) (*catalog.Catalog, error) {
	return b.extendCache(func(cache *subgraphCache) error {
		s := cache.newDirectedBFS(d, depth, b.nodeNumbers[root.Node])
		s.remainingNodeCount = min(s.remainingNodeCount, nodeLimit)
		return cache.runSearches(ctx, s)
	})
}

func (b *backend) FetchedEdgeCount(n model.NodeIndex, d model.Direction) int {
	return len(b.adjacency[newLineageKey(b.nodeNumbers[n], d)].edges)
}

func (b *backend) NeedsFetch(request catalog.FetchRequest) bool {
	if r := b.lookupRecord(request.Node); r == nil || !r.hasLineageDegrees {
		return true
	}
	return request.EdgeCount > 0 && slices.ContainsFunc(b.listRequestedKeys(request), func(key adjacencyKey) bool {
		return b.isIncomplete(key) && len(b.adjacency[key].edges) < request.EdgeCount
	})
}

func (b *backend) FetchNodes(ctx context.Context, requests []catalog.FetchRequest) (*catalog.Catalog, error) {
	return b.extendCache(func(cache *subgraphCache) error {
		var nodes []uint32
		var keys []adjacencyKey
		edgeLimits := map[adjacencyKey]int{}
		for _, request := range requests {
			nodes = append(nodes, b.nodeNumbers[request.Node])
			for _, key := range b.listRequestedKeys(request) {
				if request.EdgeCount > 0 && edgeLimits[key] == 0 {
					keys = append(keys, key)
				}
				edgeLimits[key] = max(edgeLimits[key], request.EdgeCount)
			}
		}
		return cache.readEdgesUpTo(ctx, keys, func(key adjacencyKey) int { return edgeLimits[key] }, nodes)
	})
}

func (b *backend) listRequestedKeys(request catalog.FetchRequest) []adjacencyKey {
	rels := []model.Rel{model.RelFeeds}
	if request.IncludeAllRelations {
		rels = b.lake.listRels()
	}
	return listAdjacencyKeys([]uint32{b.nodeNumbers[request.Node]}, []model.Direction{request.Direction}, rels...)
}
