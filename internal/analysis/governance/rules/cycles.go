package rules

import (
	"slices"

	"riffle/internal/textformat"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/graphalgo"
)

// checkCycles flags lineage cycles. It ignores the edges by which a table is updated incrementally from itself: a
// read_delta edge, and a job that reads what it writes.
func (p *checkPass) checkCycles() {
	if !p.isEnabled(ruleCycle) || p.graph.Downstream.Values.Len() == 0 {
		return
	}
	p.checkedCounts[ruleCycle] = p.graph.Downstream.Values.Len()
	jobs, nodes := p.graph.FindKindRange(model.KindJob), p.findCycleCandidates()
	var arcs []model.Arc
	for from, n := range nodes {
		for _, next := range p.graph.Downstream.Row(n) {
			to, isCandidate := slices.BinarySearch(nodes, next)
			if isCandidate && p.graph.ListOpsBetween(n, next)&^model.OpUnspecified != model.OpReadDelta && (!jobs.Contains(next) || jobs.Contains(n) || p.graph.ListOpsBetween(next, n) == 0) {
				arcs = append(arcs, model.Arc{From: uint32(from), To: uint32(to)})
			}
		}
	}
	p.addCycleFindings(ruleCycle, nodes, arcs, "node")
}

// findCycleCandidates repeatedly removes the nodes without inputs, then those without outputs, and returns the rest in index
// order. The result is usually small and contains every cycle.
func (p *checkPass) findCycleCandidates() []model.NodeIndex {
	remainingDegree := make([]int32, p.graph.Len())
	nodes := make([]model.NodeIndex, p.graph.Len())
	for n := range nodes {
		nodes[n], remainingDegree[n] = model.NodeIndex(n), int32(p.graph.Upstream.RowLen(uint32(n)))
	}
	trimLeaves := func(adjacency *flatdata.Rows[model.NodeIndex]) {
		removable := slices.DeleteFunc(slices.Clone(nodes), func(n model.NodeIndex) bool { return remainingDegree[n] > 0 })
		for i := 0; i < len(removable); i++ {
			for _, n := range adjacency.Row(removable[i]) {
				remainingDegree[n]--
				if remainingDegree[n] == 0 {
					removable = append(removable, n)
				}
			}
		}
		nodes = slices.DeleteFunc(nodes, func(n model.NodeIndex) bool { return remainingDegree[n] <= 0 })
	}
	trimLeaves(&p.graph.Downstream)
	for _, n := range nodes { // every successor of a remaining node also remains
		remainingDegree[n] = int32(p.graph.Downstream.RowLen(n))
	}
	trimLeaves(&p.graph.Upstream)
	return nodes
}

// addCycleFindings records a finding for every node of each cycle, so that a cycle that grows is not hidden by the baseline.
// The ends of arcs are indexes into nodes.
func (p *checkPass) addCycleFindings(rule ruleID, nodes []model.NodeIndex, arcs []model.Arc, noun string) {
	const maxTracedSize = 50 // in a larger component only the first node gets a path, to avoid quadratic time
	graph := graphalgo.NewDigraph(len(nodes), arcs)
	components := graph.FindStrongComponents()
	for component := range uint32(components.Len()) {
		members := components.Members.Row(component)
		if len(members) == 1 {
			continue
		}
		for i, v := range members {
			if i > 0 && len(members) > maxTracedSize {
				p.addFinding(rule, nodes[v], "is in a cycle of %s with %s", textformat.FormatQuantity(len(members), noun), p.graph.Names.At(nodes[members[0]]))
				continue
			}
			p.addFinding(rule, nodes[v], "is in a cycle of %s", textformat.FormatQuantity(len(members), noun)).attachPath(p.graph, findShortestCycle(graph, components, nodes, v))
		}
	}
}

// findShortestCycle returns the shortest path from start back to itself. The start vertex must lie on a cycle.
func findShortestCycle(graph *graphalgo.Digraph, components *graphalgo.StrongComponents, nodes []model.NodeIndex, start uint32) *Path {
	paths := map[uint32]*Path{start: newPath(nodes[start])}
	for queue := []uint32{start}; ; queue = queue[1:] {
		for _, v := range graph.Successors.Row(queue[0]) {
			if components.ComponentOf[v] != components.ComponentOf[start] || v != start && paths[v] != nil {
				continue
			}
			paths[v], queue = &Path{Flow{Node: nodes[v]}, paths[queue[0]]}, append(queue, v)
			if v == start {
				return paths[v]
			}
		}
	}
}
