//go:build unix

package faults

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// newStoreOnSmallDisk returns a store on its own 8 MB tmpfs.
func newStoreOnSmallDisk(t *testing.T) (s *testStore, mountPoint string) {
	s = newTestStore(t)
	mountPoint = filepath.Dir(s.dir)
	if err := exec.Command("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", mountPoint).Run(); err != nil {
		t.Skip("mounting a small disk needs root on Linux")
	}
	t.Cleanup(func() { s.requireNoError(exec.Command("umount", "--lazy", mountPoint).Run()) }) // a process that is just starting may hold its files
	return s, mountPoint
}

func TestFullDiskRejectsWritesWithoutDataLoss(t *testing.T) {
	t.Parallel()
	const cause = "no space left"
	s, mountPoint := newStoreOnSmallDisk(t)
	s.importSnapshot(buildStarSnapshot("small", 200))
	s.mustRun("comment", "hub", "before")
	backup := filepath.Join(mountPoint, "backup.jsonl")
	s.mustRun("export", "-o", backup)
	expected := s.mustRun("export")
	s.assertCommandFails(cause, buildStarSnapshot("large", 60000), "import", "-")

	srv, filler := s.startServer(), filepath.Join(mountPoint, "filler")
	_ = os.WriteFile(filler, make([]byte, 8<<20), 0o644) // fails once the disk is full
	s.assertCommandFails(cause, buildStarSnapshot("tiny", 1), "import", "-")
	s.assertCommandFails(cause, "", "comment", "hub", strings.Repeat("long ", 2000))
	s.assertCommandFails(cause, s.mustRun("downstream", "hub"), "certify", "-") // the first few would fit
	for _, path := range []string{backup, backup + ".gz", backup + ".zst"} {
		s.assertCommandFails(path+": "+cause, "", "export", "-o", path)
	}
	for range 20 {
		if status := srv.sendEvent("rejected"); status < 500 {
			t.Fatalf("posting an event returned status %d", status)
		}
	}
	ui := s.startExplorer() // recording the page view fails
	ui.pressKeys("/hub\r")
	ui.waitForOutput("Overview")
	backupContent, _ := os.ReadFile(backup) // compared below
	if files, _ := os.ReadDir(mountPoint); ui.quit() != 0 || s.mustRun("export") != expected || string(backupContent) != expected+"\n" || len(files) != 3 {
		t.Errorf("the store or the backup changed: %v\n%s", files, s.mustRun("notes"))
	}
	s.assertValid()
	s.assertNoLeftoverFiles()

	// Free enough space for events, but not for a generation.
	s.requireNoError(os.Truncate(filler, 6<<20))
	if status := srv.sendEvent("waiting"); status != http.StatusOK {
		t.Fatalf("posting an event returned status %d", status)
	}
	srv.waitForOutput("they are kept")
	s.requireNoError(os.Remove(filler))
	srv.stop()
	s.mustRun("comment", "hub", "after")
	s.assertContains(s.listEventTables()+s.mustRun("notes"), "live.waiting", "before", "after")
	s.assertNoLeftoverFiles()
}

// assertReadOnly asserts that after makeReadOnly every query returns the same result, and every write fails with cause.
func (s *testStore) assertReadOnly(cause string, makeReadOnly func()) {
	queries := strings.Split("show hub,search t1,top,sample --seed 1,upstream s.t1,downstream hub,impact hub,cause s.t1,path hub s.t1,order hub,whatif hub,"+
		"graph hub,diff,history,sources,notes,export,export --at 1,check,critical,suspects hub,experts hub,metrics,home --user bob,job list,verify", ",")
	writer := *s
	writer.uid = 0
	writer.importSnapshot(buildStarSnapshot("s", 5))
	writer.importSnapshot(buildStarSnapshot("s", 6) + `{"type":"edge","from":"user:bob","rel":"owns","to":"table:hub"}`)
	writer.mustRun("comment", "hub", "kept")
	expected := map[string]commandResult{}
	for _, query := range queries {
		expected[query] = writer.runCommand("", strings.Fields(query)...)
	}
	makeReadOnly()
	for _, query := range queries {
		if got := s.runCommand("", strings.Fields(query)...); got != expected[query] || got.status == 1 || got.status == 2 {
			s.Errorf("%s: %v\nexpected %v", query, got, expected[query])
		}
	}
	s.assertCommandFails(cause, buildStarSnapshot("s", 7), "import", "-")
	s.assertCommandFails(cause, "", "sources", "remove", "s")
	s.assertCommandFails(cause, "", "comment", "hub", "rejected")

	ui := s.startExplorer()
	ui.pressKeys("/hub\r")
	ui.waitForOutput("Overview")
	ui.pressKeys("F")
	ui.waitForOutput("cannot write the note")
	srv := s.startServer()
	srv.waitForOutput(cause)
	if status, body := srv.sendRequest(http.MethodGet, "/api/v1/nodes/table/hub", ""); status != http.StatusOK || srv.sendEvent("rejected") < 400 || ui.quit() != 0 {
		s.Error(status, body, ui.readOutput())
	}
	srv.stop()
}

