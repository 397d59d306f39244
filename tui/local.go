package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"riffle/tui/render"
)

const (
	// frameInterval is the minimum time between two frames, so that a slow terminal skips frames and never falls behind.
	frameInterval = time.Second / 60
	// replyTimeout is how long after the background color query an exit waits for the reply, which the shell would otherwise read.
	replyTimeout = 250 * time.Millisecond
)

// localExplorer runs an explorer on a terminal device, and writes a frame only when it changes.
type localExplorer struct {
	*explorer
	console     uv.Console
	messages    chan tea.Msg // from the input reader
	stopInput   func()
	markReplied func() // records that the background color reply has been read

	screen           render.Screen
	lastFrameTime    time.Time
	isFrameScheduled bool
}

// frameDueMsg is the message that frameInterval has passed since the last frame.
type frameDueMsg struct{}

// foregroundTask is the message that hands the terminal to run, and then calls done with run's error.
type foregroundTask struct {
	run  func() error
	done func(error)
}

func runLocal(ctx context.Context, e *explorer) (err error) {
	if e.In == nil && term.IsTerminal(int(os.Stdin.Fd())) {
		e.In = os.Stdin
	} else if e.In == nil {
		input, output, err := tea.OpenTTY()
		if err != nil {
			return err
		}
		defer input.Close()
		defer output.Close()
		e.In = input
	}
	input, isInputFile := e.In.(uv.File)
	output, isOutputFile := e.Out.(uv.File)
	if !isInputFile || !isOutputFile {
		return fmt.Errorf("a local explorer needs terminal files for In and Out, got %T and %T", e.In, e.Out)
	}
	l := &localExplorer{explorer: e, console: uv.NewConsole(input, output, nil), messages: make(chan tea.Msg)}
	awaitingReply, markReplied := context.WithTimeout(context.Background(), replyTimeout)
	defer markReplied()
	l.markReplied = markReplied
	if err := l.acquireTerminal(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.releaseTerminal()) }()
	if e.needsBackgroundColor() {
		e.writeSequence(ansi.RequestBackgroundColor)
	} else {
		markReplied()
	}
	resizes, stopResizes := watchResizes(l.readSize)
	defer stopResizes()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	program := newProgram(ctx, l)
	go l.forwardEvents(ctx, program, resizes)
	_, err = program.Run()
	<-awaitingReply.Done()
	return err
}

func (l *localExplorer) forwardEvents(ctx context.Context, program *tea.Program, resizes <-chan os.Signal) {
	program.Send(l.readSize())
	for {
		select {
		case <-ctx.Done():
			return
		case <-resizes:
			program.Send(l.readSize())
		case msg := <-l.messages:
			program.Send(msg)
		}
	}
}

func (l *localExplorer) readSize() Size {
	width, height, _ := l.console.GetSize() // zero on failure, for which the explorer has a default
	return Size{width, height}
}

// acquireTerminal enters raw mode and the alternate screen, and starts reading input.
func (l *localExplorer) acquireTerminal() error {
	if _, err := l.console.MakeRaw(); err != nil {
		return fmt.Errorf("set the terminal to raw mode: %w", err)
	}
	reader, err := uv.NewCancelReader(l.In)
	if err != nil {
		return errors.Join(fmt.Errorf("read the terminal: %w", err), l.console.Restore())
	}
	readCtx, stopReading := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	send := func(msg tea.Msg) {
		if _, isReply := msg.(tea.BackgroundColorMsg); isReply {
			l.markReplied()
		}
		select {
		case l.messages <- msg:
		case <-readCtx.Done():
		}
	}
	go func() {
		defer close(stopped)
		err := readInput(reader, send)
		if readCtx.Err() == nil && !errors.Is(err, io.EOF) {
			send(resultMsg{ctx: context.Background(), cancel: func() {}, err: fmt.Errorf("read the terminal: %w", err)})
		}
	}()
	l.stopInput = func() {
		stopReading()
		if reader.Cancel() {
			<-stopped
		}
		_ = reader.Close() // releases only the means of cancellation
	}
	l.writeSequence(enterScreenSequence)
	return nil
}

// releaseTerminal undoes acquireTerminal, if that succeeded.
func (l *localExplorer) releaseTerminal() error {
	if l.stopInput == nil {
		return nil
	}
	l.stopInput()
	l.stopInput = nil
	l.writeSequence(leaveScreenSequence)
	return l.console.Restore()
}

func (l *localExplorer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case frameDueMsg:
		l.isFrameScheduled = false
		l.writeFrame()
		return l, nil
	case foregroundTask:
		return l.runForegroundTask(msg)
	case Size:
		l.screen = render.Screen{}
	}
	_, cmd := l.explorer.Update(msg)
	if delay := frameInterval - time.Since(l.lastFrameTime); delay <= 0 {
		l.writeFrame()
	} else if !l.isFrameScheduled {
		l.isFrameScheduled, cmd = true, tea.Batch(cmd, tea.Tick(delay, func(time.Time) tea.Msg { return frameDueMsg{} }))
	}
	return l, cmd
}

func (l *localExplorer) runForegroundTask(task foregroundTask) (tea.Model, tea.Cmd) {
	err := l.releaseTerminal()
	if err == nil {
		err = task.run()
	}
	l.pendingCommands = append(l.pendingCommands, func() tea.Msg { return newCallbackMsg(func() { task.done(err) }) })
	if err := l.acquireTerminal(); err != nil {
		l.fatalErr = errors.Join(l.fatalErr, err)
	}
	return l.Update(l.readSize()) // which repaints the screen
}

func (l *localExplorer) writeFrame() {
	if l.frame == "" {
		return
	}
	if update := l.screen.UpdateRows(l.frame); len(update) > 0 {
		l.writeSequence(string(update))
		l.lastFrameTime = time.Now()
	}
}
