package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"riffle/model"
	"riffle/model/parallel"
)

const (
	notesDir = "notes"
	// cancelMarker terminates a partial line left by a crash. Appending it, rather than truncating the log, keeps readers'
	// offsets valid.
	cancelMarker = "\x18\n"
)

// LogOffset records how far a log has been read.
type LogOffset struct {
	FileSize     int64  `json:"size"` // the file's size at that time
	EndOffset    int64  `json:"end"`  // the offset after the last complete line
	TailChecksum uint32 `json:"sum"`  // of the bytes just before EndOffset; detects a log that was replaced
}

// LogOffsets maps a log's file name to its LogOffset.
type LogOffsets map[string]LogOffset

// LogReadResult holds the contents of the note logs after some offsets, and the new offsets.
type LogReadResult struct {
	Notes    []model.Note
	Offsets  LogOffsets
	Problems []string // lines and logs that could not be read
	// AcknowledgedNotes lists notes that must be in Notes or before the starting offsets. One that is in neither has been lost.
	AcknowledgedNotes []AcknowledgedNote
}

// currentUserLogName returns the name of the current OS user's log. Each user has a separate log, so that none needs write
// permission on another's.
func currentUserLogName() string { return "user-" + strconv.Itoa(max(0, os.Getuid())) }

// AddNotes appends notes to the current OS user's log. They are synced to disk when it returns.
func (s Store) AddNotes(notes ...model.Note) error {
	if err := s.appendNotes(notesDir, currentUserLogName(), notes, true); err != nil {
		return fmt.Errorf("cannot write the note: %w", err)
	}
	return nil
}

func (s Store) appendNotes(subdirectory, name string, notes []model.Note, shouldSync bool) error {
	var lines []byte
	for i := range notes {
		text, err := json.Marshal(&notes[i])
		if err != nil {
			return err
		}
		lines = appendLogLine(lines, text)
	}
	mode, err := s.createSharedDir(subdirectory)
	if err != nil {
		return err
	}
	path := filepath.Join(s.Dir, subdirectory, name)
	lock := flock.New(path + ".lock") // a separate file, because Windows blocks reads of a locked file
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	if info, err := os.Lstat(path + logSuffix); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path+logSuffix)
	}
	file, err := os.OpenFile(path+logSuffix, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		_ = file.Chmod(mode.Perm() & 0o644) // as readable as the store, whatever the umask; some file systems have no modes
		if err := errors.Join(syncDir(filepath.Dir(path)), syncDir(s.Dir)); err != nil {
			return err
		}
	} else {
		var lastByte [1]byte
		if _, err := file.ReadAt(lastByte[:], info.Size()-1); err != nil {
			return err
		}
		if lastByte[0] != '\n' {
			lines = append([]byte(cancelMarker), lines...)
		}
	}
	if _, err := file.Write(lines); err != nil {
		_ = os.Truncate(file.Name(), info.Size()) // undo a partial write, such as on a full disk
		return err
	}
	if !shouldSync || len(notes) == 0 {
		return nil
	}
	if err := file.Sync(); err != nil {
		return err
	}
	writeAckFile(file, append(findLostNotes(file, info.Size()), notes[len(notes)-1].ID)...)
	return nil
}

// ReadNotes returns the notes after the offsets in from. It takes no lock, and opens only the logs whose size has
// changed.
func (s Store) ReadNotes(from LogOffsets) LogReadResult {
	result := LogReadResult{Offsets: LogOffsets{}, AcknowledgedNotes: s.readAcknowledgedNotes()} // read before the logs, because ack files are written after them
	maps.Copy(result.Offsets, from)
	dir := filepath.Join(s.Dir, notesDir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		result.Problems = append(result.Problems, err.Error())
	}
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasSuffix(name, logSuffix) || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() == from[name].FileSize {
			continue
		}
		if err := result.readLog(filepath.Join(dir, name), from[name]); err != nil {
			result.Problems = append(result.Problems, err.Error())
		}
	}
	return result
}

func (r *LogReadResult) readLog(path string, from LogOffset) error {
	const tailBytes = 64
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start := max(0, from.EndOffset-tailBytes)
	var buffer bytes.Buffer
	if info, err := file.Stat(); err == nil {
		buffer.Grow(int(max(0, info.Size()-start)) + bytes.MinRead)
	}
	if _, err := buffer.ReadFrom(io.NewSectionReader(file, start, 1<<62)); err != nil {
		return err
	}
	data, overlap := buffer.Bytes(), int(from.EndOffset-start)
	if len(data) < overlap || crc32.ChecksumIEEE(data[:overlap]) != from.TailChecksum {
		return r.readLog(path, LogOffset{})
	}
	end := max(overlap, bytes.LastIndexByte(data, '\n')+1)
	offset, lines := from.EndOffset, slices.Collect(bytes.Lines(data[overlap:end]))
	type parsedLine struct {
		note model.Note
		err  error
	}
	r.Notes = slices.Grow(r.Notes, len(lines))
	for i, p := range parallel.Map(lines, func(line []byte) (p parsedLine) { p.note, p.err = parseNoteLine(line); return p }) {
		line := lines[i]
		switch note, err := p.note, p.err; {
		case errors.Is(err, errNewerVersion):
			return fmt.Errorf("%s: %w", path, err) // the offset is not advanced, so that a newer riffle reads these notes
		case err == nil:
			r.Notes = append(r.Notes, note)
		case !bytes.HasSuffix(line, []byte(cancelMarker)):
			r.Problems = append(r.Problems, fmt.Sprintf("%s: the note at byte %d is damaged", path, offset))
		}
		offset += int64(len(line))
	}
	r.Offsets[filepath.Base(path)] = LogOffset{start + int64(len(data)), start + int64(end), crc32.ChecksumIEEE(data[max(0, end-tailBytes):end])}
	return nil
}

func parseNoteLine(line []byte) (note model.Note, err error) {
	text, err := parseLogLine(line)
	if err == nil {
		err = json.Unmarshal(text, &note)
	}
	return note, err
}
