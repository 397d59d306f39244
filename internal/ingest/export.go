package ingest

import (
	"context"
	"io"

	"riffle/importer/format/snapshot"
	"riffle/internal/catalog"
)

// ExportSnapshot writes a snapshot of the sources in names, which any store can import. If names is empty, it writes all
// sources, notes and page views.
func ExportSnapshot(ctx context.Context, c *catalog.Catalog, out io.Writer, names ...string) error {
	return ExportWithValues(ctx, c, out, snapshot.DropValues, names...)
}

// ExportWithValues is ExportSnapshot with the column distributions and row samples that filter keeps.
func ExportWithValues(ctx context.Context, c *catalog.Catalog, out io.Writer, filter snapshot.ValueFilter, names ...string) error {
	sources, err := catalog.SelectSources(c, names)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		return snapshot.Write(ctx, out, filter, sources)
	}
	set := collectNotes(c)
	return snapshot.Write(ctx, out, filter, sources, append(set.notes, set.views...)...)
}
