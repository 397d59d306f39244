package screen

import (
	"context"
	"slices"
	"sync"
	"time"

	"riffle/internal/catalog"
)

// BackgroundJob is a handle for one piece of background work on the current catalog. Replacing the catalog cancels it. The zero
// value is idle.
type BackgroundJob struct {
	ctx    context.Context
	cancel context.CancelFunc
}

// IsRunning reports whether the job's result is pending.
func (j *BackgroundJob) IsRunning() bool { return j.ctx != nil && j.ctx.Err() == nil }

// Stop cancels the job, and discards its result.
func (j *BackgroundJob) Stop() {
	if j.cancel != nil {
		j.cancel()
	}
}

// JobFunc is the work of a BackgroundJob. It runs outside the update loop, so it must not access the screen's state. The callback
// that it returns, if not nil, runs in the update loop unless the job was stopped or restarted, or the catalog has
// changed.
type JobFunc func(ctx context.Context, c *catalog.Catalog) (callback func())

// ReadBeforeClose lets a screen's OnCatalogChange run read on the previous catalog in the background, before that is
// closed. The returned function waits for the result.
func ReadBeforeClose[T any](host Host, read func() T) func() T {
	result := sync.OnceValue(read)
	host.BeforeCatalogClose(func() { result() })
	return result
}

// Task is a handle for work on a database. Unlike a BackgroundJob it survives a change of catalog, and its callback runs even
// after Stop, because a canceled backfill still has a result to show. The zero value is idle.
type Task struct {
	cancel     context.CancelFunc
	startTime  time.Time
	isStopping bool
}

// IsRunning reports whether the task's result is pending.
func (t *Task) IsRunning() bool { return t.cancel != nil }

// Stop cancels the task's context. The task is running until its work returns.
func (t *Task) Stop() {
	if t.IsRunning() {
		t.isStopping = true
		t.cancel()
	}
}

// Begin marks the task as running until Finish, and returns the context for its work. It is for a Scheduler.
func (t *Task) Begin(parent context.Context) context.Context {
	ctx, cancel := context.WithCancel(parent)
	*t = Task{cancel: cancel, startTime: time.Now()}
	return ctx
}

// Finish marks the task as idle. It is for a Scheduler.
func (t *Task) Finish() {
	t.Stop()
	*t = Task{}
}

// IsStopping reports whether the task has been canceled and has not yet returned.
func (t *Task) IsStopping() bool { return t.isStopping }

// Elapsed returns how long the task has been running, by the system clock.
func (t *Task) Elapsed() time.Duration { return time.Since(t.startTime) }

// Restart cancels the job's previous work, and returns the context for the next. It is for a Scheduler, which calls
// cancel when the work's result has been handled.
func (j *BackgroundJob) Restart(parent context.Context) (_ context.Context, cancel context.CancelFunc) {
	j.Stop()
	j.ctx, j.cancel = context.WithCancel(parent)
	return j.ctx, j.cancel
}

// RequestBatch collects the keys whose values a frame needs, to compute them in one background job.
type RequestBatch[K comparable, V any] struct {
	BackgroundJob
	requestedKeys []K
}

// Request adds key to the next batch.
func (b *RequestBatch[K, V]) Request(key K) {
	if !slices.Contains(b.requestedKeys, key) {
		b.requestedKeys = append(b.requestedKeys, key)
	}
}

// StartRequested computes the value of each requested key in the background, and passes them to onDone, after which
// another frame is drawn. If a batch is still running, the requests are dropped: that frame repeats them.
func (b *RequestBatch[K, V]) StartRequested(host Host, compute func(*catalog.Catalog, K) V, onDone func(map[K]V)) {
	keys := b.requestedKeys
	b.requestedKeys = nil
	if len(keys) == 0 || b.IsRunning() {
		return
	}
	host.StartJob(&b.BackgroundJob, func(ctx context.Context, c *catalog.Catalog) func() {
		values := map[K]V{}
		for i := 0; i < len(keys) && ctx.Err() == nil; i++ {
			values[keys[i]] = compute(c, keys[i])
		}
		return func() { onDone(values) }
	})
}
