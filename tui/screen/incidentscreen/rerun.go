package incidentscreen

import (
	"context"
	"strings"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenRerunOrder opens the order in which to rerun everything downstream of the target refs.
func OpenRerunOrder(host screen.Host) {
	s := &resultscreen.TabbedScreen{Breadcrumb: "Rerun", SubjectPrefix: "Rerunning from", Subjects: host.ListTargetRefs(), RunQuery: queryRerunOrder}
	s.ExtraBindings = func(result *resultscreen.Result) []keymap.Binding {
		return []keymap.Binding{{Keys: "S", Help: "copy as a dbt selector", FooterText: "dbt selector", Run: func() { copyDbtSelector(host, s, result.Report.(*incident.RerunPlan)) }}}
	}
	resultscreen.Open(host, s)
}

func copyDbtSelector(host screen.Host, s *resultscreen.TabbedScreen, plan *incident.RerunPlan) {
	s.StartExport(func(_ context.Context, c *catalog.Catalog) func() {
		if selector := incident.BuildDbtSelector(c, plan); selector != "" {
			return func() { host.CopyToClipboard("the dbt selector", selector) }
		}
		return func() { host.ShowWarning("Nothing here is a dbt model, seed, snapshot or source.") }
	})
}

func queryRerunOrder(c *catalog.Catalog, roots []catalog.Ref) *resultscreen.Result {
	plan := incident.PlanReruns(c, roots)
	tab := &resultscreen.Tab{Title: "Waves", Count: len(plan.Stages), BuildTable: func() report.Table {
		return incidentreport.NewStageTable(incidentreport.NewRerunDocument(c, plan, 0, 0).Stages)
	}}
	drawRow := func(rerun incident.RerunEntry, width int) widget.Row {
		r := incidentreport.NewRerunRow(c, rerun)
		var cells render.Line
		if c.HasUsage() {
			cells = nodeview.DrawViews(&r.Summary).AlignRight(11)
		}
		annotation := render.NewText(render.StyleWarn, r.Note)
		if len(r.Jobs) > 0 {
			annotation = render.JoinWithDots(annotation, render.NewText(render.StyleMuted, "by "+strings.Join(r.Jobs, ", ")))
		}
		return resultscreen.NewResultRow(&r.Summary, "", annotation, cells, width)
	}
	getText := func(rerun incident.RerunEntry) string {
		return nodeview.FormatFilterText(c, catalog.Ref{Node: rerun.Node})
	}
	getDetail := func(rerun incident.RerunEntry) resultscreen.Detail {
		const nameLimit = 100
		if rerun.CycleNumber > 0 {
			return resultscreen.Detail{Title: "Cycle " + textformat.FormatCount(rerun.CycleNumber), Text: "These feed each other: " + textformat.JoinTruncated(plan.Cycles[rerun.CycleNumber-1], nameLimit, c.Name)}
		} else if note := incidentreport.NewRerunRow(c, rerun).Note; note != "" {
			return resultscreen.Detail{Title: "Why", Text: "It " + note + "."}
		}
		return resultscreen.Detail{}
	}
	for i, stage := range plan.Stages {
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Wave "+textformat.FormatCount(i+1), len(stage)), stage, drawRow, getText, getDetail))
	}
	return &resultscreen.Result{SummaryLine: incidentreport.FormatRerunSummaryLine(plan), Report: plan, Tabs: []*resultscreen.Tab{tab}}
}
