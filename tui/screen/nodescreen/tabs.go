package nodescreen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

func (p *PageScreen) buildColumnRows(width int) widget.Rows {
	nameWidth, typeWidth := 0, 0
	for _, column := range p.Columns {
		nameWidth, typeWidth = max(nameWidth, len(column.Name)), max(typeWidth, len(column.Type))
	}
	typeWidth = min(typeWidth, 18, width/3)
	nameWidth = min(nameWidth, 48, width-typeWidth-2)
	views := catalog.CountColumnViews(p.host.Catalog(), p.Node)
	text := func(i int) string {
		c := p.Columns[i]
		return strings.Join(append([]string{c.Name, c.Type, c.Description}, c.Tags...), " ")
	}
	return widget.Rows{Count: len(p.Columns), TextAt: text, RowAt: func(i, _ int) widget.Row {
		column := p.Columns[i]
		ref := catalog.Ref{Node: p.Node, Column: column.Name}
		r := widget.Row{Ref: &ref, OnOpen: func() { p.host.Open(NewTreeScreen(p.host, ref, model.Upstream, model.Downstream)) }}
		r.Line = render.NewText(render.StylePlain, column.Name).Fit(nameWidth).Join(render.NewSpaces(2), render.NewText(render.StyleKeyword, column.Type).Fit(typeWidth))
		if width-r.Line.Width() > 4 {
			r.Line = r.Line.Join(render.NewSpaces(2), render.JoinWithDots(render.NewText(render.StyleWarn, strings.Join(column.Tags, " ")), render.NewText(render.StyleMuted, column.Description)))
		}
		if count := views[strings.ToLower(column.Name)]; count > 0 && width >= 60 {
			r.RightLine = render.NewText(render.StyleMuted, textformat.FormatCompactNumber(count)+" reads")
		}
		return r
	}}
}

// drawColumns draws the Columns tab. If there is a profile, or the descriptions are too long for their rows, a pane
// below shows the selected column in full.
func (p *PageScreen) drawColumns(columns *widget.List, pane render.Pane, width, height int) []render.Line {
	detailHeight := min(height/4+1, 8)
	if p.Profile != nil && height >= 16 {
		detailHeight = min(height/2+1, 17)
	} else if detailHeight < 3 || !slices.ContainsFunc(p.Columns, func(c model.Column) bool { return len(c.Name)+len(c.Type)+len(c.Description) > width/2 }) {
		return columns.DrawInPane(pane, width, height)
	}
	lines := columns.DrawInPane(pane, width, height-detailHeight)
	var column model.Column
	if columns.Len() > 0 {
		column = p.Columns[columns.RowIndex()]
	}
	detailPane := render.Pane{Title: render.JoinWithDots(render.NewText(render.StyleTitle, column.Name), render.NewText(render.StyleKeyword, column.Type))}
	return append(lines, detailPane.Draw(width, detailHeight, func(width, height int) []render.Line {
		text := render.NewText(render.StylePlain, strings.Join(strings.Fields(column.Description), " ")).Wrap(width - widget.GutterWidth - 1)
		if column.Description == "" {
			text = nil
		}
		text = append(text, p.drawColumnProfile(column.Name, width-widget.GutterWidth-1, height-len(text))...)
		if len(text) > height {
			text[height-1] = text[height-1].Add(render.StyleMuted, " …").Truncate(width - widget.GutterWidth)
		}
		return widget.IndentLines(widget.GutterWidth, text)
	})...)
}

// newCodeRowBuilder returns a function that lists the code in the property prop, wrapped and with line numbers.
func (p *PageScreen) newCodeRowBuilder(prop string) func(int) widget.Rows {
	return func(width int) widget.Rows {
		lines := render.HighlightSQL(cmp.Or(p.Props.Text(prop), p.FindCode()))
		digitCount := len(strconv.Itoa(len(lines)))
		var rows []widget.Row
		for i, line := range lines {
			number := render.NewText(render.StyleBorder, strconv.Itoa(i+1)).AlignRight(digitCount)
			for _, part := range line.Wrap(width - digitCount - 2) {
				rows, number = append(rows, widget.Row{Line: number.Join(render.NewSpaces(2), part)}), render.NewSpaces(digitCount)
			}
		}
		return widget.NewStaticRows(rows)
	}
}

// newOutcomeRows returns a row with status and title, followed by message unless the status is OK.
func newOutcomeRows(status model.Status, title, right render.Line, message string, width int) []widget.Row {
	rows := []widget.Row{{Line: render.DrawStatus(status).Join(render.NewSpaces(1), title), RightLine: right}}
	if message != "" && status != model.StatusOK {
		rows = append(rows, widget.NewTextRows(widget.IndentLines(2, render.WrapText(render.StyleMuted, message, width-2)))...)
	}
	return rows
}

