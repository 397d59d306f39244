package model

import "slices"

// HasSameStatements reports whether node n of g and otherNode of other have byte-identical records and no edits by notes.
// It decodes no record.
func (g *Graph) HasSameStatements(n NodeIndex, other *Graph, otherNode NodeIndex) bool {
	if g.Notes.HasEdits(n) || other.Notes.HasEdits(otherNode) {
		return false
	}
	return slices.EqualFunc(g.Members.Row(n), other.Members.Row(otherNode), func(a, b NodeMember) bool {
		return g.Sources[a.SourceIndex].HasSameStatements(a.LocalID, other.Sources[b.SourceIndex], b.LocalID)
	})
}

// HasSameEdges reports whether the edges along arc in g and along otherArc in other have identical ops and records.
func (g *Graph) HasSameEdges(arc Arc, other *Graph, otherArc Arc) bool {
	type sourceRow struct {
		source *Source
		row    EdgeRow
	}
	rows := make([]sourceRow, 0, 4)
	g.forEachEdge(arc.From, arc.To, func(start NodeMember, row EdgeRow) { rows = append(rows, sourceRow{g.Sources[start.SourceIndex], row}) })
	isSame, otherCount := true, 0
	other.forEachEdge(otherArc.From, otherArc.To, func(start NodeMember, row EdgeRow) {
		isSame = isSame && otherCount < len(rows) && rows[otherCount].source.HasSameEdge(rows[otherCount].row, other.Sources[start.SourceIndex], row)
		otherCount++
	})
	return isSame && otherCount == len(rows)
}
