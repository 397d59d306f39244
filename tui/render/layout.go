package render

import (
	"math"
	"slices"
	"strings"

	"riffle/internal/textformat"
)

// Pane is a bordered part of the screen.
type Pane struct {
	Title      Line // in the top border
	Annotation Line // at the right of the top border
	Status     Line // at the right of the bottom border
	IsFocused  bool
}

// Draw returns the pane as height lines of width cells. It calls body with the size inside the border.
func (p Pane) Draw(width, height int, body func(width, height int) []Line) []Line {
	if width < 4 || height < 2 {
		return FitBlock(nil, width, height)
	}
	style := StyleBorder
	if p.IsFocused {
		style = StyleFocus
	}
	side := NewText(style, "│")
	lines := []Line{drawBorder(style, "╭", p.Title, p.Annotation, "╮", width)}
	for _, line := range FitBlock(body(width-2, height-2), width-2, height-2) {
		lines = append(lines, side.Join(line, side))
	}
	return append(lines, drawBorder(style, "╰", nil, p.Status, "╯", width))
}

func drawBorder(style Style, start string, left, right Line, end string, width int) Line {
	padLabel := func(label Line) Line {
		if len(label) == 0 {
			return nil
		}
		return NewSpaces(1).Join(label, NewSpaces(1))
	}
	innerWidth := width - 4
	left = padLabel(left.Truncate(innerWidth - 2))
	if left.Width()+right.Width()+3 > innerWidth {
		right = nil
	}
	right = padLabel(right)
	return NewText(style, start+"─").Join(left).Add(style, strings.Repeat("─", max(0, innerWidth-left.Width()-right.Width()))).Join(right).Add(style, "─"+end)
}

// FitBlock truncates or pads lines to exactly height lines of width cells.
func FitBlock(lines []Line, width, height int) []Line {
	block := make([]Line, max(0, height))
	copy(block, lines)
	for i, line := range block {
		block[i] = line.Fit(width)
	}
	return block
}

// JoinHorizontal puts blocks of equal height side by side.
func JoinHorizontal(blocks ...[]Line) []Line {
	lines := make([]Line, len(blocks[0]))
	for _, block := range blocks {
		for i := range min(len(lines), len(block)) {
			lines[i] = lines[i].Join(block[i])
		}
	}
	return lines
}

// OverlayCentered draws block over the center of background. It returns background unchanged if block is taller.
func OverlayCentered(background, block []Line) []Line {
	if len(block) == 0 || len(block) > len(background) {
		return background
	}
	lines, width := slices.Clone(background), background[0].Width()
	top, left := (len(background)-len(block))/2, (width-block[0].Width())/2
	for i, line := range block {
		lines[top+i] = background[top+i].Cut(0, left).Join(line, background[top+i].Cut(left+line.Width(), width))
	}
	return lines
}

// DrawTabs draws labels in width cells, scrolled so that the label at index current is visible.
func DrawTabs(labels []Line, current, width int) Line {
	var line Line
	end := 0
	for i, label := range labels {
		if i == current {
			line = line.Add(StyleTab, " "+label.String()+" ")
			end = line.Width()
		} else {
			line = line.Join(NewSpaces(1), label, NewSpaces(1))
		}
	}
	if end >= width && line.Width() > width {
		return line.Cut(0, end).TruncateStart(width)
	}
	return line.Truncate(width)
}

// DrawSparkline draws one cell for each of values, scaled from baseline to the maximum.
func DrawSparkline(values []float64, baseline float64) Line {
	return NewText(StyleBar, textformat.RenderSparkline(values, baseline))
}

// DrawGauge draws fraction, from 0 to 1, as a bar of width cells.
func DrawGauge(fraction float64, width int) Line {
	filled := max(0, min(width, int(math.Ceil(fraction*float64(width)))))
	return NewText(StyleBar, strings.Repeat("▇", filled)).Add(StyleBorder, strings.Repeat("▁", width-filled))
}
