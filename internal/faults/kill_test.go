//go:build unix

package faults

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"riffle/model"
)

// A kill at a random time would nearly always miss the short phases. So the tests single-step a process with SIGSTOP and SIGCONT,
// and kill it while it is stopped and the store's files show that it is in the target phase.

// phaseCount is the number of phases among which -kills is divided.
const phaseCount = 10

// phaseKiller kills processes during one phase, each after a random number of steps into it.
type phaseKiller struct {
	*testStore
	isInPhase           func() bool
	estimatedStepCount  int // the estimated length of the phase
	hitCount, missCount int
}

func (s *testStore) newPhaseKiller(isInPhase func() bool) *phaseKiller {
	return &phaseKiller{testStore: s, isInPhase: isInPhase, estimatedStepCount: 3}
}

func (killer *phaseKiller) needsMoreKills() bool {
	targetHits := max(1, *killCount/phaseCount)
	if killer.hitCount == targetHits {
		killer.Logf("%d processes were killed in the phase; %d exited first", killer.hitCount, killer.missCount)
	} else if killer.missCount > 100+20*targetHits {
		killer.Fatalf("only %d processes were killed in the phase; %d exited first", killer.hitCount, killer.missCount)
	}
	return killer.hitCount < targetHits
}

// killInPhase reports whether it killed the process. If not, the process exited with status 0.
func (killer *phaseKiller) killInPhase(r *backgroundProcess) bool {
	process, targetStep, stepsInPhase := r.cmd.Process, killer.random.IntN(killer.estimatedStepCount), 0
	defer func() { _ = process.Release() }()
	for start := time.Now(); time.Since(start) < hangTimeout; {
		if status := killer.signalAndWait(process, syscall.SIGSTOP); !status.Stopped() {
			if status != 0 {
				killer.Fatalf("the process exited with wait status %#x: %s", status, r.readOutput())
			}
			killer.missCount, killer.estimatedStepCount = killer.missCount+1, max(1, (killer.estimatedStepCount+stepsInPhase)/2)
			return false
		}
		if killer.isInPhase() {
			stepsInPhase++
			if stepsInPhase > targetStep || time.Since(start) > 3*time.Second { // on a busy machine any step is accepted
				killer.hitCount, killer.estimatedStepCount = killer.hitCount+1, min(killer.estimatedStepCount+1+killer.estimatedStepCount/2, 10000)
				return killer.signalAndWait(process, syscall.SIGKILL).Signal() == syscall.SIGKILL
			}
		}
		killer.requireNoError(process.Signal(syscall.SIGCONT))
		_, _ = unix.Select(0, nil, nil, nil, &unix.Timeval{Usec: 150}) // time.Sleep takes a millisecond at least
	}
	killer.signalAndWait(process, syscall.SIGKILL)
	killer.Fatalf("the process neither exited nor reached the phase: %s", r.readOutput())
	return false
}

// signalAndWait sends signal and waits until the process has stopped or exited.
func (killer *phaseKiller) signalAndWait(process *os.Process, signal syscall.Signal) (status syscall.WaitStatus) {
	killer.requireNoError(syscall.Kill(process.Pid, signal))
	for {
		if _, err := syscall.Wait4(process.Pid, &status, syscall.WUNTRACED, nil); !errors.Is(err, syscall.EINTR) {
			killer.requireNoError(err)
			return status
		}
	}
}

