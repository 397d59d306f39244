package incident

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/graphalgo"
)

// RerunPlan orders some root nodes and everything downstream into stages, which the output calls waves.
// Each stage depends only on earlier stages.
type RerunPlan struct {
	Roots  []model.NodeIndex
	Stages [][]RerunEntry      // in each, the most consumed first
	Cycles [][]model.NodeIndex // each lies in one stage
}

// RerunEntry is one node of a RerunPlan.
type RerunEntry struct {
	Node              model.NodeIndex
	CycleNumber       int             // 1-based index into RerunPlan.Cycles; zero if in no cycle
	DeletesFrom       model.NodeIndex // a table that it only deletes from, or NoNode
	IsInsertSkipped   bool            // that table's insert is not in the plan
	IsAddedForRewrite bool            // not downstream of a root, but needed to pair a delete with an insert
}

// rerunPlanner collects the nodes to rerun and their ordering constraints. A vertex number is an index into nodes.
type rerunPlanner struct {
	*catalog.Traverser
	nodes           sliceutil.ItemInterner[model.NodeIndex]
	downstreamCount int // the nodes from this index on were added by addRewriteWriters
	rewrites        []*tableRewrite
}

// PlanReruns returns the plan for rerunning refs and everything downstream. A column ref stands for its entire node.
func PlanReruns(c *catalog.Catalog, refs []catalog.Ref) *RerunPlan {
	p := &rerunPlanner{Traverser: catalog.NewTraverser(c, model.Downstream, sliceutil.Map(refs, func(r catalog.Ref) catalog.Ref { return catalog.Ref{Node: r.Node} }))}
	t, plan := p.Traverse(0), new(RerunPlan)
	for _, visit := range t.Visits {
		p.nodes.Intern(visit.Node)
	}
	plan.Roots, p.downstreamCount = slices.Clone(p.nodes.Items[:t.RootCount]), len(t.Visits)
	p.addRewriteWriters()

	components, nodeCount := p.findComponents(), len(p.nodes.Items)
	isNode := func(v uint32) bool { return int(v) < nodeCount }
	levels, reruns := components.ComputeLevels(isNode), p.buildReruns()
	for component := range uint32(components.Len()) {
		members := slices.DeleteFunc(slices.Clone(components.Members.Row(component)), func(v uint32) bool { return !isNode(v) })
		if len(members) > 1 {
			cycle := sliceutil.Map(members, func(v uint32) model.NodeIndex { return p.nodes.Items[v] })
			c.Graph.SortByRank(cycle)
			plan.Cycles = append(plan.Cycles, cycle)
		}
		for _, v := range members {
			for len(plan.Stages) <= levels[component] {
				plan.Stages = append(plan.Stages, nil)
			}
			if len(members) > 1 {
				reruns[v].CycleNumber = len(plan.Cycles)
			}
			plan.Stages[levels[component]] = append(plan.Stages[levels[component]], reruns[v])
		}
	}
	for _, stage := range plan.Stages {
		slices.SortFunc(stage, p.compareReruns)
	}
	return plan
}

// compareReruns orders a stage by descending view count. A delete that shares a cycle, and so a stage, with its insert
// sorts first.
func (p *rerunPlanner) compareReruns(a, b RerunEntry) int {
	if isCyclicDelete := a.CycleNumber > 0 && a.DeletesFrom != model.NoNode; isCyclicDelete != (b.CycleNumber > 0 && b.DeletesFrom != model.NoNode) {
		if isCyclicDelete {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(p.Graph.ViewCounts.At(b.Node), p.Graph.ViewCounts.At(a.Node)), cmp.Compare(p.Graph.RankOrdinals.At(a.Node), p.Graph.RankOrdinals.At(b.Node)))
}

func (p *rerunPlanner) buildReruns() []RerunEntry {
	reruns := make([]RerunEntry, len(p.nodes.Items))
	for v, n := range p.nodes.Items {
		reruns[v] = RerunEntry{Node: n, DeletesFrom: model.NoNode, IsAddedForRewrite: v >= p.downstreamCount}
	}
	for _, r := range p.rewrites {
		for _, v := range p.findPlannedWriters(r, model.OpDelete) {
			reruns[v].DeletesFrom, reruns[v].IsInsertSkipped = r.table, !r.isInsertPlanned && slices.ContainsFunc(r.ops, func(op model.Op) bool { return op != model.OpDelete })
		}
	}
	return reruns
}

// findComponents returns the strongly connected components of the plan's dependency graph. Vertices beyond p.nodes are the
// barriers of buildRewriteArcs.
func (p *rerunPlanner) findComponents() *graphalgo.StrongComponents {
	vertexCount, arcs := p.buildRewriteArcs()
	var optionalArcs []model.Arc
	hasJobs := slices.ContainsFunc(p.nodes.Items, p.Graph.FindKindRange(model.KindJob).Contains)
	var jobEdges []model.JobEdge
	for v, n := range p.nodes.Items {
		for _, next := range p.ListNextNodes(n) {
			to, isPlanned := p.nodes.Index[next]
			if !isPlanned {
				continue
			} else if p.Graph.ListOpsBetween(n, next) == model.OpReadDelta {
				optionalArcs = append(optionalArcs, model.Arc{From: uint32(v), To: to})
				continue
			}
			arcs = append(arcs, model.Arc{From: uint32(v), To: to})
			if !hasJobs || !p.Graph.MayHaveViaJobs(next) {
				continue
			}
			jobEdges = p.Graph.AppendJobEdges(jobEdges[:0], n, next)
			for _, jobEdge := range jobEdges {
				if job, isPlanned := p.nodes.Index[jobEdge.Job]; isPlanned && jobEdge.Op != model.OpReadDelta {
					arcs, optionalArcs = append(arcs, model.Arc{From: job, To: to}), append(optionalArcs, model.Arc{From: uint32(v), To: job})
				}
			}
		}
	}
	// A node follows what it reads as a delta, and a via job follows the sources of its edges, unless that would create a
	// cycle: the node may have written those inputs itself.
	return findComponentsWithOptionalArcs(vertexCount, arcs, optionalArcs)
}

// findComponentsWithOptionalArcs returns the strongly connected components of arcs, ordered also by those optionalArcs that lie on
// no cycle.
func findComponentsWithOptionalArcs(vertexCount int, arcs, optionalArcs []model.Arc) *graphalgo.StrongComponents {
	components := graphalgo.NewDigraph(vertexCount, slices.Concat(arcs, optionalArcs)).FindStrongComponents()
	acyclicArcs := slices.DeleteFunc(slices.Clone(optionalArcs), func(arc model.Arc) bool { return components.ComponentOf[arc.From] == components.ComponentOf[arc.To] })
	if len(acyclicArcs) == len(optionalArcs) {
		return components
	}
	return graphalgo.NewDigraph(vertexCount, append(arcs, acyclicArcs...)).FindStrongComponents()
}

// Len returns the number of nodes to rerun.
func (p *RerunPlan) Len() (count int) {
	for _, stage := range p.Stages {
		count += len(stage)
	}
	return count
}

// ListWriterJobs returns the jobs that write a node.
func ListWriterJobs(c *catalog.Catalog, n model.NodeIndex) []model.NodeIndex {
	jobs := c.Graph.FindKindRange(model.KindJob)
	if jobs.Contains(n) || jobs.Len() == 0 {
		return nil
	}
	writers := slices.DeleteFunc(slices.Concat(c.Graph.Upstream.Row(n), c.Graph.FindViaJobs(n)), func(input model.NodeIndex) bool { return !jobs.Contains(input) })
	slices.Sort(writers)
	return slices.Compact(writers)
}
