// Package laketest writes small lakes in the format that Spark does, for tests.
//
//	dir := laketest.Write(t, laketest.Graph{Edges: []model.Edge{{From: "table:a", Rel: model.RelFeeds, To: "table:b"}}})
//	l, err := lake.Open(ctx, dir, nil)
package laketest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go"

	"riffle/importer/format/snapshot"
	"riffle/internal/lake"
	"riffle/internal/lake/objectstore"
	"riffle/model"
)

// Graph is the content and layout of a test lake.
type Graph struct {
	Nodes []model.Node // need not include the endpoints of Edges
	Edges []model.Edge // an empty Rel is feeds, and a zero Weight is 1

	PartitionCount int       // 4 if zero
	HubThreshold   int       // a node with more edges in one direction is a hub; 1000 if zero
	RowsPerGroup   int       // rows in a row group; 256 if zero
	BuiltAt        time.Time // the start of 2027 if zero
}

// Write writes a lake to a temporary directory, and returns its path.
func Write(t testing.TB, g Graph) string {
	t.Helper()
	dir := t.TempDir()
	WriteTo(t, dir, nil, g)
	return dir
}

// WriteTo writes and publishes a build at url, which is a directory or an s3:// URL.
func WriteTo(t testing.TB, url string, getenv func(string) string, g Graph) *lake.Manifest {
	t.Helper()
	g.PartitionCount, g.HubThreshold, g.RowsPerGroup = cmp.Or(g.PartitionCount, 4), cmp.Or(g.HubThreshold, 1000), cmp.Or(g.RowsPerGroup, 256)
	g.BuiltAt = cmp.Or(g.BuiltAt, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
	store, err := objectstore.Open(url, getenv)
	requireNoError(t, err)
	build := lake.NewBuildName(g.BuiltAt)
	for name, content := range g.encodeFiles(t) {
		requireNoError(t, store.Put(t.Context(), path.Join(lake.BuildDirectory(build), name), bytes.NewReader(content), int64(len(content))))
	}
	m, err := lake.Publish(t.Context(), store, build, g.BuiltAt)
	requireNoError(t, err)
	return m
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type parquetRow struct {
	Node      string  `parquet:"node,delta"`
	Direction string  `parquet:"direction,delta"`
	Rel       string  `parquet:"rel,delta"`
	Neighbor  string  `parquet:"neighbour,delta"`
	Weight    float64 `parquet:"weight,plain"`
	InDegree  int64   `parquet:"in_degree,delta"`
	OutDegree int64   `parquet:"out_degree,delta"`
	Metadata  string  `parquet:"metadata,delta"`
}

// aggregateRows returns each node's own row, and the total weight of each distinct edge keyed by its outgoing row.
func (g *Graph) aggregateRows(t testing.TB) (nodes map[string]*parquetRow, weights map[parquetRow]float64) {
	t.Helper()
	nodes, weights = map[string]*parquetRow{}, map[parquetRow]float64{}
	ensureNode := func(id model.ID) *parquetRow {
		if nodes[string(id)] == nil {
			nodes[string(id)] = &parquetRow{Node: string(id), Direction: lake.NodeRowDirection}
		}
		return nodes[string(id)]
	}
	for _, n := range g.Nodes {
		text, err := snapshot.MarshalNode(&n)
		requireNoError(t, err)
		ensureNode(n.ID).Metadata = strings.TrimPrefix(ensureNode(n.ID).Metadata+"\n"+string(text), "\n")
	}
	for _, e := range g.Edges {
		out := parquetRow{Node: string(e.From), Direction: string(lake.Outgoing), Rel: string(cmp.Or(e.Rel, model.RelFeeds)), Neighbor: string(e.To)}
		if _, seen := weights[out]; !seen {
			ensureNode(e.From).OutDegree++
			ensureNode(e.To).InDegree++
		}
		weights[out] += cmp.Or(e.Weight, 1)
	}
	return nodes, weights
}

func (g *Graph) encodeFiles(t testing.TB) map[string][]byte {
	t.Helper()
	nodes, weights := g.aggregateRows(t)
	counts := map[lake.SummaryRow]int64{{Category: "partitions"}: int64(g.PartitionCount)}
	partitions := map[int][]parquetRow{}
	addToPartition := func(r parquetRow, degree int64) {
		shardCount := max(1, min(g.PartitionCount, (int(degree)+g.HubThreshold-1)/g.HubThreshold))
		if shardCount > 1 {
			counts[lake.SummaryRow{Category: "hub", Name: r.Node, Direction: lake.Direction(r.Direction), ShardCount: shardCount}] = degree
		}
		partition := lake.ComputePartition(model.ID(r.Node), lake.ComputeShard(model.ID(r.Neighbor), shardCount), g.PartitionCount)
		partitions[partition] = append(partitions[partition], r)
	}
	var shuffled []parquetRow
	displayPattern := regexp.MustCompile(lake.DisplayMetadataPattern)
	for id, n := range nodes {
		if !displayPattern.MatchString(n.Metadata) {
			counts[lake.SummaryRow{Category: "unnamed"}]++
		}
		addToPartition(*n, 0)
		shuffled = append(shuffled, *n)
		counts[lake.SummaryRow{Category: "kind", Name: string(model.ID(id).Kind())}]++
	}
	for out, weight := range weights {
		out.Weight = weight
		addToPartition(out, nodes[out.Node].OutDegree)
		addToPartition(parquetRow{Node: out.Neighbor, Direction: string(lake.Incoming), Rel: out.Rel, Neighbor: out.Node, Weight: weight}, nodes[out.Neighbor].InDegree)
		counts[lake.SummaryRow{Category: "rel", Name: out.Rel}]++
	}

	files := map[string][]byte{lake.SummaryTable + "/part-00000.json": encodeSummary(t, counts)}
	for partition, rows := range partitions {
		slices.SortFunc(rows, func(a, b parquetRow) int {
			return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Direction, b.Direction), cmp.Compare(a.Rel, b.Rel), cmp.Compare(a.Neighbor, b.Neighbor))
		})
		files[fmt.Sprintf("%s/part=%d/part-00000.parquet", lake.GraphTable, partition)] = g.encodeParquet(t, rows)
	}
	slices.SortFunc(shuffled, func(a, b parquetRow) int { return cmp.Compare(xxhash.Sum64String(a.Node), xxhash.Sum64String(b.Node)) })
	for i, rows := range slices.Collect(slices.Chunk(shuffled, len(shuffled)/2+1)) {
		files[fmt.Sprintf("%s/part=%d/part-00000.parquet", lake.NodesTable, i)] = g.encodeParquet(t, rows)
	}
	return files
}

func encodeSummary(t testing.TB, counts map[lake.SummaryRow]int64) []byte {
	t.Helper()
	var text bytes.Buffer
	for c := range maps.Keys(counts) {
		c.Count = counts[c]
		requireNoError(t, json.NewEncoder(&text).Encode(c))
	}
	return text.Bytes()
}

func (g *Graph) encodeParquet(t testing.TB, rows []parquetRow) []byte {
	t.Helper()
	var file bytes.Buffer
	w := parquet.NewGenericWriter[parquetRow](&file, parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(2),
		parquet.MaxRowsPerRowGroup(int64(g.RowsPerGroup)), parquet.PageBufferSize(1024))
	_, err := w.Write(rows)
	requireNoError(t, cmp.Or(err, w.Close()))
	return file.Bytes()
}
