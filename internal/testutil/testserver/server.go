//go:build servers && unix

package testserver

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Host is the address of every server.
const Host = "127.0.0.1"

// serverProcess is a process with its own directory and port.
type serverProcess struct {
	Port int
	Stop func() // stops the process and waits for it to exit; idempotent

	t          testing.TB
	directory  string
	env        []string            // added to the test's environment
	credential *syscall.Credential // nil unless the test runs as root, which database servers reject
}

func newServerProcess(t testing.TB, account string) *serverProcess {
	t.Helper()
	dir, err := os.MkdirTemp("", "riffle-server") //nolint:usetesting // another user cannot enter the directory from t.TempDir
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, os.RemoveAll(dir)) })
	s := &serverProcess{t: t, directory: dir, Port: findFreePorts(t, 1)[0]}
	if os.Geteuid() == 0 && account != "" {
		systemUser, err := user.Lookup(account)
		if err != nil {
			systemUser, err = user.Lookup("nobody")
		}
		requireNoError(t, err)
		uid, _ := strconv.Atoi(systemUser.Uid) // always numeric on Unix
		gid, _ := strconv.Atoi(systemUser.Gid)
		s.credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		requireNoError(t, os.Chown(dir, uid, gid))
	}
	return s
}

func findFreePorts(t testing.TB, count int) (ports []int) {
	t.Helper()
	for range count {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", Host+":0")
		requireNoError(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// Address returns the server's host and port.
func (s *serverProcess) Address() string { return net.JoinHostPort(Host, strconv.Itoa(s.Port)) }

// writeFile writes a file in the server's directory, and returns its path.
func (s *serverProcess) writeFile(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.directory, name)
	requireNoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(s.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// fetchBody returns the response body for path, or "" if the server is not reachable yet.
func (s *serverProcess) fetchBody(path string) string {
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get("http://" + s.Address() + path)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // a partial body fails the caller's readiness check
	return string(body)
}

// findProgramOrSkip returns the path of a program that Debian does not package, or skips the test.
func findProgramOrSkip(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not on the PATH; .ci/servers installs it with micromamba", program)
	}
	return path
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *serverProcess) newCommand(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.SysProcAttr = s.directory, &syscall.SysProcAttr{Credential: s.credential}
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

// runProgram runs program to completion, as the server's user.
func (s *serverProcess) runProgram(program string, args ...string) {
	s.t.Helper()
	if out, err := s.newCommand(s.t.Context(), program, args).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// startProcess runs the server until the test ends, and waits until it is ready.
func (s *serverProcess) startProcess(program string, args []string, stopSignal os.Signal, isReady func() bool) {
	s.t.Helper()
	output, err := os.Create(filepath.Join(s.directory, "output"))
	requireNoError(s.t, err)
	defer output.Close()
	ctx, cancel := context.WithCancel(context.Background())
	cmd := s.newCommand(ctx, program, args)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, 30*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(stopSignal) }
	s.Stop = sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // the error only reports the stop signal
	})
	s.t.Cleanup(s.Stop)
	requireNoError(s.t, cmd.Start())
	for deadline := time.Now().Add(5 * time.Minute); !isReady(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			outputText, _ := os.ReadFile(output.Name())
			s.t.Fatalf("%s did not start:\n%s", program, outputText)
		}
	}
}
