package store

import (
	"bytes"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"riffle/model"
)

// viewsDir holds the logs of page views, one for each month and user. Views are numerous and matter only for a few
// weeks, so they are kept apart from notes, and opening a store does not read them.
const viewsDir = "views"

func formatViewerSuffix(author model.ID) string {
	return "-" + strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(author))), 16)
}

// AddViews appends page views to their logs, without syncing them.
func (s Store) AddViews(views ...model.Note) error {
	type logKey struct{ directory, name string }
	byLog := map[logKey][]model.Note{}
	for _, view := range views {
		key := logKey{viewsDir + "/" + view.CreatedAt.UTC().Format("2006-01"), currentUserLogName() + formatViewerSuffix(view.Author)}
		byLog[key] = append(byLog[key], view)
	}
	for key, views := range byLog {
		if err := s.appendNotes(key.directory, key.name, views, false); err != nil {
			return err
		}
	}
	return nil
}

// ReadViews iterates over the page views of the latest two months that have any, reading each log backwards. If authors is
// not empty, it yields only theirs. Unreadable logs and lines are skipped.
func (s Store) ReadViews(authors ...model.ID) iter.Seq[model.Note] {
	return func(yield func(model.Note) bool) {
		months, _ := os.ReadDir(filepath.Join(s.Dir, viewsDir))
		months = slices.DeleteFunc(months, func(entry os.DirEntry) bool { return !entry.IsDir() })
		for _, month := range slices.Backward(months[max(0, len(months)-2):]) {
			logs, _ := listLogs(filepath.Join(s.Dir, viewsDir, month.Name()))
			for _, log := range logs {
				isLogOf := func(author model.ID) bool { return strings.HasSuffix(log, formatViewerSuffix(author)+logSuffix) }
				if len(authors) > 0 && !slices.ContainsFunc(authors, isLogOf) {
					continue
				}
				data, _ := os.ReadFile(log)
				for _, line := range slices.Backward(slices.Collect(bytes.Lines(data))) {
					if view, err := parseNoteLine(line); err == nil && (len(authors) == 0 || slices.Contains(authors, view.Author)) && !yield(view) {
						return
					}
				}
			}
		}
	}
}
