package governance

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

// UnreadInfo holds the last use, size and storage cost of an unread node.
type UnreadInfo struct {
	LastUsed    model.Day // Undated if no use was recorded
	Bytes       float64
	MonthlyCost float64
	HasSize     bool // whether Bytes and MonthlyCost are known
}

// CheckUnread reports whether n is certainly stale: neither it nor anything downstream was used within
// settings.ThresholdDays. It stops at the first node that is in use or whose usage is unknown.
func CheckUnread(c *catalog.Catalog, n model.NodeIndex, settings StaleSettings) (UnreadInfo, bool) {
	classifier := newUsageClassifier(c, settings)
	var node model.Node
	var info UnreadInfo
	if !classifier.canBeStale(n) {
		return info, false
	}
	visited := map[model.NodeIndex]bool{n: true}
	for queue := []model.NodeIndex{n}; len(queue) > 0; queue = queue[1:] {
		currentInfo, status := classifier.classifyUsage(queue[0])
		if status == statusUnread {
			status = classifier.verifyUnread(queue[0], &node, &currentInfo)
		}
		if status != statusUnread {
			return UnreadInfo{}, false
		}
		if queue[0] == n {
			info = currentInfo
		}
		for _, next := range classifier.listDependents(queue[0]) {
			if !visited[next] {
				visited[next], queue = true, append(queue, next)
			}
		}
	}
	return info, true
}

// usageStatus classifies one node by its usage. The values between statusInUse and statusNotApplicable are reasons why usage
// is unknown.
type usageStatus uint8

const (
	statusUnread usageStatus = iota
	statusInUse
	statusUncovered
	statusTooFewDays
	statusUndated
	statusRecentlyCreated
	statusNoOutputs
	statusFeedsUnknown
	statusNotApplicable // the node is of a kind that cannot be stale
)

// usageClassifier classifies nodes by the last ThresholdDays days of each source's usage data.
type usageClassifier struct {
	graph *model.Graph
	StaleSettings
	workbooks model.KindRange
}

func newUsageClassifier(c *catalog.Catalog, settings StaleSettings) *usageClassifier {
	return &usageClassifier{c.Graph, settings, c.Graph.FindKindRange(model.KindWorkbook)}
}

// canBeStale returns false for users, groups and containers that have no lineage.
func (c *usageClassifier) canBeStale(n model.NodeIndex) bool {
	switch c.graph.FindRangeOfNode(n).Kind {
	case model.KindUser, model.KindGroup, model.KindSchema, model.KindProduct, model.KindWorkflow:
		return c.graph.Upstream.RowLen(n)+c.graph.Downstream.RowLen(n) > 0
	}
	return true
}

// listDependents returns the nodes that directly depend on n: its readers and, for a workbook, its parts.
func (c *usageClassifier) listDependents(n model.NodeIndex) []model.NodeIndex {
	if c.workbooks.Contains(n) {
		return append(c.graph.FilterLinks(c.graph.InLinks.Row(n), model.RelPartOf), c.graph.Downstream.Row(n)...)
	}
	return c.graph.Downstream.Row(n)
}

// classifyUsage classifies n by its usage records, from any consumer and for any column. Use of a workbook counts as use of
// its parts.
func (c *usageClassifier) classifyUsage(n model.NodeIndex) (info UnreadInfo, status usageStatus) {
	info.LastUsed, status = c.classifyDirectUsage(n)
	if status == statusInUse || c.workbooks.Len() == 0 {
		return info, status
	}
	for _, link := range c.graph.OutLinks.Row(n) {
		if c.workbooks.Contains(link.Node) && c.graph.Rels[link.Rel] == model.RelPartOf {
			if _, workbookStatus := c.classifyDirectUsage(link.Node); workbookStatus != statusUnread && status != statusInUse {
				status = workbookStatus
			}
		}
	}
	return info, status
}

