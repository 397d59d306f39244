package diagramscreen

import (
	"slices"
	"strings"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/tui/diagram"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/widget"
)

const (
	minBoxWidth = 14
	maxBoxWidth = 30
)

func (d *diagramScreen) Draw(width, height int) []render.Line {
	if availableSize := height - 2; d.layout == nil && !d.buildJob.IsRunning() || d.height != availableSize {
		d.buildNeighborhood(availableSize)
	}
	if d.layout == nil {
		return widget.IndentLines(1, []render.Line{render.NewText(render.StyleMuted, "Working…")})
	}
	for i := range d.graph.Nodes {
		nodeview.PrefetchNeighbors(d.host, d.graph.Nodes[i].Node, d.isUndirected)
	}
	availableSize := width - 2
	d.scrollToCursor(availableSize)
	lines := d.layout.Draw(d.cursor, d.drawBox)
	for y, line := range lines {
		lines[y] = render.NewSpaces(1 + (max(0, availableSize-d.layout.Width))/2).Join(line.Cut(d.leftColumn, d.leftColumn+availableSize))
	}
	lines = append(lines, d.drawWeakBridges(d.countVisibleBridges(d.height), width)...)
	return append(lines, d.drawLegend(width), render.NewSpaces(1).Join(d.drawSelection(availableSize)))
}

// scrollToCursor centers the selected box when it nears the edge of a diagram that is wider than viewWidth.
func (d *diagramScreen) scrollToCursor(viewWidth int) {
	const margin = 12
	if from, to := d.layout.ColumnRange(d.cursor); from-margin < d.leftColumn || to+margin > d.leftColumn+viewWidth || d.cursor == 0 {
		d.leftColumn = (from + to - viewWidth) / 2
	}
	d.leftColumn = max(0, min(d.leftColumn, d.layout.Width-viewWidth))
}

// drawLegend draws the numbers of boxes that are off the screen, and explains the line styles.
func (d *diagramScreen) drawLegend(width int) render.Line {
	var offScreenCounts [2]int
	hasHidden := false
	for box := range d.boxes {
		if !d.layout.IsVisible(box) {
			continue
		}
		if from, to := d.layout.ColumnRange(box); from < d.leftColumn {
			offScreenCounts[diagram.SideLeft]++
		} else if to > d.leftColumn+width-2 {
			offScreenCounts[diagram.SideRight]++
		}
		hasHidden = hasHidden || d.boxes[box].hiddenCounts != [2]int{}
	}
	var leftCount, rightCount render.Line
	if offScreenCounts[diagram.SideLeft] > 0 {
		leftCount = render.NewText(render.StyleKey, " ◀ "+textformat.FormatCount(offScreenCounts[diagram.SideLeft]))
	}
	if offScreenCounts[diagram.SideRight] > 0 {
		rightCount = render.NewText(render.StyleKey, textformat.FormatCount(offScreenCounts[diagram.SideRight])+" ▶ ")
	}
	legend := render.NewText(render.StyleMuted, "depth "+textformat.FormatCount(d.depth))
	legend = render.JoinWithDots(legend, d.drawBridgeLegend())
	if slices.ContainsFunc(d.graph.Edges, func(e subgraph.GraphEdge) bool { return e.IsHeavy() }) {
		legend = render.JoinWithDots(legend, render.NewText(render.StyleMuted, "━ high "+string(d.graph.WeightMeasure)))
	}
	if slices.ContainsFunc(d.graph.Edges, func(e subgraph.GraphEdge) bool { return e.IsOnCycle }) {
		legend = render.JoinWithDots(legend, render.NewText(render.StyleWarn, "╌ ↺ cycle"))
	}
	if hasHidden {
		legend = render.JoinWithDots(legend, render.NewText(render.StyleMuted, "+n not shown"))
	}
	switch {
	case d.host.HasPendingPrefetch():
		legend = render.NewText(render.StyleWarn, "not all has been read yet")
	case len(d.graph.Edges) == 0 && d.isUndirected:
		legend = render.NewText(render.StyleMuted, "No edge is known for it.")
	case len(d.graph.Edges) == 0:
		legend = render.NewText(render.StyleMuted, "No lineage is known for it.")
	}
	return render.JustifyLine(leftCount.Fit((width-legend.Width())/2).Join(legend), rightCount, width)
}

