package governance

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/graphalgo"
	"riffle/model/parallel"
)

// FindStaleNodes classifies every node as in use, stale or unknown, in time linear in the size of the graph and its usage
// records.
func FindStaleNodes(c *catalog.Catalog, settings StaleSettings) *StaleReport {
	s := &staleAnalyzer{usageClassifier: newUsageClassifier(c, settings), statuses: make([]usageStatus, c.Len()), unreadInfos: make([]UnreadInfo, c.Len())}
	s.forEachNode(func(n model.NodeIndex, _ *model.Node) {
		s.statuses[n] = statusNotApplicable
		if s.canBeStale(n) {
			s.unreadInfos[n], s.statuses[n] = s.classifyUsage(n)
		}
	})
	s.propagateUpstream(statusInUse, func(status usageStatus) bool { return status == statusInUse })
	s.findImplicitInputs()
	if len(s.implicitInputs) > 0 {
		s.propagateUpstream(statusInUse, func(status usageStatus) bool { return status == statusInUse })
	}
	s.forEachNode(func(n model.NodeIndex, scratch *model.Node) {
		if s.statuses[n] == statusUnread {
			s.statuses[n] = s.verifyUnread(n, scratch, &s.unreadInfos[n])
		}
	})
	for _, jobs := range s.implicitInputs {
		for _, job := range jobs {
			if s.statuses[job] == statusNoOutputs {
				s.statuses[job] = statusUnread
			}
		}
	}
	s.propagateUpstream(statusFeedsUnknown, func(status usageStatus) bool { return status > statusInUse && status != statusNotApplicable })
	stale := s.buildReport()
	stale.Nodes, stale.Chains = s.orderForDeletion()
	stale.UsageSpans = s.listUsageSpans()
	return stale
}

// staleAnalyzer holds the usage status of every node while FindStaleNodes runs. Its slices are indexed by node.
type staleAnalyzer struct {
	*usageClassifier
	statuses       []usageStatus
	unreadInfos    []UnreadInfo
	implicitInputs map[model.NodeIndex][]model.NodeIndex // dependencies of a node that have no lineage edge
}

func (s *staleAnalyzer) forEachNode(visit func(n model.NodeIndex, scratch *model.Node)) {
	parallel.MapChunks(s.graph.Len(), func(lo, hi uint32) struct{} {
		var scratch model.Node
		for n := lo; n < hi; n++ {
			visit(n, &scratch)
		}
		return struct{}{}
	})
}

// findImplicitInputs fills s.implicitInputs: a workbook is an input of its parts, and a job that appears only as an edge's via
// is an input of that edge's target.
func (s *staleAnalyzer) findImplicitInputs() {
	s.implicitInputs = map[model.NodeIndex][]model.NodeIndex{}
	var unusedJobs []model.NodeIndex
	jobs := s.graph.FindKindRange(model.KindJob)
	for job := jobs.Start; jobs.Contains(job); job++ {
		if s.statuses[job] != statusInUse {
			unusedJobs = append(unusedJobs, job)
		}
	}
	addDependents := func(from model.NodeIndex, dependents []model.NodeIndex) {
		for _, to := range dependents {
			if s.graph.ListOpsBetween(from, to) == 0 {
				s.implicitInputs[to] = append(s.implicitInputs[to], from)
			}
		}
	}
	for job, outputs := range s.graph.FindJobOutputs(unusedJobs) {
		addDependents(job, outputs)
	}
	for workbook := s.workbooks.Start; s.workbooks.Contains(workbook); workbook++ {
		addDependents(workbook, s.listDependents(workbook))
	}
}

func (s *staleAnalyzer) listInputs(n model.NodeIndex) []model.NodeIndex {
	if implicit := s.implicitInputs[n]; implicit != nil {
		return slices.Concat(s.graph.Upstream.Row(n), implicit)
	}
	return s.graph.Upstream.Row(n)
}

