package resultscreen

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// drawBody draws the list and the selected row's detail. On a wide screen the detail is beside the list, above a
// preview of the node; otherwise it is below the list.
func (s *TabbedScreen) drawBody(width, height int) []render.Line {
	const minSplitWidth, minDetailHeight = 120, 12
	detail := s.SelectedDetail()
	ref, hasNode := s.lists[s.tabIndex].SelectedRef()
	if width >= minSplitWidth && hasNode {
		sideWidth := min(width*2/5, 76)
		var detailLines []render.Line
		if detail.Title != "" {
			lines := s.drawDetailLines(detail, sideWidth-4, height/2, s.drawVerticalPath)
			detailLines = drawDetailPane(detail.Title, lines, sideWidth, len(lines)+2)
		}
		return render.JoinHorizontal(s.drawList(width-sideWidth, height), append(detailLines, s.preview.Draw(s.host, ref, sideWidth, height-len(detailLines))...))
	}
	if detail.Title == "" || height < minDetailHeight {
		return s.drawList(width, height)
	}
	remaining := max(2, min(height/4, 6), min(height-s.result.Tabs[s.tabIndex].rowCount-4, 8))
	return append(s.drawList(width, height-remaining-2), drawDetailPane(detail.Title, s.drawDetailLines(detail, width-4, remaining, s.drawInlinePath), width, remaining+2)...)
}

func drawDetailPane(title string, lines []render.Line, width, height int) []render.Line {
	return render.Pane{Title: render.NewText(render.StyleTitle, title)}.Draw(width, height, func(int, int) []render.Line { return widget.IndentLines(1, lines) })
}

// drawDetailLines draws the text and then the path of detail, in at most height lines.
func (s *TabbedScreen) drawDetailLines(detail Detail, width, height int, drawPath func([]catalog.LineageStep, int, int) []render.Line) []render.Line {
	var lines []render.Line
	if detail.Text != "" {
		lines = render.WrapText(render.StylePlain, detail.Text, width)
	}
	if remaining := max(1, height-min(1, len(detail.Path))); len(lines) > remaining {
		lines = lines[:remaining]
		lines[remaining-1] = lines[remaining-1].Cut(0, width-1).Add(render.StyleMuted, "…")
	}
	if len(detail.Path) > 0 {
		lines = append(lines, drawPath(detail.Path, width, height-len(lines))...)
	}
	return lines
}

// drawAbridgedPath draws stepLimit steps from the two ends of path, and a count of the omitted steps between them.
func drawAbridgedPath(path []catalog.LineageStep, stepLimit int, drawStep func(catalog.LineageStep) render.Line) []render.Line {
	var lines []render.Line
	for i := 0; i < len(path); i++ {
		if omittedCount := len(path) - stepLimit; omittedCount > 0 && i == stepLimit/2 {
			lines, i = append(lines, render.NewText(render.StyleMuted, "… "+textformat.FormatCount(omittedCount)+" more")), i+omittedCount-1
		} else {
			lines = append(lines, drawStep(path[i]))
		}
	}
	return lines
}

// summarizeStep returns the summary of step's node without its certified flag, whose check mark would read as "healthy"
// on a failure's path.
func (s *TabbedScreen) summarizeStep(step catalog.LineageStep) catalog.Summary {
	summary := s.host.Catalog().BuildSummary(step.Node)
	summary.Flags &^= model.FlagCertified
	return summary
}

// drawVerticalPath draws path with one step per line.
func (s *TabbedScreen) drawVerticalPath(path []catalog.LineageStep, width, height int) []render.Line {
	stepLimit := len(path)
	if stepLimit > height {
		stepLimit = max(0, height-1)
	}
	lines := drawAbridgedPath(path, stepLimit, func(step catalog.LineageStep) render.Line {
		s := s.summarizeStep(step)
		right := render.JoinWithDots(DrawUncertainty(report.DescribeUncertainty(step)), nodeview.DrawKind(s.Kind))
		return render.JustifyLine(nodeview.DrawNode(&s, step.Column, width-right.Width()-3), right, width-2)
	})
	for i := range lines {
		lines[i] = render.NewText(render.StyleBorder, "↓ ").Join(lines[i])
		if i == len(lines)-1 {
			lines[i] = render.NewText(render.StyleFocus, "▸ ").Join(lines[i].Cut(2, width))
		}
	}
	return lines
}

// drawInlinePath draws path as wrapped text with arrows, with as many steps as fit.
func (s *TabbedScreen) drawInlinePath(path []catalog.LineageStep, width, height int) []render.Line {
	drawStep := func(step catalog.LineageStep) render.Line {
		s := s.summarizeStep(step)
		s.Name = nodeview.FormatShortName(&s)
		return nodeview.DrawNode(&s, step.Column, width-2)
	}
	const minStepWidth = 4 // of a step with its arrow, in cells
	for stepLimit := min(len(path), width*height/minStepWidth); ; stepLimit -= 1 + stepLimit/16 {
		steps := drawAbridgedPath(path, stepLimit, drawStep)
		lines := slices.Clone(steps[:1])
		for _, step := range steps[1:] {
			if last := &lines[len(lines)-1]; last.Width()+3+step.Width() <= width {
				*last = last.Add(render.StyleKey, " → ").Join(step)
			} else {
				lines = append(lines, render.NewText(render.StyleKey, "→ ").Join(step))
			}
		}
		if len(lines) <= height || stepLimit <= 1 {
			return lines
		}
	}
}
