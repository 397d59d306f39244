package lake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"riffle/importer/format/snapshot"
	"riffle/model"
)

// Node is a node with its degrees. Its Name is never empty. If only edges refer to it, it has the source priority of a
// mention.
type Node struct {
	model.Node
	InDegree, OutDegree int64 // edges of every relation, after parallel edges are merged
}

// Degree returns the number of edges in one direction.
func (n *Node) Degree(direction Direction) int64 {
	if direction == Incoming {
		return n.InDegree
	}
	return n.OutDegree
}

// ReadNode reads the node with exactly this id. It returns nil if there is none.
func (l *Lake) ReadNode(ctx context.Context, id model.ID) (*Node, error) {
	s := edgeScan{lake: l, query: EdgeQuery{ID: id}, needsNode: true}
	err := s.readShard(ctx)
	return s.page.Node, err
}

// ReadNodes reads many nodes in parallel. The results are in the order of ids, with nil for a node that does not exist.
func (l *Lake) ReadNodes(ctx context.Context, ids []model.ID) ([]*Node, error) {
	nodes := make([]*Node, len(ids))
	order := l.SortByStorageOrder(len(ids), func(i int) model.ID { return ids[i] })
	err := runParallel(ctx, len(ids), func(ctx context.Context, i int) (err error) {
		nodes[order[i]], err = l.ReadNode(ctx, ids[order[i]])
		return err
	})
	if err != nil {
		return nil, err
	}
	return nodes, nil
}

// SortByStorageOrder returns the indexes below count, sorted by the storage position of the node that idAt returns for each.
// Reading nodes in this order takes one request for each row group.
func (l *Lake) SortByStorageOrder(count int, idAt func(int) model.ID) []int {
	order, partitions := make([]int, count), make([]int, count)
	for i := range order {
		order[i], partitions[i] = i, ComputePartition(idAt(i), 0, l.Manifest.PartitionCount)
	}
	slices.SortFunc(order, func(a, b int) int {
		if partitions[a] != partitions[b] {
			return partitions[a] - partitions[b]
		}
		return cmp.Compare(idAt(a), idAt(b))
	})
	return order
}

// readNode decodes a node's own row. Its metadata has one line for each statement about the node.
func (r *groupReader) readNode(row int) *Node {
	id := model.ID(r.readBytes(nodeColumn, row))
	n := &Node{model.Node{ID: id, Priority: model.PriorityMention}, r.readInt(inDegreeColumn, row), r.readInt(outDegreeColumn, row)}
	var statements []model.Node
	for line := range strings.Lines(string(r.readBytes(metadataColumn, row))) {
		statement, err := snapshot.ParseNode(id, line)
		if err != nil {
			r.err = fmt.Errorf("the metadata of %s: %w", id, err)
		}
		statements = append(statements, statement)
	}
	if len(statements) > 0 {
		slices.SortStableFunc(statements, func(a, b model.Node) int { return cmp.Compare(a.Priority, b.Priority) })
		n.Node = model.MergeStatements(statements)
	}
	n.Name = cmp.Or(n.Name, id.DefaultName())
	return n
}
