// Package lineagetree is the model of an expandable, filterable tree view of one ref's lineage. It does no rendering.
package lineagetree

import (
	"slices"
	"sync"

	"riffle/internal/catalog"
	"riffle/model"
)

// Tree is the lineage of one ref in one direction. A branch's children are loaded when it is first expanded.
type Tree struct {
	Direction model.Direction
	Root      *Branch
	catalog   *catalog.Catalog
	visits    func() []traversalVisit // computed once, on first use
}

// Branch is one position in a Tree. A ref that several paths reach has a branch for each.
type Branch struct {
	catalog.LineageStep
	Parent      *Branch
	IsLastChild bool // it is its parent's last child
	IsExpanded  bool
	IsCycle     bool // an ancestor has the same ref, so it cannot be expanded
	IsDuplicate bool // another visible branch has the same ref
	IsMatch     bool // it matched the Filter call that built the tree

	children []Branch // nil until first expanded
}

// New returns the collapsed tree of root in direction d.
func New(c *catalog.Catalog, root catalog.Ref, d model.Direction) *Tree {
	t := &Tree{Direction: d, Root: &Branch{Ref: root, IsLastChild: true}, catalog: c}
	t.visits = sync.OnceValue(t.traverse)
	return t
}

// CloneCollapsed returns a collapsed tree with the same root. Like Kinds and Filter, it is safe to call while another goroutine
// expands and collapses t.
func (t *Tree) CloneCollapsed() *Tree {
	return &Tree{Direction: t.Direction, Root: &Branch{LineageStep: t.Root.LineageStep, IsLastChild: true}, catalog: t.catalog, visits: t.visits}
}

// CountChildren returns the number of children that b has when it is expanded. On a lake it includes those that are not loaded.
func (t *Tree) CountChildren(b *Branch) int {
	switch {
	case b.IsCycle:
		return 0
	case b.children == nil && b.Column == "", t.catalog.IsPartial():
		return t.catalog.Degree(b.Node, t.Direction)
	}
	t.loadChildren(b)
	return len(b.children)
}

func (t *Tree) loadChildren(b *Branch) {
	if b.children == nil {
		b.setChildren(t.catalog.ListSteps(b.Ref, t.Direction))
	}
}

func (b *Branch) setChildren(steps []catalog.LineageStep) {
	b.children = make([]Branch, len(steps))
	for i, s := range steps {
		b.children[i] = Branch{Ref: s.Ref, Depth: b.Depth + 1, IsIndirect: b.IsIndirect || s.IsIndirect, IsUnknown: b.IsUnknown || s.IsUnknown, Parent: b, IsLastChild: i == len(steps)-1}
	}
}

// Expand shows the children of b.
func (t *Tree) Expand(b *Branch) {
	if !b.IsCycle {
		t.loadChildren(b)
		b.IsExpanded = len(b.children) > 0 || !t.catalog.Backend.HasAllNeighbors(b.Node, t.Direction)
	}
}

// ExpandToDepth expands the tree to depth, or completely if depth is zero, and collapses the deeper branches. Each ref is
// expanded only at its shallowest branch, so the tree is no larger than the graph.
func (t *Tree) ExpandToDepth(depth int) {
	seen := t.newRefSet()
	for queue := []*Branch{t.Root}; len(queue) > 0; queue = queue[1:] {
		b := queue[0]
		b.IsExpanded = false
		if seen.add(b.Ref) && (depth == 0 || b.Depth < depth) {
			t.Expand(b)
			for i := range b.children {
				queue = append(queue, &b.children[i])
			}
		}
	}
}

// ListVisibleBranches returns the visible branches in display order, and updates their IsCycle and IsDuplicate.
func (t *Tree) ListVisibleBranches() []*Branch {
	var rows, path []*Branch
	onPath, visible := t.newRefSet(), t.newRefSet()
	for stack := []*Branch{t.Root}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack, rows = stack[:len(stack)-1], append(rows, b)
		for ; len(path) > b.Depth; path = path[:len(path)-1] {
			onPath.remove(path[len(path)-1].Ref)
		}
		b.IsCycle = onPath.contains(b.Ref)
		if b.IsCycle || !b.IsExpanded {
			b.IsExpanded = false
			continue
		}
		b.IsDuplicate = !visible.add(b.Ref)
		onPath.add(b.Ref)
		path = append(path, b)
		for i := range slices.Backward(b.children) {
			stack = append(stack, &b.children[i])
		}
	}
	for _, b := range rows {
		if !b.IsExpanded {
			b.IsDuplicate = !visible.add(b.Ref) && !b.IsCycle
		}
	}
	return rows
}

// RevealBranch expands the path to the counterpart of other, which is a branch of a tree with the same root, and returns that
// counterpart.
func (t *Tree) RevealBranch(other *Branch) *Branch { return t.followPath(other, t.Expand) }

// FindNearestVisible returns the visible counterpart of other, or of its nearest ancestor that has one. other is a branch of a
// tree with the same root.
func (t *Tree) FindNearestVisible(other *Branch) *Branch {
	return t.followPath(other, func(*Branch) {})
}

// followPath descends along the path of other as far as branches are expanded, and calls visit before it leaves each.
func (t *Tree) followPath(other *Branch, onVisit func(*Branch)) *Branch {
	path := make([]*Branch, other.Depth)
	for b := other; b.Parent != nil; b = b.Parent {
		path[b.Depth-1] = b
	}
	current := t.Root
	for _, step := range path {
		onVisit(current)
		i := slices.IndexFunc(current.children, func(child Branch) bool { return child.Ref == step.Ref })
		if i < 0 || !current.IsExpanded {
			break
		}
		current = &current.children[i]
	}
	return current
}
