package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"riffle/model/redact"
)

// maxHistoryEntries is the number of queries that a History retains.
const maxHistoryEntries = 1000

// History is the path of a user's query history file. Query results are not stored.
type History string

// HistoryEntry is a query that was sent to a server.
type HistoryEntry struct {
	ExecutedAt  time.Time `json:"at"`
	Connection  string    `json:"connection"`
	SQL         string    `json:"sql"`
	RowCount    int       `json:"rows"`
	IsTruncated bool      `json:"truncated,omitempty"`
	HasFailed   bool      `json:"failed,omitempty"` // or canceled
}

// List returns the entries, newest first. It skips corrupt lines.
func (h History) List() ([]HistoryEntry, error) {
	text, err := os.ReadFile(string(h))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := []HistoryEntry{}
	for line := range bytes.Lines(text) {
		var entry HistoryEntry
		if json.Unmarshal(line, &entry) == nil && entry.SQL != "" {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Add stores entry with secrets redacted, replacing an earlier entry with the same SQL and connection. Only the file's
// owner can read it.
func (h History) Add(entry HistoryEntry) error {
	entry.SQL, entry.ExecutedAt = redact.Text(entry.SQL), entry.ExecutedAt.UTC().Truncate(time.Second)
	dir := filepath.Dir(string(h))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(string(h) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	entries, err := h.List()
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e HistoryEntry) bool { return e.SQL == entry.SQL && e.Connection == entry.Connection })
	entries = slices.Insert(entries[:min(len(entries), maxHistoryEntries-1)], 0, entry)

	file, err := os.OpenFile(string(h)+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) // a fixed name, so that crashes leave at most one temporary file
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = encoder.Encode(entries[i])
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), string(h))
}