func TestStoreOnReadOnlyDisk(t *testing.T) {
	t.Parallel()
	s, mountPoint := newStoreOnSmallDisk(t)
	s.assertReadOnly("read-only file system", func() {
		s.waitUntil("the remount", func() bool { return exec.Command("mount", "-o", "remount,ro", mountPoint).Run() == nil })
	})
}

func TestStoreOwnedByAnotherAccount(t *testing.T) {
	t.Parallel()
	newSharedStore(t).withAccount(60001, "022").assertReadOnly("permission denied", func() {})
}

// sharedGroupID is the group of the other accounts. The user and group IDs need not exist on the machine.
const sharedGroupID = 60000

// newSharedStore returns a store whose directory and executable are accessible to other accounts.
func newSharedStore(t *testing.T) *testStore {
	if os.Geteuid() != 0 {
		t.Skip("running as other accounts needs root")
	}
	s := newTestStore(t)
	dir := filepath.Dir(s.dir)
	s.requireNoError(os.Chmod(filepath.Dir(dir), 0o755))
	s.requireNoError(exec.Command("cp", s.commandPrefix[0], filepath.Join(dir, "riffle")).Run())
	s.commandPrefix = []string{filepath.Join(dir, "riffle")}
	return s
}

func (s *testStore) withAccount(uid uint32, umask string) *testStore {
	cloned := *s
	cloned.uid, cloned.commandPrefix = uid, []string{"/bin/sh", "-c", "umask " + umask + ` && exec "$0" "$@"`, s.commandPrefix[0]}
	return &cloned
}

func TestTwoAccountsShareStore(t *testing.T) {
	for _, umask := range []string{"022", "077"} {
		t.Run("umask "+umask, func(t *testing.T) {
			t.Parallel()
			s := newSharedStore(t)
			s.requireNoError(os.Mkdir(s.dir, 0o700))
			s.requireNoError(os.Chown(s.dir, 0, sharedGroupID))
			s.requireNoError(os.Chmod(s.dir, 0o770|os.ModeSetgid))
			users := []*testStore{s.withAccount(60001, umask), s.withAccount(60002, umask)}
			for i := range 5 { // enough for each to remove the other's generations
				users[i%2].importSnapshot(buildStarSnapshot("s", 10+i))
			}
			for i, user := range users {
				user.mustRun("comment", "hub", fmt.Sprint("note-", i))
				ui := user.startExplorer()
				ui.pressKeys(fmt.Sprintf("/s.t%d\r", i))
				ui.waitForOutput("Overview")
				ui.quit()
				srv := user.startServer()
				if status := srv.sendEvent(fmt.Sprint("e", i)); status != http.StatusOK {
					t.Fatal(status, srv.readOutput())
				}
				s.requireNoError(srv.cmd.Process.Kill()) // the other's server finds the event
				_ = srv.cmd.Wait()
			}
			users[0].startServer().stop()
			for _, user := range users {
				user.assertContains(user.mustRun("export"), "s.t13", "note-0", "note-1", "live.e0", "live.e1", `"view","node":"table:s.t0"`, `"view","node":"table:s.t1"`)
				user.mustRun("verify")
			}
			for i, user := range users { // each account quarantines a generation that the other wrote
				users[1-i].importSnapshot(buildStarSnapshot("s", 20))
				current, err := s.newDiskStore().CurrentGeneration()
				s.requireNoError(err)
				s.requireNoError(os.Truncate(s.joinPath("generations", current.String(), "MANIFEST"), 1))
				user.assertCommandFails("it now uses generation", "", "verify")
			}
			s.assertNoLeftoverFiles()
		})
	}
}

func TestStickyStoreAcceptsNotesFromAllAccountsAndImportsFromOwnerOnly(t *testing.T) {
	t.Parallel()
	s := newSharedStore(t)
	s.requireNoError(os.Mkdir(s.dir, 0o700))
	s.requireNoError(os.Chmod(s.dir, 0o777|os.ModeSticky))
	s.importSnapshot(buildStarSnapshot("s", 2))
	first, second := s.withAccount(60001, "077"), s.withAccount(60002, "077")
	first.mustRun("comment", "hub", "first")
	second.mustRun("comment", "hub", "second")
	second.assertCommandFails("permission denied", buildStarSnapshot("s", 3), "import", "-")
	s.assertContains(first.mustRun("show", "hub"), "first", "second")
	s.assertNoLeftoverFiles()
}
