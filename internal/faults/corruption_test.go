//go:build unix

package faults

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/format/jobfile"
	"riffle/model"
)

// newPopulatedStore returns a store with every type of file. Its imports share a timestamp, so the names of their generations
// differ in one bit.
func newPopulatedStore(t *testing.T) *testStore {
	s, now := newTestStore(t), time.Now()
	s.now = func() time.Time { return now }
	s.importSnapshot(buildStarSnapshot("s", 40))
	s.mustRun("comment", "hub", "compacted-1")
	s.mustRun("comment", "hub", "compacted-2")
	s.importSnapshot(buildStarSnapshot("s", 41))
	s.importSnapshot(buildStarSnapshot("s", 42))
	s.mustRun("comment", "hub", "recent-1")
	s.mustRun("comment", "hub", "recent-2")
	inbox, err := s.newWritableStore().OpenInbox()
	s.requireNoError(err)
	for i := range 2 {
		_, err := inbox.Receive([][]byte{[]byte(formatEvent(fmt.Sprint("e", i)))}, now)
		s.requireNoError(errors.Join(err, s.recordView(model.ID(fmt.Sprint("table:s.t", i)))))
	}
	run := jobfile.RunRecord{Run: model.Run{ID: "1", Status: model.StatusOK}}
	run.Job.Name, run.Job.SQL, run.Job.Target = "nightly", "select 1 as one", "ones"
	s.requireNoError(errors.Join(inbox.Close(), s.newWritableStore().RecordRun(run)))
	return s
}

// corruption is the new content of a corrupted file. If data is nil, the file is deleted.
type corruption struct {
	name string
	data []byte
}

func (s *testStore) generateCorruptions(data []byte) []corruption {
	corruptions := []corruption{{"removed", nil}}
	if len(data) == 0 {
		return append(corruptions, corruption{"filled", []byte("?")})
	}
	truncatedSizes, bits := []int{0, len(data) - 1, bytes.LastIndexByte(data[:len(data)-1], '\n') + 1}, []int{}
	if len(data) < 1000 { // a log's version, its final newline, and the number in CURRENT
		bits = append(bits, 1, 8*len(data)-1, 8*5)
	}
	for range *flipCount {
		truncatedSizes, bits = append(truncatedSizes, s.random.IntN(len(data))), append(bits, s.random.IntN(8*len(data)))
	}
	for _, size := range slices.Compact(slices.Sorted(slices.Values(truncatedSizes))) {
		corruptions = append(corruptions, corruption{fmt.Sprint("truncated to ", size), data[:size]})
	}
	for _, bit := range bits {
		flipped := bytes.Clone(data)
		flipped[bit/8%len(data)] ^= 1 << (bit % 8)
		corruptions = append(corruptions, corruption{fmt.Sprint("bit ", bit), flipped})
	}
	return corruptions
}

// runQueries returns the results of commands that together read all of the store's data.
func (s *testStore) runQueries() (results []commandResult) {
	for _, query := range []string{"export", "search t1", "show hub --json"} {
		results = append(results, s.runCommand("", strings.Fields(query)...))
	}
	return results
}

// compactPending compacts the pending events and job runs. It returns the nodes that they created, and whether compaction found
// corruption.
func (s *testStore) compactPending() (output string, isCorrupt bool) {
	inbox, err := s.newWritableStore().OpenInbox()
	s.requireNoError(err)
	defer inbox.Close()
	compaction, err := s.newWritableStore().CompactEvents(s.Context(), inbox)
	s.requireNoError(err)
	err = s.newWritableStore().CompactJobs(s.Context())
	if err != nil {
		s.assertContains(err.Error(), "damaged")
	}
	return s.listEventTables() + s.runCommand("", "show", "job:nightly", "--json").stdout, compaction.CorruptFileCount > 0 || err != nil
}

