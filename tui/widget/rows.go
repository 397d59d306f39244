package widget

import (
	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/tui/render"
)

// Row is one entry of a list.
type Row struct {
	Line       render.Line
	RightLine  render.Line   // right-aligned
	SecondLine render.Line   // only in a list of cards
	ExtraLines []render.Line // follow SecondLine
	Ref        *catalog.Ref  // enter opens it, and space marks it
	OnOpen     func()        // replaces opening Ref
	IsLabel    bool          // a heading or a gap, which the cursor skips
}

// NewNodeRef returns a ref to node n, for Row.Ref.
func NewNodeRef(n uint32) *catalog.Ref { return &catalog.Ref{Node: n} }

// Rows is the content of a List. Only the visible rows are built.
type Rows struct {
	Count      int
	LabelCount int // how many of the rows are labels
	RowAt      func(i, width int) Row
	// TextAt returns the text that the filter matches for row i. It is optional, and avoids building the row.
	TextAt func(i int) string
}

// NewStaticRows returns Rows for rows that are already built.
func NewStaticRows(rows []Row) Rows {
	static := Rows{Count: len(rows), RowAt: func(i, _ int) Row { return rows[i] }}
	for _, r := range rows {
		if r.IsLabel {
			static.LabelCount++
		}
	}
	return static
}

// JoinRows concatenates parts.
func JoinRows(parts ...Rows) Rows {
	findPart := func(i int) (Rows, int) {
		for _, part := range parts {
			if i < part.Count {
				return part, i
			}
			i -= part.Count
		}
		return Rows{}, 0
	}
	joined := Rows{
		RowAt:  func(i, width int) Row { part, i := findPart(i); return part.RowAt(i, width) },
		TextAt: func(i int) string { part, i := findPart(i); return part.BuildFilterText(i) },
	}
	for _, part := range parts {
		joined.Count, joined.LabelCount = joined.Count+part.Count, joined.LabelCount+part.LabelCount
	}
	return joined
}

// BuildFilterText returns the text that the filter matches for row i. It is empty for a label, unless TextAt is set.
func (r Rows) BuildFilterText(i int) string {
	if r.TextAt != nil {
		return r.TextAt(i)
	}
	if row := r.RowAt(i, 1000); !row.IsLabel {
		return row.Line.String() + " " + row.RightLine.String()
	}
	return ""
}

// NewHeadingRow returns a label row with text as a heading.
func NewHeadingRow(text string) Row {
	return Row{Line: render.NewText(render.StyleHeading, text), IsLabel: true}
}

// NewSectionRows returns body with a heading above it and a gap below it, or no rows if body is empty.
func NewSectionRows(title string, body Rows) Rows {
	if body.Count == 0 {
		return body
	}
	return JoinRows(NewStaticRows([]Row{NewHeadingRow(title)}), body, NewStaticRows([]Row{{IsLabel: true}}))
}

// NewTextRows returns a row for each of lines.
func NewTextRows(lines []render.Line) []Row {
	rows := make([]Row, len(lines))
	for i, line := range lines {
		rows[i] = Row{Line: line}
	}
	return rows
}

// FormatCountHeading returns title followed by count, or "" if title is empty.
func FormatCountHeading(title string, count int) string {
	if title == "" {
		return ""
	}
	return title + " · " + textformat.FormatCount(count)
}

// IndentLines prefixes each of lines with width spaces, in place, and returns lines.
func IndentLines(width int, lines []render.Line) []render.Line {
	for i, line := range lines {
		lines[i] = render.NewSpaces(width).Join(line)
	}
	return lines
}
