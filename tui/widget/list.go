package widget

import (
	"math"
	"slices"
	"time"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/render"
)

// List is a scrollable, filterable list of rows with a cursor.
type List struct {
	host ListHost
	// BuildRows returns the rows for a width. It is called again when the width changes, and after Invalidate.
	BuildRows          func(width int) Rows
	EmptyText          string  // shown if there are no rows
	HasCards           bool    // each row also has its SecondLine
	ExtraCardLineCount int     // the number of ExtraLines in each card
	Filter             *Filter // nil to disable filtering

	rows            Rows
	matchIndexes    []int // the rows that match the filter; nil without a filter
	scannedCount    int   // the number of rows that the filter has tested
	pendingCursor   int   // the cursor to restore once filtering has found enough rows
	isBuilt         bool
	Cursor, TopRow  int // indexes among the rows that match the filter
	width, pageSize int
}

// GutterWidth is the number of cells left of a row, for the cursor and the mark. One more cell is left empty on the
// right.
const GutterWidth = 2

// NewList returns a list with a filter, whose rows come from buildRows.
func NewList(host ListHost, emptyText string, buildRows func(width int) Rows) *List {
	l := &List{host: host, BuildRows: buildRows, EmptyText: emptyText, width: 80, pageSize: 1}
	l.Filter = NewFilter(func() {
		rowIndex := l.RowIndex()
		l.restartFilter()
		l.Cursor, l.TopRow, l.pendingCursor = 0, 0, 0
		if !l.Filter.HasWords() {
			l.Cursor = rowIndex
		}
	})
	return l
}

// Invalidate makes the list call BuildRows again. The cursor keeps its position.
func (l *List) Invalidate() { l.isBuilt, l.scannedCount = false, 0 }

func (l *List) ensureBuilt() {
	if !l.isBuilt {
		previousCount := l.rows.Count
		l.rows, l.isBuilt = l.BuildRows(l.width), true
		// A long list keeps its matches if only its width has changed, which happens when the first match opens a preview.
		if l.scannedCount < filterBatchSize || l.rows.Count != previousCount || l.rows.TextAt == nil {
			l.restartFilter()
		}
		l.restoreCursor(max(l.Cursor, l.pendingCursor))
	}
}

func (l *List) restartFilter() {
	l.matchIndexes, l.scannedCount = nil, 0
	if l.Filter != nil && l.Filter.HasWords() {
		l.matchIndexes = []int{}
		l.continueFilter()
	}
}

// filterBatchSize is the number of rows that are filtered between two checks of the deadline.
const filterBatchSize = 1000

func (l *List) isFiltering() bool { return l.matchIndexes != nil && l.scannedCount < l.rows.Count }

// continueFilter filters more rows until the frame's deadline. The next frame continues from there, so keys are handled
// in between.
func (l *List) continueFilter() {
	for l.isFiltering() {
		if l.Filter.Matches(l.rows.BuildFilterText(l.scannedCount)) {
			l.matchIndexes = append(l.matchIndexes, l.scannedCount)
		}
		l.scannedCount++
		if l.scannedCount%filterBatchSize == 0 && time.Now().After(l.host.Deadline()) {
			return
		}
	}
}

// restoreCursor moves to cursor, now or as soon as the filter has found that many rows.
func (l *List) restoreCursor(cursor int) {
	l.MoveCursorTo(cursor, 1)
	if l.isFiltering() && l.Cursor < cursor {
		l.pendingCursor = cursor
	}
}

// Len returns the number of rows that match the filter.
func (l *List) Len() int {
	l.ensureBuilt()
	if l.matchIndexes != nil {
		return len(l.matchIndexes)
	}
	return l.rows.Count
}

// RowIndex returns the index of the selected row among all rows, ignoring the filter.
func (l *List) RowIndex() int {
	if l.Cursor < len(l.matchIndexes) {
		return l.matchIndexes[l.Cursor]
	}
	return l.Cursor
}

func (l *List) rowAt(i int) Row {
	if l.matchIndexes != nil {
		i = l.matchIndexes[i]
	}
	return l.rows.RowAt(i, l.width)
}

