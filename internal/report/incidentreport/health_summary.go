package incidentreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"riffle/internal/analysis/incident"
	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// HealthSummaryRow is a node's health summary with the reason for it.
type HealthSummaryRow struct {
	OverallHealth incident.OverallHealth `json:"verdict"`
	Status        model.Status           `json:"status,omitempty"` // failed, warn or ok; empty if unknown
	Reason        string                 `json:"reason"`
	Cause         *catalog.Summary       `json:"cause,omitempty"` // the upstream node with the most severe failure, if that determines OverallHealth
}

// NewHealthSummaryRow assesses n and describes the result.
func NewHealthSummaryRow(c *catalog.Catalog, n model.NodeIndex) HealthSummaryRow {
	healthSummary := incident.SummarizeHealth(c, n)
	row, checkedNodes := HealthSummaryRow{OverallHealth: healthSummary.OverallHealth, Status: healthSummary.Status}, textformat.FormatQuantity(healthSummary.CheckedCount, "node")
	switch {
	case healthSummary.Cause != nil:
		cause := NewCauseRow(c, *healthSummary.Cause)
		row.Reason = cause.Reason
		if cause.Node != n {
			row.Reason, row.Cause = cause.Name+": "+cause.Reason, &cause.Summary
		}
	case healthSummary.OverallHealth == incident.OverallUnknown:
		row.Reason = "no run, test or freshness is known, here or upstream"
	case healthSummary.OverallHealth == incident.OverallPartlyChecked:
		row.Reason = fmt.Sprintf("no known failure; %s checked, %s with no health information", checkedNodes, textformat.FormatCount(healthSummary.UncheckedCount))
	default:
		row.Reason = "no failure in " + checkedNodes + " checked"
	}
	return row
}

// DescribeFailure describes the most severe failure in the runs, tests and freshness of n itself, or returns "".
func DescribeFailure(c *catalog.Catalog, n model.NodeIndex) string {
	health := catalog.ClassifyHealth(c.Graph.Flags.At(n))
	if health == "" {
		return ""
	}
	node := c.Graph.Node(n)
	switch details := node.DetailsOrZero(); health {
	case catalog.HealthFailed:
		if len(details.Runs) == 0 || details.Runs[0].Status != model.StatusFailed {
			return "its last run failed"
		}
		return appendMessage("its run"+formatOptionalTime(" of ", details.Runs[0].LatestTime())+" failed", details.Runs[0].Message)
	case catalog.HealthTestsFailing:
		failedTests := slices.DeleteFunc(details.Tests, func(t model.DataTest) bool { return t.Status != model.StatusFailed })
		names := sliceutil.Map(failedTests, func(t model.DataTest) string {
			if t.Column != "" && !strings.Contains(t.Name, t.Column) {
				return cmp.Or(t.Name, t.ID) + " on " + t.Column
			}
			return cmp.Or(t.Name, t.ID)
		})
		return appendMessage(textformat.FormatQuantity(len(failedTests), "test")+" failed", strings.Join(names, ", "))
	default:
		text := "past its declared freshness" + formatOptionalTime(", last written ", node.UpdatedAt)
		return appendMessage(text, details.Freshness.Message)
	}
}

// formatOptionalTime returns prefix followed by t, or "" if t is zero.
func formatOptionalTime(prefix string, t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return prefix + textformat.FormatTimestamp(t)
}

// appendMessage appends the first line of message, if it has one, to text.
func appendMessage(text, message string) string {
	if firstLine, _, _ := strings.Cut(strings.TrimSpace(message), "\n"); firstLine != "" {
		return text + ": " + strings.TrimSpace(firstLine)
	}
	return text
}
