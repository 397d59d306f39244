package edgelist

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"riffle/importer"
	"riffle/importer/tabular"
)

// Layout indexes: the source's columns, the same columns for the target, then those of the edge.
const (
	_ = iota // the endpoint's name
	kindOffset
	databaseOffset
	schemaOffset
	columnOffset
	columnsPerEndpoint

	fromColumn, toColumn    = 0, columnsPerEndpoint
	relColumn, weightColumn = 2 * columnsPerEndpoint, 2*columnsPerEndpoint + 1
	countColumn, dayColumn  = weightColumn + 1, weightColumn + 2
)

// headingPair is a pair of headings for the two endpoints.
type headingPair struct {
	from, to         string
	hasFlowDirection bool // the headings fix the direction of data flow, regardless of the relation
}

func listHeadingPairs() []headingPair {
	return []headingPair{
		{"upstream", "downstream", true}, {"source", "target", false}, {"from", "to", false}, {"source", "destination", false},
		{"src", "dst", false}, {"src", "dest", false}, {"src", "tgt", false}, {"input", "output", true}, {"parent", "child", false},
		{"depends on", "table", true}, {"depends on", "model", true}, {"upstream", "table", true}, {"upstream", "model", true},
	}
}

func (h headingPair) buildLayout() tabular.Layout {
	var l tabular.Layout
	for _, endpoint := range [...]string{h.from, h.to} {
		l = append(l, tabular.RequiredColumn(endpoint, endpoint+" table", endpoint+" name", endpoint+" table name", endpoint+" node", endpoint+" id", endpoint+" dataset"),
			tabular.OptionalColumn(endpoint+" kind", endpoint+" type"), tabular.OptionalColumn(endpoint+" database", endpoint+" db"), tabular.OptionalColumn(endpoint+" schema"), tabular.OptionalColumn(endpoint+" column", endpoint+" field"))
	}
	return append(l, tabular.OptionalColumn("rel", "relation", "relationship", "relationship type", "edge type", "op", "type", "label"),
		tabular.OptionalColumn("weight"), tabular.OptionalColumn("count"), tabular.OptionalColumn("day", "date"))
}

func findHeader(f *importer.File) (headingPair, tabular.Header, bool) {
	header, found := tabular.FindHeader(f, func(cells []string) bool { return len(cells) > 1 && matchHeadingPair(cells) != headingPair{} })
	return matchHeadingPair(header.Headings), header, found
}

func matchHeadingPair(cells []string) headingPair {
	for _, h := range listHeadingPairs() {
		if slices.ContainsFunc(cells, func(cell string) bool {
			return strings.HasPrefix(tabular.NormalizeKey(cell), tabular.NormalizeKey(h.from))
		}) && h.buildLayout().MatchesHeadings(cells) {
			return h
		}
	}
	return headingPair{}
}

// recognizeFile is stricter for a file found in a directory, since "from" and "to" could also be headings of flights or
// dates.
func recognizeFile(f *importer.File) bool {
	h, header, found := findHeader(f)
	if !found || f.IsExplicit() {
		return found
	}
	const maxUnknownColumns = 3
	rows, err := h.buildLayout().Open(f)
	if err != nil {
		return true // the import reports the error
	}
	defer rows.Close()
	hasNames := true
	_ = rows.ForEach(context.Background(), func() error {
		_, parseErr := importer.ParseTime(rows.CellText(toColumn))
		hasNames = parseErr != nil && strings.ContainsFunc(rows.CellText(fromColumn)+rows.CellText(toColumn), unicode.IsLetter)
		return errors.New("stop after the first row")
	})
	return hasNames && h.buildLayout().CountUnknownHeadings(header.Headings) <= maxUnknownColumns
}
