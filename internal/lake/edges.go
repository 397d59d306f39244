package lake

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	"riffle/model"
)

// Direction selects the outgoing or the incoming edges of a node.
type Direction string

// The directions.
const (
	Outgoing Direction = "out" // the node is the source: for feeds edges, its neighbors are downstream
	Incoming Direction = "in"
)

// DefaultLimit is the page size of a query whose Limit is zero.
const DefaultLimit = 10_000

// EdgeQuery requests one page of a node's edges.
type EdgeQuery struct {
	ID          model.ID
	Direction   Direction
	Rel         model.Rel // only edges of this relation, if set
	Limit       int       // the maximum number of edges in the page
	AfterCursor Cursor    // the NextCursor of the previous page
}

// Cursor is a position in a node's edge list, valid within one build. The zero value is the start of the list.
type Cursor struct {
	Shard int
	Row   int64
}

// Edge is an entry in a node's edge list.
type Edge struct {
	Neighbor model.ID
	Rel      model.Rel
	Weight   float64 // the sum over parallel edges; an edge without a weight counts as 1
}

// EdgePage holds edges sorted by relation and then neighbor. A hub's edges are sorted within each shard.
type EdgePage struct {
	Node       *Node // nil if the lake has no such node
	Edges      []Edge
	TotalCount int64 // the node's edges in this direction, of every relation
	HasMore    bool  // more edges follow; query again with AfterCursor set to NextCursor
	NextCursor Cursor
}

// ReadEdges reads one page of a node's edges.
func (l *Lake) ReadEdges(ctx context.Context, q EdgeQuery) (EdgePage, error) {
	return l.readPage(ctx, q, nil)
}

// lookupShardCount returns the number of shards of a node's edge list in one direction.
func (l *Lake) lookupShardCount(id model.ID, direction Direction) int {
	if hub := l.hubs[EdgeQuery{ID: id, Direction: direction}]; hub != nil {
		return hub.ShardCount
	}
	return 1
}

// readPage reads one page of edges. node is the queried node if the caller has already read it, and otherwise nil.
func (l *Lake) readPage(ctx context.Context, q EdgeQuery, node *Node) (_ EdgePage, err error) {
	shardCount := l.lookupShardCount(q.ID, q.Direction)
	if q.Direction != Incoming && q.Direction != Outgoing || q.Limit < 0 || q.AfterCursor.Shard < 0 || q.AfterCursor.Shard >= shardCount || q.AfterCursor.Row < 0 {
		return EdgePage{}, fmt.Errorf("invalid edge query for %s: direction %q, limit %d, cursor %+v", q.ID, q.Direction, q.Limit, q.AfterCursor)
	}
	if node == nil && q.AfterCursor.Shard > 0 {
		node, err = l.ReadNode(ctx, q.ID)
		if err != nil || node == nil {
			return EdgePage{}, err
		}
	}
	s := l.newScan(q, q.AfterCursor, node == nil)
	s.page.Node = node
	if err := s.readShards(ctx, shardCount); err != nil {
		return EdgePage{}, err
	}
	if s.page.Node != nil {
		s.page.TotalCount = s.page.Node.Degree(q.Direction)
	}
	if isCompleteList := q.Rel == "" && q.AfterCursor == (Cursor{}) && !s.page.HasMore; isCompleteList && int64(len(s.page.Edges)) != s.page.TotalCount {
		return EdgePage{}, fmt.Errorf("%s: the lake is corrupt: %s should have %d %s-edges, but has %d", l.URL(), q.ID, s.page.TotalCount, q.Direction, len(s.page.Edges))
	}
	return s.page, nil
}

// edgeScan is the state of reading one page. If its query has no direction, it reads only the node.
type edgeScan struct {
	lake      *Lake
	query     EdgeQuery
	needsNode bool
	cursor    Cursor
	page      EdgePage
}

func (l *Lake) newScan(q EdgeQuery, cursor Cursor, needsNode bool) *edgeScan {
	q.Limit = cmp.Or(q.Limit, DefaultLimit)
	return &edgeScan{lake: l, query: q, cursor: cursor, needsNode: needsNode}
}

func (s *edgeScan) buildNodeKey() *rowKey { return &rowKey{string(s.query.ID), NodeRowDirection} }

func (s *edgeScan) buildEdgeKey() *rowKey {
	return &rowKey{string(s.query.ID), string(s.query.Direction), string(s.query.Rel)}
}

// findGroupRange returns the range of row groups that may contain rows with key k. An empty relation in k matches any
// relation.
func (f *fileIndex) findGroupRange(k *rowKey) (first, end int) {
	last := rowKey{k[0], k[1], cmp.Or(k[2], maxKeyValue)}
	first = sort.Search(len(f.groups), func(i int) bool { return f.groups[i].upperBound.compare(k) >= 0 })
	end = sort.Search(len(f.groups), func(i int) bool { return f.groups[i].lowerBound.compare(&last) > 0 })
	return first, max(first, end)
}

