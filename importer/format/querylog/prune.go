package querylog

import (
	"fmt"
	"slices"
	"time"

	"riffle/model"
)

// Retention limits for the queries of a source. For older queries, lineage is kept and usage is dropped.
const (
	RetentionDays = 400
	MaxQueries    = 20_000_000
)

// retentionWindow is the range of days for which a source keeps usage.
type retentionWindow struct {
	firstDay, lastDay model.Day
	latestEventTime   time.Time
}

// pruneEvents deletes the reads before the retention window, and all but the last execution of each write before it.
// The window ends at the newest event that is not after today.
func (si *sourceImport) pruneEvents(today model.Day) (window retentionWindow) {
	for _, e := range slices.Backward(si.events) {
		if e.time != 0 && e.day() <= today {
			window = retentionWindow{e.day() - RetentionDays + 1, e.day(), time.UnixMicro(e.time).UTC()}
			break
		}
	}
	if excess := len(si.events) - MaxQueries; excess > 0 {
		window.firstDay = max(window.firstDay, min(si.events[excess-1].day()+1, window.lastDay))
	}
	isOld := func(e *queryEvent) bool { return e.time != 0 && e.day() < window.firstDay }
	lastKeys := map[uint32]uint64{}
	droppedReadCount := 0
	for i := range si.events {
		if e := &si.events[i]; isOld(e) {
			if si.lookupFlags(e.resolvedShapeID)&(effectChangesTables|effectDefinesTable) != 0 {
				lastKeys[e.resolvedShapeID], e.shapeID, e.flags = e.key, e.resolvedShapeID, e.flags|eventPreresolved
			} else if e.shapeID != 0 {
				droppedReadCount++
			}
		}
	}
	si.events = slices.DeleteFunc(si.events, func(e queryEvent) bool { return isOld(&e) && lastKeys[e.resolvedShapeID] != e.key })
	if droppedReadCount > 0 { // whether the current import read them or an earlier one did
		reason := fmt.Sprintf("the usage before %s, as a source keeps %d days and %d million queries at most", window.firstDay, RetentionDays, MaxQueries/1_000_000)
		si.builder.AddSkip(model.Skip{Location: si.info.Path, Reason: reason, Text: fmt.Sprint("queries dropped: ", droppedReadCount)})
	}
	return window
}
