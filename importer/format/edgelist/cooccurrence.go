package edgelist

import (
	"slices"
	"strings"

	"riffle/importer/format/propgraph"
	"riffle/model"
	"riffle/model/flatdata"
)

// cooccurrenceBuffer buffers the rows that only record a co-occurrence of two nodes. Whether their count is a weight is known
// only at the end of the file.
type cooccurrenceBuffer struct {
	texts             flatdata.Interner
	rows              [][3]uint32 // from, relation, to
	hasExplicitWeight bool        // another row of the file has an explicit weight
}

// isCooccurrence reports whether repeating e adds to its weight. It does not for lineage, ownership or containment.
func (r *edgeReader) isCooccurrence(e *model.Edge) bool {
	if e.Rel != model.RelFeeds {
		return !propgraph.IsOrganizational(e.Rel)
	}
	return !r.hasFlowDirection && e.Op == 0 && len(e.Columns)+len(e.IndirectColumns) == 0 && !isPipelineNode(e.From) && !isPipelineNode(e.To)
}

func isPipelineNode(id model.ID) bool {
	if id.Kind() == model.KindTable {
		return strings.Contains(string(id), ".")
	}
	return id.Kind().IsKnown() && id.Kind() != model.KindUser && id.Kind() != model.KindGroup
}

func (c *cooccurrenceBuffer) addEdge(e *model.Edge) {
	c.rows = append(c.rows, [3]uint32{c.texts.Intern(string(e.From)), c.texts.Intern(string(e.Rel)), c.texts.Intern(string(e.To))})
}

// flushTo adds each distinct edge to sink. Its weight is its row count, unless the file has neither a duplicate row nor
// an explicit weight.
func (c *cooccurrenceBuffer) flushTo(sink model.RecordSink) {
	slices.SortFunc(c.rows, func(a, b [3]uint32) int { return slices.Compare(a[:], b[:]) })
	useCountAsWeight := c.hasExplicitWeight
	for i := 1; i < len(c.rows) && !useCountAsWeight; i++ {
		useCountAsWeight = c.rows[i] == c.rows[i-1]
	}
	var e model.Edge
	for start, runEnd := 0, 0; start < len(c.rows); start = runEnd {
		row := c.rows[start]
		for runEnd < len(c.rows) && c.rows[runEnd] == row {
			runEnd++
		}
		e.From, e.Rel, e.To = model.ID(c.texts.Strings.At(row[0])), model.Rel(c.texts.Strings.At(row[1])), model.ID(c.texts.Strings.At(row[2]))
		if useCountAsWeight {
			e.Weight = float64(runEnd - start)
		}
		sink.AddEdge(&e)
	}
}
