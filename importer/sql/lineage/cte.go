package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// cteResolver resolves WITH clauses and tracks which of their entries are in scope.
type cteResolver struct {
	*resolverState
	entriesByName map[syntax.NameKey]*cteEntry // the innermost entry of each name
}

// cteEntry is one entry of a WITH clause. It is resolved in order or, under RECURSIVE, on first use.
type cteEntry struct {
	*syntax.CTE
	outerScope    *scope
	shadowedEntry *cteEntry // an outer entry of the same name
	relation      *dataflow.Relation
	isResolving   bool
	isRecursive   bool
}

// enterWithClause declares and resolves ctes. It returns outer, or a child of it that holds the named expressions.
func (r *cteResolver) enterWithClause(ctes []syntax.CTE, isRecursive bool, outer *scope) *scope {
	entries := make([]cteEntry, len(ctes))
	for i := range ctes {
		entry := &entries[i]
		*entry = cteEntry{CTE: &ctes[i], isRecursive: isRecursive || r.hasRule(implicitRecursion)}
		if entry.Query != nil && isRecursive {
			entry.outerScope = outer
			r.declareCTE(entry)
		}
	}
	for i := range entries {
		entry := &entries[i]
		if entry.Query == nil {
			outer = r.declareNamedExpr(entry.CTE, outer)
			continue
		}
		entry.outerScope = outer
		if !isRecursive {
			r.declareCTE(entry)
		}
		r.resolveCTE(entry)
	}
	return outer
}

func (r *cteResolver) declareCTE(entry *cteEntry) {
	entry.shadowedEntry, r.entriesByName[entry.Name.Key] = r.entriesByName[entry.Name.Key], entry
}

func (r *cteResolver) leaveWithClause(ctes []syntax.CTE) {
	for _, entry := range ctes {
		if entry.Query != nil {
			r.entriesByName[entry.Name.Key] = r.entriesByName[entry.Name.Key].shadowedEntry
		}
	}
}

// declareNamedExpr declares ClickHouse's WITH x + 1 AS y, which is resolved at each use.
func (r *cteResolver) declareNamedExpr(entry *syntax.CTE, outer *scope) *scope {
	if outer == nil || outer.namedExprs == nil {
		outer = r.newScope(outer)
		outer.namedExprs = map[syntax.NameKey]syntax.Expr{}
	}
	outer.namedExprs[entry.Name.Key] = entry.Value
	return outer
}

// findCTE returns the relation of the CTE called name, or nil. Inside a CTE's own definition, the name refers to the
// shadowed entry until the anchor of the recursion is resolved.
func (r *cteResolver) findCTE(name syntax.NameKey) *dataflow.Relation {
	for entry := r.entriesByName[name]; entry != nil; entry = entry.shadowedEntry {
		r.resolveCTE(entry)
		if entry.relation != nil {
			r.graph.IsCyclic = r.graph.IsCyclic || entry.isResolving
			return entry.relation
		}
	}
	return nil
}

func (r *cteResolver) resolveCTE(entry *cteEntry) {
	if entry.relation != nil || entry.isResolving {
		return
	}
	entry.isResolving = true
	var onAnchor func(*dataflow.Relation)
	if entry.isRecursive && len(entry.Query.SetOperands) > 1 {
		onAnchor = func(rel *dataflow.Relation) { entry.relation = r.from.renameColumns(rel, entry.Columns) }
	}
	rel := r.from.renameColumns(r.queries.resolveRecursiveQuery(entry.Query, entry.outerScope, onAnchor), entry.Columns)
	for _, name := range entry.GeneratedColumns {
		r.graph.ChargeCells(len(rel.Columns))
		rel = r.graph.NewRelation(append(slices.Clip(rel.Columns), dataflow.NewColumn(name, 0)), rel.RowsValue)
	}
	entry.relation, entry.isResolving = rel, false
}
