package ingest

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/rank/search"
	"riffle/store"
)

// NoteCompactionThreshold is the number of uncompacted notes at which opening a generation becomes noticeably slower.
const NoteCompactionThreshold = 200

// CompactNotes is called after notes are written to the store's catalog c. If one of newNotes creates a user or group,
// it merges the sources again to add that node. Otherwise, if c has NoteCompactionThreshold uncompacted notes, it
// publishes a generation that includes them and has the same rank, unless another writer holds the lock.
func (s WritableStore) CompactNotes(ctx context.Context, c *catalog.Catalog, newNotes ...model.ResolvedNote) error {
	if slices.ContainsFunc(newNotes, func(note model.ResolvedNote) bool { return note.CreatesRelatedNode }) {
		run := s.newImportRun(ImportRequest{})
		run.isCompaction, run.shouldForcePublish = true, true
		return s.updateSources(ctx, run, func() error { return nil })
	} else if len(c.NoteLog.Notes) < NoteCompactionThreshold || c.Generation().Number == 0 {
		return nil
	}
	lockCtx, cancelLock := context.WithCancel(ctx)
	defer cancelLock()
	writer, err := s.Storage().Lock(lockCtx, cancelLock)
	if lockCtx.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return err
	}
	defer writer.Unlock()
	return s.publishCompactedNotes(ctx, writer)
}

// publishCompactedNotes compacts the notes of the catalog on disk. It does not use an open catalog, which may be out of
// date or, in a server, have its sources' paths hidden.
func (s WritableStore) publishCompactedNotes(ctx context.Context, writer *store.Writer) error {
	return s.Read(func(c *catalog.Catalog) error {
		if len(c.NoteLog.Notes) < NoteCompactionThreshold {
			return nil
		}
		compacted := *c.Contents
		compacted.Graph, compacted.LogOffsets = c.Graph.CompactNotes(), c.NoteLog.Offsets
		compacted.Index = search.BuildIndex(compacted.Graph)
		_, err := writer.Publish(ctx, &compacted, s.Now(), true)
		return err
	})
}