func (d *diagramScreen) drawSelection(width int) render.Line {
	box := d.boxes[d.cursor]
	if box.GraphNode == nil {
		return render.NewText(render.StyleMuted, textformat.FormatCount(d.boxes[0].hiddenCounts[box.side])+" more directly "+convertSideToDirection(box.side).String()+" found no room. Enter lists them all.")
	}
	drawDegree := func(side int, marker string) render.Line {
		return render.NewText(render.StyleMuted, marker+nodeview.FormatDegree(d.host, box.Node, convertSideToDirection(side)))
	}
	right := render.JoinWithDots(nodeview.DrawKind(box.Kind), render.NewText(render.NewLayerStyle(box.Layer), box.Layer), nodeview.DrawViews(&box.Summary))
	if !d.isUndirected {
		right = render.JoinWithDots(right, drawDegree(diagram.SideLeft, "in ").Join(drawDegree(diagram.SideRight, ", out ")))
	}
	return render.JustifyLine(nodeview.DrawNode(&box.Summary, "", max(width/3, width-right.Width()-1)), right, width)
}

func (b *diagramBox) drawName(width int) render.Line {
	s := b.Summary
	s.Name = nodeview.FormatShortName(&s)
	markers := nodeview.DrawMarkers(&s)
	return nodeview.TruncateName(render.NewText(render.StylePlain, s.Name), &s, width-markers.Width()).Join(markers)
}

func (b *diagramBox) measureWidth(maxWidth int) int {
	return min(max(minBoxWidth, b.drawName(maxWidth).Width()+4, render.JoinWithDots(nodeview.DrawKind(b.Kind), render.NewText(render.StylePlain, b.Layer)).Width()+4), maxWidth)
}

// computeBoxWidths returns the width of each box. Boxes whose shortened names would be identical get twice the maximum
// width.
func computeBoxWidths(boxes []diagramBox) []int {
	names, countsByName := make([]string, len(boxes)), map[string]int{}
	for i := range boxes {
		names[i] = boxes[i].drawName(maxBoxWidth - 4).String()
		countsByName[names[i]]++
	}
	widths := make([]int, len(boxes))
	for i, name := range names {
		widths[i] = boxes[i].measureWidth(maxBoxWidth)
		if countsByName[name] > 1 {
			widths[i] = boxes[i].measureWidth(2 * maxBoxWidth)
		}
	}
	return widths
}

// drawBox draws a box in the color of its layer, or else of its kind. Its bottom border counts the hidden neighbors on
// each side.
func (d *diagramScreen) drawBox(index, width int) [diagram.BoxHeight]render.Line {
	box, style, borderRunes := &d.boxes[index], render.StyleBorder, []rune("╭─╮│╰╯")
	var header, body render.Line
	var footer [2]render.Line
	if box.GraphNode == nil {
		body = render.NewText(render.StyleMuted, "+"+textformat.FormatCount(d.boxes[0].hiddenCounts[box.side])+" more")
	} else {
		style, header, body = render.NewKindStyle(box.Kind), nodeview.DrawKind(box.Kind), box.drawName(width-4)
		if box.Layer != "" {
			style = render.NewLayerStyle(box.Layer)
			if kindAndLayer := render.JoinWithDots(header, render.NewText(style, box.Layer)); kindAndLayer.Width() <= width-4 {
				header = kindAndLayer
			}
		}
		for side, count := range box.hiddenCounts {
			if count > 0 {
				footer[side] = render.NewText(render.StyleMuted, "+"+textformat.FormatCompactNumber(count))
			}
		}
	}
	if box.hasSelfLoop {
		footer[diagram.SideRight] = render.NewText(render.StyleWarn, "↺").Join(footer[diagram.SideRight])
	}
	if index == 0 {
		borderRunes = []rune("╔═╗║╚╝")
	}
	marker := render.NewSpaces(1)
	if box.GraphNode != nil && slices.Contains(d.host.MultiSelection(), catalog.Ref{Node: box.Node}) {
		marker = render.NewText(render.StyleMark, "●")
	} else if index == d.cursor {
		marker = render.NewText(render.StyleFocus, "▌")
	}
	body = marker.Join(body).Fit(width - 2)
	if index == d.cursor {
		body = body.WithSelection()
	}
	drawBorder := func(start rune, left, right render.Line, end rune) render.Line {
		left = left.Truncate(width - 4)
		border := strings.Repeat(string(borderRunes[1]), max(0, width-4-left.Width()-right.Width()))
		return render.NewText(style, string([]rune{start, borderRunes[1]})).Join(left).Add(style, border).Join(right).Add(style, string([]rune{borderRunes[1], end}))
	}
	side := render.NewText(style, string(borderRunes[3]))
	return [...]render.Line{drawBorder(borderRunes[0], header, nil, borderRunes[2]), side.Join(body, side), drawBorder(borderRunes[4], footer[diagram.SideLeft], footer[diagram.SideRight], borderRunes[5])}
}
