package querylog

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"riffle/model"
)

// queryEvent is one execution of a query.
type queryEvent struct {
	key             uint64 // identifies the execution across files
	time            int64  // in microseconds since 1970; zero if unknown
	executionCount  uint64
	userID          uint32 // an ID in eventState.names
	sessionHash     uint32 // of the session ID
	shapeID         uint32 // of the query analyzed in isolation
	resolvedShapeID uint32 // of the query analyzed with its session and the log's table definitions
	sequence        uint32 // among the events with the same timestamp
	rowNumber       uint32 // zero unless the current import read the event
	flags           eventFlags
}

type eventFlags uint8

const (
	eventFailed      eventFlags = 1 << iota
	eventRolledBack             // its transaction was rolled back
	eventScript                 // a script, whose statements may also be logged individually
	eventPreresolved            // its session was pruned, so shapeID is already resolved
	eventRepeatable             // an identical row in the same file is a separate execution
)

func (e *queryEvent) day() model.Day {
	const microsecondsPerDay = int64(24 * time.Hour / time.Microsecond)
	return model.Day(e.time / microsecondsPerDay)
}

// eventState holds the events of a source. Names and shapes are interned, and ID zero is the empty one. Its methods may
// be called concurrently, except those that modify events.
type eventState struct {
	events []queryEvent

	mutex         sync.Mutex
	names, shapes stringInterner
	shapeFlags    []effectFlags // the first byte of each shape, copied here for fast passes over the events
	encodeBuffer  []byte
	shapeCache    map[uint64]uint32 // shape IDs of the current import's queries, by a hash of the inputs to their analysis
}

// stringInterner interns strings, and assigns them consecutive IDs.
type stringInterner struct {
	values []string
	ids    map[string]uint32
}

func (s *stringInterner) intern(text string) uint32 {
	id, isInterned := s.ids[text]
	if !isInterned {
		text, id = strings.Clone(text), uint32(len(s.values))
		s.values, s.ids[text] = append(s.values, text), id
	}
	return id
}

func newEventState() *eventState {
	l := &eventState{names: stringInterner{ids: map[string]uint32{}}, shapes: stringInterner{ids: map[string]uint32{}}, shapeCache: map[uint64]uint32{}}
	l.internName("")
	l.internShape(new(queryEffect))
	return l
}

func (s *eventState) internName(text string) uint32 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.names.intern(text)
}

// internShape returns the shape ID of e, after updating its effectChangesTables flag.
func (s *eventState) internShape(e *queryEffect) uint32 {
	e.flags &^= effectChangesTables
	if len(e.changes) > 0 {
		e.flags |= effectChangesTables
	}
	encoded := s.encodeShape(e)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	shapeID := s.shapes.intern(encoded)
	s.updateShapeFlags()
	return shapeID
}

func (s *eventState) updateShapeFlags() {
	for _, encoded := range s.shapes.values[len(s.shapeFlags):] {
		s.shapeFlags = append(s.shapeFlags, effectFlags(encoded[0]))
	}
}

func (s *eventState) lookupCachedShape(key uint64) (shapeID uint32, isCached bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	shapeID, isCached = s.shapeCache[key]
	return shapeID, isCached
}

func (s *eventState) cacheShape(key uint64, shapeID uint32) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.shapeCache[key] = shapeID
}

// lookupFlags returns the flags of a shape. It must not be called concurrently with internShape.
func (s *eventState) lookupFlags(shapeID uint32) effectFlags { return s.shapeFlags[shapeID] }

// deduplicateEvents merges the events of each execution into one, and sorts them chronologically.
func (s *eventState) deduplicateEvents() {
	s.shapeCache = nil
	slices.SortFunc(s.events, func(a, b queryEvent) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Compare(a.rowNumber, b.rowNumber)
	})
	kept := s.events[:0]
	for _, e := range s.events {
		if last := len(kept) - 1; last >= 0 && kept[last].key == e.key {
			kept[last] = s.mergeEvents(kept[last], e)
		} else {
			kept = append(kept, e)
		}
	}
	s.events = kept
	slices.SortFunc(s.events, func(a, b queryEvent) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.sequence, b.sequence), cmp.Compare(a.key, b.key))
	})
}

// mergeEvents merges two records of one execution, such as Snowflake's rows in QUERY_HISTORY and ACCESS_HISTORY. If
// they are equally informative, later wins, because the store may have known more columns when it was analyzed.
func (s *eventState) mergeEvents(earlier, later queryEvent) queryEvent {
	merged := later
	if earlier.shapeID != later.shapeID {
		first, second := s.decodeShape(earlier.shapeID), s.decodeShape(later.shapeID)
		if later.shapeID == 0 || first.sql != "" && (second.sql == "" || first.flags&effectHasReport > second.flags&effectHasReport) {
			merged, first, second = earlier, second, first
		}
		if first.sql == "" && first.flags&effectHasReport != 0 && second.sql != "" {
			second.mergeReport(first, false)
			merged.shapeID = s.internShape(second)
		}
	}
	merged.flags |= (earlier.flags | later.flags) &^ eventPreresolved
	merged.sequence, merged.executionCount, merged.rowNumber = max(earlier.sequence, later.sequence), max(earlier.executionCount, later.executionCount), cmp.Or(earlier.rowNumber, later.rowNumber)
	return merged
}
