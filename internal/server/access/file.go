// Package access authenticates SSH keys and bearer tokens against files that may change while the server runs.
package access

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"riffle/internal/textdecode"
)

// credentialFile is a file with one credential on each line. It fails closed: an unreadable file or an invalid line
// grants no access.
type credentialFile[T any] struct {
	path      string
	parseLine func(line string) (secret string, entry T, err error)
	logger    *slog.Logger

	mutex        sync.Mutex
	lastInfo     fs.FileInfo
	lastReadTime time.Time
	content      []byte
	entries      map[string]T
	isFailing    bool
}

// load reads the file for the first time, which must succeed.
func (f *credentialFile[T]) load() error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.refresh()
}

func (f *credentialFile[T]) lookupEntry(secret string) (entry T, found bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	err := f.refresh()
	if err != nil && !f.isFailing {
		f.logger.Error("cannot read the credentials file; its entries are rejected until it is readable", "error", err)
	}
	f.isFailing = err != nil
	entry, found = f.entries[secret]
	return entry, found
}

// refresh reloads the file if its metadata changed. It also reloads after one second, because an edit can preserve the
// size and modification time.
func (f *credentialFile[T]) refresh() error {
	info, err := os.Stat(f.path)
	if err == nil && f.lastInfo != nil && os.SameFile(info, f.lastInfo) && info.Size() == f.lastInfo.Size() &&
		info.ModTime().Equal(f.lastInfo.ModTime()) && time.Since(f.lastReadTime) < time.Second {
		return nil
	}
	text, err := os.ReadFile(f.path)
	if err != nil {
		f.lastInfo, f.content, f.entries = nil, nil, nil
		return err
	}
	text = textdecode.DecodeBytes(text)
	f.lastInfo, f.lastReadTime = info, time.Now()
	if f.entries == nil || !bytes.Equal(text, f.content) {
		f.content, f.entries = text, f.parseEntries(string(text))
	}
	return nil
}

func (f *credentialFile[T]) parseEntries(text string) map[string]T {
	entries := map[string]T{}
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		secret, entry, err := f.parseLine(line)
		if _, isDuplicate := entries[secret]; err == nil && isDuplicate {
			err = errors.New("duplicate secret; the earlier line takes precedence")
		}
		if err != nil {
			f.logger.Warn("ignoring an invalid line", "at", fmt.Sprintf("%s:%d", f.path, i+1), "why", err)
			continue
		}
		entries[secret] = entry
	}
	f.logger.Info("loaded credentials", "file", f.path, "entries", len(entries))
	return entries
}
