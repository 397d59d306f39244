// Package queryreport prints the rows and the history of `riffle query`.
package queryreport

import (
	"riffle/internal/jobs/query"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// RowPrinter writes the rows of a query as they arrive, and counts them.
type RowPrinter struct {
	report.RowWriter
	out      *report.Printer
	rowCount int
}

// NewRowPrinter returns a RowPrinter for the format of out. Text is aligned on a terminal, and otherwise tab-separated.
func NewRowPrinter(out *report.Printer) *RowPrinter {
	newWriter := report.NewTSVRowWriter
	switch {
	case out.IsJSON():
		newWriter = report.NewJSONRowWriter
	case out.Format == report.FormatCSV:
		newWriter = report.NewCSVRowWriter
	case out.IsTerminal:
		newWriter = report.NewAlignedRowWriter
	}
	return &RowPrinter{RowWriter: newWriter(out.Out), out: out}
}

// WriteRow writes one row.
func (p *RowPrinter) WriteRow(values []query.Value) error {
	p.rowCount++
	return p.RowWriter.WriteRow(values)
}

// RowCount returns the number of rows written so far.
func (p *RowPrinter) RowCount() int { return p.rowCount }

// Finish completes the output, and reports the number of rows. isTruncated means that the query has rows beyond its limit.
func (p *RowPrinter) Finish(isTruncated bool) error {
	if err := p.FinishOutput(isTruncated); err != nil {
		return err
	}
	if isTruncated {
		p.out.PrintNotice("Stopped at the limit of %s, and there are more; --limit 0 prints all.", textformat.FormatQuantity(p.rowCount, "row"))
	} else if p.out.IsInteractive() {
		p.out.PrintNotice("%s.", textformat.FormatQuantity(p.rowCount, "row"))
	}
	return nil
}

// PrintHistory writes the first limit entries, or all of them if limit is zero.
func PrintHistory(out *report.Printer, entries []query.HistoryEntry, limit int) error {
	listedEntries := append([]query.HistoryEntry{}, sliceutil.Head(entries, limit)...) // never nil, so that JSON has an array
	defer out.NotifyOmitted(len(listedEntries), len(entries))
	return out.PrintList(struct {
		Queries []query.HistoryEntry `json:"queries"`
	}{listedEntries}, report.NewQueryHistoryTable(listedEntries))
}
