package nodescreen

import (
	"fmt"
	"slices"

	"riffle/internal/report"
	"riffle/internal/report/pagereport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// buildOverviewRows builds the Overview tab. Its lineage rows are built on each frame, because their counts arrive
// later.
func (p *PageScreen) buildOverviewRows(width int) widget.Rows {
	if p.Product != nil {
		return widget.JoinRows(widget.NewStaticRows(p.buildSummaryRows(width, false)), p.buildProductRows(), p.buildDetailRows(width))
	}
	if p.isUserOrGroup() {
		return widget.JoinRows(p.buildPeopleOverviewRows(width), p.buildDetailRows(width))
	}
	return widget.JoinRows(widget.NewStaticRows(p.buildSummaryRows(width, false)), p.buildNeighborRows(model.Upstream, 5), p.buildNeighborRows(model.Downstream, 5), p.buildDetailRows(width), widget.NewStaticRows(p.buildRelationRows(width)))
}

// buildPreviewRows builds a shortened overview for a Preview.
func (p *PageScreen) buildPreviewRows(width, height int) []widget.Row {
	rows := p.buildSummaryRows(width, true)
	neighborLimit := max(0, min(5, (height-len(rows))/2-3)) // so that both directions fit
	if neighborLimit == 0 {
		rows = slices.DeleteFunc(rows, func(r widget.Row) bool { return r.IsLabel })
		return append(rows, widget.Row{Line: nodeview.DrawLineageTitle(p.host, p.ref, model.Upstream)}, widget.Row{Line: nodeview.DrawLineageTitle(p.host, p.ref, model.Downstream)}, widget.Row{IsLabel: true})
	}
	lineage := widget.JoinRows(p.buildNeighborRows(model.Upstream, neighborLimit), p.buildNeighborRows(model.Downstream, neighborLimit))
	for i := range lineage.Count {
		rows = append(rows, lineage.RowAt(i, width))
	}
	return rows
}

// buildSummaryRows builds the description, the main fields and the usage.
func (p *PageScreen) buildSummaryRows(width int, isBrief bool) []widget.Row {
	var rows []widget.Row
	if p.Description != "" {
		lines := render.ReflowText(render.StylePlain, p.Description, width)
		if isBrief && len(lines) > 3 {
			lines = append(lines[:2], lines[2].Add(render.StyleMuted, " …").Truncate(width))
		}
		rows = append(widget.NewTextRows(lines), widget.Row{IsLabel: true})
	} else if p.IsPlaceholder {
		rows = append(widget.NewTextRows(render.WrapText(render.StyleMuted, "Only mentioned by other records; no source describes it.", width)), widget.Row{IsLabel: true})
	}
	for _, field := range p.ListFields(p.host.Now()) {
		if !field.IsDetail && (!isBrief || !field.IsMinor) {
			rows = append(rows, p.buildFieldRows(field, labelWidth, width, isBrief)...)
		}
	}
	rows = append(append(rows, p.buildSeriesRows(width, isBrief)...), p.buildUsageSummaryRows(width, isBrief)...)
	return append(rows, widget.Row{IsLabel: true})
}

// buildDetailRows builds the secondary fields. A source may declare many, so they come after the lineage.
func (p *PageScreen) buildDetailRows(width int) widget.Rows {
	fields, labelColumnWidth := slices.DeleteFunc(p.ListFields(p.host.Now()), func(field pagereport.PageField) bool { return !field.IsDetail }), labelWidth
	for _, field := range fields {
		labelColumnWidth = max(labelColumnWidth, min(len(field.Label)+2, width/3))
	}
	var rows []widget.Row
	for _, field := range fields {
		rows = append(rows, p.buildFieldRows(field, labelColumnWidth, width, false)...)
	}
	return widget.NewSectionRows("Details", widget.NewStaticRows(rows))
}

// labelWidth is the width of a page's label column, including its gap.
const labelWidth = 11

// newLabeledRows returns a row for each of lines, with label before the first and the others indented to match.
func newLabeledRows(label string, lines ...render.Line) []widget.Row {
	return newLabeledRowsWithWidth(labelWidth, label, lines)
}

func newLabeledRowsWithWidth(labelColumnWidth int, label string, lines []render.Line) []widget.Row {
	rows := widget.NewTextRows(lines)
	for i := range rows {
		rows[i].Line, label = render.NewText(render.StyleMuted, label).Fit(labelColumnWidth-1).Join(render.NewSpaces(1), rows[i].Line), ""
	}
	return rows
}

func (p *PageScreen) buildFieldRows(field pagereport.PageField, labelColumnWidth, width int, isBrief bool) []widget.Row {
	var line render.Line
	if len(field.Label) >= labelColumnWidth {
		return widget.NewTextRows(render.NewText(render.StyleMuted, field.Label+" ").Add(render.StylePlain, field.Text).Wrap(width))
	}
	width -= labelColumnWidth
	if field.Node != nil {
		line = line.Join(render.NewText(render.StyleLink, field.Node.Name).TruncateStart(width), render.NewSpaces(1))
	}
	if field.Status != "" {
		line = line.Join(render.DrawStatus(field.Status), render.NewSpaces(1))
	}
	if isBrief && !p.UpdatedAt.IsZero() && field.Label == "updated" {
		field.Text = textformat.FormatRelativeTime(p.UpdatedAt, p.host.Now())
	}
	lines := line.Add(render.StylePlain, field.Text).Wrap(width)
	if isBrief && len(lines) > 2 {
		lines = append(lines[:1], lines[1].Add(render.StyleMuted, " …").Truncate(width))
	}
	rows := newLabeledRowsWithWidth(labelColumnWidth, field.Label, lines)
	switch {
	case field.Node != nil:
		rows[0].Ref = widget.NewNodeRef(field.Node.Node)
	case field.Label == "link":
		rows[0].OnOpen = func() { nodeview.CopyLink(p.host, p.ref) }
	case field.Label == "tests":
		rows[0].OnOpen = func() { p.ShowTab("Tests") }
	}
	return rows
}

// buildSeriesRows shows a metric's latest value and its chart.
func (p *PageScreen) buildSeriesRows(width int, isBrief bool) []widget.Row {
	const chartHeight = 6
	if len(p.Series) == 0 {
		return nil
	} else if isBrief {
		return newLabeledRows("value", nodeview.DrawLatestValue(p.Series), nodeview.DrawSeriesSparkline(p.Series, width-labelWidth))
	}
	return newLabeledRows("value", append([]render.Line{nodeview.DrawLatestValue(p.Series)}, nodeview.DrawSeriesChart(p.Series, width-labelWidth, chartHeight)...)...)
}

func (p *PageScreen) buildUsageSummaryRows(width int, isBrief bool) []widget.Row {
	if p.Kind == model.KindUser || p.Kind == model.KindGroup || !p.Usage.IsKnown && slices.Contains([]model.Kind{model.KindJob, model.KindWorkflow, model.KindSchema}, p.Kind) {
		return nil
	}
	width -= labelWidth
	lines := render.NewText(render.StylePlain, report.DescribeUsage(p.Usage)).Wrap(width)
	if p.Usage.DailyViews != nil {
		sparkline := nodeview.DrawUsageSparkline(&p.Usage).TruncateStart(width)
		if suffix := render.NewText(render.StyleMuted, " to "+p.Usage.LastDay.String()); sparkline.Width()+suffix.Width() <= width {
			sparkline = sparkline.Join(suffix)
		}
		lines = append(lines, sparkline)
	}
	rows, label := newLabeledRows("usage", lines...), "used by"
	if isBrief {
		return rows
	}
	for _, consumer := range sliceutil.Head(p.Usage.TopConsumers, 3) {
		r := newLabeledRows(label, render.NewText(render.StyleLink, consumer.Name).Join(nodeview.DrawMarkers(&consumer.Summary)).Add(render.StyleMuted, " "+textformat.FormatCount(consumer.Count)))[0]
		r.Ref = widget.NewNodeRef(consumer.Node)
		rows, label = append(rows, r), ""
	}
	return rows
}

// buildNeighborRows lists up to limit neighbors in direction d, under a row that opens the tree.
func (p *PageScreen) buildNeighborRows(d model.Direction, limit int) widget.Rows {
	host, directCount := p.host, p.host.Catalog().Degree(p.Node, d)
	if directCount == 0 && !host.Catalog().IsPartial() && slices.Contains([]model.Kind{model.KindUser, model.KindGroup, model.KindSchema, model.KindWorkflow, model.KindProduct}, p.Kind) {
		return widget.Rows{}
	}
	nodes := sliceutil.Head(host.Catalog().ListNeighbors(p.Node, d), limit)
	openTree := func() { host.Open(NewTreeScreen(host, p.ref, d)) }
	count := len(nodes) + 2
	if directCount > len(nodes) {
		count++
	}
	return widget.Rows{Count: count, LabelCount: 1, RowAt: func(i, width int) widget.Row {
		switch {
		case i == 0:
			return widget.Row{Line: nodeview.DrawLineageTitle(host, p.ref, d), OnOpen: openTree}
		case i == count-1:
			return widget.Row{IsLabel: true}
		case i > len(nodes):
			return widget.Row{Line: render.NewText(render.StyleBorder, "└─ ").Add(render.StyleLink, textformat.FormatCount(directCount-len(nodes))+" more"), OnOpen: openTree}
		}
		s, guide := host.Catalog().BuildSummary(nodes[i-1]), "├─ "
		if i == count-2 {
			guide = "└─ "
		}
		right := nodeview.DrawCollapsedCount(host, s.Node, d).Join(render.NewSpaces(1), nodeview.DrawKind(s.Kind))
		return widget.Row{Line: render.NewText(render.StyleBorder, guide).Join(nodeview.DrawNode(&s, "", width-right.Width()-4)), RightLine: right, Ref: widget.NewNodeRef(s.Node)}
	}}
}

// buildRelationRows lists the first nodes of each relation, and the reasons for the node's rank.
func (p *PageScreen) buildRelationRows(width int) []widget.Row {
	var rows []widget.Row
	for _, relation := range p.Relations {
		rows = append(rows, widget.NewHeadingRow(nodeview.Capitalize(relation.Label)))
		const limit = 5
		for _, s := range sliceutil.Head(relation.TopNodes, limit) {
			nodeview.PrefetchRecord(p.host, s.Node)
			rows = append(rows, nodeview.NewNodeRow(s, nil, width))
		}
		if relation.TotalCount > limit {
			rows = append(rows, widget.Row{Line: render.NewText(render.StyleLink, textformat.FormatCount(relation.TotalCount-limit)+" more"), OnOpen: func() { p.ShowTab("Related") }})
		}
		rows = append(rows, widget.Row{IsLabel: true})
	}
	if p.IsPartial && !p.host.IsLoading() && !p.host.HasPendingPrefetch() {
		rows = append(rows, widget.NewTextRows(render.WrapText(render.StyleWarn, "Not all of its edges have been read, so it may have other owners and relations.", width))...)
	}
	rows = append(rows, widget.Row{Line: render.NewText(render.StyleHeading, "Rank").Add(render.StyleMuted, "  "+report.DescribeRankPosition(p.RankPosition, p.Kind))})
	for _, reason := range pagereport.ListRankReasons(p.host.Catalog(), p.Node) {
		r := widget.Row{Line: render.NewText(render.StyleMuted, fmt.Sprintf("%3d%% ", reason.Percent)).Add(render.StylePlain, reason.Text)}
		if reason.TopContributor != nil {
			r.Line, r.Ref = r.Line.Add(render.StyleMuted, ", most from ").Add(render.StyleLink, nodeview.FormatShortName(reason.TopContributor)), widget.NewNodeRef(reason.TopContributor.Node)
		}
		rows = append(rows, r)
	}
	return rows
}