// MoveCursorTo selects the row at target, or the nearest that is not a label, searching first in direction (1 or -1).
func (l *List) MoveCursorTo(target, direction int) {
	count := l.Len()
	l.Cursor, l.pendingCursor = max(0, min(target, count-1)), 0
	for _, step := range []int{direction, -direction} {
		for i := l.Cursor; i >= 0 && i < count; i += step {
			if !l.rowAt(i).IsLabel {
				l.Cursor = i
				return
			}
		}
	}
}

// MoveCursor moves the cursor by delta rows, and skips labels.
func (l *List) MoveCursor(delta int) {
	if delta < 0 {
		l.MoveCursorTo(l.Cursor+delta, -1)
	} else {
		l.MoveCursorTo(l.Cursor+delta, 1)
	}
}

// SelectedRow returns the row under the cursor, or the zero Row if the list is empty.
func (l *List) SelectedRow() Row {
	if l.Len() == 0 {
		return Row{}
	}
	return l.rowAt(l.Cursor)
}

// SelectedRef returns the ref of the selected row, if it has one.
func (l *List) SelectedRef() (catalog.Ref, bool) {
	if ref := l.SelectedRow().Ref; ref != nil {
		return *ref, true
	}
	return catalog.Ref{}, false
}

// ActiveField returns the filter's field while the user types in it, and otherwise nil.
func (l *List) ActiveField() *Field {
	if l.Filter == nil {
		return nil
	}
	return l.Filter.ActiveOrNil()
}

// NewMovementBindings returns the bindings that move by a row or a page, which also work while typing.
func (l *List) NewMovementBindings() []keymap.Binding {
	newMoveFunc := func(rows int) func() { return func() { l.MoveCursor(rows) } }
	return []keymap.Binding{
		{Keys: "j down ctrl+n", Help: "down", ShortHelp: "down, up", Run: newMoveFunc(1)},
		{Keys: "k up ctrl+p", Help: "up", ShortHelp: "down, up", Run: newMoveFunc(-1)},
		{Keys: "pgdown", Help: "a page down", ShortHelp: "a page", Run: newMoveFunc(l.pageSize)},
		{Keys: "pgup", Help: "a page up", ShortHelp: "a page", Run: newMoveFunc(-l.pageSize)},
	}
}

// Bindings returns the bindings that filter, open, mark and move.
func (l *List) Bindings() []keymap.Binding {
	var bindings []keymap.Binding
	if l.Filter != nil {
		bindings = l.Filter.Bindings()
		if l.Filter.IsActive {
			return append(bindings, l.NewMovementBindings()...)
		}
	}
	switch r := l.SelectedRow(); {
	case r.OnOpen != nil:
		bindings = append(bindings, keymap.Binding{Keys: "enter", Help: "open", FooterText: "open", Run: r.OnOpen})
	case r.Ref != nil:
		bindings = append(bindings, keymap.Binding{Keys: "enter", Help: "open its page", FooterText: "open", Run: func() { l.host.OpenPage(*r.Ref) }})
	}
	if ref, ok := l.SelectedRef(); ok {
		bindings = append(bindings, keymap.Binding{Keys: "space", Help: "mark, to act on several", ShortHelp: "mark", Run: func() {
			l.host.ToggleMultiSelection(ref)
			l.MoveCursor(1)
		}})
	}
	return slices.Concat(bindings, l.NewMovementBindings(), []keymap.Binding{
		{Keys: "ctrl+d", Help: "half a page down", ShortHelp: "half a page", Run: func() { l.MoveCursor(max(1, l.pageSize/2)) }},
		{Keys: "ctrl+u", Help: "half a page up", ShortHelp: "half a page", Run: func() { l.MoveCursor(-max(1, l.pageSize/2)) }},
		{Keys: "g home", Help: "first", ShortHelp: "first, last", Run: func() { l.MoveCursorTo(0, 1) }},
		{Keys: "G end", Help: "last", ShortHelp: "first, last", Run: func() { l.restoreCursor(math.MaxInt) }},
	})
}

