package nodescreen

import (
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/screen/curationscreen"
	"riffle/tui/widget"
)

// buildNoteRows lists the node's comments in full, and then one line for each note. Enter opens a note, to copy or undo
// it.
func (p *PageScreen) buildNoteRows(width int) widget.Rows {
	var comments []widget.Row
	for _, comment := range p.Comments {
		header := widget.Row{Line: render.JoinWithDots(render.NewText(render.StyleLink, comment.AuthorName), render.NewText(render.StyleKeyword, comment.Column)), OnOpen: func() { curationscreen.OpenNote(p.host, comment) }}
		header.RightLine = render.NewText(render.StyleMuted, textformat.FormatRelativeTime(comment.CreatedAt, p.host.Now()))
		comments = append(append(comments, header), widget.NewTextRows(widget.IndentLines(2, render.WrapText(render.StylePlain, comment.Text, width-2)))...)
	}
	c := p.host.Catalog()
	notes := notes.ListHistory(c, p.Node)
	history := widget.Rows{Count: len(notes), RowAt: func(i, _ int) widget.Row {
		note := report.NewNoteRow(c, notes[i])
		style, subject := render.StylePlain, note.Column
		if note.Endpoints.SubjectIndex != p.Node {
			subject = note.SubjectName
		}
		right := render.NewText(render.StyleMuted, textformat.FormatRelativeTime(note.CreatedAt, p.host.Now()))
		if note.IsUndone {
			style, right = render.StyleMuted, render.JoinWithDots(render.NewText(render.StyleWarn, "undone"), right)
		}
		line := render.JoinWithDots(render.NewText(render.StyleLink, note.AuthorName).Add(style, " "+note.ActionText), render.NewText(render.StyleKeyword, subject), render.NewText(render.StyleMuted, note.UserText))
		return widget.Row{Line: line, RightLine: right, OnOpen: func() { curationscreen.OpenNote(p.host, note) }}
	}}
	return widget.JoinRows(widget.NewSectionRows("Comments", widget.NewStaticRows(comments)), widget.NewSectionRows("History", history))
}

// drawUserBadges shows whether the user has favorited or follows the node.
func (p *PageScreen) drawUserBadges() render.Line {
	var parts []render.Line
	user := p.host.CurrentUser()
	if notes.IsActionActive(p.host.Catalog(), user, model.ActionFavorite, p.Node) {
		parts = append(parts, render.NewText(render.StyleMark, "★"))
	}
	if p.NoteCount > 0 && notes.IsActionActive(p.host.Catalog(), user, model.ActionFollow, p.Node) {
		parts = append(parts, render.NewText(render.StyleMuted, "following"))
	}
	return render.JoinWithDots(parts...)
}
