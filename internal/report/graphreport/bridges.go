package graphreport

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// DescribeBridgeWeight compares the weight of bridge, or its edge count if it is topological, with what is typical of its
// sides.
func DescribeBridgeWeight(bridge *subgraph.WeakBridge) string {
	a, b := &bridge.Sides[0], &bridge.Sides[1]
	if bridge.IsTopological {
		return fmt.Sprintf("%s across, where a node has %s and %s inside", textformat.FormatQuantity(len(bridge.Edges), "edge"), textformat.FormatCompactNumber(a.MeanDegree()), textformat.FormatCompactNumber(b.MeanDegree()))
	}
	weight := "weight " + formatWeight(bridge.Weight)
	if len(bridge.Edges) > 1 {
		weight += " in " + textformat.FormatQuantity(len(bridge.Edges), "edge")
	}
	return fmt.Sprintf("%s, against a typical %s and %s", weight, formatWeight(a.TypicalWeight), formatWeight(b.TypicalWeight))
}

func formatWeight(weight float64) string {
	if weight < 1 || weight >= 1e15 {
		return strconv.FormatFloat(weight, 'g', 2, 64)
	}
	return textformat.FormatCompactNumber(weight)
}

// DescribeBridgeSide describes the size and density of one side of a bridge.
func DescribeBridgeSide(side *subgraph.BridgeSide) string {
	size := textformat.FormatQuantity(side.Size, "node")
	if side.IncompleteCount > 0 {
		size = textformat.FormatCount(side.Size) + "+ nodes"
	}
	return fmt.Sprintf("%s, %.0f%% dense", size, 100*side.Density)
}

// DescribeCommonNeighbors describes how many nodes are adjacent to both ends of edge.
func DescribeCommonNeighbors(edge *subgraph.BridgeEdge) string {
	if edge.CommonNeighborCount == 0 {
		return "no shared neighbour"
	}
	return textformat.FormatQuantity(edge.CommonNeighborCount, "shared neighbour")
}

// describeBridgeCaveat describes what else may connect the sides of bridge, or returns "" if nothing can.
func describeBridgeCaveat(bridge *subgraph.WeakBridge) string {
	switch {
	case !bridge.IsCertain:
		return "unconfirmed: both sides have edges that were not read, which may tie them too"
	case bridge.IsOnCycle:
		return "one of a ring of suspect joins: the sides stay tied until another is cut"
	}
	return ""
}

// writeBridges writes a paragraph for each of bridges.
func writeBridges(out io.Writer, bridges []subgraph.WeakBridge) error {
	w := bufio.NewWriter(out)
	for i := range bridges {
		bridge := &bridges[i]
		if i > 0 {
			report.WriteLine(w, "")
		}
		report.WriteLine(w, fmt.Sprintf("Join %d: %s", i+1, DescribeBridgeWeight(bridge)))
		for _, edge := range bridge.Edges {
			details := DescribeCommonNeighbors(&edge)
			if len(bridge.Edges) > 1 && !bridge.IsTopological {
				details = "weight " + formatWeight(edge.Weight) + ", " + details
			}
			report.WriteLine(w, textformat.SanitizeLine(fmt.Sprintf("  %s -- %s  (%s)", edge.Endpoints[0].ID, edge.Endpoints[1].ID, details)))
		}
		report.WriteLine(w, "  between "+DescribeBridgeSide(&bridge.Sides[0])+", and "+DescribeBridgeSide(&bridge.Sides[1]))
		if caveat := describeBridgeCaveat(bridge); caveat != "" {
			report.WriteLine(w, "  "+caveat)
		}
	}
	return w.Flush()
}

// newBridgeTable returns a table with a row for each edge of bridges.
func newBridgeTable(bridges []subgraph.WeakBridge) report.Table {
	type edgePosition struct{ bridgeIndex, edgeIndex int }
	var rows []edgePosition
	for i, bridge := range bridges {
		for j := range bridge.Edges {
			rows = append(rows, edgePosition{i, j})
		}
	}
	columns := []report.Column{{Title: "a"}, {Title: "b"}}
	for _, title := range []string{"join", "weight", "shared", "typical_a", "typical_b", "size_a", "size_b", "density_a", "density_b"} {
		columns = append(columns, report.Column{Title: title, IsNumeric: true})
	}
	formatFloat := func(n float64) string { return strconv.FormatFloat(n, 'g', 6, 64) }
	return report.Table{Columns: append(columns, report.Column{Title: "caveat"}), Len: len(rows), FormatRow: func(row int) []string {
		bridge := &bridges[rows[row].bridgeIndex]
		edge, a, b := &bridge.Edges[rows[row].edgeIndex], &bridge.Sides[0], &bridge.Sides[1]
		return []string{
			string(edge.Endpoints[0].ID), string(edge.Endpoints[1].ID), report.FormatNumber(rows[row].bridgeIndex + 1), formatFloat(edge.Weight), report.FormatNumber(edge.CommonNeighborCount),
			formatFloat(a.TypicalWeight), formatFloat(b.TypicalWeight), report.FormatNumber(a.Size), report.FormatNumber(b.Size), formatFloat(a.Density), formatFloat(b.Density),
			describeBridgeCaveat(bridge),
		}
	}}
}

// BridgeDocument is the result of `riffle suspects`.
type BridgeDocument struct {
	subgraph.WeakBridges
	Seed *uint64 `json:"seed,omitempty"` // of Sample, if there is one

	Neighborhoods subgraph.Neighborhoods `json:"-"`
	Sample        catalog.SampleList     `json:"-"` // the roots of the search, if they were chosen at random
}
