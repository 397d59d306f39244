package build

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"

	"riffle/importer/format/snapshot"
	"riffle/model"
	"riffle/model/redact"
)

type edgeRow struct {
	Source string  `parquet:"source,plain"`
	Target string  `parquet:"target,plain"`
	Rel    string  `parquet:"rel,dict"`
	Weight float64 `parquet:"weight"`
}

type nodeRow struct {
	ID       string `parquet:"id,plain"`
	Metadata string `parquet:"metadata,plain"`
}

// parquetSink writes the records of one goroutine to Parquet files.
type parquetSink struct {
	edges            rowWriter[edgeRow]
	nodes            rowWriter[nodeRow]
	acceptsOnlyNodes bool
	skipSummaries    []SkipSummary
	err              error

	builder          model.Builder // redacts secrets from nodes, as in any import
	pendingNodeCount int
}

func (s *parquetSink) AddEdge(e *model.Edge) {
	if !s.acceptsOnlyNodes {
		s.edges.addRow(edgeRow{sanitizeText(string(e.From)), sanitizeText(string(e.To)), sanitizeText(string(e.Rel)), e.Weight})
	}
}

// AddUsage adds an edge from the user to the resource. It ignores column usage, which duplicates the usage of the
// table.
func (s *parquetSink) AddUsage(u model.Usage) {
	if u.Column == "" && u.Count > 0 {
		s.AddEdge(&model.Edge{From: cmp.Or(u.User, model.AnonymousUser), Rel: model.RelConsumed, To: u.Resource, Weight: float64(u.Count)})
	}
}

func (s *parquetSink) AddSkip(skip model.Skip) {
	s.skipSummaries = mergeSkip(s.skipSummaries, SkipSummary{redact.Text(skip.Reason), redact.URLs(skip.Location), 1})
}

func (s *parquetSink) AddNode(n *model.Node) {
	const batchSize = 4096
	s.builder.AddNode(n)
	s.pendingNodeCount++
	if s.pendingNodeCount == batchSize {
		s.flushNodes()
	}
}

func (s *parquetSink) flushNodes() {
	source, err := model.Finalize(model.SourceInfo{Name: "lake"}, &s.builder)
	for i := 0; err == nil && i < source.IDs.Len(); i++ {
		for _, n := range source.DecodeStatements(uint32(i)) {
			if n.Details != nil {
				n.Profile = nil // exports omit them too
			}
			text, marshalErr := snapshot.MarshalNode(&n)
			s.nodes.addRow(nodeRow{sanitizeText(string(n.ID)), string(text)})
			s.err = cmp.Or(s.err, marshalErr)
		}
	}
	s.builder, s.pendingNodeCount, s.err = model.Builder{}, 0, cmp.Or(s.err, err)
}

func newParquetSink(directory string, number int) *parquetSink {
	s, name := new(parquetSink), fmt.Sprintf("part-%05d.parquet", number)
	s.edges.path, s.nodes.path = filepath.Join(directory, "edges", name), filepath.Join(directory, "nodes", name)
	return s
}

func sanitizeText(text string) string {
	return strings.Clone(strings.ToValidUTF8(redact.URLs(text), "\ufffd"))
}

// rowWriter writes a Parquet file, which it creates only if there is a row. It keeps its first error.
type rowWriter[T any] struct {
	path     string
	rowCount int64
	batch    []T
	file     *os.File
	writer   *parquet.GenericWriter[T]
	err      error
}

func (w *rowWriter[T]) addRow(row T) {
	w.batch, w.rowCount = append(w.batch, row), w.rowCount+1
	if len(w.batch) == 1024 {
		w.flush()
	}
}

func (w *rowWriter[T]) flush() {
	if w.file == nil && w.err == nil {
		w.err = os.MkdirAll(filepath.Dir(w.path), 0o777)
		if w.err == nil {
			w.file, w.err = os.Create(w.path)
			w.writer = parquet.NewGenericWriter[T](w.file, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<18))
		}
	}
	if w.err == nil {
		_, w.err = w.writer.Write(w.batch)
	}
	w.batch = w.batch[:0]
}

func (w *rowWriter[T]) close() error {
	if w.rowCount == 0 {
		return nil
	}
	w.flush()
	if w.file == nil {
		return w.err
	}
	return errors.Join(w.err, w.writer.Close(), w.file.Close())
}
