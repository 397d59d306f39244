package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// screenRow is one line of a Screen.
type screenRow struct {
	text  string
	cells []cell // without trailing blanks
	// hasAmbiguousWidth is set if the row has text whose width differs between terminals. Such a row has no cells, and is
	// rewritten completely.
	hasAmbiguousWidth bool
}

type cell struct {
	char       rune
	styleIndex uint16
}

var blankCell = cell{char: ' '}

func (r screenRow) cellAt(x int) cell {
	if x < len(r.cells) {
		return r.cells[x]
	}
	return blankCell
}

// estimateUpdateCost returns approximately how many cells must be written to turn previous into next.
func estimateUpdateCost(previous, next screenRow) (count int) {
	if previous.text == next.text {
		return 0
	} else if previous.hasAmbiguousWidth || next.hasAmbiguousWidth {
		return len(next.text) / 2
	}
	for x, c := range next.cells {
		if c != blankCell && c != previous.cellAt(x) {
			count++
		}
	}
	return count
}

// cellStyle is an SGR sequence from a Painter, with the properties that allow shorter updates.
type cellStyle struct {
	sequence         string
	isVisibleOnSpace bool
	isForegroundOnly bool
}

func (s *Screen) internStyle(sequence string) uint16 {
	if i := slices.IndexFunc(s.styles, func(style cellStyle) bool { return style.sequence == sequence }); i >= 0 {
		return uint16(i)
	}
	style := cellStyle{sequence: strings.Clone(sequence), isForegroundOnly: true}
	for parameters := strings.Split(strings.Trim(sequence, "\x1b[m"), ";"); len(parameters) > 0; parameters = parameters[1:] {
		switch parameter := parameters[0]; {
		case parameter == "38" && len(parameters) >= 3 && parameters[1] == "5":
			parameters = parameters[2:]
		case parameter == "38" && len(parameters) >= 5:
			parameters = parameters[4:]
		case len(parameter) == 2 && (parameter[0] == '3' || parameter[0] == '9'):
		case parameter == "1", parameter == "2", parameter == "3": // bold, faint, italic
			style.isForegroundOnly = false
		default:
			style.isForegroundOnly, style.isVisibleOnSpace = false, true
		}
	}
	s.styles = append(s.styles, style)
	return uint16(len(s.styles) - 1)
}

func (s *Screen) parseRow(painted string) screenRow {
	painted = strings.Clone(painted) // so that a row does not retain the complete frame
	cells, styleIndex := make([]cell, 0, len(s.rows[0].cells)+8), uint16(0)
	for rest := painted; rest != ""; {
		if rest[0] == ansi.ESC {
			end := strings.IndexByte(rest, 'm') + 1
			if rest[:end] == ansi.ResetStyle {
				styleIndex = 0
			} else {
				styleIndex = s.internStyle(s.styles[styleIndex].sequence + rest[:end])
			}
			rest = rest[end:]
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		switch {
		case r >= utf8.RuneSelf && !isNarrow(r):
			return screenRow{text: painted, hasAmbiguousWidth: true}
		case r == ' ' && !s.styles[styleIndex].isVisibleOnSpace:
			cells = append(cells, blankCell)
		default:
			cells = append(cells, cell{r, styleIndex})
		}
	}
	for len(cells) > 0 && cells[len(cells)-1] == blankCell {
		cells = cells[:len(cells)-1]
	}
	return screenRow{text: painted, cells: cells}
}

// isNarrow reports whether r is one cell wide in every terminal: Latin, Greek and Cyrillic letters, and the explorer's
// own glyphs.
func isNarrow(r rune) bool {
	const arrows, shapes = 0x2190, 0x25fc
	return r >= 0x2500 && r <= shapes || r > 0xad && r < 0x300 || r >= 0x370 && r < 0x483 || r >= arrows && r < 0x2200 || toASCII(r) < utf8.RuneSelf
}
