package lakebackend

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/model"
)

// nodeRecord is the cached row of a node, with its degrees.
type nodeRecord struct {
	node              *model.Node // nil if the node only appears in edges
	edgeCounts        [2]int      // of every relation, by direction
	hasLineageDegrees bool
	lineageDegrees    [2]int // the number of lineage neighbors by direction, if hasLineageDegrees
	isLowerBound      [2]bool
}

// lineageDegree returns the known number of lineage neighbors in direction d, and whether it is exact. r may be nil.
func (r *nodeRecord) lineageDegree(d model.Direction) (count int, exact bool) {
	if r == nil || !r.hasLineageDegrees {
		return 0, false
	}
	return r.lineageDegrees[d], !r.isLowerBound[d]
}

// edgeCount returns the node's edges of every relation, in both directions. It is zero for a record that has not been read.
func (r *nodeRecord) edgeCount() int {
	if r == nil {
		return 0
	}
	return r.edgeCounts[model.Upstream] + r.edgeCounts[model.Downstream]
}

func newNodeRecord(n *lake.Node) *nodeRecord {
	r := &nodeRecord{edgeCounts: [2]int{model.Downstream: int(n.OutDegree), model.Upstream: int(n.InDegree)}}
	hasMetadata := len(n.Props)+len(n.Tags)+len(n.Aliases)+len(n.Columns) > 0 || n.Description != "" || n.Details != nil
	if n.Priority < model.PriorityMention || n.Name != n.ID.DefaultName() || hasMetadata {
		node := n.Node
		node.SameAs = nil // a lake's nodes are never merged
		r.node = &node
		if node.Name == n.ID.DefaultName() {
			node.Name = ""
		}
	}
	return r
}

// maxCountedEdges is how many edges of one relation are read only to count them. They are usually in the same request as
// the node's row.
const maxCountedEdges = 1000

// newDegreeQueries returns the two queries whose pages buildCountedRecords needs for id.
func (l *Lake) newDegreeQueries(id model.ID) []lake.EdgeQuery {
	return []lake.EdgeQuery{l.newEdgeQuery(id, model.Downstream, model.RelFeeds, maxCountedEdges), l.newEdgeQuery(id, model.Upstream, model.RelFeeds, maxCountedEdges)}
}

// buildCountedRecords returns a record with lineage degrees for each pair of pages. The degrees in the lake's node rows
// cannot be used, because they include other relations and self-loops.
func (l *Lake) buildCountedRecords(ctx context.Context, pages []lake.EdgePage) (records []*nodeRecord, err error) {
	var longLists []uncountedList
	for pair := range slices.Chunk(pages, 2) {
		id, r := pair[0].Node.ID, newNodeRecord(pair[0].Node)
		isSelfLoop := func(edge lake.Edge) bool { return edge.Neighbor == id }
		hasSelfLoop := slices.ContainsFunc(pair[0].Edges, isSelfLoop) || slices.ContainsFunc(pair[1].Edges, isSelfLoop)
		for _, d := range catalog.ListBothDirections() {
			r.lineageDegrees[d] = len(pair[d].Edges)
			if pair[d].HasMore {
				longLists = append(longLists, uncountedList{r, id, d, r.edgeCounts[d] - r.lineageDegrees[d]})
			}
			if hasSelfLoop {
				r.lineageDegrees[d]--
			}
		}
		r.hasLineageDegrees, records = true, append(records, r)
	}
	const listsPerRound = 64 // each list may read maxEdgesPerRelation edges of every relation
	for batch := range slices.Chunk(longLists, listsPerRound) {
		if err := l.completeDegrees(ctx, batch); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// uncountedList is a lineage adjacency list that was too long to count by reading it.
type uncountedList struct {
	*nodeRecord
	id          model.ID
	direction   model.Direction
	unreadCount int // the node's unread edges in that direction, of any relation
}

// completeDegrees completes the degrees of lists in one round of requests: it subtracts the edges of the other
// relations from the unread edges. If those are too many to read, the degree remains a lower bound.
func (l *Lake) completeDegrees(ctx context.Context, lists []uncountedList) error {
	var queries []lake.EdgeQuery
	for _, list := range lists {
		for _, rel := range l.nonLineageRels {
			queries = append(queries, l.newEdgeQuery(list.id, list.direction, rel, maxEdgesPerRelation))
		}
	}
	pages, err := l.readPages(ctx, queries)
	if err != nil {
		return err
	}
	for i, list := range lists {
		for _, page := range pages[i*len(l.nonLineageRels):][:len(l.nonLineageRels)] {
			list.unreadCount, list.isLowerBound[list.direction] = list.unreadCount-len(page.Edges), list.isLowerBound[list.direction] || page.HasMore
		}
		if !list.isLowerBound[list.direction] {
			list.lineageDegrees[list.direction] += list.unreadCount
		}
	}
	return nil
}
