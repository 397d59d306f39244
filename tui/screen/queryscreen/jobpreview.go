package queryscreen

import (
	"cmp"
	"slices"
	"strings"

	"riffle/internal/jobs"
	"riffle/model"
	"riffle/tui/render"
)

// Draw draws the previews below the form, or on a wide screen beside the form and the job file.
func (f *jobForm) Draw(width, height int) []render.Line {
	const minSplitWidth, minPreviewHeight = 140, 4
	paneHeight := f.PreferredHeight() + 2
	if width >= minSplitWidth && height >= paneHeight+minPreviewHeight {
		left := min(width/2, 96)
		return render.JoinHorizontal(
			append(f.drawForm(left, paneHeight), f.drawFile(left, height-paneHeight)...),
			append(f.drawLineage(width-left, paneHeight), f.drawRows(width-left, height-paneHeight)...))
	} else if height < paneHeight+minPreviewHeight {
		return f.drawForm(width, height)
	}
	return append(f.drawForm(width, paneHeight), render.JoinHorizontal(f.drawRows(width/2, height-paneHeight), f.drawLineage(width-width/2, height-paneHeight))...)
}

func (f *jobForm) drawForm(width, height int) []render.Line {
	pane := render.Pane{Title: render.NewText(render.StyleTitle, f.Title()), IsFocused: true}
	switch j := f.buildDraft(); {
	case f.saveTask.IsRunning():
		pane.Annotation = render.NewText(render.StyleMuted, "checking… "+formatDuration(f.saveTask.Elapsed()))
	case j.Path != "":
		pane.Annotation = render.NewText(render.StyleWarn, "saving rewrites its file, without comments")
	case j.Name != "":
		pane.Annotation = render.NewText(render.StyleMuted, f.host.Config().Databases.BuildFilePath(j)).TruncateStart(width - 20)
	}
	if f.formError != "" {
		pane.Status = render.NewText(render.StyleFailed, "✗ "+f.formError).Truncate(width - 6)
	}
	return pane.Draw(width, height, f.Form.Draw)
}

func (f *jobForm) drawFile(width, height int) []render.Line {
	return render.Pane{Title: render.NewText(render.StyleTitle, "File")}.Draw(width, height, func(width, _ int) (lines []render.Line) {
		text, _ := f.buildDraft().Encode() // saveJob reports the error
		for line := range strings.Lines(string(text)) {
			lines = append(lines, render.NewText(render.StylePlain, " "+strings.TrimRight(line, "\n")).Truncate(width))
		}
		return lines
	})
}

func (f *jobForm) drawRows(width, height int) []render.Line {
	pane := render.Pane{Title: drawRowCount(f.grid.Result)}
	if f.queryScreen.lastStatement != nil && f.queryScreen.lastStatement.UsesDate() {
		pane.Title = pane.Title.Add(render.StyleMuted, " for "+f.queryScreen.day.String())
	}
	return pane.Draw(width, height, func(width, height int) []render.Line { return f.grid.Draw(width, height, false) })
}

func (f *jobForm) drawLineage(width, height int) []render.Line {
	return render.Pane{Title: render.NewText(render.StyleTitle, "Lineage")}.Draw(width, height, func(width, height int) []render.Line {
		if f.preview == nil {
			return nil
		}
		lines := drawLineagePreview(f.preview, true)
		if len(lines) > height {
			lines = drawLineagePreview(f.preview, false)
		}
		for i := range lines {
			lines[i] = render.NewSpaces(1).Join(lines[i]).Truncate(width)
		}
		return lines
	})
}

// drawLineagePreview draws what a draft job reads and writes: with one line per column if isDetailed, and otherwise one
// line per input.
func drawLineagePreview(p *jobs.JobPreview, isDetailed bool) (lines []render.Line) {
	for _, input := range p.Inputs {
		line := render.NewText(render.NewKindStyle(model.KindTable), input.Name)
		var flows []string
		for _, pair := range input.Columns {
			flows = append(flows, strings.Join(slices.Compact([]string{pair.From, pair.To}), " → "))
		}
		if !input.HasKnownColumns {
			line = line.Add(render.StyleWarn, " columns unknown")
		}
		if !isDetailed {
			lines = append(lines, line.Add(render.StyleMuted, "  "+strings.Join(flows, ", ")))
			continue
		}
		lines = append(lines, line)
		if len(input.IndirectColumns) > 0 {
			flows = append(flows, "selected by "+strings.Join(input.IndirectColumns, ", "))
		}
		for _, flow := range flows {
			lines = append(lines, render.NewText(render.StyleBorder, "│ ").Add(render.StyleMuted, flow))
		}
	}
	if p.Target != "" || p.Metric == "" {
		lines = append(lines, render.NewText(render.StyleBorder, "└▶ ").Add(render.NewKindStyle(model.KindTable), cmp.Or(p.Target, "…")))
	}
	if p.Metric != "" {
		lines = append(lines, render.NewSpaces(3*min(1, len(p.Target))).Add(render.StyleBorder, "└▶ ").Add(render.NewKindStyle(model.KindMetric), p.Metric).Add(render.StyleMuted, " metric"))
	}
	if len(p.UpstreamJobs) > 0 {
		lines = append(lines, render.NewText(render.StyleMuted, "runs after "+strings.Join(p.UpstreamJobs, ", ")))
	}
	if len(p.DownstreamJobs) > 0 {
		lines = append(lines, render.NewText(render.StyleMuted, "runs before "+strings.Join(p.DownstreamJobs, ", ")))
	}
	for _, reason := range p.UnresolvedReasons {
		lines = append(lines, render.NewText(render.StyleWarn, "! "+reason))
	}
	return lines
}
