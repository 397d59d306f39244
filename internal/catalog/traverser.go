package catalog

import (
	"slices"

	"riffle/model"
)

// Traverser traverses lineage from a list of roots, at node or column level.
type Traverser struct {
	*Catalog
	direction     model.Direction
	roots         []Ref
	jobOutputs    map[model.NodeIndex][]model.NodeIndex // the outputs of root jobs that appear only in edges' Via
	neighborCache map[model.NodeIndex][]NeighborEdges   // cached, so that a wide table's edges are not read once per column
}

// NewTraverser returns a Traverser from roots in direction d.
func NewTraverser(c *Catalog, d model.Direction, roots []Ref) *Traverser {
	w := &Traverser{Catalog: c, direction: d, roots: roots, neighborCache: map[model.NodeIndex][]NeighborEdges{}}
	if d == model.Downstream {
		w.jobOutputs = c.Graph.FindJobOutputs(slices.DeleteFunc(ExtractNodes(roots), func(n model.NodeIndex) bool {
			return c.Kind(n) != model.KindJob || c.Graph.Downstream.RowLen(n) > 0
		}))
	}
	return w
}

// ListNextNodes returns the neighbors of n. The caller must not modify the result.
func (tr *Traverser) ListNextNodes(n model.NodeIndex) []model.NodeIndex {
	if row := tr.Graph.Adjacency(tr.direction).Row(n); len(row) > 0 || len(tr.jobOutputs) == 0 {
		return row
	}
	return tr.jobOutputs[n]
}

// ListNextSteps returns the refs adjacent to from. The result may contain duplicates.
func (tr *Traverser) ListNextSteps(from Ref) []LineageStep {
	if from.Column == "" {
		nodes := slices.Clone(tr.ListNextNodes(from.Node))
		tr.Graph.SortByRank(nodes)
		return NewDirectSteps(nodes)
	}
	if tr.neighborCache[from.Node] == nil {
		tr.neighborCache[from.Node] = ReadNeighborEdges(tr.Catalog, from.Node, tr.direction)
	}
	return FollowColumn(from, tr.neighborCache[from.Node], tr.direction)
}

// NewDirectSteps returns a step of depth 1 for each of nodes.
func NewDirectSteps(nodes []model.NodeIndex) []LineageStep {
	steps := make([]LineageStep, len(nodes))
	for i, n := range nodes {
		steps[i] = LineageStep{Node: n, Depth: 1}
	}
	return steps
}

// Traversal is the spanning forest of a traversal: every visited ref with its parent, roots first.
type Traversal struct {
	Visits    []TraversalVisit
	Columns   []string // parallel to Visits; nil in a node-level traversal
	RootCount int
	HasMore   bool // there are refs beyond the maximum depth
}

// TraversalVisit is a LineageStep without its column. It has no pointers, because a traversal from a hub has hundreds of thousands of
// visits.
type TraversalVisit struct {
	Node                  model.NodeIndex
	ParentIndex, Depth    int32 // the parent is an index into Traversal.Visits, or -1 for a root
	IsIndirect, IsUnknown bool
}

// StepAt returns visit i as a LineageStep.
func (t *Traversal) StepAt(i int) LineageStep {
	visit := t.Visits[i]
	step := LineageStep{Ref{Node: visit.Node}, int(visit.Depth), visit.IsIndirect, visit.IsUnknown}
	if t.Columns != nil {
		step.Column = t.Columns[i]
	}
	return step
}

// BuildPathTo returns the steps from a root to visit i.
func (t *Traversal) BuildPathTo(i int) []LineageStep {
	var path []LineageStep
	for ; i >= 0; i = int(t.Visits[i].ParentIndex) {
		path = append(path, t.StepAt(i))
	}
	slices.Reverse(path)
	return path
}

// ListStepsWithoutRoots returns the steps other than the roots. It omits a node-level step that returns to a root's node.
func (t *Traversal) ListStepsWithoutRoots() []LineageStep {
	isRoot := map[model.NodeIndex]bool{}
	for _, root := range t.Visits[:t.RootCount] {
		isRoot[root.Node] = true
	}
	steps := make([]LineageStep, 0, len(t.Visits)-t.RootCount)
	for i := t.RootCount; i < len(t.Visits); i++ {
		if step := t.StepAt(i); step.Column != "" || !isRoot[step.Node] {
			steps = append(steps, step)
		}
	}
	return steps
}

