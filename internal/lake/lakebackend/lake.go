package lakebackend

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/model"
)

// Lake is an open lake: a graph that is too large to copy, and is read on demand.
type Lake struct {
	NodeCount, EdgeCount int
	BuiltAt              time.Time
	KindCounts           []catalog.KindCount

	reader          *lake.Lake
	nonLineageRels  []model.Rel // its relations other than lineage
	hasNodeMetadata bool        // some node's summary cannot be derived from its ID alone
	rowsRead        atomic.Int64
}

// Options configures how a lake is read.
type Options struct {
	NodeBudget int // the maximum number of nodes that a traversal may reach; DefaultBudget if zero
	Getenv     func(string) string
}

func wrapLakeError(err error) error { return fmt.Errorf("%w: %w", catalog.ErrLake, err) }

// Open reads the manifest of the lake at url, and returns a catalog with no nodes loaded.
func Open(ctx context.Context, url string, options Options) (*catalog.Catalog, error) {
	reader, err := lake.Open(ctx, url, options.Getenv)
	if err != nil {
		return nil, err
	}
	return NewCatalog(reader, cmp.Or(options.NodeBudget, DefaultBudget))
}

// NewCatalog returns a catalog of reader with no nodes loaded. budget is as in Options, but has no default.
func NewCatalog(reader *lake.Lake, budget int) (*catalog.Catalog, error) {
	manifest := &reader.Manifest
	l := &Lake{NodeCount: int(manifest.NodeCount), EdgeCount: int(manifest.EdgeCount), BuiltAt: manifest.BuiltAt, reader: reader, hasNodeMetadata: manifest.UnnamedNodeCount < manifest.NodeCount}
	for _, kind := range slices.Sorted(maps.Keys(manifest.KindCounts)) {
		l.KindCounts = append(l.KindCounts, catalog.KindCount{Kind: kind, Count: int(manifest.KindCounts[kind])})
	}
	slices.SortStableFunc(l.KindCounts, func(a, b catalog.KindCount) int { return b.Count - a.Count })
	l.nonLineageRels = slices.DeleteFunc(slices.Sorted(maps.Keys(manifest.RelCounts)), func(rel model.Rel) bool { return rel == model.RelFeeds })
	return newSubgraphCache(l, budget).buildCatalog()
}

// Name returns the lake's URL if isLocalUser, and otherwise only its last path element.
func (l *Lake) Name(isLocalUser bool) string {
	if isLocalUser {
		return l.reader.URL()
	}
	return path.Base(filepath.ToSlash(l.reader.URL()))
}

// RowsRead returns the number of node and edge rows read so far, by all catalogs of the lake.
func (l *Lake) RowsRead() int64 { return l.rowsRead.Load() }

// HasLineage reports whether the lake has any feeds edge.
func (l *Lake) HasLineage() bool { return l.reader.Manifest.RelCounts[model.RelFeeds] > 0 }

func (l *Lake) listRels() []model.Rel {
	return append([]model.Rel{model.RelFeeds}, l.nonLineageRels...)
}

// SourceInfo returns the metadata of the single source in each of the lake's catalogs.
func (l *Lake) SourceInfo() model.SourceInfo {
	return model.SourceInfo{Name: "lake " + l.Name(false), Format: "lake", SnapshotTime: l.BuiltAt, ImportedAt: l.BuiltAt}
}

func (l *Lake) newEdgeQuery(id model.ID, d model.Direction, rel model.Rel, limit int) lake.EdgeQuery {
	if len(l.nonLineageRels) == 0 {
		rel = "" // lets the reader verify the edge count against the node's degree
	}
	return lake.EdgeQuery{ID: id, Direction: toLakeDirection(d), Rel: rel, Limit: limit}
}

func toLakeDirection(d model.Direction) lake.Direction {
	return [...]lake.Direction{model.Downstream: lake.Outgoing, model.Upstream: lake.Incoming}[d]
}

// readPages reads a page for each of queries, in parallel. The page of a node that the lake lacks has a nil Node.
func (l *Lake) readPages(ctx context.Context, queries []lake.EdgeQuery) ([]lake.EdgePage, error) {
	pages, err := l.reader.ReadFrontier(ctx, queries)
	if err != nil {
		return nil, wrapLakeError(err)
	}
	for _, page := range pages {
		l.rowsRead.Add(int64(1 + len(page.Edges)))
	}
	return pages, nil
}

// readNodes reads the rows of ids. Each ID comes from an edge, so a missing row is corruption.
func (l *Lake) readNodes(ctx context.Context, ids []model.ID) ([]*lake.Node, error) {
	found, err := l.reader.ReadNodes(ctx, ids)
	if err != nil {
		return nil, wrapLakeError(err)
	} else if i := slices.Index(found, nil); i >= 0 {
		return nil, l.newMissingNodeError(ids[i])
	}
	l.rowsRead.Add(int64(len(ids)))
	return found, nil
}

func (l *Lake) newMissingNodeError(id model.ID) error {
	return wrapLakeError(fmt.Errorf("%s is corrupt: it has an edge of %s, but no row for that node", l.reader.URL(), id))
}

// countNodes returns the number of nodes of kinds, or of all nodes if kinds is empty.
func (l *Lake) countNodes(kinds []model.Kind) (count int) {
	for _, k := range l.KindCounts {
		if len(kinds) == 0 || slices.Contains(kinds, k.Kind) {
			count += k.Count
		}
	}
	return count
}
