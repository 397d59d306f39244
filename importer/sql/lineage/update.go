package lineage

import (
	"slices"

	"riffle/importer/sql/syntax"
)

// resolveUpdateDeleteOrMerge resolves UPDATE, DELETE and MERGE.
func (r *dmlResolver) resolveUpdateDeleteOrMerge(stmt *syntax.Statement, currentScope *scope) {
	op := OpUpdate
	switch stmt.Kind {
	case syntax.DeleteStatement:
		op = OpDelete
	case syntax.MergeStatement:
		op = OpMerge
	}
	targets := stmt.Targets
	if targets[0].Name.Parts == nil {
		targets = r.splitUpdateTargets(stmt)
	}
	var from []*syntax.FromItem
	names := make([]syntax.Name, len(targets))
	for i, target := range targets {
		source := r.findTargetSource(stmt, target)
		if source == nil {
			source = r.addTargetSource(target)
			from = append(from, source)
		} else if len(targets) == 1 || op == OpDelete {
			r.targetSources = append(r.targetSources, source)
		}
		names[i] = r.findTargetTableName(source)
	}
	r.from.resolveFromList(currentScope, append(from, stmt.From...))
	currentScope.addFilter(r.exprs.resolveExpr(currentScope, stmt.Where))
	incoming := r.newScope(currentScope)
	if op == OpMerge {
		for _, b := range currentScope.bindings[1:] {
			r.graph.ChargeCells(len(b.relation.Columns))
			incoming.sourceColumns.Columns = append(incoming.sourceColumns.Columns, b.relation.Columns...)
		}
	}
	for i, target := range targets {
		w, knownColumns := r.writer.beginWrite(names[i], op)
		w.isMultiTableUpdate = op == OpUpdate && len(targets) > 1
		r.writer.resolveActions(w, knownColumns, target.Actions, currentScope, incoming)
		if target.Query != nil {
			r.writer.writeByPosition(w, knownColumns, knownColumns, incoming.sourceColumns.Columns)
		}
		r.graph.ChargeSteps(len(currentScope.filters))
		w.relation.RowsValue = r.graph.CombineValues(r.combineFilters(currentScope), r.combineFilters(incoming))
		if op == OpDelete && stmt.Where == nil && stmt.From == nil && w.tempTable != nil {
			w.op, w.relation.RowsValue = OpTruncate, 0
		}
	}
}

// findTargetTableName returns the table behind a target, which in T-SQL may be a CTE or a subquery over one table.
func (r *dmlResolver) findTargetTableName(source *syntax.FromItem) syntax.Name {
	for range syntax.MaxDepth {
		query := source.Query
		if name := source.Name; len(name.Parts) == 1 && r.ctes.entriesByName[name.Parts[0].Key] != nil && r.hasRule(joinedTargets) {
			query = r.ctes.entriesByName[name.Parts[0].Key].Query
		}
		if query == nil && source.Name.Parts != nil {
			return source.Name
		}
		if query == nil || query.Select == nil || len(query.Select.From) != 1 {
			break
		}
		inner := query.Select.From[0]
		if len(inner.Name.Parts) == 1 && inner.Name.LastPart().Key == source.Name.LastPart().Key {
			return inner.Name
		}
		source = inner
	}
	return syntax.Name{Kind: syntax.DynamicName, Parts: []syntax.Ident{syntax.NewIdent("the changed subquery")}, Pos: r.stmt.Pos}
}

// findTargetSource returns the FROM item that target refers to, as in UPDATE a SET … FROM t a, or nil.
func (r *dmlResolver) findTargetSource(stmt *syntax.Statement, target *syntax.WriteTarget) *syntax.FromItem {
	if stmt.Kind == syntax.MergeStatement || target.Alias.Key != 0 || !r.hasRule(joinedTargets) && stmt.Targets[0].Name.Parts != nil {
		return nil
	}
	var byName []*syntax.FromItem
	parts := target.Name.Parts
	for _, source := range r.flattenSources(nil, stmt.From) {
		if len(parts) == 1 && source.Alias.Key == parts[0].Key {
			return source
		}
		if hasSameSuffix(source.Name.Parts, parts) {
			if source.Alias.Key == 0 {
				return source
			}
			byName = append(byName, source)
		}
	}
	if len(byName) == 1 && r.hasRule(aliasedTargets) {
		return byName[0]
	}
	return nil
}

func (r *dmlResolver) flattenSources(flattened, sources []*syntax.FromItem) []*syntax.FromItem {
	r.graph.ChargeSteps(len(sources))
	for _, source := range sources {
		if source.NestedJoin != nil {
			flattened = r.flattenSources(flattened, source.NestedJoin)
		} else {
			flattened = append(flattened, source)
		}
	}
	return flattened
}

func hasSameSuffix(a, b []syntax.Ident) bool {
	n := min(len(a), len(b))
	return n > 0 && slices.EqualFunc(a[len(a)-n:], b[len(b)-n:], func(x, y syntax.Ident) bool { return x.Key == y.Key })
}

// splitUpdateTargets splits MySQL's UPDATE a JOIN b SET a.x = …, b.y = … into one target for each table. An unqualified
// column belongs to the first table that is known to have it, or else to the first table.
func (r *dmlResolver) splitUpdateTargets(stmt *syntax.Statement) (targets []*syntax.WriteTarget) {
	sources := r.flattenSources(nil, stmt.From)
	for _, assignment := range stmt.Targets[0].Actions[0].Assignments {
		qualifier := assignment.Column[:len(assignment.Column)-1]
		if len(qualifier) == 0 {
			owner := r.findColumnOwner(sources, assignment.Column[0])
			qualifier = owner.Name.Parts
			if owner.Alias.Key != 0 || qualifier == nil {
				qualifier = []syntax.Ident{owner.Alias}
			}
		}
		r.graph.ChargeSteps(len(targets))
		i := slices.IndexFunc(targets, func(t *syntax.WriteTarget) bool { return hasSameSuffix(t.Name.Parts, qualifier) })
		if i < 0 {
			i, targets = len(targets), append(targets, &syntax.WriteTarget{Name: syntax.Name{Parts: qualifier}, Actions: make([]syntax.WriteAction, 1)})
		}
		targets[i].Actions[0].Assignments = append(targets[i].Actions[0].Assignments, assignment)
	}
	return targets
}

func (r *dmlResolver) findColumnOwner(sources []*syntax.FromItem, name syntax.Ident) *syntax.FromItem {
	r.graph.ChargeSteps(8 * len(sources))
	for _, source := range sources {
		if source.Name.Kind != syntax.TableName || source.Name.Parts == nil {
			continue
		}
		table := r.session.qualifyName(toTableName(source.Name), true)
		if slices.ContainsFunc(r.session.lookupColumns(table, r.session.formatNameKey(table)), func(c string) bool { return syntax.HashName(c) == name.Key }) {
			return source
		}
	}
	return sources[0]
}
