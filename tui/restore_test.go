//go:build unix

package tui

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"riffle/internal/catalog"
	"riffle/internal/demo"
	"riffle/model/integrity"
)

// panickingHistory panics in background work.
type panickingHistory struct{ value any }

func (panickingHistory) ListGenerations() ([]catalog.Generation, error) {
	return []catalog.Generation{{Number: 2}, {Number: 1}}, nil
}

func (h panickingHistory) OpenGeneration(catalog.Generation) (*catalog.Catalog, error) {
	panic(h.value)
}

// Signals and suspending need a separate process, so package main tests them.
func TestTerminalIsRestoredAfterCorruptionOrPanic(t *testing.T) {
	for _, panicValue := range []any{"a bug", &integrity.CorruptionError{Section: "names"}} {
		for location, fault := range map[string]struct {
			input  string
			inject func(*Options)
		}{
			"a key":           {"/dim_route\ry", func(o *Options) { o.Getenv = newPanickingGetenv("TMUX", panicValue) }},
			"background work": {"D\r", func(o *Options) { o.History = panickingHistory{panicValue} }},
			"a query":         {"/dim_route\rQ\x12", func(o *Options) { o.Databases.Prepare = func(context.Context) error { panic(panicValue) } }},
		} {
			t.Run(fmt.Sprint(panicValue, " in ", location), func(t *testing.T) {
				options := newDatabaseSession(t, demo.Directory(t.TempDir())).Options
				options.Catalog, options.OpenNewer = newDemoCatalog(t), nil
				fault.inject(&options)
				if outcome := runInTerminal(t, options, fault.input); !strings.Contains(outcome, fmt.Sprint(panicValue)) {
					t.Errorf("the explorer exited with %s", outcome)
				}
			})
		}
	}
}

func newPanickingGetenv(variable string, panicValue any) func(string) string {
	return func(name string) string {
		if name == variable {
			panic(panicValue)
		}
		return ""
	}
}

// runInTerminal runs an explorer on a pseudo-terminal, types keys, checks that the terminal is restored, and returns
// the error or panic as text.
func runInTerminal(t *testing.T, options Options, keys string) (outcome string) {
	outer, inner, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer outer.Close()
	output := make(chan string)
	go func() { output <- typeAfterFirstFrame(outer, keys) }()
	before, _ := term.GetState(int(inner.Fd()))
	func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		defer func() { outcome += fmt.Sprint(recover()) }()
		options.In, options.Out = inner, inner
		outcome = fmt.Sprint(Run(ctx, options))
	}()
	if after, err := term.GetState(int(inner.Fd())); err != nil || !reflect.DeepEqual(before, after) {
		t.Errorf("the terminal's modes were %v, and are %v (%v)", before, after, err)
	}
	inner.Close()
	sent := <-output
	for changed, restored := range map[string]string{"?1049h": "?1049l", "?25l": "?25h", "?2004h": "?2004l", "?7l": "?7h"} {
		if at := strings.LastIndex(sent, changed); at < 0 || !strings.Contains(sent[at:], restored) {
			t.Errorf("%s is not undone in %q", changed, sent)
		}
	}
	return outcome
}

// typeAfterFirstFrame writes keys to terminal after the first frame, and returns all output.
func typeAfterFirstFrame(terminal *os.File, keys string) (sent string) {
	for buffer := make([]byte, 1<<16); ; {
		n, err := terminal.Read(buffer)
		sent += string(buffer[:n])
		if err != nil {
			return sent
		} else if strings.Contains(sent, "help") && keys != "" {
			_, _ = terminal.WriteString(keys) // on failure the explorer runs until its timeout
			keys = ""
		}
	}
}
