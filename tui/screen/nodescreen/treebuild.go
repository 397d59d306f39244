package nodescreen

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/lineagetree"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// treeState is what a treePane shows. An operation on a complete tree builds a new state in the background, so that the
// user can still browse the old one.
type treeState struct {
	unfilteredTree *lineagetree.Tree
	visibleTree    *lineagetree.Tree // unfiltered, or its filtered copy
	branches       []*lineagetree.Branch
	matchCount     int
}

// treeOutlines records which branches of a treeState were expanded, independently of its catalog.
type treeOutlines struct{ unfilteredOutline, filteredOutline *lineagetree.ExpansionState }

func newUnbuiltTree(c *catalog.Catalog, root catalog.Ref, d model.Direction) treeState {
	tree := lineagetree.New(c, root, d)
	return treeState{unfilteredTree: tree, visibleTree: tree}
}

func (s *treeState) isBuilt() bool { return s.branches != nil }

// applyFilter sets visible to the branches that match words and kind, including those under collapsed branches.
func (s *treeState) applyFilter(ctx context.Context, c *catalog.Catalog, words []string, kind model.Kind) {
	s.visibleTree = s.unfilteredTree
	if len(words) == 0 && kind == "" {
		return
	}
	s.visibleTree, s.matchCount = s.unfilteredTree.Filter(func(ref catalog.Ref) bool {
		nodeKind := c.Kind(ref.Node)
		return ctx.Err() == nil && (kind == "" || nodeKind == kind) && (len(words) == 0 || widget.ContainsAllWords(c.FormatRef(ref)+" kind:"+string(nodeKind), words))
	})
}

// rebuildTree runs work in the background on a copy of the pane's state, and then shows that copy. work must not modify
// the existing branches. The callback that it returns positions the cursor.
func (p *treePane) rebuildTree(activity string, work func(ctx context.Context, c *catalog.Catalog, next *treeState) (onBuilt func(previousSelection *lineagetree.Branch))) {
	next := p.treeState
	p.buildJobLabel = activity
	p.host.StartJobAndWait(&p.buildJob, func(ctx context.Context, c *catalog.Catalog) func() {
		onBuilt := work(ctx, c, &next)
		next.branches = next.visibleTree.ListVisibleBranches()
		return func() {
			previousSelection := p.selectedBranch()
			p.treeState, p.previousOutlines = next, nil
			onBuilt(previousSelection)
		}
	})
}

func (p *treePane) newCancelBindings() []keymap.Binding {
	if !p.buildJob.IsRunning() || p.filter.HasWords() || p.kind != "" { // with a filter, esc clears the filter instead
		return nil
	}
	return []keymap.Binding{{Keys: "esc", Help: "stop " + p.buildJobLabel, FooterText: "stop", Run: p.buildJob.Stop}}
}

// ensureBuilt builds the tree if it is new or its catalog has changed. Trees in the history therefore cost nothing
// until they are drawn again.
func (p *treePane) ensureBuilt() {
	if p.isBuilt() || p.buildJob.IsRunning() {
		return
	}
	previousOutlines, words, kind := p.previousOutlines, p.filter.Words, p.kind
	p.rebuildTree("opening", func(ctx context.Context, c *catalog.Catalog, next *treeState) func(*lineagetree.Branch) {
		next.unfilteredTree = next.unfilteredTree.CloneCollapsed()
		next.unfilteredTree.Expand(next.unfilteredTree.Root)
		if previousOutlines == nil {
			next.applyFilter(ctx, c, words, kind)
			return func(*lineagetree.Branch) {
				p.selectBranch(p.visibleTree.Root)
				p.list.MoveCursor(1)
			}
		}
		cursor := next.unfilteredTree.RestoreExpansion(previousOutlines().unfilteredOutline)
		next.applyFilter(ctx, c, words, kind)
		if next.visibleTree != next.unfilteredTree && previousOutlines().filteredOutline != nil {
			cursor = next.visibleTree.RestoreExpansion(previousOutlines().filteredOutline)
		}
		return func(*lineagetree.Branch) { p.selectBranch(cursor) }
	})
}

func (p *treePane) resetRoot(root catalog.Ref) {
	if p.isBuilt() {
		previous, cursor := p.treeState, p.selectedBranch()
		p.previousOutlines = screen.ReadBeforeClose(p.host, func() treeOutlines {
			if previous.visibleTree == previous.unfilteredTree {
				return treeOutlines{unfilteredOutline: previous.unfilteredTree.SaveExpansion(cursor)}
			}
			return treeOutlines{previous.unfilteredTree.SaveExpansion(cursor), previous.visibleTree.SaveExpansion(cursor)}
		})
	}
	p.treeState = newUnbuiltTree(p.host.Catalog(), root, p.unfilteredTree.Direction)
	p.list.Invalidate()
}

func (p *treePane) expandToDepth(depth int) {
	words, kind := p.filter.Words, p.kind
	p.ensureBuilt()
	p.rebuildTree("unfolding", func(ctx context.Context, c *catalog.Catalog, next *treeState) func(*lineagetree.Branch) {
		if len(words) == 0 && kind == "" {
			next.unfilteredTree = next.unfilteredTree.CloneCollapsed()
		}
		next.applyFilter(ctx, c, words, kind)
		next.visibleTree.ExpandToDepth(depth)
		return func(previousSelection *lineagetree.Branch) {
			p.selectBranch(p.visibleTree.FindNearestVisible(previousSelection))
		}
	})
}

// handleFilterChange updates the tree after a change of the filter text or kind.
func (p *treePane) handleFilterChange() {
	words, kind := p.filter.Words, p.kind
	p.buildJob.Stop()
	switch {
	case !p.isBuilt():
		p.ensureBuilt()
	case len(words) == 0 && kind == "":
		previousSelection := p.selectedBranch()
		p.visibleTree = p.unfilteredTree
		p.rebuildRows(p.unfilteredTree.RevealBranch(previousSelection))
	default:
		p.rebuildTree("filtering", func(ctx context.Context, c *catalog.Catalog, next *treeState) func(*lineagetree.Branch) {
			next.applyFilter(ctx, c, words, kind)
			return func(*lineagetree.Branch) {
				p.selectBranch(p.visibleTree.Root)
				p.cycleMatch(1)
			}
		})
	}
}

func (p *treePane) cycleKind() {
	tree := p.unfilteredTree
	p.buildJobLabel = "filtering"
	p.host.StartJobAndWait(&p.buildJob, func(context.Context, *catalog.Catalog) func() {
		kinds := append(tree.ListKinds(), "")
		return func() { p.showKind(kinds[(slices.Index(kinds, p.kind)+1)%len(kinds)]) }
	})
}

func (p *treePane) showKind(kind model.Kind) {
	p.kind = kind
	p.handleFilterChange()
}