func (c *usageClassifier) classifyDirectUsage(n model.NodeIndex) (lastUsed model.Day, status usageStatus) {
	for _, m := range c.graph.Members.Row(n) {
		source, cutoffDay := c.graph.Sources[m.SourceIndex], c.graph.UsageWindows[m.SourceIndex].LastDay-model.Day(c.ThresholdDays())
		if source.IsPageViewLog() {
			continue
		}
		for _, row := range source.Usage.Row(m.LocalID) {
			switch {
			case row.Count == 0:
			case row.Day == model.UndatedDay:
				status = statusUndated
			case row.Day > cutoffDay:
				return row.Day, statusInUse
			default:
				lastUsed = max(lastUsed, row.Day)
			}
		}
	}
	return lastUsed, status
}

// verifyUnread checks whether the absence of usage proves that n is unread, and sets the size and cost in info. It decodes n
// into node, which is a scratch buffer.
func (c *usageClassifier) verifyUnread(n model.NodeIndex, node *model.Node, info *UnreadInfo) usageStatus {
	kind := c.graph.FindRangeOfNode(n)
	if kind.Kind == model.KindJob || kind.Kind == model.KindWorkflow {
		if slices.ContainsFunc(c.graph.Downstream.Row(n), func(output model.NodeIndex) bool { return !kind.Contains(output) }) {
			return statusUnread
		}
		return statusNoOutputs
	}
	c.graph.ReadNodeInto(n, node)
	if bytes, known := node.Props.ParseNumber(model.PropBytes); known && bytes >= 0 {
		info.Bytes, info.MonthlyCost, info.HasSize = bytes, c.ComputeMonthlyCost(bytes), true
	}
	status := c.checkCoverage(kind.Kind, node.Location, node)
	for _, m := range c.graph.Members.Row(n) {
		if m.IsReplica && status == statusUnread {
			var replica model.Node
			source := c.graph.Sources[m.SourceIndex]
			location, _ := source.ID(m.LocalID).SplitLocation()
			source.ForEachIdentity(m.LocalID, &replica, func() { location = replica.Location.WithDefaults(location) })
			status = c.checkCoverage(kind.Kind, location, node)
		}
	}
	return status
}

// checkCoverage returns statusUnread if some source has usage data for kind and location over the entire threshold period, and
// node existed throughout it. Otherwise it returns the reason why usage is unknown.
func (c *usageClassifier) checkCoverage(kind model.Kind, location model.Location, node *model.Node) usageStatus {
	status, location := statusUncovered, location.Normalize()
	for _, coverage := range c.graph.Coverage {
		switch window := c.graph.UsageWindows[coverage.Source]; {
		case !coverage.Covers(kind, location):
		case window.LastDay == model.UndatedDay:
			if status == statusUncovered {
				status = statusUndated
			}
		case window.DayCount() < c.ThresholdDays():
			if status != statusRecentlyCreated {
				status = statusTooFewDays
			}
		case !node.CreatedAt.IsZero() && model.DayOf(node.CreatedAt) > window.LastDay-model.Day(c.ThresholdDays()-1):
			status = statusRecentlyCreated
		default:
			return statusUnread
		}
	}
	return status
}

func (c *usageClassifier) listUsageSpans() []UsageSpan {
	kinds := make([][]model.Kind, len(c.graph.Sources))
	for _, coverage := range c.graph.Coverage {
		if !slices.Contains(kinds[coverage.Source], coverage.Kind) {
			kinds[coverage.Source] = append(kinds[coverage.Source], coverage.Kind)
		}
	}
	spans := []UsageSpan{}
	for i, window := range c.graph.UsageWindows {
		if kinds[i] != nil {
			spans = append(spans, UsageSpan{c.graph.Sources[i].Name, kinds[i], max(window.FirstDay, window.ResumeDay), window.LastDay, window.DayCount(), window.ResumeDay != model.UndatedDay})
		}
	}
	return spans
}
