package graphreport

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/textformat"
)

// writeDOT writes graph for Graphviz. Nodes have numeric IDs, so that a name appears only in a label.
func writeDOT(out io.Writer, graph *subgraph.Subgraph) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "digraph lineage {\n  graph [rankdir=LR, fontname=Helvetica, fontsize=10, label=\"line width: %s\"];\n", graph.WeightMeasure)
	fmt.Fprintf(w, "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11, color=%[1]q];\n  edge [color=%[1]q, arrowsize=0.7];\n", strokeColor)
	if graph.IsUndirected { // a spring layout shows the clusters that a layered layout hides
		fmt.Fprintln(w, "  graph [layout=neato, overlap=false, outputorder=edgesfirst];\n  edge [dir=none];")
	}
	for i := range graph.Nodes {
		node := &graph.Nodes[i]
		fmt.Fprintf(w, `  n%d [label="%s", fillcolor=%q`, i, formatNodeLabel(node, escapeDOT, `\n`), getFillColor(node.Kind))
		if node.Health != "" {
			fmt.Fprintf(w, ", color=%q", errorColor)
		}
		if node.IsFocus {
			fmt.Fprint(w, ", penwidth=3")
		}
		fmt.Fprintln(w, "];")
	}
	for i := range graph.Edges {
		edge := &graph.Edges[i]
		fmt.Fprintf(w, "  n%d -> n%d [penwidth=%.1f", edge.From, edge.To, computePenWidth(edge))
		if edge.IsWeakBridge {
			fmt.Fprintf(w, ", style=dashed, color=%[1]q, fontcolor=%[1]q, fontname=Helvetica, fontsize=10, len=3, label=%q", errorColor, formatBridgeLabel(edge))
		} else if edge.IsOnCycle {
			fmt.Fprintf(w, ", style=dashed, color=%q", cycleColor)
		}
		fmt.Fprintln(w, "];")
	}
	fmt.Fprintln(w, "}")
	return w.Flush()
}

// escapeDOT escapes a label. Graphviz expands backslash sequences such as \N, and HTML entities, even in quotes.
func escapeDOT(text string) string {
	text = strings.ReplaceAll(textformat.SanitizeLine(text), `\`, `\\`)
	return strings.ReplaceAll(strings.ReplaceAll(text, `"`, `\"`), "&", "&amp;")
}

func computePenWidth(edge *subgraph.GraphEdge) float64 { return 1 + 3*edge.NormalizedWeight }
