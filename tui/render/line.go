// Package render draws the explorer's text: styled lines, measured in cells, laid out in panes.
// NewText and Line.Add sanitize all text, so imported data cannot reach the terminal as a control sequence.
package render

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"riffle/internal/textformat"
)

// span is sanitized text in one style.
type span struct {
	text       string
	width      int
	style      Style
	isSelected bool
}

// Line is one row of the screen. Its methods return new lines.
type Line []span

// NewText returns a line that holds text, sanitized, in style.
func NewText(style Style, text string) Line { return Line(nil).Add(style, text) }

func newSpan(style Style, text string) span {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = isolateCombiningMarks(text)
			return span{text: text, width: ansi.StringWidth(text), style: style}
		}
	}
	return span{text: text, width: len(text), style: style}
}

// isolateCombiningMarks adds a base character to a combining mark at either end of text, which would otherwise combine
// with the adjacent cell.
func isolateCombiningMarks(text string) string {
	const base = "◌"
	first, _ := utf8.DecodeRuneInString(text)
	if last, _ := utf8.DecodeLastRuneInString(text); isSingleCluster(last, ' ') {
		text += base
	}
	if isSingleCluster(' ', first) {
		text = base + text
	}
	return text
}

// isSingleCluster reports whether first followed by second is one grapheme cluster.
func isSingleCluster(first, second rune) bool {
	const firstSelected = 0x300
	if max(first, second) < firstSelected {
		return false
	}
	pair := string([]rune{first, second})
	cluster, _ := ansi.FirstGraphemeCluster(pair, ansi.GraphemeWidth)
	return cluster == pair
}

// NewSpaces returns a line of width spaces.
func NewSpaces(width int) Line {
	if width <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(" ", width), width: width}}
}

// Add appends text in a style.
func (l Line) Add(style Style, text string) Line {
	if text == "" {
		return l
	}
	return l.Join(Line{newSpan(style, textformat.SanitizeLine(text))})
}

// Join appends other lines.
func (l Line) Join(others ...Line) Line {
	size := len(l)
	for _, other := range others {
		size += len(other)
	}
	if size == len(l) {
		return l[:size:size]
	}
	joined := append(make(Line, 0, size), l...)
	for _, other := range others {
		joined = append(joined, other...)
	}
	return joined
}

// JoinWithDots joins the non-empty parts with " · ".
func JoinWithDots(parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = line.Add(StyleMuted, " · ")
		}
		line = line.Join(part)
	}
	return line
}

// Width returns the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// String returns the line's text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Cut returns the columns in [from, to). Half of a wide character becomes a space.
func (l Line) Cut(from, to int) Line {
	var cut Line
	for _, s := range l {
		lo, hi := max(from, 0), min(to, s.width)
		from, to = from-s.width, to-s.width
		if lo >= hi {
			continue
		}
		if hi-lo < s.width {
			s.text, s.width = cutText(s, lo, hi), hi-lo
		}
		cut = append(cut, s)
	}
	return cut
}

func cutText(s span, lo, hi int) string {
	var text strings.Builder
	for position, rest := 0, s.text; position < hi && rest != ""; {
		cluster, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
		if position >= lo && position+width <= hi {
			text.WriteString(cluster)
		} else {
			text.WriteString(strings.Repeat(" ", max(0, min(position+width, hi)-max(position, lo))))
		}
		position, rest = position+width, rest[len(cluster):]
	}
	return text.String()
}

// Truncate shortens a line that exceeds width, and ends it with an ellipsis.
func (l Line) Truncate(width int) Line {
	if l.Width() <= width {
		return l
	} else if width <= 0 {
		return nil
	}
	return l.Cut(0, width-1).Add(StyleMuted, "…")
}

// TruncateStart is like Truncate but removes the start, for qualified names, whose end is the most specific part.
func (l Line) TruncateStart(width int) Line {
	if l.Width() <= width || width <= 0 {
		return l.Truncate(width)
	}
	return NewText(StyleMuted, "…").Join(l.Cut(l.Width()-width+1, l.Width()))
}

// Fit truncates or pads the line to width.
func (l Line) Fit(width int) Line {
	l = l.Truncate(width)
	return l.Join(NewSpaces(width - l.Width()))
}

