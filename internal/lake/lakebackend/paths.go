package lakebackend

import (
	"context"

	"riffle/internal/catalog"
	"riffle/model"
)

func (b *backend) LoadPaths(ctx context.Context, from, to string) (catalog.PathSelection, error) {
	var forward, backward catalog.SearchBound
	endpoints, err := b.extendCacheAndSelectRefs([]string{from, to}, func(cache *subgraphCache, texts []string) error {
		endpoints, err := cache.lookupNodes(ctx, texts, minPageSize, catalog.ListBothDirections()...)
		if err != nil {
			return err
		}
		var found bool
		first, last := endpoints[0], endpoints[len(endpoints)-1]
		forward, found, err = cache.searchPaths(ctx, first, last)
		if err == nil && !found && forward.IsExhaustive {
			backward, _, err = cache.searchPaths(ctx, last, first)
		}
		return err
	})
	if err != nil {
		return catalog.PathSelection{}, err
	}
	refs := endpoints.Refs
	return catalog.PathSelection{Catalog: endpoints.Catalog, From: refs[0], To: refs[len(refs)-1], ForwardBound: forward, BackwardBound: backward}, nil
}

// searchPaths runs a bidirectional search until it has found a shortest path. It then continues for a small budget, which
// may be enough to find every path.
func (cache *subgraphCache) searchPaths(ctx context.Context, from, to uint32) (bound catalog.SearchBound, found bool, err error) {
	down, up := cache.newDirectedBFS(model.Downstream, 0, from), cache.newDirectedBFS(model.Upstream, 0, to)
	down.target, up.target = to, from
	shortestLength, checkedCounts, hasShortestPath := -1, [2]int{}, false
	for {
		for i, pair := range [][2]*directedBFS{{down, up}, {up, down}} {
			for _, n := range pair[0].visitOrder[checkedCounts[i]:] {
				if otherDepth, found := pair[1].depths[n]; found && (shortestLength < 0 || pair[0].depths[n]+otherDepth < shortestLength) {
					shortestLength = pair[0].depths[n] + otherDepth
				}
			}
			checkedCounts[i] = len(pair[0].visitOrder)
		}
		current := catalog.SearchBound{IsExhaustive: from == to || down.isFinished() || up.isFinished(), MaxPathLength: down.depth + up.depth}
		if !hasShortestPath && shortestLength >= 0 && shortestLength <= current.MaxPathLength+1 {
			extraBudget := max(1000, cache.budget/100)
			hasShortestPath, down.remainingNodeCount, up.remainingNodeCount = true, min(down.remainingNodeCount, extraBudget), min(up.remainingNodeCount, extraBudget)
		}
		isUnlikelyToFinish := (down.isOverBudget || up.isOverBudget) && min(len(down.frontier), len(up.frontier)) > minPageSize
		if current.IsExhaustive || !down.isActive() && !up.isActive() || hasShortestPath && isUnlikelyToFinish {
			return current, shortestLength >= 0, nil
		}
		if err := cache.advanceSearches(ctx, selectSearchesToAdvance(down, up)...); err != nil {
			return current, false, err
		}
	}
}

// selectSearchesToAdvance returns the searches to advance next: the one that has visited fewer nodes, or both while the
// cost of a round is mostly latency.
func selectSearchesToAdvance(a, b *directedBFS) []*directedBFS {
	const smallFrontierSize = 64
	switch {
	case !a.isActive():
		return []*directedBFS{b}
	case !b.isActive():
		return []*directedBFS{a}
	case len(a.frontier)+len(b.frontier) <= smallFrontierSize && max(len(a.visitOrder), len(b.visitOrder)) <= batchSize:
		return []*directedBFS{a, b}
	case len(a.visitOrder) <= len(b.visitOrder):
		return []*directedBFS{a}
	}
	return []*directedBFS{b}
}
