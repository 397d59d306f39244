package graphreport

import (
	"bytes"
	"io"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
)

// WriteGraph writes graph to out in the format of p: JSON, Mermaid or else DOT.
func WriteGraph(p *report.Printer, out io.Writer, graph *subgraph.Subgraph) error {
	if p.IsJSON() {
		return report.WriteJSON(out, graph, p.IsTerminal)
	} else if p.Format != report.FormatMermaid {
		return writeDOT(out, graph)
	}
	var text bytes.Buffer
	err := WriteMermaid(io.MultiWriter(out, &text), graph)
	if len(graph.Edges) > MaxMermaidEdges || text.Len() > maxMermaidBytes {
		p.PrintNotice("Mermaid draws at most %d edges and %s characters by default, and this graph has %s and %s. Try --depth, or DOT.",
			MaxMermaidEdges, textformat.FormatCount(maxMermaidBytes), textformat.FormatCount(len(graph.Edges)), textformat.FormatCount(text.Len()))
	}
	return err
}

// PrintBridges writes document as paragraphs on a terminal, and otherwise as JSON, a diagram or a row for each edge.
func PrintBridges(p *report.Printer, document BridgeDocument) error {
	if sample := document.Sample; len(sample.Results) < sample.TotalCount {
		defer p.PrintNotice("Drew %s of %s nodes, with --seed %d; --limit 0 looks everywhere.", textformat.FormatCount(len(sample.Results)), textformat.FormatCount(sample.TotalCount), sample.Seed)
	}
	if document.IsTruncated {
		defer p.PrintNotice("The search stopped at its budget, so it has not looked at every node within the depth; lower --depth, or raise --budget.")
	}
	if p.Format == report.FormatDOT || p.Format == report.FormatMermaid {
		return WriteGraph(p, p.Out, document.Neighborhoods.BuildUndirected())
	}
	if document.UncheckedCount > 0 {
		defer p.PrintNotice("For %s of those nodes the cluster goes on past what was read, so it may hold more suspect joins.", textformat.FormatCount(document.UncheckedCount))
	}
	defer p.PrintNotice("Found %s among %s.", textformat.FormatQuantity(document.TotalCount, "suspect join"), textformat.FormatQuantity(document.NodeCount, "node"))
	if p.IsInteractive() {
		return writeBridges(p.Out, document.Results)
	}
	return p.PrintList(document, newBridgeTable(document.Results))
}

// PrintSample writes the nodes of sample, and reports the population size and the seed.
func PrintSample(p *report.Printer, sample catalog.SampleList) error {
	err := p.PrintList(sample, report.NewSummaryTable(sample.Results))
	sampleSize, total, backend := textformat.FormatCount(len(sample.Results)), textformat.FormatCount(sample.TotalCount), sample.Catalog.Backend
	if !sample.IsPartial {
		p.PrintNotice("Drew %s of %s, with --seed %d.", sampleSize, total, sample.Seed)
		return err
	}
	p.PrintNotice("Drew %s of at least %s, with --seed %d, looking at %s of the lake's %s.",
		sampleSize, total, sample.Seed, textformat.FormatCount(sample.ExaminedCount), textformat.FormatQuantity(backend.Info().NodeCount, "node"))
	if backend.Truncation().IsTruncated {
		p.PrintNotice("The search stopped at its budget; raise --budget to look at more.")
	}
	return err
}
