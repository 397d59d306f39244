package screen

import (
	"context"
	"time"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/tui/render"
)

// Host is the explorer as a screen sees it. Call its methods only from the update loop, never from background work.
type Host interface {
	CatalogSource
	Navigator
	MultiSelector
	StatusReporter
	Scheduler
	CatalogLoader
	Terminal

	// Config returns the session's settings.
	Config() *Config
	// Now returns the time by the session's clock.
	Now() time.Time
}

// CatalogSource holds the catalog that every screen shows.
type CatalogSource interface {
	// Catalog returns the current catalog. A later call may return another one; see Screen.OnCatalogChange.
	Catalog() *catalog.Catalog
	// SetCatalog replaces the catalog with next, notifies every screen, and closes the previous catalog.
	SetCatalog(next *catalog.Catalog)
	// ReloadCatalog switches to the store's newest generation, and reports whether the frame changed.
	ReloadCatalog() bool
	// CurrentUser returns the user of the session.
	CurrentUser() catalog.Author
	// RequestReachableCount returns the number of nodes reachable from n in direction d. If that is not yet known, it is counted
	// in the background and another frame is drawn.
	RequestReachableCount(n model.NodeIndex, d model.Direction) (count int, isKnown bool)
}

// Navigator manages the history of screens and the overlay.
type Navigator interface {
	// Open makes s the current screen, closes the overlay and discards the forward history.
	Open(s Screen)
	// OpenPage opens the page of ref, and records a view of it.
	OpenPage(ref catalog.Ref)
	// NavigateBack returns to the previous screen. On the first screen it clears the multi-selection.
	NavigateBack()
	// ShowOverlay draws s over the current screen and gives it the keyboard.
	ShowOverlay(s Screen)
	// CloseOverlay closes the overlay, if there is one.
	CloseOverlay()
	// CurrentScreen returns the screen at the current position in the history.
	CurrentScreen() Screen
	// FocusedScreen returns the overlay if there is one, and otherwise the current screen.
	FocusedScreen() Screen
	// LastOpenedScreen returns the last screen in the history.
	LastOpenedScreen() Screen
	// Quit ends the session.
	Quit()
}

// MultiSelector holds the refs that the user has marked.
type MultiSelector interface {
	// MultiSelection returns the marked refs, oldest first. The caller must not modify the slice.
	MultiSelection() []catalog.Ref
	// SetMultiSelection replaces the marked refs.
	SetMultiSelection(refs []catalog.Ref)
	// ToggleMultiSelection marks ref, or unmarks it if it is marked.
	ToggleMultiSelection(ref catalog.Ref)
	// ListTargetRefs returns the refs that a command acts on: the marked ones, or else the selected one.
	ListTargetRefs() []catalog.Ref
}

// StatusReporter shows a message in place of the footer until the next key press.
type StatusReporter interface {
	// ShowStatus reports a success.
	ShowStatus(format string, args ...any)
	// ShowWarning reports a failure. It applies SanitizeError to each error in args.
	ShowWarning(format string, args ...any)
	// ShowPathStatus reports a success as prefix followed by path, whose start is truncated to fit.
	ShowPathStatus(prefix, path string)
	// ShowStatusLine shows a line that is already styled.
	ShowStatusLine(line render.Line)
	// SanitizeError returns err without the details that a remote user must not see.
	SanitizeError(err error) error
}

// Scheduler runs work outside the update loop.
type Scheduler interface {
	// Context returns a context that is canceled when the catalog is replaced.
	Context() context.Context
	// Deadline returns the time at which the frame for the current message is due.
	Deadline() time.Time
	// RequestRedraw schedules another frame after the queued messages.
	RequestRedraw()
	// StartJob cancels j's previous work, and runs work in the background.
	StartJob(j *BackgroundJob, work JobFunc)
	// StartJobAndWait is StartJob for work that is usually fast. It waits for the result until Deadline, so that the
	// screen does not flicker and keys that were typed ahead act on the result.
	StartJobAndWait(j *BackgroundJob, work JobFunc)
	// StartTask runs work in the background, redraws periodically, and then calls onDone in the update loop.
	StartTask(t *Task, work func(context.Context) error, onDone func(error))
	// BeforeCatalogClose, called from Screen.OnCatalogChange, runs read in the background before the previous catalog is closed.
	BeforeCatalogClose(read func())
}

// CatalogLoader loads more of a back end that is read a part at a time. A full graph has nothing to load.
type CatalogLoader interface {
	// Prefetch records that the frame being drawn needs request. What is missing is fetched after the frame.
	Prefetch(request catalog.FetchRequest)
	// LoadCatalog switches to the catalog that load returns, and then calls onLoaded. The footer shows label meanwhile.
	LoadCatalog(label string, load func(context.Context, *catalog.Catalog) (*catalog.Catalog, error), onLoaded func())
	// StartLoadJob runs work in the background, and suspends prefetching so that no new catalog cancels it. The footer
	// shows label meanwhile, and esc cancels the work.
	StartLoadJob(label string, work JobFunc)
	// IsLoading reports whether a load is running.
	IsLoading() bool
	// HasPendingPrefetch reports whether the frame being drawn has requested data that is not loaded.
	HasPendingPrefetch() bool
}

// Terminal is the user's terminal.
type Terminal interface {
	// TerminalHeight returns the number of rows.
	TerminalHeight() int
	// IsRemote reports whether the session runs in a server, over SSH.
	IsRemote() bool
	// CopyToClipboard copies text, and shows a status message that calls it description.
	CopyToClipboard(description, text string)
	// OpenEditor edits text in the user's $EDITOR, and calls onEdited with the result.
	OpenEditor(text string, onEdited func(string))
}
