package tui

import (
	"context"
	"io"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"riffle/tui/render"
)

// RemoteTerminal replaces the terminal device for a session that runs in a server. With it, Options.Out must be safe for
// concurrent use.
type RemoteTerminal struct {
	// Sizes receives the terminal's size, initially and after each change.
	Sizes <-chan Size
	// GetChangeSignal returns a channel that is closed when Options.OpenNewer has a new generation.
	GetChangeSignal func() <-chan struct{}
}

// remoteExplorer writes only the cells that change, from a goroutine of its own.
type remoteExplorer struct {
	*explorer
	resizeCount int
	latestFrame chan remoteFrame // has capacity 1, so that a slow connection skips frames and never lags
}

type remoteFrame struct {
	text        string
	resizeCount int
}

func runRemote(ctx context.Context, e *explorer) error {
	ctx, cancel := context.WithCancel(ctx)
	r := &remoteExplorer{explorer: e, latestFrame: make(chan remoteFrame, 1)}
	program := newProgram(ctx, r)
	e.writeSequence(enterScreenSequence)
	if e.needsBackgroundColor() {
		e.writeSequence(ansi.RequestBackgroundColor)
	}
	var goroutines sync.WaitGroup
	goroutines.Go(r.draw)
	goroutines.Go(func() { e.RemoteTerminal.forwardEvents(ctx, program, e.In) })
	_, err := program.Run()
	cancel()
	close(r.latestFrame)
	goroutines.Wait()
	e.writeSequence(leaveScreenSequence)
	return err
}

func (r *remoteExplorer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, resized := msg.(Size); resized {
		r.resizeCount++
	}
	_, cmd := r.explorer.Update(msg)
	select {
	case <-r.latestFrame:
	default:
	}
	r.latestFrame <- remoteFrame{r.frame, r.resizeCount}
	return r, cmd
}

func (r *remoteExplorer) draw() {
	var screen render.Screen
	resizeCount := 0
	for frame := range r.latestFrame {
		if frame.resizeCount != resizeCount {
			screen, resizeCount = render.Screen{}, frame.resizeCount
		}
		if update := screen.Update(frame.text); resizeCount > 0 && len(update) > 0 {
			_, _ = r.Out.Write(update) // a lost connection cancels the context
		}
	}
}

// forwardEvents sends program the input, resizes, new generations and a tick each minute. In between, an explorer is idle.
func (r *RemoteTerminal) forwardEvents(ctx context.Context, program *tea.Program, input io.Reader) {
	select {
	case <-ctx.Done():
		return
	case size := <-r.Sizes: // before any key, since keys act on a drawn frame
		program.Send(size)
	}
	go func() { _ = readInput(input, program.Send) }() // a lost connection also cancels ctx
	minutes := time.NewTicker(time.Minute)
	defer minutes.Stop()
	changed := r.GetChangeSignal()
	program.Send(tickMsg{}) // for a change since the catalog was opened
	for {
		select {
		case <-ctx.Done():
			return
		case size := <-r.Sizes:
			program.Send(size)
		case <-changed:
			changed = r.GetChangeSignal()
			program.Send(tickMsg{})
		case <-minutes.C:
			program.Send(tickMsg{isNewMinute: true})
		}
	}
}
