package report

import (
	"fmt"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// NoteRow is a note with the names and wording that lists show.
type NoteRow struct {
	model.Note
	Endpoints   model.NoteEndpoints `json:"-"`
	AuthorName  string              `json:"by"`      // the author's name
	SubjectName string              `json:"subject"` // the name of its node, and "#column" if it has one
	ActionText  string              `json:"did"`     // such as "tagged pii"
	UserText    string              `json:"-"`
	IsUndone    bool                `json:"undone,omitempty"`
	IsOrphan    bool                `json:"orphan,omitempty"` // a node or column that it names no longer exists
}

// NewNoteRow returns the row for note.
func NewNoteRow(c *catalog.Catalog, note model.ResolvedNote) NoteRow {
	getName := func(n model.NodeIndex, id model.ID) string {
		if n == model.NoNode {
			return id.DefaultName()
		}
		return c.Name(n)
	}
	row := NoteRow{Note: note.Note, Endpoints: note.NoteEndpoints, AuthorName: getName(note.AuthorIndex, note.Author), SubjectName: getName(note.SubjectIndex, note.Node), IsUndone: note.IsUndone, IsOrphan: notes.IsOrphan(c, &note)}
	if note.Column != "" {
		row.SubjectName += "#" + note.Column
	}
	row.ActionText = describeNoteAction(&note.Note, getName(note.RelatedIndex, note.RelatedNode))
	switch note.Action {
	case model.ActionDescribe, model.ActionComment, model.ActionCertify, model.ActionDeprecate:
		row.UserText = note.Text
	case model.ActionUndo:
		if undoneNote, found := c.Graph.Notes.Get(note.Text); found {
			row.ActionText = "undid: " + describeNoteAction(&undoneNote.Note, getName(undoneNote.RelatedIndex, undoneNote.RelatedNode))
		}
	}
	return row
}

// describeNoteAction returns a past-tense phrase for the action of note. relatedName is the name of its related node, if it has one.
func describeNoteAction(note *model.Note, relatedName string) string {
	selectPhrase := func(additionPhrase, removalPhrase string) string {
		if note.IsRemoval {
			return removalPhrase
		}
		return additionPhrase
	}
	switch note.Action {
	case model.ActionDescribe:
		return selectPhrase("described", "restored the sources' description")
	case model.ActionComment:
		return "commented"
	case model.ActionTag:
		return selectPhrase("tagged ", "removed the tag ") + note.Text
	case model.ActionCertify:
		return selectPhrase("certified", "removed the certification")
	case model.ActionDeprecate:
		if relatedName != "" {
			return "deprecated in favour of " + relatedName
		}
		return selectPhrase("deprecated", "removed the deprecation")
	case model.ActionFavorite:
		return selectPhrase("favourited", "unfavourited")
	case model.ActionFollow:
		return selectPhrase("followed", "unfollowed")
	case model.ActionPin:
		return selectPhrase("pinned for ", "unpinned for ") + relatedName
	case model.ActionReorder:
		return fmt.Sprintf("moved to place %d for %s", note.Position, relatedName)
	case model.ActionSetOwner:
		return selectPhrase("made "+relatedName+" the owner", "restored the sources' owners")
	case model.ActionLink:
		return selectPhrase("added the edge ", "hid the edge ") + relatedName + " " + string(note.Rel) + " it"
	}
	return string(note.Action)
}

// NewNoteRows returns a row for each of resolvedNotes.
func NewNoteRows(c *catalog.Catalog, resolvedNotes []model.ResolvedNote) []NoteRow {
	return sliceutil.Map(resolvedNotes, func(note model.ResolvedNote) NoteRow { return NewNoteRow(c, note) })
}

// ListNotes returns rows for the notes that filter selects, newest first.
func ListNotes(c *catalog.Catalog, filter notes.Filter) catalog.ResultList[NoteRow] {
	return catalog.NewList(NewNoteRows(c, notes.List(c, filter)))
}

// NewNoteTable returns a table of notes.
func NewNoteTable(rows []NoteRow) Table {
	return Table{
		Columns: []Column{{Title: "id"}, {Title: "at"}, {Title: "by"}, {Title: "node"}, {Title: "did"}, {Title: "state"}, {Title: "text"}},
		Len:     len(rows),
		FormatRow: func(i int) []string {
			row := rows[i]
			var state []string
			if row.IsUndone {
				state = append(state, "undone")
			}
			if row.IsOrphan {
				state = append(state, "orphan")
			}
			return []string{row.ID, textformat.FormatTimestamp(row.CreatedAt), row.AuthorName, row.SubjectName, row.ActionText, strings.Join(state, ", "), row.UserText}
		},
	}
}
