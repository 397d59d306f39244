package peoplereport

import (
	"slices"
	"strconv"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
)

// NewExpertTable returns a table of experts with their addresses.
func NewExpertTable(rows []pagereport.ExpertRow) report.Table {
	return report.Table{
		Columns: []report.Column{{Title: "id", IsScriptOnly: true}, {Title: "name"}, {Title: "email"}, {Title: "chat"}, {Title: "reason"}},
		Len:     len(rows),
		FormatRow: func(i int) []string {
			expert := &rows[i]
			return []string{string(expert.ID), report.FormatNameWithStatus(&expert.Summary), expert.Email, expert.Chat, expert.Reason}
		},
	}
}

// NewMetricTable returns a table of company metrics. Values are rounded and have thousands separators if humanReadable is
// set, and are otherwise exact.
func NewMetricTable(rows []MetricRow, humanReadable bool) report.Table {
	const sparklineWidth = 14
	return report.Table{
		Columns: []report.Column{
			{Title: "id", IsScriptOnly: true}, {Title: "name"}, {Title: "value", IsNumeric: true}, {Title: "day"}, {Title: "course"},
			{Title: "health"}, {Title: "owner"}, {Title: "definition"},
		},
		Len: len(rows),
		FormatRow: func(i int) []string {
			metric, value, day, sparkline := &rows[i], "", "", ""
			if metric.LatestPoint != nil {
				values := report.ListLatestValues(metric.Series, sparklineWidth)
				value, day, sparkline = strconv.FormatFloat(metric.LatestPoint.Value, 'f', -1, 64), metric.LatestPoint.Day.String(), textformat.RenderSparkline(values, slices.Min(values))
				if humanReadable {
					value = report.FormatMetricValue(metric.LatestPoint.Value)
				}
			}
			owners := textformat.JoinTruncated(metric.Owners, 0, func(s catalog.Summary) string { return report.FormatNameWithStatus(&s) })
			return []string{string(metric.ID), metric.Name, value, day, sparkline, string(metric.HealthSummary.OverallHealth), owners, metric.Definition}
		},
	}
}
