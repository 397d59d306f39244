package cli_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"riffle/internal/cli"
)

var updateScripts = flag.Bool("update", false, "rewrite the files that the scripts compare with")

func TestMain(m *testing.M) {
	newMainFunc := func(isTerminal bool) func() {
		return func() {
			os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Shell{
				In: os.Stdin, Out: os.Stdout, Err: os.Stderr, IsOutputTerminal: isTerminal, Getenv: os.Getenv,
				Now: func() time.Time { return time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC) },
			}))
		}
	}
	testscript.Main(m, map[string]func(){"riffle": newMainFunc(false), "terminal": newMainFunc(true)})
}

// TestCommandScripts runs the scripts in testdata/script, at noon on 2027-01-02, each with a store of its own.
//
//	riffle ARGS…               runs a command with pipes
//	terminal ARGS…             runs it as if standard output were a terminal
//	exits STATUS riffle ARGS…  runs it, and requires that exit status
func TestCommandScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), UpdateScripts: *updateScripts,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("RIFFLE_STORE", filepath.Join(env.WorkDir, ".store"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, ".config"))
			return nil
		},
	})
}

func assertExitStatus(ts *testscript.TestScript, isNegated bool, args []string) {
	if isNegated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS COMMAND ARGS…")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, expected %s", status, args[0])
	}
}
