package build

import "cmp"

// MaxPartitions is the maximum partition count. It keeps a manifest under a megabyte, excluding its hubs.
const MaxPartitions = 1 << 16

// Layout specifies how a lake is partitioned.
type Layout struct {
	Partitions int
	HubEdges   int64 // a node with more edges than this in one direction is sharded
}

// WithDefaults returns l with its zero fields set to the defaults for an input of rowCount rows.
func (l Layout) WithDefaults(rowCount int64) Layout {
	const (
		edgesPerPartition = 2_500_000
		minHubEdges       = 100_000
		maxHubCount       = 500_000 // reached only if every edge joined two hubs just above the threshold
	)
	l.Partitions = cmp.Or(l.Partitions, int(min(max(1, (rowCount+edgesPerPartition-1)/edgesPerPartition), MaxPartitions)))
	l.HubEdges = cmp.Or(l.HubEdges, max(minHubEdges, 2*rowCount/maxHubCount))
	return l
}

// RowGroupBytes returns the size of a row group, which is the unit that a lookup reads.
func (Layout) RowGroupBytes() int { return 128 << 10 }

// NodeFileCount returns the number of files in the nodes table.
func (l Layout) NodeFileCount() int { return (l.Partitions + 3) / 4 }

// ShuffleTaskCount returns the number of tasks in a Spark shuffle. Spark hashes partitions to tasks, so extra tasks
// reduce collisions.
func (l Layout) ShuffleTaskCount() int { return max(2*l.Partitions, 8) }
