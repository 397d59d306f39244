package resultscreen

import (
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// DrawUncertainty draws the label that says how certain a lineage step is.
func DrawUncertainty(label string) render.Line {
	if label == "unknown" {
		return render.NewText(render.StyleWarn, "? "+label)
	}
	return render.NewText(render.StyleMuted, label)
}

// NewResultRow returns a row for a node or column: its name and annotation, and at the right its kind and cells. A narrow
// row omits the kind.
func NewResultRow(s *catalog.Summary, column string, annotation, cells render.Line, width int) widget.Row {
	right := cells
	if width >= 60 {
		right = nodeview.DrawKindColumn(s.Kind).Join(cells)
	}
	remaining := width - right.Width() - 1
	if len(annotation) > 0 {
		annotation = render.NewSpaces(2).Join(annotation)
	}
	name := nodeview.DrawNode(s, column, max(remaining-annotation.Width(), remaining*3/5))
	return widget.Row{Line: name.Join(annotation), RightLine: right, Ref: &catalog.Ref{Node: s.Node, Column: column}}
}

// DrawDepthCell draws depth in a fixed width.
func DrawDepthCell(depth int) render.Line {
	return render.NewText(render.StyleMuted, "depth "+textformat.FormatCompactNumber(depth)).AlignRight(11)
}

// DrawPeopleCell draws a number of people in a fixed width. A nil count is drawn as unknown, so that it is never
// mistaken for unused.
func DrawPeopleCell(people *int) render.Line {
	const width = 13
	switch {
	case people == nil:
		return render.NewText(render.StyleMuted, "use unknown").AlignRight(width)
	case *people == 0:
		return render.NewText(render.StyleMuted, "0 people").AlignRight(width)
	}
	return render.NewText(render.StylePlain, textformat.FormatQuantity(*people, "person")).AlignRight(width)
}

// NewPathRow returns the row of one step in a path of stepCount steps.
func NewPathRow(r incidentreport.PathRow, step catalog.LineageStep, stepCount, width int) widget.Row {
	annotation, marker := DrawUncertainty(report.DescribeUncertainty(step)), render.NewText(render.StyleBorder, "↓ ")
	if r.IsCritical {
		annotation = render.JoinWithDots(render.NewText(render.StyleWarn, "◆ critical"), annotation)
	}
	if len(r.ViaJobs) > 0 {
		annotation = render.JoinWithDots(annotation, render.NewText(render.StyleMuted, "via "+strings.Join(r.ViaJobs, ", ")))
	}
	if step.Depth == stepCount-1 {
		marker = render.NewText(render.StyleFocus, "▸ ")
	}
	row := NewResultRow(&r.Summary, r.Column, annotation, nil, width-marker.Width())
	row.Line = marker.Join(row.Line)
	return row
}
