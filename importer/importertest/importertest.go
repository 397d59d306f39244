// Package importertest imports files into a ranked in-memory graph, for tests.
package importertest

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/merge"
	"riffle/model"
	"riffle/rank"
)

// Now is the time at which tests import.
var Now = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

// moduleDir is computed before any test can change the working directory.
var moduleDir = func() string {
	dir, _ := os.Getwd() // without one, no samples are found
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// SamplePath returns the path of a real export in ../shared/samples, or skips the test if that directory does not exist.
func SamplePath(t testing.TB, path ...string) string {
	t.Helper()
	samples := filepath.Join(moduleDir, "..", "shared", "samples")
	if _, err := os.Stat(samples); err != nil {
		t.Skip("no real exports in ../shared/samples")
	}
	return filepath.Join(append([]string{samples}, path...)...)
}

// WriteFile writes a file in a new temporary directory, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// ReadFiles reads paths in one format, and replaces the sources of env with the results.
func ReadFiles(t testing.TB, format importer.Format, env *importer.Env, paths ...string) error {
	t.Helper()
	env.Now = Now
	plan := importer.FindFiles(t.Context(), paths, nil, []importer.Format{format})
	failures := plan.Failures
	for _, batch := range plan.Batches {
		sources, err := format.Read(t.Context(), batch.Files, env)
		failures = append(failures, err)
		for _, source := range sources {
			if source.Format == "" {
				source.Format = format.Name
			}
			env.Sources = append(slices.DeleteFunc(env.Sources, func(old *model.Source) bool { return old.Name == source.Name }), source)
		}
	}
	return errors.Join(failures...)
}

// ImportGraph reads paths in one format and merges the sources. It fails the test on an error.
func ImportGraph(t testing.TB, format importer.Format, paths ...string) *model.Graph {
	t.Helper()
	env := new(importer.Env)
	if err := ReadFiles(t, format, env, paths...); err != nil {
		t.Fatal(err)
	}
	return MergeSources(t, env.Sources...)
}

// MergeSources merges and ranks sources.
func MergeSources(t testing.TB, sources ...*model.Source) *model.Graph {
	t.Helper()
	g, err := merge.BuildGraph(sources, merge.Settings{}, Now)
	if err != nil {
		t.Fatal(err)
	}
	rank.ApplyPageRank(g)
	return g
}
