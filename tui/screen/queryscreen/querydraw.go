package queryscreen

import (
	"strings"

	"riffle/internal/jobs/query"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// Draw implements screen.Screen.
func (q *QueryScreen) Draw(width, height int) []render.Line {
	if q.address == nil {
		return render.Pane{Title: render.NewText(render.StyleTitle, "No connection"), IsFocused: true}.Draw(width, height, q.drawConnectionHelp)
	}
	lines, _, _ := q.editor.SplitLines()
	paneHeight := min(max(len(lines), 3)+2, height/2)
	editor := render.Pane{Title: render.NewText(render.StyleTitle, q.address.Name).Add(render.StyleMuted, " read-only"), IsFocused: q.editor.IsActive}
	editor.Annotation = render.NewText(render.StyleMuted, string(q.address.Kind))
	if hasDateParameter(q.editor.Text()) {
		editor.Annotation = render.JoinWithDots(render.NewText(render.StyleKey, ":ds").Add(render.StylePlain, " = "+q.day.String()), editor.Annotation)
	}
	return append(editor.Draw(width, paneHeight, q.editor.Draw), q.buildResultPane().Draw(width, height-paneHeight, q.drawResult)...)
}

func (q *QueryScreen) buildResultPane() render.Pane {
	pane := render.Pane{IsFocused: !q.editor.IsActive}
	switch {
	case q.IsStopping():
		pane.Title = render.NewText(render.StyleWarn, "Cancelling…")
	case q.IsRunning():
		pane.Title, pane.Annotation = render.NewText(render.StyleTitle, "Running…"), render.NewText(render.StyleMuted, formatDuration(q.Elapsed()))
	case q.errorText != "":
		pane.Title = render.NewText(render.StyleFailed, "✗ Failed")
	case q.grid != nil:
		pane.Title, pane.Annotation = drawRowCount(q.grid.Result), render.NewText(render.StyleMuted, formatDuration(q.grid.Duration))
		if !q.editor.IsActive {
			pane.Status = q.grid.DrawPosition()
		}
	case q.table != nil:
		pane.Title = render.NewText(render.StyleTitle, "Columns").Add(render.StyleMuted, " of "+q.host.Catalog().Name(q.table.Node))
	}
	if !q.IsRunning() && q.editor.IsActive && q.host.Config().Databases.Graph != nil && !hasDateParameter(q.editor.Text()) {
		pane.Status = render.NewText(render.StyleMuted, "for a daily job, write :ds in place of the date")
	}
	return pane
}

// hasDateParameter reports whether sql contains :ds. It is only for hints, and does not parse, because sql may be
// incomplete.
func hasDateParameter(sql string) bool { return strings.Contains(strings.ToLower(sql), ":ds") }

func drawRowCount(result *query.Result) render.Line {
	if result.IsTruncated {
		return render.NewText(render.StyleTitle, "First "+textformat.FormatQuantity(len(result.Rows), "row")).Add(render.StyleWarn, ", and there are more")
	}
	return render.NewText(render.StyleTitle, textformat.FormatQuantity(len(result.Rows), "row"))
}

func (q *QueryScreen) drawResult(width, height int) []render.Line {
	var lines []render.Line
	if q.errorText != "" && !q.IsRunning() {
		lines = append(render.WrapText(render.StylePlain, q.errorText, width-2), nil)
	} else if q.grid != nil {
		return q.grid.Draw(width, height, !q.editor.IsActive)
	}
	if q.table != nil {
		lines = append(lines, drawColumnList(q.columns, width-2, height-len(lines))...)
	}
	return widget.IndentLines(1, lines)
}

// drawColumnList lists columns with their types and descriptions if they fit in height, and otherwise by name only.
func drawColumnList(columns []model.Column, width, height int) (lines []render.Line) {
	var names []string
	nameWidth, typeWidth := 0, 0
	for _, c := range columns {
		names, nameWidth, typeWidth = append(names, c.Name), max(nameWidth, len(c.Name)), max(typeWidth, len(c.Type))
	}
	if len(columns) > height {
		return render.WrapText(render.StylePlain, strings.Join(names, ", "), width)
	}
	for _, c := range columns {
		line := render.NewText(render.StylePlain, c.Name).Fit(nameWidth + 2).Join(render.NewText(render.StyleMuted, c.Type).Fit(min(typeWidth, 24) + 2))
		lines = append(lines, line.Add(render.StyleMuted, c.Description).Truncate(width))
	}
	return lines
}
