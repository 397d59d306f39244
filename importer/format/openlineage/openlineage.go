// Package openlineage reads OpenLineage events, as described in docs/reference/formats/openlineage.md.
//
// Events accumulate in an eventState, whose updates are commutative and idempotent, so
// neither their order nor duplicates affect the result. The eventState is stored as the
// source's state, and the source's records are derived from it on every import.
package openlineage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/valyala/fastjson"
	"golang.org/x/sync/errgroup"

	"riffle/importer"
	"riffle/model"
)

// FormatName is the name of the format, and the default name of the source that accumulates the events.
const FormatName = "openlineage"

// Format reads files of events. If some files are malformed, it returns their errors together with a source that includes
// the events of the valid files.
var Format = importer.Format{
	Name:       FormatName,
	Recognize:  recognizeFile,
	GroupFiles: importer.GroupAll,
	Read:       readBatch,
}

func newInvalidEventSkip(location string, err error) model.Skip {
	return model.Skip{Location: location, Reason: "not a valid event", Text: err.Error()}
}

func recognizeFile(f *importer.File) bool {
	if !f.StartsWithJSONObject() {
		isLog := slices.ContainsFunc([]string{"INFO ", "INFO:", "INFO]", consoleTransport}, func(prefix string) bool { return bytes.Contains(f.Head(), []byte(prefix)) })
		return isLog && f.HasLine(func(line []byte) bool { return findInLog(line) > 0 })
	}
	if f.HeadHasKey("eventTime", '"') {
		return f.HeadHasKey("runId", '"') || f.HeadHasKey("namespace", '"') && (f.HeadHasKey("job", '{') || f.HeadHasKey("dataset", '{'))
	}
	// A large event may state its time only past the head.
	return f.HeadHasKey("_schemaURL", '"') && f.HeadHasKey("_producer", '"')
}

const consoleTransport = "ConsoleTransport"

// findInLog finds an event as the Java and Python clients log it.
func findInLog(line []byte) int {
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return -1
	}
	if bytes.Contains(line[:start], []byte(consoleTransport)) && bytes.HasPrefix(line[start:], []byte(`{"`)) {
		return start
	}
	// Airflow's own prefix has braces too.
	start = bytes.Index(line, []byte(`{"`))
	if start >= 0 && bytes.Contains(line[start:], []byte(`"eventTime":`)) &&
		bytes.Contains(line[start:], []byte(`"producer":`)) {
		return start
	}
	return -1
}

func readBatch(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	info := model.SourceInfo{Name: env.ResolveSourceName(FormatName, ""), Path: batch[len(batch)-1].RootPath}
	all, err := restoreState(env.FindSource(info.Name))
	if err != nil {
		return nil, &importer.Error{Path: batch[0].Path, Source: info.Name, Err: err}
	}
	var mu sync.Mutex
	var files errgroup.Group
	files.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	skips, failures := make([][]model.Skip, len(batch)), make([]error, len(batch))
	for i, file := range batch {
		files.Go(func() error {
			var readers []*fileReader
			readers, skips[i], failures[i] = readFile(ctx, file, env.Now)
			if failures[i] == nil {
				mu.Lock()
				defer mu.Unlock()
				for _, r := range readers {
					all.mergeState(r.eventState)
				}
			}
			return ctx.Err()
		})
	}
	if err := files.Wait(); err != nil {
		return nil, err
	}
	if !slices.Contains(failures, nil) {
		return nil, errors.Join(failures...)
	}
	b := new(model.Builder)
	for _, skip := range slices.Concat(skips...) {
		b.AddSkip(skip)
	}
	source, err := all.buildSource(info, b)
	if err != nil {
		return nil, &importer.Error{Path: batch[0].Path, Source: info.Name, Err: err}
	}
	return []*model.Source{source}, errors.Join(failures...)
}

// fileReader reads the events that one goroutine receives from a file.
type fileReader struct {
	*eventReader
	rejectedEvents []rejectedEvent
}

type rejectedEvent struct {
	importer.Position
	err error
}

func (r *fileReader) handleObject(v *fastjson.Value, position importer.Position) {
	// Marquez's API wraps a page of events in an object.
	if page := v.GetArray("events"); page != nil && !v.Exists("eventTime") {
		for _, event := range page {
			r.handleObject(event, position)
		}
	} else if err := r.readEvent(v); err != nil {
		r.rejectedEvents = append(r.rejectedEvents, rejectedEvent{position, err})
	}
}

func readFile(ctx context.Context, file *importer.File, now time.Time) (readers []*fileReader, skips []model.Skip, err error) {
	var objectFinder importer.ObjectFinder
	if !file.StartsWithJSONObject() {
		objectFinder = findInLog
	}
	if err := file.ForEachObject(ctx, objectFinder, func() importer.ObjectHandler {
		readers = append(readers, &fileReader{eventReader: newEventReader(now)})
		return readers[len(readers)-1].handleObject
	}); err != nil {
		return nil, nil, err
	}
	var rejected []rejectedEvent
	for _, r := range readers {
		rejected = append(rejected, r.rejectedEvents...)
	}
	slices.SortStableFunc(rejected, func(a, b rejectedEvent) int { return cmp.Compare(a.Sequence, b.Sequence) })
	if len(rejected) > 0 && !slices.ContainsFunc(readers, func(r *fileReader) bool { return r.LatestEventTime != 0 }) {
		return nil, nil, file.Errorf(rejected[0].Line, "no valid event: %w", rejected[0].err)
	}
	for _, event := range rejected {
		skips = append(skips, newInvalidEventSkip(file.FormatLocation(event.Line), event.err))
	}
	return readers, skips, nil
}
