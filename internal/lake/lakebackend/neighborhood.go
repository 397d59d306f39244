package lakebackend

import (
	"cmp"
	"context"
	"math"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// marginNodesPerRoot is how many nodes beyond the requested depth are read per root. Each costs one request.
const marginNodesPerRoot = 200

func (b *backend) LoadNeighborhoods(ctx context.Context, nodes []model.NodeIndex, depth int) (catalog.RefSelection, error) {
	roots := b.toNodeNumbers(nodes)
	next, err := b.extendCacheKeepingTruncation(func(cache *subgraphCache) error {
		return cache.readNeighborhood(ctx, roots, depth, catalog.NeighborhoodNodeLimit*len(roots))
	})
	if err != nil {
		return catalog.RefSelection{}, err
	}
	return catalog.SelectNodes(next, sliceutil.Map(roots, func(number uint32) model.NodeIndex { return b.findNodeIndex(next.Graph, number) })), nil
}

func (b *backend) LoadNearbyEdges(ctx context.Context, nodes []model.NodeIndex, depth, nodeLimit int) (*catalog.Catalog, error) {
	return b.extendCacheKeepingTruncation(func(cache *subgraphCache) error {
		return cache.newUndirectedBFS(b.toNodeNumbers(nodes)).expandToDepth(ctx, depth, min(nodeLimit, cache.budget))
	})
}

// readNeighborhood reads up to nodeLimit nodes within depth of roots, and then a margin so that their clusters are
// complete.
func (cache *subgraphCache) readNeighborhood(ctx context.Context, roots []uint32, depth, nodeLimit int) error {
	search, err := cache.traverseUndirected(ctx, roots, depth, nodeLimit)
	if err != nil || depth == 0 {
		return err
	}
	marginNodeLimit := catalog.DiagramNodeLimit + marginNodesPerRoot*len(roots)
	return search.expandToDepth(ctx, depth+catalog.NeighborhoodMargin, min(nodeLimit, cache.budget, search.expandedCount+marginNodeLimit))
}

// readDiagramNeighborhood is readNeighborhood with a narrow margin, because a user is waiting for the diagram. Its weak
// bridges may remain unconfirmed.
func (cache *subgraphCache) readDiagramNeighborhood(ctx context.Context, roots []uint32, depth int) error {
	search, err := cache.traverseUndirected(ctx, roots, depth, catalog.NeighborhoodNodeLimit*len(roots))
	if err != nil || depth == 0 {
		return err
	}
	return search.expandToDepth(ctx, depth+catalog.BridgeCheckDepth, min(cache.budget, search.expandedCount+catalog.BridgeCheckNodeLimit))
}

// traverseUndirected reads up to nodeLimit nodes within depth of roots. A zero depth means no limit.
func (cache *subgraphCache) traverseUndirected(ctx context.Context, roots []uint32, depth, nodeLimit int) (*undirectedBFS, error) {
	search := cache.newUndirectedBFS(roots)
	depth = cmp.Or(depth, math.MaxInt32)
	err := search.expandToDepth(ctx, depth, min(nodeLimit, cache.budget))
	cache.isTruncated = cache.isTruncated || search.isTruncatedWithin(depth)
	return search, err
}

// readUndirectedScope returns about nodeLimit nodes at most that are within depth of roots by any relation, and reads
// their edges.
func (cache *subgraphCache) readUndirectedScope(ctx context.Context, roots []uint32, depth, nodeLimit int) (*orderedNodeSet, error) {
	search, err := cache.traverseUndirected(ctx, roots, depth, nodeLimit)
	members := new(orderedNodeSet)
	for i := 0; i < len(search.nodes) && (depth == 0 || search.depths[i] <= depth); i++ {
		members.add(search.nodes[i])
	}
	return members, err
}

// undirectedBFS is a breadth-first search that follows associations of any relation in both directions.
type undirectedBFS struct {
	*subgraphCache
	orderedNodeSet
	depths            []int // parallel to nodes
	expandedCount     int   // how many of nodes have had their edges read
	hasIncompleteRoot bool  // a root has more edges than were read
}

func (cache *subgraphCache) newUndirectedBFS(roots []uint32) *undirectedBFS {
	search := &undirectedBFS{subgraphCache: cache}
	search.add(roots...)
	search.depths = make([]int, len(search.nodes))
	return search
}

// isTruncatedWithin reports whether the budget prevented reading all edges of some node within depth.
func (b *undirectedBFS) isTruncatedWithin(depth int) bool {
	return b.hasIncompleteRoot || b.expandedCount < len(b.nodes) && b.depths[b.expandedCount] <= depth
}

// expandToDepth reads the edges of the nodes up to depth, until it has expanded nodeLimit nodes or discovered edgesPerNode
// times as many.
func (b *undirectedBFS) expandToDepth(ctx context.Context, depth, nodeLimit int) error {
	for b.expandedCount < min(len(b.nodes), nodeLimit) && b.depths[b.expandedCount] <= depth && len(b.nodes) < min(edgesPerNode*nodeLimit, 2*b.budget) {
		end := b.expandedCount
		for end < min(len(b.nodes), nodeLimit, b.expandedCount+batchSize/2) && b.depths[end] == b.depths[b.expandedCount] {
			end++
		}
		if err := b.expandBatch(ctx, b.nodes[b.expandedCount:end], b.depths[b.expandedCount]); err != nil {
			return err
		}
		b.expandedCount = end
	}
	return nil
}

// expandBatch reads the edges of batch, whose nodes are all at depth, and enqueues their neighbors. It skips hubs other
// than roots.
func (b *undirectedBFS) expandBatch(ctx context.Context, batch []uint32, depth int) error {
	// A small first page of each adjacency list comes with the record, and is complete for most nodes.
	const firstPageSize = 64
	if err := b.fetchPages(ctx, listAdjacencyKeys(batch, catalog.ListBothDirections(), b.lake.listRels()...), firstPageSize, nil); err != nil {
		return err
	}
	edgeLimit := maxEdgesPerRelation
	if depth > 0 {
		edgeLimit = catalog.HubEdgeThreshold
		batch = slices.DeleteFunc(slices.Clone(batch), func(n uint32) bool { return b.records[n].edgeCount() > catalog.HubEdgeThreshold })
	}
	keys := listAdjacencyKeys(batch, catalog.ListBothDirections(), b.lake.listRels()...)
	if err := b.readEdgesUpTo(ctx, keys, func(adjacencyKey) int { return edgeLimit }, nil); err != nil {
		return err
	}
	for _, key := range keys {
		for _, edge := range b.adjacency[key].edges {
			if catalog.IsAssociation(key.rel, edge.weight) {
				b.add(edge.neighbor)
			}
		}
		b.hasIncompleteRoot = b.hasIncompleteRoot || b.isIncomplete(key)
	}
	b.depths = append(b.depths, slices.Repeat([]int{depth + 1}, len(b.nodes)-len(b.depths))...)
	return nil
}
