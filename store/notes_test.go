package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"riffle/model"
)

func makeComments(ids ...string) (notes []model.Note) {
	for _, id := range ids {
		notes = append(notes, model.Note{ID: id, CreatedAt: time.Unix(1e9, 0), Author: "user:a", Action: model.ActionComment, Node: "table:t", Text: "two\nlines \x18"})
	}
	return notes
}

func newStoreWithNotes(t *testing.T, ids ...string) (s Store, path string, data []byte) {
	t.Helper()
	s = Store{t.TempDir()}
	path = filepath.Join(s.Dir, notesDir, currentUserLogName()+logSuffix)
	addNotes(t, s, ids...)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return s, path, data
}

func addNotes(t *testing.T, s Store, ids ...string) {
	t.Helper()
	if err := s.AddNotes(makeComments(ids...)...); err != nil {
		t.Fatal(err)
	}
}

func rewriteLog(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

func joinNoteIDs(r LogReadResult) (ids string) {
	for _, note := range r.Notes {
		ids += note.ID
	}
	return ids
}

func TestAppendAfterPartialLineIsNotCorruption(t *testing.T) {
	s, path, data := newStoreWithNotes(t, "a", "b")
	for length := 0; length < len(data); length += 7 {
		rewriteLog(t, path, data[:length])
		expected := "a"[:bytes.Count(data[:length], []byte("\n"))]
		before := s.ReadNotes(nil)
		addNotes(t, s, "c")
		complete, rest := s.ReadNotes(nil), s.ReadNotes(before.Offsets)
		if joinNoteIDs(before) != expected || joinNoteIDs(complete) != expected+"c" || joinNoteIDs(rest) != "c" || len(before.Problems)+len(complete.Problems)+len(rest.Problems) > 0 {
			t.Fatalf("cut at %d: %+v, then %+v", length, before, complete)
		}
	}
}

func TestCorruptLineIsReportedAndOtherNotesAreRead(t *testing.T) {
	s, path, data := newStoreWithNotes(t, "a", "b", "c")
	line := len(data) / 3
	for offset := line + 2; offset < 2*line-1; offset++ {
		corrupt := bytes.Clone(data)
		corrupt[offset] ^= 0x04
		rewriteLog(t, path, corrupt)
		if r := s.ReadNotes(nil); joinNoteIDs(r) != "ac" || len(r.Problems) == 0 || !strings.Contains(r.Problems[0], fmt.Sprint("at byte ", line)) {
			t.Fatalf("byte %d: %+v", offset, r)
		}
	}
}

func TestReplacedLogIsReadFromStart(t *testing.T) {
	s, path, _ := newStoreWithNotes(t, "a", "b")
	offsets := s.ReadNotes(nil).Offsets
	for _, ids := range [][]string{{"x"}, {"long", "er", "z"}} {
		_, _, other := newStoreWithNotes(t, ids...)
		rewriteLog(t, path, other)
		if r := s.ReadNotes(offsets); joinNoteIDs(r) != strings.Join(ids, "") || len(r.Problems) > 0 {
			t.Errorf("%+v", r)
		}
	}
}

func TestNewerLogVersionDoesNotAdvanceOffset(t *testing.T) {
	s, path, data := newStoreWithNotes(t, "a")
	rewriteLog(t, path, append(data, append([]byte("2"), data[1:]...)...))
	if r := s.ReadNotes(nil); len(r.Offsets) > 0 || len(r.Problems) != 1 || !strings.Contains(r.Problems[0], "upgrade riffle") {
		t.Errorf("%+v", r)
	}
}

func TestNoteLogsInheritStorePermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for store, log := range map[os.FileMode]os.FileMode{0o777: 0o644, 0o770: 0o640, 0o700: 0o600} {
		s := Store{t.TempDir()}
		if err := os.Chmod(s.Dir, store); err != nil {
			t.Fatal(err)
		}
		addNotes(t, s, "a")
		for path, expected := range map[string]os.FileMode{notesDir: store, notesDir + "/" + currentUserLogName() + logSuffix: log} {
			if info, err := os.Stat(filepath.Join(s.Dir, path)); err != nil || info.Mode().Perm() != expected {
				t.Errorf("%s in a store of mode %o: %v, %v", path, store, info.Mode(), err)
			}
		}
	}
}
