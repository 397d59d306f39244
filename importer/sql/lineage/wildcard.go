package lineage

import (
	"regexp"
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// lookupWildcardColumns returns the columns of * or t.*. The caller must not modify them.
func (r *expressionResolver) lookupWildcardColumns(currentScope *scope, qualifier []syntax.Ident, pos int) []dataflow.Column {
	if len(qualifier) == 0 {
		r.graph.ChargeSteps(len(currentScope.sourceColumns.Columns))
		isFields := func(c dataflow.Column) bool { return c.Wildcard != nil && c.Wildcard.IsUnnestedFields }
		if slices.ContainsFunc(currentScope.sourceColumns.Columns, isFields) {
			r.graph.ChargeCells(len(currentScope.sourceColumns.Columns))
			return slices.DeleteFunc(slices.Clone(currentScope.sourceColumns.Columns), isFields)
		}
		return slices.Clip(currentScope.sourceColumns.Columns)
	}
	for s := currentScope; s != nil; s = s.parent {
		if b := s.findBinding(qualifier); b != nil {
			columns := b.relation.Columns
			r.graph.ChargeSteps(len(columns))
			if last := len(columns) - 1; last >= 0 && columns[last].Wildcard != nil && columns[last].Wildcard.IsUnnestedFields {
				return []dataflow.Column{{Value: columns[last].Value, Wildcard: &dataflow.Wildcard{}}}
			}
			return slices.Clip(columns)
		}
	}
	value, _ := r.names.resolveColumnRef(currentScope, qualifier, int32(pos)) // the fields of a struct
	return r.graph.ExpandFields(value)
}

func (r *expressionResolver) expandWildcard(currentScope *scope, item *syntax.SelectItem) []dataflow.Column {
	selector := item.Wildcard
	if item.Expr != nil { // the fields of an expression, or the expansion of a template
		return r.graph.ExpandFields(r.resolveExpr(currentScope, item.Expr))
	}
	columns := r.lookupWildcardColumns(currentScope, selector.Qualifier, selector.Pos)
	if selector.IsOpaque || selector.Pattern != "" {
		columns = r.filterByPattern(columns, selector)
	}
	if selector.ExcludedColumns == nil && selector.Replacements == nil && selector.Renames == nil {
		return columns
	}
	return r.applyWildcardModifiers(currentScope, columns, selector)
}

// filterByPattern applies COLUMNS('pattern') and ILIKE.
func (r *expressionResolver) filterByPattern(columns []dataflow.Column, selector *syntax.Wildcard) []dataflow.Column {
	pattern, err := regexp.Compile(selector.Pattern)
	if selector.IsOpaque || err != nil || slices.ContainsFunc(columns, dataflow.IsWildcard) {
		r.addIssue(selector.Pos, UnresolvedColumn, "the columns that a pattern or function chooses are not known")
		return []dataflow.Column{{Value: r.graph.WidenToTables(r.graph.CombineColumns(columns)), Wildcard: &dataflow.Wildcard{}}}
	}
	r.graph.ChargeCells(len(columns))
	return slices.DeleteFunc(slices.Clone(columns), func(c dataflow.Column) bool { return !pattern.MatchString(c.Name) })
}

// applyWildcardModifiers applies EXCEPT, REPLACE and RENAME.
func (r *expressionResolver) applyWildcardModifiers(currentScope *scope, columns []dataflow.Column, selector *syntax.Wildcard) []dataflow.Column {
	r.graph.ChargeCells(len(columns))
	rel := &dataflow.Relation{Columns: slices.Clone(columns)}
	var excludedKeys []syntax.NameKey
	var added []dataflow.Column
	for _, name := range selector.ExcludedColumns {
		excludedKeys = append(excludedKeys, name.Key)
	}
	for _, item := range selector.Replacements {
		currentScope.currentAlias = item.Name.Key
		c := dataflow.NewColumn(item.Name, r.resolveExpr(currentScope, item.Expr))
		if i := r.graph.FindColumn(rel, item.Name); i >= 0 {
			rel.Columns[i].Value = c.Value
		} else {
			added = append(added, c)
		}
	}
	currentScope.currentAlias = 0
	r.graph.ChargeSteps(len(columns) * len(excludedKeys) / 8)
	rel = &dataflow.Relation{Columns: slices.DeleteFunc(rel.Columns, func(c dataflow.Column) bool { return slices.Contains(excludedKeys, c.Key) })}
	rel.Columns = append(rel.Columns, added...)
	added = nil
	for _, pair := range selector.Renames {
		if i := r.graph.FindColumn(rel, pair[0]); i >= 0 {
			rel.Columns[i] = dataflow.NewColumn(pair[1], rel.Columns[i].Value)
		} else if c, match := r.graph.LookupColumn(rel, pair[0]); match != dataflow.NoMatch {
			value := r.names.resolveMatch(c, match, pair[0], int32(selector.Pos))
			added, excludedKeys = append(added, dataflow.NewColumn(pair[1], value)), append(excludedKeys, pair[0].Key)
		}
	}
	for i, c := range rel.Columns {
		if c.Wildcard != nil {
			r.graph.ChargeCells(1 + (len(excludedKeys)+len(c.Wildcard.ExcludedNames))/8)
			rel.Columns[i] = c.WithExcludedNames(excludedKeys...)
		}
	}
	return append(rel.Columns, added...)
}
