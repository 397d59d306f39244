// Package tabular reads delimited text (CSV, TSV and similar) as exported by programs and spreadsheets or typed by hand.
//
//	const (user = iota; count)
//	layout := tabular.Layout{user: tabular.RequiredColumn("user", "login"), count: tabular.OptionalColumn("count", "views")}
//	rows, err := layout.Open(file) // layout.MatchesFile recognizes such a file
//	…
//	defer rows.Close()
//	return rows.ForEach(ctx, func() error { name := rows.Text(user); n, err := rows.ParseCount(count); … })
package tabular

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"riffle/importer"
)

// Column describes a column that a format reads. Names match a heading regardless of case, spacing and punctuation, and
// earlier names take precedence.
type Column struct {
	Names      []string
	IsRequired bool
}

// RequiredColumn returns a required column with the given alternative names.
func RequiredColumn(names ...string) Column { return Column{names, true} }

// OptionalColumn returns an optional column with the given alternative names.
func OptionalColumn(names ...string) Column { return Column{Names: names} }

// Layout lists a format's columns. Rows are read by a column's index in it.
type Layout []Column

// MatchesFile reports whether f has a header with all required columns.
func (l Layout) MatchesFile(f *importer.File) bool {
	_, found := FindHeader(f, l.MatchesHeadings)
	return found
}

// CountUnknownHeadings returns the number of headings that match no column.
func (l Layout) CountUnknownHeadings(headings []string) int {
	return len(headings) - len(slices.DeleteFunc(l.FindPositions(headings), func(position int) bool { return position < 0 }))
}

// MatchesHeadings reports whether headings include all required columns.
func (l Layout) MatchesHeadings(headings []string) bool {
	for _, column := range l { // rejects most rows without allocating
		if column.IsRequired && !column.MatchesAny(headings) {
			return false
		}
	}
	for i, position := range l.FindPositions(headings) {
		if position < 0 && l[i].IsRequired {
			return false
		}
	}
	return true
}

// FindPositions returns the index in headings of each column, or -1. A heading is assigned to at most one column.
func (l Layout) FindPositions(headings []string) []int {
	positions := make([]int, len(l))
	for i, column := range l {
		positions[i] = column.findPosition(headings, positions[:i])
	}
	return positions
}

// MatchesAny reports whether any of headings matches the column.
func (c Column) MatchesAny(headings []string) bool { return c.findPosition(headings, nil) >= 0 }

func (c Column) findPosition(headings []string, usedPositions []int) int {
	for _, name := range c.Names {
		for position, heading := range headings {
			if hasSameKey(heading, name) && !slices.Contains(usedPositions, position) {
				return position
			}
		}
	}
	return -1
}

func isIgnoredInKey(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// hasSameKey reports whether NormalizeKey(a) == NormalizeKey(b), without allocating.
func hasSameKey(a, b string) bool {
	for {
		a, b = strings.TrimLeftFunc(a, isIgnoredInKey), strings.TrimLeftFunc(b, isIgnoredInKey)
		if a == "" || b == "" {
			return a == b
		}
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if unicode.ToLower(x) != unicode.ToLower(y) {
			return false
		}
		a, b = a[xSize:], b[ySize:]
	}
}

// NormalizeKey returns only the letters and digits of heading, in lower case. Headings are compared in this form.
func NormalizeKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if isIgnoredInKey(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
}

// Header is the row that names a file's columns.
type Header struct {
	Headings  []string
	Separator byte
	Line      int // zero if the file has none
	endOffset int // offset of the first byte after the header
}

// maxTitleRows is the maximum number of lines that may precede the header.
const maxTitleRows = 20

// FindHeader returns the first row in the head of f for which accept is true. It tries comma, semicolon, tab and
// vertical bar as separators, unless an Excel "sep=" line declares one.
func FindHeader(f *importer.File, accept func(headings []string) bool) (Header, bool) {
	start := bytes.TrimSpace(f.Head())
	if len(start) == 0 || bytes.IndexByte([]byte("{[<"), start[0]) >= 0 || bytes.HasPrefix(start, []byte("---")) {
		return Header{}, false // JSON, XML or YAML
	}
	head, separators := string(f.Head()), ",;\t|"
	if directive := strings.TrimPrefix(head, `"`); len(directive) > 4 && strings.EqualFold(directive[:4], "sep=") {
		separators = directive[4:5]
	}
	var best Header
	for _, separator := range []byte(separators) {
		h, found := findHeaderWithSeparator(head, separator, accept)
		if found && (best.Line == 0 || h.Line < best.Line || h.Line == best.Line && len(h.Headings) > len(best.Headings)) {
			best = h
		}
	}
	return best, best.Line > 0
}

func findHeaderWithSeparator(head string, separator byte, accept func([]string) bool) (Header, bool) {
	s, hasTitle := rowScanner{lastBlock: &inputBlock{err: io.EOF}, pendingText: head, separator: separator, nextLine: 1}, false
	for s.nextLine <= maxTitleRows+1 && s.pendingText != "" {
		if s.scanRow() != nil { // a title line may have unbalanced quotes
			size, _ := findRowEnd(s.pendingText, findUnquotedEnd(s.pendingText, 0, '\n'), true)
			s.pendingText, s.nextLine, hasTitle = s.pendingText[size:], s.nextLine+1, true
			continue
		}
		headings := s.cells[:s.countCells()]
		// Indented lines are code, and those that start with a bar are Markdown.
		if len(headings) > 0 && (!hasTitle || s.rowText[0] != ' ' && s.rowText[0] != '|') && accept(headings) && (!hasTitle || s.isFollowedByTable()) {
			return Header{slices.Clone(headings), separator, s.line, len(head) - len(s.pendingText)}, true
		}
		hasTitle = hasTitle || len(headings) > 0 && !isComment(s.rowText)
	}
	return Header{}, false
}

// isFollowedByTable reports whether most of the next rows have several cells. It distinguishes a header below a title from a
// line of prose or code that contains the same words.
func (s rowScanner) isFollowedByTable() bool {
	s.cells, s.skipsComments = nil, true
	multiCellRows, singleCellRows := 0, 0
	for multiCellRows+singleCellRows < 20 && s.scanRow() == nil {
		if len(s.cells) > 1 {
			multiCellRows++
		} else if s.countCells() == 1 {
			singleCellRows++
		}
	}
	return multiCellRows >= 2*singleCellRows
}
