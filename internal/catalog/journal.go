package catalog

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/store"
)

// Journal stores notes and page views, in a store's logs or in memory.
type Journal interface {
	AddNotes(...model.Note) error
	ReadNotes(store.LogOffsets) store.LogReadResult
	AddViews(...model.Note) error
	ReadViews(authors ...model.ID) iter.Seq[model.Note]
}

// memoryJournal is the Journal of a catalog that has no store.
type memoryJournal struct {
	mutex        sync.Mutex
	notes, views []model.Note
}

func (m *memoryJournal) AddNotes(notes ...model.Note) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.notes = append(m.notes, notes...)
	return nil
}

func (m *memoryJournal) ReadNotes(offsets store.LogOffsets) store.LogReadResult {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return store.LogReadResult{Notes: slices.Clone(m.notes[offsets[""].EndOffset:]), Offsets: store.LogOffsets{"": {EndOffset: int64(len(m.notes))}}}
}

func (m *memoryJournal) AddViews(views ...model.Note) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.views = append(m.views, views...)
	return nil
}

func (m *memoryJournal) ReadViews(authors ...model.ID) iter.Seq[model.Note] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	views := slices.DeleteFunc(slices.Clone(m.views), func(view model.Note) bool { return len(authors) > 0 && !slices.Contains(authors, view.Author) })
	slices.Reverse(views)
	return slices.Values(views)
}

// WithNewNotes returns a catalog that adds the notes written since c was built, or nil if there are none. The two share
// their generation, and each must be closed.
func (c *Catalog) WithNewNotes() *Catalog {
	if c.Journal == nil {
		return nil
	}
	logResult := c.Journal.ReadNotes(c.NoteLog.Offsets)
	problems := sliceutil.SortedUnion(c.NoteLog.Problems, logResult.Problems)
	if maps.Equal(logResult.Offsets, c.NoteLog.Offsets) && len(problems) == len(c.NoteLog.Problems) &&
		slices.Equal(findLostNoteErrors(c, logResult.AcknowledgedNotes), c.LostNoteErrors) {
		return nil
	}
	next := c.withNoteLog(store.LogReadResult{Notes: slices.Concat(c.NoteLog.Notes, logResult.Notes), Offsets: logResult.Offsets, Problems: problems})
	next.LostNoteErrors = findLostNoteErrors(next, logResult.AcknowledgedNotes)
	if len(next.LostNoteErrors) == 0 || slices.Equal(next.LostNoteErrors, c.LostNoteErrors) {
		return next
	}
	// A log that was truncated and rewritten can look unchanged at its offset, so reread it from the start.
	defer next.Close()
	logResult = c.Journal.ReadNotes(nil)
	missingNotes := slices.DeleteFunc(logResult.Notes, func(note model.Note) bool { return next.HasNote(note.ID) })
	complete := c.withNoteLog(store.LogReadResult{Notes: slices.Concat(next.NoteLog.Notes, missingNotes), Offsets: logResult.Offsets, Problems: problems})
	complete.LostNoteErrors = findLostNoteErrors(complete, logResult.AcknowledgedNotes)
	return complete
}

// findLostNoteErrors returns an error message for each log that has an acknowledged note that c lacks.
func findLostNoteErrors(c *Catalog, acknowledged []store.AcknowledgedNote) (messages []string) {
	for _, note := range acknowledged {
		if !c.HasNote(note.ID) {
			messages = append(messages, note.FormatLossMessage())
		}
	}
	return slices.Compact(messages)
}

// HasNote reports whether c has the note with the ID id.
func (c *Catalog) HasNote(id string) bool {
	_, found := c.Graph.Notes.Get(id)
	return found
}

// withNoteLog returns a catalog of c's generation with the notes of noteLog applied.
func (c *Catalog) withNoteLog(noteLog store.LogReadResult) *Catalog {
	g := c.Contents.Graph.WithNotes(noteLog.Notes)
	next := &Catalog{Graph: g, searchIndex: c.Contents.Index.WithNotes(g), generationState: c.generationState, NoteLog: noteLog}
	next.Backend = fullGraphBackend{next}
	next.catalogCount.Add(1)
	return next
}

// AttachJournal sets the journal of a newly opened catalog, and returns a catalog that includes the journal's notes. It
// takes ownership of c.
func (c *Catalog) AttachJournal(journal Journal) (current *Catalog, err error) {
	defer func() {
		if current != c { // also when corruption panics
			err = c.Close()
		}
	}()
	c.Journal = journal
	return cmp.Or(c.WithNewNotes(), c), nil
}

// PersistsNotes reports whether notes are written to a store, as opposed to memory.
func (c *Catalog) PersistsNotes() bool {
	_, isStore := c.Journal.(store.Store)
	return isStore
}

// ListNoteLogErrors returns the error messages from reading the note logs since the last import.
func (c *Catalog) ListNoteLogErrors() []string {
	problems := slices.Concat(c.NoteLog.Problems, c.LostNoteErrors)
	if c.HasRemoteUsers && len(problems) > 0 { // each message contains a file path
		return []string{"a log on the server cannot be read; `riffle notes` there says which"}
	}
	return problems
}
