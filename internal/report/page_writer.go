package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"riffle/internal/textformat"
)

// PageWriter writes a page of labeled lines and sections. It aligns each column across the consecutive lines that have a
// tab-terminated cell in it, so a line's last cell never widens a column.
type PageWriter struct {
	out    io.Writer
	buffer *bytes.Buffer
}

// NewPageWriter returns a writer that buffers its lines until Flush.
func NewPageWriter(out io.Writer) PageWriter { return PageWriter{out, new(bytes.Buffer)} }

// Write buffers text without sanitizing it. A tab ends a cell, and a newline ends a line.
func (w PageWriter) Write(text []byte) (int, error) { return w.buffer.Write(text) }

// WriteLine sanitizes cells and writes them as one line, without trailing blank cells.
func (w PageWriter) WriteLine(cells ...string) {
	fmt.Fprintln(w, strings.TrimRight(strings.Join(mapCells(cells, textformat.SanitizeLine), "\t"), "\t "))
}

// StartSection writes an empty line and a title.
func (w PageWriter) StartSection(title string) { fmt.Fprintf(w, "\n%s\n", title) }

// Flush aligns the buffered lines and writes them.
func (w PageWriter) Flush() error {
	var rows [][]string
	for line := range strings.Lines(w.buffer.String()) {
		rows = append(rows, strings.Split(line, "\t")) // the last cell keeps the newline
	}
	w.buffer.Reset()
	for i, layouts := range measurePageRows(rows) {
		w.buffer.WriteString(alignCells(rows[i], layouts))
	}
	_, err := w.buffer.WriteTo(w.out)
	return err
}

// measurePageRows returns a layout for each cell of rows.
func measurePageRows(rows [][]string) [][]ColumnLayout {
	layouts := make([][]ColumnLayout, len(rows))
	for i, cells := range rows {
		layouts[i] = make([]ColumnLayout, len(cells))
	}
	hasTerminatedCell := func(row, column int) bool { return row >= 0 && row < len(rows) && column < len(rows[row])-1 }
	for start := range rows {
		for column := range len(rows[start]) - 1 {
			if hasTerminatedCell(start-1, column) { // already measured with the first row of its block
				layouts[start][column] = layouts[start-1][column]
				continue
			}
			for row := start; hasTerminatedCell(row, column); row++ {
				layouts[start][column].expandToFit(rows[row][column])
			}
		}
	}
	return layouts
}
