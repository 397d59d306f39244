package graphreport

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// The defaults of Mermaid's maxEdges and maxTextSize settings. It does not draw a larger diagram.
const (
	MaxMermaidEdges = 500
	maxMermaidBytes = 50_000
)

// WriteMermaid writes graph as a Mermaid flowchart.
func WriteMermaid(out io.Writer, graph *subgraph.Subgraph) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "flowchart LR\n  %%%% thick lines: %s\n", graph.WeightMeasure)
	definedClasses := map[string]bool{}
	for i := range graph.Nodes {
		node := &graph.Nodes[i]
		class := "fill" + getFillColor(node.Kind)[1:]
		if !definedClasses[class] {
			definedClasses[class] = true
			fmt.Fprintf(w, "  classDef %s fill:%s,stroke:%s,color:#1f2328\n", class, getFillColor(node.Kind), strokeColor)
		}
		fmt.Fprintf(w, "  n%d(\"%s\"):::%s\n", i, formatNodeLabel(node, escapeMermaid, "<br>"), class)
		if node.Health != "" {
			fmt.Fprintf(w, "  style n%d stroke:%s\n", i, errorColor)
		}
		if node.IsFocus {
			fmt.Fprintf(w, "  style n%d stroke-width:3px\n", i)
		}
	}
	for i := range graph.Edges {
		edge := &graph.Edges[i]
		fmt.Fprintf(w, "  n%d %s n%d\n", edge.From, formatMermaidLink(edge, graph.IsUndirected), edge.To)
		if edge.IsWeakBridge {
			fmt.Fprintf(w, "  linkStyle %d stroke:%s\n", i, errorColor)
		}
	}
	return w.Flush()
}

func formatMermaidLink(edge *subgraph.GraphEdge, isUndirected bool) string {
	link, undirectedLink := "-->", "---"
	if edge.IsOnCycle || edge.IsWeakBridge {
		link, undirectedLink = "-.->", "-.-"
	} else if edge.IsHeavy() {
		link, undirectedLink = "==>", "==="
	}
	if isUndirected {
		link = undirectedLink
	}
	if edge.IsWeakBridge {
		link += "|" + formatBridgeLabel(edge) + "|"
	}
	return link
}

// escapeMermaid replaces each character that could start markup, Markdown or a directive with its entity code.
func escapeMermaid(text string) string {
	var out strings.Builder
	text = textformat.SanitizeLine(text)
	for i, r := range text {
		isInsideWord := report.IsInsideWord(text, i)
		isSafeSeparator := i > 0 && strings.ContainsRune(" ,·", r) && !strings.HasSuffix(text[:i], "direction") // Mermaid interprets "direction TB" even in quotes
		if unicode.IsLetter(r) || unicode.IsDigit(r) || isSafeSeparator || isInsideWord && strings.ContainsRune("_.-/", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