// findCandidateGroups returns the indexes of the row groups that may contain the scan's rows in its current shard.
func (s *edgeScan) findCandidateGroups(index *fileIndex) (groupIndexes []int) {
	next := 0
	if s.needsNode {
		first, end := index.findGroupRange(s.buildNodeKey())
		for next = first; next < end; next++ {
			groupIndexes = append(groupIndexes, next)
		}
	}
	if s.query.Direction != "" {
		first, end := index.findGroupRange(s.buildEdgeKey())
		for next = max(first, next); next < end; next++ {
			if g := &index.groups[next]; g.firstRow+g.rowCount > s.cursor.Row {
				groupIndexes = append(groupIndexes, next)
			}
		}
	}
	return groupIndexes
}

// computeBatchSize returns how many of candidates are certain to fill the page, subject to a memory limit.
func (s *edgeScan) computeBatchSize(index *fileIndex, candidates []int) (count int) {
	const maxBytes = 8 << 20
	k, remainingEdges := s.buildEdgeKey(), int64(s.query.Limit-len(s.page.Edges))
	for batchBytes := int64(0); count < len(candidates) && remainingEdges >= 0 && batchBytes < maxBytes; count++ {
		g := &index.groups[candidates[count]]
		batchBytes += g.computeSize()
		if g.lowerBound[0] == k[0] && g.upperBound[0] == k[0] && g.lowerBound[1] == k[1] && g.upperBound[1] == k[1] && (k[2] == "" || g.lowerBound[2] == g.upperBound[2]) {
			remainingEdges -= g.firstRow + g.rowCount - max(g.firstRow, s.cursor.Row)
		}
	}
	return count
}

// readShards fills the page. Shards have similar sizes, so after reading a complete shard it prefetches, in parallel,
// as many more as the rest of the page is likely to need.
func (s *edgeScan) readShards(ctx context.Context, shardCount int) error {
	const maxPrefetchShards = 32
	for prefetchedEnd := 0; s.cursor.Shard < shardCount; s.cursor = (Cursor{Shard: s.cursor.Shard + 1}) {
		previousEdgeCount := len(s.page.Edges)
		if err := s.readShard(ctx); err != nil || s.page.HasMore || s.page.Node == nil {
			return err
		}
		next, remainingCapacity := s.cursor.Shard+1, s.query.Limit-len(s.page.Edges)
		if prefetchCount := min(shardCount-next, maxPrefetchShards, 1+remainingCapacity/max(1, len(s.page.Edges)-previousEdgeCount)); prefetchCount > 1 && s.cursor.Row == 0 && next >= prefetchedEnd {
			prefetchedEnd = next + prefetchCount
			if err := runParallel(ctx, prefetchCount, func(ctx context.Context, i int) error {
				return s.lake.prefetchGroups(ctx, s.lake.newScan(s.query, Cursor{Shard: next + i}, false))
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *edgeScan) readShard(ctx context.Context) error {
	if !s.query.ID.IsValid() {
		return nil
	}
	fileNumber := ComputePartition(s.query.ID, s.cursor.Shard, s.lake.Manifest.PartitionCount)
	index, err := s.lake.loadIndex(ctx, fileNumber)
	if err != nil {
		return err
	}
	defer func() { s.needsNode = false }()
	for remainingGroups := s.findCandidateGroups(index); len(remainingGroups) > 0 && !s.isDone(); {
		batch := remainingGroups[:s.computeBatchSize(index, remainingGroups)]
		groups, err := s.lake.fetchGroups(ctx, fileNumber, index, batch)
		if err != nil {
			return err
		}
		for i := 0; i < len(batch) && !s.isDone(); i++ {
			if err := readGroup(&index.groups[batch[i]], groups[i], s.readRows); err != nil {
				return s.lake.wrapFileError(index.name, err)
			}
		}
		remainingGroups = remainingGroups[len(batch):]
	}
	return nil
}

func (s *edgeScan) isDone() bool { return s.page.HasMore || s.query.Direction == "" && !s.needsNode }

func (s *edgeScan) readRows(r *groupReader) {
	rowCount, row := int(r.group.rowCount), 0
	if s.needsNode {
		k := s.buildNodeKey()
		row = r.searchKey(k)
		if row < rowCount && r.compareRow(row, k) == 0 {
			s.page.Node, s.needsNode = r.readNode(row), false
		}
	}
	if s.query.Direction == "" {
		return
	}
	k := s.buildEdgeKey()
	if row == 0 && r.group.lowerBound[0] != k[0] {
		row = r.searchKey(k)
	}
	var rel model.Rel
	for row = max(r.searchKeyFrom(row, k), int(min(s.cursor.Row-r.group.firstRow, r.group.rowCount))); row < rowCount && r.compareRow(row, k) == 0; row++ {
		if len(s.page.Edges) == s.query.Limit {
			s.page.HasMore, s.page.NextCursor = true, Cursor{s.cursor.Shard, r.group.firstRow + int64(row)}
			return
		}
		if text := r.readBytes(relColumn, row); string(text) != string(rel) {
			rel = model.Rel(text)
		}
		s.page.Edges = append(s.page.Edges, Edge{model.ID(r.readBytes(neighborColumn, row)), rel, r.readWeight(row)})
	}
}
