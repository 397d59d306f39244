package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// recordReader decodes lines into the builders of one goroutine. It allocates nothing for a typical line: strings point into
// the parser's buffer, and the builder copies them.
type recordReader struct {
	file          *importer.File
	sourceIndexes map[string]int // nil for a snapshot of one source
	builders      []model.Builder
	stateChunks   [][]stateChunk
	notes         []model.Note
	hasEndRecord  bool
	lastLine      int

	streamSink    model.RecordSink // if set, receives the records instead of the builders
	defaultWeight float64          // for an edge without a "weight"

	parser   fastjson.Parser
	node     model.Node
	edge     model.Edge
	dayCache map[string]model.Day
}

func newRecordReader(file *importer.File, infos []model.SourceInfo) *recordReader {
	r := &recordReader{file: file, builders: make([]model.Builder, len(infos)), stateChunks: make([][]stateChunk, len(infos)), dayCache: map[string]model.Day{}}
	if len(infos) > 1 {
		r.sourceIndexes = map[string]int{}
		for i, info := range infos {
			r.sourceIndexes[info.Name] = i
		}
	}
	return r
}

func (r *recordReader) readRecord(line []byte, number int) error {
	r.lastLine = number
	value, err := r.parser.ParseBytes(line)
	if err != nil {
		return importer.WrapJSONError(err)
	}
	record, err := value.Object()
	if err != nil {
		return errors.New(`expected a JSON object, such as {"type":"node","id":"table:orders"}`)
	}
	source := 0
	if r.sourceIndexes != nil && record.Get("source") != nil {
		name, known := string(value.GetStringBytes("source")), false
		source, known = r.sourceIndexes[name]
		if !known {
			return fmt.Errorf("the source %q is not listed in the header", name)
		}
	}
	sink := r.streamSink
	if sink == nil {
		sink = &r.builders[source]
	}

	kind := normalizeKeyword(viewString(value.GetStringBytes("type")))
	if kind == "note" && record.Get("action") != nil {
		return r.readNote(line)
	}
	switch kind {
	case "edge":
		return r.readEdge(record, sink, number)
	case "node":
		return r.readNode(record, sink)
	case "skip":
		var skip model.Skip
		err = json.Unmarshal(line, &skip)
		sink.AddSkip(skip)
	case "state":
		var chunk stateChunk
		err = json.Unmarshal(line, &chunk)
		r.stateChunks[source] = append(r.stateChunks[source], chunk)
	case "end":
		r.hasEndRecord = true
	case "snapshot":
		return errors.New("a second header; import each snapshot as a file of its own")
	case "":
		return errors.New(`the record has no "type"`)
	default:
		sink.AddSkip(model.Skip{Location: r.file.FormatLocation(number), Reason: "unknown type of record", Text: kind})
	}
	return err
}

// forEachField calls visit for each field that is not null, and prefixes the first error with the field's key.
func forEachField(record *fastjson.Object, visit func(key string, value *fastjson.Value) error) (err error) {
	record.Visit(func(key []byte, value *fastjson.Value) {
		if err != nil || value.Type() == fastjson.TypeNull {
			return
		}
		err = visit(viewString(key), value)
		if err != nil {
			err = fmt.Errorf("%q: %w", key, err)
		}
	})
	return err
}

func (r *recordReader) readNode(record *fastjson.Object, sink model.RecordSink) error {
	n := &r.node
	*n = model.Node{Tags: n.Tags[:0], Aliases: n.Aliases[:0], Props: n.Props[:0], Columns: n.Columns[:0]}
	err := decodeNode(record, n)
	if err == nil && n.ID == "" {
		err = errors.New(`the node has no "id"`)
	}
	if err == nil {
		sink.AddNode(n)
	}
	return err
}

