package diagramscreen

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/screen"
)

// ExportSlice writes the neighborhood of the target refs to a new file in the working directory. The depth is that of
// the current diagram, or else DefaultDepth.
func ExportSlice(host screen.Host) {
	if !host.Config().IsLocal {
		host.ShowWarning("A slice is a file, so it cannot be written over SSH.")
		return
	}
	refs := host.ListTargetRefs()
	texts := host.Catalog().FormatRefTexts(refs...)
	scope, now := catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: DefaultDepth}, host.Now()
	if d, ok := host.CurrentScreen().(*diagramScreen); ok {
		scope.MaxDepth, scope.FollowsAnyRelation = d.depth, d.isUndirected && host.Catalog().IsPartial()
	}
	name := nodeview.FormatShortName(new(host.Catalog().BuildSummary(refs[0].Node)))
	host.ShowStatus("Writing a slice…")
	host.StartLoadJob("Writing a slice", func(ctx context.Context, c *catalog.Catalog) func() {
		var path string
		slice, err := subgraph.ExtractSlice(ctx, c, subgraph.SliceRequest{Refs: texts, TraversalScope: scope}, now)
		if err == nil {
			path, err = writeSlice(ctx, slice, name)
		}
		if err != nil {
			return func() { host.ShowWarning("No slice was written: %v", err) }
		}
		return func() {
			extentText := "to depth " + strconv.Itoa(scope.MaxDepth)
			if slice.IsTruncated {
				extentText = "not all: it stopped at the budget"
			}
			host.ShowPathStatus("Wrote "+textformat.FormatQuantity(slice.Len(), "node")+", "+extentText+", to ", path)
		}
	})
}

// writeSlice writes slice to a new file whose name is derived from name, and returns its absolute path.
func writeSlice(ctx context.Context, slice *subgraph.Slice, name string) (string, error) {
	const maxNameLength = 40
	words := strings.FieldsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	file, err := screen.CreateNumberedFile("slice-"+string(sliceutil.Head([]rune(strings.Join(words, "-")), maxNameLength)), ".jsonl")
	if err != nil {
		return "", err
	}
	if err := errors.Join(ingest.ExportSnapshot(ctx, slice.Catalog, file), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return filepath.Abs(file.Name())
}
