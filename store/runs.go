package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// runsDir holds the job runs that have not yet been compacted into a generation. Each write is a separate file, so any
// number of processes can write concurrently.
const runsDir = "runs"

// AddRuns stores run records until they are compacted. They are synced to disk when it returns.
func (s Store) AddRuns(records ...[]byte) error {
	var lines []byte
	for _, record := range records {
		lines = appendLogLine(lines, record)
	}
	if lines == nil {
		return nil
	}
	if _, err := s.createSharedDir(runsDir); err != nil {
		return err
	}
	name := fmt.Sprintf("%020d-%s%s", time.Now().UnixNano(), rand.Text()[:8], logSuffix)
	return s.writeDurably(filepath.Join(s.Dir, runsDir, name), lines)
}

// HasPendingRuns reports whether any run record awaits compaction.
func (s Store) HasPendingRuns() bool {
	paths, err := listLogs(filepath.Join(s.Dir, runsDir))
	return len(paths) > 0 || err != nil
}

// readRunFile reads the run file at path. Such files are written atomically, so an empty one is corrupt and not the result
// of a crash.
func readRunFile(path string) (records [][]byte, isValid bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, true, err
	}
	records, isValid, err = parseLog(data)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	return records, isValid && len(records) > 0, nil
}

// removeAbandonedRuns removes the temporary files of writers that crashed. Writers hold no lock, so these are
// recognized by age.
func (s Store) removeAbandonedRuns() {
	tempPaths, _ := listFiles(filepath.Join(s.Dir, runsDir), tempFileSuffix) // the next compaction retries
	for _, tempPath := range tempPaths {
		if info, err := os.Stat(tempPath); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(tempPath)
		}
	}
}

// ReadPendingRuns returns the pending run records, oldest first, and a function to call once they are in a generation.
// Until remove is called, the same records are returned again. remove quarantines each corrupt file, and reports it in
// its error.
func (s Store) ReadPendingRuns() (records [][]byte, remove func() error, err error) {
	paths, err := listLogs(filepath.Join(s.Dir, runsDir))
	isValid := make([]bool, len(paths))
	for i := 0; i < len(paths) && err == nil; i++ {
		var fileRecords [][]byte
		fileRecords, isValid[i], err = readRunFile(paths[i])
		records, err = append(records, fileRecords...), ignoreNotExist(err) // another process may have just compacted and removed it
	}
	return records, func() (err error) {
		s.removeAbandonedRuns()
		for i, path := range paths {
			if isValid[i] {
				err = errors.Join(err, ignoreNotExist(os.Remove(path)))
			} else {
				err = errors.Join(err, fmt.Errorf("%s: the record of a run is damaged", path), os.Rename(path, path+"."+QuarantineDir))
			}
		}
		return err
	}, err
}

// EnsureJobsDir returns the directory for the locks and bookmarks of jobs, creating it if necessary.
func (s Store) EnsureJobsDir() (string, error) {
	_, err := s.createSharedDir("jobs")
	return filepath.Join(s.Dir, "jobs"), err
}
