package diagramscreen

import (
	"slices"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/report/graphreport"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
)

// linesPerBridge is the height of one weak bridge in the list under the diagram.
const linesPerBridge = 2

// countVisibleBridges returns how many weak bridges are listed under a diagram of height lines.
func (d *diagramScreen) countVisibleBridges(height int) int {
	return min(len(d.graph.WeakBridges), height/(4*linesPerBridge))
}

// drawWeakBridges lists count weak bridges, starting with those that touch the selected box.
func (d *diagramScreen) drawWeakBridges(count, width int) (lines []render.Line) {
	ref, _ := d.SelectedRef()
	touchesSelection := func(e subgraph.BridgeEdge) bool {
		return e.Endpoints[0].Node == ref.Node || e.Endpoints[1].Node == ref.Node
	}
	var selectedBridges, otherBridges []*subgraph.WeakBridge
	for i, bridge := range d.graph.WeakBridges {
		if slices.ContainsFunc(bridge.Edges, touchesSelection) {
			selectedBridges = append(selectedBridges, &d.graph.WeakBridges[i])
		} else {
			otherBridges = append(otherBridges, &d.graph.WeakBridges[i])
		}
	}
	for _, bridge := range append(selectedBridges, otherBridges...)[:count] {
		e := &bridge.Edges[max(0, slices.IndexFunc(bridge.Edges, touchesSelection))]
		marker, weight := render.NewText(render.StyleFailed, " ! "), render.NewText(render.StylePlain, graphreport.DescribeBridgeWeight(bridge))
		detail := render.JoinWithDots(
			render.NewText(render.StyleMuted, graphreport.DescribeBridgeSide(&bridge.Sides[0])+" | "+graphreport.DescribeBridgeSide(&bridge.Sides[1])), render.NewText(render.StyleMuted, graphreport.DescribeCommonNeighbors(e)))
		if !bridge.IsCertain {
			marker, detail = render.NewText(render.StyleWarn, " ? "), render.JoinWithDots(render.NewText(render.StyleWarn, "unconfirmed"), detail)
		} else if bridge.IsOnCycle {
			detail = render.JoinWithDots(detail, render.NewText(render.StyleMuted, "in a ring"))
		}
		drawEndName := func(end int) render.Line {
			return render.NewText(render.StylePlain, nodeview.FormatShortName(&e.Endpoints[end])).Truncate(max(minBoxWidth, (width-weight.Width()-9)/2))
		}
		header := render.JoinWithDots(marker.Join(drawEndName(0), render.NewText(render.StyleFailed, " ╌ "), drawEndName(1)), weight)
		lines = append(lines, header.Truncate(width), render.NewSpaces(3).Join(detail).Truncate(width))
	}
	return lines
}

// drawBridgeLegend draws the number of weak bridges, and a warning if some edges were not checked.
func (d *diagramScreen) drawBridgeLegend() render.Line {
	var legend render.Line
	if count := len(d.graph.WeakBridges); count > 0 {
		legend = render.NewText(render.StyleFailed, "╌! "+textformat.FormatQuantity(count, "suspect"))
	}
	if d.graph.UncheckedCount > 0 {
		legend = render.JoinWithDots(legend, render.NewText(render.StyleWarn, "partly checked"))
	}
	return legend
}
