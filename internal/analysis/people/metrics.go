package people

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

// ListCompanyMetrics returns the metrics that are marked as company-wide, by rank.
func ListCompanyMetrics(c *catalog.Catalog) []model.NodeIndex {
	metrics := c.Graph.FindKindRange(model.KindMetric)
	return slices.DeleteFunc(c.ListFlagged(model.FlagCompanyMetric), func(n model.NodeIndex) bool { return !metrics.Contains(n) })
}
