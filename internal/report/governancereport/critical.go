package governancereport

import (
	"fmt"

	"riffle/internal/analysis/governance"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// CriticalRow is the JSON row of a single point of failure.
type CriticalRow struct {
	catalog.Summary
	PeopleCount     int               `json:"people"`
	DownstreamCount int               `json:"feeds"` // nodes directly downstream
	Owners          []catalog.Summary `json:"owners"`
}

// Describe returns sentences on who depends on the node, and whom to contact.
func (r CriticalRow) Describe() string {
	return fmt.Sprintf("%s used it, or something built from it, in %d days. It feeds %s directly. %s",
		textformat.FormatQuantity(r.PeopleCount, "person"), model.UsageWindowDays, textformat.FormatQuantity(r.DownstreamCount, "node"), describeOwnerContact(r.Owners))
}

// NewCriticalRow returns the row for node.
func NewCriticalRow(c *catalog.Catalog, node governance.CriticalNode) CriticalRow {
	return CriticalRow{c.BuildSummary(node.Node), node.PeopleCount, c.Graph.Downstream.RowLen(node.Node), ownership.ListContacts(c, node.Node)}
}

// NewCriticalDocument returns the JSON document of the single points of failure that are listed. total is the row count before
// any limit.
func NewCriticalDocument(c *catalog.Catalog, listed []governance.CriticalNode, total int) report.StreamedList {
	header := struct {
		UsageKnown bool `json:"usage_known"`
		Total      int  `json:"total"`
	}{c.HasUsage(), total}
	return report.NewStreamedList(header, "results", listed, func(node governance.CriticalNode) CriticalRow { return NewCriticalRow(c, node) })
}
