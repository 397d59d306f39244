package ingest

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/store"
)

// noteSet is the notes and page views to include in a new generation.
type noteSet struct {
	notes, views []model.Note
	logOffsets   store.LogOffsets
}

// addMissingNotes adds those of notes that s lacks, which may include page views, and returns them.
func (s *noteSet) addMissingNotes(notes []model.Note) (added noteSet) {
	type noteKey struct {
		id           string
		author, node model.ID
		unixNano     int64
	}
	keyOf := func(note *model.Note) noteKey {
		if note.Action == model.ActionView {
			return noteKey{author: note.Author, node: note.Node, unixNano: note.CreatedAt.UnixNano()}
		}
		return noteKey{id: note.ID}
	}
	if len(notes) == 0 {
		return added
	}
	seen := make(map[noteKey]bool, len(s.notes)+len(s.views)+len(notes))
	for _, list := range [][]model.Note{s.notes, s.views} {
		for i := range list {
			seen[keyOf(&list[i])] = true
		}
	}
	for _, note := range notes {
		key := keyOf(&note)
		if seen[key] {
			continue
		}
		seen[key] = true
		if note.Action == model.ActionView {
			added.views = append(added.views, note)
		} else {
			added.notes = append(added.notes, note)
		}
	}
	s.notes, s.views = append(s.notes, added.notes...), append(s.views, added.views...)
	return added
}

// collectNotes returns the notes of c and the page views in its journal, oldest first.
func collectNotes(c *catalog.Catalog) noteSet {
	set := noteSet{logOffsets: c.NoteLog.Offsets}
	for note := range c.Graph.Notes.NewestFirst() {
		note.NodeIDs, note.RelatedNodeIDs = appendMergedIDs(c, note.SubjectIndex, note.Node, note.NodeIDs), appendMergedIDs(c, note.RelatedIndex, note.RelatedNode, note.RelatedNodeIDs)
		set.notes = append(set.notes, note.Note)
	}
	slices.Reverse(set.notes)
	if c.Journal != nil {
		set.views = slices.SortedFunc(c.Journal.ReadViews(), model.CompareNotes)
	}
	return set
}

// appendMergedIDs returns alternateIDs with the IDs that n has gained through merges, other than noteID. A note then stays
// on its node when the source that it was written against is removed.
func appendMergedIDs(c *catalog.Catalog, n model.NodeIndex, noteID model.ID, alternateIDs []model.ID) []model.ID {
	if n == model.NoNode || c.Graph.Members.RowLen(n) == 1 {
		return alternateIDs
	}
	for _, id := range slices.Insert(c.ListAlternateIDs(n), 0, c.Graph.ID(n)) {
		if id != noteID && !slices.Contains(alternateIDs, id) {
			alternateIDs = append(slices.Clip(alternateIDs), id)
		}
	}
	return alternateIDs
}

// collectAndLogNotes returns all notes and page views for the new generation. New ones from the imported files are first
// appended to the journal, like any other note.
func (run *importRun) collectAndLogNotes(old *catalog.Catalog) (noteSet, error) {
	set := collectNotes(old)
	added := set.addMissingNotes(run.env.Notes)
	run.report.NewNoteCount = len(added.notes)
	if run.IsDryRun {
		return set, nil
	}
	if len(added.notes) > 0 {
		if err := old.Journal.AddNotes(added.notes...); err != nil {
			return set, err
		}
	}
	if err := old.Journal.AddViews(added.views...); err != nil {
		return set, err
	}
	recent := old.Journal.ReadNotes(set.logOffsets)
	set.addMissingNotes(recent.Notes)
	set.logOffsets, run.report.NoteLogErrors = recent.Offsets, sliceutil.SortedUnion(old.ListNoteLogErrors(), recent.Problems)
	return set, nil
}
