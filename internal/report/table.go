package report

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"riffle/internal/textformat"
	"riffle/model/parallel"
)

// Column describes one column of a Table.
type Column struct {
	Title     string
	IsNumeric bool // aligned right, and not escaped in Markdown, so it must not hold imported text
	// IsScriptOnly marks a column, such as the ID, that aligned text omits.
	IsScriptOnly bool
}

// Table is a list of rows that can be written in each format. FormatRow returns a new slice of unescaped text, and must be
// safe for concurrent use.
type Table struct {
	Columns   []Column
	Len       int
	FormatRow func(row int) []string
}

// WriteAligned writes the table for a terminal: with a header, and without the columns that are empty or IsScriptOnly.
// It builds each row twice, to measure it and to write it, so that a long table is never held in memory.
func (t Table) WriteAligned(out io.Writer) error {
	if t.Len == 0 {
		return nil
	}
	visibleIndexes, layouts := t.measureVisibleColumns()
	w, visibleCells := bufio.NewWriter(out), make([]string, len(visibleIndexes))
	writeRow := func(cells []string) {
		for i, index := range visibleIndexes {
			visibleCells[i] = textformat.SanitizeLine(cells[index])
		}
		WriteLine(w, strings.TrimRight(alignCells(visibleCells, layouts), " "))
	}
	writeRow(mapCells(t.listTitles(), strings.ToUpper))
	for i := range t.Len {
		writeRow(t.FormatRow(i))
	}
	return w.Flush()
}

// measureVisibleColumns returns the index and the layout of each column that WriteAligned shows.
func (t Table) measureVisibleColumns() (indexes []int, layouts []ColumnLayout) {
	measured := make([]ColumnLayout, len(t.Columns))
	for i := range t.Len {
		for j, cell := range t.FormatRow(i) {
			measured[j].expandToFit(textformat.SanitizeLine(cell))
		}
	}
	for j, column := range t.Columns {
		if column.IsScriptOnly || measured[j].Width == 0 {
			continue
		}
		layout := ColumnLayout{column.Title, measured[j].Width, column.IsNumeric}
		layout.expandToFit(column.Title)
		indexes, layouts = append(indexes, j), append(layouts, layout)
	}
	return indexes, layouts
}

// WriteTSV writes every column, tab-separated and without a header.
func (t Table) WriteTSV(out io.Writer) error {
	return parallel.WriteChunks(out, t.Len, func(text *bytes.Buffer, start, end uint32) error {
		for i := start; i < end; i++ {
			text.WriteString(strings.Join(mapCells(t.FormatRow(int(i)), textformat.SanitizeLine), "\t"))
			text.WriteByte('\n')
		}
		return nil
	})
}

// WriteCSV writes the table as CSV with a header.
func (t Table) WriteCSV(out io.Writer) error {
	if err := csv.NewWriter(out).WriteAll([][]string{t.listTitles()}); err != nil {
		return err
	}
	return parallel.WriteChunks(out, t.Len, func(text *bytes.Buffer, start, end uint32) error {
		w := csv.NewWriter(text)
		for i := start; i < end; i++ {
			_ = w.Write(mapCells(t.FormatRow(int(i)), escapeCSV)) // w.Error below returns the first error
		}
		w.Flush()
		return w.Error()
	})
}

// WriteMarkdown writes the table as GitHub Flavored Markdown.
func (t Table) WriteMarkdown(out io.Writer) error {
	w := bufio.NewWriter(out)
	writeRow := func(cells []string) { WriteLine(w, "| "+strings.Join(cells, " | ")+" |") }
	writeRow(t.listTitles())
	delimiterRow := slices.Repeat([]string{"---"}, len(t.Columns))
	for j, column := range t.Columns {
		if column.IsNumeric {
			delimiterRow[j] = "--:"
		}
	}
	writeRow(delimiterRow)
	for i := range t.Len {
		cells := t.FormatRow(i)
		for j, cell := range cells {
			if !t.Columns[j].IsNumeric {
				cells[j] = EscapeMarkdown(cell)
			}
		}
		writeRow(cells)
	}
	return w.Flush()
}

func (t Table) listTitles() []string {
	titles := make([]string, len(t.Columns))
	for j, column := range t.Columns {
		titles[j] = column.Title
	}
	return titles
}

// mapCells applies transform to each of cells in place, and returns cells.
func mapCells(cells []string, transform func(string) string) []string {
	for j, cell := range cells {
		cells[j] = transform(cell)
	}
	return cells
}
