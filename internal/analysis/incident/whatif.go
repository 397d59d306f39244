package incident

import (
	"cmp"
	"slices"
	"sort"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/graphalgo"
)

// InputLoss is how much of its input a node or column would lose.
type InputLoss string

// The losses, most severe first. Their values sort in the same order.
const (
	LossAll     InputLoss = "all"     // every known input is dropped or itself loses all inputs
	LossSome    InputLoss = "some"    // another input remains, or the dropped column is only used to filter or join
	LossUnknown InputLoss = "unknown" // column lineage is missing along the path
)

// WhatIfAnalysis lists the effects of dropping or changing some nodes or columns.
type WhatIfAnalysis struct {
	DroppedRefs     []catalog.Ref
	Effects         []DropEffect // by loss, then nearest first, then by rank
	UnresolvedCount int          // other nodes with unresolved inputs, which may also read the dropped refs
	traversal       *catalog.Traversal
}

// DropEffect is a node or column downstream of a drop, and what it would lose.
type DropEffect struct {
	catalog.LineageStep
	Loss       InputLoss
	visitIndex int
}

// AnalyzeWhatIf classifies each node or column downstream of dropped by its InputLoss.
func AnalyzeWhatIf(c *catalog.Catalog, dropped []catalog.Ref) *WhatIfAnalysis {
	w := catalog.NewTraverser(c, model.Downstream, dropped)
	whatIf := &WhatIfAnalysis{DroppedRefs: dropped, traversal: w.Traverse(0)}
	losses := classifyLosses(w, whatIf.traversal)
	steps := make([]catalog.LineageStep, len(losses))
	listed, roots, lostNodes := model.NewNodeSet(c.Len()), model.NewNodeSet(c.Len()), model.NewNodeSet(c.Len())
	for i := range steps {
		steps[i] = whatIf.traversal.StepAt(i)
		if i < whatIf.traversal.RootCount {
			roots.Add(steps[i].Node)
		}
		if !catalog.IsColumn(steps[i].Ref) && losses[i] == LossAll {
			lostNodes.Add(steps[i].Node)
		}
	}
	catalog.NormalizeColumnNames(c, steps)
	for i, step := range steps {
		switch isFirstVisit := listed.Add(step.Node); {
		case i < whatIf.traversal.RootCount:
		case catalog.IsColumn(step.Ref) && lostNodes.Has(step.Node): // the entire node is already listed
		case !catalog.IsColumn(step.Ref) && (roots.Has(step.Node) || step.IsUnknown && !isFirstVisit): // a more certain effect on the node is listed
		default:
			whatIf.Effects = append(whatIf.Effects, DropEffect{step, losses[i], i})
		}
	}
	slices.SortFunc(whatIf.Effects, func(a, b DropEffect) int {
		return cmp.Or(cmp.Compare(a.Loss, b.Loss), a.Depth-b.Depth, cmp.Compare(c.Graph.RankOrdinals.At(a.Node), c.Graph.RankOrdinals.At(b.Node)), cmp.Compare(a.Column, b.Column))
	})
	whatIf.UnresolvedCount = len(slices.DeleteFunc(c.ListFlagged(model.FlagUnresolved), listed.Has))
	return whatIf
}

// classifyLosses returns the InputLoss of each visit of t. A ref loses only some inputs if data from outside t can reach it without
// passing through a root. Propagating from outside ensures that a cycle does not count as its own supply.
func classifyLosses(w *catalog.Traverser, t *catalog.Traversal) []InputLoss {
	var certainRefs sliceutil.ItemInterner[catalog.Ref] // t visits these first, so their numbers equal their visit indexes
	losses := make([]InputLoss, len(t.Visits))
	for i := range losses {
		switch step := t.StepAt(i); step.Uncertainty() {
		case catalog.UncertaintyNone:
			losses[i] = LossAll
			certainRefs.Intern(step.Normalize())
		case catalog.UncertaintyIndirect:
			losses[i] = LossSome
		default:
			losses[i] = LossUnknown
		}
	}
	var arcs []model.Arc
	var externallySupplied []uint32
	upstreamTraverser := catalog.NewTraverser(w.Catalog, model.Upstream, nil)
	for v := uint32(t.RootCount); int(v) < len(certainRefs.Items); v++ {
		for _, input := range listRemainingInputs(upstreamTraverser, certainRefs.Items[v], t, &certainRefs) {
			from, isAffected := certainRefs.Index[input.Normalize()]
			if !isAffected {
				from, isAffected = certainRefs.Index[catalog.Ref{Node: input.Node}]
			}
			if isAffected {
				arcs = append(arcs, model.Arc{From: from, To: v})
			} else {
				externallySupplied = append(externallySupplied, v)
			}
		}
	}
	for v, distance := range graphalgo.ComputeDistances(&graphalgo.NewDigraph(len(certainRefs.Items), arcs).Successors, externallySupplied...) {
		if distance != model.NoNode {
			losses[v] = LossSome
		}
	}
	return losses
}

// listRemainingInputs returns the certain inputs of to that can still deliver data. It omits pass-through jobs, which have no data
// of their own, and inputs all of whose via jobs are dropped.
func listRemainingInputs(w *catalog.Traverser, to catalog.Ref, t *catalog.Traversal, certainRefs *sliceutil.ItemInterner[catalog.Ref]) []catalog.Ref {
	isDropped := func(jobEdge model.JobEdge) bool {
		v, known := certainRefs.Index[catalog.Ref{Node: jobEdge.Job}]
		return known && int(v) < t.RootCount
	}
	var inputs []catalog.Ref
	viaJobs := w.Graph.FindViaJobs(to.Node)
	for _, step := range w.ListNextSteps(to) {
		if step.Uncertainty() != catalog.UncertaintyNone || catalog.IsPassThroughJob(w.Catalog, step.Node, viaJobs) {
			continue
		}
		if len(viaJobs) == 0 || len(slices.DeleteFunc(w.Graph.AppendJobEdges(nil, step.Node, to.Node), isDropped)) > 0 {
			inputs = append(inputs, step.Ref)
		}
	}
	return inputs
}

// BuildPathTo returns the steps from a dropped ref to effect.
func (w *WhatIfAnalysis) BuildPathTo(effect DropEffect) []catalog.LineageStep {
	return w.traversal.BuildPathTo(effect.visitIndex)
}

// FilterEffectsByLoss returns the effects whose Loss is loss.
func (w *WhatIfAnalysis) FilterEffectsByLoss(loss InputLoss) []DropEffect {
	from := sort.Search(len(w.Effects), func(i int) bool { return w.Effects[i].Loss >= loss })
	return w.Effects[from:sort.Search(len(w.Effects), func(i int) bool { return w.Effects[i].Loss > loss })]
}
