package notes

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
)

// IsOrphan reports whether note refers to a node or column that c no longer has.
func IsOrphan(c *catalog.Catalog, note *model.ResolvedNote) bool {
	switch {
	case note.SubjectIndex == model.NoNode, note.RelatedNode != "" && note.RelatedIndex == model.NoNode:
		return true
	case note.Column == "":
		return false
	}
	columns := c.Graph.ReadDeclaredNode(note.SubjectIndex).Columns
	return model.FindColumn(columns, note.Column) < 0 && (len(columns) > 0 || note.Action != model.ActionComment)
}

// ListHistory returns the notes that have n as their subject or related node, newest first.
func ListHistory(c *catalog.Catalog, n model.NodeIndex) []model.ResolvedNote {
	notes := c.Graph.Notes.ListBySubject(n)
	for _, note := range c.Graph.Notes.ListByRelatedNode(n) {
		if note.SubjectIndex != n {
			notes = append(notes, note)
		}
	}
	slices.SortFunc(notes, func(a, b model.ResolvedNote) int { return model.CompareNotes(b.Note, a.Note) })
	return notes
}

// Filter selects notes. The zero value selects all that have not been undone.
type Filter struct {
	Subject            *catalog.Ref
	Author             *catalog.Author
	Action             model.Action
	SelectsOnlyOrphans bool // select only orphans
	IncludeUndone      bool // also select undone notes, and the notes that undid them
}

// List returns the notes that filter selects, newest first.
func List(c *catalog.Catalog, filter Filter) (selected []model.ResolvedNote) {
	candidates := c.Graph.Notes.NewestFirst()
	if filter.Subject != nil {
		candidates = slices.Values(ListHistory(c, filter.Subject.Node))
	}
	for note := range candidates {
		switch {
		case !filter.IncludeUndone && (note.IsUndone || note.Action == model.ActionUndo):
		case filter.Author != nil && !filter.Author.IsAuthorOf(&note), filter.Action != "" && note.Action != filter.Action:
		case filter.Subject != nil && filter.Subject.Column != "" && !strings.EqualFold(note.Column, filter.Subject.Column):
		case filter.SelectsOnlyOrphans && !IsOrphan(c, &note):
		default:
			selected = append(selected, note)
		}
	}
	return selected
}

// FindLastNote returns the newest of author's notes that can be undone.
func FindLastNote(c *catalog.Catalog, author catalog.Author) (model.ResolvedNote, bool) {
	return c.Graph.Notes.FindLastUndoable(author.IDs...)
}
