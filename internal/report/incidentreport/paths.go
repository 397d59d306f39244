package incidentreport

import (
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// FormatPathSummaryLine summarizes paths: "4 steps; 1 critical node; 2 alternatives".
func FormatPathSummaryLine(paths *incident.PathAnalysis) string {
	switch {
	case len(paths.Routes) == 0 && paths.IsTruncated:
		return "no path found within the budget; there may be one"
	case paths.HasReversePath:
		return "no path, but there is one the other way"
	case len(paths.Routes) == 0 && paths.IsReverseUnknown:
		return "no path; the search the other way stopped at its budget"
	case len(paths.Routes) == 0:
		return "no known path, either way"
	}
	alternatives := textformat.FormatQuantity(len(paths.Routes)-1, "alternative")
	if paths.HasMore {
		alternatives += " shown, and there may be more"
	}
	steps, critical := textformat.FormatQuantity(len(paths.Routes[0])-1, "step"), textformat.FormatQuantity(len(paths.CriticalNodes), "critical node")
	if paths.IsTruncated {
		steps += ", though there may be a shorter path"
	}
	if paths.IsCriticalUnknown {
		critical = "critical nodes unknown"
	}
	return fmt.Sprintf("%s; %s; %s", steps, critical, alternatives)
}

// PathRow is the JSON row of one step of a path.
type PathRow struct {
	catalog.LineageRow
	ViaJobs    []string `json:"via,omitempty"` // the jobs that implement the edge to this step
	IsCritical bool     `json:"critical,omitempty"`
}

// NewPathRow returns the row for step, which is part of route.
func NewPathRow(c *catalog.Catalog, paths *incident.PathAnalysis, route []catalog.LineageStep, step catalog.LineageStep) PathRow {
	row := PathRow{Summary: c.BuildSummary(step.Node), Depth: step.Depth, Column: step.Column, IsIndirect: step.IsIndirect, IsUnknown: step.IsUnknown, IsCritical: paths.IsCritical(step.Node)}
	if step.Depth > 0 {
		row.ViaJobs = sliceutil.Map(c.SummarizeFeed(route[step.Depth-1].Node, step.Node).ViaJobs, c.Name)
	}
	return row
}

// NewPathRows returns a row for each step of route.
func NewPathRows(c *catalog.Catalog, paths *incident.PathAnalysis, route []catalog.LineageStep) []PathRow {
	return sliceutil.Map(route, func(step catalog.LineageStep) PathRow { return NewPathRow(c, paths, route, step) })
}

// PathDocument is the JSON document of a path search. Its List is the shortest path.
type PathDocument struct {
	catalog.ResultList[PathRow]
	SummaryLine        string            `json:"headline"`
	Alternatives       [][]PathRow       `json:"alternatives"`
	HasMorePaths       bool              `json:"more,omitempty"`
	CriticalNodes      []catalog.Summary `json:"critical"`
	HasOnlyReversePath bool              `json:"backward,omitempty" doc:"There is a path only the other way"`
	incident.PathTruncation
}

// NewPathDocument returns the document for paths.
func NewPathDocument(c *catalog.Catalog, paths *incident.PathAnalysis) PathDocument {
	document := PathDocument{
		Results: []PathRow{}, SummaryLine: FormatPathSummaryLine(paths), Alternatives: [][]PathRow{}, HasMorePaths: paths.HasMore,
		CriticalNodes: c.ListSummaries(paths.CriticalNodes), HasOnlyReversePath: paths.HasReversePath, PathTruncation: paths.PathTruncation,
	}
	routes := sliceutil.Map(paths.Routes, func(route []catalog.LineageStep) []PathRow { return NewPathRows(c, paths, route) })
	if len(routes) > 0 {
		document.TotalCount, document.Results, document.Alternatives = len(routes[0]), routes[0], routes[1:]
	}
	return document
}
