package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"riffle/importer/format/openlineage"
	"riffle/store"
)

// MaxBacklogBytes is the maximum size in bytes of the event digests that await compaction.
const MaxBacklogBytes = 256 << 20

// ErrBacklogFull rejects new events while the backlog exceeds MaxBacklogBytes.
var ErrBacklogFull = errors.New("too many events are waiting to be compacted into the store")

// EventInbox receives live OpenLineage events for a store.
type EventInbox struct{ log *store.EventLog }

// OpenInbox opens the store's inbox, which only one process can have open. It may hold events from before a crash.
func (s WritableStore) OpenInbox() (*EventInbox, error) {
	log, err := s.Storage().OpenEventLog()
	if err != nil {
		return nil, fmt.Errorf("cannot receive events: %w", err)
	}
	return &EventInbox{log}, nil
}

// Receive writes the valid events to disk. rejections has the validation error of each of events, or nil.
func (inbox *EventInbox) Receive(events [][]byte, now time.Time) (rejections []error, err error) {
	if inbox.BacklogBytes() > MaxBacklogBytes {
		return nil, ErrBacklogFull
	}
	digest, rejections := openlineage.DigestEvents(events, now)
	if digest != nil {
		err = inbox.log.Append(digest)
	}
	return rejections, err
}

// BacklogBytes returns the number of bytes that await compaction.
func (inbox *EventInbox) BacklogBytes() int64 { return inbox.log.Size() }

// Close releases the inbox. Events that were not compacted remain on disk.
func (inbox *EventInbox) Close() error { return inbox.log.Close() }

// CompactionResult is the result of CompactEvents.
type CompactionResult struct {
	DeliveryCount    int // calls of Receive
	Generation       int // zero if the events changed nothing
	CorruptFileCount int // corrupt log files that were quarantined
}

// CompactEvents publishes a generation with the events in inbox, and removes them from inbox. It waits for a running
// import, and builds on its result. Calls must not be concurrent.
func (s WritableStore) CompactEvents(ctx context.Context, inbox *EventInbox) (result CompactionResult, err error) {
	run := s.newImportRun(ImportRequest{})
	run.isCompaction = true
	result.CorruptFileCount, err = inbox.log.Drain(func(digests [][]byte) error {
		result.DeliveryCount = len(digests)
		if len(digests) == 0 {
			return nil
		}
		return s.updateSources(ctx, run, func() error { return run.addEvents(digests) })
	})
	result.Generation = run.report.Generation
	return result, err
}

func (run *importRun) addEvents(digests [][]byte) error {
	old := run.env.FindSource(openlineage.FormatName)
	next, err := openlineage.ApplyDigests(openlineage.FormatName, old, digests)
	if err != nil || old != nil && bytes.Equal(old.State.All(), next.State.All()) {
		return err
	}
	next.ImportedAt = run.env.Now.UTC()
	run.env.Sources = withSource(run.env.Sources, next)
	run.report.Sources = append(run.report.Sources, SourceReport{Name: next.Name, Format: next.Format})
	return nil
}
