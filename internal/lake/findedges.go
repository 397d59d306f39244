package lake

import (
	"cmp"
	"context"
	"sort"
	"strings"

	"riffle/model"
)

// EdgeRef identifies one edge in the edge list of the node ID.
type EdgeRef struct {
	ID        model.ID
	Direction Direction
	Rel       model.Rel
	Neighbor  model.ID
}

// FindEdges looks up individual edges without reading their complete edge lists. The results are in the order of refs, with
// nil for an edge that does not exist.
func (l *Lake) FindEdges(ctx context.Context, refs []EdgeRef) ([]*Edge, error) {
	edges := make([]*Edge, len(refs))
	err := runParallel(ctx, len(refs), func(ctx context.Context, i int) (err error) {
		edges[i], err = l.findEdge(ctx, &refs[i])
		return err
	})
	return edges, err
}

// findEdge does a binary search over the row groups of an edge list, because the index has no bounds for neighbors. It
// stops bisecting when one request can fetch the remaining groups.
func (l *Lake) findEdge(ctx context.Context, ref *EdgeRef) (found *Edge, err error) {
	const maxGroupsPerRequest = 8
	fileNumber := ComputePartition(ref.ID, ComputeShard(ref.Neighbor, l.lookupShardCount(ref.ID, ref.Direction)), l.Manifest.PartitionCount)
	index, err := l.loadIndex(ctx, fileNumber)
	if err != nil {
		return nil, err
	}
	k := &rowKey{string(ref.ID), string(ref.Direction), string(ref.Rel)}
	for first, end := index.findGroupRange(k); first < end && found == nil; {
		groupIndexes := []int{(first + end) / 2}
		if end-first <= maxGroupsPerRequest {
			for groupIndexes = nil; first+len(groupIndexes) < end; {
				groupIndexes = append(groupIndexes, first+len(groupIndexes))
			}
		}
		groups, err := l.fetchGroups(ctx, fileNumber, index, groupIndexes)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(groupIndexes) && groupIndexes[i] < end && found == nil; i++ {
			err := readGroup(&index.groups[groupIndexes[i]], groups[i], func(r *groupReader) {
				compare := func(row int) int {
					return cmp.Or(r.compareRow(row, k), strings.Compare(string(r.readBytes(neighborColumn, row)), string(ref.Neighbor)))
				}
				switch rows := int(r.group.rowCount); {
				case compare(rows-1) < 0:
					first = groupIndexes[i] + 1
				case compare(0) > 0:
					end = groupIndexes[i]
				default:
					if row := sort.Search(rows, func(row int) bool { return compare(row) >= 0 }); row < rows && compare(row) == 0 {
						found = &Edge{ref.Neighbor, ref.Rel, r.readWeight(row)}
					}
					end = first
				}
			})
			if err != nil {
				return nil, l.wrapFileError(index.name, err)
			}
		}
	}
	return found, nil
}
