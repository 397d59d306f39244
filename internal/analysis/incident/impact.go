package incident

import (
	"math"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/flatdata"
)

// ImpactRequest holds the parameters of AnalyzeImpact.
type ImpactRequest struct {
	BrokenRefs []catalog.Ref
	Depth      int // zero for no limit
}

// Impact lists the nodes downstream of the broken refs, and the people affected.
type Impact struct {
	BrokenRefs    []catalog.Ref
	AffectedNodes []AffectedNode // most people first, then by rank; without the broken nodes
	HasMore       bool           // more nodes lie beyond ImpactRequest.Depth
	Audience

	KindCounts          []catalog.KindCount // without the company metrics
	CompanyMetricCount  int
	UnknownLineageCount int  // affected nodes reached only through missing column lineage
	UnknownUsageCount   int  // affected nodes, other than jobs, for which no source has usage data
	HasUsageData        bool // some source has usage data for an affected or broken node

	traversal   *catalog.Traversal
	columnSteps map[model.NodeIndex][]catalog.LineageStep
}

// AffectedNode is a node downstream of a broken ref. Its fields describe the most certain path to it, and among those
// the shortest.
type AffectedNode struct {
	Node                  model.NodeIndex
	Depth, PeopleCount    int32
	visitIndex            int32
	IsIndirect, IsUnknown bool // as in catalog.LineageStep
}

// AnalyzeImpact returns the complete impact of r.Broken. It decodes no node records, so that callers pay only for the
// rows that they display.
func AnalyzeImpact(c *catalog.Catalog, r ImpactRequest) *Impact {
	t := catalog.NewTraverser(c, model.Downstream, r.BrokenRefs).Traverse(r.Depth)
	impact := &Impact{BrokenRefs: r.BrokenRefs, HasMore: t.HasMore, traversal: t}
	// Reading the store's arrays in node order is several times faster than in traversal order.
	var broken []model.NodeIndex
	visited, byNode := model.NewNodeSet(c.Len()), make([]flatdata.KeyedIndex, 0, len(t.Visits))
	for i, visit := range t.Visits {
		if isFirstVisit := visited.Add(visit.Node); isFirstVisit && i < t.RootCount {
			broken = append(broken, visit.Node)
		} else if isFirstVisit {
			byNode = append(byNode, flatdata.KeyedIndex{Key: uint64(visit.Node), Index: uint32(i)})
		}
	}
	flatdata.SortByKey(byNode)

	builder := newAudienceBuilder(c)
	for _, n := range broken {
		builder.addResource(n)
		impact.HasUsageData = impact.HasUsageData || c.Graph.Flags.At(n).HasAny(model.FlagUsageKnown)
	}
	affected, order := make([]AffectedNode, len(byNode)), make([]flatdata.KeyedIndex, len(byNode))
	for i, keyed := range byNode {
		visit := t.Visits[keyed.Index]
		affected[i] = AffectedNode{visit.Node, visit.Depth, int32(builder.addResource(visit.Node)), int32(keyed.Index), visit.IsIndirect, visit.IsUnknown}
		order[i] = flatdata.KeyedIndex{Key: uint64(math.MaxInt32-affected[i].PeopleCount)<<32 | uint64(c.Graph.RankOrdinals.At(visit.Node)), Index: uint32(i)}
	}
	countAffectedNodes(c, impact, affected)
	flatdata.SortByKey(order)
	impact.AffectedNodes = make([]AffectedNode, len(affected))
	for i, keyed := range order {
		impact.AffectedNodes[i] = affected[keyed.Index]
	}
	impact.Audience = builder.buildAudience(broken, impact.AffectedNodes)
	if t.Columns != nil {
		impact.columnSteps = map[model.NodeIndex][]catalog.LineageStep{}
		for _, step := range slices.DeleteFunc(t.ListStepsWithoutRoots(), func(s catalog.LineageStep) bool { return s.Column == "" }) {
			impact.columnSteps[step.Node] = append(impact.columnSteps[step.Node], step)
		}
	}
	return impact
}

// countAffectedNodes sets the counts of impact. The affected nodes must be sorted by node index, which groups them by kind.
func countAffectedNodes(c *catalog.Catalog, impact *Impact, affected []AffectedNode) {
	var kind model.KindRange
	for _, node := range affected {
		flags := c.Graph.Flags.At(node.Node)
		if !kind.Contains(node.Node) {
			kind = c.Graph.FindRangeOfNode(node.Node)
			impact.KindCounts = append(impact.KindCounts, catalog.KindCount{Kind: kind.Kind})
		}
		if IsCompanyMetric(kind.Kind, flags) {
			impact.CompanyMetricCount++
		} else {
			impact.KindCounts[len(impact.KindCounts)-1].Count++
		}
		if node.IsUnknown {
			impact.UnknownLineageCount++
		}
		if flags.HasAny(model.FlagUsageKnown) {
			impact.HasUsageData = true
		} else if kind.Kind != model.KindJob {
			impact.UnknownUsageCount++
		}
	}
	impact.KindCounts = slices.DeleteFunc(impact.KindCounts, func(k catalog.KindCount) bool { return k.Count == 0 })
	slices.SortStableFunc(impact.KindCounts, func(a, b catalog.KindCount) int {
		return catalog.GetKindSortKey(a.Kind) - catalog.GetKindSortKey(b.Kind)
	})
}

// IsCompanyMetric reports whether a node with kind and flags is a metric that is marked as company-wide.
func IsCompanyMetric(kind model.Kind, flags model.Flags) bool {
	return kind == model.KindMetric && flags.HasAny(model.FlagCompanyMetric)
}

// ImpactTotals counts what an Impact lists.
type ImpactTotals struct {
	KindCounts               []catalog.KindCount // without the company metrics
	CompanyMetricCount       int
	NodeCount                int
	ConsumerCount, TeamCount int
	HasUsageData             bool // as in Impact
}

// ComputeTotals counts the affected nodes and people.
func (i *Impact) ComputeTotals() ImpactTotals {
	return ImpactTotals{i.KindCounts, i.CompanyMetricCount, len(i.AffectedNodes), len(i.Consumers), len(i.Teams), i.HasUsageData}
}

// BuildStep returns the last step of BuildPathTo.
func (i *Impact) BuildStep(node AffectedNode) catalog.LineageStep {
	return i.traversal.StepAt(int(node.visitIndex))
}

// ListColumns returns a step for each column of n that a broken column reaches.
func (i *Impact) ListColumns(n model.NodeIndex) []catalog.LineageStep {
	return slices.Clone(i.columnSteps[n])
}

// BuildPathTo returns the steps from a broken ref to node.
func (i *Impact) BuildPathTo(node AffectedNode) []catalog.LineageStep {
	return i.traversal.BuildPathTo(int(node.visitIndex))
}
