package lineage

import (
	"cmp"
	"slices"
	"strings"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
)

// outputBuilder converts the dataflow graph into the statement's reads, writes, edges and joins.
type outputBuilder struct {
	*resolverState
	edgeIndexByTable map[int32]int // reused by each edgeCollector
}

// buildOutput fills o.output from the dataflow graph. result is the relation of a query, and nil for other statements.
func (o *outputBuilder) buildOutput(result *dataflow.Relation) {
	out := &o.output
	var rows []dataflow.ValueID
	for i, table := range o.graph.Tables {
		if !table.IsTarget {
			out.Reads, rows = buffers.AppendDoubling(out.Reads, o.graphTables[i]), append(rows, table.RowsValue)
		}
	}
	if len(o.writes) > 0 && out.Kind != DDLStatement {
		out.Kind = WriteStatement
	}
	// If the statement has a single output, that output depends on every table read, even by an unused CTE.
	var allInputs dataflow.ValueID
	if len(o.writes) == 0 || len(o.writes) == 1 && result == nil {
		allInputs = o.graph.CombineValues(rows...)
	}
	if o.stmt.Diagnostics != nil {
		allInputs = o.graph.CombineValues(allInputs, o.graph.UnknownValue)
	}
	if out.Kind == QueryStatement {
		out.Result = &QueryResult{}
		out.Result.Columns, out.Result.Edges, out.Result.IsComplete = o.collectLineage(&tableWrite{relation: result}, allInputs)
	}
	for _, w := range o.writes {
		if w.tempTable != nil {
			o.usedValues = append(o.usedValues, o.graph.CombineColumns(w.relation.Columns), w.relation.RowsValue)
			if w.op != OpTruncate {
				w.relation = o.graph.NewRelation(w.relation.Columns, o.graph.CombineValues(w.relation.RowsValue, allInputs))
			}
			o.tables.applyTempWrite(w)
		} else if w.table.Name != nil {
			o.reportWrite(w, allInputs)
		}
	}
	o.reportColumns()
	o.reportJoins()
}

func (o *outputBuilder) reportWrite(w *tableWrite, allInputs dataflow.ValueID) {
	target := WriteTarget{Table: w.table, Op: w.op, IsView: w.isView, IsVirtual: w.isVirtual, Location: w.location}
	var edges []Edge
	target.Columns, edges, target.IsComplete = o.collectLineage(w, allInputs)
	o.output.Writes, o.output.Edges = append(o.output.Writes, target), append(o.output.Edges, edges...)
}

// edgeCollector collects the edges into one target.
type edgeCollector struct {
	*resolverState
	write            *tableWrite
	edges            []Edge
	edgeIndexByTable map[int32]int
	hasUnknownInput  bool
	sourceBuffer     []Column
}

// findOrAddEdge returns the edge from the table at the given graph index, creating it if necessary. It returns nil for a
// table that is only the target.
func (e *edgeCollector) findOrAddEdge(table int32) *Edge {
	if e.graph.Tables[table].IsTarget || e.write.isMultiTableUpdate && e.graph.Tables[table].Key == e.session.formatTableKey(e.write.table) {
		return nil
	}
	i, ok := e.edgeIndexByTable[table]
	if !ok {
		i, e.edgeIndexByTable[table] = len(e.edges), len(e.edges)
		e.edges = buffers.AppendDoubling(e.edges, Edge{From: e.graphTables[table], To: e.write.table, Op: e.write.op, IsComplete: true})
	}
	return &e.edges[i]
}

func (o *outputBuilder) collectLineage(w *tableWrite, allInputs dataflow.ValueID) (outputs []OutputColumn, edges []Edge, isComplete bool) {
	o.edgeIndexByTable = buffers.ResetMap(o.edgeIndexByTable)
	collector := edgeCollector{resolverState: o.resolverState, write: w, edgeIndexByTable: o.edgeIndexByTable}
	for _, leaf := range o.graph.FindLeaves(w.relation.RowsValue, allInputs, w.unmappedValue) {
		if v := &o.graph.Vertices[leaf]; v.Kind == dataflow.UnknownVertex {
			collector.hasUnknownInput = true
		} else if edge := collector.findOrAddEdge(v.Table); edge != nil && v.Kind == dataflow.ColumnVertex {
			edge.IndirectColumns = append(edge.IndirectColumns, v.Name)
		} else if edge != nil && v.Kind == dataflow.UnknownColumnsVertex {
			edge.IsComplete = false
		}
	}
	o.usedValues = append(o.usedValues, w.relation.RowsValue)
	o.reportUnknownColumns(w.relation.Columns, "those of *")
	isComplete = w.unmappedValue == 0
	outputs = make([]OutputColumn, 0, len(w.relation.Columns))
	for _, c := range w.relation.Columns {
		output := collector.collectOutputColumn(c)
		isComplete = isComplete && output.IsComplete
		if c.Wildcard == nil || len(c.Wildcard.Tables) > 0 || c.Value != 0 {
			outputs = append(outputs, output)
		}
	}
	for i := range collector.edges {
		edge := &collector.edges[i]
		edge.IsComplete = edge.IsComplete && !collector.hasUnknownInput
		isComplete = isComplete && edge.IsComplete
		if !edge.IsComplete && o.output.Issues == nil && edge.From.Kind == StoredTable {
			o.addIssue(o.stmt.Pos, UnresolvedColumn, "some columns that come from "+o.session.options.Dialect.FormatTable(edge.From)+" are not known")
		}
	}
	return outputs, collector.edges, isComplete && !collector.hasUnknownInput
}

