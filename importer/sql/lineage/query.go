package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// queryResolver turns SELECT, VALUES and set operations into relations.
type queryResolver struct {
	*resolverState
	lastScope *scope // of the SELECT that was resolved last
}

// resolveQuery returns the relation of q, whose expressions can refer to outer.
func (r *queryResolver) resolveQuery(q *syntax.Query, outer *scope) *dataflow.Relation {
	return r.resolveRecursiveQuery(q, outer, nil)
}

// resolveRecursiveQuery is resolveQuery with an optional callback. It calls onAnchor once the first operand of a set
// operation has determined the columns.
func (r *queryResolver) resolveRecursiveQuery(q *syntax.Query, outer *scope, onAnchor func(*dataflow.Relation)) (rel *dataflow.Relation) {
	r.enterNesting()
	outer = r.ctes.enterWithClause(q.CTEs, q.IsRecursive, outer)
	switch {
	case q.Select != nil:
		rel = r.resolveSelect(q.Select, q.OrderBy, outer)
	case q.SetOperands != nil:
		rel = r.resolveSetOperation(q.SetOperands, outer, onAnchor)
		if q.OrderBy != nil {
			currentScope := r.newScope(outer)
			currentScope.sourceColumns.Columns, currentScope.outputColumns = rel.Columns, rel.Columns
			rel = r.graph.NewRelation(rel.Columns, r.graph.CombineValues(rel.RowsValue, r.exprs.resolveExpr(currentScope, q.OrderBy), r.combineFilters(currentScope)))
		}
	case q.DML != nil:
		rel = r.dml.resolveDML(q.DML, outer)
	default:
		rel = r.resolveValues(q.ValuesColumns, outer)
	}
	r.ctes.leaveWithClause(q.CTEs)
	r.leaveNesting()
	return rel
}

func (r *queryResolver) resolveValues(exprs []syntax.Expr, outer *scope) *dataflow.Relation {
	currentScope, columns := r.newScope(outer), r.graph.NewColumns(len(exprs))
	for i, expr := range exprs {
		columns = append(columns, dataflow.NewColumn(syntax.NewIdent(r.formatValuesColumnName(i)), r.exprs.resolveExpr(currentScope, expr)))
		columns[i].HasGeneratedName = true
	}
	return r.graph.NewRelation(columns, r.combineFilters(currentScope))
}

func (r *queryResolver) formatValuesColumnName(position int) string {
	if !r.session.config.valuesStartAtZero {
		position++
	}
	return cmp.Or(r.session.config.valuesColumnPrefix, "column") + strconv.Itoa(position)
}

func (r *queryResolver) resolveSelect(selectNode *syntax.Select, orderBy syntax.Expr, outer *scope) *dataflow.Relation {
	currentScope := r.newScope(outer)
	currentScope.windows, currentScope.hasConnectBy = selectNode.Windows, selectNode.HasConnectBy
	if r.hasRule(aliasesShadowColumns) {
		r.predeclareAliases(currentScope, selectNode)
	}
	r.from.resolveFromList(currentScope, selectNode.From)
	for _, item := range selectNode.ImplicitColumns {
		if currentScope.namedExprs == nil {
			currentScope.namedExprs = map[syntax.NameKey]syntax.Expr{}
		}
		currentScope.namedExprs[item.Name.Key] = item.Expr
	}
	if len(currentScope.bindings) > 1 && currentScope.sourceColumns.HasWildcard() {
		r.inferQualifiedColumns(currentScope, selectNode)
	}
	currentScope.aliasVisibility = r.chooseAliasVisibility(lateralAliases)
	currentScope.outputColumns = r.resolveSelectList(currentScope, selectNode.Items)
	if selectNode.ExcludedColumns != nil {
		selector := &syntax.Wildcard{ExcludedColumns: selectNode.ExcludedColumns}
		currentScope.outputColumns = r.exprs.applyWildcardModifiers(currentScope, currentScope.outputColumns, selector)
	}
	for _, item := range selectNode.InlineAliases {
		r.resolveSelectItem(currentScope, &item)
	}
	currentScope.aliasVisibility, currentScope.inWhere = r.chooseAliasVisibility(whereAliases), true
	currentScope.addFilter(r.exprs.resolveExpr(currentScope, selectNode.Where))
	currentScope.aliasVisibility, currentScope.inWhere = max(currentScope.aliasVisibility, aliasesUnlessKnownColumn), false
	currentScope.addFilter(r.exprs.resolveExpr(currentScope, selectNode.Grouping))
	if orderBy != nil {
		r.graph.ChargeCells(len(currentScope.outputColumns))
		currentScope.aliasVisibility = aliasesTakePrecedence
		currentScope.aliases = dataflow.Relation{Columns: slices.Concat(currentScope.outputColumns, currentScope.aliases.Columns)}
		currentScope.addFilter(r.exprs.resolveExpr(currentScope, orderBy))
	}
	r.lastScope = currentScope
	return r.graph.NewRelation(currentScope.outputColumns, r.combineFilters(currentScope))
}

// chooseAliasVisibility returns the visibility of aliases in a clause. rule is the resolution rule that makes them visible
// there.
func (r *queryResolver) chooseAliasVisibility(rule resolutionRules) aliasVisibility {
	switch {
	case r.hasRule(aliasesShadowColumns):
		return aliasesTakePrecedence
	case r.hasRule(rule):
		return aliasesUnlessKnownColumn
	}
	return aliasesAsFallback
}

