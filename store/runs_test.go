package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestRunsStayPendingUntilRemovedAndCorruptOnesAreQuarantined(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	if err := errors.Join(s.AddRuns([]byte("a")), s.AddRuns([]byte("b"))); err != nil {
		t.Fatal(err)
	}
	paths, _ := listLogs(filepath.Join(s.Dir, runsDir))
	if err := os.WriteFile(paths[0], []byte("1 00000000 a\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	records, remove, err := s.ReadPendingRuns()
	err = errors.Join(err, s.AddRuns([]byte("later")))
	if err != nil || len(records) != 1 {
		t.Fatal(records, err)
	}
	if remove() == nil {
		t.Error("remove did not report the corrupt file")
	}
	records, _, err = s.ReadPendingRuns()
	if err != nil || fmt.Sprintf("%s", records) != "[later]" {
		t.Errorf("%s, %v", records, err)
	}
}