func TestCorruptionOfAnyFileIsHarmlessOrReported(t *testing.T) {
	t.Parallel()
	valid := newPopulatedStore(t)
	history, err := valid.newDiskStore().ListGenerations()
	valid.requireNoError(err)
	previous := valid.clone(t)
	valid.requireNoError(errors.Join(os.RemoveAll(previous.joinPath("generations", history[0].String())), os.WriteFile(previous.joinPath("CURRENT"), []byte(history[1].String()), 0o644)))
	expected, fallbackResults := valid.runQueries(), previous.runQueries()
	compactedOutput, _ := valid.clone(t).compactPending()
	valid.assertContains(compactedOutput, "live.e0", "live.e1", "nightly")

	valid.requireNoError(fs.WalkDir(os.DirFS(valid.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, history[2].String()) { // the oldest generation adds no coverage
			return err
		}
		data, err := os.ReadFile(valid.joinPath(name))
		corruptions := valid.generateCorruptions(data)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, c := range corruptions {
				t.Run(c.name, func(t *testing.T) {
					s := valid.clone(t)
					s.requireNoError(os.Remove(s.joinPath(name)))
					if c.data != nil {
						s.requireNoError(os.WriteFile(s.joinPath(name), c.data, 0o644))
					}
					switch directory, _, _ := strings.Cut(name, "/"); {
					case directory == "events", directory == "runs" && c.data != nil: // deleting a run's only file is undetectable
						s.assertPendingRecords(compactedOutput)
					case directory == "views":
						s.assertViews(expected, strings.HasPrefix(c.name, "bit"))
					case directory == "notes":
						s.assertResultsCorrectOrReported(expected, nil)
					case strings.Contains(name, history[0].String()):
						s.assertResultsCorrectOrReported(expected, fallbackResults)
					default:
						s.assertResultsCorrectOrReported(expected, expected)
					}
				})
			}
		})
		return err
	}))
}

// assertResultsCorrectOrReported asserts that each query returns its expected result or reports corruption, that verify detects
// any reported corruption, and that the results then equal expectedAfterVerify. That is nil for a corrupt notes log.
func (s *testStore) assertResultsCorrectOrReported(expected, expectedAfterVerify []commandResult) {
	isReported := false
	for i, got := range s.runQueries() {
		reportsCorruption := strings.Contains(got.stderr, "the store is damaged") && got.status == 1 || strings.Contains(got.stderr, "some notes are not shown")
		isReported = isReported || reportsCorruption
		if got != expected[i] && !reportsCorruption {
			s.Fatalf("the result differs and no corruption is reported: %v", got)
		}
	}
	verifyResult := s.runCommand("", "verify")
	if isReported && verifyResult.status != 1 {
		s.Fatalf("verify found nothing: %v", verifyResult)
	} else if verifyResult.status == 0 {
		expectedAfterVerify = expected
	}
	if expectedAfterVerify == nil {
		// A later write must not hide the loss, and compacted notes must survive.
		s.mustRun("comment", "hub", "recent-3")
		r := s.runCommand("", "notes")
		s.assertContains(r.stdout, "compacted-1", "compacted-2", "recent-3")
		if strings.Count(r.stdout, "recent-") != 3 {
			s.assertContains(r.stderr, "some notes are not shown")
		}
	} else if got := s.runQueries(); !slices.Equal(got, expectedAfterVerify) {
		s.Fatalf("after %v\nthe results are %v", verifyResult, got)
	} else {
		s.mustRun("verify")
	}
}

func (s *testStore) assertPendingRecords(expected string) {
	verifyResult := s.runCommand("", "verify")
	if output, isCorrupt := s.compactPending(); output != expected && !isCorrupt || isCorrupt != (verifyResult.status == 1) {
		s.Fatalf("compaction found corruption: %t; output:\n%s\nverify: %v", isCorrupt, output, verifyResult)
	}
	s.mustRun("verify")
}

// assertViews tolerates a truncated log, because views are neither synced nor acknowledged.
func (s *testStore) assertViews(expected []commandResult, isBitFlip bool) {
	got := s.runQueries()
	for line := range strings.Lines(got[0].stdout) {
		s.assertContains(expected[0].stdout, line)
	}
	if !slices.Equal(got[1:], expected[1:]) || isBitFlip && got[0] != expected[0] && s.runCommand("", "verify").status != 1 {
		s.Fatalf("the result differs and no corruption is reported: %v", got)
	}
}