// inferQualifiedColumns infers from each reference t.c that the table t has a column c, so that an unqualified c
// resolves to t.
func (r *queryResolver) inferQualifiedColumns(currentScope *scope, selectNode *syntax.Select) {
	inferColumns := func(expr syntax.Expr) {
		for _, term := range expr {
			if term.Kind != syntax.ColumnTerm || len(term.Path) != 2 || term.Path[1].HasPlaceholder {
				continue
			}
			if b := currentScope.findBinding(term.Path[:1]); b != nil {
				if c, match := r.graph.LookupColumn(b.relation, term.Path[1]); match == dataflow.PossibleMatch {
					r.graph.ResolveWildcardColumn(c, term.Path[1])
				}
			}
		}
	}
	for i := range selectNode.Items {
		inferColumns(selectNode.Items[i].Expr)
	}
	inferColumns(selectNode.Where)
	inferColumns(selectNode.Grouping)
}

// predeclareAliases makes every alias visible before its expression is resolved.
func (r *queryResolver) predeclareAliases(currentScope *scope, selectNode *syntax.Select) {
	items, columnByAlias := slices.Concat(selectNode.Items, selectNode.InlineAliases), map[syntax.NameKey]syntax.NameKey{}
	for _, item := range items {
		if item.HasAlias && item.IsBareColumn && len(item.Expr) == 1 && len(item.Expr[0].Path) == 1 {
			columnByAlias[item.Name.Key] = item.Expr[0].Path[0].Key
		}
	}
	for _, item := range items {
		if isCircular := columnByAlias[columnByAlias[item.Name.Key]] == item.Name.Key; item.HasAlias && !isCircular {
			currentScope.aliases.Columns = append(currentScope.aliases.Columns, dataflow.NewColumn(item.Name, r.graph.NewExtensibleValue(0)))
		}
	}
}

func (r *queryResolver) resolveSelectList(currentScope *scope, items []syntax.SelectItem) []dataflow.Column {
	if len(items) == 1 && items[0].Wildcard != nil {
		return r.exprs.expandWildcard(currentScope, &items[0])
	}
	columns, unnamedCount := r.graph.NewColumns(len(items)), 0
	for i := range items {
		item := &items[i]
		if item.Wildcard != nil {
			expanded := r.exprs.expandWildcard(currentScope, item)
			r.graph.ChargeCells(len(expanded))
			columns = append(columns, expanded...)
			continue
		}
		c := r.resolveSelectItem(currentScope, item)
		switch {
		case item.Name.HasPlaceholder:
			r.addIssue(r.stmt.Pos, UnresolvedColumn, "a template names a column")
			c = dataflow.Column{Value: r.graph.CombineValues(r.graph.UnknownValue, r.graph.WidenToTables(c.Value)), Wildcard: &dataflow.Wildcard{}}
		case c.Key == 0:
			c = dataflow.NewColumn(r.generateColumnName(item, len(columns), unnamedCount), c.Value)
			c.HasGeneratedName = true
			unnamedCount++
		}
		columns = append(columns, c)
	}
	return columns
}

func (r *queryResolver) resolveSelectItem(currentScope *scope, item *syntax.SelectItem) dataflow.Column {
	currentScope.currentAlias, currentScope.inBareColumn = item.Name.Key, item.IsBareColumn
	if !item.HasAlias {
		currentScope.currentAlias = 0
	}
	c := dataflow.NewColumn(item.Name, r.exprs.resolveExpr(currentScope, item.Expr))
	switch v := &r.graph.Vertices[c.Value]; {
	case !item.HasAlias:
		if v.Kind == dataflow.ColumnVertex && strings.EqualFold(v.Name, c.Name) {
			c.Name = v.Name
		}
	case currentScope.aliasVisibility == aliasesTakePrecedence:
		if i := r.graph.FindColumn(&currentScope.aliases, item.Name); i >= 0 {
			r.graph.AddInput(currentScope.aliases.Columns[i].Value, c.Value)
		}
	default:
		if currentScope.aliases.Columns == nil {
			currentScope.aliases.Columns = r.graph.NewColumns(8)
		}
		currentScope.aliases.Columns = buffers.AppendDoubling(currentScope.aliases.Columns, c)
		if currentScope.inBareColumn && len(currentScope.bareColumnAliases) < 256 {
			currentScope.bareColumnAliases = append(currentScope.bareColumnAliases, c.Key)
		}
	}
	currentScope.currentAlias, currentScope.inBareColumn = 0, false
	return c
}

// generateColumnName names a column that has no alias, as the dialect would.
func (r *queryResolver) generateColumnName(item *syntax.SelectItem, position, unnamedCount int) syntax.Ident {
	switch config := r.session.config; {
	case config.resolutionRules.has(columnsNamedAfterFunction) && item.FunctionName != "":
		return syntax.NewIdent(strings.ToLower(item.FunctionName))
	case config.resolutionRules.has(columnsNamedAfterFunction):
		return syntax.NewIdent("?column?")
	case r.hasRule(numbersUnnamedSeparately):
		return syntax.NewIdent(fmt.Sprintf(config.unnamedColumnFormat, unnamedCount))
	case config.unnamedColumnFormat != "":
		return syntax.NewIdent(fmt.Sprintf(config.unnamedColumnFormat, position))
	}
	const maxNameLength = 255
	return syntax.NewIdent(syntax.RedactLiterals(item.Text[:min(len(item.Text), maxNameLength)], r.session.config.grammar))
}
