package tui

import (
	"time"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/model"
	"riffle/tui/screen"
)

var _ screen.Host = (*explorer)(nil)

// CurrentUser implements screen.CatalogSource.
func (e *explorer) CurrentUser() catalog.Author { return e.catalog.ResolveAuthor(e.User) }

// recordView records that the user opened the page of n, if Config.ShouldRecordViews is set.
func (e *explorer) recordView(n model.NodeIndex) {
	if e.ShouldRecordViews {
		_ = notes.RecordView(e.catalog, e.CurrentUser(), n, e.Now()) // a user with read-only access still sees the page
	}
}

// Config implements screen.Host.
func (e *explorer) Config() *screen.Config { return &e.Options.Config }

// Now implements screen.Host.
func (e *explorer) Now() time.Time { return e.Options.Now() }

// Catalog implements screen.CatalogSource.
func (e *explorer) Catalog() *catalog.Catalog { return e.catalog }

// TerminalHeight implements screen.Terminal.
func (e *explorer) TerminalHeight() int { return e.height }

// IsRemote implements screen.Terminal.
func (e *explorer) IsRemote() bool { return e.RemoteTerminal != nil }
