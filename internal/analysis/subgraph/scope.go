package subgraph

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

// collectNodesInScope returns the nodes in scope, starting with those of refs, and whether more lie beyond scope.Depth.
func collectNodesInScope(c *catalog.Catalog, refs []catalog.Ref, scope catalog.TraversalScope) (members orderedNodeSet, hasMore bool) {
	members = newOrderedNodeSet(c, catalog.ExtractNodes(refs)...)
	if scope.FollowsAnyRelation {
		return members, false // the caller expands these with buildNeighborhood
	}
	for _, d := range scope.Directions {
		lineage := c.TraverseLineage(catalog.LineageRequest{Roots: refs, Direction: d, MaxDepth: scope.MaxDepth})
		for _, step := range lineage.Steps {
			members.addNodes(step.Node)
		}
		hasMore = hasMore || lineage.HasMore
	}
	return members, hasMore
}

// orderedNodeSet is a set of nodes that preserves insertion order.
type orderedNodeSet struct {
	model.NodeSet
	nodes []model.NodeIndex
}

func (s *orderedNodeSet) addNodes(nodes ...model.NodeIndex) {
	for _, n := range nodes {
		if n != model.NoNode && s.Add(n) {
			s.nodes = append(s.nodes, n)
		}
	}
}

func newOrderedNodeSet(c *catalog.Catalog, nodes ...model.NodeIndex) orderedNodeSet {
	set := orderedNodeSet{NodeSet: model.NewNodeSet(c.Len())}
	set.addNodes(nodes...)
	return set
}

// countNeighborsOutside counts the neighbors of n in direction d that are not in set.
func countNeighborsOutside(c *catalog.Catalog, set model.NodeSet, n model.NodeIndex, d model.Direction) (count int) {
	count = c.Degree(n, d)
	for _, next := range c.Graph.Adjacency(d).Row(n) {
		if set.Has(next) {
			count--
		}
	}
	return count
}

// continuesBeyondDepth reports whether the node degrees in a partial catalog show that the lineage of refs continues beyond
// scope.Depth.
func continuesBeyondDepth(c *catalog.Catalog, members orderedNodeSet, refs []catalog.Ref, scope catalog.TraversalScope) bool {
	if !c.IsPartial() || c.Backend.Truncation().IsTruncated || scope.FollowsAnyRelation {
		return false
	}
	return slices.ContainsFunc(scope.Directions, func(d model.Direction) bool {
		reached := c.Graph.Traverse(d, scope.MaxDepth, catalog.ExtractNodes(refs)...).Nodes
		return slices.ContainsFunc(reached, func(n model.NodeIndex) bool { return countNeighborsOutside(c, members.NodeSet, n, d) > 0 })
	})
}