// DrawInPane draws the list inside pane, with the cursor's position in the border if the list scrolls.
func (l *List) DrawInPane(pane render.Pane, width, height int) []render.Line {
	body := l.Draw(width-2, height-2, pane.IsFocused)
	if pane.Status == nil && l.Len() > l.pageSize {
		pane.Status = render.NewText(render.StyleMuted, textformat.FormatCount(l.Cursor+1)+" of "+textformat.FormatCount(l.Len()))
	}
	return pane.Draw(width, height, func(int, int) []render.Line { return body })
}

// SetWidth sets the width at which the list is drawn, including its gutter.
func (l *List) SetWidth(width int) {
	if innerWidth := max(1, width-GutterWidth-1); innerWidth != l.width {
		l.width, l.isBuilt = innerWidth, false
	}
}

// Draw draws the filter and the visible rows. The cursor is drawn only if isFocused.
func (l *List) Draw(width, height int, isFocused bool) []render.Line {
	l.SetWidth(width)
	drawBody := func(width, height int) []render.Line { return l.drawRows(width, height, isFocused) }
	if l.Filter == nil {
		return drawBody(width, height)
	}
	l.ensureBuilt()
	if l.isFiltering() {
		l.continueFilter()
		l.restoreCursor(max(l.Cursor, l.pendingCursor))
		l.host.RequestRedraw()
	}
	totalCount := l.rows.Count - l.rows.LabelCount
	count := textformat.FormatCount(min(l.Len(), totalCount)) + " of " + textformat.FormatCount(totalCount)
	if l.isFiltering() {
		count = "filtering… " + count
	}
	return l.Filter.DrawAbove(width, height, render.NewText(render.StyleMuted, count), drawBody)
}

func (l *List) drawRows(width, height int, isFocused bool) []render.Line {
	count := l.Len()
	l.pageSize = max(1, height)
	if l.HasCards {
		l.pageSize = max(1, height/(2+l.ExtraCardLineCount))
	}
	if count == 0 {
		text := l.EmptyText
		if l.isFiltering() {
			text = ""
		} else if l.matchIndexes != nil {
			text = "Nothing matches the filter."
		}
		return IndentLines(GutterWidth, render.WrapText(render.StyleMuted, text, l.width))
	}
	margin := min(2, (l.pageSize-1)/2) // keeps a row's heading visible
	l.TopRow = max(0, min(max(l.TopRow, l.Cursor+margin+1-l.pageSize), l.Cursor-margin, count-l.pageSize))

	var lines []render.Line
	for i := l.TopRow; i < min(count, l.TopRow+l.pageSize); i++ {
		r, left := l.rowAt(i), render.NewSpaces(1)
		if l.Filter != nil {
			r.Line = l.Filter.Highlight(r.Line)
		}
		isSelected := isFocused && i == l.Cursor && !r.IsLabel
		if isSelected {
			left = render.NewText(render.StyleFocus, "▌")
		}
		mark := render.NewSpaces(1)
		if r.Ref != nil && slices.Contains(l.host.MultiSelection(), *r.Ref) {
			mark = render.NewText(render.StyleMark, "●")
		}
		rowLines := []render.Line{left.Join(mark, render.JustifyLine(r.Line, r.RightLine, l.width))}
		if l.HasCards {
			for _, line := range render.FitBlock(append([]render.Line{r.SecondLine}, r.ExtraLines...), l.width, 1+l.ExtraCardLineCount) {
				rowLines = append(rowLines, left.Join(render.NewSpaces(1), line))
			}
		}
		for k, line := range rowLines {
			if isSelected && (k == 0 || l.ExtraCardLineCount == 0) { // highlighting all of a tall card would hide its colors
				line = line.Fit(width).WithSelection()
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// ListHost is what a List needs from the application.
type ListHost interface {
	// Deadline returns the time at which the current frame is due. Filtering pauses then.
	Deadline() time.Time
	// RequestRedraw schedules another frame, in which filtering continues.
	RequestRedraw()
	// OpenPage opens the page of a row's ref.
	OpenPage(ref catalog.Ref)
	// MultiSelection returns the marked refs.
	MultiSelection() []catalog.Ref
	// ToggleMultiSelection marks or unmarks a row's ref.
	ToggleMultiSelection(ref catalog.Ref)
}

// IsFiltered reports whether the list shows only the rows that match its filter.
func (l *List) IsFiltered() bool { return l.matchIndexes != nil }