func decodeNode(record *fastjson.Object, n *model.Node) error {
	return forEachField(record, func(key string, v *fastjson.Value) (err error) {
		switch key {
		case "id":
			n.ID, err = decodeID(v)
		case "name":
			n.Name, err = decodeText(v)
		case "description":
			n.Description, err = decodeText(v)
		case "created":
			n.CreatedAt, err = decodeTime(v)
		case "updated":
			n.UpdatedAt, err = decodeTime(v)
		case "tags":
			n.Tags, err = appendDecoded(n.Tags, v, decodeText)
		case "aliases":
			n.Aliases, err = appendDecoded(n.Aliases, v, decodeText)
		case "same_as":
			n.SameAs, err = appendDecoded(n.SameAs, v, decodeID)
			n.SameAs = slices.DeleteFunc(n.SameAs, func(id model.ID) bool { return id == "" })
		case "columns":
			n.Columns, err = appendDecoded(n.Columns, v, decodeColumn)
		case "props":
			n.Props, err = appendProps(n.Props, v)
		case "place":
			n.Location, err = decodeLocation(v)
		case "claim":
			n.Priority, err = decodePriority(v)
		case "part":
			n.Part, err = decodeText(v)
		case "details":
			err = json.Unmarshal(v.MarshalTo(nil), &n.Details)
		}
		return err
	})
}

func (r *recordReader) readEdge(record *fastjson.Object, sink model.RecordSink, line int) error {
	e := &r.edge
	*e = model.Edge{Columns: e.Columns[:0], IndirectColumns: e.IndirectColumns[:0], Weight: r.defaultWeight}
	usage := model.Usage{Count: 1}
	var rel, op string
	err := forEachField(record, func(key string, v *fastjson.Value) (err error) {
		switch key {
		case "from":
			e.From, err = decodeID(v)
		case "rel":
			rel, err = decodeText(v)
		case "to":
			e.To, err = decodeID(v)
		case "day":
			usage.Day, err = r.decodeDay(v)
		case "count":
			usage.Count, err = decodeCount(v)
		case "column":
			usage.Column, err = decodeText(v)
		case "op":
			op, err = decodeText(v)
		case "via":
			e.Via, err = decodeID(v)
		case "columns":
			e.Columns, err = appendDecoded(e.Columns, v, decodeColumnPair)
		case "indirect":
			e.IndirectColumns, err = appendDecoded(e.IndirectColumns, v, decodeIndirectPair)
		case "columns_complete":
			e.HasCompleteColumns, err = v.Bool()
		case "undeclared":
			e.IsUndeclared, err = v.Bool()
		case "weight":
			e.Weight, err = decodeNumber(v)
		}
		return err
	})
	e.Rel = model.Rel(normalizeKeyword(rel))
	switch {
	case err != nil:
		return err
	case e.Rel == "":
		return errors.New(`the edge has no "rel"`)
	case e.To == "":
		return errors.New(`the edge has no "to"`)
	case e.Rel == model.RelConsumed:
		usage.User, usage.Resource = e.From, e.To
		sink.AddUsage(usage)
		return nil
	case e.From == "":
		return errors.New(`the edge has no "from"`)
	}
	if op != "" {
		var known bool
		e.Op, known = model.ParseOp(normalizeKeyword(op))
		if !known {
			sink.AddSkip(model.Skip{Location: r.file.FormatLocation(line), Reason: "unknown op on an edge, which was kept without it", Text: op})
		}
	}
	sink.AddEdge(e)
	return nil
}

func (r *recordReader) decodeDay(v *fastjson.Value) (model.Day, error) {
	text, err := decodeText(v)
	if day, seen := r.dayCache[text]; seen || err != nil || text == "" {
		return day, err
	}
	t, err := importer.ParseTime(text)
	if err == nil && len(text) <= len("2006-01-02") {
		r.dayCache[strings.Clone(text)] = model.DayOf(t)
	}
	return model.DayOf(t), err
}

func decodeCount(v *fastjson.Value) (uint64, error) {
	count, err := decodeNumber(v)
	if err != nil || count < 0 || count > model.MaxUsageCount || count != math.Trunc(count) {
		return 0, fmt.Errorf("%s is not a whole number from 0 to %.0f", v, float64(model.MaxUsageCount))
	}
	return uint64(count), nil
}
