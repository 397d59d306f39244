package incidentscreen

import (
	"context"
	"slices"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenPaths opens the paths between two marked nodes, or between one marked node and selected. If there is only one
// endpoint so far, it marks that.
func OpenPaths(host screen.Host, selected catalog.Ref) {
	endpoints := slices.Clone(host.MultiSelection())
	if len(endpoints) < 2 && !slices.Contains(endpoints, selected) {
		endpoints = append(endpoints, selected)
	}
	switch len(endpoints) {
	case 1:
		host.SetMultiSelection(endpoints)
		host.ShowStatus("Marked one end. Go to the other, and press p again.")
	case 2:
		var loaded catalog.PathSelection
		texts := host.Catalog().FormatRefTexts(endpoints...)
		host.LoadCatalog("Searching from both ends", func(ctx context.Context, c *catalog.Catalog) (_ *catalog.Catalog, err error) {
			loaded, err = incident.LoadPaths(ctx, c, texts[0], texts[1], alternativePathLimit)
			return loaded.Catalog, err
		}, func() {
			host.SetMultiSelection(nil)
			// The search bounds also hold in every later catalog, which has at least the same edges.
			runQuery := func(c *catalog.Catalog, endpoints []catalog.Ref) *resultscreen.Result {
				return queryPaths(catalog.PathSelection{Catalog: c, From: endpoints[0], To: endpoints[1], ForwardBound: loaded.ForwardBound, BackwardBound: loaded.BackwardBound})
			}
			resultscreen.Open(host, &resultscreen.TabbedScreen{Breadcrumb: "Paths", SubjectPrefix: "Paths between", Subjects: []catalog.Ref{loaded.From, loaded.To}, RunQuery: runQuery})
		})
	default:
		host.ShowWarning("A path has two ends, and %d nodes are marked. M clears the marks.", len(endpoints))
	}
}

const alternativePathLimit = 20

func queryPaths(endpoints catalog.PathSelection) *resultscreen.Result {
	c, paths := endpoints.Catalog, incident.FindPaths(endpoints, alternativePathLimit)
	if paths.HasReversePath {
		paths = incident.FindPaths(endpoints.Reverse(), alternativePathLimit)
	}
	pathsTab := &resultscreen.Tab{Title: "Paths", Count: len(paths.Routes), EmptyText: "Neither is known to feed the other."}
	for i, route := range paths.Routes {
		title := "Alternative " + textformat.FormatCount(i)
		if i == 0 {
			title, pathsTab.BuildTable = "Shortest", func() report.Table { return incidentreport.NewPathTable(incidentreport.NewPathRows(c, paths, route)) }
		}
		drawRow := func(step catalog.LineageStep, width int) widget.Row {
			return resultscreen.NewPathRow(incidentreport.NewPathRow(c, paths, route, step), step, len(route), width)
		}
		pathsTab.AddSection(resultscreen.NewSection(title+" · "+textformat.FormatQuantity(len(route)-1, "step"), route, drawRow, func(step catalog.LineageStep) string { return nodeview.FormatFilterText(c, step.Ref) }, nil))
	}
	result := &resultscreen.Result{SummaryLine: incidentreport.FormatPathSummaryLine(paths), Tabs: []*resultscreen.Tab{pathsTab}}
	if paths.IsTruncated || paths.IsReverseUnknown {
		pathsTab.EmptyText = "The search stopped at its budget of " + textformat.FormatQuantity(c.Backend.Info().NodeBudget, "node") + ", which --budget raises."
	}
	if len(paths.Routes) > 0 && !paths.IsCriticalUnknown {
		criticalTab := &resultscreen.Tab{
			Title: "Critical nodes", Count: len(paths.CriticalNodes), EmptyText: "No node lies on every path.",
			BuildTable: func() report.Table { return report.NewSummaryTable(c.ListSummaries(paths.CriticalNodes)) },
		}
		criticalTab.AddSection(resultscreen.NewSection("Every path passes through", paths.CriticalNodes,
			func(n model.NodeIndex, width int) widget.Row {
				return nodeview.NewNodeRow(c.BuildSummary(n), nil, width)
			},
			func(n model.NodeIndex) string { return nodeview.FormatFilterText(c, catalog.Ref{Node: n}) }, nil))
		result.Tabs = append(result.Tabs, criticalTab)
	}
	return result
}
