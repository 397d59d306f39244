package store

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	retainedImportCount = 3
	retainedDayCount    = 14

	// tempDirSuffix marks a generation directory that is being written or removed.
	tempDirSuffix = ".draft"
)

// Clean-up never fails a write: what cannot be removed now is retried by the next write.

// removeUnpublishedGenerations removes what a crashed writer left: temporary directories, and generations newer than current, which
// were never published.
func (w *Writer) removeUnpublishedGenerations(current Generation) {
	dir := filepath.Join(w.Dir, generationsDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if g, ok := parseGeneration(entry.Name()); ok && g.Number > current.Number || strings.HasSuffix(entry.Name(), tempDirSuffix) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// pruneGenerations removes the generations that have expired and that no reader has open.
func (w *Writer) pruneGenerations(now time.Time) {
	for _, g := range selectExpiredGenerations(w.scanGenerations(), now) {
		readLock := flock.New(filepath.Join(w.generationPath(g), manifestFile), flock.SetFlag(os.O_RDONLY))
		isUnused, err := readLock.TryLock()
		_ = readLock.Close() // Windows cannot rename a directory that contains an open file
		if isUnused || err != nil {
			w.removeGeneration(g)
		}
	}
}

// removeGeneration renames g's directory before deleting it, so that a crash leaves no partial generation under a valid name.
func (w *Writer) removeGeneration(g Generation) {
	if os.Rename(w.generationPath(g), w.generationPath(g)+tempDirSuffix) == nil {
		_ = os.RemoveAll(w.generationPath(g) + tempDirSuffix)
	}
}

// selectExpiredGenerations returns the generations, given newest first, that the retention policy does not keep. It keeps the current
// generation, the previous one for rollback, the newest retainedImportCount imports, and the last import of each of the
// past retainedDayCount days.
func selectExpiredGenerations(generations []Generation, now time.Time) []Generation {
	var expired []Generation
	importCount, lastDay := 0, ""
	for i, g := range generations {
		keep := i <= 1
		if !g.IsCompaction {
			day := g.CreatedAt.In(now.Location()).Format(time.DateOnly)
			keep = keep || importCount < retainedImportCount || day != lastDay && now.Sub(g.CreatedAt) < retainedDayCount*24*time.Hour
			importCount, lastDay = importCount+1, day
		}
		if !keep {
			expired = append(expired, g)
		}
	}
	return expired
}
