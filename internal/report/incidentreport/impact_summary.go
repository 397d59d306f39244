package incidentreport

import (
	"cmp"
	"fmt"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// FormatImpactSummaryLine summarizes an impact: "212 tables, 9 dashboards and 2 company metrics; 148 people in 11 teams".
func FormatImpactSummaryLine(impact *incident.Impact) string {
	return DescribeAffectedNodes(impact.ComputeTotals()) + "; " + DescribeAffectedPeople(impact.ComputeTotals())
}

// DescribeAffectedNodes counts the affected nodes by kind: "212 tables, 9 dashboards and 2 company metrics".
func DescribeAffectedNodes(totals incident.ImpactTotals) string {
	parts := sliceutil.Map(totals.KindCounts, func(kind catalog.KindCount) string {
		return textformat.FormatQuantity(kind.Count, kind.Kind.DisplayName())
	})
	if totals.CompanyMetricCount > 0 {
		parts = append(parts, textformat.FormatQuantity(totals.CompanyMetricCount, "company metric"))
	}
	return cmp.Or(textformat.JoinWithAnd(parts), "nothing known downstream")
}

// DescribeAffectedPeople counts the affected people: "148 people in 11 teams".
func DescribeAffectedPeople(totals incident.ImpactTotals) string {
	consumers := textformat.FormatQuantity(totals.ConsumerCount, "person")
	switch {
	case !totals.HasUsageData:
		return "no usage data, so people are unknown and the order is by rank"
	case totals.ConsumerCount == 0:
		return fmt.Sprintf("no known person in %d days", model.UsageWindowDays)
	case totals.TeamCount == 0:
		return consumers
	}
	return consumers + " in " + textformat.FormatQuantity(totals.TeamCount, "team")
}

// ListImpactCaveats returns one sentence for each result that impact could not determine.
func ListImpactCaveats(impact *incident.Impact) []string {
	var caveats []string
	if impact.HasMore {
		caveats = append(caveats, "More lies beyond this depth.")
	}
	if impact.UnknownLineageCount > 0 {
		caveats = append(caveats, fmt.Sprintf("Column lineage is missing on the way to %s, marked unknown and counted.", textformat.FormatQuantity(impact.UnknownLineageCount, "node")))
	}
	if impact.HasUsageData && impact.UnknownUsageCount > 0 {
		caveats = append(caveats, fmt.Sprintf("No source counts the use of %s, so more people may be hurt.", textformat.FormatQuantity(impact.UnknownUsageCount, "node")))
	}
	return caveats
}

// DescribeAffectedUncertainty is report.DescribeUncertainty for the step that reached node.
func DescribeAffectedUncertainty(node incident.AffectedNode) string {
	return report.DescribeUncertainty(catalog.LineageStep{IsIndirect: node.IsIndirect, IsUnknown: node.IsUnknown})
}
