package nodescreen

import (
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog/lineagetree"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// guideWidth is the indentation of one tree level, in cells.
const guideWidth = 2

// drawRow draws one branch: its guide lines, name, annotations, kind and views.
func (p *treePane) drawRow(i, width int) widget.Row {
	b := p.branches[i]
	s := p.host.Catalog().BuildSummary(b.Node)
	p.prefetchBranch(b)
	var right render.Line
	if width >= 50 {
		right = nodeview.DrawKindColumn(s.Kind).Join(nodeview.DrawViewsColumn(p.host, &s))
	}
	left := p.drawGuides(b, width/2).Add(render.NewKindStyle(s.Kind), p.chooseExpansionMarker(b))
	annotations := p.drawAnnotations(b, width)
	if width < 50 && s.Kind != model.KindTable {
		annotations = render.NewSpaces(1).Join(nodeview.DrawKind(s.Kind), annotations)
	}
	available := width - left.Width() - right.Width() - 1
	annotations = annotations.Truncate(available / 2)
	name := nodeview.DrawNode(&s, b.Column, available-annotations.Width())
	if b.IsMatch {
		name = p.filter.Highlight(name)
	}
	return widget.Row{Line: left.Join(name, annotations), RightLine: right, Ref: &b.Ref}
}

func (p *treePane) chooseExpansionMarker(b *lineagetree.Branch) string {
	switch {
	case b.IsExpanded:
		return "▾ "
	case p.visibleTree.CountChildren(b) > 0:
		return "▸ "
	case !b.IsCycle && !p.host.Catalog().IsDegreeExact(b.Node, p.visibleTree.Direction):
		return "· "
	case b.Parent == nil:
		return "● "
	}
	return "─ "
}

// drawGuides draws the guide lines of b's ancestors, except for the levels that are scrolled off or exceed maxWidth.
func (p *treePane) drawGuides(b *lineagetree.Branch, maxWidth int) render.Line {
	if b.Parent == nil {
		return nil
	}
	levelCount := max(1, min(b.Depth-p.hiddenLevelCount, maxWidth/guideWidth))
	cells := make([]string, 0, levelCount)
	for ancestor := b; len(cells) < levelCount; ancestor = ancestor.Parent {
		switch {
		case ancestor == b && b.IsLastChild:
			cells = append(cells, "└─")
		case ancestor == b:
			cells = append(cells, "├─")
		case ancestor.IsLastChild:
			cells = append(cells, "  ")
		default:
			cells = append(cells, "│ ")
		}
	}
	slices.Reverse(cells)
	var depth render.Line
	if levelCount < b.Depth || p.hiddenLevelCount > 0 {
		depth = render.NewText(render.StyleMuted, strconv.Itoa(b.Depth)).AlignRight(len(strconv.Itoa(p.hiddenLevelCount + maxWidth))).Join(render.NewSpaces(1))
	}
	return depth.Add(render.StyleBorder, strings.Join(cells, ""))
}

// drawAnnotations draws what follows b's name: cycle and repeat markers, the number of collapsed nodes, and the edge's
// attributes.
func (p *treePane) drawAnnotations(b *lineagetree.Branch, width int) render.Line {
	var line render.Line
	switch directCount := p.visibleTree.CountChildren(b); {
	case b.IsCycle:
		line = render.NewText(render.StyleWarn, " ↺ cycle")
	case b.IsDuplicate:
		line = render.NewText(render.StyleMuted, " (repeat)")
	case p.host.Catalog().IsPartial():
		line = p.drawLoadedCount(b)
	case b.IsExpanded || directCount == 0:
	case b.Column != "":
		if width >= 70 {
			line = render.NewText(render.StyleMuted, " ("+textformat.FormatCount(directCount)+" direct)")
		}
	default:
		line = render.NewSpaces(1).Join(nodeview.DrawCollapsedCount(p.host, b.Node, p.visibleTree.Direction))
		if total, _ := p.host.Catalog().CachedReachableCount(b.Node, p.visibleTree.Direction); total > directCount && directCount > 1 && width >= 70 {
			line = line.Add(render.StyleMuted, " ("+textformat.FormatCount(directCount)+" direct)")
		}
	}
	if b.IsUnknown {
		line = render.NewText(render.StyleWarn, " ? unknown").Join(line)
	} else if b.IsIndirect {
		line = render.NewText(render.StyleMuted, " ("+report.DescribeUncertainty(b.LineageStep)+")").Join(line)
	}
	if b.Parent == nil || b.Column != "" {
		return line
	}
	from, to := b.Parent.Node, b.Node
	if p.visibleTree.Direction == model.Upstream {
		from, to = to, from
	}
	feed := p.host.Catalog().SummarizeFeed(from, to)
	for _, op := range []model.Op{model.OpDelete, model.OpReadDelta} {
		if feed.Ops&op != 0 {
			line = line.Add(render.StyleMuted, " "+op.String())
		}
	}
	if feed.IsUndeclared {
		line = line.Add(render.StyleWarn, " undeclared")
	}
	if len(feed.ViaJobs) > 0 && width >= 90 {
		line = line.Add(render.StyleMuted, " via "+p.host.Catalog().Name(feed.ViaJobs[0]))
	}
	return line
}
