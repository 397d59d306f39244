package edgelist

import (
	"context"
	"errors"

	"riffle/importer"
	"riffle/importer/format/propgraph"
	"riffle/model"
)

// StreamEdges reads an edge list of any size into sink, without buffering it. The default weight is 1, and a row with a
// missing endpoint is an error.
func StreamEdges(ctx context.Context, f *importer.File, settings propgraph.Settings, sink model.RecordSink) error {
	if _, _, found := findHeader(f); !found {
		return f.Errorf(1, "this is neither Parquet, a snapshot, nor CSV with a header like source,target")
	}
	return (&edgeReader{mapping: propgraph.NewMapping(settings), sink: sink, isStreaming: true}).readFile(ctx, f)
}

func (r *edgeReader) validateStreamedRow() error {
	const maxTrackedNodes = 1 << 12
	if len(r.addedNodes) > maxTrackedNodes {
		clear(r.addedNodes)
	}
	for _, endpoint := range [...]int{fromColumn, toColumn} {
		if r.CellText(endpoint) == "" {
			return r.WrapCellError(endpoint, errors.New("the cell is empty; an edge needs both endpoints"))
		}
	}
	return nil
}

// ColumnPositions holds the index of each edge list column, or -1 for a missing one.
type ColumnPositions struct {
	From, To, Rel, Weight int
	OtherColumns          []int // other columns that affect the endpoints or usage
	IsPlain               bool  // the columns mean the same as under the header source,target,rel
}

// FindColumns locates the edge list columns in the header row cells.
func FindColumns(cells []string) (ColumnPositions, bool) {
	h := matchHeadingPair(cells)
	if h == (headingPair{}) {
		return ColumnPositions{}, false
	}
	positions := h.buildLayout().FindPositions(cells)
	c := ColumnPositions{From: positions[fromColumn], To: positions[toColumn], Rel: positions[relColumn], Weight: positions[weightColumn],
		IsPlain: !h.hasFlowDirection || positions[relColumn] < 0}
	for i, position := range positions {
		if position >= 0 && i != fromColumn && i != toColumn && i != relColumn && i != weightColumn {
			c.OtherColumns, c.IsPlain = append(c.OtherColumns, position), c.IsPlain && i > weightColumn
		}
	}
	return c, true
}
