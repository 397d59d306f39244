package lake

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
	"time"

	"riffle/internal/lake/objectstore"
	"riffle/model"
)

// The format name and version that a manifest declares.
const (
	Format  = "riffle-lake"
	Version = 1
)

// The file and directory names of a lake. All except the manifest are in a build's directory.
const (
	ManifestName   = "manifest.json"
	GraphTable     = "graph"   // nodes and edges, by id
	NodesTable     = "nodes"   // nodes only, shuffled for sampling
	SummaryTable   = "summary" // counts computed by Spark
	InputDirectory = "input"   // input that riffle converted for a cluster to read
	indexName      = "index"
)

// DisplayMetadataPattern matches node metadata that may affect how a list displays the node: its name, aliases, age or health.
const DisplayMetadataPattern = `"(name|aliases|updated|details|status|runs|tests|freshness)" *:`

// ErrNoLake indicates that a location has no manifest.
var ErrNoLake = errors.New("no lake here")

// Manifest describes a lake. Writing the manifest publishes a build.
type Manifest struct {
	Format         string               `json:"format"`
	Version        int                  `json:"version"`
	Build          string               `json:"build"`
	PreviousBuild  string               `json:"previous,omitempty"` // the build that this one replaced, which is kept for its readers
	RetiredBuild   string               `json:"retired,omitempty"`  // the build before Previous, which may be deleted
	BuiltAt        time.Time            `json:"built"`
	NodeCount      int64                `json:"nodes"`
	EdgeCount      int64                `json:"edges"` // after parallel edges are merged
	TotalBytes     int64                `json:"bytes"` // of the Parquet files
	KindCounts     map[model.Kind]int64 `json:"kinds"`
	RelCounts      map[model.Rel]int64  `json:"rels"`
	PartitionCount int                  `json:"partitions"`
	Hubs           []Hub                `json:"hubs"`
	// IndexBlockSizes holds the size of each file's block in the index file: first the graph partitions, then the node files.
	IndexBlockSizes []int64 `json:"index"`
	// NodeFileRowCounts holds the number of rows in each node file.
	NodeFileRowCounts []int64 `json:"node_rows"`
	// UnnamedNodeCount counts the nodes whose metadata does not match DisplayMetadataPattern. If it equals the node count, a list
	// can be displayed without reading any node rows.
	UnnamedNodeCount int64 `json:"unnamed,omitempty"`
}

// Hub is a node whose edge list in one direction is split into shards, each in a different partition.
type Hub struct {
	ID         model.ID  `json:"id"`
	Direction  Direction `json:"direction"`
	EdgeCount  int64     `json:"edges"`
	ShardCount int       `json:"pieces"`
}

// ComputePartition returns the partition that holds a shard of a node's edges. Shard zero also holds the node's own row.
func ComputePartition(id model.ID, shard, partitionCount int) int {
	return int((uint64(crc32.ChecksumIEEE([]byte(id))) + uint64(shard)) % uint64(partitionCount))
}

// ComputeShard returns the shard of a hub that holds its edges with neighbor.
func ComputeShard(neighbor model.ID, shardCount int) int {
	return ComputePartition(neighbor, 0, shardCount)
}

// ReadManifest reads and checks a lake's manifest.
func ReadManifest(ctx context.Context, store objectstore.Store) (*Manifest, error) {
	text, err := objectstore.ReadAll(ctx, store, ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w: it has no %s; riffle lake build makes one", store.Locate(""), ErrNoLake, ManifestName)
	} else if err != nil {
		return nil, err
	}
	m := new(Manifest)
	err = json.Unmarshal(text, m)
	switch {
	case m.Format == Format && m.Version != Version:
		err = fmt.Errorf("this is a lake of version %d; this riffle reads version %d", m.Version, Version)
	case err != nil:
		err = fmt.Errorf("this is not a lake's manifest, or it is corrupt: %w", err)
	case m.Format != Format:
		err = errors.New("this is not a lake's manifest")
	case !m.isValid():
		err = errors.New("the manifest is corrupt: its build name, counts or sizes are inconsistent")
	default:
		return m, nil
	}
	return nil, fmt.Errorf("%s: %w", store.Locate(ManifestName), err)
}

func (m *Manifest) isValid() bool {
	const maxBlockBytes = 1 << 30
	var nodeCount int64
	for _, rows := range m.NodeFileRowCounts {
		nodeCount += max(rows, 0)
	}
	_, isValidName := ParseBuildName(m.Build)
	return isValidName && m.PartitionCount > 0 && len(m.IndexBlockSizes) == m.PartitionCount+len(m.NodeFileRowCounts) && nodeCount == m.NodeCount &&
		!slices.ContainsFunc(m.IndexBlockSizes, func(size int64) bool { return size <= 0 || size > maxBlockBytes }) &&
		!slices.ContainsFunc(m.Hubs, func(h Hub) bool { return h.ShardCount < 1 || h.ShardCount > m.PartitionCount })
}
