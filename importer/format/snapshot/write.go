package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"time"

	"riffle/model"
	"riffle/model/parallel"
)

// recordWriter writes one record per line. It keeps its first error, so that callers check only once.
type recordWriter struct {
	recordEncoder
	out          io.Writer
	sourceName   string // written in each record if the snapshot has several sources
	filterValues ValueFilter
	dayTexts     map[model.Day]string
}

func newRecordWriter(out io.Writer, sourceName string, filterValues ValueFilter) *recordWriter {
	return &recordWriter{out: out, sourceName: sourceName, filterValues: filterValues, dayTexts: map[model.Day]string{model.UndatedDay: ""}}
}

// writeRecord encodes a record by reflection.
func (w *recordWriter) writeRecord(record any) {
	w.appendValue(record, recordOptions)
	w.flushLine()
}

// startRecord opens a record, to which the caller appends fields before it calls finishRecord.
func (w *recordWriter) startRecord(recordType string) {
	w.buffer = append(append(append(w.buffer, `{"type":"`...), recordType...), '"')
	w.appendOptionalString("source", w.sourceName)
}

func (w *recordWriter) finishRecord() {
	w.appendByte('}')
	w.flushLine()
}

func (w *recordWriter) flushLine() {
	w.appendByte('\n')
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
}

// ValueFilter returns the part of a table's data profile to export. It is called concurrently.
type ValueFilter func(model.ID, *model.DataProfile) *model.DataProfile

// DropValues is the ValueFilter that exports no data profile.
func DropValues(model.ID, *model.DataProfile) *model.DataProfile { return nil }

// Write writes sources and notes as one snapshot, which restores each of them when imported. filterValues selects what to
// include of each table's data profile.
func Write(ctx context.Context, out io.Writer, filterValues ValueFilter, sources []*model.Source, notes ...model.Note) error {
	buffer := bufio.NewWriterSize(out, 256<<10)
	w := newRecordWriter(buffer, "", filterValues)
	w.writeRecord(newHeader(sources))
	for _, source := range sources {
		if len(sources) > 1 {
			w.sourceName = source.Name
		}
		err := parallel.WriteChunks(buffer, source.IDs.Len(), func(text *bytes.Buffer, lo, hi uint32) error {
			part := newRecordWriter(text, w.sourceName, filterValues)
			for localID := lo; localID < hi; localID++ {
				part.writeNodeRecords(source, localID)
			}
			return cmp.Or(part.err, ctx.Err())
		})
		if err != nil {
			return err
		}
		w.writeSkipsAndState(source)
	}
	for i := range notes {
		w.writeRecord(noteRecord{"note", &notes[i]})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	w.writeRecord(map[string]string{"type": "end"})
	if w.err != nil {
		return w.err
	}
	return buffer.Flush()
}

func newHeader(sources []*model.Source) snapshotHeader {
	h := snapshotHeader{Type: "snapshot", Version: json.Number(strconv.Itoa(Version)), Source: "export", HasTrailer: true}
	var newest time.Time
	for _, source := range sources {
		h.Sources = append(h.Sources, source.SourceInfo)
		if source.SnapshotTime.After(newest) {
			newest, h.SnapshotTime = source.SnapshotTime, source.SnapshotTime.Format(time.RFC3339Nano)
		}
	}
	if len(sources) == 1 {
		h.Source = sources[0].Name
	}
	return h
}

// writeNodeRecords writes the statements, outgoing edges and usage of the node at localID.
func (w *recordWriter) writeNodeRecords(source *model.Source, localID uint32) {
	for _, n := range source.DecodeStatements(localID) {
		if n.Details != nil && n.Profile != nil {
			n.Profile = w.filterValues(n.ID, n.Profile)
		}
		w.startRecord("node")
		w.appendSourcePriority(&n)
		w.appendKey("id").appendString(string(n.ID))
		w.appendNodeFields(&n)
		w.finishRecord()
	}
	for _, row := range source.Edges.Row(localID) {
		w.startRecord("edge")
		w.appendEdgeFields(source.DecodeEdge(localID, row))
		w.finishRecord()
	}
	for _, row := range source.Usage.Row(localID) {
		usage := source.DecodeUsage(localID, row)
		day, isCached := w.dayTexts[usage.Day]
		if !isCached {
			day = usage.Day.String()
			w.dayTexts[usage.Day] = day
		}
		w.startRecord("edge")
		w.appendUsageFields(usage, day)
		w.finishRecord()
	}
}

func (w *recordWriter) writeSkipsAndState(source *model.Source) {
	type recordPrefix struct {
		Type   string `json:"type"`
		Source string `json:"source,omitempty"`
	}
	for skip := range source.DecodeSkips() {
		w.writeRecord(struct {
			recordPrefix
			model.Skip
		}{recordPrefix{"skip", w.sourceName}, skip})
	}
	offset := 0
	for data := range slices.Chunk(source.State.All(), 1<<20) {
		w.writeRecord(struct {
			recordPrefix
			stateChunk
		}{recordPrefix{"state", w.sourceName}, stateChunk{offset, data}})
		offset += len(data)
	}
}
