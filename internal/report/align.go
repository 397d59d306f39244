package report

import (
	"bufio"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// columnSeparator separates the columns of aligned text.
const columnSeparator = "  "

// ColumnLayout is the title, width and alignment of one column of aligned text.
type ColumnLayout struct {
	Title     string
	Width     int  // in terminal cells
	IsNumeric bool // aligned right
}

// expandToFit widens the column, if needed, so that it holds cell.
func (l *ColumnLayout) expandToFit(cell string) { l.Width = max(l.Width, ansi.StringWidth(cell)) }

// alignCells pads each cell to the width of its column, and joins the cells into a line. A last cell that is aligned
// left is not padded. Tables, query results and pages are all rendered by this function.
func alignCells(cells []string, layouts []ColumnLayout) string {
	var line strings.Builder
	for i, cell := range cells {
		if i > 0 {
			line.WriteString(columnSeparator)
		}
		if i == len(cells)-1 && !layouts[i].IsNumeric {
			line.WriteString(cell)
			break
		}
		padding := strings.Repeat(" ", max(0, layouts[i].Width-ansi.StringWidth(cell)))
		if layouts[i].IsNumeric {
			line.WriteString(padding + cell)
		} else {
			line.WriteString(cell + padding)
		}
	}
	return line.String()
}

// WriteLine writes line and a newline to w. The caller gets any write error from w.Flush.
func WriteLine(w *bufio.Writer, line string) {
	_, _ = w.WriteString(line)
	_ = w.WriteByte('\n')
}
