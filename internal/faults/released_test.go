//go:build unix

package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"riffle/store"
)

// A released riffle wrote each directory in testdata, using the scripts there. Never regenerate one: later versions must read
// exactly these files, and print what the release printed for them.

// openFixture returns a copy of the store in dir, with its clock at the time of the recording, and the recorded output.
func openFixture(t *testing.T, dir string) (*testStore, *txtar.Archive) {
	t.Helper()
	s := newTestStore(t)
	s.requireNoError(os.CopyFS(s.dir, os.DirFS(filepath.Join(dir, "store"))))
	return s, s.loadRecording(dir)
}

// loadRecording returns the release's output by command line, and sets the clock to the time at which it was recorded.
func (s *testStore) loadRecording(dir string) *txtar.Archive {
	s.Helper()
	recording, err := txtar.ParseFile(filepath.Join(dir, "expected.txtar"))
	s.requireNoError(err)
	recordedAt, err := time.Parse(time.RFC3339, strings.TrimSpace(string(recording.Comment)))
	s.requireNoError(err)
	s.now = func() time.Time { return recordedAt }
	return recording
}

// assertRecordedOutput runs the command line that names recorded, after globalFlags, and compares the JSON that it prints.
func (s *testStore) assertRecordedOutput(recorded txtar.File, globalFlags ...string) {
	s.Helper()
	got := s.runCommand("", append(globalFlags, strings.Fields(recorded.Name)...)...)
	if difference := findDifference(parseJSONLines(s, got.stdout), parseJSONLines(s, string(recorded.Data))); difference != "" || got.stderr != "" {
		s.Errorf("%s: %s\n%s", recorded.Name, difference, got.stderr)
	}
}

// runForEachStoreFixture runs test on every directory vN and vN-*. Each format version must have at least one.
func runForEachStoreFixture(t *testing.T, test func(t *testing.T, dir string)) {
	t.Helper()
	for version := 1; version <= store.FormatVersion; version++ {
		dir := filepath.Join("testdata", fmt.Sprint("v", version))
		variants, _ := filepath.Glob(dir + "-*") // the pattern is valid
		for _, dir := range append(variants, dir) {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				t.Parallel()
				test(t, dir)
			})
		}
	}
}

func TestReleasedStoreGivesRecordedOutputAndAcceptsWrites(t *testing.T) {
	runForEachStoreFixture(t, func(t *testing.T, dir string) {
		s, recording := openFixture(t, dir)
		for _, recorded := range recording.Files {
			s.assertRecordedOutput(recorded)
		}

		before := s.mustRun("export")
		s.importSnapshot(buildStarSnapshot("later", 3))
		s.mustRun("comment", "core.orders", "Written later.")
		s.compactPending()
		after := s.mustRun("export")
		for line := range strings.Lines(before) {
			if !strings.Contains(line, `"openlineage"`) && !strings.Contains(line, `"jobs"`) { // compaction changes these two sources
				s.assertContains(after, line)
			}
		}
		s.assertContains(after, "later.t2", "Written later.", "live.folded", "live.waiting")
		s.mustRun("verify")
	})
}

func TestReleasedStoreHasEveryRecordType(t *testing.T) {
	t.Parallel()
	const compactedNote, loggedNote = "One row per order.", "Amounts are in cents."
	const compactedRun, pendingRun = `"day":"2026-03-01","status":"ok"`, `"day":"2026-03-02","status":"ok"`
	s, _ := openFixture(t, filepath.Join("testdata", "v1-jobs"))
	s.assertContains(s.mustRun("notes"), compactedNote, loggedNote)
	s.assertContains(s.mustRun("export"), `"action":"view","node":"table:core.orders"`, `"action":"view","node":"dashboard:sales"`)

	withoutLog := s.clone(t)
	s.requireNoError(os.RemoveAll(withoutLog.joinPath("notes")))
	if notes := withoutLog.mustRun("notes"); !strings.Contains(notes, compactedNote) || strings.Contains(notes, loggedNote) {
		t.Errorf("the generation must hold %q, and only the log %q; without the log the notes are:\n%s", compactedNote, loggedNote, notes)
	}

	readEventsAndRuns := func() string {
		return s.mustRun("downstream", "core.orders") + s.mustRun("show", "job:daily_sales", "--json")
	}
	before := readEventsAndRuns()
	s.assertContains(before, "live.folded", compactedRun)
	if strings.Contains(before, "live.waiting") || strings.Contains(before, pendingRun) {
		t.Errorf("the pending event or run is visible before compaction:\n%s", before)
	}
	if _, isCorrupt := s.compactPending(); isCorrupt {
		t.Error("compaction found corruption")
	}
	s.assertContains(readEventsAndRuns(), "live.folded", "live.waiting", compactedRun, pendingRun)
	s.assertContains(s.mustRun("show", "metric:Sales", "--json"), `{"day":"2026-03-01","value":1.5}`, `{"day":"2026-03-02","value":4}`)
}

func TestReleasedSnapshotRoundTrips(t *testing.T) {
	runForEachStoreFixture(t, func(t *testing.T, dir string) {
		s := newTestStore(t)
		export := s.loadRecording(dir).Files[0]
		if export.Name != "export" {
			t.Fatalf("the first recorded command is %q, expected export", export.Name)
		}
		s.importSnapshot(string(export.Data))
		s.assertRecordedOutput(export)
	})
}

func TestReleasedLakeGivesRecordedOutput(t *testing.T) {
	t.Parallel()
	s, dir := newTestStore(t), filepath.Join("testdata", "lake-v1")
	for _, recorded := range s.loadRecording(dir).Files {
		s.assertRecordedOutput(recorded, "--lake", filepath.Join(dir, "lake"))
	}
}

func parseJSONLines(s *testStore, lines string) (results []any) {
	for line := range strings.Lines(lines) {
		results = append(results, nil)
		s.requireNoError(json.Unmarshal([]byte(line), &results[len(results)-1]))
	}
	return results
}

// findDifference describes the first difference between two JSON values, or returns "". got may have additional fields.
func findDifference(got, expected any) string {
	switch expected := expected.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name := range expected {
			if difference := findDifference(fields[name], expected[name]); difference != "" {
				return "." + name + difference
			}
		}
		return ""
	case []any:
		items, _ := got.([]any)
		for i := range min(len(items), len(expected)) {
			if difference := findDifference(items[i], expected[i]); difference != "" {
				return fmt.Sprintf("[%d]%s", i, difference)
			}
		}
		if len(items) == len(expected) {
			return ""
		}
	default:
		if got == expected {
			return ""
		}
	}
	return fmt.Sprintf(" is %v, expected %v", got, expected)
}
