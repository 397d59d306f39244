package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestEventLogRetainsRecordsUntilDrainSucceeds(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	open := func() *EventLog {
		log, err := s.OpenEventLog()
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	log := open()
	drain := func(expected string, expectedCorruptCount int, duringDrain func() error) {
		t.Helper()
		var got []byte
		corruptCount, _ := log.Drain(func(records [][]byte) error {
			got = bytes.Join(records, []byte(" "))
			return duringDrain()
		})
		if string(got) != expected || corruptCount != expectedCorruptCount {
			t.Fatalf("got %q and %d corrupt files, expected %q and %d", got, corruptCount, expected, expectedCorruptCount)
		}
	}
	if _, err := s.OpenEventLog(); err == nil {
		t.Error("the log was opened twice")
	}
	if err := errors.Join(log.Append([]byte("a")), log.Append([]byte("b"))); err != nil {
		t.Fatal(err)
	}
	drain("a b", 0, func() error { return errors.New("the disk is full") })
	drain("a b", 0, func() error { return log.Append([]byte("c")) })

	// One file was truncated by a crash, and another has a flipped bit.
	validLine := appendLogLine(nil, []byte("d"))
	if err := errors.Join(log.Close(),
		os.WriteFile(filepath.Join(s.Dir, eventsDir, "000000007.log"), append(bytes.Clone(validLine), validLine[:5]...), 0o666),
		os.WriteFile(filepath.Join(s.Dir, eventsDir, "000000008.log"), appendLogLine(bytes.Replace(validLine, []byte(" d\n"), []byte(" x\n"), 1), []byte("e")), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	log = open()
	defer log.Close()
	drain("c d e", 1, func() error { return log.Append([]byte("f")) })
	drain("f", 0, func() error { return nil })
	if log.Size() != 0 {
		t.Errorf("%d bytes are left", log.Size())
	}
}
