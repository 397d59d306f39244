package catalog

import (
	"sync"
	"sync/atomic"
	"time"

	"riffle/model/integrity"
)

// LiveCatalog holds the current catalog that all of a server's users share. Its sources' file paths are hidden, because the
// users are remote.
type LiveCatalog struct {
	openNewer    func(*Catalog) (*Catalog, error)
	refreshMutex sync.Mutex
	isStale      atomic.Bool

	mutex          sync.RWMutex
	currentCatalog *Catalog
	changeSignal   chan struct{}
}

// OpenLive opens a LiveCatalog that tracks the store's new generations and notes.
func (s Store) OpenLive() (*LiveCatalog, error) {
	c, err := s.Open()
	if err != nil {
		return nil, err
	}
	live := NewLiveCatalog(c)
	live.openNewer = s.OpenNewer
	return live, nil
}

// NewLiveCatalog takes ownership of c, and returns a LiveCatalog that tracks only its notes.
func NewLiveCatalog(c *Catalog) *LiveCatalog {
	c.RedactPaths()
	return &LiveCatalog{currentCatalog: c, changeSignal: make(chan struct{}), openNewer: func(c *Catalog) (*Catalog, error) { return c.WithNewNotes(), nil }}
}

// Open returns the current catalog. It remains valid across refreshes until the caller closes it.
func (l *LiveCatalog) Open() *Catalog {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.currentCatalog.Retain()
}

// Changed returns a channel that is closed when Open would next return another catalog.
func (l *LiveCatalog) Changed() <-chan struct{} {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.changeSignal
}

// Refresh switches to a new generation or new notes, if there are any. Corruption is returned as an error. On an error
// the current catalog is kept.
func (l *LiveCatalog) Refresh() (err error) {
	defer func() { l.isStale.Store(err != nil) }()
	return integrity.RunGuarded(l.refreshCatalog)
}

func (l *LiveCatalog) refreshCatalog() error {
	l.refreshMutex.Lock()
	defer l.refreshMutex.Unlock()
	old := l.currentCatalog
	if l.openNewer == nil {
		return nil
	}
	next, err := l.openNewer(old)
	if err != nil || next == nil {
		return err
	}
	if next.generationState != old.generationState {
		next.RedactPaths()
	}
	return l.replaceCatalog(next)
}

func (l *LiveCatalog) replaceCatalog(next *Catalog) error {
	l.mutex.Lock()
	old := l.currentCatalog
	close(l.changeSignal)
	l.currentCatalog, l.changeSignal = next, make(chan struct{})
	l.mutex.Unlock()
	return old.Close()
}

// IsStale reports whether the last Refresh failed.
func (l *LiveCatalog) IsStale() bool { return l.isStale.Load() }

// OpenNewer is Store.OpenNewer for one user's session. It ignores a failed refresh, which the server's periodic Refresh
// reports.
func (l *LiveCatalog) OpenNewer(current *Catalog) (*Catalog, error) {
	_ = l.Refresh() // so that the result includes any note that the user has just written
	c := l.Open()
	if c == current {
		return nil, c.Close()
	}
	return c, nil
}

// Close replaces the current catalog with an empty one, for any later Open. The replaced catalog is released when its
// last user closes it.
func (l *LiveCatalog) Close() error {
	l.refreshMutex.Lock()
	defer l.refreshMutex.Unlock()
	empty, err := newEmptyCatalog(time.Time{})
	if err != nil {
		return err
	}
	l.openNewer = nil
	return l.replaceCatalog(empty)
}
