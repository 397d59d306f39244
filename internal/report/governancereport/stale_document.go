package governancereport

import (
	"math"

	"riffle/internal/analysis/governance"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// NewStaleDocument returns the JSON document of stale with a row for each listed node. total is the row count before any
// limit.
func NewStaleDocument(c *catalog.Catalog, stale *governance.StaleReport, listed []governance.StaleNode, total int) report.StreamedList {
	return report.NewStreamedList(newStaleTotals(stale, total), "results", listed, func(node governance.StaleNode) StaleRow { return NewStaleRow(c, node) })
}

// NewUnknownUsageDocument is like NewStaleDocument, for the nodes whose usage is unknown.
func NewUnknownUsageDocument(c *catalog.Catalog, stale *governance.StaleReport, listed []governance.UnknownUsage, total int) report.StreamedList {
	return report.NewStreamedList(newStaleTotals(stale, total), "results", listed, func(node governance.UnknownUsage) unknownUsageRow { return newUnknownUsageRow(c, node) })
}

// unknownReasonRow counts the nodes whose usage is unknown for one reason.
type unknownReasonRow struct {
	Reason      governance.UnknownReason `json:"reason"`
	Description string                   `json:"words"`
	NodeCount   int                      `json:"count"`
}

func listUnknownReasons(stale *governance.StaleReport) []unknownReasonRow {
	return sliceutil.Map(stale.UnknownGroups, func(group governance.UnknownUsageGroup) unknownReasonRow {
		return unknownReasonRow{group.Reason, DescribeUnknownReason(group.Reason, stale.ThresholdDays()), len(group.Nodes)}
	})
}

// StaleRow is the JSON row of a stale node.
type StaleRow struct {
	catalog.Summary
	Chain       int32             `json:"chain"`
	Step        int32             `json:"step"`
	IsInCycle   bool              `json:"cycle,omitempty"`
	LastUsed    model.Day         `json:"last_used,omitempty"`
	Bytes       *float64          `json:"bytes,omitempty"`
	MonthlyCost *float64          `json:"monthly_cost,omitempty"`
	Owners      []catalog.Summary `json:"owners"`
}

// Describe returns sentences on why the node can be deleted, and whom to contact.
func (r StaleRow) Describe() string {
	text := "Never seen in use, and feeds nothing that is."
	if r.LastUsed != model.UndatedDay {
		text = "Last used on " + r.LastUsed.String() + ", and feeds nothing in use."
	} else if r.Kind == model.KindJob {
		text = "Builds nothing in use. Pause it before you delete its outputs."
	}
	return text + " " + describeOwnerContact(r.Owners)
}

// NewStaleRow returns the row for node.
func NewStaleRow(c *catalog.Catalog, node governance.StaleNode) StaleRow {
	row := StaleRow{Summary: c.BuildSummary(node.Node), Chain: node.ChainNumber, Step: node.DeletionStep, IsInCycle: node.IsInCycle, LastUsed: node.LastUsed, Owners: ownership.ListContacts(c, node.Node)}
	if node.HasSize {
		row.Bytes, row.MonthlyCost = new(node.Bytes), new(roundCost(node.MonthlyCost))
	}
	return row
}

func roundCost(cost float64) float64 { return math.Round(cost*1e6) / 1e6 }

// staleTotals holds the fields of a stale document other than its rows.
type staleTotals struct {
	WindowDays     int                    `json:"days"`
	UsageDays      int                    `json:"usage_days"`
	ChainCount     int                    `json:"chains"`
	Bytes          float64                `json:"bytes"`
	MonthlyCost    float64                `json:"monthly_cost"`
	InUseCount     int                    `json:"in_use"`
	UnknownCount   int                    `json:"unknown"`
	UnknownReasons []unknownReasonRow     `json:"unknown_reasons"`
	UsageSpans     []governance.UsageSpan `json:"usage"`
	Caveats        []string               `json:"caveats"`
	Total          int                    `json:"total"`
}

// newStaleTotals summarizes stale. total is the number of rows in the list before any limit.
func newStaleTotals(stale *governance.StaleReport, total int) staleTotals {
	return staleTotals{
		WindowDays: stale.ThresholdDays(), UsageDays: stale.FindMaxUsageDays(), ChainCount: len(stale.Chains),
		Bytes: stale.SumBytes(), MonthlyCost: roundCost(stale.ComputeMonthlyCost(stale.SumBytes())),
		InUseCount: stale.InUseCount, UnknownCount: stale.CountUnknownNodes(), UnknownReasons: listUnknownReasons(stale),
		UsageSpans: stale.UsageSpans, Caveats: listStaleCaveats(stale), Total: total,
	}
}

// unknownUsageRow is the JSON row of a node whose usage is unknown.
type unknownUsageRow struct {
	catalog.Summary
	Reason governance.UnknownReason `json:"reason"`
}

// newUnknownUsageRow returns the row for node.
func newUnknownUsageRow(c *catalog.Catalog, node governance.UnknownUsage) unknownUsageRow {
	return unknownUsageRow{c.BuildSummary(node.Node), node.Group.Reason}
}
