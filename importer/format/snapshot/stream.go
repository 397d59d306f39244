package snapshot

import (
	"context"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// ReadStream reads a snapshot of any size without retaining it. It calls newSink once for each goroutine. An edge without a
// weight has weight 1.
func ReadStream(ctx context.Context, file *importer.File, newSink func() model.RecordSink) error {
	if line, hint := diagnoseLayout(file); hint != "" {
		return file.Errorf(line, "%s", hint)
	}
	lines, err := file.OpenLines()
	if err != nil {
		return err
	}
	defer lines.Close()
	var h snapshotHeader
	if err := lines.ReadFirst(func(line []byte, _ int) (err error) { h, err = parseHeader(line); return err }); err != nil {
		return err
	}
	_, infos, err := h.resolveSources(file, new(importer.Env))
	if err != nil {
		return file.Errorf(1, "%w", err)
	}
	var readers []*recordReader
	err = lines.ForEach(ctx, func() importer.LineHandler {
		r := newRecordReader(file, infos)
		r.streamSink, r.defaultWeight = newSink(), 1
		readers = append(readers, r)
		return func(line []byte, number int) error {
			r.notes = r.notes[:0]
			clear(r.stateChunks)
			return r.readRecord(line, number)
		}
	})
	if err == nil && h.HasTrailer {
		err = checkEndRecord(file, readers)
	}
	return err
}

// MarshalNode returns the JSON of n's snapshot record, without "type" and "id".
func MarshalNode(n *model.Node) ([]byte, error) {
	encoder := recordEncoder{buffer: append(make([]byte, 0, 512), '{')}
	encoder.appendSourcePriority(n)
	encoder.appendNodeFields(n)
	return append(encoder.buffer, '}'), encoder.err
}

// ParseNode is the inverse of MarshalNode.
func ParseNode(id model.ID, text string) (model.Node, error) {
	n := model.Node{ID: id}
	value, err := fastjson.Parse(text)
	if err != nil {
		return n, importer.WrapJSONError(err)
	}
	record, err := value.Object()
	if err == nil {
		err = decodeNode(record, &n)
	}
	return n, err
}
