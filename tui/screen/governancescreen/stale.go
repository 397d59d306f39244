package governancescreen

import (
	"context"
	"errors"
	"slices"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/governancereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenStale opens the unused tables and the single points of failure.
func OpenStale(host screen.Host) {
	settings := host.Config().StaleSettings
	s := &resultscreen.TabbedScreen{Breadcrumb: "Stale", RunQuery: newStaleQuery(settings, nil, nil)}
	s.ExtraBindings = func(result *resultscreen.Result) []keymap.Binding {
		// The number of days that the usage data covers is always a choice, because it is the longest period with a result.
		dayChoices := []int{7, 14, 30, 60, 90, 180, 365, settings.ThresholdDays(), host.Config().StaleSettings.ThresholdDays(), max(1, result.Report.(*governance.StaleReport).FindMaxUsageDays())}
		slices.Sort(dayChoices)
		dayChoices = slices.Compact(dayChoices)
		newStepFunc := func(delta int) func() {
			return func() {
				settings.Days = dayChoices[max(0, min(slices.Index(dayChoices, settings.ThresholdDays())+delta, len(dayChoices)-1))]
				s.RunQuery = newStaleQuery(settings, host.Catalog(), result.Tabs[2])
				s.Refresh()
			}
		}
		return []keymap.Binding{
			{Keys: "E", Help: "export the deletion list as CSV", FooterText: "export", Run: func() { exportDeletionList(host, s, result) }},
			{Keys: "-", Help: "ask about fewer days", FooterText: "fewer days", Run: newStepFunc(-1)},
			{Keys: "+ =", Help: "ask about more days", FooterText: "more", Run: newStepFunc(1)},
		}
	}
	resultscreen.Open(host, s)
}

// exportDeletionList writes the deletion list to a new CSV file in the working directory. For a remote user it copies
// the list to the clipboard instead.
func exportDeletionList(host screen.Host, s *resultscreen.TabbedScreen, result *resultscreen.Result) {
	nodes := result.Report.(*governance.StaleReport).Nodes
	table, stem := result.Tabs[0].BuildTable, "deletions-"+host.Now().Format(time.DateOnly)
	if len(nodes) == 0 {
		host.ShowWarning("There is nothing to delete.")
		return
	} else if !host.Config().IsLocal {
		s.CopyTable("CSV", table, report.Table.WriteCSV)
		return
	}
	s.StartExport(func(context.Context, *catalog.Catalog) func() {
		file, err := screen.CreateNumberedFile(stem, ".csv")
		if err == nil {
			err = errors.Join(table().WriteCSV(file), file.Close())
		}
		if err != nil {
			return func() { host.ShowWarning("Not exported: %v. V copies the list.", err) }
		}
		return func() { host.ShowStatus("Wrote %s to %s.", textformat.FormatQuantity(len(nodes), "row"), file.Name()) }
	})
}

const criticalTitle = "Single points of failure"

// newStaleQuery returns the screen's query. While the catalog is cachedCatalog, it reuses cachedTab for the single
// points of failure, which do not depend on the number of days.
func newStaleQuery(settings governance.StaleSettings, cachedCatalog *catalog.Catalog, cachedTab *resultscreen.Tab) func(*catalog.Catalog, []catalog.Ref) *resultscreen.Result {
	return func(c *catalog.Catalog, _ []catalog.Ref) *resultscreen.Result {
		stale, criticalTab := governance.FindStaleNodes(c, settings), cachedTab
		if c != cachedCatalog {
			criticalTab = &resultscreen.Tab{Title: criticalTitle, EmptyText: "Working…", Load: newCriticalTab}
		}
		return &resultscreen.Result{
			DataDescription: governancereport.DescribeUsageSources(stale), SummaryLine: governancereport.FormatStaleSummaryLine(stale), Caveats: governancereport.ListStaleRisks(stale), Report: stale,
			Tabs: []*resultscreen.Tab{newDeletionTab(c, stale), newUnknownUsageTab(c, stale), criticalTab},
		}
	}
}

func newDeletionTab(c *catalog.Catalog, stale *governance.StaleReport) *resultscreen.Tab {
	tab := &resultscreen.Tab{Title: "To delete", Count: len(stale.Nodes), EmptyText: "Nothing is certain to be unused.", BuildTable: func() report.Table {
		return governancereport.NewStaleTable(c, stale.Nodes, stale.StaleSettings, false)
	}}
	if days := stale.FindMaxUsageDays(); days > 0 && days < stale.ThresholdDays() {
		tab.EmptyText += " The usage spans only " + textformat.FormatQuantity(days, "day") + "; - asks about fewer."
	}
	drawRow := func(node governance.StaleNode, width int) widget.Row {
		r := governancereport.NewStaleRow(c, node)
		var size, cost, annotation render.Line
		if node.HasSize {
			size, cost = render.NewText(render.StyleMuted, textformat.FormatBytes(node.Bytes)), render.NewText(render.StylePlain, governancereport.FormatMoney(stale.StaleSettings, node.MonthlyCost))
		}
		if node.IsInCycle {
			annotation = render.NewText(render.StyleWarn, "in a cycle")
		}
		if width >= 100 {
			annotation = render.JoinWithDots(annotation, render.NewText(render.StyleMuted, governancereport.FormatOwners(r.Owners)))
		}
		step := render.NewText(render.StyleMuted, textformat.FormatCount(int(node.DeletionStep))).AlignRight(2).Join(render.NewSpaces(1))
		row := resultscreen.NewResultRow(&r.Summary, "", annotation, size.AlignRight(8).Join(cost.AlignRight(8)), width-step.Width())
		row.Line = step.Join(row.Line)
		return row
	}
	getText := func(node governance.StaleNode) string {
		return nodeview.FormatFilterText(c, catalog.Ref{Node: node.Node}) + " " + governancereport.FormatOwners(governancereport.NewStaleRow(c, node).Owners)
	}
	getDetail := func(node governance.StaleNode) resultscreen.Detail {
		return resultscreen.Detail{Title: "Why it can go", Text: governancereport.NewStaleRow(c, node).Describe()}
	}
	for i, chain := range stale.Chains {
		title := "Chain " + textformat.FormatCount(i+1) + " · " + textformat.FormatQuantity(len(chain.Nodes), "node")
		if size := governancereport.FormatSizeAndCost(stale.StaleSettings, chain.TotalBytes); size != "" {
			title += " · " + size
		}
		tab.AddSection(resultscreen.NewSection(title, chain.Nodes, drawRow, getText, getDetail))
	}
	return tab
}

func newUnknownUsageTab(c *catalog.Catalog, stale *governance.StaleReport) *resultscreen.Tab {
	tab := &resultscreen.Tab{Title: "Unknown", Count: stale.CountUnknownNodes(), EmptyText: "Usage covers everything.", BuildTable: func() report.Table {
		return governancereport.NewUnknownUsageTable(c, stale.ListUnknownUsage())
	}}
	for _, group := range stale.UnknownGroups {
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading(nodeview.Capitalize(governancereport.DescribeUnknownReason(group.Reason, stale.ThresholdDays())), len(group.Nodes)), group.Nodes,
			func(n model.NodeIndex, width int) widget.Row {
				return nodeview.NewNodeRow(c.BuildSummary(n), nil, width)
			},
			func(n model.NodeIndex) string { return nodeview.FormatFilterText(c, catalog.Ref{Node: n}) }, nil))
	}
	return tab
}