// AlignRight is like Fit, but pads on the left.
func (l Line) AlignRight(width int) Line {
	l = l.Truncate(width)
	return NewSpaces(width - l.Width()).Join(l)
}

// JustifyLine puts left and right at the two ends of width cells. It limits right to two thirds of width, and truncates
// left to fit.
func JustifyLine(left, right Line, width int) Line {
	right = right.Truncate(width * 2 / 3)
	if len(right) == 0 {
		return left.Fit(width)
	}
	return left.Fit(width-right.Width()-1).Join(NewSpaces(1), right)
}

// WithSelection returns the line styled as the selected row.
func (l Line) WithSelection() Line {
	selected := make(Line, len(l))
	for i, s := range l {
		s.isSelected = true
		selected[i] = s
	}
	return selected
}

// Restyle applies style to the bytes [start, end) of String, expanded to complete grapheme clusters.
func (l Line) Restyle(start, end int, style Style) Line {
	var line Line
	for _, s := range l {
		lo, hi := max(start, 0), min(end, len(s.text))
		start, end = start-len(s.text), end-len(s.text)
		if lo >= hi {
			line = append(line, s)
		} else {
			lo, hi = expandToClusters(s.text, lo, hi)
			line = line.Add(s.style, s.text[:lo]).Add(style, s.text[lo:hi]).Add(s.style, s.text[hi:])
		}
	}
	return line
}

// FindColumnAfter returns the column after the grapheme cluster that contains byte position of String.
func (l Line) FindColumnAfter(position int) int {
	text := l.String()
	_, end := expandToClusters(text, position, min(position+1, len(text)))
	return ansi.StringWidth(text[:end])
}

func expandToClusters(text string, lo, hi int) (start, end int) {
	for end < hi {
		cluster, _ := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		end += len(cluster)
		if end <= lo {
			start = end
		}
	}
	return start, end
}

// Wrap breaks the line into lines of at most width cells, between words where possible.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2)
	if l.Width() <= width {
		return []Line{l}
	}
	lines, used := []Line{nil}, 0
	for _, s := range l {
		for word := range strings.SplitAfterSeq(s.text, " ") {
			word = isolateCombiningMarks(word)
			if wordWidth := ansi.StringWidth(strings.TrimRight(word, " ")); used+wordWidth > width && wordWidth <= width {
				lines, used = append(lines, nil), 0
			}
			for word != "" {
				head, headWidth := takeCells(word, width-used)
				lines[len(lines)-1] = append(lines[len(lines)-1], span{text: head, width: headWidth, style: s.style})
				word, used = strings.TrimLeft(word[len(head):], " "), used+headWidth
				if word != "" {
					lines, used = append(lines, nil), 0
				}
			}
		}
	}
	return lines
}

// takeCells returns the longest prefix of text that fits in cells, and its width.
func takeCells(text string, cells int) (string, int) {
	end, used := 0, 0
	for end < len(text) {
		cluster, width := ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
		if used+width > cells {
			break
		}
		end, used = end+len(cluster), used+width
	}
	return text[:end], used
}

// WrapText wraps each line of text to width.
func WrapText(style Style, text string, width int) []Line {
	var lines []Line
	for _, line := range textformat.SanitizeLines(strings.TrimSpace(text)) {
		lines = append(lines, NewText(style, line).Wrap(width)...)
	}
	return lines
}

// ReflowText is like WrapText, for text that may already be wrapped at another width: it first joins a long line to the
// next. Lists, tables, headings and code keep their line breaks.
func ReflowText(style Style, text string, width int) []Line {
	const minWrappedLength = 50
	var reflowed strings.Builder
	isInCodeFence, continuesLine := false, false
	for _, line := range textformat.SanitizeLines(text) {
		if first, _ := utf8.DecodeRuneInString(line); continuesLine && unicode.IsLetter(first) {
			reflowed.WriteByte(' ')
		} else {
			reflowed.WriteByte('\n')
		}
		reflowed.WriteString(line)
		isInCodeFence = isInCodeFence != strings.HasPrefix(line, "```")
		continuesLine = !isInCodeFence && len(line) >= minWrappedLength && !strings.ContainsAny(line[:1], "|# ")
	}
	return WrapText(style, reflowed.String(), width)
}
