package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Screen tracks the contents of a terminal, in order to write only the cells that change. The zero value clears the
// terminal on its first update.
type Screen struct {
	rows   []screenRow
	styles []cellStyle // index 0 is the default style

	output     []byte
	styleIndex uint16 // the terminal's current style
	x, y       int    // the cursor position; x is negative if it is unknown
}

// Update returns the bytes that change the terminal's contents to frame, which comes from Painter.Paint. They are valid
// until the next call.
func (s *Screen) Update(frame string) []byte {
	rows := s.parseFrame(frame)
	s.scrollBestRegion(rows)
	return s.applyRows(rows, s.updateRow)
}

// UpdateRows is like Update, but rewrites each changed row completely. It uses less CPU time and more bytes, which
// suits a local terminal.
func (s *Screen) UpdateRows(frame string) []byte {
	return s.applyRows(s.parseFrame(frame), s.rewriteRow)
}

// parseFrame starts an update and returns the rows of frame. If the height has changed, it clears the terminal.
func (s *Screen) parseFrame(frame string) []screenRow {
	s.output = s.output[:0]
	if height := strings.Count(frame, "\n") + 1; height != len(s.rows) {
		*s = Screen{rows: make([]screenRow, height), styles: []cellStyle{{}}, output: []byte(ansi.ResetStyle + ansi.EraseEntireScreen), x: -1}
	}
	rows := slices.Clone(s.rows)
	for y, painted := range strings.Split(frame, "\n") {
		if painted != rows[y].text {
			rows[y] = s.parseRow(painted)
		}
	}
	return rows
}

func (s *Screen) applyRows(rows []screenRow, update func(y int, previous, next screenRow)) []byte {
	for y := range rows {
		if rows[y].text != s.rows[y].text {
			update(y, s.rows[y], rows[y])
		}
	}
	s.rows = rows
	return s.output
}

// scrollBestRegion scrolls the range of rows for which scrolling saves the most output, if any. The scrolled rows need
// not equal rows exactly, because a pane beside a list does not scroll with it.
func (s *Screen) scrollBestRegion(rows []screenRow) {
	const maxShift, minSaving = 6, 30
	best, offset, from, to := minSaving, 0, 0, 0
	baseCosts := make([]int, len(rows))
	for y := range rows {
		baseCosts[y] = estimateUpdateCost(s.rows[y], rows[y])
	}
	for shift := -maxShift; shift <= maxShift; shift++ {
		start, saved := max(0, -shift), 0
		for y := start; shift != 0 && y < min(len(rows), len(rows)-shift); y++ {
			if saved == 0 && baseCosts[y] == 0 {
				start = y + 1
				continue
			}
			saved += baseCosts[y] - estimateUpdateCost(s.rows[y+shift], rows[y])
			if saved <= 0 {
				start, saved = y+1, 0
			} else if saved > best {
				lo, hi := y+1, y+1+shift // the rows that scrolling clears
				if shift < 0 {
					lo, hi = start+shift, start
				}
				net := saved
				for i := lo; i < hi; i++ {
					net += baseCosts[i] - estimateUpdateCost(screenRow{}, rows[i])
				}
				if net > best {
					best, offset, from, to = net, shift, start, y+1
				}
			}
		}
	}
	if offset != 0 {
		s.scrollRegion(min(from, from+offset), max(to, to+offset), offset)
	}
}

// scrollRegion scrolls the rows in [top, bottom) up by offset, or down if offset is negative.
func (s *Screen) scrollRegion(top, bottom, offset int) {
	s.setStyle(0)
	s.output = fmt.Appendf(s.output, "\x1b[%d;%dr\x1b[%[1]dH", top+1, bottom)
	region := s.rows[top:bottom]
	if offset > 0 {
		s.output = append(s.output, ansi.DeleteLine(offset)...)
		clear(region[copy(region, region[offset:]):])
	} else {
		s.output = append(s.output, ansi.InsertLine(-offset)...)
		copy(region[-offset:], region)
		clear(region[:-offset])
	}
	s.output, s.x = append(s.output, "\x1b[r"...), -1
}

func (s *Screen) rewriteRow(y int, previous, next screenRow) {
	s.moveCursor(0, y)
	s.setStyle(0)
	if previous.hasAmbiguousWidth || next.hasAmbiguousWidth {
		s.output = append(s.output, ansi.EraseLineRight...)
	}
	s.output, s.x = append(s.output, next.text...), -1
}

func (s *Screen) updateRow(y int, previous, next screenRow) {
	if previous.hasAmbiguousWidth || next.hasAmbiguousWidth {
		s.rewriteRow(y, previous, next)
		return
	}
	for x := 0; x < len(next.cells); x++ {
		if next.cells[x] != previous.cellAt(x) {
			x += s.writeCell(next.cells, x, y) - 1
		}
	}
	if len(previous.cells) > len(next.cells) {
		s.moveCursor(len(next.cells), y)
		s.ensureStyle(blankCell)
		s.output = append(s.output, ansi.EraseLineRight...)
	}
}

// writeCell writes cells[x] on row y, or erases a long run of blanks that starts there. It returns the number of cells
// covered.
func (s *Screen) writeCell(cells []cell, x, y int) int {
	const moveCost = 4
	if s.y == y && s.x >= 0 && s.x <= x && x-s.x <= moveCost &&
		!slices.ContainsFunc(cells[s.x:x], func(c cell) bool { return !s.canWrite(c) || c.char >= utf8.RuneSelf }) {
		for ; s.x < x; s.x++ {
			s.output = append(s.output, byte(cells[s.x].char))
		}
	}
	s.moveCursor(x, y)
	s.ensureStyle(cells[x])
	if blanks := slices.IndexFunc(cells[x:], func(c cell) bool { return c != blankCell }); blanks > 2*moveCost {
		s.output = append(s.output, ansi.EraseCharacter(blanks)...)
		return blanks
	}
	s.output = utf8.AppendRune(s.output, cells[x].char)
	s.x++
	return 1
}

func (s *Screen) moveCursor(x, y int) {
	switch {
	case s.x == x && s.y == y:
	case s.x >= 0 && s.x < x && s.y == y:
		s.output = append(s.output, ansi.CursorForward(x-s.x)...)
	default:
		s.output = append(s.output, ansi.CursorPosition(x+1, y+1)...)
	}
	s.x, s.y = x, y
}

func (s *Screen) canWrite(c cell) bool {
	return c.styleIndex == s.styleIndex || c == blankCell && !s.styles[s.styleIndex].isVisibleOnSpace
}

func (s *Screen) ensureStyle(c cell) {
	if !s.canWrite(c) {
		s.setStyle(c.styleIndex)
	}
}

func (s *Screen) setStyle(index uint16) {
	switch previous, next := s.styles[s.styleIndex], s.styles[index]; {
	case index == s.styleIndex:
	case index == 0:
		s.output = append(s.output, ansi.ResetStyle...)
	case s.styleIndex == 0:
		s.output = append(s.output, next.sequence...)
	default:
		s.output = append(s.output, "\x1b["...)
		if !previous.isForegroundOnly || !next.isForegroundOnly {
			s.output = append(s.output, "0;"...)
		}
		s.output = append(s.output, next.sequence[len("\x1b["):]...)
	}
	s.styleIndex = index
}
