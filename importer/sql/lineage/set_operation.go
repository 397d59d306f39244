package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

func (r *queryResolver) resolveSetOperation(operands []syntax.SetOperand, outer *scope, onAnchor func(*dataflow.Relation)) *dataflow.Relation {
	first := r.resolveQuery(operands[0].Query, outer)
	if len(operands) == 1 {
		return first
	}
	union := r.graph.NewRelation(r.graph.NewColumns(len(first.Columns)), r.graph.NewExtensibleValue(first.RowsValue))
	for _, c := range first.Columns {
		c.Value = r.graph.NewExtensibleValue(c.Value)
		if c.Wildcard != nil {
			c = r.graph.CloneWildcard(c)
		}
		union.Columns = append(union.Columns, c)
	}
	if onAnchor != nil {
		onAnchor(union)
	}
	for _, operand := range operands[1:] {
		rel := r.resolveQuery(operand.Query, outer)
		r.graph.AddInput(union.RowsValue, rel.RowsValue)
		r.graph.ChargeSteps(len(union.Columns))
		switch {
		case operand.IsSubtracted:
			r.graph.AddInput(union.RowsValue, r.graph.CombineColumns(rel.Columns))
		case operand.MatchesByName:
			r.unionByName(union, rel)
		default:
			r.unionByPosition(union, rel)
		}
	}
	return union
}

// unionByPosition merges the columns of operand into union by position. If both have wildcards at the same positions,
// as in SELECT * FROM a UNION SELECT * FROM b, their tables are assumed to have the same column names.
func (r *queryResolver) unionByPosition(union, operand *dataflow.Relation) {
	if slices.EqualFunc(union.Columns, operand.Columns, func(a, b dataflow.Column) bool { return dataflow.IsWildcard(a) == dataflow.IsWildcard(b) }) {
		for i, c := range operand.Columns {
			r.graph.MergeColumn(union.Columns[i], c)
		}
		return
	}
	if !union.HasWildcard() {
		values, isExact := r.graph.AlignColumns(operand.Columns, len(union.Columns))
		if !isExact {
			r.reportUnknownColumns(operand.Columns, "their positions")
		}
		for i, value := range values {
			r.graph.AddInput(union.Columns[i].Value, value)
		}
		return
	}
	r.reportUnknownColumns(union.Columns, "their positions")
	widened, isAligned := r.graph.WidenToTables(r.graph.CombineColumns(operand.Columns)), true
	for i, c := range union.Columns {
		isAligned = isAligned && i < len(operand.Columns) && !dataflow.IsWildcard(c) && !dataflow.IsWildcard(operand.Columns[i])
		if isAligned {
			r.graph.AddInput(c.Value, operand.Columns[i].Value)
		} else {
			r.graph.AddInput(c.Value, widened)
		}
	}
}

func (r *queryResolver) unionByName(union, operand *dataflow.Relation) {
	for _, c := range union.Columns {
		if c.Wildcard != nil {
			continue
		}
		if found, match := r.graph.LookupColumn(operand, c.ToIdent()); match != dataflow.NoMatch {
			r.graph.AddInput(c.Value, r.names.resolveMatch(found, match, c.ToIdent(), int32(r.stmt.Pos)))
		}
	}
	wildcardIndex := slices.IndexFunc(union.Columns, dataflow.IsWildcard)
	for _, c := range operand.Columns {
		switch {
		case c.Wildcard != nil && wildcardIndex >= 0:
			r.graph.MergeColumn(union.Columns[wildcardIndex], c)
		case c.Wildcard != nil:
			c.Value = r.graph.NewExtensibleValue(c.Value)
			union.Columns = append(union.Columns, r.graph.CloneWildcard(c))
		case r.graph.FindColumn(union, c.ToIdent()) < 0:
			c.Value = r.graph.NewExtensibleValue(c.Value)
			if wildcardIndex >= 0 {
				r.graph.AddInput(c.Value, r.graph.WidenToTables(r.graph.CombineColumn(union.Columns[wildcardIndex])))
			}
			union.Columns = append(union.Columns, c)
		}
	}
}
