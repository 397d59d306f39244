package lineagetree

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
)

// traversalVisit is a ref at its shortest distance from the root, with the index of its predecessor.
type traversalVisit struct {
	catalog.LineageStep
	parentIndex int
}

// traverse returns every ref that is reachable from the root, in breadth-first order.
func (t *Tree) traverse() []traversalVisit {
	visited, visits := t.newRefSet(), []traversalVisit{{LineageStep: t.Root.LineageStep}}
	visited.add(t.Root.Ref)
	for i := 0; i < len(visits); i++ {
		for _, step := range t.catalog.ListSteps(visits[i].Ref, t.Direction) {
			if visited.add(step.Ref) {
				visits = append(visits, traversalVisit{step, i})
			}
		}
	}
	return visits
}

// ListKinds returns the kinds of all nodes below the root, including collapsed ones, in display order.
func (t *Tree) ListKinds() []model.Kind {
	var kinds []model.Kind
	for _, v := range t.visits()[1:] {
		if kind := t.catalog.Kind(v.Node); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	slices.SortStableFunc(kinds, func(a, b model.Kind) int { return catalog.GetKindSortKey(a) - catalog.GetKindSortKey(b) })
	return kinds
}

// Filter returns an expanded tree of the shortest paths to every ref for which matches is true, at any depth, and the
// number of such refs.
func (t *Tree) Filter(matches func(catalog.Ref) bool) (*Tree, int) {
	visits, matchCount := t.visits(), 0
	isMatch, childIndexes := make([]bool, len(visits)), map[int][]int{}
	for i := len(visits) - 1; i > 0; i-- {
		isMatch[i] = matches(visits[i].Ref)
		if isMatch[i] {
			matchCount++
		}
		if isMatch[i] || childIndexes[i] != nil {
			childIndexes[visits[i].parentIndex] = append(childIndexes[visits[i].parentIndex], i)
		}
	}
	filtered := t.CloneCollapsed()
	type queueEntry struct {
		branch *Branch
		index  int
	}
	for queue := []queueEntry{{filtered.Root, 0}}; len(queue) > 0; queue = queue[1:] {
		b, children := queue[0].branch, childIndexes[queue[0].index]
		b.IsMatch, b.IsExpanded = isMatch[queue[0].index], len(children) > 0
		if !b.IsExpanded && b.Parent != nil {
			continue // a matching leaf can be expanded later, like any branch
		}
		slices.Reverse(children)
		steps := make([]catalog.LineageStep, len(children))
		for i, child := range children {
			steps[i] = visits[child].LineageStep
		}
		b.setChildren(steps)
		for i, child := range children {
			queue = append(queue, queueEntry{&b.children[i], child})
		}
	}
	return filtered, matchCount
}
