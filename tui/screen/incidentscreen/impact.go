package incidentscreen

import (
	"cmp"
	"slices"
	"strings"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenImpact opens the downstream impact of the target refs.
func OpenImpact(host screen.Host) {
	s, grouping := &resultscreen.TabbedScreen{Breadcrumb: "Impact", SubjectPrefix: "Impact of", Subjects: host.ListTargetRefs()}, incidentreport.GroupByNone
	s.RunQuery = newImpactQuery(grouping)
	groupings := []incidentreport.Grouping{incidentreport.GroupByNone, incidentreport.GroupByKind, incidentreport.GroupByTeam, incidentreport.GroupByDepth}
	s.ExtraBindings = func(result *resultscreen.Result) []keymap.Binding {
		newCopyFunc := func(format string, write func(*incidentreport.Note) string) func() {
			return func() {
				host.CopyToClipboard("the incident note, as "+format+",", write(incidentreport.NewNote(host.Catalog(), result.Report.(*incident.Impact))))
			}
		}
		next := groupings[(slices.Index(groupings, grouping)+1)%len(groupings)]
		footer := "by " + string(next)
		if next == incidentreport.GroupByNone {
			footer = "ungroup"
		}
		return []keymap.Binding{
			{Keys: "n", Help: "copy the incident note as Markdown", ShortHelp: "copy note, Markdown", FooterText: "copy note", Run: newCopyFunc("Markdown", (*incidentreport.Note).FormatMarkdown)},
			{Keys: "N", Help: "copy the incident note as plain text", ShortHelp: "copy note, plain text", FooterText: "as text", Run: newCopyFunc("plain text", (*incidentreport.Note).FormatText)},
			{Keys: "b", Help: "group by kind, team or depth", FooterText: footer, Run: func() {
				grouping, s.RunQuery = next, newImpactQuery(next)
				s.ResetCursor()
				s.Refresh()
			}},
		}
	}
	resultscreen.Open(host, s)
}

func newImpactQuery(grouping incidentreport.Grouping) func(*catalog.Catalog, []catalog.Ref) *resultscreen.Result {
	return func(c *catalog.Catalog, broken []catalog.Ref) *resultscreen.Result {
		impact := incident.AnalyzeImpact(c, incident.ImpactRequest{BrokenRefs: broken})
		return &resultscreen.Result{
			SummaryLine: incidentreport.FormatImpactSummaryLine(impact), Caveats: incidentreport.ListImpactCaveats(impact), Report: impact,
			Tabs: []*resultscreen.Tab{newAffectedTab(c, impact, grouping), newAudienceTab(c, impact), newNoteTab(c, impact)},
		}
	}
}

func newAffectedTab(c *catalog.Catalog, impact *incident.Impact, grouping incidentreport.Grouping) *resultscreen.Tab {
	tab := &resultscreen.Tab{Title: "Affected", Count: len(impact.AffectedNodes), EmptyText: "Nothing is known to be downstream.", BuildTable: func() report.Table {
		return incidentreport.NewImpactTable(incidentreport.ListAffectedNodes(c, impact, incidentreport.ImpactListOptions{Grouping: grouping}).Results)
	}}
	drawRow := func(affected incident.AffectedNode, width int) widget.Row {
		r := incidentreport.NewImpactRows(c, impact, []incident.AffectedNode{affected})[0]
		cells, annotation := resultscreen.DrawDepthCell(r.Depth), resultscreen.DrawUncertainty(incidentreport.DescribeAffectedUncertainty(affected))
		if impact.HasUsageData && width < 60 {
			cells = resultscreen.DrawPeopleCell(r.PeopleCount)
		} else if impact.HasUsageData {
			cells = cells.Join(resultscreen.DrawPeopleCell(r.PeopleCount))
		}
		if maxPeople := impact.AffectedNodes[0].PeopleCount; maxPeople > 0 && width >= 90 {
			cells = cells.Join(render.NewSpaces(1), render.DrawGauge(float64(affected.PeopleCount)/float64(maxPeople), 6))
		}
		if len(r.Columns) > 1 {
			annotation = render.JoinWithDots(render.NewText(render.StyleLink, "+ "+strings.Join(r.Columns[1:], ", ")), annotation)
		}
		if r.Kind == model.KindMetric && r.Flags.HasAny(model.FlagCompanyMetric) {
			annotation = render.JoinWithDots(render.NewText(render.StyleWarn, "★ company"), annotation)
		}
		return resultscreen.NewResultRow(&r.Summary, r.Column, annotation, cells, width)
	}
	getText := func(affected incident.AffectedNode) string {
		return nodeview.FormatFilterText(c, catalog.Ref{Node: affected.Node}) + " " + incidentreport.DescribeAffectedUncertainty(affected)
	}
	getDetail := func(affected incident.AffectedNode) resultscreen.Detail {
		return resultscreen.Detail{Title: "How it is reached", Path: impact.BuildPathTo(affected)}
	}
	for _, group := range incidentreport.GroupAffectedNodes(c, impact.AffectedNodes, grouping) {
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading(group.Title, len(group.Nodes)), group.Nodes, drawRow, getText, getDetail))
	}
	return tab
}

