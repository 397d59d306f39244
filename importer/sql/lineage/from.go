package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// fromResolver resolves FROM clauses: it binds each source in a scope, and joins their columns.
type fromResolver struct{ *resolverState }

// resolveFromList adds the items of a FROM clause to currentScope.
func (r *fromResolver) resolveFromList(currentScope *scope, from []*syntax.FromItem) {
	for _, source := range from {
		rel := r.resolveFromItem(currentScope, source)
		currentScope.addFilter(rel.RowsValue)
		previousCount := len(currentScope.sourceColumns.Columns)
		r.joinColumns(currentScope, source, rel)
		currentScope.addFilter(r.exprs.resolveExpr(currentScope, source.On))
		if source.Join == syntax.SemiJoin && source.Using == nil && !source.IsNatural {
			currentScope.sourceColumns = dataflow.Relation{Columns: slices.Clip(currentScope.sourceColumns.Columns[:previousCount])}
		}
	}
}

// resolveFromItem resolves one entry of FROM, and binds its name.
func (r *fromResolver) resolveFromItem(currentScope *scope, source *syntax.FromItem) *dataflow.Relation {
	b := sourceBinding{alias: source.Alias.Key, hasExplicitAlias: true}
	switch {
	case source.Query != nil:
		b.relation = r.renameColumns(r.queries.resolveQuery(source.Query, r.chooseSubqueryScope(currentScope, source)), source.Columns)
		for i := 0; source.IsPipeInput && i < len(r.queries.lastScope.bindings); i++ {
			r.graph.ChargeCells(1)
			currentScope.addBinding(r.queries.lastScope.bindings[i])
		}
	case source.Call != nil:
		b.relation = r.resolveTableFunction(currentScope, source, source.Call)
		if b.alias == 0 {
			b.alias = source.Call.Name.LastPart().Key
		}
	case source.NestedJoin != nil:
		b.relation = r.renameColumns(r.resolveNestedJoin(currentScope, source), source.Columns)
	case r.isArrayPath(currentScope, source):
		parts := source.Name.Parts
		call := &syntax.TableFunctionCall{FunctionName: "UNNEST", Args: []syntax.Expr{{{Path: parts, Pos: int32(source.Name.Pos)}}}}
		b.relation = r.resolveTableFunction(currentScope, source, call)
		if b.alias == 0 {
			b.alias = source.Name.LastPart().Key
		}
	default:
		b = r.resolveNamedSource(source)
	}
	for _, operator := range source.Operators {
		b.relation = r.renameColumns(r.resolveTableOperator(currentScope, b, operator), operator.Columns)
		if operator.Alias.Key != 0 {
			b.alias, b.hasExplicitAlias = operator.Alias.Key, true
		}
	}
	currentScope.addBinding(b)
	return b.relation
}

// chooseSubqueryScope returns the enclosing scope of a subquery in FROM: currentScope if the subquery is lateral, and otherwise its
// parent.
func (r *fromResolver) chooseSubqueryScope(currentScope *scope, source *syntax.FromItem) *scope {
	if source.IsLateral || r.hasRule(implicitLateral) {
		return currentScope
	}
	return currentScope.parent
}

func (r *fromResolver) resolveNamedSource(source *syntax.FromItem) sourceBinding {
	name := source.Name
	b := sourceBinding{alias: source.Alias.Key, hasExplicitAlias: source.Alias.Key != 0}
	if !b.hasExplicitAlias {
		b.alias = name.LastPart().Key
		if len(name.Parts) > 1 {
			b.schema = name.Parts[len(name.Parts)-2].Key
		}
	}
	if name.Kind == syntax.TableName && len(name.Parts) == 1 {
		b.relation = r.ctes.findCTE(name.Parts[0].Key)
	}
	if b.relation == nil {
		b.relation = r.tables.resolveTable(name, slices.Contains(r.dml.targetSources, source))
	}
	b.relation = r.renameColumns(b.relation, source.Columns)
	return b
}

// resolveNestedJoin resolves joins in parentheses. Unless source has an alias, the aliases inside it stay in scope.
func (r *fromResolver) resolveNestedJoin(currentScope *scope, source *syntax.FromItem) *dataflow.Relation {
	r.enterNesting()
	inner := r.newScope(currentScope)
	r.resolveFromList(inner, source.NestedJoin)
	if source.Alias.Key == 0 {
		r.graph.ChargeCells(len(inner.bindings))
		for _, b := range inner.bindings {
			currentScope.addBinding(b)
		}
	}
	r.leaveNesting()
	return r.graph.NewRelation(inner.sourceColumns.Columns, r.combineFilters(inner))
}

