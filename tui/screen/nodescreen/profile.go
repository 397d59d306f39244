package nodescreen

import (
	"math"
	"strings"

	"riffle/internal/textformat"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// drawColumnProfile draws the value distribution that a scan recorded for column.
func (p *PageScreen) drawColumnProfile(column string, width, height int) []render.Line {
	summary := p.DescribeDistribution(column)
	if summary == "" {
		return nil
	}
	lines, bars := render.NewText(render.StyleMuted, summary).Wrap(width), p.BuildHistogram(column)
	if available := height - len(lines); len(bars) > available && available > 0 && width >= 72 { // in two columns
		half := (len(bars) + 1) / 2
		barLines := p.drawHistogram(column, width/2-2)
		for i := range half {
			lines = append(lines, barLines[i].Fit(width/2+1))
			if half+i < len(barLines) {
				lines[len(lines)-1] = lines[len(lines)-1].Join(barLines[half+i])
			}
		}
		return lines
	}
	return append(lines, p.drawHistogram(column, width)...)
}

func (p *PageScreen) drawHistogram(column string, width int) (lines []render.Line) {
	bars, labelWidth, countWidth := p.BuildHistogram(column), 0, 0
	for _, bar := range bars {
		labelWidth, countWidth = max(labelWidth, render.NewText(render.StylePlain, bar.Label).Width()), max(countWidth, len(bar.Count))
	}
	labelWidth = min(labelWidth, width/2)
	barWidth := max(1, min(width-labelWidth-countWidth-8, 48))
	for _, bar := range bars {
		rendered := render.NewText(render.StyleBar, strings.Repeat("▇", int(math.Ceil(bar.RelativeLength*float64(barWidth)))))
		lines = append(lines, render.NewText(render.StylePlain, bar.Label).Fit(labelWidth).Join(
			render.NewSpaces(2), rendered.Fit(barWidth), render.NewText(render.StylePlain, bar.Count).AlignRight(countWidth+1), render.NewText(render.StyleMuted, bar.Percentage).AlignRight(5)))
	}
	return lines
}

// buildSampleRows shows the sample as a grid if that fits in width, and otherwise each sample row with one line per
// column.
func (p *PageScreen) buildSampleRows(width int) widget.Rows {
	const maxCellWidth = 32
	sample := p.Profile.Sample
	grid := [][]render.Line{nil}
	for _, column := range sample.Columns {
		grid[0] = append(grid[0], render.NewText(render.StyleTitle, column))
	}
	for r, stored := range sample.Rows {
		grid = append(grid, nil)
		for i, text := range sample.FormatRow(r) {
			style := render.StylePlain
			if stored[i] == nil {
				style = render.StyleMuted
			}
			grid[r+1] = append(grid[r+1], render.NewText(style, text))
		}
	}
	widths, total, nameWidth := make([]int, len(sample.Columns)), 0, 0
	for i := range widths {
		for _, cells := range grid {
			widths[i] = min(max(widths[i], cells[i].Width()), maxCellWidth)
		}
		total, nameWidth = total+widths[i]+2, min(max(nameWidth, grid[0][i].Width()), width/2)
	}
	var rows []widget.Row
	for r, cells := range grid {
		if total-2 <= width {
			var line render.Line
			for i, cell := range cells {
				line = line.Join(render.NewSpaces(min(i, 1)*2), cell.Fit(widths[i]))
			}
			rows = append(rows, widget.Row{Line: line, IsLabel: r == 0})
		} else if r > 0 {
			rows = append(rows, widget.NewHeadingRow("Row "+textformat.FormatCount(r)))
			for i, cell := range cells {
				rows = append(rows, widget.Row{Line: render.NewText(render.StyleMuted, sample.Columns[i]).Fit(nameWidth).Join(render.NewSpaces(2), cell)})
			}
		}
	}
	if redactedColumns := p.Profile.RedactedColumns; len(redactedColumns) > 0 {
		note := render.WrapText(render.StyleMuted, "Withheld, as personal data or secrets: "+strings.Join(redactedColumns, ", "), width)
		rows = append(append(rows, widget.Row{IsLabel: true}), widget.NewTextRows(note)...)
	}
	return widget.NewStaticRows(rows)
}
