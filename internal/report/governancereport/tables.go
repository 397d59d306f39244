package governancereport

import (
	"strconv"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// NewStaleTable returns a table of stale nodes. Sizes and costs have units if humanReadable is set, and are otherwise plain numbers.
func NewStaleTable(c *catalog.Catalog, nodes []governance.StaleNode, settings governance.StaleSettings, humanReadable bool) report.Table {
	columns := []report.Column{
		{Title: "chain", IsNumeric: true}, {Title: "step", IsNumeric: true}, {Title: "last used"},
		{Title: "bytes", IsNumeric: true}, {Title: "monthly cost", IsNumeric: true}, {Title: "owners"}, {Title: "note"},
	}
	return report.NewLazyNodeTable(len(nodes), columns, func(i int) (*catalog.Summary, []string) {
		node, row := nodes[i], NewStaleRow(c, nodes[i])
		var lastUsed, size, cost string
		if node.LastUsed != model.UndatedDay {
			lastUsed = node.LastUsed.String()
		}
		if node.HasSize && humanReadable {
			size, cost = textformat.FormatBytes(node.Bytes), FormatMoney(settings, node.MonthlyCost)
		} else if node.HasSize {
			size, cost = strconv.FormatFloat(node.Bytes, 'f', 0, 64), strconv.FormatFloat(*row.MonthlyCost, 'f', -1, 64)
		}
		return &row.Summary, []string{
			report.FormatNumber(int(node.ChainNumber)), report.FormatNumber(int(node.DeletionStep)), lastUsed, size, cost,
			FormatOwners(row.Owners), report.FormatIf("in a cycle", node.IsInCycle),
		}
	})
}

// NewUnknownUsageTable returns a table of nodes whose usage is unknown, each with the reason.
func NewUnknownUsageTable(c *catalog.Catalog, nodes []governance.UnknownUsage) report.Table {
	return report.NewLazyNodeTable(len(nodes), []report.Column{{Title: "reason"}}, func(i int) (*catalog.Summary, []string) {
		return new(c.BuildSummary(nodes[i].Node)), []string{string(nodes[i].Group.Reason)}
	})
}

// NewCriticalTable returns a table of single points of failure.
func NewCriticalTable(c *catalog.Catalog, nodes []governance.CriticalNode) report.Table {
	columns := []report.Column{{Title: "people", IsNumeric: true}, {Title: "feeds", IsNumeric: true}, {Title: "owners"}, {Title: "health"}}
	return report.NewLazyNodeTable(len(nodes), columns, func(i int) (*catalog.Summary, []string) {
		row := NewCriticalRow(c, nodes[i])
		return &row.Summary, []string{report.FormatNumber(row.PeopleCount), report.FormatNumber(row.DownstreamCount), FormatOwners(row.Owners), string(row.Health)}
	})
}

// NewFindingTable returns a table of rule violations.
func NewFindingTable(c *catalog.Catalog, findings []rules.Finding) report.Table {
	columns := []report.Column{{Title: "column"}, {Title: "severity"}, {Title: "rule"}, {Title: "message"}}
	return report.NewLazyNodeTable(len(findings), columns, func(i int) (*catalog.Summary, []string) {
		finding := &findings[i]
		return new(c.BuildSummary(finding.Node)), []string{finding.Column, string(finding.Rule.Severity), finding.Rule.Name, finding.Message}
	})
}

// NewOutcomeTable returns a table with the outcome of each rule.
func NewOutcomeTable(outcomes []rules.RuleOutcome) report.Table {
	return report.Table{
		Columns: []report.Column{{Title: "rule"}, {Title: "severity"}, {Title: "status"}, {Title: "detail"}, {Title: "demand", IsScriptOnly: true}},
		Len:     len(outcomes),
		FormatRow: func(i int) []string {
			outcome := outcomes[i]
			return []string{outcome.Name, string(outcome.Severity), string(outcome.Status), DescribeOutcome(outcome), outcome.Requirement}
		},
	}
}
