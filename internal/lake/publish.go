package lake

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"riffle/internal/lake/objectstore"
	"riffle/model"
)

// SummaryRow is a row of a build's summary table.
type SummaryRow struct {
	Category   string    `json:"of"` // partitions, kind, rel, unnamed or hub
	Name       string    `json:"name"`
	Count      int64     `json:"count"`
	Direction  Direction `json:"direction,omitempty"`
	ShardCount int       `json:"pieces,omitempty"`
}

// Publish validates a finished build, indexes it, and makes it the lake's current build.
func Publish(ctx context.Context, store objectstore.Store, build string, now time.Time) (*Manifest, error) {
	if _, isValidName := ParseBuildName(build); !isValidName {
		return nil, fmt.Errorf("%q is not the name of a build", build)
	}
	m := &Manifest{Format: Format, Version: Version, Build: build, BuiltAt: now.UTC().Truncate(time.Second),
		KindCounts: map[model.Kind]int64{}, RelCounts: map[model.Rel]int64{}, Hubs: []Hub{}, NodeFileRowCounts: []int64{}}
	if err := m.readSummary(ctx, store); err != nil {
		return nil, err
	}
	files, err := m.listFiles(ctx, store)
	if err == nil {
		err = m.writeIndex(ctx, store, files)
	}
	if err != nil {
		return nil, err
	}
	switch current, err := ReadManifest(ctx, store); {
	case err == nil && current.Build == build:
		m.PreviousBuild, m.RetiredBuild = current.PreviousBuild, current.RetiredBuild
	case err == nil:
		m.PreviousBuild, m.RetiredBuild = current.Build, current.PreviousBuild
	case !errors.Is(err, ErrNoLake):
		return nil, err
	}
	text, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	text = append(text, '\n')
	return m, store.Put(ctx, ManifestName, bytes.NewReader(text), int64(len(text)))
}

// listTableFiles returns the committed data files of a table, sorted by name.
func (m *Manifest) listTableFiles(ctx context.Context, store objectstore.Store, table string) ([]objectstore.Object, error) {
	directory := path.Join(BuildDirectory(m.Build), table)
	files, err := store.List(ctx, directory)
	slices.SortFunc(files, func(a, b objectstore.Object) int { return cmp.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(files, func(file objectstore.Object) bool {
		name := strings.TrimPrefix(file.Name, directory)
		return !strings.HasPrefix(path.Base(name), "part-") || strings.Contains(name, "/_") || strings.Contains(name, "/.")
	}), err
}

func (m *Manifest) readSummary(ctx context.Context, store objectstore.Store) error {
	files, err := m.listTableFiles(ctx, store, SummaryTable)
	if err != nil {
		return err
	}
	for _, file := range files {
		text, err := objectstore.ReadAll(ctx, store, file.Name)
		if err != nil {
			return err
		}
		for line := range bytes.Lines(text) {
			var c SummaryRow
			if err := json.Unmarshal(line, &c); err != nil {
				return fmt.Errorf("%s: %w", store.Locate(file.Name), err)
			}
			m.addSummaryRow(c)
		}
	}
	if m.PartitionCount < 1 {
		return fmt.Errorf("%s: the build has no summary, so Spark has not finished it", store.Locate(BuildDirectory(m.Build)))
	}
	slices.SortFunc(m.Hubs, func(a, b Hub) int {
		return cmp.Or(cmp.Compare(b.EdgeCount, a.EdgeCount), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Direction, b.Direction))
	})
	return nil
}

func (m *Manifest) addSummaryRow(c SummaryRow) {
	switch c.Category {
	case "partitions":
		m.PartitionCount = int(c.Count)
	case "kind":
		m.KindCounts[model.Kind(c.Name)], m.NodeCount = c.Count, m.NodeCount+c.Count
	case "rel":
		m.RelCounts[model.Rel(c.Name)], m.EdgeCount = c.Count, m.EdgeCount+c.Count
	case "unnamed":
		m.UnnamedNodeCount = c.Count
	case "hub":
		m.Hubs = append(m.Hubs, Hub{model.ID(c.Name), c.Direction, c.Count, c.ShardCount})
	}
}

// listFiles returns one file for each graph partition, followed by the node files. A partition without rows has an
// empty name.
func (m *Manifest) listFiles(ctx context.Context, store objectstore.Store) ([]objectstore.Object, error) {
	graph, err := m.listTableFiles(ctx, store, GraphTable)
	if err != nil {
		return nil, err
	}
	files := make([]objectstore.Object, m.PartitionCount)
	for _, file := range graph {
		var partition int
		if _, err := fmt.Sscanf(path.Base(path.Dir(file.Name)), "part=%d", &partition); err != nil || partition < 0 || partition >= m.PartitionCount || files[partition].Name != "" {
			return nil, fmt.Errorf("%s: unexpected file: the lake must have at most one file for each of its %d partitions", store.Locate(file.Name), m.PartitionCount)
		}
		files[partition] = file
	}
	nodes, err := m.listTableFiles(ctx, store, NodesTable)
	return append(files, nodes...), err
}

// writeIndex writes the index of files. It uses a temporary file, because the index of a large lake is gigabytes.
func (m *Manifest) writeIndex(ctx context.Context, store objectstore.Store, files []objectstore.Object) (err error) {
	tempFile, err := os.CreateTemp("", "riffle-lake-index")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tempFile.Close(), os.Remove(tempFile.Name())) }()
	var graphRows int64
	for batch := range slices.Chunk(files, 16) {
		indexes, start := make([]*fileIndex, len(batch)), len(m.IndexBlockSizes)
		if err := runParallel(ctx, len(batch), func(ctx context.Context, i int) (err error) {
			indexes[i], err = m.indexFile(ctx, store, batch[i], start+i < m.PartitionCount)
			return err
		}); err != nil {
			return err
		}
		for _, index := range indexes {
			if len(m.IndexBlockSizes) < m.PartitionCount {
				graphRows += index.countRows()
			} else {
				m.NodeFileRowCounts = append(m.NodeFileRowCounts, index.countRows())
			}
			block := index.encode()
			block = binary.LittleEndian.AppendUint32(block, computeBlockChecksum(block, m.Build, len(m.IndexBlockSizes), m.PartitionCount))
			m.IndexBlockSizes, m.TotalBytes = append(m.IndexBlockSizes, int64(len(block))), m.TotalBytes+index.size
			if _, err := tempFile.Write(block); err != nil {
				return err
			}
		}
	}
	if graphRows != m.NodeCount+2*m.EdgeCount || !m.isValid() {
		return fmt.Errorf("%s: files are missing or changed: they do not hold the %d nodes and %d edges that Spark counted", store.Locate(BuildDirectory(m.Build)), m.NodeCount, m.EdgeCount)
	}
	return objectstore.PutFile(ctx, store, path.Join(BuildDirectory(m.Build), indexName), tempFile.Name())
}

func (m *Manifest) indexFile(ctx context.Context, store objectstore.Store, file objectstore.Object, isSorted bool) (*fileIndex, error) {
	if file.Name == "" {
		return new(fileIndex), nil
	}
	index, err := readFooter(ctx, store, file)
	if err != nil {
		return nil, err
	}
	index.name = strings.TrimPrefix(file.Name, BuildDirectory(m.Build)+"/")
	if isSorted {
		if err := index.normalizeBounds(); err != nil {
			return nil, fmt.Errorf("%s: %w", store.Locate(file.Name), err)
		}
	}
	return index, nil
}
