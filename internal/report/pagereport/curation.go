package pagereport

import (
	"slices"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// Curation holds the notes on a node that its page shows.
type Curation struct {
	Comments        []report.NoteRow `json:"comments"`          // newest first
	TrustNote       *report.NoteRow  `json:"verdict,omitempty"` // the note that certified or deprecated it
	Successor       *catalog.Summary `json:"successor,omitempty"`
	DescriptionNote *report.NoteRow  `json:"described,omitempty"` // the note that gave its description
	NoteCount       int              `json:"notes"`
}

func (c *Curation) listTrustFields(now time.Time) (fields fieldList) {
	if trustNote := c.TrustNote; trustNote != nil {
		field := PageField{Label: "certified", Text: "by " + trustNote.AuthorName + ", " + textformat.FormatRelativeTime(trustNote.CreatedAt, now)}
		if trustNote.Action == model.ActionDeprecate {
			field.Label, field.Status = "deprecated", model.StatusWarn
		}
		if trustNote.Text != "" {
			field.Text += ": " + trustNote.Text
		}
		fields = append(fields, field)
	}
	if c.Successor != nil {
		fields = append(fields, PageField{Label: "successor", Node: c.Successor})
	}
	return fields
}

func newCuration(c *catalog.Catalog, n model.NodeIndex) Curation {
	curation, foundDescription := Curation{Comments: []report.NoteRow{}, NoteCount: c.Graph.Notes.CountByNode(n)}, false
	for _, note := range slices.Backward(c.Graph.Notes.ListBySubject(n)) {
		if note.Action == model.ActionComment && !note.IsUndone {
			curation.Comments = append(curation.Comments, report.NewNoteRow(c, note))
		} else if note.Action == model.ActionDescribe && !note.IsUndone && note.Column == "" && !foundDescription {
			foundDescription = true
			if !note.IsRemoval {
				curation.DescriptionNote = new(report.NewNoteRow(c, note))
			}
		}
	}
	if note, found := notes.FindTrustNote(c, n); found {
		curation.TrustNote = new(report.NewNoteRow(c, note))
	}
	if successor, found := notes.FindSuccessor(c, n); found {
		curation.Successor = new(c.BuildSummary(successor))
	}
	return curation
}
