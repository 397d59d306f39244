package curationscreen

import (
	"strings"

	"riffle/internal/catalog"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// textDialog is the overlay that edits the text of a note.
type textDialog struct {
	host                screen.Host
	heading             string
	placeholder         string // shown while the text is empty
	refs                []catalog.Ref
	input               *widget.Field
	initialText         string
	onSave              func(refs []catalog.Ref, text string) bool
	textWidth           int
	isConfirmingDiscard bool // esc was pressed once with unsaved changes
}

func openTextDialog(host screen.Host, heading, placeholder, text string, refs []catalog.Ref, onSave func([]catalog.Ref, string) bool) {
	c := &textDialog{host: host, heading: heading, placeholder: placeholder, refs: refs, initialText: text, onSave: onSave}
	c.input = widget.NewField(func() { c.isConfirmingDiscard = false })
	c.input.IsActive, c.input.IsMultiline = true, true
	c.input.SetText(widget.EncodeMultiline(text))
	host.ShowOverlay(c)
}

func (d *textDialog) Title() string                  { return d.heading }
func (d *textDialog) ActiveField() *widget.Field     { return d.input }
func (*textDialog) SelectedRef() (catalog.Ref, bool) { return catalog.Ref{}, false }

// OnCatalogChange keeps the dialog open even if its nodes no longer exist, so that the typed text is not lost.
func (d *textDialog) OnCatalogChange(previous *catalog.Catalog) bool {
	d.refs = screen.TranslateRefs(d.host, previous, d.refs)
	return true
}

func (d *textDialog) text() string { return widget.DecodeMultiline(d.input.Text()) }

func (d *textDialog) Bindings() []keymap.Binding {
	newMoveFunc := func(delta int) func() { return func() { d.input.MoveCursor(delta * d.textWidth) } }
	bindings := []keymap.Binding{
		{Keys: "enter", Help: "save", FooterText: "save", Run: d.saveText},
		{Keys: "esc", Help: "close without saving", FooterText: "cancel", Run: d.requestClose},
		{Keys: "ctrl+j", Help: "start a new line", FooterText: "new line", Run: func() { d.input.InsertText(widget.EncodedNewline) }},
		{Keys: "up", Help: "a line back", Run: newMoveFunc(-1)},
		{Keys: "down", Help: "a line on", Run: newMoveFunc(1)},
	}
	if d.host.Config().IsLocal {
		bindings = append(bindings, keymap.Binding{Keys: "ctrl+o", Help: "go on in $EDITOR", FooterText: "$EDITOR", Run: func() {
			d.host.OpenEditor(d.text(), func(text string) { d.input.SetText(widget.EncodeMultiline(text)) })
		}})
	}
	return bindings
}

func (d *textDialog) saveText() {
	if len(d.refs) == 0 {
		d.host.ShowWarning("Not saved: the store's new data no longer has this node.")
	} else if d.onSave(d.refs, strings.TrimSpace(d.text())) && d.host.FocusedScreen() == d {
		d.host.CloseOverlay()
	}
}

func (d *textDialog) requestClose() {
	if d.isConfirmingDiscard || d.input.Text() == widget.EncodeMultiline(d.initialText) {
		d.host.CloseOverlay()
		return
	}
	d.isConfirmingDiscard = true
	d.host.ShowWarning("Press esc again to drop your text, or enter to save it.")
}

func (d *textDialog) Draw(width, height int) []render.Line {
	width = min(width-2, 84)
	d.textWidth = width - 4
	lines, cursor := d.drawText()
	textHeight := max(3, min(len(lines), height-4))
	pane := render.Pane{Title: render.NewText(render.StyleTitle, d.heading).Truncate(width - 6), IsFocused: true}
	return pane.Draw(width, textHeight+2, func(int, int) []render.Line { return widget.IndentLines(1, lines[max(0, cursor+1-textHeight):]) })
}

// drawText returns the word-wrapped text, and the index of the line that has the cursor.
func (d *textDialog) drawText() (lines []render.Line, cursor int) {
	if d.input.Text() == "" {
		return []render.Line{d.input.Draw(d.textWidth, d.placeholder)}, 0
	}
	cursorOffset := len(string([]rune(d.input.Text())[:d.input.CursorPosition()]))
	for paragraph := range strings.SplitSeq(d.input.Text(), widget.EncodedNewline) {
		var line render.Line
		for word := range strings.SplitAfterSeq(paragraph+" ", " ") {
			rendered, hasCursor := render.NewText(render.StylePlain, strings.ReplaceAll(word, widget.EncodedTab, " ")), 0 <= cursorOffset && cursorOffset < len(word)
			if hasCursor {
				rendered, _ = widget.DrawCursor(rendered, strings.ReplaceAll(word[:cursorOffset], widget.EncodedTab, " "))
			}
			if len(line) > 0 && line.Width()+rendered.Width() > d.textWidth {
				lines, line = append(lines, line), nil
			}
			for line = line.Join(rendered); line.Width() > d.textWidth; line = line.Cut(d.textWidth, line.Width()) {
				lines = append(lines, line.Cut(0, d.textWidth))
			}
			cursorOffset -= len(word)
			if hasCursor {
				cursor = len(lines)
			}
		}
		lines, cursorOffset = append(lines, line), cursorOffset+1-len(widget.EncodedNewline)
	}
	return lines, cursor
}
