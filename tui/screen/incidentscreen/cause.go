package incidentscreen

import (
	"cmp"
	"slices"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenCause opens the root cause candidates of the target refs.
func OpenCause(host screen.Host) {
	resultscreen.Open(host, &resultscreen.TabbedScreen{Breadcrumb: "Cause", SubjectPrefix: "What broke", Subjects: host.ListTargetRefs(), RunQuery: queryCauses})
}

func queryCauses(c *catalog.Catalog, symptoms []catalog.Ref) *resultscreen.Result {
	causes := incident.FindCauses(c, symptoms)
	hasMultipleSymptoms := len(causes.Symptoms) > 1
	drawRow := func(candidate incident.RootCauseCandidate, width int) widget.Row {
		s := c.BuildSummary(candidate.Node)
		s.Health = candidate.Health
		cells := resultscreen.DrawDepthCell(candidate.Depth)
		if hasMultipleSymptoms && width >= 60 {
			cells = cells.Join(render.NewText(render.StyleMuted, "explains "+textformat.FormatCompactNumber(candidate.SymptomCount)).AlignRight(13))
		}
		return resultscreen.NewResultRow(&s, "", nil, cells, width)
	}
	getText := func(candidate incident.RootCauseCandidate) string {
		return nodeview.FormatFilterText(c, catalog.Ref{Node: candidate.Node}) + " " + string(candidate.Health)
	}
	getDetail := func(candidate incident.RootCauseCandidate) resultscreen.Detail {
		return resultscreen.Detail{Title: "Why", Text: nodeview.Capitalize(cmp.Or(incidentreport.NewCauseRow(c, candidate).Reason, "nothing is known to be wrong with it")), Path: causes.BuildPathFrom(candidate)}
	}
	causesTab := &resultscreen.Tab{
		Title: "Causes", Count: len(causes.Candidates), EmptyText: "Nothing upstream is known to have failed, or to be late.",
		BuildTable: func() report.Table {
			return incidentreport.NewCauseTable(incidentreport.NewCauseDocument(c, causes, 0).Results)
		},
	}
	rootCount := slices.IndexFunc(causes.Candidates, func(s incident.RootCauseCandidate) bool { return !s.IsRoot })
	if rootCount < 0 {
		rootCount = len(causes.Candidates)
	}
	causesTab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Most upstream", rootCount), causes.Candidates[:rootCount], drawRow, getText, getDetail))
	causesTab.AddSection(resultscreen.NewSection(widget.FormatCountHeading("Downstream of those", causesTab.Count-rootCount), causes.Candidates[rootCount:], drawRow, getText, getDetail))
	result := &resultscreen.Result{SummaryLine: incidentreport.FormatCauseSummaryLine(causes), Caveats: incidentreport.ListCauseCaveats(causes), Tabs: []*resultscreen.Tab{causesTab}}
	if hasMultipleSymptoms {
		sharedTab := &resultscreen.Tab{
			Title: "Shared ancestors", Count: len(causes.SharedAncestors), EmptyText: "No node is known to be upstream of them all.",
			BuildTable: func() report.Table {
				return incidentreport.NewCauseTable(incidentreport.NewCauseDocument(c, causes, 0).SharedAncestors)
			},
		}
		sharedTab.AddSection(resultscreen.NewSection("", causes.SharedAncestors, drawRow, getText, getDetail))
		result.Tabs = append(result.Tabs, sharedTab)
	}
	return result
}
