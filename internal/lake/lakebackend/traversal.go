package lakebackend

import (
	"context"
	"slices"
	"time"

	"riffle/internal/sliceutil"
	"riffle/model"
)

const (
	// DefaultBudget is the default number of nodes that a traversal may reach.
	DefaultBudget = 300_000
	// MaxBudget keeps node and edge counts within 32 bits.
	MaxBudget    = 100_000_000
	edgesPerNode = 10 // the edge budget per node of the budget, which bounds reads in a dense graph

	batchSize   = 2048 // nodes whose edges are requested in one round
	minPageSize = 256
	maxPageSize = 1 << 16
	// deadlineMargin is the time before a deadline at which a traversal stops, in order to build its result.
	deadlineMargin = 10 * time.Second
)

// directedBFS is a breadth-first search of lineage in one direction, which advances by one round of requests at a time.
type directedBFS struct {
	*subgraphCache
	direction          model.Direction
	maxDepth           int    // zero for no limit
	target             uint32 // visited, but not expanded
	remainingNodeCount int
	remainingEdgeCount int

	visitOrder     []uint32
	depths         map[uint32]int
	depth          int      // every node up to this depth has been visited
	frontier       []uint32 // the nodes at depth that have edges left to follow
	nextDepthStart int      // the index in visitOrder at which depth+1 starts
	followedCounts map[uint32]int
	isOverBudget   bool
}

func (cache *subgraphCache) newDirectedBFS(d model.Direction, maxDepth int, roots ...uint32) *directedBFS {
	s := &directedBFS{
		subgraphCache: cache, direction: d, maxDepth: maxDepth, target: model.NoNode,
		remainingNodeCount: cache.budget, remainingEdgeCount: edgesPerNode * max(cache.budget, minPageSize),
		visitOrder: slices.Clone(roots), depths: map[uint32]int{}, frontier: slices.Clone(roots), nextDepthStart: len(roots), followedCounts: map[uint32]int{},
	}
	for _, root := range roots {
		s.depths[root] = 0
	}
	return s
}

// isFinished reports whether the search has visited every node within maxDepth.
func (b *directedBFS) isFinished() bool { return len(b.frontier) == 0 }

func (b *directedBFS) isActive() bool { return !b.isFinished() && !b.isOverBudget }

// advanceSearches runs one round of requests for all of searches.
func (cache *subgraphCache) advanceSearches(ctx context.Context, searches ...*directedBFS) error {
	var keys []adjacencyKey
	pageSize := minPageSize
	for _, s := range searches {
		batch := sliceutil.Head(s.frontier, min(batchSize, max(minPageSize, s.remainingNodeCount)))
		keys = append(keys, listAdjacencyKeys(batch, []model.Direction{s.direction}, model.RelFeeds)...)
		pageSize = max(pageSize, computePageSize(s.remainingNodeCount/len(batch)))
	}
	if err := cache.fetchPages(ctx, keys, pageSize, nil); err != nil {
		return err
	}
	deadline, hasDeadline := ctx.Deadline()
	for _, s := range searches {
		s.followFetchedEdges()
		if hasDeadline && time.Until(deadline) < deadlineMargin {
			s.isOverBudget = true
		}
	}
	return nil
}

// computePageSize returns the page size for a node that may add edgeLimit edges. One extra edge shows whether there are
// more.
func computePageSize(edgeLimit int) int { return min(max(edgeLimit+1, minPageSize), maxPageSize) }

// followFetchedEdges follows the edges that have been fetched, and moves to the next depth if none remain at this one.
func (b *directedBFS) followFetchedEdges() {
	var unfinished []uint32
	for i, n := range b.frontier {
		key := newLineageKey(n, b.direction)
		if _, isFetched := b.adjacency[key]; !isFetched || b.isOverBudget {
			unfinished = append(unfinished, b.frontier[i:]...)
			break
		}
		for _, edge := range b.adjacency[key].edges[b.followedCounts[n]:] {
			b.visitNode(b.ids[edge.neighbor])
		}
		b.consumeBufferedEdges(key, b.visitNode)
		if page := b.adjacency[key]; !page.isComplete() || b.isOverBudget {
			unfinished, b.followedCounts[n] = append(unfinished, n), len(page.edges)
		}
	}
	b.frontier = unfinished
	if len(unfinished) > 0 {
		return
	}
	b.depth++
	if b.depth != b.maxDepth {
		b.frontier = slices.DeleteFunc(b.sortByStorageOrder(b.visitOrder[b.nextDepthStart:]), func(n uint32) bool { return n == b.target })
		b.nextDepthStart = len(b.visitOrder)
	}
}

// visitNode follows one edge to id, and reports whether the budget allowed that.
func (b *directedBFS) visitNode(id model.ID) bool {
	n, found := b.numbersByID[id]
	_, isVisited := b.depths[n]
	isNew := !found || !isVisited
	b.remainingEdgeCount--
	if b.remainingEdgeCount < 0 || isNew && b.remainingNodeCount == 0 {
		b.isOverBudget = true
	}
	if isNew && !b.isOverBudget {
		n = b.internID(id)
		b.visitOrder, b.depths[n], b.remainingNodeCount = append(b.visitOrder, n), b.depth+1, b.remainingNodeCount-1
	}
	return !b.isOverBudget
}

// runSearches advances searches until each has finished or exhausted its budget.
func (cache *subgraphCache) runSearches(ctx context.Context, searches ...*directedBFS) error {
	for {
		active := slices.DeleteFunc(slices.Clone(searches), func(s *directedBFS) bool { return !s.isActive() })
		if len(active) == 0 {
			cache.isTruncated = slices.ContainsFunc(searches, func(s *directedBFS) bool { return !s.isFinished() })
			return nil
		}
		if err := cache.advanceSearches(ctx, active...); err != nil {
			return err
		}
	}
}
