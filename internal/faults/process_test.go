//go:build unix

package faults

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/creack/pty"
)

// backgroundProcess is a riffle child process and the file that receives its output.
type backgroundProcess struct {
	*testStore
	cmd    *exec.Cmd
	output *os.File
}

func (s *testStore) newProcess(args ...string) *backgroundProcess {
	output, err := os.Create(filepath.Join(s.TempDir(), "output"))
	s.requireNoError(err)
	r := &backgroundProcess{s, s.newCommand(args...), output}
	s.Cleanup(func() {
		if r.cmd.Process != nil && r.cmd.Process.Kill() == nil {
			_ = r.cmd.Wait() // it was killed
		}
		_ = output.Close()
	})
	return r
}

func (s *testStore) startProcess(args ...string) *backgroundProcess {
	r := s.newProcess(args...)
	r.cmd.Stdout, r.cmd.Stderr = r.output, r.output
	s.requireNoError(r.cmd.Start())
	return r
}

func (p *backgroundProcess) readOutput() string {
	text, _ := os.ReadFile(p.output.Name()) // a read error yields empty output
	return string(text)
}

func (p *backgroundProcess) waitForOutput(text string) {
	p.Helper()
	hadFailed := p.Failed()
	defer func() {
		if p.Failed() && !hadFailed {
			p.Logf("process output: %q", p.readOutput())
		}
	}()
	p.waitUntil(text, func() bool { return strings.Contains(p.readOutput(), text) })
}

// serverProcess is `riffle serve` on loopback.
type serverProcess struct {
	*backgroundProcess
	url string
}

func (s *testStore) startServer() *serverProcess {
	r := s.startProcess("serve", "--http", "127.0.0.1:0", "--fold-every", "0")
	r.waitForOutput("listening")
	return &serverProcess{r, regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(r.readOutput())}
}

func (p *serverProcess) stop() {
	p.requireNoError(p.cmd.Process.Signal(syscall.SIGTERM))
	if err := p.cmd.Wait(); err != nil {
		p.Fatalf("%v\n%s", err, p.readOutput())
	}
}

// sendRequest returns the status and the body. The status is zero if the server did not respond.
func (p *serverProcess) sendRequest(method, path, body string) (int, string) {
	request, _ := http.NewRequest(method, p.url+path, strings.NewReader(body)) // the URL is valid
	request.Header.Set("Authorization", "Bearer "+apiToken)
	request.Close = true
	response, err := (&http.Client{Timeout: hangTimeout}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // the status is the acknowledgement
	return response.StatusCode, string(text)
}

// formatEvent returns an OpenLineage event in which a job reads the table origin and writes the table live.<name>.
func formatEvent(name string) string {
	return fmt.Sprintf(`{"eventType":"COMPLETE","eventTime":"2026-01-01T00:00:00Z","run":{"runId":"1"},"job":{"namespace":"n","name":"make_%s"},`+
		`"inputs":[{"namespace":"hive","name":"origin"}],"outputs":[{"namespace":"hive","name":"live.%[1]s"}]}`, name)
}

func (p *serverProcess) sendEvent(name string) int {
	status, _ := p.sendRequest(http.MethodPost, "/api/v1/lineage", formatEvent(name))
	return status
}

// listEventTables lists the tables that compacted events have created.
func (s *testStore) listEventTables() string { return s.runCommand("", "downstream", "origin").stdout }

// explorerProcess is the explorer running on a pseudo-terminal.
type explorerProcess struct {
	*backgroundProcess
	terminal *os.File
}

func (s *testStore) startExplorer() *explorerProcess {
	r := s.newProcess()
	terminal, err := pty.StartWithSize(r.cmd, &pty.Winsize{Cols: 160, Rows: 30})
	s.requireNoError(err)
	s.Cleanup(func() { _ = terminal.Close() })
	go func() { _, _ = io.Copy(r.output, terminal) }() // returns an error when the explorer exits
	r.waitForOutput("help")
	return &explorerProcess{r, terminal}
}

func (p *explorerProcess) pressKeys(keys string) {
	_, _ = p.terminal.WriteString(keys) // if the explorer has exited, the caller's assertion fails
}

// quit sends ctrl+c, waits for the explorer to exit and returns its exit status. The explorer may have exited already.
func (p *explorerProcess) quit() int {
	p.pressKeys("\x03")
	p.waitForOutput("\x1b[?1049l")
	_ = p.cmd.Wait() // the exit status is returned below
	return p.cmd.ProcessState.ExitCode()
}
