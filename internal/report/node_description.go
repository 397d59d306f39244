package report

import (
	"fmt"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/model"
)

// ListBadges returns the health and status labels to show beside a node's name.
func ListBadges(summary *catalog.Summary) []string {
	var badges []string
	if summary.Health != "" {
		badges = append(badges, string(summary.Health))
	}
	for _, badge := range []struct {
		flag  model.Flags
		label string
	}{
		{model.FlagCertified, "certified"}, {model.FlagDeprecated, "deprecated"}, {model.FlagCompanyMetric, "company-wide"},
		{model.FlagDeactivated, "former employee"}, {model.FlagNonHuman, "not a person"}, {model.FlagPlaceholder, "only mentioned"},
	} {
		if summary.Flags.HasAny(badge.flag) {
			badges = append(badges, badge.label)
		}
	}
	return badges
}

// FormatNameWithStatus returns a node's name, followed by "(former)" for a former employee.
func FormatNameWithStatus(summary *catalog.Summary) string {
	if summary.Flags.HasAny(model.FlagDeactivated) {
		return summary.Name + " (former)"
	}
	return summary.Name
}

// DescribeUncertainty returns "filters or joins" for an indirect step, "unknown" for one without column lineage, and
// otherwise "".
func DescribeUncertainty(step catalog.LineageStep) string {
	return [...]string{"", "filters or joins", "unknown"}[step.Uncertainty()]
}

// DescribeUsage summarizes the usage of a resource: "412 views by 63 people in 28 days".
func DescribeUsage(usage catalog.Usage) string {
	switch {
	case !usage.IsKnown && usage.ViewCount == 0:
		return "unknown: no source counts its use"
	case usage.ViewCount == 0:
		return fmt.Sprintf("no views in %d days", model.UsageWindowDays)
	}
	text := textformat.FormatQuantity(usage.ViewCount, "view")
	if usage.PersonCount > 0 {
		text += " by " + textformat.FormatQuantity(usage.PersonCount, "person")
	}
	if !usage.IsKnown {
		return text + " through riffle's queries; no source counts its other use"
	} else if usage.DailyViews == nil {
		return text + " in all"
	}
	return fmt.Sprintf("%s in %d days", text, model.UsageWindowDays)
}

// DescribeRankPosition describes a node's rank among its kind: "top 1%, number 12 of 200,000 tables".
func DescribeRankPosition(position catalog.RankPosition, kind model.Kind) string {
	if position.TotalCount == 0 {
		return "none: a lake is not ranked"
	}
	text := fmt.Sprintf("number %s of %s", textformat.FormatCount(position.Position), textformat.FormatQuantity(position.TotalCount, kind.DisplayName()))
	if position.TopPercent <= 50 {
		return fmt.Sprintf("top %d%%, %s", position.TopPercent, text)
	}
	return text
}

// DescribeRowUncertainty is DescribeUncertainty for the step that reached row.
func DescribeRowUncertainty(row *catalog.LineageRow) string {
	return DescribeUncertainty(catalog.LineageStep{IsIndirect: row.IsIndirect, IsUnknown: row.IsUnknown})
}