// propagateUpstream assigns status to the nodes upstream of each node whose status satisfies isSource. Nodes that are in use or
// already satisfy isSource keep their status.
func (s *staleAnalyzer) propagateUpstream(status usageStatus, isSource func(usageStatus) bool) {
	var stack []model.NodeIndex
	for n, v := range s.statuses {
		if isSource(v) {
			stack = append(stack, model.NodeIndex(n))
		}
	}
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, input := range s.listInputs(n) {
			if v := s.statuses[input]; v != statusInUse && !isSource(v) {
				s.statuses[input], stack = status, append(stack, input)
			}
		}
	}
}

func (s *staleAnalyzer) buildReport() *StaleReport {
	stale := &StaleReport{StaleSettings: s.StaleSettings, UnknownGroups: []UnknownUsageGroup{}}
	var unknown [statusNotApplicable][]model.NodeIndex
	flags := s.graph.Flags.All()
	for _, n := range s.graph.NodesByRank.All() {
		switch status := s.statuses[n]; status {
		case statusUnread, statusNotApplicable:
			continue
		case statusInUse:
			stale.InUseCount++
		default:
			unknown[status] = append(unknown[status], n)
		}
		if flags[n].HasAny(model.FlagUnresolved) {
			stale.UnresolvedCount++
		}
	}
	for status, nodes := range unknown {
		if len(nodes) > 0 {
			stale.UnknownGroups = append(stale.UnknownGroups, UnknownUsageGroup{reasonByStatus[status], nodes})
		}
	}
	return stale
}

// orderForDeletion returns the stale nodes, each after all of its readers (which are stale too), and the chains that they form.
func (s *staleAnalyzer) orderForDeletion() ([]StaleNode, []StaleChain) {
	var nodes []model.NodeIndex
	vertexOf := make([]uint32, len(s.statuses))
	for n, v := range s.statuses {
		if v == statusUnread {
			vertexOf[n], nodes = uint32(len(nodes)), append(nodes, model.NodeIndex(n))
		}
	}
	var arcs []model.Arc
	for reader, n := range nodes {
		for _, input := range s.listInputs(n) {
			if s.statuses[input] == statusUnread {
				arcs = append(arcs, model.Arc{From: uint32(reader), To: vertexOf[input]})
			}
		}
	}
	graph := graphalgo.NewDigraph(len(nodes), arcs)
	components := graph.FindStrongComponents()
	levels := components.ComputeLevels(func(uint32) bool { return true })
	weakComponents := graph.FindWeakComponents()
	chainBytes, chainOrder := make([]float64, weakComponents.Len()), make([]uint32, weakComponents.Len())
	for i := range chainOrder {
		chainOrder[i] = uint32(i)
		for _, v := range weakComponents.Row(uint32(i)) {
			chainBytes[i] += s.unreadInfos[nodes[v]].Bytes
		}
	}
	slices.SortFunc(chainOrder, func(a, b uint32) int { return cmp.Or(cmp.Compare(chainBytes[b], chainBytes[a]), cmp.Compare(a, b)) })

	staleNodes, chains := make([]StaleNode, 0, len(nodes)), make([]StaleChain, len(chainOrder))
	var keyed []flatdata.KeyedIndex
	for i, weakComponent := range chainOrder {
		keyed = keyed[:0]
		for _, v := range weakComponents.Row(weakComponent) {
			keyed = append(keyed, flatdata.KeyedIndex{Key: uint64(levels[components.ComponentOf[v]])<<32 | uint64(components.Members.Row(components.ComponentOf[v])[0]), Index: v})
		}
		flatdata.SortByKey(keyed)
		for _, k := range keyed {
			n := nodes[k.Index]
			staleNodes = append(staleNodes, StaleNode{s.unreadInfos[n], n, int32(i + 1), int32(k.Key>>32) + 1, components.Members.RowLen(components.ComponentOf[k.Index]) > 1})
		}
		chains[i] = StaleChain{staleNodes[len(staleNodes)-len(keyed):], chainBytes[weakComponent]}
	}
	return staleNodes, chains
}

var reasonByStatus = [statusNotApplicable]UnknownReason{
	statusUncovered: ReasonUncovered, statusTooFewDays: ReasonTooFewDays, statusUndated: ReasonUndated,
	statusRecentlyCreated: ReasonRecentlyCreated, statusNoOutputs: ReasonNoOutputs, statusFeedsUnknown: ReasonFeedsUnknown,
}
