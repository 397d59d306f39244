package lakebackend

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/internal/sliceutil"
	"riffle/model"
)

func (b *backend) LoadSubgraph(ctx context.Context, texts []string, scope catalog.TraversalScope) (catalog.RefSelection, error) {
	return b.extendCacheAndSelectRefs(texts, func(cache *subgraphCache, texts []string) error {
		members, err := cache.readScope(ctx, texts, scope)
		if err != nil {
			return err
		}
		if cache.isUndirectedScope(members, scope) {
			return cache.readDiagramNeighborhood(ctx, members.nodes, scope.MaxDepth)
		}
		return cache.readInducedEdges(ctx, members, model.RelFeeds)
	})
}

// isUndirectedScope reports whether scope follows every relation: either it asks for that, or it has both directions
// and members have no lineage.
func (cache *subgraphCache) isUndirectedScope(members *orderedNodeSet, scope catalog.TraversalScope) bool {
	hasEdges := func(key adjacencyKey) bool { return len(cache.adjacency[key].edges) > 0 }
	return scope.FollowsAnyRelation ||
		len(scope.Directions) > 1 && !slices.ContainsFunc(listAdjacencyKeys(members.nodes, scope.Directions, model.RelFeeds), hasEdges)
}

func (b *backend) LoadSlice(ctx context.Context, texts []string, scope catalog.TraversalScope) (catalog.RefSelection, error) {
	return b.extendCacheAndSelectRefs(texts, func(cache *subgraphCache, texts []string) error {
		members, err := cache.readScope(ctx, texts, scope)
		if err == nil && cache.isUndirectedScope(members, scope) {
			members, err = cache.readUndirectedScope(ctx, members.nodes, scope.MaxDepth, cache.budget)
		}
		for added := members.nodes; err == nil && len(added) > 0; {
			added, err = cache.readOwnersAndContainers(ctx, members, added)
		}
		if err != nil {
			return err
		}
		return cache.readInducedEdges(ctx, members, cache.lake.listRels()...)
	})
}

// readScope returns the nodes that texts name, and their lineage within scope.
func (cache *subgraphCache) readScope(ctx context.Context, texts []string, scope catalog.TraversalScope) (*orderedNodeSet, error) {
	members := new(orderedNodeSet)
	if len(texts) == 0 {
		return members, &catalog.RequestError{Message: "a lake is read a part at a time: name a node to start from, and a --depth"}
	}
	if scope.FollowsAnyRelation {
		scope.Directions = nil
	}
	roots, err := cache.lookupNodes(ctx, texts, computePageSize(cache.budget/len(texts)), scope.Directions...)
	if err != nil {
		return members, err
	}
	searches := sliceutil.Map(scope.Directions, func(d model.Direction) *directedBFS { return cache.newDirectedBFS(d, scope.MaxDepth, roots...) })
	err = cache.runSearches(ctx, searches...)
	members.add(roots...)
	for _, s := range searches {
		members.add(s.visitOrder...)
	}
	return members, err
}

// readOwnersAndContainers adds the owners, creators, containers and teams of nodes to members, and returns those that
// were not yet members.
func (cache *subgraphCache) readOwnersAndContainers(ctx context.Context, members *orderedNodeSet, nodes []uint32) ([]uint32, error) {
	previousCount := len(members.nodes)
	var keys []adjacencyKey
	for _, rel := range cache.lake.nonLineageRels {
		switch rel {
		case model.RelOwns, model.RelCreated:
			keys = append(keys, listAdjacencyKeys(nodes, []model.Direction{model.Upstream}, rel)...)
		case model.RelPartOf, model.RelMemberOf:
			keys = append(keys, listAdjacencyKeys(nodes, []model.Direction{model.Downstream}, rel)...)
		}
	}
	for batch := range slices.Chunk(keys, batchSize) {
		if err := cache.readEdgesUpTo(ctx, batch, func(adjacencyKey) int { return maxEdgesPerRelation }, nil); err != nil {
			return nil, err
		}
		for _, key := range batch {
			cache.isTruncated = cache.isTruncated || cache.isIncomplete(key)
			members.add(sliceutil.Map(cache.adjacency[key].edges, func(edge adjacencyEntry) uint32 { return edge.neighbor })...)
		}
	}
	return members.nodes[previousCount:], nil
}

// readInducedEdges reads the records of members, and every edge of rels between two members. Each edge is stored at both
// endpoints, so a hub's long adjacency list is scanned only for edges to other hubs.
func (cache *subgraphCache) readInducedEdges(ctx context.Context, members *orderedNodeSet, rels ...model.Rel) error {
	const initialScanLimit = 2000
	isMember := func(id model.ID) bool { return cache.hasID(id) && members.isMember[cache.numbersByID[id]] }
	nodes := cache.sortByStorageOrder(members.nodes)
	longLists, err := cache.scanEdges(ctx, listAdjacencyKeys(nodes, []model.Direction{model.Downstream}, rels...), initialScanLimit, nodes, isMember)
	if err != nil || len(longLists) == 0 {
		return err
	}
	longIncoming, err := cache.scanEdges(ctx, listAdjacencyKeys(nodes, []model.Direction{model.Upstream}, rels...), initialScanLimit, nil, isMember)
	if err != nil || len(longIncoming) == 0 {
		return err
	}
	if len(longLists)*len(longIncoming) <= batchSize {
		return cache.findEdgesBetweenHubs(ctx, longLists, longIncoming)
	}
	if cache.sumEdgeCounts(longIncoming) < cache.sumEdgeCounts(longLists) {
		longLists = longIncoming
	}
	longLists, err = cache.scanEdges(ctx, longLists, max(initialScanLimit, edgesPerNode*cache.budget/len(longLists)), nil, isMember)
	cache.isTruncated = cache.isTruncated || len(longLists) > 0
	return err
}

// findEdgesBetweenHubs looks up the edge between each pair of an outgoing and an incoming adjacency list, in the
// shorter of the two.
func (cache *subgraphCache) findEdgesBetweenHubs(ctx context.Context, outgoing, incoming []adjacencyKey) error {
	var keys []adjacencyKey
	var edgeRefs []lake.EdgeRef
	for _, out := range outgoing {
		for _, in := range incoming {
			key, other := out, in
			if cache.sumEdgeCounts([]adjacencyKey{in}) < cache.sumEdgeCounts([]adjacencyKey{out}) {
				key, other = in, out
			}
			if in.rel == out.rel {
				keys = append(keys, key)
				edgeRefs = append(edgeRefs, lake.EdgeRef{ID: cache.ids[key.node], Direction: toLakeDirection(key.direction), Rel: key.rel, Neighbor: cache.ids[other.node]})
			}
		}
	}
	edges, err := cache.lake.reader.FindEdges(ctx, edgeRefs)
	if err != nil {
		return wrapLakeError(err)
	}
	for i, edge := range edges {
		if edge != nil {
			cache.selectedEdges = append(cache.selectedEdges, selectedEdge{keys[i], cache.newAdjacencyEntry(*edge)})
		}
	}
	return nil
}

// sumEdgeCounts returns an upper bound of the total length of the adjacency lists of keys.
func (cache *subgraphCache) sumEdgeCounts(keys []adjacencyKey) (sum int) {
	for _, key := range keys {
		sum += cache.records[key.node].edgeCounts[key.direction]
	}
	return sum
}