func newCriticalTab(c *catalog.Catalog) *resultscreen.Tab {
	criticalNodes := governance.ListCriticalNodes(c)
	tab := &resultscreen.Tab{Title: criticalTitle, Count: len(criticalNodes), EmptyText: "Nobody is known to depend on anything.", BuildTable: func() report.Table {
		return governancereport.NewCriticalTable(c, criticalNodes)
	}}
	drawRow := func(criticalNode governance.CriticalNode, width int) widget.Row {
		r, cells := governancereport.NewCriticalRow(c, criticalNode), resultscreen.DrawPeopleCell(&criticalNode.PeopleCount)
		if width >= 70 {
			cells = cells.Join(render.NewSpaces(1), render.DrawGauge(float64(criticalNode.PeopleCount)/float64(criticalNodes[0].PeopleCount), 6))
		}
		var annotation render.Line
		if len(r.Owners) == 0 {
			annotation = render.NewText(render.StyleWarn, "no owner")
		}
		return resultscreen.NewResultRow(&r.Summary, "", annotation, cells, width)
	}
	getText := func(criticalNode governance.CriticalNode) string {
		return nodeview.FormatFilterText(c, catalog.Ref{Node: criticalNode.Node})
	}
	getDetail := func(criticalNode governance.CriticalNode) resultscreen.Detail {
		return resultscreen.Detail{Title: "Who depends on it", Text: governancereport.NewCriticalRow(c, criticalNode).Describe()}
	}
	tab.AddSection(resultscreen.NewSection("", criticalNodes, drawRow, getText, getDetail))
	return tab
}
