package report

import (
	"fmt"
	"io"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	FormatText     Format = "text"
	FormatJSON     Format = "json"
	FormatCSV      Format = "csv"
	FormatMarkdown Format = "markdown"
	FormatDOT      Format = "dot"
	FormatMermaid  Format = "mermaid"
	FormatDbt      Format = "dbt"
)

// ListFormats returns the formats that Printer.PrintList writes, the default first.
func ListFormats() []Format { return []Format{FormatText, FormatJSON, FormatCSV, FormatMarkdown} }

// Printer writes one command's result to Out, and its notices to Err.
type Printer struct {
	Out, Err   io.Writer
	Format     Format
	IsTerminal bool // Out is a terminal
	IsQuiet    bool // write no notices, because Err carries JSON
	UseASCII   bool // draw with ASCII characters only
}

// IsJSON reports whether the result is written as JSON.
func (p *Printer) IsJSON() bool { return p.Format == FormatJSON }

// IsInteractive reports whether the result is text on a terminal, and so may have headings and shortened lists.
func (p *Printer) IsInteractive() bool { return p.IsTerminal && p.Format == FormatText }

// PrintJSON writes value as JSON, indented on a terminal.
func (p *Printer) PrintJSON[T any](value T) error { return WriteJSON(p.Out, value, p.IsTerminal) }

// PrintList writes document if the format is JSON, and otherwise table.
func (p *Printer) PrintList[T any](document T, table Table) error {
	if p.IsJSON() {
		return p.PrintJSON(document)
	}
	return p.PrintTable(table)
}

// PrintStreamed is like PrintList, for a document with too many rows to hold in memory.
func (p *Printer) PrintStreamed(document StreamedList, table Table) error {
	if p.IsJSON() {
		return document.write(p.Out, p.IsTerminal)
	}
	return p.PrintTable(table)
}

// PrintTable writes table as CSV or Markdown, or as text: aligned on a terminal, and otherwise tab-separated.
func (p *Printer) PrintTable(table Table) error {
	switch {
	case p.Format == FormatCSV:
		return table.WriteCSV(p.Out)
	case p.Format == FormatMarkdown:
		return table.WriteMarkdown(p.Out)
	case p.IsTerminal:
		return table.WriteAligned(p.Out)
	}
	return table.WriteTSV(p.Out)
}

// PrintText writes text without escaping it.
func (p *Printer) PrintText(text string) error {
	_, err := io.WriteString(p.Out, text)
	return err
}

// PrintHeading writes a line above a table, if the output is interactive.
func (p *Printer) PrintHeading(text string) {
	if p.IsInteractive() {
		fmt.Fprintf(p.Out, "%s\n\n", textformat.SanitizeLine(text))
	}
}

// PrintCaveats writes each caveat as a notice, unless the format is JSON, whose documents include their caveats.
func (p *Printer) PrintCaveats(caveats ...string) {
	for _, caveat := range caveats {
		if !p.IsJSON() {
			p.PrintNotice("%s", caveat)
		}
	}
}

// PrintNotice writes a notice: a line that is not part of the result.
func (p *Printer) PrintNotice(format string, args ...any) {
	if !p.IsQuiet {
		fmt.Fprintln(p.Err, textformat.SanitizeText(fmt.Sprintf(format, args...)))
	}
}

// NotifyOmitted reports how many of total rows a limit omitted, if any.
func (p *Printer) NotifyOmitted(shownCount, total int) {
	if total > shownCount {
		p.PrintNotice("%s more; --limit 0 lists all %s.", textformat.FormatCount(total-shownCount), textformat.FormatCount(total))
	}
}

// NotifyTruncation reports what a traversal of a lake to depth did not read.
func (p *Printer) NotifyTruncation(truncation catalog.Truncation, depth int) {
	if truncation.IsTruncated {
		p.PrintNotice("The traversal stopped at its budget of %s, so the result is incomplete; raise --budget, or lower --depth.", textformat.FormatQuantity(truncation.Budget, "node"))
	} else if truncation.MayHaveMore && p.IsTerminal {
		p.PrintNotice("Edges beyond depth %d were not read.", depth)
	}
}
