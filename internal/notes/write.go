// Package notes validates and writes the notes with which users curate a catalog (descriptions, tags, owners, comments,
// favorites, pins and links), records page views, and queries both. Notes are appended to the catalog's journal, and
// package ingest later compacts them into a generation.
package notes

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/redact"
)

// Edit describes a note to write. model.Action documents which fields each action uses.
type Edit struct {
	Action      model.Action
	Ref         catalog.Ref // unused for an undo
	IsRemoval   bool
	RelatedNode *model.NodeIndex
	Rel         model.Rel
	Text        string
	Position    int
	// NewRelatedID replaces RelatedNode for a user or group that no source has. ingest.WritableStore.CompactNotes creates its
	// node.
	NewRelatedID model.ID
}

// Write atomically appends a note for each of edits, and returns a catalog that includes them. Node indexes are the
// same in that catalog. c remains open, and the caller closes both.
func Write(c *catalog.Catalog, author catalog.Author, now time.Time, edits ...Edit) (WriteResult, error) {
	if c.Journal == nil {
		return WriteResult{}, &catalog.RequestError{Message: "this catalog is read-only: notes can be written only to the current generation of a store"}
	} else if len(edits) == 0 {
		return WriteResult{}, &catalog.RequestError{Message: "no edits were given"}
	}
	notes := make([]model.Note, len(edits))
	timestamp := advanceTimestampPastNewestNote(c, now)
	for i, edit := range edits {
		note, err := buildNote(c, edit)
		if err != nil {
			return WriteResult{}, err
		}
		timestamp = advanceTimestampPastNodeNotes(c, note, timestamp)
		note.ID, note.Author, note.CreatedAt = strings.ToLower(rand.Text()[:12]), author.ID, timestamp
		if err := note.Validate(); err != nil {
			return WriteResult{}, &catalog.RequestError{Message: err.Error()}
		}
		notes[i], timestamp = note, timestamp.Add(time.Microsecond)
	}
	if err := c.Journal.AddNotes(notes...); err != nil {
		return WriteResult{}, err
	}
	next := c.WithNewNotes()
	if next == nil {
		next = c.Retain()
	}
	if !next.HasNote(notes[0].ID) {
		return WriteResult{}, errors.Join(fmt.Errorf("the note was written, but cannot be read back: %s", strings.Join(next.ListNoteLogErrors(), "; ")), next.Close())
	}
	return WriteResult{next, sliceutil.Map(notes, func(note model.Note) model.ResolvedNote {
		stored, _ := next.Graph.Notes.Get(note.ID)
		return stored
	})}, nil
}

// WriteResult is the result of Write.
type WriteResult struct {
	Catalog *catalog.Catalog // includes the notes; the caller closes it
	Notes   []model.ResolvedNote
}

// advanceTimestampPastNewestNote returns now, or a time just after the newest note if that is less than a minute ahead. This
// keeps notes in write order when clocks are coarse or slightly skewed.
func advanceTimestampPastNewestNote(c *catalog.Catalog, now time.Time) time.Time {
	now = now.UTC().Truncate(time.Microsecond)
	for newest := range c.Graph.Notes.NewestFirst() {
		if clockSkew := newest.CreatedAt.Sub(now); clockSkew >= 0 && clockSkew < time.Minute {
			return newest.CreatedAt.Add(time.Microsecond)
		}
		break
	}
	return now
}

// advanceTimestampPastNodeNotes returns timestamp, or a time just after the latest note on the same node if that is not earlier.
// note then takes precedence, however wrong an earlier author's clock was.
func advanceTimestampPastNodeNotes(c *catalog.Catalog, note model.Note, timestamp time.Time) time.Time {
	if n, found := c.Graph.Find(note.Node); found {
		if notes := c.Graph.Notes.ListBySubject(n); len(notes) > 0 && !notes[len(notes)-1].CreatedAt.Before(timestamp) {
			return notes[len(notes)-1].CreatedAt.Add(time.Microsecond)
		}
	}
	return timestamp
}

