package curationscreen

import (
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// noteDialog is the overlay that shows one note in full.
type noteDialog struct {
	screen.NoRefs
	host screen.Host
	note report.NoteRow
	list *widget.List
}

func (n *noteDialog) Title() string { return n.note.SubjectName }

func (n *noteDialog) Bindings() []keymap.Binding {
	bindings := []keymap.Binding{{Keys: "esc q enter", Help: "close", FooterText: "close", Run: func() { n.host.CloseOverlay() }}}
	if n.note.UserText != "" {
		bindings = append(bindings, keymap.Binding{Keys: "y", Help: "copy its text", FooterText: "copy", Run: func() { n.host.CopyToClipboard("the text", textformat.SanitizeText(n.note.UserText)) }})
	}
	if !n.note.IsUndone && n.note.Action != model.ActionUndo {
		bindings = append(bindings, keymap.Binding{Keys: "u", Help: "undo this note", FooterText: "undo", Run: func() {
			n.host.CloseOverlay()
			undoNote(n.host, n.note.ID)
		}})
	}
	return append(bindings, n.list.NewMovementBindings()...)
}

func (n *noteDialog) Draw(width, height int) []render.Line {
	width = min(width-2, 84)
	n.list.Draw(width-2, height-2, true) // sets the list's width, on which its length depends
	return n.list.DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, n.Title()).TruncateStart(width - 6), IsFocused: true}, width, min(height, n.list.Len()+2))
}

// OpenNote shows note in an overlay, from which it can be copied or undone.
func OpenNote(host screen.Host, note report.NoteRow) {
	dialog := &noteDialog{host: host, note: note}
	dialog.list = widget.NewList(host, "", func(width int) widget.Rows {
		lines := render.NewText(render.StyleLink, note.AuthorName).Add(render.StylePlain, " "+note.ActionText).Wrap(width)
		lines = append(lines, render.NewText(render.StyleMuted, textformat.FormatTimestampWithAge(note.CreatedAt, host.Now())+", note "+note.ID))
		if note.UserText != "" {
			lines = append(append(lines, nil), render.WrapText(render.StylePlain, note.UserText, width)...)
		}
		return widget.NewStaticRows(widget.NewTextRows(lines))
	})
	dialog.list.Filter = nil
	host.ShowOverlay(dialog)
}
