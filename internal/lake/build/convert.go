package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"riffle/importer"
	"riffle/importer/format/edgelist"
	"riffle/importer/format/propgraph"
	"riffle/importer/format/snapshot"
	"riffle/model"
)

// inputConverter reads inputs with riffle's own importers, and writes their records as Parquet for Spark.
type inputConverter struct {
	outputDirectory string
	settings        propgraph.Settings
	sinks           []*parquetSink
}

// SkipSummary counts the records of a valid input that the lake omits for one reason.
type SkipSummary struct {
	Reason        string `json:"reason"`
	FirstLocation string `json:"first"` // the location of one such record
	Count         int64  `json:"count"`
}

func (c *inputConverter) readInput(ctx context.Context, in *buildInput) error {
	for i := range in.files {
		if err := c.readFile(ctx, in, &in.files[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *inputConverter) readFile(ctx context.Context, in *buildInput, file *inputFile) error {
	content, err := in.openAsText(ctx, file)
	if err != nil {
		return err
	}
	defer content.Close()
	f := importer.NewStream(in.store.Locate(file.Name), content)
	f.Size = file.Size
	if err := f.ReadHead(); err != nil {
		return err
	}
	usedSinkCount := 0
	nextSink := func() model.RecordSink {
		usedSinkCount++
		if usedSinkCount > len(c.sinks) {
			c.sinks = append(c.sinks, newParquetSink(c.outputDirectory, len(c.sinks)))
		}
		c.sinks[usedSinkCount-1].acceptsOnlyNodes = in.isNodeList
		return c.sinks[usedSinkCount-1]
	}
	switch {
	case snapshot.Format.Recognize(f):
		return snapshot.ReadStream(ctx, f, nextSink)
	case in.isNodeList:
		return readNodeList(ctx, f, c.settings, nextSink())
	}
	return edgelist.StreamEdges(ctx, f, c.settings, nextSink())
}

// openAsText opens file for reading, and converts it to CSV if it is Parquet.
func (in *buildInput) openAsText(ctx context.Context, file *inputFile) (io.ReadCloser, error) {
	if !file.isParquet {
		return in.store.Get(ctx, file.Name)
	}
	columnIndexes, err := in.selectColumns(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.store.Locate(file.Name), err)
	}
	r, w := io.Pipe()
	go func() { w.CloseWithError(in.writeCSV(ctx, file, columnIndexes, w)) }()
	return r, nil
}

// closeSinks closes the output files, and returns their edge and node counts and the skipped records.
func (c *inputConverter) closeSinks() (edgeCount, nodeCount int64, skipped []SkipSummary, err error) {
	for _, s := range c.sinks {
		s.flushNodes()
		err = cmp.Or(err, errors.Join(s.err, s.edges.close(), s.nodes.close()))
		edgeCount, nodeCount = edgeCount+s.edges.rowCount, nodeCount+s.nodes.rowCount
		for _, skip := range s.skipSummaries {
			skipped = mergeSkip(skipped, skip)
		}
	}
	return edgeCount, nodeCount, skipped, err
}

func mergeSkip(totals []SkipSummary, skip SkipSummary) []SkipSummary {
	if i := slices.IndexFunc(totals, func(s SkipSummary) bool { return s.Reason == skip.Reason }); i >= 0 {
		totals[i].Count += skip.Count
		return totals
	}
	return append(totals, skip)
}