// isArrayPath reports whether a.b in FROM is an array in the source a, rather than a table in the schema a.
func (r *fromResolver) isArrayPath(currentScope *scope, source *syntax.FromItem) bool {
	parts := source.Name.Parts
	if len(parts) < 2 || source.Name.Kind != syntax.TableName || !r.hasRule(arrayPathSources) {
		return false
	}
	alwaysUnnests := r.hasRule(unnestExpandsStructs)
	for s := currentScope; s != nil && (alwaysUnnests || source.On == nil && source.Using == nil); s = s.parent {
		if b := s.findBinding(parts[:1]); b != nil {
			return !parts[0].IsQuoted && (b.hasExplicitAlias || b.schema != parts[0].Key && (alwaysUnnests || b.schema == 0))
		}
	}
	return false
}

// joinColumns appends the columns of right to currentScope.sourceColumns. USING merges each pair of named columns into one, which
// comes first.
func (r *fromResolver) joinColumns(currentScope *scope, source *syntax.FromItem, right *dataflow.Relation) {
	left, shared := &currentScope.sourceColumns, source.Using
	if source.IsNatural {
		shared = r.findCommonColumns(currentScope, right)
	}
	switch {
	case source.Call != nil && source.Call.IsArrayJoin:
		r.graph.ChargeCells(len(left.Columns))
		currentScope.sourceColumns = dataflow.Relation{Columns: slices.Concat(right.Columns[:1], dataflow.ExcludeColumns(left.Columns, source.Columns))}
		return
	case left.Columns == nil:
		left.Columns = slices.Clip(right.Columns)
		return
	case shared == nil:
		r.graph.ChargeCells(len(right.Columns))
		if len(left.Columns)+len(right.Columns) > cap(left.Columns) {
			r.graph.ChargeCells(len(left.Columns))
		}
		left.Columns = append(left.Columns, right.Columns...)
		return
	}
	r.graph.ChargeSteps((len(left.Columns) + len(right.Columns)) * len(shared) / 8)
	columns := r.graph.NewColumns(len(shared) + len(left.Columns) + len(right.Columns))
	for _, name := range shared {
		columns = append(columns, r.mergeUsingColumn(currentScope, right, name, source.Join))
	}
	columns = append(columns, dataflow.ExcludeColumns(left.Columns, shared)...)
	if source.Join != syntax.SemiJoin {
		columns = append(columns, dataflow.ExcludeColumns(right.Columns, shared)...)
	}
	currentScope.sourceColumns = dataflow.Relation{Columns: columns}
}

func (r *fromResolver) mergeUsingColumn(currentScope *scope, right *dataflow.Relation, name syntax.Ident, kind syntax.JoinKind) dataflow.Column {
	pos := int32(r.stmt.Pos)
	var a dataflow.ValueID
	if c, match := r.graph.LookupColumn(&currentScope.sourceColumns, name); match != dataflow.NoMatch {
		a = r.names.resolveMatch(c, match, name, pos)
	} else {
		a, _ = r.names.resolveColumnRef(currentScope, []syntax.Ident{name}, pos)
	}
	b := r.names.resolveQualifiedName(&sourceBinding{relation: right}, []syntax.Ident{name}, pos)
	combined := r.graph.CombineValues(a, b)
	r.exprs.recordJoin(a, b, true)
	currentScope.addFilter(combined)
	switch kind {
	case syntax.LeftJoin, syntax.SemiJoin:
		return dataflow.NewColumn(name, a)
	case syntax.RightJoin:
		return dataflow.NewColumn(name, b)
	}
	return dataflow.NewColumn(name, combined)
}

func (r *fromResolver) findCommonColumns(currentScope *scope, right *dataflow.Relation) (names []syntax.Ident) {
	if combined := slices.Concat(currentScope.sourceColumns.Columns, right.Columns); slices.ContainsFunc(combined, dataflow.IsWildcard) {
		r.reportUnknownColumns(combined, "the keys of a natural join")
		currentScope.addFilter(r.graph.WidenToTables(r.graph.CombineColumns(combined)))
	}
	for _, c := range currentScope.sourceColumns.Columns {
		if c.Wildcard == nil && r.graph.FindColumn(right, c.ToIdent()) >= 0 {
			names = append(names, c.ToIdent())
		}
	}
	return names
}

// renameColumns returns rel with its first columns renamed to names, as in AS t (a, b).
func (r *fromResolver) renameColumns(rel *dataflow.Relation, names []syntax.Ident) *dataflow.Relation {
	if len(names) == 0 {
		return rel
	}
	values, isExact := r.graph.AlignColumns(rel.Columns, len(names))
	if !isExact {
		r.reportUnknownColumns(rel.Columns, "their positions")
	}
	columns := r.graph.NewColumns(max(len(names), len(rel.Columns)))
	for i, name := range names {
		columns = append(columns, dataflow.NewColumn(name, values[i]))
	}
	if isExact && len(rel.Columns) > len(names) {
		columns = append(columns, rel.Columns[len(names):]...)
	}
	return r.graph.NewRelation(columns, rel.RowsValue)
}
