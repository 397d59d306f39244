package tui

import (
	"riffle/internal/catalog"
	"riffle/model"
	"riffle/tui/screen"
)

// reachableCounter counts the nodes reachable from the visible nodes, in the background. The catalog caches the counts.
type reachableCounter struct {
	screen.RequestBatch[reachabilityKey, int]
}

// RequestReachableCount implements screen.CatalogSource.
func (e *explorer) RequestReachableCount(n model.NodeIndex, d model.Direction) (count int, isKnown bool) {
	count, isKnown = e.catalog.CachedReachableCount(n, d)
	if !isKnown {
		e.reachCounter.Request(reachabilityKey{n, d})
	}
	return count, isKnown
}

func (r *reachableCounter) countRequestedNodes(e *explorer) {
	r.StartRequested(e, func(c *catalog.Catalog, key reachabilityKey) int { return c.CountReachable(key.node, key.direction) }, func(map[reachabilityKey]int) {})
}

type reachabilityKey struct {
	node      model.NodeIndex
	direction model.Direction
}
