package incidentscreen

import (
	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/tui/nodeview"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenWhatIf opens the effects of dropping or changing the target refs.
func OpenWhatIf(host screen.Host) {
	resultscreen.Open(host, &resultscreen.TabbedScreen{Breadcrumb: "What if", SubjectPrefix: "Dropping or changing", Subjects: host.ListTargetRefs(), RunQuery: queryWhatIf})
}

func queryWhatIf(c *catalog.Catalog, dropped []catalog.Ref) *resultscreen.Result {
	whatIf := incident.AnalyzeWhatIf(c, dropped)
	tab := &resultscreen.Tab{Title: "What if", Count: len(whatIf.Effects), EmptyText: "Nothing is known to read it.", BuildTable: func() report.Table {
		return incidentreport.NewEffectTable(incidentreport.NewEffectRows(c, whatIf.Effects))
	}}
	drawRow := func(effect incident.DropEffect, width int) widget.Row {
		r := incidentreport.NewEffectRows(c, []incident.DropEffect{effect})[0]
		cells := resultscreen.DrawDepthCell(r.Depth)
		if c.HasUsage() && width >= 60 {
			cells = cells.Join(resultscreen.DrawPeopleCell(r.PeopleCount))
		}
		return resultscreen.NewResultRow(&r.Summary, r.Column, resultscreen.DrawUncertainty(report.DescribeUncertainty(effect.LineageStep)), cells, width)
	}
	getText := func(effect incident.DropEffect) string { return nodeview.FormatFilterText(c, effect.Ref) }
	getDetail := func(effect incident.DropEffect) resultscreen.Detail {
		return resultscreen.Detail{Title: "How it is reached", Path: whatIf.BuildPathTo(effect)}
	}
	for _, loss := range []incident.InputLoss{incident.LossAll, incident.LossSome, incident.LossUnknown} {
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading(nodeview.Capitalize(incidentreport.DescribeLoss(loss)), len(whatIf.FilterEffectsByLoss(loss))), whatIf.FilterEffectsByLoss(loss), drawRow, getText, getDetail))
	}
	return &resultscreen.Result{SummaryLine: incidentreport.FormatWhatIfSummaryLine(whatIf), Caveats: incidentreport.ListWhatIfCaveats(whatIf), Tabs: []*resultscreen.Tab{tab}}
}
