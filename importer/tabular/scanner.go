package tabular

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"riffle/importer"
)

// Limits on one row.
const (
	MaxRowSize = importer.MaxLineBytes // bytes
	MaxCells   = 1 << 16
)

var (
	errUnclosedQuote = errors.New(`a cell opens with a quote that is never closed; is the file cut off?`)
	errStrayQuote    = errors.New(`a quoted cell has text after its closing quote; inside a quoted cell, write a quote as ""`)
	errIncompleteRow = errors.New("the row continues in the next block")
)

// inputBlock is a chunk of the input. Blocks form a lazily read linked list, so a copy of a scanner can look ahead even on a
// stream.
type inputBlock struct {
	text string
	err  error // io.EOF or a read error after text; nil if another block follows
	next *inputBlock
}

// rowScanner splits text into rows. Unlike encoding/csv, it accepts any line ending and quotes inside unquoted cells,
// while still detecting an unclosed quote and limiting the size of a row.
type rowScanner struct {
	input         io.Reader
	lastBlock     *inputBlock
	pendingText   string // unconsumed text, up to the end of lastBlock
	separator     byte
	skipsComments bool

	cells    []string
	rowText  string // the text of the row
	line     int    // where the row starts
	nextLine int
}

func newRowScanner(input io.Reader, separator byte) rowScanner {
	return rowScanner{input: input, lastBlock: new(inputBlock), separator: separator, nextLine: 1}
}

// loadBlock appends the next block, which is at least as large as the pending text, so that rescanning a long row takes
// amortized linear time.
func (s *rowScanner) loadBlock() {
	const blockSize = 128 << 10
	if s.lastBlock.next == nil {
		var text strings.Builder
		size := max(blockSize, len(s.pendingText))
		text.Grow(size)
		_, err := io.CopyN(&text, s.input, int64(size))
		s.lastBlock.next = &inputBlock{text: text.String(), err: err}
	}
	s.lastBlock = s.lastBlock.next
	s.pendingText += s.lastBlock.text
}

// scanRow reads the next row, which may be blank. It returns io.EOF after the last.
func (s *rowScanner) scanRow() error {
	for s.line = s.nextLine; ; s.loadBlock() {
		atEOF := errors.Is(s.lastBlock.err, io.EOF)
		if s.pendingText == "" && atEOF {
			return io.EOF
		}
		size, err := s.splitRow(s.pendingText, atEOF)
		switch {
		case err == nil:
			s.rowText, s.pendingText = s.pendingText[:size], s.pendingText[size:]
			s.nextLine += countLines(s.rowText)
			return nil
		case !errors.Is(err, errIncompleteRow):
			return err
		case s.lastBlock.err != nil:
			return s.lastBlock.err
		case len(s.pendingText) > MaxRowSize:
			return fmt.Errorf("the row is longer than the limit of %d MiB; a quote may be unclosed", MaxRowSize>>20)
		}
	}
}

func countLines(text string) int {
	lines := strings.Count(text, "\n")
	if carriageReturns := strings.Count(text, "\r"); carriageReturns > 0 {
		lines += carriageReturns - strings.Count(text, "\r\n")
	}
	return lines
}

// splitRow stores the cells of the first row of text in s.cells, and returns the row's size in bytes.
func (s *rowScanner) splitRow(text string, atEOF bool) (int, error) {
	s.cells = s.cells[:0]
	if s.skipsComments && isComment(text) {
		return findRowEnd(text, findUnquotedEnd(text, 0, '\n'), atEOF)
	}
	for offset := 0; len(s.cells) < MaxCells; offset++ {
		cell, end, err := s.parseCell(text, offset, atEOF)
		if err != nil {
			return 0, err
		}
		s.cells = append(s.cells, strings.TrimSpace(cell))
		offset = end
		if offset == len(text) || text[offset] != s.separator {
			return findRowEnd(text, offset, atEOF)
		}
	}
	return 0, fmt.Errorf("the row has more than the limit of %d cells", MaxCells)
}

func isComment(text string) bool {
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##") && strings.HasPrefix(strings.TrimLeft(text, "#"), " ") || strings.HasPrefix(text, "```")
}

func findRowEnd(text string, offset int, atEOF bool) (int, error) {
	switch {
	case !atEOF && offset+1 >= len(text):
		return 0, errIncompleteRow
	case strings.HasPrefix(text[offset:], "\r\n"):
		return offset + 2, nil
	}
	return min(offset+1, len(text)), nil
}

func findUnquotedEnd(text string, offset int, separator byte) int {
	for offset < len(text) && text[offset] != separator && text[offset] != '\n' && text[offset] != '\r' {
		offset++
	}
	return offset
}

// parseCell parses the cell at offset start, and returns its value and end offset.
func (s *rowScanner) parseCell(text string, start int, atEOF bool) (cell string, end int, err error) {
	for start < len(text) && text[start] == ' ' {
		start++
	}
	if start == len(text) || text[start] != '"' {
		end = findUnquotedEnd(text, start, s.separator)
		return text[start:end], end, nil
	}
	closing, hasEscapedQuote := findClosingQuote(text, start+1)
	if closing < 0 && atEOF {
		return "", 0, errUnclosedQuote
	} else if closing < 0 {
		return "", 0, errIncompleteRow
	}
	cell, end = text[start+1:closing], findUnquotedEnd(text, closing+1, s.separator)
	switch after := text[closing+1 : end]; {
	case strings.HasPrefix(after, ".") && !strings.ContainsAny(cell, "\r\n"): // a hand-typed SQL name, such as "Sales".orders
		cell = text[start:end]
	case strings.Trim(after, " \t") != "":
		return "", 0, errStrayQuote
	case hasEscapedQuote:
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	return cell, end, nil
}

func findClosingQuote(text string, offset int) (closing int, hasEscapedQuote bool) {
	for {
		next := strings.IndexByte(text[offset:], '"')
		if next < 0 {
			return -1, hasEscapedQuote
		}
		offset += next + 1
		if offset == len(text) || text[offset] != '"' {
			return offset - 1, hasEscapedQuote
		}
		offset, hasEscapedQuote = offset+1, true
	}
}

// countCells returns the number of cells in the row, excluding trailing empty ones.
func (s *rowScanner) countCells() int {
	width := len(s.cells)
	for width > 0 && s.cells[width-1] == "" {
		width--
	}
	return width
}
