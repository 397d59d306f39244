package server

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
)

const (
	// debounceDelay lets a burst of events accumulate, and lets a waiting import take the store's lock between two compactions.
	debounceDelay = 100 * time.Millisecond
	retryDelay    = 10 * time.Second // after a failed compaction
	// memoryReleaseDelay is how long after the last compaction its memory is returned to the operating system.
	memoryReleaseDelay = 5 * time.Second
)

// eventCompactor implements httpserver.EventReceiver. It appends events to the inbox, and compacts them into the store. It is
// idle while no events arrive.
type eventCompactor struct {
	inbox       *ingest.EventInbox
	openStore   func() (ingest.WritableStore, error)
	liveCatalog *catalog.LiveCatalog
	now         func() time.Time
	logger      *slog.Logger

	wakeSignal chan struct{}
	mutex      sync.Mutex
	// The arrival time of the oldest event that is being compacted, and of the oldest that arrived later. Zero if there is none.
	oldestCompactingTime, oldestQueuedTime time.Time
}

func (c *eventCompactor) Receive(events [][]byte, now time.Time) ([]error, error) {
	rejections, err := c.inbox.Receive(events, now)
	if c.inbox.BacklogBytes() > 0 {
		c.scheduleCompaction(now)
	}
	return rejections, err
}

func (c *eventCompactor) scheduleCompaction(now time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.oldestQueuedTime.IsZero() {
		c.oldestQueuedTime = now
	}
	select {
	case c.wakeSignal <- struct{}{}:
	default:
	}
}

func (c *eventCompactor) OldestPendingTime() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.oldestCompactingTime.IsZero() {
		return c.oldestQueuedTime
	}
	return c.oldestCompactingTime
}

// run starts a compaction at most once in each interval, until ctx is canceled.
func (c *eventCompactor) run(ctx context.Context, interval time.Duration) {
	var idleTimer <-chan time.Time
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-idleTimer:
			debug.FreeOSMemory() // a compaction allocates as much as an import's merge, which an idle process would keep
		case <-c.wakeSignal:
			sleepContext(ctx, debounceDelay)
			nextStartTime := time.Now().Add(interval - debounceDelay)
			if !c.compactEvents(ctx) {
				nextStartTime = time.Now().Add(max(interval, retryDelay))
			}
			sleepContext(ctx, time.Until(nextStartTime))
			idleTimer = time.After(memoryReleaseDelay)
		}
	}
}

// compactEvents moves the events from the inbox into the store, and reports whether it succeeded. After a failure they stay in the inbox.
func (c *eventCompactor) compactEvents(ctx context.Context) bool {
	c.mutex.Lock()
	if c.oldestCompactingTime.IsZero() {
		c.oldestCompactingTime = c.oldestQueuedTime
	}
	c.oldestQueuedTime = time.Time{}
	c.mutex.Unlock()

	startTime, result := time.Now(), ingest.CompactionResult{}
	store, err := c.openStore()
	if err == nil {
		result, err = store.CompactEvents(ctx, c.inbox)
	}
	if err != nil {
		if ctx.Err() == nil {
			c.logger.Error("cannot compact events into the store; they are kept", "error", err)
		}
		c.scheduleCompaction(c.now())
		return false
	}
	_ = c.liveCatalog.Refresh() // pollStore logs any failure
	c.mutex.Lock()
	c.oldestCompactingTime = time.Time{}
	c.mutex.Unlock()
	if result.CorruptFileCount > 0 {
		c.logger.Error("some events were corrupt or lost on disk; the remains of their files are kept in the store's events directory", "files", result.CorruptFileCount)
	}
	if result.Generation > 0 {
		c.logger.Info("events compacted", "deliveries", result.DeliveryCount, "generation", result.Generation, "took", time.Since(startTime).Round(time.Millisecond))
	}
	return true
}
