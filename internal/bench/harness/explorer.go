//go:build unix

package harness

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// The input sequences of special keys.
const (
	KeyUp       = "\x1b[A"
	KeyDown     = "\x1b[B"
	KeyPageDown = "\x1b[6~"
	KeyCtrlU    = "\x15"
	KeyEscape   = "\x1b"
)

const (
	homeScreenText = "Matters" // one word, because a renderer may move the cursor instead of writing a space
	terminalType   = "xterm-256color"
	textTimeout    = time.Minute
)

// Terminal is the user's end of an explorer session. It records the output without interpreting it, and replies to no query.
type Terminal struct {
	input        io.Writer
	outputSignal chan struct{} // holds a value if output has arrived since the last receive

	mutex        sync.Mutex
	recentOutput []byte // since the last SendKeys
	byteCount    int64
}

func newTerminal(input io.Writer) *Terminal {
	return &Terminal{input: input, outputSignal: make(chan struct{}, 1)}
}

// Write receives the explorer's output.
func (t *Terminal) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.recentOutput = append(t.recentOutput, data...)
	t.byteCount += int64(len(data))
	select {
	case t.outputSignal <- struct{}{}:
	default:
	}
	return len(data), nil
}

// ByteCount returns the number of bytes received so far.
func (t *Terminal) ByteCount() int64 {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.byteCount
}

// SendKeys discards the output received so far and sends keys.
func (t *Terminal) SendKeys(keys string) {
	t.mutex.Lock()
	t.recentOutput = t.recentOutput[:0]
	select {
	case <-t.outputSignal:
	default:
	}
	t.mutex.Unlock()
	_, _ = io.WriteString(t.input, keys) // a closed session shows as a missing response
}

// TimeResponse sends keys and returns the time until output starts to arrive. hasResponse is false if none does within timeout.
func (t *Terminal) TimeResponse(keys string, timeout time.Duration) (latency time.Duration, hasResponse bool) {
	start := time.Now()
	t.SendKeys(keys)
	select {
	case <-t.outputSignal:
		return time.Since(start), true
	case <-time.After(timeout):
		return timeout, false
	}
}

// WaitForText waits until the output since the last SendKeys contains text.
func (t *Terminal) WaitForText(text string) error {
	for timeout := time.After(textTimeout); !t.hasReceived(text); {
		select {
		case <-t.outputSignal:
		case <-timeout:
			return fmt.Errorf("the explorer did not draw %q within %v", text, textTimeout)
		}
	}
	return nil
}

func (t *Terminal) hasReceived(text string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return bytes.Contains(t.recentOutput, []byte(text))
}

// WaitUntilIdle waits until no output has arrived for idleTime, and returns the time of the last output.
func (t *Terminal) WaitUntilIdle(idleTime time.Duration) time.Time {
	for lastOutput := time.Now(); ; lastOutput = time.Now() {
		select {
		case <-t.outputSignal:
		case <-time.After(idleTime):
			return lastOutput
		}
	}
}

// ListSearchKeys returns the keys that open the search and type a query with many results in a generated snapshot.
func ListSearchKeys() []string { return strings.Split("/pay order", "") }

// LocalExplorer is an explorer process on a 200×50 pseudo-terminal.
type LocalExplorer struct {
	*Terminal
	PID
	cmd *exec.Cmd
	pty *os.File
}

// StartExplorer starts binary on the store in storeDir, and returns once it has drawn the home screen.
func StartExplorer(binary, storeDir string) *LocalExplorer {
	cmd := exec.Command(binary, "--store", storeDir)
	cmd.Env = append(os.Environ(), "TERM="+terminalType)
	file := Must(pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50}))
	explorer := &LocalExplorer{newTerminal(file), PID(cmd.Process.Pid), cmd, file}
	go func() { _, _ = io.Copy(explorer.Terminal, file) }() // returns an error when the explorer exits
	PanicOnError(explorer.WaitForText(homeScreenText))
	return explorer
}

// Quit sends ctrl+c and waits for the process to exit.
func (e *LocalExplorer) Quit() {
	e.SendKeys("\x03")
	PanicOnError(e.cmd.Wait())
	PanicOnError(e.pty.Close())
}
