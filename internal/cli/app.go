package cli

import (
	"cmp"
	"context"
	"os/user"
	"sync/atomic"
	"time"

	"riffle/importer"
	"riffle/internal/config"
	"riffle/internal/demo"
	"riffle/internal/ingest"
	"riffle/internal/report"
	"riffle/model/integrity"
	"riffle/tui"
)

const defaultGracePeriod = 500 * time.Millisecond

// globalFlags holds the values of the flags that every command has.
type globalFlags struct {
	storeDir, configPath string
	atRevision           string   // --at
	fromPaths            []string // --from
	lakeURL              string
	lakeBudget           uint
	importOptions        importer.Options
	useDemo, useJSON     bool
}

// app is the state that all commands share during one invocation of riffle.
type app struct {
	Shell
	globalFlags

	config      *config.Config
	demoSandbox *ingest.Sandbox // created on first use
	sshSession  *sshSession     // nil for a local user
	// sshExplorer is set by the root command of an SSH session. The explorer starts after the command has returned, so
	// that a long session does not keep its command tree in memory.
	sshExplorer *tui.Options
	hasStarted  bool         // cobra accepted the command line
	gracePeriod atomic.Int64 // see setGracePeriod
}

// run executes the command line args, and returns the exit status. After ctx is canceled, it waits for at most the grace period.
func (a *app) run(ctx context.Context, args []string) int {
	a.setGracePeriod(defaultGracePeriod)
	exitStatus := make(chan int, 1)
	go func() { exitStatus <- a.reportError(ctx, a.execute(ctx, args)) }()
	select {
	case status := <-exitStatus:
		return status
	case <-ctx.Done():
	}
	// A read from a pipe cannot be interrupted. Abandoning the command is safe, because the store tolerates a crash at any time.
	select {
	case status := <-exitStatus:
		return status
	case <-time.After(time.Duration(a.gracePeriod.Load())):
		return exitInterrupted
	}
}

// execute runs the command line args. It is the one place in this front end that converts a corruption panic to an error.
func (a *app) execute(ctx context.Context, args []string) (err error) {
	if a.sshSession != nil {
		defer a.sshSession.recoverPanic(&err)
	}
	return integrity.RunGuarded(func() error {
		if err := newCommandTree(a).execute(ctx, args); err != nil || a.sshExplorer == nil {
			return err
		}
		return tui.Run(ctx, *a.sshExplorer)
	})
}

// setGracePeriod sets how long an interrupted command may take to clean up, and returns the previous period.
func (a *app) setGracePeriod(period time.Duration) (previous time.Duration) {
	return time.Duration(a.gracePeriod.Swap(int64(period)))
}

func (a *app) loadConfig() (err error) {
	a.config, err = config.Load(a.configPath, a.Getenv)
	return err
}

// resolveCurrentUser returns the account that is recorded as the author of notes.
func (a *app) resolveCurrentUser() string {
	switch {
	case a.sshSession != nil:
		return a.sshSession.User
	case a.useDemo:
		return cmp.Or(a.Getenv("RIFFLE_USER"), demo.CurrentUser)
	}
	if account := cmp.Or(a.config.User, a.Getenv("LOGNAME"), a.Getenv("USER"), a.Getenv("USERNAME")); account != "" {
		return account
	}
	if systemUser, err := user.Current(); err == nil {
		return systemUser.Username
	}
	return ""
}

// newPrinter returns a printer that writes format, or JSON if --json is given.
func (a *app) newPrinter(format report.Format) *report.Printer {
	if a.useJSON {
		format = report.FormatJSON
	}
	return &report.Printer{Out: a.Out, Err: a.Err, Format: format, IsTerminal: a.IsOutputTerminal, IsQuiet: a.useJSON, UseASCII: a.config != nil && a.config.UseASCII}
}

// newDefaultPrinter returns the printer of a command that has no --format flag.
func (a *app) newDefaultPrinter() *report.Printer { return a.newPrinter(report.FormatText) }

// printNotice writes a line that is not part of the result to standard error, unless --json is given.
func (a *app) printNotice(format string, args ...any) {
	a.newDefaultPrinter().PrintNotice(format, args...)
}
