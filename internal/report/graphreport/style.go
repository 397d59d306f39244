package graphreport

import (
	"strings"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/textformat"
	"riffle/model"
)

const (
	strokeColor = "#57606a"
	errorColor  = "#cf222e"
	cycleColor  = "#bc4c00"
)

// getFillColor returns the fill color for kind. Each is light enough for black text.
func getFillColor(kind model.Kind) string {
	switch kind {
	case model.KindTable:
		return "#ddf4ff"
	case model.KindJob, model.KindWorkflow:
		return "#fff8c5"
	case model.KindChart, model.KindDashboard, model.KindWorkbook:
		return "#f3e8ff"
	case model.KindMetric, model.KindExperiment:
		return "#dafbe1"
	case model.KindFile, model.KindTopic:
		return "#d8f3f0"
	case model.KindProduct, model.KindPost:
		return "#ffe7d1"
	}
	return "#eaeef2"
}

// listLabelLines returns the lines of a node's label: its name, its kind, layer and health, and the counts of omitted
// neighbors.
func listLabelLines(node *subgraph.GraphNode) []string {
	var details strings.Builder
	details.WriteString(node.Kind.DisplayName())
	for _, detail := range []string{node.Layer, string(node.Health)} {
		if detail != "" {
			details.WriteString(" · " + detail)
		}
	}
	var omittedCounts []string
	if node.OmittedUpstreamCount > 0 {
		omittedCounts = append(omittedCounts, "+"+textformat.FormatCount(node.OmittedUpstreamCount)+" upstream")
	}
	if node.OmittedDownstreamCount > 0 {
		omittedCounts = append(omittedCounts, "+"+textformat.FormatCount(node.OmittedDownstreamCount)+" downstream")
	}
	if node.OmittedEdgeCount > 0 {
		omittedCounts = append(omittedCounts, "+"+textformat.FormatQuantity(node.OmittedEdgeCount, "edge"))
	}
	if len(omittedCounts) == 0 {
		return []string{node.Name, details.String()}
	}
	return []string{node.Name, details.String(), strings.Join(omittedCounts, ", ")}
}

func formatNodeLabel(node *subgraph.GraphNode, escape func(string) string, lineBreak string) string {
	lines := listLabelLines(node)
	for i, line := range lines {
		lines[i] = escape(line)
	}
	return strings.Join(lines, lineBreak)
}

func formatBridgeLabel(edge *subgraph.GraphEdge) string {
	if edge.IsUnconfirmed {
		return "suspect, unconfirmed"
	}
	return "suspect"
}
