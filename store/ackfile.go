package store

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A truncated log cannot be told from one whose last write a crash interrupted. So each log has an ack file beside it,
// which records the last acknowledged write. The ack file is written after the log is synced, and is never synced
// itself: a stale, corrupt or missing one only detects fewer losses.
const ackSuffix = ".last"

func deriveAckPath(logPath string) string { return strings.TrimSuffix(logPath, logSuffix) + ackSuffix }

func deriveLogPath(ackPath string) string { return strings.TrimSuffix(ackPath, ackSuffix) + logSuffix }

func readAckFile(logPath string) (records []string) {
	data, _ := os.ReadFile(deriveAckPath(logPath))
	lines, _, _ := parseLog(data)
	for _, line := range lines {
		records = append(records, string(line))
	}
	return records
}

// writeAckFile overwrites log's ack file in place, which also works on a full disk, and gives a new one log's
// permissions.
func writeAckFile(log *os.File, records ...string) {
	var lines []byte
	for _, record := range records {
		lines = appendLogLine(lines, []byte(record))
	}
	path := deriveAckPath(log.Name())
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if logInfo, err := log.Stat(); info == nil && err == nil {
		_ = file.Chmod(logInfo.Mode())
	}
	if _, err := file.Write(lines); err == nil && info != nil && info.Size() > int64(len(lines)) {
		_ = file.Truncate(int64(len(lines)))
	}
}

// AcknowledgedNote identifies a note whose write to a log was acknowledged.
type AcknowledgedNote struct{ ID, LogPath string }

// FormatLossMessage returns the message to show when the note is in neither the logs nor the graph.
func (a AcknowledgedNote) FormatLossMessage() string {
	return a.LogPath + " is missing its latest notes; restore it from a backup, or delete " +
		filepath.Base(deriveAckPath(a.LogPath)) + " beside it to accept the loss"
}

// readAcknowledgedNotes returns the last acknowledged note of each log, and any earlier ones that were found to be lost.
func (s Store) readAcknowledgedNotes() (all []AcknowledgedNote) {
	ackPaths, _ := listFiles(filepath.Join(s.Dir, notesDir), ackSuffix) // ReadNotes reports the same failure
	for _, ackPath := range ackPaths {
		for _, id := range readAckFile(deriveLogPath(ackPath)) {
			all = append(all, AcknowledgedNote{id, deriveLogPath(ackPath)})
		}
	}
	return all
}

// findLostNotes returns the IDs in log's ack file that are not in the first size bytes of log. The caller writes them to the
// next ack file, so that appending to a log does not hide a loss.
func findLostNotes(log *os.File, size int64) []string {
	const typicalNoteBytes = 4 << 10
	lost := readAckFile(log.Name())
	for _, start := range []int64{max(0, size-typicalNoteBytes), 0} {
		if len(lost) == 0 {
			break
		}
		data, _ := io.ReadAll(io.NewSectionReader(log, start, size-start)) // an ID that cannot be read counts as lost
		for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
			lost = slices.DeleteFunc(lost, func(id string) bool {
				if !bytes.Contains(line, []byte(id)) {
					return false
				}
				note, err := parseNoteLine(line)
				return err == nil && note.ID == id
			})
		}
	}
	return lost
}
