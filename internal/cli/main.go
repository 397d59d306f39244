// Package cli is riffle's command line, for local users and for SSH sessions. Each command parses its arguments, calls a
// lower layer, and passes the result to a package under internal/report.
//
// The commands that query or annotate the graph are derived from the registry in internal/operation: see operation.go.
// The others use this machine's terminal, files or databases, and each has its own file.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"
)

// Shell holds the standard streams, the environment variables and the clock of a command.
type Shell struct {
	In                                                 io.Reader
	Out, Err                                           io.Writer
	IsInputTerminal, IsOutputTerminal, IsErrorTerminal bool
	Getenv                                             func(string) string
	Now                                                func() time.Time
}

// Main runs the process's command line, and returns its exit status.
func Main() int {
	stopSignals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // handling an ignored SIGHUP would undo nohup
		stopSignals = append(stopSignals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals...)
	defer stop()
	isTerminal := func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
	return Run(ctx, os.Args[1:], Shell{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv, Now: time.Now,
		IsInputTerminal: isTerminal(os.Stdin), IsOutputTerminal: isTerminal(os.Stdout), IsErrorTerminal: isTerminal(os.Stderr),
	})
}

// Run runs one command line, and returns its exit status.
func Run(ctx context.Context, args []string, shell Shell) int {
	return (&app{Shell: shell}).run(ctx, args)
}
