//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	signals "os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// These tests run riffle as a child process, to cover signals and terminal modes. The store's fault tests are in internal/faults.

var killCount = flag.Int("kills", 40, "number of processes that each kill test kills")

func TestMain(m *testing.M) {
	if os.Getenv("RIFFLE_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

func newRiffleCommand(store string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = []string{"RIFFLE_TEST_MAIN=1", "RIFFLE_STORE=" + store, "HOME=" + store, "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func mustRun(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args[1:], err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestInterruptedImportExitsWith130(t *testing.T) {
	cmd := newRiffleCommand(t.TempDir(), "import", "-")
	in, _ := cmd.StdinPipe() // fails only after Start
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so that riffle is reading when this returns.
	if _, err := io.WriteString(in, `{"type":"snapshot"}`+strings.Repeat("\n", 1<<20)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("exit %d", cmd.ProcessState.ExitCode())
	}
}

// testTerminal is a pseudo-terminal that does not reply to queries.
type testTerminal struct {
	*os.File
	t      *testing.T
	output []byte
}

func startInTerminal(t *testing.T, cmd *exec.Cmd) *testTerminal {
	t.Helper()
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Stop()
		_ = file.Close()
	})
	return &testTerminal{File: file, t: t}
}

func (term *testTerminal) waitForOutput(text string) {
	term.t.Helper()
	for buffer := make([]byte, 4096); !bytes.Contains(term.output, []byte(text)); {
		n, err := term.Read(buffer)
		term.output = append(term.output, buffer[:n]...)
		if err != nil {
			term.t.Fatalf("the output ended without %q: %q", text, term.output)
		}
	}
}

func TestCommandsSendNoTerminalQueries(t *testing.T) {
	cmd := newRiffleCommand(t.TempDir(), "--demo", "top")
	term := startInTerminal(t, cmd)
	term.waitForOutput("lists all")
	if bytes.Contains(term.output, []byte("\x1b")) || cmd.Wait() != nil {
		t.Errorf("got %q", term.output)
	}
}

// waitForRestore reads until the explorer has disabled bracketed paste, shown the cursor and left the alternate screen.
func (term *testTerminal) waitForRestore() {
	term.t.Helper()
	for _, sequence := range []string{"\x1b[?2004l", "\x1b[?25h", "\x1b[?1049l"} {
		term.waitForOutput(sequence)
	}
}

// pressAndWait discards the output read so far, sends keys and waits for text.
func (term *testTerminal) pressAndWait(keys, text string) {
	term.t.Helper()
	term.output = nil
	if _, err := term.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	term.waitForOutput(text)
}

// startInShell runs script in a shell with job control. $0 is riffle, and `modes` prints the last exit status and whether the
// terminal's modes equal the initial ones.
func startInShell(t *testing.T, store, script string) *testTerminal {
	cmd := exec.Command("sh", "-mc", `was=$(stty -g); modes() { echo "status $?, modes $([ "$(stty -g)" = "$was" ] && echo kept)."; }; `+script, os.Args[0])
	cmd.Env = newRiffleCommand(store).Env
	cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
	term := startInTerminal(t, cmd)
	t.Cleanup(func() { _ = cmd.Wait() }) // the test has checked the script's output
	return term
}

func TestExplorerRestoresTerminalOnEveryExit(t *testing.T) {
	for exitMethod, signal := range map[string]syscall.Signal{"q": 0, "\x03": 0, "SIGTERM": syscall.SIGTERM, "SIGINT": syscall.SIGINT, "SIGHUP": syscall.SIGHUP} {
		if signals.Ignored(syscall.SIGHUP) && signal == syscall.SIGHUP { // as under nohup
			continue
		}
		store, status := filepath.Join(t.TempDir(), "untouched"), 0
		term := startInShell(t, store, `sh -c 'echo $$; exec "$0" demo' "$0"; modes`)
		term.waitForOutput("help")
		pid, err := strconv.Atoi(strings.Fields(string(term.output))[0])
		if err != nil {
			t.Fatal(err)
		}
		term.pressAndWait("/daily rev\r", "Overview")
		if signal != 0 {
			err, status = syscall.Kill(pid, signal), 130
		} else {
			_, err = term.WriteString(exitMethod)
		}
		if err != nil {
			t.Fatal(err)
		}
		term.waitForRestore()
		term.waitForOutput(fmt.Sprintf("status %d, modes kept.", status))
		if _, err := os.Stat(store); !os.IsNotExist(err) {
			t.Error("the demo accessed the store directory")
		}
	}
}

func TestExplorerRestoresTerminalWhileSuspended(t *testing.T) {
	term := startInShell(t, t.TempDir(), `"$0" demo; modes; read line; fg; modes`)
	term.waitForOutput("help")
	term.pressAndWait("\x1a", "modes kept.")
	term.waitForRestore()
	term.pressAndWait("\n", " riffle ")
	term.waitForOutput("\x1b[?1049h")
	term.waitForOutput("\x1b[?2004h")
	term.pressAndWait("q", "status 0, modes kept.")
	term.waitForRestore()
}

func TestExplorerDoesNotSuspendWithoutShell(t *testing.T) {
	cmd := newRiffleCommand(t.TempDir(), "demo")
	term := startInTerminal(t, cmd)
	term.waitForOutput("help")
	term.pressAndWait("\x1a", "no shell here")
	term.pressAndWait("q", "\x1b[?1049l")
	if cmd.Wait() != nil {
		t.Errorf("the explorer exited with %v", cmd.ProcessState)
	}
}
