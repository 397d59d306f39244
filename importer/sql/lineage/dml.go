package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// dmlResolver resolves INSERT, UPDATE, DELETE, MERGE and TRUNCATE.
type dmlResolver struct {
	*resolverState
	targetSources []*syntax.FromItem // the FROM items that only name the table being modified
}

// resolveDML resolves a DML statement, and returns the relation of its RETURNING clause, which may be empty.
func (r *dmlResolver) resolveDML(stmt *syntax.Statement, outer *scope) *dataflow.Relation {
	currentScope := r.newScope(outer)
	switch stmt.Kind {
	case syntax.InsertStatement:
		r.resolveInsert(stmt, currentScope)
	case syntax.TruncateStatement:
		for _, target := range stmt.Targets {
			r.writer.beginWrite(target.Name, OpTruncate)
		}
	default:
		r.resolveUpdateDeleteOrMerge(stmt, currentScope)
	}
	if stmt.Returning == nil {
		return r.graph.NewRelation(nil, 0)
	}
	return r.resolveReturning(stmt, currentScope)
}

// resolveReturning resolves RETURNING or OUTPUT. The returned rows count as a read of the modified table.
func (r *dmlResolver) resolveReturning(stmt *syntax.Statement, dmlScope *scope) *dataflow.Relation {
	target := stmt.Targets[0]
	if r.depth == 0 && stmt.OutputTarget == nil || target.Name.Parts == nil { // the rows only go to the client
		return r.graph.NewRelation(nil, 0)
	}
	name, currentScope := target.Name, r.newScope(dmlScope)
	if source := r.findTargetSource(stmt, target); source != nil {
		name = source.Name
	}
	rel := r.tables.resolveTable(name, false)
	for _, alias := range []syntax.NameKey{target.Name.LastPart().Key, target.Alias.Key, syntax.HashName("inserted"), syntax.HashName("deleted")} {
		currentScope.addBinding(sourceBinding{alias: alias, relation: rel})
	}
	currentScope.sourceColumns.Columns = rel.Columns
	columns := r.queries.resolveSelectList(currentScope, stmt.Returning)
	returned := r.graph.NewRelation(columns, r.graph.CombineValues(rel.RowsValue, r.combineFilters(dmlScope), r.combineFilters(currentScope)))
	if stmt.OutputTarget != nil {
		r.writeInsertTarget(stmt.OutputTarget, returned)
	}
	return returned
}

func (r *dmlResolver) resolveInsert(stmt *syntax.Statement, currentScope *scope) {
	var shared *dataflow.Relation
	if stmt.Query != nil {
		shared = r.queries.resolveQuery(stmt.Query, currentScope.parent)
	}
	for _, target := range stmt.Targets {
		rel := r.graph.NewRelation(nil, 0)
		switch {
		case shared != nil:
			rel = r.resolveInsertBranch(target, shared)
		case target.Query != nil:
			rel = r.queries.resolveQuery(target.Query, currentScope.parent)
		}
		w, knownColumns := r.writeInsertTarget(target, rel)
		if target.Actions != nil {
			r.resolveUpsert(w, knownColumns, target, rel, currentScope)
		}
	}
}

// resolveInsertBranch returns the relation that one INTO clause of a multi-table insert writes, given the shared query.
func (r *dmlResolver) resolveInsertBranch(target *syntax.WriteTarget, shared *dataflow.Relation) *dataflow.Relation {
	currentScope, columns := r.newScope(nil), shared.Columns
	currentScope.sourceColumns.Columns = columns
	if target.Values != nil {
		columns = r.resolveValueColumns(currentScope, target.Values)
	}
	return r.graph.NewRelation(columns, r.graph.CombineValues(shared.RowsValue, r.exprs.resolveExpr(currentScope, target.Condition), r.combineFilters(currentScope)))
}

func (r *dmlResolver) resolveValueColumns(currentScope *scope, values []syntax.Expr) []dataflow.Column {
	columns := r.graph.NewColumns(len(values))
	for _, expr := range values {
		columns = append(columns, dataflow.Column{Value: r.exprs.resolveExpr(currentScope, expr)})
	}
	return columns
}

func (r *dmlResolver) writeInsertTarget(target *syntax.WriteTarget, rel *dataflow.Relation) (*tableWrite, []syntax.Ident) {
	op := OpInsert
	if target.IsOverwrite {
		op = OpOverwrite
	}
	w, knownColumns := r.writer.beginWrite(target.Name, op)
	w.relation.RowsValue, w.isPartitionWrite = rel.RowsValue, target.StaticPartitions != nil || target.DynamicPartitions != nil
	names := target.Columns
	if names == nil {
		names = knownColumns
	}
	if w.isPartitionWrite && names != nil {
		partitions := slices.Concat(target.StaticPartitions, target.DynamicPartitions)
		r.graph.ChargeSteps(len(names) * len(partitions) / 8)
		names = append(slices.DeleteFunc(slices.Clone(names), func(name syntax.Ident) bool {
			return slices.ContainsFunc(partitions, func(p syntax.Ident) bool { return p.Key == name.Key })
		}), target.DynamicPartitions...)
	}
	if target.MatchesByName && target.Columns == nil {
		r.writer.writeByName(w, r.selectMatchableColumns(knownColumns, rel), rel.Columns)
	} else {
		r.writer.writeByPosition(w, knownColumns, names, rel.Columns, target.DynamicPartitions...)
	}
	for _, name := range target.StaticPartitions {
		r.writer.writeColumn(w, knownColumns, name, 0)
	}
	return w, knownColumns
}

// selectMatchableColumns returns knownColumns, or nil if rel is a file or a stage, whose fields need not have the same
// names.
func (r *dmlResolver) selectMatchableColumns(knownColumns []syntax.Ident, rel *dataflow.Relation) []syntax.Ident {
	if v := r.graph.Vertices[rel.RowsValue]; v.Kind == dataflow.RowsVertex && r.graphTables[v.Table].Kind != StoredTable {
		return nil
	}
	return knownColumns
}

// resolveUpsert resolves ON CONFLICT, ON DUPLICATE KEY and MySQL's INSERT … SET.
func (r *dmlResolver) resolveUpsert(w *tableWrite, knownColumns []syntax.Ident, target *syntax.WriteTarget, inserted *dataflow.Relation, currentScope *scope) {
	proposed := r.graph.NewRelation(append(slices.Clone(w.relation.Columns), dataflow.Column{Value: w.unmappedValue, Wildcard: &dataflow.Wildcard{}}), 0)
	currentScope.addBinding(sourceBinding{alias: syntax.HashName("excluded"), relation: proposed})
	currentScope.addBinding(sourceBinding{alias: target.RowAlias.Key, relation: proposed})
	r.from.resolveFromList(currentScope, []*syntax.FromItem{r.addTargetSource(target)})
	if target.Query != nil && target.Query.Select != nil && r.hasRule(joinedTargets) && inserted.RowsValue != 0 {
		currentScope.parent = r.newScope(currentScope.parent) // in MySQL, the query's own sources are also in scope
		r.from.resolveFromList(currentScope.parent, target.Query.Select.From)
	}
	r.writer.resolveActions(w, knownColumns, target.Actions, currentScope, currentScope)
	w.relation.RowsValue = r.graph.CombineValues(w.relation.RowsValue, r.combineFilters(currentScope))
}

func (r *dmlResolver) addTargetSource(target *syntax.WriteTarget) *syntax.FromItem {
	source := &syntax.FromItem{Name: target.Name, Alias: target.Alias}
	r.targetSources = append(r.targetSources, source)
	return source
}
