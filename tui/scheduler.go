package tui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"riffle/internal/catalog"
	"riffle/tui/screen"
)

// scheduler runs background work on the current catalog, and queues commands for Bubble Tea.
type scheduler struct {
	catalog         *catalog.Catalog
	scope           *catalogScope
	finalReads      []func()       // to run before the previous catalog is closed
	tasks           sync.WaitGroup // the running tasks
	pendingCommands []tea.Cmd      // to return from the current update

	frameTimeout    time.Duration // how long a frame waits for background work
	deadline        time.Time     // when the frame for the current message is due
	isRedrawPending bool
}

// catalogScope tracks the background work on one catalog, and keeps the catalog open until that work has returned.
type catalogScope struct {
	sessionCtx, ctx context.Context
	cancel          context.CancelFunc
	usageLock       sync.RWMutex
}

func newCatalogScope(parent context.Context) *catalogScope {
	ctx, cancel := context.WithCancel(parent)
	return &catalogScope{sessionCtx: parent, ctx: ctx, cancel: cancel}
}

func (s *catalogScope) close(c *catalog.Catalog, finalReads ...func()) {
	s.cancel()
	for _, read := range finalReads {
		_ = runGuarded(read) // the caller that waits for the result gets the same panic
	}
	s.usageLock.Lock()
	defer s.usageLock.Unlock()
	_ = c.Close() // the catalog is read-only, so nothing is lost
}

// StartJob implements screen.Scheduler.
func (s *scheduler) StartJob(j *screen.BackgroundJob, work screen.JobFunc) {
	run := s.prepareJob(j, work)
	s.pendingCommands = append(s.pendingCommands, func() tea.Msg { return run() })
}

func (s *scheduler) prepareJob(j *screen.BackgroundJob, work screen.JobFunc) (run func() resultMsg) {
	ctx, cancel := j.Restart(s.scope.ctx)
	c, scope := s.catalog, s.scope
	return func() resultMsg {
		result := resultMsg{ctx: ctx, cancel: cancel}
		scope.usageLock.RLock()
		defer scope.usageLock.RUnlock()
		if ctx.Err() == nil {
			result.err = runGuarded(func() { result.callback = work(ctx, c) })
		}
		return result
	}
}

// StartJobAndWait implements screen.Scheduler. It ignores the deadline on a small catalog, and on a lake, whose next
// fetch would cancel the work.
func (s *scheduler) StartJobAndWait(j *screen.BackgroundJob, work screen.JobFunc) {
	const smallCatalogSize = 2000
	var timeout <-chan time.Time
	if s.catalog.Len() > smallCatalogSize && !s.catalog.IsPartial() {
		if time.Now().After(s.deadline) {
			s.StartJob(j, work)
			return
		}
		timeout = time.After(time.Until(s.deadline))
	}
	run, results := s.prepareJob(j, work), make(chan resultMsg, 1)
	go func() { results <- run() }()
	select {
	case result := <-results:
		if result.err == nil {
			_ = result.apply() // apply returns only result.err, which is nil
			return
		}
		results <- result
	case <-timeout:
	}
	s.pendingCommands = append(s.pendingCommands, func() tea.Msg { return <-results })
}

// RequestRedraw implements screen.Scheduler.
func (s *scheduler) RequestRedraw() {
	if !s.isRedrawPending {
		s.isRedrawPending = true
		s.pendingCommands = append(s.pendingCommands, func() tea.Msg { return newCallbackMsg(func() { s.isRedrawPending = false }) })
	}
}

// newCallbackMsg returns a message that runs callback in the update loop.
func newCallbackMsg(callback func()) resultMsg {
	return resultMsg{ctx: context.Background(), cancel: func() {}, callback: callback}
}

// resultMsg reports that background work has returned. Its callback is skipped if ctx was canceled.
type resultMsg struct {
	ctx      context.Context
	cancel   context.CancelFunc
	callback func()
	err      error
}

func (m resultMsg) apply() error {
	isCurrent := m.ctx.Err() == nil
	m.cancel()
	if isCurrent && m.callback != nil {
		m.callback()
	}
	return m.err
}

// StartTask implements screen.Scheduler.
func (s *scheduler) StartTask(t *screen.Task, work func(context.Context) error, onDone func(error)) {
	const redrawInterval = 100 * time.Millisecond
	ctx, results := t.Begin(s.scope.sessionCtx), make(chan resultMsg, 1)
	s.tasks.Go(func() {
		var err error
		result := newCallbackMsg(func() {
			t.Finish()
			onDone(err)
		})
		result.err = runGuarded(func() { err = work(ctx) })
		if result.err != nil {
			result.callback = nil
		}
		results <- result
	})
	var poll tea.Cmd
	poll = func() tea.Msg {
		select {
		case result := <-results:
			return result
		case <-time.After(redrawInterval):
			return newCallbackMsg(func() { s.pendingCommands = append(s.pendingCommands, poll) })
		}
	}
	s.pendingCommands = append(s.pendingCommands, poll)
}

// Context implements screen.Scheduler.
func (s *scheduler) Context() context.Context { return s.scope.ctx }

// Deadline implements screen.Scheduler.
func (s *scheduler) Deadline() time.Time { return s.deadline }

// BeforeCatalogClose implements screen.Scheduler.
func (s *scheduler) BeforeCatalogClose(read func()) { s.finalReads = append(s.finalReads, read) }

// Quit implements screen.Navigator.
func (s *scheduler) Quit() { s.pendingCommands = append(s.pendingCommands, tea.Quit) }

func (s *scheduler) takePendingCommands() []tea.Cmd {
	pending := s.pendingCommands
	s.pendingCommands = nil
	return pending
}

func (s *scheduler) runInForeground(run func() error, done func(error)) {
	s.pendingCommands = append(s.pendingCommands, func() tea.Msg { return foregroundTask{run, done} })
}