func (e *edgeCollector) collectOutputColumn(c dataflow.Column) OutputColumn {
	e.usedValues = append(e.usedValues, c.Value)
	output := OutputColumn{Name: c.Name, IsComplete: c.Wildcard == nil}
	leaves := e.graph.FindLeaves(c.Value)
	e.graph.ChargeCells(1 + len(leaves))
	output.Sources = e.allocateSources(len(leaves))
	for _, leaf := range leaves {
		v := &e.graph.Vertices[leaf]
		if v.Kind == dataflow.UnknownVertex {
			output.IsComplete, e.hasUnknownInput = false, true
			continue
		}
		switch edge := e.findOrAddEdge(v.Table); {
		case edge == nil:
		case v.Kind == dataflow.ColumnVertex && c.Wildcard == nil:
			output.Sources = append(output.Sources, Column{edge.From, v.Name})
			edge.Columns = buffers.AppendDoubling(edge.Columns, ColumnPair{v.Name, c.Name})
		default:
			output.IsComplete, edge.IsComplete = false, false
		}
	}
	if c.Wildcard != nil {
		output.Name = "*"
		for _, table := range c.Wildcard.Tables {
			if edge := e.findOrAddEdge(table); edge != nil {
				output.Sources = append(output.Sources, Column{edge.From, "*"})
				edge.IsComplete, edge.HasWildcard = false, edge.From.Kind == StoredTable && c.Wildcard.ExcludedNames == nil
			}
		}
	}
	return output
}

// allocateSources returns an empty slice with capacity n. Several output columns share one allocation.
func (e *edgeCollector) allocateSources(n int) []Column {
	if n == 0 {
		return nil
	}
	if len(e.sourceBuffer) < n {
		e.sourceBuffer = make([]Column, max(n, min(len(e.write.relation.Columns), 64)))
	}
	buffer := e.sourceBuffer[:0:n]
	e.sourceBuffer = e.sourceBuffer[n:]
	return buffer
}

func (o *outputBuilder) reportColumns() {
	leaves := slices.DeleteFunc(o.graph.FindLeaves(o.usedValues...), func(leaf dataflow.ValueID) bool {
		return o.graph.Vertices[leaf].Kind != dataflow.ColumnVertex || o.graph.Tables[o.graph.Vertices[leaf].Table].IsTarget
	})
	o.output.Columns = slices.Grow(o.output.Columns, len(leaves))
	for _, leaf := range leaves {
		o.output.Columns = append(o.output.Columns, o.toColumn(leaf))
	}
}

func (o *outputBuilder) toColumn(n dataflow.ValueID) Column {
	return Column{o.graphTables[o.graph.Vertices[n].Table], o.graph.Vertices[n].Name}
}

func (o *outputBuilder) reportJoins() {
	compare := func(a, b dataflow.ValueID) int {
		x, y := &o.graph.Vertices[a], &o.graph.Vertices[b]
		return cmp.Or(strings.Compare(o.graph.Tables[x.Table].Key, o.graph.Tables[y.Table].Key), strings.Compare(x.Name, y.Name))
	}
	for i, pair := range o.joins {
		if compare(pair[0], pair[1]) > 0 {
			o.joins[i] = [2]dataflow.ValueID{pair[1], pair[0]}
		}
	}
	slices.SortFunc(o.joins, func(a, b [2]dataflow.ValueID) int { return cmp.Or(compare(a[0], b[0]), compare(a[1], b[1])) })
	for _, pair := range slices.Compact(o.joins) {
		o.output.Joins = append(o.output.Joins, JoinCondition{o.toColumn(pair[0]), o.toColumn(pair[1])})
	}
}