// buildNote validates edit, and converts it to a note that refers to nodes by ID.
func buildNote(c *catalog.Catalog, edit Edit) (model.Note, error) {
	if edit.Action == model.ActionUndo {
		return buildUndoNote(c, edit.Text)
	}
	n := edit.Ref.Node
	text := strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(edit.Text, "\ufffd"), "\r\n", "\n"))
	note := model.Note{
		Action: edit.Action, IsRemoval: edit.IsRemoval, Node: c.Graph.ID(n), NodeIDs: c.ListAlternateIDs(n), Column: edit.Ref.Column,
		Rel: edit.Rel, Text: redact.URLs(text), Position: edit.Position,
	}
	if edit.RelatedNode != nil {
		note.RelatedNode, note.RelatedNodeIDs = c.Graph.ID(*edit.RelatedNode), c.ListAlternateIDs(*edit.RelatedNode)
	} else if edit.NewRelatedID != "" {
		note.RelatedNode, note.CreatesRelatedNode = edit.NewRelatedID, !edit.IsRemoval
	}
	return note, validateEdit(c, edit, text)
}

// validateEdit returns a *catalog.RequestError if edit is invalid. text is its normalized text.
func validateEdit(c *catalog.Catalog, edit Edit, text string) error {
	n, action := edit.Ref.Node, edit.Action
	if column := edit.Ref.Column; column != "" && action != model.ActionComment {
		if action != model.ActionDescribe && action != model.ActionTag {
			return catalog.RequestErrorf("cannot %s a column; use the ref %s without #%s", action, c.Name(n), column)
		}
		if model.FindColumn(c.Graph.Node(n).Columns, column) < 0 {
			return catalog.RequestErrorf("no source lists the column %s, so it accepts only comments", c.FormatRef(edit.Ref))
		}
	}
	switch {
	case action == model.ActionTag && strings.ContainsAny(text, "\n\t"):
		return catalog.RequestErrorf("a tag must not contain a newline or a tab")
	case action == model.ActionDescribe && text == "" && !edit.IsRemoval:
		return catalog.RequestErrorf("the text is empty; use --remove to restore the sources' description")
	case action == model.ActionLink && strings.ContainsFunc(string(edit.Rel), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }):
		return catalog.RequestErrorf("invalid relation %q; expected a name such as feeds or part_of between the two refs", edit.Rel)
	}
	if edit.RelatedNode == nil {
		return nil
	}
	related := *edit.RelatedNode
	needsUserOrGroup := action == model.ActionSetOwner || action == model.ActionPin || action == model.ActionLink && edit.Rel == model.RelOwns && !edit.IsRemoval
	switch {
	case related == n:
		return catalog.RequestErrorf("%s cannot be linked to itself", c.Name(n))
	case needsUserOrGroup && !ownership.IsUserOrGroup(c, related):
		return catalog.RequestErrorf("%s is not a person or a team", c.Name(related))
	case (action == model.ActionReorder || action == model.ActionPin && edit.IsRemoval) && !c.Graph.HasEdge(related, model.RelPinned, n):
		return catalog.RequestErrorf("%s has not pinned %s", c.Name(related), c.Name(n))
	case action == model.ActionLink && edit.IsRemoval && !c.Graph.HasEdge(related, edit.Rel, n):
		return catalog.RequestErrorf("there is no edge %s %s %s", c.Name(related), edit.Rel, c.Name(n))
	}
	return nil
}

// buildUndoNote returns the note that undoes the note id. It refers to the same nodes, so that both appear in their
// history.
func buildUndoNote(c *catalog.Catalog, id string) (model.Note, error) {
	target, found := c.Graph.Notes.Get(id)
	switch {
	case !found:
		return model.Note{}, &catalog.RequestError{Message: fmt.Sprintf("no note has the id %q; `riffle notes` lists them", id)}
	case target.IsUndone:
		return model.Note{}, &catalog.RequestError{Message: "the note " + id + " is already undone"}
	case target.Action == model.ActionUndo:
		return model.Note{}, &catalog.RequestError{Message: "an undo cannot be undone; write the note again"}
	}
	return model.Note{
		Action: model.ActionUndo, Text: id, Node: target.Node, NodeIDs: target.NodeIDs, Column: target.Column,
		RelatedNode: target.RelatedNode, RelatedNodeIDs: target.RelatedNodeIDs,
	}, nil
}
