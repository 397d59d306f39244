package catalog

import (
	"slices"

	"riffle/model"
)

// LineageStep is a node or column that a lineage traversal reaches.
type LineageStep struct {
	Ref
	Depth      int
	IsIndirect bool // some edge on the path uses the column only to filter or join
	IsUnknown  bool // some edge on the path lacks column lineage, so it may not be affected
}

// LineageRequest specifies an upstream or downstream traversal.
type LineageRequest struct {
	Roots     []Ref
	Direction model.Direction
	MaxDepth  int          // zero for no limit
	Kinds     []model.Kind // filters the result; the traversal passes through all kinds
}

// LineageResult is the result of a LineageRequest. It excludes the roots.
type LineageResult struct {
	Steps   []LineageStep // nearest first, then by rank
	HasMore bool          // there are nodes beyond the requested depth
}

// TraverseLineage traverses the lineage from the request's roots. Only the request's depth and kinds limit the result.
func (c *Catalog) TraverseLineage(request LineageRequest) LineageResult {
	var lineage LineageResult
	if slices.ContainsFunc(request.Roots, IsColumn) {
		traversal := NewTraverser(c, request.Direction, request.Roots).traverseColumns(request.MaxDepth)
		lineage = LineageResult{Steps: normalizeSteps(c, traversal.ListStepsWithoutRoots()), HasMore: traversal.HasMore}
	} else {
		traversal := c.Graph.Traverse(request.Direction, request.MaxDepth, ExtractNodes(request.Roots)...)
		lineage = LineageResult{Steps: make([]LineageStep, 0, len(traversal.NodesWithoutRoots())), HasMore: traversal.IsTruncated}
		for depth := 1; depth <= traversal.MaxDepth(); depth++ {
			c.Graph.SortByRank(traversal.NodesAtDepth(depth))
			for _, n := range traversal.NodesAtDepth(depth) {
				lineage.Steps = append(lineage.Steps, LineageStep{Node: n, Depth: depth})
			}
		}
	}
	if len(request.Kinds) > 0 {
		lineage.Steps = slices.DeleteFunc(lineage.Steps, func(s LineageStep) bool { return !slices.Contains(request.Kinds, c.Kind(s.Node)) })
	}
	return lineage
}

// Degree returns the number of lineage neighbors of n in direction d. It is a lower bound unless IsDegreeExact.
func (c *Catalog) Degree(n model.NodeIndex, d model.Direction) int {
	count, _ := c.Backend.Degree(n, d)
	return count
}

// IsDegreeExact reports whether Degree is exact, and not a lower bound.
func (c *Catalog) IsDegreeExact(n model.NodeIndex, d model.Direction) bool {
	_, exact := c.Backend.Degree(n, d)
	return exact
}

// ListNeighbors returns the lineage neighbors of n in direction d, by rank.
func (c *Catalog) ListNeighbors(n model.NodeIndex, d model.Direction) []model.NodeIndex {
	nodes := slices.Clone(c.Graph.Adjacency(d).Row(n))
	c.Graph.SortByRank(nodes)
	return nodes
}

type reachabilityKey struct {
	node      model.NodeIndex
	direction model.Direction
}

// ListReachable returns every node that is reachable from n in direction d, nearest first. A partial catalog gives only
// the loaded ones; Backend.ListLineage reads a lake as far as needed.
func (c *Catalog) ListReachable(n model.NodeIndex, d model.Direction) []model.NodeIndex {
	return c.Graph.Traverse(d, 0, n).NodesWithoutRoots()
}

// CountReachable returns the number of nodes that are reachable from n in direction d, and caches it.
func (c *Catalog) CountReachable(n model.NodeIndex, d model.Direction) int {
	if count, isCached := c.CachedReachableCount(n, d); isCached {
		return count
	}
	count := len(c.ListReachable(n, d))
	c.reachableCounts.Store(reachabilityKey{n, d}, count)
	return count
}

// CachedReachableCount returns the result of CountReachable, if it is available without a traversal.
func (c *Catalog) CachedReachableCount(n model.NodeIndex, d model.Direction) (int, bool) {
	if c.Degree(n, d) == 0 {
		return 0, true
	}
	cached, _ := c.reachableCounts.Load(reachabilityKey{n, d})
	count, isCached := cached.(int)
	return count, isCached
}

// ListBothDirections returns upstream and downstream, in that order.
func ListBothDirections() []model.Direction {
	return []model.Direction{model.Upstream, model.Downstream}
}
