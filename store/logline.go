package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
)

// A log has one line for each record: "VERSION CHECKSUM JSON". docs/internals/store.md specifies the format.
const (
	logVersion = 1
	logSuffix  = ".log"
)

var (
	errNewerVersion  = errors.New("a newer riffle has written here; upgrade riffle")
	errCorruptRecord = errors.New("checksum mismatch")
)

func appendLogLine(lines, record []byte) []byte {
	return fmt.Appendf(lines, "%d %08x %s\n", logVersion, crc32.ChecksumIEEE(record), record)
}

func parseLogLine(line []byte) ([]byte, error) {
	version, rest, _ := bytes.Cut(line, []byte{' '})
	checksum, record, _ := bytes.Cut(bytes.TrimRight(rest, "\r\n"), []byte{' '})
	if expected, err := strconv.ParseUint(string(checksum), 16, 32); err != nil || uint32(expected) != crc32.ChecksumIEEE(record) {
		return nil, errCorruptRecord
	}
	// The checksum does not cover the version. One flipped bit turns 1 into 3, 5 or 9, so those numbers are never used as
	// versions.
	if number, _ := strconv.Atoi(string(version)); number > logVersion && number != 3 && number != 5 && number != 9 {
		return nil, errNewerVersion
	}
	return record, nil
}

// parseLog parses a complete log, and reports whether it is free of corruption. A partial line left by a crash was
// never acknowledged, so it does not count as corruption.
func parseLog(data []byte) (records [][]byte, isValid bool, err error) {
	isValid = true
	for line := range bytes.Lines(data) {
		isComplete := bytes.HasSuffix(line, []byte{'\n'})
		if !isComplete {
			line = line[:len(line)-1] // it now parses only if its last byte was a corrupted newline
		}
		switch record, err := parseLogLine(line); {
		case errors.Is(err, errNewerVersion):
			return nil, false, err
		case err == nil:
			records, isValid = append(records, record), isValid && isComplete
		case isComplete && !bytes.HasSuffix(line, []byte(cancelMarker)):
			isValid = false
		}
	}
	return records, isValid, nil
}

// listLogs returns the paths of the logs in dir, sorted.
func listLogs(dir string) ([]string, error) { return listFiles(dir, logSuffix) }
