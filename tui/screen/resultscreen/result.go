package resultscreen

import (
	"sort"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/tui/widget"
)

// Result is what a TabbedScreen shows. Its functions read the catalog that it was computed from.
type Result struct {
	DataDescription string // describes the data that the result is based on; optional
	SummaryLine     string
	Caveats         []string
	Tabs            []*Tab
	// Report is the analysis result that the tabs show, for the bindings of the screen. It may be nil.
	Report any
}

// Tab is one list of a Result, made of sections.
type Tab struct {
	Title, EmptyText string
	Count            int
	BuildTable       func() report.Table         // for copying the list; optional, and runs in the background
	BuildTextRows    func(width int) widget.Rows // replaces the sections, for wrapped text
	Load             func(*catalog.Catalog) *Tab // optional; builds a slow tab to replace this one when it is first shown
	sections         []Section
	sectionStarts    []int // the index of each section's first row, which is its heading if it has one
	rowCount         int
}

// AddSection appends section, unless it has no rows.
func (t *Tab) AddSection(section Section) {
	if section.Count == 0 {
		return
	}
	t.sections, t.sectionStarts = append(t.sections, section), append(t.sectionStarts, t.rowCount)
	t.rowCount += section.Count
	if section.title != "" {
		t.rowCount++
	}
}

// locateRow returns the section that contains row i, and the row's index in it, which is -1 for the heading.
func (t *Tab) locateRow(i int) (*Section, int) {
	sectionIndex := sort.SearchInts(t.sectionStarts, i+1) - 1
	if t.sections[sectionIndex].title != "" {
		i--
	}
	return &t.sections[sectionIndex], i - t.sectionStarts[sectionIndex]
}

// countEntriesThrough counts the rows up to and including row i, without headings. Either every section has a heading,
// or none does.
func (t *Tab) countEntriesThrough(i int) int {
	if len(t.sections) == 0 || t.sections[0].title == "" {
		return i + 1
	}
	return i + 1 - sort.SearchInts(t.sectionStarts, i+1)
}

// buildRows joins the sections. Unlike widget.JoinRows it uses binary search, because a deep lineage has one section
// per depth.
func (t *Tab) buildRows(width int) widget.Rows {
	if t.BuildTextRows != nil {
		return t.BuildTextRows(width)
	}
	return widget.Rows{
		Count: t.rowCount, LabelCount: t.rowCount - t.countEntriesThrough(t.rowCount-1),
		RowAt: func(i, width int) widget.Row {
			p, i := t.locateRow(i)
			if i < 0 {
				return widget.NewHeadingRow(p.title)
			}
			return p.RowAt(i, width)
		},
		TextAt: func(i int) string {
			if p, i := t.locateRow(i); i >= 0 {
				return p.BuildFilterText(i) + " " + p.title
			}
			return ""
		},
	}
}

// Section is a group of rows under an optional heading.
type Section struct {
	title string
	widget.Rows
	detailAt func(i int) Detail // optional
}

// Detail is the explanation of the selected row.
type Detail struct {
	Title, Text     string
	Path            []catalog.LineageStep
	SuggestedConfig string // a configuration snippet that resolves a finding
}

// NewSection returns a section with a row for each of items. getDetail may be nil.
func NewSection[T any](title string, items []T, drawRow func(T, int) widget.Row, getText func(T) string, getDetail func(T) Detail) Section {
	section := Section{title: title,
		Count:  len(items),
		RowAt:  func(i, width int) widget.Row { return drawRow(items[i], width) },
		TextAt: func(i int) string { return getText(items[i]) }}
	if getDetail != nil {
		section.detailAt = func(i int) Detail { return getDetail(items[i]) }
	}
	return section
}
