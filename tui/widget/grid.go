package widget

import (
	"fmt"

	"riffle/internal/jobs/query"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/render"
)

// Grid shows the rows of a SQL query, with a cursor on one cell. Only the visible cells are drawn.
type Grid struct {
	*query.Result
	ColumnLayouts           []report.ColumnLayout
	CursorRow, CursorColumn int
	topRow, leftColumn      int
	pageSize                int
}

// NewGrid returns a grid of result, with the cursor on the first cell.
func NewGrid(result *query.Result) *Grid {
	return &Grid{Result: result, ColumnLayouts: report.MeasureColumns(result)}
}

// IsEmpty reports whether the grid has no cells.
func (g *Grid) IsEmpty() bool { return len(g.Rows) == 0 || len(g.Columns) == 0 }

// MoveCursor moves the cursor by a number of rows and columns, and stops at the edges.
func (g *Grid) MoveCursor(rows, columns int) {
	g.CursorRow = max(0, min(g.CursorRow+rows, len(g.Rows)-1))
	g.CursorColumn = max(0, min(g.CursorColumn+columns, len(g.Columns)-1))
}

// Bindings returns the bindings that move the cursor.
func (g *Grid) Bindings() []keymap.Binding {
	return []keymap.Binding{
		{Keys: "j down", Help: "a row down", ShortHelp: "row", Run: func() { g.MoveCursor(1, 0) }},
		{Keys: "k up", Help: "a row up", ShortHelp: "row", Run: func() { g.MoveCursor(-1, 0) }},
		{Keys: "h left", Help: "a column left", ShortHelp: "column", Run: func() { g.MoveCursor(0, -1) }},
		{Keys: "l right", Help: "a column right", ShortHelp: "column", Run: func() { g.MoveCursor(0, 1) }},
		{Keys: "pgdown ctrl+d space", Help: "a page of rows down", ShortHelp: "page", Run: func() { g.MoveCursor(g.pageSize, 0) }},
		{Keys: "pgup ctrl+u", Help: "a page of rows up", ShortHelp: "page", Run: func() { g.MoveCursor(-g.pageSize, 0) }},
		{Keys: "g home", Help: "the first row", ShortHelp: "first, last row", Run: func() { g.MoveCursor(-len(g.Rows), 0) }},
		{Keys: "G end", Help: "the last row", ShortHelp: "first, last row", Run: func() { g.MoveCursor(len(g.Rows), 0) }},
		{Keys: "0 ^", Help: "the first column", ShortHelp: "first, last column", Run: func() { g.MoveCursor(0, -len(g.Columns)) }},
		{Keys: "$", Help: "the last column", ShortHelp: "first, last column", Run: func() { g.MoveCursor(0, len(g.Columns)) }},
	}
}

// DrawPosition draws the selected column's type and the cursor's position.
func (g *Grid) DrawPosition() render.Line {
	if g.IsEmpty() {
		return nil
	}
	return render.JoinWithDots(render.NewText(render.StyleMuted, g.Columns[g.CursorColumn].Type),
		render.NewText(render.StyleMuted, fmt.Sprintf("row %s, column %d of %d", textformat.FormatCount(g.CursorRow+1), g.CursorColumn+1, len(g.Columns))))
}

// computeColumnWidths returns each column's natural width if all fit in availableWidth, and otherwise limits the wide
// ones.
func (g *Grid) computeColumnWidths(available int) []int {
	const maxColumnWidth = 40
	widths, total := make([]int, len(g.ColumnLayouts)), 0
	for _, column := range g.ColumnLayouts {
		total += column.Width + 2
	}
	for j, column := range g.ColumnLayouts {
		widths[j] = column.Width
		if total > available {
			widths[j] = min(widths[j], maxColumnWidth, available-2)
		}
	}
	return widths
}

// Draw draws the header and the visible rows, scrolled to the cursor.
func (g *Grid) Draw(width, height int, isFocused bool) []render.Line {
	g.pageSize = max(1, height-1)
	g.topRow = max(0, min(g.topRow, g.CursorRow, len(g.Rows)-g.pageSize), g.CursorRow-g.pageSize+1)
	available := width - 1
	widths := g.computeColumnWidths(available)
	firstColumn := g.CursorColumn // ends just left of the columns that fit together with the cursor's
	for usedWidth := 0; firstColumn >= 0 && firstColumn < len(widths) && usedWidth+widths[firstColumn]+2 <= available; firstColumn-- {
		usedWidth += widths[firstColumn] + 2
	}
	g.leftColumn = min(max(g.leftColumn, firstColumn+1), g.CursorColumn)
	drawRow := func(drawCell func(j int) render.Line) (drawRow render.Line) {
		for j, usedWidth := g.leftColumn, 0; j < len(widths) && usedWidth <= available; j, usedWidth = j+1, usedWidth+widths[j]+2 {
			drawRow = drawRow.Add(render.StylePlain, " ")
			if g.ColumnLayouts[j].IsNumeric {
				drawRow = drawRow.Join(drawCell(j).AlignRight(widths[j])).Add(render.StylePlain, " ")
			} else {
				drawRow = drawRow.Join(drawCell(j).Fit(widths[j])).Add(render.StylePlain, " ")
			}
		}
		return drawRow.Fit(available)
	}
	header := render.NewSpaces(1)
	if g.leftColumn > 0 {
		header = render.NewText(render.StyleMuted, "‹")
	}
	lines := []render.Line{header.Join(drawRow(func(j int) render.Line { return render.NewText(render.StyleHeading, g.ColumnLayouts[j].Title) }))}
	for i := g.topRow; i < min(len(g.Rows), g.topRow+g.pageSize); i++ {
		isCursorRow := isFocused && i == g.CursorRow
		rendered := drawRow(func(j int) render.Line { return DrawValue(g.Rows[i][j], widths[j], isCursorRow && j == g.CursorColumn) })
		if isCursorRow {
			lines = append(lines, render.NewText(render.StyleFocus, "▌").Join(rendered).WithSelection())
		} else {
			lines = append(lines, render.NewSpaces(1).Join(rendered))
		}
	}
	if len(g.Rows) == 0 {
		lines = append(lines, render.NewText(render.StyleMuted, "  No rows."))
	}
	return lines
}

// DrawValue draws enough of v to fill width cells.
func DrawValue(v query.Value, width int, hasCursor bool) render.Line {
	const bytesPerCell = 16 // an upper bound, which avoids measuring all of a huge value
	v.Text = v.Text[:min(len(v.Text), (width+1)*bytesPerCell)]
	switch text := report.FormatValue(v); {
	case hasCursor && text == "":
		return render.NewText(render.StyleCursor, " ")
	case hasCursor:
		return render.NewText(render.StyleCursor, text)
	case v.Kind == query.NullValue || v.Kind == query.BinaryValue:
		return render.NewText(render.StyleMuted, text)
	default:
		return render.NewText(render.StylePlain, text)
	}
}
