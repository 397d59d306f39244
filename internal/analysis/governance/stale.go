package governance

import "riffle/model"

// StaleReport lists the stale nodes: those that nobody has used for the configured number of days, and that feed nothing
// in use.
type StaleReport struct {
	StaleSettings
	Nodes           []StaleNode  // chain by chain, in a safe deletion order
	Chains          []StaleChain // largest first
	InUseCount      int
	UnknownGroups   []UnknownUsageGroup // by reason
	UsageSpans      []UsageSpan
	UnresolvedCount int // non-stale nodes with unresolved inputs, which may read any of Nodes
}

// StaleNode is one stale node.
type StaleNode struct {
	UnreadInfo
	Node         model.NodeIndex
	ChainNumber  int32 // 1-based index into StaleReport.Chains
	DeletionStep int32 // starts at 1; every reader has a lower step or is in the same cycle
	IsInCycle    bool
}

// StaleChain is a set of stale nodes that are connected by lineage.
type StaleChain struct {
	Nodes      []StaleNode
	TotalBytes float64
}

// UnknownUsageGroup holds the nodes whose usage is unknown for one reason.
type UnknownUsageGroup struct {
	Reason UnknownReason
	Nodes  []model.NodeIndex
}

// UnknownReason says why a node's use is unknown. Its values appear in JSON.
type UnknownReason string

// The reasons.
const (
	ReasonUncovered       UnknownReason = "uncovered"
	ReasonTooFewDays      UnknownReason = "too-few-days"
	ReasonUndated         UnknownReason = "undated"
	ReasonRecentlyCreated UnknownReason = "too-young"
	ReasonNoOutputs       UnknownReason = "builds-nothing"
	ReasonFeedsUnknown    UnknownReason = "feeds-unknown"
)

// UsageSpan is the most recent contiguous range of days for which one source has usage data.
type UsageSpan struct {
	Source     string       `json:"source"`
	Kinds      []model.Kind `json:"kinds"`
	FirstDay   model.Day    `json:"first,omitempty"`
	LastDay    model.Day    `json:"last,omitempty"`
	DayCount   int          `json:"days"` // zero for undated totals
	IsAfterGap bool         `json:"after_break,omitempty"`
}

// FindMaxUsageDays returns the length in days of the longest usage span.
func (s *StaleReport) FindMaxUsageDays() (days int) {
	for _, span := range s.UsageSpans {
		days = max(days, span.DayCount)
	}
	return days
}

// CountUnknownNodes returns how many nodes may or may not be in use.
func (s *StaleReport) CountUnknownNodes() (count int) {
	for _, group := range s.UnknownGroups {
		count += len(group.Nodes)
	}
	return count
}

// SumBytes returns the total size of the stale nodes whose size is known.
func (s *StaleReport) SumBytes() (bytes float64) {
	for _, chain := range s.Chains {
		bytes += chain.TotalBytes
	}
	return bytes
}

// UnknownUsage is a node whose use is unknown.
type UnknownUsage struct {
	Node  model.NodeIndex
	Group *UnknownUsageGroup
}

// ListUnknownUsage lists the nodes whose use is unknown, by reason and then by rank.
func (s *StaleReport) ListUnknownUsage() []UnknownUsage {
	entries := make([]UnknownUsage, 0, s.CountUnknownNodes())
	for i := range s.UnknownGroups {
		for _, n := range s.UnknownGroups[i].Nodes {
			entries = append(entries, UnknownUsage{n, &s.UnknownGroups[i]})
		}
	}
	return entries
}