func (s *testStore) isLocked(name string) bool {
	lock := flock.New(s.joinPath(name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	acquired, err := lock.TryLock()
	return err == nil && !acquired
}

// The phases of the process that holds a store's lock.
const (
	phaseBuilding   = "reading and merging"
	phaseWriting    = "writing"
	phasePublishing = "publishing"
	phaseCleaning   = "cleaning up"
)

// newPhaseDetector returns a function that infers the next writer's phase from the store's files, or returns "" if none applies.
func (s *testStore) newPhaseDetector() func() string {
	parseGenerationNumber := func(name string) int {
		n, _ := strconv.Atoi(strings.SplitN(filepath.Base(name), "-", 2)[0]) // "none" parses as zero
		return n
	}
	readCurrentNumber := func() int {
		text, _ := os.ReadFile(s.joinPath("CURRENT")) // a missing file parses as zero
		return parseGenerationNumber(string(text))
	}
	initialNumber, initialModTimes := readCurrentNumber(), map[string]time.Time{}
	readModTime := func(path string) time.Time {
		info, err := os.Stat(path)
		s.requireNoError(err)
		return info.ModTime()
	}
	for _, path := range s.globFiles("generations/*") {
		initialModTimes[path] = readModTime(path)
	}
	return func() string {
		if !s.isLocked("LOCK") {
			return ""
		}
		currentNumber, phase := readCurrentNumber(), phaseBuilding
		if currentNumber > initialNumber {
			phase = ""
		}
		for _, path := range s.globFiles("generations/*") {
			_, manifestErr := os.Stat(filepath.Join(path, "SEAL"))
			switch {
			case readModTime(path).Equal(initialModTimes[path]) && (parseGenerationNumber(path) > initialNumber || currentNumber == initialNumber): // left by an earlier writer
			case parseGenerationNumber(path) > currentNumber && manifestErr == nil:
				return phasePublishing
			case parseGenerationNumber(path) > currentNumber:
				return phaseWriting
			case parseGenerationNumber(path) < currentNumber && currentNumber > initialNumber && strings.HasSuffix(path, ".draft"):
				return phaseCleaning
			}
		}
		return phase
	}
}

// assertValid asserts that the store verifies after a kill, and holds at most the one draft generation of the killed process.
func (s *testStore) assertValid() {
	s.Helper()
	s.mustRun("verify")
	if drafts := s.globFiles("generations/*.draft"); len(drafts) > 1 {
		s.Fatalf("more than one draft generation: %v", drafts)
	}
}

func TestKilledImportIsAtomic(t *testing.T) {
	t.Parallel()
	for _, phase := range []string{phaseBuilding, phaseWriting, phasePublishing, phaseCleaning} {
		t.Run(phase, func(t *testing.T) {
			t.Parallel()
			s := newTestStore(t)
			for range 3 {
				s.importSnapshot(buildStarSnapshot("s", 500))
			}
			var detectPhase func() string
			for killer, size, oldCount := s.newPhaseKiller(func() bool { return detectPhase() == phase }), 501, "500"; killer.needsMoreKills(); size++ {
				detectPhase = s.newPhaseDetector()
				killed, newCount := killer.killInPhase(s.startProcess("import", s.writeSnapshot(buildStarSnapshot("s", size)))), strconv.Itoa(size)
				allowed := []string{newCount}
				if killed && phase == phasePublishing {
					allowed = []string{oldCount, newCount}
				} else if killed && phase != phaseCleaning {
					allowed = []string{oldCount}
				}
				oldCount = s.countHubDownstream()
				if !slices.Contains(allowed, oldCount) {
					t.Fatalf("the hub feeds %s, and not one of %v", oldCount, allowed)
				}
				s.assertValid()
			}
			s.importSnapshot(buildStarSnapshot("s", 500))
			s.assertNoLeftoverFiles()
		})
	}
}

// noteTracker records the text of every acknowledged note.
type noteTracker struct {
	*testStore
	acknowledgedComments []string
}

func (t *noteTracker) addCommentAndKill(killer *phaseKiller) {
	text := fmt.Sprintf("note-%d-%d.", killer.hitCount, killer.missCount)
	if !killer.killInPhase(t.startProcess("comment", "s.t1", text)) {
		t.acknowledgedComments = append(t.acknowledgedComments, text)
	}
}

func (t *noteTracker) assertAllListed() {
	t.Helper()
	r, wordCounts := t.runCommand("", "notes"), map[string]int{}
	for word := range strings.FieldsSeq(r.stdout) {
		wordCounts[word]++
	}
	for _, text := range t.acknowledgedComments {
		if wordCounts[text] != 1 || r.stderr != "" {
			t.Fatalf("the note %s is listed %d times: %v", text, wordCounts[text], r)
		}
	}
}

func TestKilledNoteWriteKeepsOtherNotes(t *testing.T) {
	t.Parallel()
	notes := &noteTracker{testStore: newTestStore(t)}
	notes.importSnapshot(buildStarSnapshot("s", 5))
	lock := fmt.Sprintf("notes/user-%d.lock", os.Getuid())
	for killer := notes.newPhaseKiller(func() bool { return notes.isLocked(lock) }); killer.needsMoreKills(); {
		notes.addCommentAndKill(killer)
		notes.acknowledgedComments = append(notes.acknowledgedComments, fmt.Sprint("after-", len(notes.acknowledgedComments)))
		notes.mustRun("comment", "s.t2", notes.acknowledgedComments[len(notes.acknowledgedComments)-1])
		notes.assertAllListed()
		notes.assertValid()
	}
	notes.assertNoLeftoverFiles()
}

func TestKilledCompactionKeepsAllNotes(t *testing.T) {
	t.Parallel()
	notes := &noteTracker{testStore: newTestStore(t)}
	notes.importSnapshot(buildStarSnapshot("s", 5))
	var detectPhase func() string
	fillToCompactionThreshold := func() {
		batch := make([]model.Note, 200)
		for i := range batch {
			text := fmt.Sprint("bulk-", len(notes.acknowledgedComments))
			batch[i], notes.acknowledgedComments = model.Note{ID: "id-" + text, CreatedAt: time.Now(), Author: "user:bob", Action: model.ActionComment, Node: "table:s.t3", Text: text}, append(notes.acknowledgedComments, text)
		}
		notes.requireNoError(notes.newDiskStore().AddNotes(batch...))
	}
	for killer, lastHistory := notes.newPhaseKiller(func() bool { return detectPhase() != "" && detectPhase() != phaseBuilding }), ""; killer.needsMoreKills(); {
		if history := notes.mustRun("history"); history != lastHistory {
			lastHistory = history
			fillToCompactionThreshold()
		}
		detectPhase = notes.newPhaseDetector()
		notes.addCommentAndKill(killer)
		notes.assertAllListed()
		notes.assertValid()
	}
	fillToCompactionThreshold()
	notes.mustRun("comment", "s.t2", "last")
	notes.assertAllListed()
	notes.assertNoLeftoverFiles()
}

func TestKilledServerKeepsAcknowledgedEvents(t *testing.T) {
	t.Parallel()
	const phaseReceiving = "receiving"
	for _, phase := range [][]string{{phaseReceiving}, {phaseWriting, phasePublishing}, {phaseCleaning}} {
		t.Run(phase[0], func(t *testing.T) {
			t.Parallel()
			s := newTestStore(t)
			s.importSnapshot(buildStarSnapshot("s", 5))
			var detectPhase func() string
			var senders eventSenders
			killer := s.newPhaseKiller(func() bool {
				if phase[0] == phaseReceiving {
					return senders.inFlightCount.Load() > 0 && len(s.globFiles("events/*.log")) > 0
				}
				return slices.Contains(phase, detectPhase())
			})
			for killer.needsMoreKills() {
				srv := s.startServer()
				senders.assertAllStored(s) // the server compacts its predecessor's events before it listens
				// A server repeats each phase indefinitely, so estimatedStepCount needs an explicit bound.
				detectPhase, killer.estimatedStepCount = s.newPhaseDetector(), min(killer.estimatedStepCount, 12)
				if phase[0] == phaseReceiving {
					killer.estimatedStepCount = 200
				}
				senders.start(srv)
				killer.killInPhase(srv.backgroundProcess)
				senders.group.Wait()
				s.assertValid()
				if logs := s.globFiles("events/*.log"); len(logs) > 2 {
					t.Fatalf("more than two event logs: %v", logs)
				}
			}
			srv := s.startServer()
			srv.sendEvent("last")
			srv.stop()
			senders.assertAllStored(s)
			s.assertNoLeftoverFiles()
		})
	}
}

// eventSenders post events concurrently until the server stops responding.
type eventSenders struct {
	group                    sync.WaitGroup
	sentCount, inFlightCount atomic.Int32
	acknowledgedEvents       sync.Map
}

func (e *eventSenders) start(srv *serverProcess) {
	for range 2 {
		e.group.Go(func() {
			for status := http.StatusOK; status == http.StatusOK; time.Sleep(5 * time.Millisecond) {
				name := fmt.Sprint("e", e.sentCount.Add(1))
				e.inFlightCount.Add(1)
				status = srv.sendEvent(name)
				e.inFlightCount.Add(-1)
				if status == http.StatusOK {
					e.acknowledgedEvents.Store(name, true)
				} else if status != 0 {
					srv.Errorf("posting an event returned status %d", status)
				}
			}
		})
	}
}

func (e *eventSenders) assertAllStored(s *testStore) {
	s.Helper()
	tables := s.listEventTables()
	for name := range e.acknowledgedEvents.Range {
		s.assertContains(tables, fmt.Sprintf("\tlive.%s\t", name))
	}
}

func TestKilledExportKeepsOldFileAndRemovesTemporaryFiles(t *testing.T) {
	t.Parallel()
	s := newTestStore(t)
	s.importSnapshot(buildStarSnapshot("s", 3000))
	path := filepath.Join(t.TempDir(), "backup.jsonl")
	s.mustRun("export", "-o", path)
	complete, err := os.ReadFile(path)
	s.requireNoError(err)
	var export *backgroundProcess
	countFiles := func(pattern string) int {
		paths, _ := filepath.Glob(path + pattern) // the patterns are valid
		return len(paths)
	}
	for killer := s.newPhaseKiller(func() bool { return countFiles(fmt.Sprintf(".%d.*", export.cmd.Process.Pid)) > 0 }); killer.needsMoreKills(); {
		export = s.startProcess("export", "-o", path)
		killer.killInPhase(export)
		if content, err := os.ReadFile(path); err != nil || string(content) != string(complete) || countFiles("*") > 2 {
			t.Fatalf("the file has %d bytes of %d, among %d files: %v", len(content), len(complete), countFiles("*"), err)
		}
	}
	s.mustRun("export", "-o", path)
	if countFiles("*") != 1 {
		t.Error("a temporary file is left")
	}
}
