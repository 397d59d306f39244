package nodescreen

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/lineagetree"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// treePane is one tree with its cursor and filter.
type treePane struct {
	host screen.Host
	treeState
	list             *widget.List
	filter           *widget.Filter
	kind             model.Kind // shows only this kind, unless it is empty
	hiddenLevelCount int        // the number of levels scrolled off to the left

	buildJob         screen.BackgroundJob
	buildJobLabel    string              // describes buildJob, such as "filtering"
	previousOutlines func() treeOutlines // the state to restore after a change of catalog
}

func newTreePane(host screen.Host, root catalog.Ref, d model.Direction) *treePane {
	p := &treePane{host: host, treeState: newUnbuiltTree(host.Catalog(), root, d)}
	p.list = widget.NewList(host, "", func(int) widget.Rows { return widget.Rows{Count: len(p.branches), RowAt: p.drawRow} })
	p.list.Filter, p.filter = nil, widget.NewFilter(p.handleFilterChange)
	p.ensureBuilt()
	return p
}

// selectedBranch returns the branch under the cursor, or the root if the tree is not built yet.
func (p *treePane) selectedBranch() *lineagetree.Branch {
	if !p.isBuilt() {
		return p.visibleTree.Root
	}
	return p.branches[p.list.Cursor]
}

// selectBranch moves the cursor to the visible branch b.
func (p *treePane) selectBranch(b *lineagetree.Branch) {
	p.list.Cursor = max(0, slices.Index(p.branches, b))
	p.list.Invalidate()
}

// rebuildRows lists the visible branches again, and selects b.
func (p *treePane) rebuildRows(b *lineagetree.Branch) {
	p.branches = p.visibleTree.ListVisibleBranches()
	p.selectBranch(b)
}

func (p *treePane) expandSelectedBranch() {
	if b := p.selectedBranch(); b.IsExpanded {
		p.list.MoveCursor(1)
	} else {
		p.visibleTree.Expand(b)
		p.rebuildRows(b)
	}
}

func (p *treePane) collapseSelectedBranch() {
	switch b := p.selectedBranch(); {
	case b.Parent == nil:
	case b.IsExpanded:
		b.IsExpanded = false
		p.rebuildRows(b)
	default:
		p.selectBranch(b.Parent)
	}
}

func (p *treePane) cycleMatch(delta int) {
	count := len(p.branches)
	for step := 1; step <= count; step++ {
		if i := (p.list.Cursor + count + step*delta) % count; p.branches[i].IsMatch {
			p.list.Cursor = i
			return
		}
	}
}

func (p *treePane) draw(width, height int, isFocused bool) []render.Line {
	// Scroll horizontally to a deep branch by several levels at a time, so that the tree rarely shifts.
	levels := max(2, width/3/guideWidth)
	if depth := p.selectedBranch().Depth; depth > p.hiddenLevelCount+levels || depth <= p.hiddenLevelCount {
		p.hiddenLevelCount = max(0, depth-levels/2-1)
	}
	pane := render.Pane{Title: nodeview.DrawLineageTitle(p.host, p.unfilteredTree.Root.Ref, p.unfilteredTree.Direction), IsFocused: isFocused}
	count := render.NewText(render.StyleMuted, textformat.FormatQuantity(p.matchCount, "match"))
	if p.host.Catalog().IsPartial() {
		count = count.Add(render.StyleWarn, " among those read")
	}
	switch {
	case p.buildJob.IsRunning():
		pane.Status, count = render.NewText(render.StyleWarn, p.buildJobLabel+"…"), nil
	case p.kind != "":
		pane.Status = render.NewText(render.StyleMatch, "only "+model.Pluralize(p.kind.DisplayName())+": ").Join(count)
	case len(p.branches) > height-2:
		pane.Status = render.NewText(render.StyleMuted, textformat.FormatCount(p.list.Cursor+1)+" of "+textformat.FormatCount(len(p.branches)))
		if parent := p.selectedBranch().Parent; parent != nil && !p.host.Catalog().Backend.HasAllNeighbors(parent.Node, p.visibleTree.Direction) {
			pane.Status = pane.Status.Add(render.StyleWarn, " read so far")
		}
	}
	if p.visibleTree == p.unfilteredTree {
		count = nil
	}
	return pane.Draw(width, height, func(width, height int) []render.Line {
		return p.filter.DrawAbove(width, height, count, func(width, height int) []render.Line { return p.list.Draw(width, height, isFocused) })
	})
}
