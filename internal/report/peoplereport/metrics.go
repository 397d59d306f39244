package peoplereport

import (
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report/incidentreport"
	"riffle/internal/report/pagereport"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// MetricRow is a company-wide metric.
type MetricRow struct {
	catalog.Summary
	Definition    string                          `json:"definition"`
	Owners        []catalog.Summary               `json:"owners"` // or its creators, if it has no owner
	HealthSummary incidentreport.HealthSummaryRow `json:"condition"`
	LatestPoint   *model.MetricPoint              `json:"latest,omitempty"`
	Series        []model.MetricPoint             `json:"series"`
}

// newMetricRow returns the definition, owners, health summary and series of the metric n.
func newMetricRow(c *catalog.Catalog, n model.NodeIndex) MetricRow {
	page := pagereport.NewPage(c, n)
	metric := MetricRow{
		Summary: page.Summary, Definition: page.Description, Owners: c.ListSummaries(ownership.ListOwnersOrCreators(c, n)),
		HealthSummary: incidentreport.NewHealthSummaryRow(c, n), Series: sliceutil.OrEmpty(page.Series),
	}
	if metric.Definition == "" {
		metric.Definition = page.FindCode()
	}
	if len(metric.Series) > 0 {
		metric.LatestPoint = &metric.Series[len(metric.Series)-1]
	}
	return metric
}

// NewMetricRows calls newMetricRow for each of nodes.
func NewMetricRows(c *catalog.Catalog, nodes []model.NodeIndex) []MetricRow {
	return sliceutil.Map(nodes, func(n model.NodeIndex) MetricRow { return newMetricRow(c, n) })
}
