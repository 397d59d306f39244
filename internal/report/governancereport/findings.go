package governancereport

import (
	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// findingRow is the JSON row of a rule violation.
type findingRow struct {
	Rule        string           `json:"rule"`
	Severity    rules.Severity   `json:"severity"`
	Node        catalog.Summary  `json:"node"`
	Column      string           `json:"column,omitempty"`
	Message     string           `json:"message"`
	RelatedNode *catalog.Summary `json:"other,omitempty"`
	Path        []pathStep       `json:"path,omitempty"`
	Fix         string           `json:"fix,omitempty"`
}

// pathStep is one step of a finding's path.
type pathStep struct {
	ID     model.ID `json:"id"`
	Name   string   `json:"name"`
	Column string   `json:"column,omitempty"`
}

// newFindingRow returns the row for finding.
func newFindingRow(c *catalog.Catalog, finding rules.Finding) findingRow {
	row := findingRow{Rule: finding.Rule.Name, Severity: finding.Rule.Severity, Node: c.BuildSummary(finding.Node), Column: finding.Column, Message: finding.Message, Fix: finding.SuggestedConfig}
	if finding.RelatedNode != model.NoNode {
		row.RelatedNode = new(c.BuildSummary(finding.RelatedNode))
	}
	row.Path = sliceutil.Map(governance.ListFindingSteps(finding), func(step catalog.LineageStep) pathStep {
		return pathStep{c.Graph.ID(step.Node), c.Name(step.Node), step.Column}
	})
	return row
}
