package peoplereport

import (
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/textformat"
	"riffle/model"
)

// PinPreview is the text preview of a pinned resource.
type PinPreview struct {
	catalog.Summary
	Description string              `json:"description"`
	Contents    string              `json:"contents"` // a summary of its columns or inputs
	Owners      []catalog.Summary   `json:"owners"`   // or its creators, if it has no owner
	Usage       catalog.Usage       `json:"-"`
	Series      []model.MetricPoint `json:"-"`
}

// NewPinPreview returns the preview of n.
func NewPinPreview(c *catalog.Catalog, n model.NodeIndex) PinPreview {
	node := c.Graph.Node(n)
	return PinPreview{
		Summary: c.BuildSummary(n), Description: strings.Join(strings.Fields(c.Description(n)), " "), Contents: describeContents(c, n, node.Columns),
		Owners: c.ListSummaries(ownership.ListOwnersOrCreators(c, n)), Usage: catalog.SummarizeUsage(c, n), Series: node.DetailsOrZero().Series,
	}
}

// describeContents summarizes a dashboard by its charts, a chart by its fields and tables, and a table by its columns.
func describeContents(c *catalog.Catalog, n model.NodeIndex, columns []model.Column) string {
	const maxNames = 6
	fields := textformat.JoinTruncated(columns, maxNames, func(column model.Column) string { return column.Name })
	inputs := c.ListNeighbors(n, model.Upstream)
	switch kind := c.Kind(n); {
	case kind == model.KindTable && len(columns) > 0:
		return textformat.FormatQuantity(len(columns), "column") + ": " + fields
	case kind == model.KindTable, len(inputs) == 0:
		return fields
	case kind == model.KindDashboard || kind == model.KindWorkbook:
		return "shows " + textformat.JoinTruncated(inputs, maxNames, c.Name)
	}
	return strings.TrimSpace(fields + " from " + textformat.JoinTruncated(inputs, maxNames, c.Name))
}
