package governancereport

import (
	"fmt"
	"strings"

	"riffle/internal/analysis/governance"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// DescribeUnknownReason returns a clause for reason that can follow "because" or "unknown:".
func DescribeUnknownReason(reason governance.UnknownReason, dayCount int) string {
	days := textformat.FormatQuantity(dayCount, "day")
	switch reason {
	case governance.ReasonUncovered:
		return "no source counts the use of their kind and place"
	case governance.ReasonTooFewDays:
		return "their usage spans fewer than " + days
	case governance.ReasonUndated:
		return "their usage is a total, which cannot say when"
	case governance.ReasonRecentlyCreated:
		return "they were made within the " + days
	case governance.ReasonNoOutputs:
		return "they are jobs with no known output"
	}
	return "they feed something whose use is unknown"
}

// describeUsageSpan describes how much usage data a source has: "40 days, to 2027-01-01".
func describeUsageSpan(span governance.UsageSpan) string {
	if span.DayCount == 0 {
		return "undated totals"
	} else if span.IsAfterGap {
		return fmt.Sprintf("%s since a break, to %s", textformat.FormatQuantity(span.DayCount, "day"), span.LastDay)
	}
	return fmt.Sprintf("%s, to %s", textformat.FormatQuantity(span.DayCount, "day"), span.LastDay)
}

// FormatStaleSummaryLine summarizes stale in one line.
func FormatStaleSummaryLine(stale *governance.StaleReport) string {
	days := textformat.FormatQuantity(stale.ThresholdDays(), "day")
	if len(stale.Nodes) == 0 {
		return "nothing is known to have gone unread for " + days
	}
	text := fmt.Sprintf("%s in %s unread for %s", textformat.FormatQuantity(len(stale.Nodes), "node"), textformat.FormatQuantity(len(stale.Chains), "chain"), days)
	if size := FormatSizeAndCost(stale.StaleSettings, stale.SumBytes()); size != "" {
		text += ": " + size
	}
	return text
}

// DescribeUsageSources returns a sentence on how many days of usage data each source has.
func DescribeUsageSources(stale *governance.StaleReport) string {
	const maxSources = 4
	if len(stale.UsageSpans) == 0 {
		return "No source has usage."
	}
	parts := sliceutil.Map(sliceutil.Head(stale.UsageSpans, maxSources), func(span governance.UsageSpan) string { return span.Source + " has " + describeUsageSpan(span) })
	if omittedCount := len(stale.UsageSpans) - maxSources; omittedCount > 0 {
		parts = append(parts, "and "+textformat.FormatQuantity(omittedCount, "more source"))
	}
	return "Usage: " + strings.Join(parts, "; ") + "."
}

// listStaleCaveats returns sentences on the nodes whose usage is unknown, followed by ListStaleRisks.
func listStaleCaveats(stale *governance.StaleReport) []string {
	caveats := []string{}
	if len(stale.UnknownGroups) > 0 {
		reasons := sliceutil.Map(listUnknownReasons(stale), func(row unknownReasonRow) string {
			return textformat.FormatCount(row.NodeCount) + " because " + row.Description
		})
		caveats = append(caveats, fmt.Sprintf("Unknown for %s: %s.", textformat.FormatQuantity(stale.CountUnknownNodes(), "node"), strings.Join(reasons, "; ")))
	}
	return append(caveats, ListStaleRisks(stale)...)
}

// ListStaleRisks returns sentences on why a node that is listed as stale may be in use.
func ListStaleRisks(stale *governance.StaleReport) []string {
	if stale.UnresolvedCount == 0 || len(stale.Nodes) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Not all inputs are known of %s that may be in use; any of these could be one.", textformat.FormatQuantity(stale.UnresolvedCount, "node"))}
}

// PrintStaleCaveats reports which usage data stale is based on, its caveats, and the flags that show more.
func PrintStaleCaveats(p *report.Printer, stale *governance.StaleReport, isUnknownListed bool) {
	caveats := append([]string{DescribeUsageSources(stale)}, listStaleCaveats(stale)...)
	if days := stale.FindMaxUsageDays(); days > 0 && days < stale.ThresholdDays() {
		caveats = append(caveats, fmt.Sprintf("--days %d limits the check to the days that have usage data.", days))
	} else if len(stale.UnknownGroups) > 0 && !isUnknownListed {
		caveats = append(caveats, "--unknown lists the nodes whose usage is unknown.")
	}
	if p.IsInteractive() && (len(stale.Nodes) > 0 || isUnknownListed) {
		fmt.Fprintln(p.Out)
	}
	p.PrintCaveats(caveats...)
}
