package tui

import (
	"context"
	"errors"
	"io"
	"time"

	"riffle/internal/catalog"
	"riffle/themes"
	"riffle/tui/screen"
)

// Options configures one explorer session.
type Options struct {
	screen.Config

	// Catalog is the catalog to show. The explorer closes it, and those that OpenNewer returns.
	Catalog *catalog.Catalog
	// OpenNewer returns a later generation than its argument, or nil if there is none. It may be nil.
	OpenNewer func(*catalog.Catalog) (*catalog.Catalog, error)
	// Origin is the header's label for data that is not the user's own store.
	Origin string
	// StartRef is the page to open first. It may be nil.
	StartRef *catalog.Ref

	Themes   themes.Loader
	Theme    string // empty to match the terminal's background
	UseASCII bool

	In  io.Reader // nil to open the process's terminal
	Out io.Writer
	Now func() time.Time
	// RemoteTerminal is set for a terminal at the other end of a connection.
	RemoteTerminal *RemoteTerminal
}

// DatabaseServices is what Options needs to offer queries and jobs.
type DatabaseServices = screen.DatabaseServices

// Run runs the explorer until the user quits or ctx is canceled. It restores the terminal before it returns or panics.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	e, err := newExplorer(ctx, options)
	if err != nil {
		return errors.Join(err, options.Catalog.Close())
	}
	defer func() {
		e.close()
		stop()
		e.tasks.Wait() // canceled tasks still notify their servers and record their runs
	}()
	run := runLocal
	if options.RemoteTerminal != nil {
		run = runRemote
	}
	err = run(ctx, e)
	if panicErr, isPanic := errors.AsType[*panicError](e.fatalErr); isPanic {
		panic(panicErr)
	}
	return errors.Join(err, e.fatalErr)
}
