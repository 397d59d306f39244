package querylog

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fastjson"

	"riffle/importer"
	"riffle/model"
)

// fileImport converts the records of one file to events, in parallel.
type fileImport struct {
	logFormat
	batch   *batchImport
	file    *importer.File
	workers []*recordWorker

	openOnce sync.Once // opens the source, which the account of the first record determines
	account  string
	source   *sourceImport
	openErr  error
}

// fileRowRange maps row numbers to a file. Rows are numbered consecutively across all files of an import.
type fileRowRange struct {
	*importer.File
	rowOffset, lastRow uint32
}

// recordWorker holds the results of one goroutine of a fileImport.
type recordWorker struct {
	*fileImport
	events     []queryEvent
	emptyLines []int // of records with neither a query nor a table
	firstErr   *importer.Error
}

func (f *fileImport) newWorker() *recordWorker {
	w := &recordWorker{fileImport: f}
	f.workers = append(f.workers, w)
	return w
}

func (f *fileImport) openSource(account string) bool {
	f.openOnce.Do(func() {
		f.account = account
		f.source, f.openErr = f.batch.openSource(f)
	})
	return f.openErr == nil
}

func (w *recordWorker) addRecord(rec *queryRecord) {
	if rec.sql == "" && rec.report == nil && rec.flags == 0 {
		w.emptyLines = append(w.emptyLines, rec.line)
		return
	}
	if !w.openSource(rec.account) {
		return
	}
	user := strings.ToLower(strings.TrimPrefix(rec.user, "urn:li:corpuser:"))
	e := queryEvent{userID: w.source.internName(user), executionCount: max(rec.executionCount, 1), rowNumber: uint32(rec.line), flags: rec.flags}
	if !rec.startedAt.IsZero() {
		e.time = rec.startedAt.UnixMicro()
	}
	// A log without session IDs is assumed to have one session for each user and day.
	e.sessionHash = uint32(hashStrings(cmp.Or(rec.sessionID, strconv.Itoa(int(e.day())))))
	e.key = hashStrings(user, rec.queryID)
	if rec.queryID == "" || !w.isNative || w.isCumulative { // in other logs, an ID may identify a query shape rather than an execution
		e.key = hashStrings(user, rec.queryID, rec.sessionID, rec.database, strconv.FormatInt(e.time, 10), strings.ReplaceAll(rec.sql, "\r", ""))
		if rec.queryID == "" && rec.startedAt.Nanosecond() == 0 {
			e.flags |= eventRepeatable
		}
	}
	if rec.flags&(eventFailed|eventRolledBack) == 0 {
		e.shapeID = w.source.analyzeRecord(rec, w.logFormat)
	}
	w.events = append(w.events, e)
}

func hashStrings(texts ...string) uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, text := range texts {
		_, _ = digest.WriteString(text) // it never fails
		_, _ = digest.WriteString("\x00")
	}
	return digest.Sum64()
}

// objectParser converts a JSON object to a record. isFinished is false if the object is not a finished query.
type objectParser func(*fastjson.Value) (rec queryRecord, isFinished bool, err error)

func (f *fileImport) readObjects(ctx context.Context, finder importer.ObjectFinder, newParser func() objectParser) error {
	return f.file.ForEachObject(ctx, finder, func() importer.ObjectHandler {
		w, parse := f.newWorker(), newParser()
		return func(object *fastjson.Value, position importer.Position) {
			rec, isFinished, err := parse(object)
			rec.line = position.Line
			if err != nil && w.firstErr == nil {
				w.firstErr, _ = errors.AsType[*importer.Error](f.file.WrapReadError(position.Line, err))
			} else if err == nil && isFinished {
				eventCount := len(w.events)
				w.addRecord(&rec)
				if len(w.events) > eventCount {
					w.events[eventCount].sequence = uint32(position.Sequence) // an array may be all on one line
				}
			}
		}
	})
}

// recordQueue passes records from a sequential reader to parallel workers.
type recordQueue struct {
	currentBatch []queryRecord
	batches      chan []queryRecord
	workerGroup  sync.WaitGroup
}

const recordBatchSize = 256

func (f *fileImport) newQueue() *recordQueue {
	q := &recordQueue{batches: make(chan []queryRecord, 4)}
	for range min(runtime.GOMAXPROCS(0), 8) {
		w := f.newWorker()
		q.workerGroup.Go(func() {
			for batch := range q.batches {
				for i := range batch {
					w.addRecord(&batch[i])
				}
			}
		})
	}
	return q
}

func (q *recordQueue) addRecord(rec queryRecord) {
	q.currentBatch = append(q.currentBatch, rec)
	if len(q.currentBatch) == recordBatchSize {
		q.batches <- q.currentBatch
		q.currentBatch = make([]queryRecord, 0, recordBatchSize)
	}
}

func (q *recordQueue) close() {
	q.batches <- q.currentBatch
	close(q.batches)
	q.workerGroup.Wait()
}

// commitEvents adds the file's events to its source, or returns the error with the lowest line number.
func (f *fileImport) commitEvents() error {
	var firstErr *importer.Error
	var workerEvents [][]queryEvent
	var emptyLines []int
	for _, w := range f.workers {
		if w.firstErr != nil && (firstErr == nil || w.firstErr.Line < firstErr.Line) {
			firstErr = w.firstErr
		}
		workerEvents, emptyLines, w.events = append(workerEvents, w.events), append(emptyLines, w.emptyLines...), nil
	}
	if firstErr != nil {
		return firstErr
	} else if !f.openSource("") {
		return f.openErr
	}
	l, rowRange := f.source, fileRowRange{File: f.file}
	slices.Sort(emptyLines)
	for _, line := range emptyLines {
		l.builder.AddSkip(model.Skip{Location: f.file.FormatLocation(line), Reason: "a record with neither a query nor a table"})
	}
	if len(l.files) > 0 {
		rowRange.rowOffset, rowRange.lastRow = l.files[len(l.files)-1].lastRow, l.files[len(l.files)-1].lastRow
	}
	events := slices.Concat(workerEvents...)
	assignEventOrder(events)
	for i := range events {
		events[i].rowNumber += rowRange.rowOffset
		rowRange.lastRow = max(rowRange.lastRow, events[i].rowNumber)
	}
	l.files = append(l.files, rowRange)
	if len(l.events) > 0 {
		events = append(l.events, events...)
	}
	l.events = events
	return nil
}

// assignEventOrder sorts events by time, and numbers those with equal timestamps in file order. In a log with coarse
// timestamps and no query IDs, identical rows count as separate executions, and get the same keys in every file that
// contains them.
func assignEventOrder(events []queryEvent) {
	slices.SortFunc(events, func(a, b queryEvent) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.rowNumber, b.rowNumber), cmp.Compare(a.sequence, b.sequence))
	})
	repeatCounts := map[uint64]uint64{}
	for i := range events {
		e := &events[i]
		if i > 0 && e.time == events[i-1].time {
			e.sequence = events[i-1].sequence + 1
		} else {
			e.sequence = 0
			if len(repeatCounts) > 0 {
				repeatCounts = map[uint64]uint64{}
			}
		}
		if e.flags&eventRepeatable != 0 {
			repeatCounts[e.key]++
			e.key, e.flags = e.key+repeatCounts[e.key], e.flags&^eventRepeatable
		}
	}
}
