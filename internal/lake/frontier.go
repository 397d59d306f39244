package lake

import (
	"context"
	"slices"

	"riffle/model"
)

// ReadFrontier reads one page of edges for each query, in parallel. The results are in the order of queries.
func (l *Lake) ReadFrontier(ctx context.Context, queries []EdgeQuery) ([]EdgePage, error) {
	pages, jobs := make([]EdgePage, len(queries)), l.groupQueriesByNode(queries)
	err := runParallel(ctx, len(jobs), func(ctx context.Context, jobIndex int) (err error) {
		if len(jobs[jobIndex]) > 1 {
			scans := make([]*edgeScan, len(jobs[jobIndex]))
			for n, i := range jobs[jobIndex] {
				scans[n] = l.newScan(queries[i], queries[i].AfterCursor, true)
			}
			err = l.prefetchGroups(ctx, scans...)
		}
		var node *Node
		for _, i := range jobs[jobIndex] {
			if err == nil {
				pages[i], err = l.readPage(ctx, queries[i], node)
				node = pages[i].Node
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return pages, nil
}

// groupQueriesByNode groups the indexes of queries that one request can serve, so that each group occupies only one
// concurrent request. Each query for a hub is in its own group.
func (l *Lake) groupQueriesByNode(queries []EdgeQuery) (jobs [][]int) {
	currentJob := -1
	for _, i := range l.SortByStorageOrder(len(queries), func(i int) model.ID { return queries[i].ID }) {
		switch q := &queries[i]; {
		case !q.ID.IsValid() || q.AfterCursor.Shard != 0 || l.lookupShardCount(q.ID, q.Direction) > 1:
			jobs = append(jobs, []int{i})
		case currentJob >= 0 && queries[jobs[currentJob][0]].ID == q.ID:
			jobs[currentJob] = append(jobs[currentJob], i)
		default:
			currentJob, jobs = len(jobs), append(jobs, []int{i})
		}
	}
	return jobs
}

// prefetchGroups loads the first row groups of scans into the cache. All scans must be in the same shard.
func (l *Lake) prefetchGroups(ctx context.Context, scans ...*edgeScan) error {
	fileNumber := ComputePartition(scans[0].query.ID, scans[0].cursor.Shard, l.Manifest.PartitionCount)
	index, err := l.loadIndex(ctx, fileNumber)
	if err != nil {
		return err
	}
	var groupIndexes []int
	for _, s := range scans {
		candidates := s.findCandidateGroups(index)
		groupIndexes = append(groupIndexes, candidates[:s.computeBatchSize(index, candidates)]...)
	}
	slices.Sort(groupIndexes)
	_, err = l.fetchGroups(ctx, fileNumber, index, slices.Compact(groupIndexes))
	return err
}