func TestVerifyRestoresLostLogFromCompactedNotes(t *testing.T) {
	t.Parallel()
	s := newTestStore(t)
	s.importSnapshot(buildStarSnapshot("s", 2))
	s.mustRun("comment", "hub", "precious")
	s.importSnapshot(buildStarSnapshot("s", 3))
	s.requireNoError(os.RemoveAll(s.joinPath("notes")))
	s.assertCommandFails("the logs had lost 1 note", "", "verify")
	s.mustRun("verify")

	current, err := s.newDiskStore().CurrentGeneration()
	s.requireNoError(errors.Join(err, os.RemoveAll(s.joinPath("generations", current.String()))))
	s.assertCommandFails("it now uses generation 1", "", "verify")
	s.assertContains(s.mustRun("notes"), "precious")
}

func TestNoteIsReadFromRecreatedLogOfSameSize(t *testing.T) {
	t.Parallel()
	s, now := newTestStore(t), time.Now()
	s.now = func() time.Time { return now.Truncate(time.Second).Add(123456 * time.Microsecond) }
	s.importSnapshot(buildStarSnapshot("s", 2))
	text := strings.Repeat("alike ", 20)
	s.mustRun("comment", "hub", text)
	s.importSnapshot(buildStarSnapshot("s", 3))
	s.requireNoError(os.Remove(s.globFiles("notes/*.log")[0]))
	s.mustRun("comment", "hub", text)
	if r := s.runCommand("", "notes"); strings.Count(r.stdout, "\n") != 2 || r.stderr != "" {
		t.Error(r)
	}
}

func TestImportFailsOnCorruptStoredSource(t *testing.T) {
	t.Parallel()
	s := newTestStore(t)
	s.importSnapshot(buildStarSnapshot("s", 2000))
	inPlaceCorruptions["overwritten"](s, s.globFiles("generations/*/*.vlog")[0])
	s.assertCommandFails("the store is damaged", "create view v as select * from s.t1;", "import", "-")
}

// inPlaceCorruptions modify a value log while other processes have it mapped.
var inPlaceCorruptions = map[string]func(s *testStore, path string){
	"emptied": func(s *testStore, path string) { s.requireNoError(os.Truncate(path, 0)) },
	"overwritten": func(s *testStore, path string) {
		data, err := os.ReadFile(path)
		s.requireNoError(err)
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		s.requireNoError(err)
		_, err = file.Write(bytes.ReplaceAll(data, []byte("s.t1"), []byte("s.x1")))
		s.requireNoError(errors.Join(err, file.Close()))
	},
}

func TestRunningServerAndExplorerReportCorruption(t *testing.T) {
	for name, corruptFile := range inPlaceCorruptions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newTestStore(t)
			s.importSnapshot(buildStarSnapshot("s", 200))
			s.importSnapshot(buildStarSnapshot("s", 201))
			srv, ui := s.startServer(), s.startExplorer()
			queryDownstream := func() (int, string) { return srv.sendRequest(http.MethodGet, "/api/v1/downstream?ref=hub&limit=0", "") }
			queryDownstream()
			ui.pressKeys("/hub\r")
			ui.waitForOutput("Overview")

			corruptFile(s, s.globFiles("generations/000002-*/*.vlog")[0])
			s.waitUntil("an error", func() bool {
				status, body := queryDownstream()
				if status == 0 {
					t.Fatal(body, srv.readOutput())
				}
				return status == http.StatusInternalServerError
			})
			srv.waitForOutput("the store is damaged")
			s.waitUntil("the explorer's report", func() bool {
				ui.pressKeys("dj")
				return strings.Contains(ui.readOutput(), "damaged") || strings.Contains(ui.readOutput(), "goroutine")
			})
			if status := ui.quit(); status > 1 || strings.Contains(ui.readOutput(), "goroutine") {
				t.Errorf("exit %d: %s", status, ui.readOutput())
			}

			s.assertCommandFails("it now uses generation 1", "", "verify")
			s.waitUntil("the earlier generation", func() bool {
				_, body := queryDownstream()
				return strings.Contains(body, `"total":200`)
			})
			srv.stop()
		})
	}
}
