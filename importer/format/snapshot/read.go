// Package snapshot reads and writes riffle's own format: JSON Lines, described in docs/reference/formats/snapshot.md.
package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
	"riffle/model/flatdata"
)

// Version is the version of the format that this package reads and writes.
const Version = 1

// Format reads snapshots.
var Format = importer.Format{Name: "snapshot", Recognize: recognizeFile, Read: readSnapshot}

// snapshotHeader is a snapshot's first line.
type snapshotHeader struct {
	Type         string             `json:"type"`
	Version      json.Number        `json:"version"`
	Source       string             `json:"source,omitempty"`
	SnapshotTime string             `json:"taken,omitempty"`
	Sources      []model.SourceInfo `json:"sources,omitempty"` // set in an export, where each record names its source
	HasTrailer   bool               `json:"trailer,omitempty"` // the last line is an end record, so truncation is detectable
}

func parseHeader(line []byte) (snapshotHeader, error) {
	var h snapshotHeader
	record, err := fastjson.ParseBytes(line)
	if err != nil && bytes.Contains(line, []byte("}\r{")) {
		return h, errors.New("its lines end in a lone carriage return; save it with LF or CRLF")
	} else if err != nil {
		return h, importer.WrapJSONError(err)
	}
	if !strings.EqualFold(string(record.GetStringBytes("type")), "snapshot") {
		return h, fmt.Errorf(`the snapshot has no header; its first line must be {"type":"snapshot","version":%d}`, Version)
	}
	if version := record.Get("version"); version != nil {
		if number, err := decodeNumber(version); err != nil || number != Version {
			return h, fmt.Errorf("this is a snapshot of version %s; this riffle reads version %d", version, Version)
		}
	}
	if err := json.Unmarshal(line, &h); err != nil {
		return h, fmt.Errorf("in the header: %w", err)
	}
	return h, nil
}

// resolveSources returns the SourceInfo of the snapshot as a single source, and that of each source that its records belong
// to.
func (h snapshotHeader) resolveSources(f *importer.File, env *importer.Env) (combined model.SourceInfo, parts []model.SourceInfo, err error) {
	combined = model.SourceInfo{Name: env.ResolveSourceName(h.Source, f.AbsPath), Path: f.AbsPath}
	if h.SnapshotTime != "" {
		combined.SnapshotTime, err = importer.ParseTime(h.SnapshotTime)
		if err != nil {
			return combined, nil, fmt.Errorf(`"taken": %w`, err)
		}
	}
	if len(h.Sources) == 0 {
		return combined, []model.SourceInfo{combined}, nil
	}
	if len(h.Sources) > model.MaxSources {
		return combined, nil, fmt.Errorf("%d sources; the limit is %d", len(h.Sources), model.MaxSources)
	}
	usedNames := map[string]bool{"": true}
	for _, source := range h.Sources {
		if usedNames[source.Name] {
			return combined, nil, errors.New(`each of the header's "sources" needs a unique, non-empty "name"`)
		}
		usedNames[source.Name] = true
	}
	return combined, h.Sources, nil
}

func readSnapshot(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	file := batch[0]
	if line, hint := diagnoseLayout(file); hint != "" {
		return nil, file.Errorf(line, "%s", hint)
	}
	lines, err := file.OpenLines()
	if err != nil {
		return nil, err
	}
	defer lines.Close()

	var h snapshotHeader
	var combined model.SourceInfo
	var infos []model.SourceInfo
	var sources []*model.Source
	err = lines.ReadFirst(func(line []byte, _ int) (err error) {
		h, err = parseHeader(line)
		if err == nil {
			combined, infos, err = h.resolveSources(file, env)
		}
		return err
	})
	if err == nil && infos == nil {
		err = file.Errorf(1, "the file is empty")
	}
	if err == nil {
		sources, err = readRecords(ctx, file, lines, infos, h.HasTrailer, &env.Notes)
	}
	importer.SetErrorSource(err, combined.Name)
	if err != nil || len(h.Sources) == 0 || env.Source == "" {
		return sources, err
	}
	merged, err := model.UnionSources(combined, sources...) // with --source, an export of several sources becomes one
	if err != nil {
		return nil, file.Errorf(0, "%w", err)
	}
	return []*model.Source{merged}, nil
}

func readRecords(ctx context.Context, file *importer.File, lines *importer.LineReader, infos []model.SourceInfo, hasTrailer bool, notes *[]model.Note) ([]*model.Source, error) {
	var readers []*recordReader
	err := lines.ForEach(ctx, func() importer.LineHandler {
		readers = append(readers, newRecordReader(file, infos))
		return readers[len(readers)-1].readRecord
	})
	if err == nil && hasTrailer {
		err = checkEndRecord(file, readers)
	}
	if err != nil {
		return nil, err
	}
	sources, err := finalizeSources(file, infos, readers)
	for i := 0; err == nil && i < len(readers); i++ {
		*notes = append(*notes, readers[i].notes...)
	}
	return sources, err
}

func checkEndRecord(file *importer.File, readers []*recordReader) error {
	last := 1
	for _, r := range readers {
		if r.hasEndRecord {
			return nil
		}
		last = max(last, r.lastLine)
	}
	return file.Errorf(last, `the file is cut off: its header has "trailer":true, but there is no {"type":"end"} record`)
}

func finalizeSources(file *importer.File, infos []model.SourceInfo, readers []*recordReader) ([]*model.Source, error) {
	var sources []*model.Source
	for i, info := range infos {
		var builders []*model.Builder
		var chunks []stateChunk
		for _, r := range readers {
			builders, chunks = append(builders, &r.builders[i]), append(chunks, r.stateChunks[i]...)
		}
		source, err := model.Finalize(info, builders...)
		if err != nil {
			return nil, file.Errorf(0, "%w", err)
		}
		slices.SortFunc(chunks, func(a, b stateChunk) int { return a.Offset - b.Offset })
		var state []byte
		for _, chunk := range chunks {
			if chunk.Offset != len(state) {
				return nil, file.Errorf(0, "the state of the source %q is missing the chunk at offset %d", info.Name, len(state))
			}
			state = append(state, chunk.Data...)
		}
		if info.Format != "" { // only the format that wrote a state can interpret it
			source.State = flatdata.NewArray(state)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// stateChunk is a part of a source's State that fits on one line.
type stateChunk struct {
	Offset int    `json:"offset"`
	Data   []byte `json:"data"`
}
