package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/anmitsu/go-shlex"
	"github.com/creack/pty"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"riffle/internal/cli"
)

var (
	// A riffle command that contains one of these needs an external system, so its flags and arguments are validated but it is not
	// run.
	externalSystemMarkers = []string{"postgres://", "s3://", " lake build ", " push ", "/usr/bin/riffle"}
	// These programs need an external system, modify the machine, or only consume riffle's output. They are not started.
	externalPrograms = []string{"bq", "dbt", "gcloud", "hdfs", "python", "dot", "sudo", "goreleaser"}
	// These programs access only the home directory, and are run. Any unlisted program fails the test.
	localPrograms = []string{"cut", "tar"}
)

// syncBuffer is a buffer that the commands of a pipeline can write concurrently. As standard output, it counts as a terminal.
type syncBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(p)
}

func (s *syncBuffer) String() string {
	s.Lock()
	defer s.Unlock()
	return s.text.String()
}

// runScript runs script as if on a terminal, and returns its standard output.
func (r *exampleRunner) runScript(script string) string {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err != nil {
		r.t.Fatalf("%v, in\n%s", err, script)
	}
	var output syncBuffer
	for _, statement := range file.Stmts {
		var messages syncBuffer
		requireNoError(r.t, interp.StdIO(nil, &output, &messages)(r.interpreter))
		expected := 0
		for _, comment := range statement.Comments {
			if status := regexp.MustCompile(`exits with (\d)`).FindStringSubmatch(comment.Text); status != nil {
				expected, _ = strconv.Atoi(status[1])
			}
		}
		err := r.interpreter.Run(r.t.Context(), statement)
		if status, exited := errors.AsType[interp.ExitStatus](err); int(status) != expected || err != nil && !exited {
			r.t.Errorf("%s\nends with %v, expected status %d\n%s", script[statement.Pos().Offset():statement.End().Offset()], err, expected, &messages)
		}
	}
	return output.String()
}

// newExecHandler intercepts every program that the shell starts, so that no example connects to a host that it names.
func (r *exampleRunner) newExecHandler(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		line := strings.ReplaceAll(strings.Join(args, " "), r.getenv("HOME"), "~")
		switch program := args[0]; {
		case filepath.Base(program) == "riffle" && slices.ContainsFunc(externalSystemMarkers, func(s string) bool { return strings.Contains(line, s) }):
			return validateArgs(args[1:])
		case program == "curl" && r.serverURL != "" && strings.Contains(line, " localhost:8080/") && !strings.Contains(line, "://"):
			for i := range args {
				args[i] = strings.Replace(args[i], "localhost:8080", r.serverURL, 1)
			}
			return next(ctx, append(args, "--fail", "--silent", "--show-error"))
		case program == "ssh":
			return validateSSHArgs(args[1:])
		case slices.Contains(externalPrograms, program):
			return drainStdin(ctx)
		case regexp.MustCompile(`://|\s/`).MatchString(line):
			return errors.New("the command names a host or a file outside the home directory, and matches no externalSystemMarkers")
		case program == "riffle":
			return r.runRiffle(ctx, args[1:])
		case strings.HasPrefix(line, "go run . "):
			return r.runRiffle(ctx, args[3:])
		case program == "go", program == "make", strings.HasPrefix(program, ".ci/"):
			return checkProjectPaths(args)
		case slices.Contains(localPrograms, program):
			return next(ctx, args)
		}
		return fmt.Errorf("%s is in neither localPrograms nor externalPrograms", args[0])
	}
}

func drainStdin(ctx context.Context) (err error) {
	if in := interp.HandlerCtx(ctx).Stdin; in != nil {
		_, err = io.Copy(io.Discard, in)
	}
	return err
}

func (r *exampleRunner) runRiffle(ctx context.Context, args []string) error {
	call := interp.HandlerCtx(ctx)
	_, isTerminal := call.Stdout.(*syncBuffer)
	shell := cli.Shell{
		In: call.Stdin, Out: call.Stdout, Err: call.Stderr, IsOutputTerminal: isTerminal, Now: getFixedTime,
		Getenv: func(name string) string { return call.Env.Get(name).String() },
	}
	if shell.In == nil {
		shell.In = strings.NewReader("")
	}
	switch cmd, _ := findCommand(args); cmd.Name() {
	case "serve":
		return r.startServer(args, shell)
	case "riffle", "demo":
		if isTerminal {
			terminal := openAutoQuitTerminal(r.t)
			shell.In, shell.Out, shell.IsInputTerminal = terminal, terminal, true
		}
	}
	if status := cli.Run(ctx, args, shell); status != 0 {
		return interp.ExitStatus(uint8(status))
	}
	return nil
}

// openAutoQuitTerminal returns a pseudo-terminal that presses ctrl+c whenever it receives an escape sequence,
// so that an explorer opens and exits.
func openAutoQuitTerminal(t *testing.T) *os.File {
	t.Helper()
	controller, terminal, err := pty.Open()
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("the explorer's examples need a pseudo-terminal")
	}
	requireNoError(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	requireNoError(t, pty.Setsize(controller, &pty.Winsize{Cols: 80, Rows: 24}))
	go func() {
		defer controller.Close()
		for buffer := make([]byte, 1<<16); ; {
			count, err := controller.Read(buffer)
			if err != nil {
				return
			}
			if bytes.ContainsRune(buffer[:count], '\x1b') { // other output may be the echo of ctrl+c
				_, _ = controller.WriteString("\x03") // the explorer may have exited
			}
		}
	}()
	return terminal
}

// validateArgs parses and validates a riffle command line without running it.
func validateArgs(args []string) error {
	cmd, rest := findCommand(args)
	if err := cmd.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// validateSSHArgs validates the command line that ssh would send to a riffle server.
func validateSSHArgs(args []string) error {
	remote := regexp.MustCompile(`^(?:-t |-p \d+ )*\S+ ?(?:-- )?`).ReplaceAllString(strings.Join(args, " "), "")
	words, err := shlex.Split(remote, true)
	return errors.Join(err, validateArgs(words))
}

// checkProjectPaths checks that the packages and scripts that a developer's command names exist.
func checkProjectPaths(args []string) error {
	for _, arg := range args {
		if (strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, ".ci/")) && arg != "./riffle" {
			if _, err := os.Stat(filepath.Join(projectRoot, strings.TrimSuffix(arg, "..."))); err != nil {
				return err
			}
		}
	}
	return nil
}