// Traverse runs a breadth-first traversal to maxDepth, or without a limit if maxDepth is zero.
func (tr *Traverser) Traverse(maxDepth int) *Traversal {
	if slices.ContainsFunc(tr.roots, IsColumn) {
		return tr.traverseColumns(maxDepth)
	}
	var visits []TraversalVisit
	visited, hasMore := model.NewNodeSet(tr.Len()), false
	for _, root := range tr.roots {
		if visited.Add(root.Node) {
			visits = append(visits, TraversalVisit{Node: root.Node, ParentIndex: -1})
		}
	}
	rootCount := len(visits)
	for i := 0; i < len(visits) && !hasMore; i++ {
		for _, next := range tr.ListNextNodes(visits[i].Node) {
			if visited.Has(next) {
				continue
			}
			if maxDepth > 0 && int(visits[i].Depth) == maxDepth {
				hasMore = true
				break
			}
			visited.Add(next)
			visits = append(visits, TraversalVisit{Node: next, ParentIndex: int32(i), Depth: visits[i].Depth + 1})
		}
	}
	return &Traversal{Visits: visits, RootCount: rootCount, HasMore: hasMore}
}

// queuedStep is a queued step, with the index of the visit that it follows.
type queuedStep struct {
	LineageStep
	parent int32
}

// stepQueue holds the queued steps, indexed by uncertainty and then by depth.
type stepQueue [UncertaintyUnknown + 1][][]queuedStep

func (q *stepQueue) push(step LineageStep, parent int32) {
	byDepth := &q[step.Uncertainty()]
	for len(*byDepth) <= step.Depth {
		*byDepth = append(*byDepth, nil)
	}
	(*byDepth)[step.Depth] = append((*byDepth)[step.Depth], queuedStep{step, parent})
}

// traverseColumns traverses column lineage in three passes: along edges that carry values, then from columns that filter or
// join, then from edges that lack column lineage. Each ref is therefore visited once, by its least uncertain path.
func (tr *Traverser) traverseColumns(maxDepth int) *Traversal {
	type visitState struct{ index, minDepth int }
	var queue stepQueue
	var beyondMaxDepth []Ref
	t, states := &Traversal{Columns: []string{}}, map[Ref]visitState{}
	visitStep := func(queued queuedStep) {
		state, seen := states[queued.Normalize()]
		switch {
		case seen && (state.minDepth <= queued.Depth || maxDepth == 0): // a shorter path matters only if maxDepth is set
			return
		case maxDepth > 0 && queued.Depth > maxDepth:
			beyondMaxDepth = append(beyondMaxDepth, queued.Normalize())
			return
		case !seen:
			state.index, t.Columns = len(t.Visits), append(t.Columns, queued.Column)
			t.Visits = append(t.Visits, TraversalVisit{queued.Node, queued.parent, int32(queued.Depth), queued.IsIndirect, queued.IsUnknown})
		}
		states[queued.Normalize()] = visitState{state.index, queued.Depth}
		for _, next := range tr.ListNextSteps(queued.Ref) {
			queue.push(LineageStep{next.Ref, queued.Depth + 1, queued.IsIndirect || next.IsIndirect, queued.IsUnknown || next.IsUnknown}, int32(state.index))
		}
	}
	for _, root := range tr.roots {
		visitStep(queuedStep{LineageStep{Ref: root}, -1})
	}
	t.RootCount = len(t.Visits)
	for uncertainty := range queue {
		for depth := 1; depth < len(queue[uncertainty]); depth++ {
			for _, queued := range queue[uncertainty][depth] {
				visitStep(queued)
			}
		}
	}
	isRoot := map[model.NodeIndex]bool{}
	for _, root := range tr.roots {
		isRoot[root.Node] = true
	}
	t.HasMore = slices.ContainsFunc(beyondMaxDepth, func(ref Ref) bool { _, seen := states[ref]; return !seen && (IsColumn(ref) || !isRoot[ref.Node]) })
	return t
}
