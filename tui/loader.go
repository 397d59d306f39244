package tui

import (
	"context"

	"riffle/internal/catalog"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
)

// lakeLoader loads more of a lake into the catalog. Each new catalog cancels all work on the previous one, so it runs one
// job at a time: the user's request if there is one, and otherwise the last frame's prefetch requests.
type lakeLoader struct {
	screen.BackgroundJob
	label           string // describes the user's request; empty for a prefetch
	initialRowsRead int64  // the lake's row counter when the job started
	requests        []catalog.FetchRequest
	isPaused        bool // set after a failure, until the next key press
}

// Prefetch implements screen.CatalogLoader.
func (e *explorer) Prefetch(request catalog.FetchRequest) {
	if e.catalog.Backend.NeedsFetch(request) {
		e.loader.requests = append(e.loader.requests, request)
	}
}

// fetchRequestedNodes starts fetching what the frame just drawn requested. Another frame is drawn when that is done.
func (l *lakeLoader) fetchRequestedNodes(e *explorer) {
	requests := l.requests
	l.requests = nil
	if len(requests) > 0 && !l.IsRunning() && !l.isPaused {
		e.LoadCatalog("", func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
			return c.Backend.FetchNodes(ctx, requests)
		}, func() {})
	}
}

// LoadCatalog implements screen.CatalogLoader. On a full graph, load has nothing to read, so it runs synchronously.
func (e *explorer) LoadCatalog(label string, load func(context.Context, *catalog.Catalog) (*catalog.Catalog, error), onLoaded func()) {
	work := func(ctx context.Context, c *catalog.Catalog) func() {
		next, err := load(ctx, c)
		return func() {
			if err != nil {
				e.loader.isPaused = true
				e.ShowWarning("%s.", nodeview.Capitalize(e.SanitizeError(err).Error()))
				return
			}
			if next != e.catalog {
				e.SetCatalog(next)
			}
			onLoaded()
		}
	}
	if e.catalog.IsPartial() {
		e.StartLoadJob(label, work)
	} else {
		work(context.Background(), e.catalog)()
	}
}

// StartLoadJob implements screen.CatalogLoader.
func (e *explorer) StartLoadJob(label string, work screen.JobFunc) {
	if !e.catalog.IsPartial() {
		e.StartJob(new(screen.BackgroundJob), work)
		return
	}
	e.loader.label, e.loader.initialRowsRead = label, lakebackend.FromCatalog(e.catalog).RowsRead()
	e.StartJob(&e.loader.BackgroundJob, work)
}

func (l *lakeLoader) isBlocking() bool { return l.label != "" && l.IsRunning() }

// drawLoadProgress draws the line that replaces the footer while the user waits for a load.
func drawLoadProgress(e *explorer) render.Line {
	line := render.NewText(render.StylePlain, e.loader.label+"…")
	if rows := lakebackend.FromCatalog(e.catalog).RowsRead() - e.loader.initialRowsRead; rows > 0 {
		line = line.Add(render.StyleMuted, "  "+textformat.FormatQuantity(rows, "row")+" read")
	}
	return render.JustifyLine(render.NewSpaces(1).Join(line), render.NewText(render.StyleKey, "esc").Add(render.StyleMuted, " cancel "), e.width)
}

func cancelLoadBinding(e *explorer) keymap.Binding {
	return keymap.Binding{Keys: "esc", Help: "stop reading", Run: func() {
		e.loader.Stop()
		e.ShowWarning("Stopped.")
	}}
}

// IsLoading implements screen.CatalogLoader.
func (e *explorer) IsLoading() bool { return e.loader.IsRunning() }

// HasPendingPrefetch implements screen.CatalogLoader.
func (e *explorer) HasPendingPrefetch() bool { return len(e.loader.requests) > 0 }
