package widget

import (
	"slices"
	"strings"

	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/render"
)

// CodeEditor edits multi-line SQL. Long lines scroll horizontally and never wrap.
type CodeEditor struct {
	*Field
	topLine, leftColumn int
}

// NewCodeEditor returns an active editor that holds sql.
func NewCodeEditor(sql string) *CodeEditor {
	a := &CodeEditor{Field: NewField(func() {})}
	a.IsActive, a.IsMultiline = true, true
	a.SetCode(sql)
	return a
}

// Code returns the text.
func (e *CodeEditor) Code() string { return DecodeMultiline(e.Text()) }

// SetCode replaces the text.
func (e *CodeEditor) SetCode(sql string) { e.SetText(EncodeMultiline(sql)) }

// SplitLines returns the lines, and the cursor's zero-based row and column in runes.
func (e *CodeEditor) SplitLines() (lines [][]rune, row, column int) {
	column = e.cursor
	for line := range strings.SplitSeq(e.Text(), EncodedNewline) {
		lines = append(lines, []rune(line))
	}
	for column > len(lines[row]) {
		row, column = row+1, column-len(lines[row])-1
	}
	return lines, row, column
}

// MoveCursorTo moves the cursor to a zero-based row and column, clamped to the text.
func (e *CodeEditor) MoveCursorTo(row, column int) {
	lines, _, _ := e.SplitLines()
	row = max(0, min(row, len(lines)-1))
	at := max(0, min(column, len(lines[row])))
	for _, line := range lines[:row] {
		at += len(line) + 1
	}
	e.cursor = at
}

// deleteAroundCursor deletes runes: before of them before the cursor, and after of them after it.
func (e *CodeEditor) deleteAroundCursor(before, after int) {
	text, at := []rune(e.Text()), e.cursor
	e.replaceText(string(slices.Delete(text, at-before, min(len(text), at+after))))
	e.cursor = at - before
}

// InsertNewline breaks the line at the cursor, and repeats its indentation.
func (e *CodeEditor) InsertNewline() {
	lines, row, column := e.SplitLines()
	prefix := string(lines[row][:column])
	e.InsertText(EncodedNewline + strings.TrimSuffix(prefix, strings.TrimLeft(prefix, " "+EncodedTab)))
}

// IsAtEndOfStatement reports whether the cursor is at the end of a text that ends with a semicolon.
func (e *CodeEditor) IsAtEndOfStatement() bool {
	return e.cursor == len([]rune(e.Text())) && strings.HasSuffix(strings.TrimSpace(e.Text()), ";")
}

// Bindings returns line-based versions of the keys that a Field applies to its whole text.
func (e *CodeEditor) Bindings() []keymap.Binding {
	atCursor := func(run func(row, column, length int)) func() {
		return func() {
			lines, row, column := e.SplitLines()
			run(row, column, len(lines[row]))
		}
	}
	return []keymap.Binding{
		{Keys: "up", Help: "a line up", Run: atCursor(func(row, column, _ int) { e.MoveCursorTo(row-1, column) })},
		{Keys: "down", Help: "a line down", Run: atCursor(func(row, column, _ int) { e.MoveCursorTo(row+1, column) })},
		{Keys: "home ctrl+a", Help: "the line's start", Run: atCursor(func(row, _, _ int) { e.MoveCursorTo(row, 0) })},
		{Keys: "end ctrl+e", Help: "the line's end", Run: atCursor(func(row, _, length int) { e.MoveCursorTo(row, length) })},
		{Keys: "ctrl+u", Help: "delete to the line's start", Run: atCursor(func(row, column, _ int) { e.deleteAroundCursor(max(column, min(row, 1)), 0) })},
		{Keys: "ctrl+k", Help: "delete to the line's end", Run: atCursor(func(_, column, length int) { e.deleteAroundCursor(0, max(1, length-column)) })},
		{Keys: "ctrl+l", Help: "clear the query", Run: func() { e.SetText("") }},
	}
}

// Draw draws the visible lines with line numbers and syntax highlighting.
func (e *CodeEditor) Draw(width, height int) []render.Line {
	lines, row, column := e.SplitLines()
	gutterWidth := len(textformat.FormatCount(len(lines))) + 2
	prefix := strings.ReplaceAll(string(lines[row][:column]), EncodedTab, "    ")
	cursor := render.NewText(render.StylePlain, prefix).Width()
	e.topLine = max(0, min(e.topLine, row, len(lines)-height), row-height+1)
	if cursor < e.leftColumn || cursor+2 > e.leftColumn+width-gutterWidth {
		e.leftColumn = max(0, cursor-(width-gutterWidth)*3/4)
	}
	highlighted := render.HighlightSQL(" " + e.Code() + " ") // the spaces preserve an empty first or last line
	highlighted[0] = highlighted[0].Cut(1, highlighted[0].Width())
	var rendered []render.Line
	for i := e.topLine; i < min(len(lines), len(highlighted), e.topLine+height); i++ {
		line := highlighted[i]
		if i == row && e.IsActive {
			line, _ = DrawCursor(line, prefix)
		}
		number := render.NewText(render.StyleBorder, textformat.FormatCount(i+1)+" ").AlignRight(gutterWidth)
		rendered = append(rendered, number.Join(line.Cut(e.leftColumn, line.Width()).Truncate(width-gutterWidth)))
	}
	return rendered
}
