package main

import (
	"archive/zip"
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"riffle/internal/cli"
	"riffle/internal/lake/laketest"
	"riffle/model"
)

func getFixedTime() time.Time { return time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC) }

// exampleRunner runs a page's examples in one shell. Its home directory holds the files that they name and a store of the demo
// company.
type exampleRunner struct {
	t           *testing.T
	env         expand.Environ
	interpreter *interp.Runner
	serverURL   string // the address of the HTTP server that an example has started
	stopServer  func() // stops the latest server
}

func newExampleRunner(t *testing.T, template string) *exampleRunner {
	t.Helper()
	home := t.TempDir()
	requireNoError(t, os.CopyFS(home, os.DirFS(template)))
	t.Chdir(home)
	r := &exampleRunner{t: t, env: buildEnvironment(home), stopServer: func() {}}
	t.Cleanup(func() { r.stopServer() })
	var err error
	r.interpreter, err = interp.New(interp.Env(r.env), interp.ExecHandlers(r.newExecHandler), interp.Params("-o", "pipefail"))
	requireNoError(t, err)
	return r
}

func buildEnvironment(home string) expand.Environ {
	return expand.ListEnviron("HOME="+home, "PATH="+os.Getenv("PATH"), "USER=amara.okafor", "RIFFLE_TOKEN="+strings.Repeat("5e", 24))
}

func (r *exampleRunner) getenv(name string) string { return r.env.Get(name).String() }

// startServer runs riffle serve on free loopback ports, in place of the addresses in args, and leaves it running for later
// examples.
func (r *exampleRunner) startServer(args []string, shell cli.Shell) error {
	r.stopServer()
	args, listeners := slices.Clone(args), 0
	for i, arg := range args {
		if arg == "--ssh" || arg == "--http" {
			args[i+1] = "127.0.0.1:0"
			listeners++
		}
	}
	if listeners == 0 {
		return errors.New("an example of serve must have --ssh or --http, so that it can be moved to a free port")
	}
	var log syncBuffer
	shell.Out, shell.Err = &log, &log
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		cli.Run(ctx, args, shell)
	}()
	r.stopServer = func() { cancel(); <-done }
	for strings.Count(log.String(), "listening") < listeners {
		select {
		case <-done:
			return fmt.Errorf("the server ended: %s", &log)
		case <-time.After(5 * time.Millisecond):
		}
	}
	r.serverURL = regexp.MustCompile(`http://\S+`).FindString(log.String())
	return nil
}

// createHomeTemplate creates the home directory that each exampleRunner copies.
func createHomeTemplate(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	files, err := txtar.ParseFile(filepath.Join("testdata", "home.txtar"))
	requireNoError(t, err)
	requireNoError(t, txtar.Write(files, home))
	for _, line := range regexp.MustCompile(`(?m)^(\S+) +from (\S+)$`).FindAllStringSubmatch(string(files.Comment), -1) {
		requireNoError(t, copyFixture(filepath.Join(home, line[1]), filepath.Join(projectRoot, line[2])))
	}
	createShopDatabase(t, home)
	createLake(t, home)

	env, snapshot := buildEnvironment(home), filepath.Join(t.TempDir(), "demo.jsonl")
	run := func(now time.Time, args ...string) {
		var output syncBuffer
		shell := cli.Shell{Out: &output, Err: &output, Now: func() time.Time { return now }, Getenv: func(name string) string { return env.Get(name).String() }}
		if cli.Run(t.Context(), args, shell) != 0 {
			t.Fatalf("riffle %v: %s", args, &output)
		}
	}
	yesterday := getFixedTime().AddDate(0, 0, -1)
	run(yesterday, "--demo", "export", "-o", snapshot)
	run(yesterday, "import", snapshot, "--source", "demo")
	run(getFixedTime(), "import", filepath.Join(home, identitiesPath))
	return home
}

// copyFixture copies a file or directory. A directory is archived if the destination ends in .zip.
func copyFixture(to, from string) error {
	info, err := os.Stat(from)
	err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700))
	if err != nil {
		return err
	}
	if info.IsDir() && filepath.Ext(to) != ".zip" {
		return os.CopyFS(to, os.DirFS(from))
	}
	file, err := os.Create(to)
	if err != nil {
		return err
	}
	if info.IsDir() {
		archive := zip.NewWriter(file)
		return errors.Join(archive.AddFS(os.DirFS(from)), archive.Close(), file.Close())
	}
	content, err := os.ReadFile(from)
	_, writeErr := file.Write(content)
	return errors.Join(err, writeErr, file.Close())
}

func createShopDatabase(t *testing.T, home string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(home, "shop.db"))
	requireNoError(t, err)
	_, err = db.Exec(`create table orders (id integer, day date, amount real); insert into orders values (1, '2026-03-31', 9.5)`)
	requireNoError(t, errors.Join(err, db.Close()))
}

const identitiesPath = "docs/examples/identities.csv"

// createLake writes the lake that `riffle lake build` would, without Spark.
func createLake(t *testing.T, home string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(home, identitiesPath))
	requireNoError(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	requireNoError(t, err)
	var graph laketest.Graph
	for _, row := range rows[1:] {
		weight, err := strconv.ParseFloat(row[2], 64)
		requireNoError(t, err)
		graph.Edges = append(graph.Edges, model.Edge{From: model.ID(row[0]), To: model.ID(row[1]), Weight: weight})
	}
	laketest.WriteTo(t, filepath.Join(home, "ids"), nil, graph)
}