func (p *PageScreen) buildTestRows(width int) widget.Rows {
	statusesBySeverity := []model.Status{model.StatusOK, model.StatusSkipped, "", model.StatusWarn, model.StatusFailed}
	tests := slices.Clone(p.Tests)
	slices.SortStableFunc(tests, func(a, b model.DataTest) int {
		return slices.Index(statusesBySeverity, b.Status) - slices.Index(statusesBySeverity, a.Status)
	})
	var rows []widget.Row
	for _, test := range tests {
		outcome := test.Status.DisplayName()
		if test.FailureCount > 0 {
			outcome += ", " + textformat.FormatQuantity(test.FailureCount, "row")
		}
		if !test.ExecutedAt.IsZero() {
			outcome += ", " + textformat.FormatRelativeTime(test.ExecutedAt, p.host.Now())
		}
		title := render.JoinWithDots(render.NewText(render.StyleLink, test.Column), render.NewText(render.StylePlain, cmp.Or(test.Name, test.ID)))
		row := newOutcomeRows(test.Status, title, render.NewText(render.StyleMuted, outcome), test.Message, width)
		if test.Column != "" {
			row[0].OnOpen = func() { p.showColumn(test.Column) }
		}
		rows = append(rows, row...)
	}
	return widget.NewStaticRows(rows)
}

func (p *PageScreen) buildRunRows(width int) widget.Rows {
	var rows []widget.Row
	for _, run := range p.Runs {
		var fields []render.Line
		if run.Day != model.UndatedDay {
			fields = append(fields, render.NewText(render.StylePlain, "for "+run.Day.String()))
		}
		if !run.StartedAt.IsZero() && !run.EndedAt.IsZero() {
			fields = append(fields, render.NewText(render.StyleMuted, "took "+textformat.FormatDuration(run.EndedAt.Sub(run.StartedAt))))
		}
		if run.RowCount > 0 || run.Day != model.UndatedDay && run.Status == model.StatusOK {
			fields = append(fields, render.NewText(render.StyleMuted, textformat.FormatQuantity(run.RowCount, "row")))
		}
		title := render.NewText(render.StylePlain, fmt.Sprintf("%-8s %s", run.Status.DisplayName(), textformat.FormatTimestampWithAge(run.LatestTime(), p.host.Now())))
		rows = append(rows, newOutcomeRows(run.Status, title, render.JoinWithDots(fields...), run.Message, width)...)
	}
	return widget.NewStaticRows(rows)
}

func (p *PageScreen) buildUsageRows(int) widget.Rows {
	return widget.NewSectionRows("Used by  ("+report.DescribeUsage(p.Usage)+")", nodeview.NewUsageRows(p.host, catalog.ListConsumerTotals(p.host.Catalog(), p.Node), "view"))
}

func (p *PageScreen) buildRelatedRows(int) widget.Rows {
	var parts []widget.Rows
	for _, relation := range p.Relations {
		title := nodeview.Capitalize(relation.Label) + "  " + textformat.FormatCount(relation.TotalCount)
		if p.IsPartial {
			title += " read so far"
		}
		parts = append(parts, widget.NewSectionRows(title, nodeview.NewNodeRows(p.host, relation.Nodes)))
	}
	return widget.JoinRows(append(parts, widget.NewSectionRows("Its users' ten most shared others", nodeview.NewUsageRows(p.host, catalog.FindUsedTogether(p.host.Catalog(), p.Node, 10), "person")))...)
}

// buildAboutRows lists the sources that declare the node, and its identifiers.
func (p *PageScreen) buildAboutRows(width int) widget.Rows {
	var identifierRows, sourceRows []widget.Row
	addIdentifier := func(label, text string) {
		row := newLabeledRows(label, render.NewText(render.StylePlain, text).Wrap(width-labelWidth)...)
		row[0].OnOpen = func() { p.host.CopyToClipboard(text, textformat.SanitizeLine(text)) }
		identifierRows = append(identifierRows, row...)
	}
	addIdentifier("id", string(p.ID))
	addIdentifier("uuid", p.UUID.String())
	for _, alias := range p.Aliases {
		addIdentifier("alias", alias)
	}
	for _, s := range p.Statements {
		role := "mentions it"
		switch {
		case s.IsReplica:
			role = "has a copy"
		case s.IsDefinition:
			role = "defines it"
		case s.IsDescription:
			role = "describes it"
		}
		sourceRows = append(sourceRows, widget.Row{
			Line:      render.NewText(render.StylePlain, s.Source),
			RightLine: render.JoinWithDots(render.NewText(render.StyleMuted, role), render.NewText(render.StyleMuted, s.Format), render.NewText(render.StyleMuted, textformat.FormatRelativeTime(s.AsOf, p.host.Now()))),
		})
		if s.ID != p.ID {
			sourceRows = append(sourceRows, widget.NewTextRows(widget.IndentLines(2, render.WrapText(render.StyleMuted, "as "+string(s.ID), width-2)))...)
		}
	}
	return widget.JoinRows(widget.NewSectionRows("Stated by", widget.NewStaticRows(sourceRows)), widget.NewSectionRows("Answers to", widget.NewStaticRows(identifierRows)))
}
