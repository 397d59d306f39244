package queryscreen

import (
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// rowDialog is the overlay that shows the full values of one grid row.
type rowDialog struct {
	screen.NoRefs
	host screen.Host
	grid *widget.Grid
	list *widget.List
}

func (d *rowDialog) Title() string { return "Row " + textformat.FormatCount(d.grid.CursorRow+1) }

func (d *rowDialog) buildRows(width int) widget.Rows {
	const maxValueBytes = 100_000
	var rows []widget.Row
	labelWidth := 0
	for _, column := range d.grid.ColumnLayouts {
		labelWidth = min(max(labelWidth, render.NewText(render.StylePlain, column.Title).Width()+2), width/3)
	}
	for j, value := range d.grid.Rows[d.grid.CursorRow] {
		lines := []render.Line{widget.DrawValue(value, width, false)}
		if len(value.Text) > len("NULL") {
			lines = render.WrapText(render.StylePlain, value.Text[:min(len(value.Text), maxValueBytes)], width-labelWidth)
		}
		if len(value.Text) > maxValueBytes {
			lines = append(lines, render.NewText(render.StyleWarn, "… "+textformat.FormatBytes(float64(len(value.Text)-maxValueBytes))+" more; y in the grid copies all"))
		}
		for i, line := range lines {
			name := render.NewSpaces(labelWidth)
			if i == 0 {
				name = render.NewText(render.StyleMuted, d.grid.ColumnLayouts[j].Title).Truncate(labelWidth - 1).Fit(labelWidth)
			}
			rows = append(rows, widget.Row{Line: name.Join(line)})
		}
	}
	return widget.NewStaticRows(rows)
}

func (d *rowDialog) Bindings() []keymap.Binding {
	bindings := append(d.list.NewMovementBindings(), keymap.Binding{Keys: "j", Help: "down", Run: func() { d.list.MoveCursor(1) }}, keymap.Binding{Keys: "k", Help: "up", Run: func() { d.list.MoveCursor(-1) }})
	return append(bindings, keymap.Binding{Keys: "esc enter q", Help: "close", FooterText: "close", Run: func() { d.host.CloseOverlay() }})
}

func (d *rowDialog) Draw(width, height int) []render.Line {
	width = min(width-2, 100)
	d.list.SetWidth(width - 2)
	return d.list.DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, d.Title()), IsFocused: true}, width, min(height, d.list.Len()+2))
}

func openRowDialog(host screen.Host, g *widget.Grid) {
	v := &rowDialog{host: host, grid: g}
	v.list = widget.NewList(host, "", v.buildRows)
	v.list.Filter = nil
	host.ShowOverlay(v)
}
