package governancescreen

import (
	"slices"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/governancereport"
	"riffle/internal/report/incidentreport"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/resultscreen"
	"riffle/tui/widget"
)

// OpenCheck runs the rules, and opens their findings.
func OpenCheck(host screen.Host) {
	s, request := &resultscreen.TabbedScreen{Breadcrumb: "Check"}, rules.Request{Settings: host.Config().RuleSettings}
	s.RunQuery = func(c *catalog.Catalog, _ []catalog.Ref) *resultscreen.Result {
		checkReport, err := governance.CheckRules(c, request)
		if err != nil {
			return &resultscreen.Result{SummaryLine: "the rules were not checked", Tabs: []*resultscreen.Tab{{Title: "Findings", EmptyText: nodeview.Capitalize(err.Error())}}}
		}
		return &resultscreen.Result{SummaryLine: governancereport.FormatCheckSummaryLine(checkReport), Caveats: governancereport.ListCheckCaveats(checkReport), Tabs: []*resultscreen.Tab{newFindingsTab(host, c, checkReport), newRulesTab(s, checkReport)}}
	}
	s.ExtraBindings = func(*resultscreen.Result) []keymap.Binding {
		bindings := []keymap.Binding{
			{Keys: "n", Help: "the next rule's findings", FooterText: "next rule", Run: func() { s.CycleSection(1) }},
			{Keys: "N", Help: "the previous rule's findings", Run: func() { s.CycleSection(-1) }},
		}
		if suggestedConfig := s.SelectedDetail().SuggestedConfig; suggestedConfig != "" {
			bindings = append(bindings, keymap.Binding{Keys: "f", Help: "copy the configuration that settles it", FooterText: "copy fix", Run: func() { host.CopyToClipboard("the configuration", suggestedConfig) }})
		}
		return bindings
	}
	resultscreen.Open(host, s)
}

func drawSeverity(severity rules.Severity) render.Line {
	switch severity {
	case rules.SeverityError:
		return render.NewText(render.StyleFailed, "✗ ")
	case rules.SeverityWarning:
		return render.NewText(render.StyleWarn, "! ")
	}
	return render.NewText(render.StyleMuted, "· ")
}

func newFindingsTab(host screen.Host, c *catalog.Catalog, checkReport *rules.Report) *resultscreen.Tab {
	tab := &resultscreen.Tab{
		Title: "Findings", Count: len(checkReport.Findings), EmptyText: "Nothing was found. The next tab says which rules had data to judge.",
		BuildTable: func() report.Table { return governancereport.NewFindingTable(c, checkReport.Findings) },
	}
	drawRow := func(f rules.Finding, width int) widget.Row {
		s, marker := c.BuildSummary(f.Node), drawSeverity(f.Rule.Severity)
		var annotation render.Line
		if width >= 90 {
			annotation = render.NewText(render.StyleMuted, f.MessageWithoutPath())
		}
		row := resultscreen.NewResultRow(&s, f.Column, annotation, nil, width-marker.Width())
		row.Line = marker.Join(row.Line)
		if f.Path != nil {
			row.OnOpen = func() { openFindingPath(host, f.Rule.Name, governance.ListFindingSteps(f)) }
		}
		return row
	}
	getText := func(f rules.Finding) string {
		return nodeview.FormatFilterText(c, catalog.Ref(f.ColumnRef)) + " " + f.Message
	}
	getDetail := func(f rules.Finding) resultscreen.Detail {
		return resultscreen.Detail{Title: f.Rule.Name, Text: "It " + f.MessageWithoutPath() + ".", Path: governance.ListFindingSteps(f), SuggestedConfig: f.SuggestedConfig}
	}
	for _, outcome := range checkReport.Outcomes {
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading(outcome.Name+" · "+string(outcome.Severity), outcome.FindingCount), checkReport.ListFindings(outcome), drawRow, getText, getDetail))
	}
	return tab
}

func newRulesTab(s *resultscreen.TabbedScreen, checkReport *rules.Report) *resultscreen.Tab {
	tab := &resultscreen.Tab{Title: "Rules", Count: len(checkReport.Outcomes), EmptyText: "Every rule is turned off.", BuildTable: func() report.Table { return governancereport.NewOutcomeTable(checkReport.Outcomes) }}
	drawRow := func(o rules.RuleOutcome, _ int) widget.Row {
		marker, row := render.NewText(render.StyleMuted, "? "), widget.Row{}
		switch o.Status {
		case rules.StatusPassed:
			marker = render.NewText(render.StyleOK, "✓ ")
		case rules.StatusFailed:
			marker, row.OnOpen = drawSeverity(o.Severity), func() { s.ShowSection(slices.Index(checkReport.ListRulesWithStatus(rules.StatusFailed), o.Name)) }
		}
		row.Line = marker.Join(render.NewText(render.StylePlain, o.Name).Fit(24)).Add(render.StyleMuted, governancereport.DescribeOutcome(o))
		return row
	}
	getText := func(o rules.RuleOutcome) string { return o.Name + " " + o.Group }
	getDetail := func(o rules.RuleOutcome) resultscreen.Detail {
		return resultscreen.Detail{Title: o.Name + " · " + string(o.Severity), Text: nodeview.Capitalize(o.Requirement) + ". " + nodeview.Capitalize(governancereport.DescribeOutcome(o)) + "."}
	}
	for _, status := range []rules.Status{rules.StatusFailed, rules.StatusPassed, rules.StatusNoData} {
		outcomes := slices.DeleteFunc(slices.Clone(checkReport.Outcomes), func(o rules.RuleOutcome) bool { return o.Status != status })
		tab.AddSection(resultscreen.NewSection(widget.FormatCountHeading(nodeview.Capitalize(string(status)), len(outcomes)), outcomes, drawRow, getText, getDetail))
	}
	return tab
}

// openFindingPath opens the path of a finding, with one row for each step.
func openFindingPath(host screen.Host, rule string, path []catalog.LineageStep) {
	s := &resultscreen.TabbedScreen{Breadcrumb: "Path"}
	for _, step := range path {
		s.Subjects = append(s.Subjects, step.Ref)
	}
	s.RunQuery = func(c *catalog.Catalog, refs []catalog.Ref) *resultscreen.Result {
		steps := slices.Clone(path)
		for i := range steps {
			steps[i].Ref = refs[i]
		}
		drawRow := func(step catalog.LineageStep, width int) widget.Row {
			return resultscreen.NewPathRow(incidentreport.PathRow{LineageRow: c.BuildLineageRows([]catalog.LineageStep{step})[0]}, step, len(steps), width)
		}
		tab := &resultscreen.Tab{Title: "Path", BuildTable: func() report.Table { return report.NewLineageTable(c.BuildLineageRows(steps)) }}
		tab.AddSection(resultscreen.NewSection("", steps, drawRow, func(step catalog.LineageStep) string { return nodeview.FormatFilterText(c, step.Ref) }, nil))
		return &resultscreen.Result{DataDescription: rule, SummaryLine: textformat.FormatQuantity(len(steps)-1, "step") + " from " + c.FormatRef(refs[0]) + " to " + c.FormatRef(refs[len(refs)-1]), Tabs: []*resultscreen.Tab{tab}}
	}
	resultscreen.Open(host, s)
}
