package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"
)

const eventsDir = "events"

// EventLog is a write-ahead log that holds live events until they are compacted into a generation. It is a sequence of
// numbered files. Only the last is appended to, and a new one is started after a write failure or a crash.
type EventLog struct {
	store Store
	dir   string
	lock  *flock.Flock
	size  atomic.Int64

	batchMu   sync.Mutex
	nextBatch *commitBatch

	writeMu     sync.Mutex
	file        *os.File
	syncedBytes int64 // the number of bytes of file that are synced
	fileNumber  int
}

// commitBatch is a group of records that are written with one sync.
type commitBatch struct {
	lines     []byte
	isWritten bool
	err       error
}

// OpenEventLog opens the store's event log exclusively. It fails if another process has the log open.
func (s Store) OpenEventLog() (*EventLog, error) {
	if _, err := s.createSharedDir(eventsDir); err != nil {
		return nil, err
	}
	dir := filepath.Join(s.Dir, eventsDir)
	l := &EventLog{store: s, dir: dir, lock: flock.New(filepath.Join(dir, "LOCK"), flock.SetPermissions(0o666)), nextBatch: new(commitBatch)}
	locked, err := l.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, errors.New("another server receives this store's events")
	}
	s.sharePermissions(l.lock.Path())
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name, _, _ := strings.Cut(entry.Name(), ".")
		number, _ := strconv.Atoi(name) // zero for an unrelated file
		l.fileNumber = max(l.fileNumber, number)
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), logSuffix) {
			l.size.Add(info.Size())
		}
	}
	if err := errors.Join(err, syncDir(s.Dir)); err != nil {
		return nil, errors.Join(err, l.lock.Close())
	}
	return l, nil
}

// listEventFiles returns the sorted paths of the event logs in dir, including those of which only the ack file remains.
func listEventFiles(dir string) ([]string, error) {
	paths, err := listLogs(dir)
	ackPaths, _ := listFiles(dir, ackSuffix)
	for _, ackPath := range ackPaths {
		paths = append(paths, deriveLogPath(ackPath))
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Size returns the number of bytes that have not been drained.
func (l *EventLog) Size() int64 { return l.size.Load() }

// Append adds record, which must be a single line, and returns once it is synced. Concurrent calls share one sync.
func (l *EventLog) Append(record []byte) error {
	l.batchMu.Lock()
	batch := l.nextBatch
	batch.lines = appendLogLine(batch.lines, record)
	l.batchMu.Unlock()

	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	if !batch.isWritten {
		l.batchMu.Lock()
		l.nextBatch = new(commitBatch)
		l.batchMu.Unlock()
		batch.isWritten, batch.err = true, l.writeLines(batch.lines)
		if batch.err != nil {
			l.closeFile()
		}
	}
	return batch.err
}

func (l *EventLog) writeLines(lines []byte) error {
	if l.file == nil {
		l.fileNumber++
		file, err := os.OpenFile(filepath.Join(l.dir, fmt.Sprintf("%09d%s", l.fileNumber, logSuffix)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		l.file, l.syncedBytes = file, 0
		l.store.sharePermissions(file.Name())
		if err := syncDir(l.dir); err != nil {
			return err
		}
	}
	if _, err := l.file.Write(lines); err != nil {
		return err
	}
	if err := l.file.Sync(); err != nil {
		return err
	}
	l.size.Add(int64(len(lines)))
	l.syncedBytes += int64(len(lines))
	writeAckFile(l.file, strconv.FormatInt(l.syncedBytes, 10))
	return nil
}

func (l *EventLog) closeFile() {
	if l.file == nil {
		return
	}
	_ = l.file.Close()      // every acknowledged record is already synced
	if l.syncedBytes == 0 { // otherwise each failed write on a full disk would leave a file
		_ = os.Remove(l.file.Name())
	}
	l.file = nil
}

// Drain passes every record so far to consume, and removes the records if consume succeeds. After a crash before that,
// they are passed again. Corrupt files are quarantined and counted in corruptCount. Append may run concurrently with
// Drain, but another Drain may not.
func (l *EventLog) Drain(consume func(records [][]byte) error) (corruptCount int, err error) {
	l.writeMu.Lock()
	l.closeFile()
	paths, err := listEventFiles(l.dir)
	size := l.size.Load()
	l.writeMu.Unlock()
	if err != nil {
		return 0, err
	}
	var records [][]byte
	isValid := make([]bool, len(paths))
	for i, path := range paths {
		var fileRecords [][]byte
		fileRecords, isValid[i], err = readEventFile(path)
		if err != nil {
			return 0, err
		}
		records = append(records, fileRecords...)
	}
	if err := consume(records); err != nil {
		return 0, err
	}
	l.size.Add(-size)
	for i, path := range paths {
		err = errors.Join(err, ignoreNotExist(os.Remove(deriveAckPath(path))))
		if isValid[i] {
			err = errors.Join(err, ignoreNotExist(os.Remove(path)))
		} else {
			corruptCount, err = corruptCount+1, errors.Join(err, ignoreNotExist(os.Rename(path, path+"."+QuarantineDir)))
		}
	}
	return corruptCount, err
}

// readEventFile reads the event log at path, which is valid only if it is as long as its ack file records.
func readEventFile(path string) (records [][]byte, isValid bool, err error) {
	acknowledgedBytes := 0
	for _, size := range readAckFile(path) {
		acknowledgedBytes, _ = strconv.Atoi(size)
	}
	data, err := os.ReadFile(path)
	if ignoreNotExist(err) != nil {
		return nil, false, err
	}
	records, isValid, err = parseLog(data)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", path, err)
	}
	return records, isValid && bytes.LastIndexByte(data, '\n')+1 >= acknowledgedBytes, nil
}

// Close releases the log's lock. Append must not be called afterwards.
func (l *EventLog) Close() error {
	l.writeMu.Lock()
	defer l.writeMu.Unlock()
	l.closeFile()
	return l.lock.Close()
}
