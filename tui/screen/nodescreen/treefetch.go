package nodescreen

import (
	"context"

	"riffle/internal/catalog"
	"riffle/internal/catalog/lineagetree"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
)

// loadAndExpand loads the tree to depth and expands it that far. A depth of 0 means no limit.
func (p *treePane) loadAndExpand(depth int) {
	host := p.host
	root, direction := p.unfilteredTree.Root.Ref, p.unfilteredTree.Direction
	host.LoadCatalog("Reading "+direction.String(), func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
		return c.Backend.FetchTree(ctx, root, direction, depth, nodeview.TreeFetchLimit)
	}, func() {
		p.expandToDepth(depth)
		if host.Catalog().Backend.Truncation().IsTruncated {
			host.ShowWarning("Stopped at %s. Branches are read on as they come into view.", textformat.FormatQuantity(min(nodeview.TreeFetchLimit, host.Catalog().Backend.Info().NodeBudget), "node"))
		}
	})
}

// prefetchBranch requests the missing data of the visible branch b, and the next page of its parent's edges if b is the
// last one loaded.
func (p *treePane) prefetchBranch(b *lineagetree.Branch) {
	host, d := p.host, p.visibleTree.Direction
	nodeview.PrefetchRecord(host, b.Node)
	if b.IsExpanded && p.visibleTree == p.unfilteredTree {
		host.Prefetch(catalog.FetchRequest{Node: b.Node, Direction: d, EdgeCount: nodeview.EdgePageSize})
	}
	if b.IsLastChild && b.Parent != nil && p.visibleTree == p.unfilteredTree && !host.Catalog().Backend.HasAllNeighbors(b.Parent.Node, d) {
		host.Prefetch(catalog.FetchRequest{Node: b.Parent.Node, Direction: d, EdgeCount: host.Catalog().Backend.FetchedEdgeCount(b.Parent.Node, d) + nodeview.EdgePageSize})
	}
}

// drawLoadedCount draws the number of b's neighbors on a lake and, if b is expanded, how many of them are loaded.
func (p *treePane) drawLoadedCount(b *lineagetree.Branch) render.Line {
	c, d := p.host.Catalog(), p.visibleTree.Direction
	switch unloadedCount := c.Degree(b.Node, d) - c.Graph.Adjacency(d).RowLen(b.Node); {
	case !b.IsExpanded:
		return render.NewSpaces(1).Join(nodeview.DrawCollapsedCount(p.host, b.Node, d))
	case c.Backend.HasAllNeighbors(b.Node, d):
		return nil
	case unloadedCount > 0 && unloadedCount < c.Degree(b.Node, d):
		return render.NewText(render.StyleWarn, " "+textformat.FormatCount(c.Degree(b.Node, d)-unloadedCount)+" of "+textformat.FormatCount(c.Degree(b.Node, d))+" read")
	}
	return render.NewText(render.StyleMuted, " …")
}