func newAudienceTab(c *catalog.Catalog, impact *incident.Impact) *resultscreen.Tab {
	const nameLimit = 100
	tab := &resultscreen.Tab{Title: "Whom to tell", BuildTable: func() report.Table { return incidentreport.NewAudienceTable(c, &impact.Audience, 0) }}
	tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Owners", len(impact.Owners)), impact.Owners,
		func(o incident.Owner, width int) widget.Row {
			return nodeview.NewContactRow(ownership.ReadContact(c, o.Node), textformat.FormatQuantity(len(o.Resources), "resource"), width)
		},
		func(o incident.Owner) string { return c.Name(o.Node) },
		func(o incident.Owner) resultscreen.Detail {
			return resultscreen.Detail{Title: "Their affected resources", Text: textformat.JoinTruncated(o.Resources, nameLimit, c.Name)}
		}))
	tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Teams of consumers", len(impact.Teams)), impact.Teams,
		func(t incident.ConsumerTeam, width int) widget.Row {
			return nodeview.NewContactRow(ownership.ReadContact(c, t.Node), textformat.FormatQuantity(len(t.Members), "person"), width)
		},
		func(t incident.ConsumerTeam) string { return c.Name(t.Node) },
		func(t incident.ConsumerTeam) resultscreen.Detail {
			return resultscreen.Detail{Title: "Its consumers", Text: textformat.JoinTruncated(t.Members, nameLimit, c.Name)}
		}))
	tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Consumers", len(impact.Consumers)), impact.Consumers,
		func(r incident.ImpactConsumer, width int) widget.Row {
			return nodeview.NewContactRow(ownership.ReadContact(c, r.Node), textformat.FormatQuantity(r.ViewCount, "view"), width)
		},
		func(r incident.ImpactConsumer) string { return c.Name(r.Node) },
		func(r incident.ImpactConsumer) resultscreen.Detail {
			teams := cmp.Or(textformat.JoinWithAnd(incidentreport.NewConsumerRow(c, r).Teams), "no known team")
			return resultscreen.Detail{Title: "Their use", Text: "Used " + textformat.FormatQuantity(r.ResourceCount, "affected resource") + ". In " + teams + "."}
		}))
	tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("No known owner", len(impact.UnownedNodes)), impact.UnownedNodes,
		func(n model.NodeIndex, width int) widget.Row {
			return nodeview.NewNodeRow(c.BuildSummary(n), nil, width)
		},
		func(n model.NodeIndex) string { return nodeview.FormatFilterText(c, catalog.Ref{Node: n}) }, nil))
	return tab
}

// newNoteTab returns the tab that previews the incident note.
func newNoteTab(c *catalog.Catalog, impact *incident.Impact) *resultscreen.Tab {
	tab, lines := &resultscreen.Tab{Title: "Note"}, textformat.SanitizeLines(strings.TrimSpace(incidentreport.NewNote(c, impact).FormatText()))
	tab.BuildTextRows = func(width int) widget.Rows {
		var rendered []render.Line
		for _, line := range lines {
			if item, isItem := strings.CutPrefix(line, "- "); isItem {
				wrapped := widget.IndentLines(2, render.NewText(render.StylePlain, item).Wrap(width-2))
				wrapped[0] = render.NewText(render.StyleMuted, "- ").Join(wrapped[0].Cut(2, width))
				rendered = append(rendered, wrapped...)
			} else if len(rendered) == 0 || strings.HasSuffix(line, ":") {
				rendered = append(rendered, render.NewText(render.StyleHeading, line).Wrap(width)...)
			} else {
				rendered = append(rendered, render.NewText(render.StylePlain, line).Wrap(width)...)
			}
		}
		return widget.NewStaticRows(widget.NewTextRows(rendered))
	}
	return tab
}
