package tui

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"riffle/internal/catalog"
	"riffle/model/integrity"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/homescreen"
	"riffle/tui/screen/lakescreen"
)

// explorer is the root model. It implements screen.Host, dispatches keys and draws the frame around the current screen.
type explorer struct {
	Options
	terminal
	navigator
	scheduler
	reachCounter reachableCounter
	loader       lakeLoader

	statusLine    render.Line // shown in place of the footer until the next key press
	width, height int
	frame         string
	fatalErr      error // ends the session
}

func newExplorer(ctx context.Context, options Options) (*explorer, error) {
	e := &explorer{Options: options, catalog: options.Catalog, scope: newCatalogScope(ctx), frameTimeout: 20 * time.Millisecond}
	if err := e.setUpTerminal(); err != nil {
		return nil, err
	}
	if e.catalog.IsPartial() {
		e.history = []screen.Screen{lakescreen.NewHome(e)}
	} else {
		e.history = []screen.Screen{homescreen.New(e)}
	}
	if options.StartRef != nil {
		e.OpenPage(*options.StartRef)
	}
	for _, problem := range e.catalog.ListNoteLogErrors() {
		e.ShowWarning("Some notes are not shown: %s", problem)
	}
	return e, nil
}

func (e *explorer) close() { e.scope.close(e.catalog) }

// Init starts watching for new generations.
func (e *explorer) Init() tea.Cmd {
	return tea.Batch(append(e.takePendingCommands(), e.scheduleTick())...)
}

// Update handles one message and draws the frame. Drawing happens here, not in View, because it starts the background
// work that the visible rows need.
func (e *explorer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if e.fatalErr == nil { // more messages can arrive before tea.Quit does
		e.fatalErr = e.handleMessage(msg)
	}
	if e.fatalErr != nil {
		return e, tea.Quit
	}
	return e, tea.Batch(e.takePendingCommands()...)
}

// View is empty, because localExplorer and remoteExplorer write the frame themselves.
func (*explorer) View() tea.View { return tea.View{} }

// handleMessage handles msg. An error ends the session.
func (e *explorer) handleMessage(msg tea.Msg) (err error) {
	e.deadline = time.Now().Add(e.frameTimeout)
	panicErr := runGuarded(func() { err = e.dispatchMessage(msg) })
	return cmp.Or(panicErr, err)
}

func (e *explorer) dispatchMessage(msg tea.Msg) error {
	switch msg := msg.(type) {
	case Size:
		e.width, e.height = msg.Width, msg.Height
		if msg.Width == 0 { // the terminal does not report its size
			e.width, e.height = 80, 24
		}
	case tea.KeyPressMsg:
		e.handleKey(msg)
	case tea.PasteMsg:
		e.handlePaste(msg.Content)
	case tea.BackgroundColorMsg:
		e.matchBackgroundColor(msg.Color)
	case resultMsg:
		if err := msg.apply(); err != nil {
			return err
		}
	case tickMsg:
		e.pendingCommands = append(e.pendingCommands, e.scheduleTick())
		if !e.ReloadCatalog() && !msg.isNewMinute && !e.loader.isBlocking() {
			return nil
		}
	default: // Bubble Tea's notifications, such as the color profile, do not change the frame
		return nil
	}
	e.frame = e.painter.Paint(e.drawFrame())
	return nil
}

// tickMsg triggers a check for a new generation. The frame is also redrawn once a minute, to update the ages on it.
type tickMsg struct{ isNewMinute bool }

func (e *explorer) scheduleTick() tea.Cmd {
	if e.RemoteTerminal != nil { // RemoteTerminal.GetChangeSignal reports new generations
		return nil
	}
	return tea.Every(time.Second, func(t time.Time) tea.Msg { return tickMsg{t.Second() == 0} })
}

// ReloadCatalog implements screen.CatalogSource.
func (e *explorer) ReloadCatalog() bool {
	if e.OpenNewer == nil {
		return false
	}
	var next *catalog.Catalog
	err := integrity.RunGuarded(func() (err error) { // corruption in a newer generation must not end the explorer
		next, err = e.OpenNewer(e.catalog)
		return err
	})
	if err != nil {
		e.ShowWarning("Still showing the earlier data: %v", err)
	} else if next != nil {
		e.SetCatalog(next)
	}
	return err != nil || next != nil
}

// SetCatalog implements screen.CatalogSource.
func (e *explorer) SetCatalog(next *catalog.Catalog) {
	previous, scope, current := e.catalog, e.scope, e.CurrentScreen()
	e.catalog, e.scope = next, newCatalogScope(scope.sessionCtx)
	defer func() {
		scope.cancel()
		go scope.close(previous, e.finalReads...)
		e.finalReads = nil
	}()
	e.multiSelection = screen.TranslateRefs(e, previous, e.multiSelection)
	if e.overlay != nil && !e.overlay.OnCatalogChange(previous) {
		e.overlay = nil
	}
	var remaining []screen.Screen
	index := 0
	for i, s := range e.history {
		if s.OnCatalogChange(previous) {
			remaining = append(remaining, s)
			if i <= e.historyIndex {
				index = len(remaining) - 1
			}
		}
	}
	e.history, e.historyIndex = remaining, index
	if e.CurrentScreen() != current {
		e.ShowWarning("The store has new data, without %s.", current.Title())
	} else if next.Generation() != previous.Generation() && !next.Generation().IsCompaction {
		e.ShowStatus("The store has new data, which is shown now.")
	}
}
