package tabular

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"riffle/importer"
	"riffle/internal/textdecode"
)

// Rows reads the rows below a header. It skips blank rows, comment lines, a totals row, and the repeated headers of
// concatenated files.
type Rows struct {
	Header
	// AllowInvalidUTF8 replaces invalid UTF-8 in a cell with U+FFFD instead of failing, for logs that mix encodings.
	AllowInvalidUTF8 bool

	file       *importer.File
	closer     io.Closer
	scanner    rowScanner
	positions  []int                      // cell index of each Layout column; nil without a Layout
	dateOrders map[int]importer.DateOrder // by column
}

// Open finds the header of f and returns its rows, whose columns are identified by their index in the layout.
func (l Layout) Open(f *importer.File) (*Rows, error) {
	header, found := FindHeader(f, l.MatchesHeadings)
	if !found {
		var names []string
		for _, column := range l {
			if column.IsRequired {
				names = append(names, column.Names[0])
			}
		}
		return nil, f.Errorf(1, "no header like %s in the first %d lines", strings.Join(names, ","), maxTitleRows)
	}
	return l.OpenWithHeader(f, header)
}

// OpenWithHeader is like Open, for a header that has already been found.
func (l Layout) OpenWithHeader(f *importer.File, header Header) (*Rows, error) {
	rows, err := header.Open(f)
	if err == nil {
		rows.positions = l.FindPositions(header.Headings)
	}
	return rows, err
}

// Open returns the rows below the header, whose columns are identified by cell index. For a file without a header, use
// Header{Separator: ','}.
func (h Header) Open(f *importer.File) (*Rows, error) {
	input, err := f.Open()
	if err != nil {
		return nil, err
	}
	var preamble strings.Builder
	if _, err := io.CopyN(&preamble, input, int64(h.endOffset)); err != nil {
		return nil, errors.Join(f.WrapReadError(h.Line, err), input.Close())
	}
	r := &Rows{Header: h, file: f, closer: input, scanner: newRowScanner(input, h.Separator), dateOrders: map[int]importer.DateOrder{}}
	r.scanner.nextLine, r.scanner.skipsComments = 1+countLines(preamble.String()), true
	return r, nil
}

// IsOnlyRow reports whether f contains only the header.
func (h Header) IsOnlyRow(f *importer.File) bool {
	return len(bytes.TrimSpace(f.Head()[h.endOffset:])) == 0
}

// CopyForHeaderlessFile returns a copy of the header for reading another file that has the same columns and no header row.
func (h Header) CopyForHeaderlessFile() Header {
	return Header{Headings: h.Headings, Separator: h.Separator}
}

// Close closes the file.
func (r *Rows) Close() error { return r.closer.Close() }

// ForEach calls handle for each data row. Errors are prefixed with the file name and line number.
func (r *Rows) ForEach(ctx context.Context, handle func() error) error {
	for rowCount := 0; ; rowCount++ {
		if rowCount%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		err := r.scanner.scanRow()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && r.isDataRow() {
			err = r.validateRow()
			if err == nil {
				err = handle()
			}
		}
		if err != nil {
			return r.file.WrapReadError(r.scanner.line, err)
		}
	}
}

func (r *Rows) isDataRow() bool {
	cells := r.scanner.cells[:r.scanner.countCells()]
	return len(cells) > 0 && !r.isTotalsRow(cells) && !r.isRepeatedHeader(cells)
}

// isRepeatedHeader reports whether cells are the header of the next of several concatenated files. That file may
// start with a byte order mark, after which the scanner leaves the first cell's quotes in place.
func (r *Rows) isRepeatedHeader(cells []string) bool {
	if len(cells) != len(r.Headings) || !strings.Contains(cells[0], r.Headings[0]) || !slices.Equal(cells[1:], r.Headings[1:]) {
		return false
	}
	return strings.Trim(textdecode.DecodeString(cells[0]), `"`) == r.Headings[0]
}

// isTotalsRow reports whether cells are a totals row: "Total" or "Grand total", then no letters, and at least one empty or
// missing cell.
func (r *Rows) isTotalsRow(cells []string) bool {
	if !strings.EqualFold(cells[0], "total") && !strings.EqualFold(cells[0], "grand total") {
		return false
	}
	return len(cells) > 1 && (len(cells) < len(r.Headings) || slices.Contains(cells, "")) &&
		!slices.ContainsFunc(cells[1:], func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) })
}

func (r *Rows) validateRow() error {
	if width := r.scanner.countCells(); r.Headings != nil && width > len(r.Headings) {
		return fmt.Errorf("the row has %d cells and the header has %d; quote any cell that contains %q", width, len(r.Headings), r.Separator)
	}
	if utf8.ValidString(r.scanner.rowText) {
		return nil
	}
	if !r.AllowInvalidUTF8 {
		return errors.New(`this is not UTF-8 text; save the file as "CSV UTF-8"`)
	}
	for i, cell := range r.scanner.cells {
		r.scanner.cells[i] = strings.ToValidUTF8(cell, "\ufffd")
	}
	return nil
}

// RowLine returns the line on which the current row starts.
func (r *Rows) RowLine() int { return r.scanner.line }

// FileLine returns the file name and line number of the current row, for a model.Skip.
func (r *Rows) FileLine() string { return r.file.FormatLocation(r.scanner.line) }

// Cells returns the current row's cells by position. The slice is reused.
func (r *Rows) Cells() []string { return r.scanner.cells }

// CellIndex returns the cell index of column, or -1 if the file lacks it.
func (r *Rows) CellIndex(column int) int {
	if r.positions == nil {
		return column
	}
	return r.positions[column]
}

// HasColumn reports whether the file has a column.
func (r *Rows) HasColumn(column int) bool { return r.CellIndex(column) >= 0 }

// CellText returns the trimmed cell in column, or "" if the file or the row lacks it. The string stays valid but retains
// the whole input block, so clone it before storing it.
func (r *Rows) CellText(column int) string { return r.scanner.getCell(r.CellIndex(column)) }

func (s *rowScanner) getCell(position int) string {
	if position < 0 || position >= len(s.cells) {
		return ""
	}
	return s.cells[position]
}

// WrapCellError prefixes err with the heading of column.
func (r *Rows) WrapCellError(column int, err error) error {
	if position := r.CellIndex(column); position >= 0 && position < len(r.Headings) {
		return fmt.Errorf("column %q: %w", r.Headings[position], err)
	}
	return fmt.Errorf("column %d: %w", r.CellIndex(column)+1, err)
}
