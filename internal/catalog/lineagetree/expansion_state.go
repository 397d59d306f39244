package lineagetree

import (
	"riffle/internal/catalog"
	"riffle/model"
)

// ExpansionState records which branches of a tree are expanded, and which is selected. It identifies nodes by ID, so it can be
// applied to a tree of a later catalog.
type ExpansionState struct {
	branches      []branchState // in breadth-first order, starting with the root
	selectedIndex int
}

type branchState struct {
	id          model.ID
	column      string
	parentIndex int
	isExpanded  bool
}

// SaveExpansion records the expanded branches, and the visible branch selected.
func (t *Tree) SaveExpansion(selected *Branch) *ExpansionState {
	state := &ExpansionState{branches: []branchState{{isExpanded: t.Root.IsExpanded}}}
	branches := []*Branch{t.Root}
	for index := 0; index < len(branches); index++ {
		b := branches[index]
		if b == selected {
			state.selectedIndex = index
		}
		for i := 0; b.IsExpanded && i < len(b.children); i++ {
			if child := &b.children[i]; child.IsExpanded || child == selected {
				branches = append(branches, child)
				state.branches = append(state.branches, branchState{t.catalog.Graph.ID(child.Node), child.Column, index, child.IsExpanded})
			}
		}
	}
	return state
}

// RestoreExpansion expands and collapses branches as state records. It returns the selected branch, or its nearest ancestor
// that still exists.
func (t *Tree) RestoreExpansion(state *ExpansionState) *Branch {
	branches := make([]*Branch, len(state.branches))
	branches[0] = t.Root
	next, indexByRef := 1, map[catalog.Ref]int{}
	for index, saved := range state.branches {
		for ; next < len(state.branches) && state.branches[next].parentIndex == index; next++ {
			if n, found := t.catalog.Graph.Find(state.branches[next].id); found {
				indexByRef[catalog.Ref{Node: n, Column: state.branches[next].column}] = next
			}
		}
		if b := branches[index]; b != nil && saved.isExpanded {
			t.Expand(b)
			for i := range b.children {
				b.children[i].IsExpanded = false
				if child, found := indexByRef[b.children[i].Ref]; found {
					branches[child] = &b.children[i]
				}
			}
		}
		if len(indexByRef) > 0 {
			indexByRef = map[catalog.Ref]int{} // clear takes time proportional to the map's largest size
		}
	}
	index := state.selectedIndex
	for branches[index] == nil {
		index = state.branches[index].parentIndex
	}
	return branches[index]
}
