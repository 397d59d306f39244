package cli

import (
	"fmt"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/report/ingestreport"
	"riffle/internal/textformat"
)

const (
	minRedrawInterval = 100 * time.Millisecond
	maxStatusWidth    = 79
)

// statusLine is a line on standard error that is redrawn in place. It draws nothing unless that stream is a terminal.
// It is safe for concurrent use.
type statusLine struct {
	shell        Shell
	mutex        sync.Mutex
	lastDrawTime time.Time
}

// draw replaces the line with text, at most once in each minRedrawInterval.
func (s *statusLine) draw(text string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.shell.IsErrorTerminal && time.Since(s.lastDrawTime) > minRedrawInterval {
		s.lastDrawTime = time.Now()
		fmt.Fprint(s.shell.Err, "\r"+ansi.Truncate(text, maxStatusWidth, "")+ansi.EraseLineRight)
	}
}

// clear erases the line, if it has been drawn.
func (s *statusLine) clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.lastDrawTime.IsZero() {
		fmt.Fprint(s.shell.Err, "\r"+ansi.EraseLineRight)
	}
}

// startUpdates calls update after initialDelay and then after each interval, until stop is called, which clears the line.
func (s *statusLine) startUpdates(initialDelay, interval time.Duration, update func()) (stop func()) {
	var updater sync.WaitGroup
	stopped := make(chan struct{})
	updater.Go(func() {
		for delay := initialDelay; ; delay = interval {
			select {
			case <-stopped:
				return
			case <-time.After(delay):
				update()
			}
		}
	})
	return func() {
		close(stopped)
		updater.Wait()
		s.clear()
	}
}

// showImportProgress sets request.Progress, and displays it until stop is called.
func showImportProgress(a *app, request *ingest.ImportRequest) (stop func()) {
	const interval = 150 * time.Millisecond
	progress, status := new(ingest.Progress), &statusLine{shell: a.Shell}
	request.Progress = progress
	notifyWaiting := sync.OnceFunc(func() { a.printNotice("Waiting for another import into this store to finish.") })
	return status.startUpdates(interval, interval, func() {
		stage, bytesRead, totalBytes := progress.Snapshot()
		if a.IsErrorTerminal {
			status.draw(ingestreport.FormatProgress(stage, bytesRead, totalBytes))
		} else if stage == ingest.StageWaiting { // so that the log of a scheduled import shows why it is blocked
			notifyWaiting()
		}
	})
}

// showLakeProgress displays the number of rows read from c, if it is a lake, from one second on until stop is called.
// c may be nil.
func showLakeProgress(a *app, c *catalog.Catalog) (stop func()) {
	if c == nil || lakebackend.FromCatalog(c) == nil || !a.IsErrorTerminal || a.sshSession != nil {
		return func() {}
	}
	status := &statusLine{shell: a.Shell}
	return status.startUpdates(time.Second, 200*time.Millisecond, func() {
		status.draw("reading the lake: " + textformat.FormatQuantity(lakebackend.FromCatalog(c).RowsRead(), "row"))
	})
}
