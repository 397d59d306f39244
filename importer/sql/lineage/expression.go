package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// expressionResolver turns expressions and wildcards into values of the dataflow graph.
type expressionResolver struct{ *resolverState }

// resolveExpr returns the value of expr. The row dependencies of its subqueries become filters of currentScope.
func (r *expressionResolver) resolveExpr(currentScope *scope, expr syntax.Expr) dataflow.ValueID {
	var (
		buffer [8]dataflow.ValueID
		parts  = buffer[:0]
		source *sourceBinding
	)
	r.graph.ChargeSteps(len(expr))
	for i := range expr {
		term := &expr[i]
		switch {
		case term.Kind >= syntax.RecordFieldTerm:
			start := max(0, i-int(term.OperandCount))
			parts = append(parts, r.resolvePostfixTerm(term, expr[start:i], parts[start:]))
		case term.Kind != syntax.ColumnTerm:
			parts = append(parts, r.resolveTerm(currentScope, term))
		default:
			currentScope.expectsRow = term.IsRowArgument
			value, from := r.names.resolveColumnRef(currentScope, term.Path, term.Pos)
			currentScope.expectsRow = false
			if i > 0 && expr[i-1].EqualsNext && (from != source || from == nil) {
				r.recordJoin(parts[i-1], value, from != nil && source != nil)
			}
			parts, source = append(parts, value), from
		}
		// In a + b + c, only the outermost operation needs to be made opaque.
		if n := int(term.OpaqueTermCount); n > 0 && r.graph.HasRecords && !term.EqualsNext && (i+1 == len(expr) || int(expr[i+1].OpaqueTermCount) <= n) {
			parts[i] = r.graph.MakeOpaque(r.consumeValues(parts[max(0, i+1-n):]))
		}
	}
	value := r.graph.CombineValues(parts...)
	r.usedValues = append(r.usedValues, value)
	return value
}

// resolvePostfixTerm applies term to the preceding terms, operands. It consumes their values, setting each to zero.
func (r *expressionResolver) resolvePostfixTerm(term *syntax.Term, operands syntax.Expr, values []dataflow.ValueID) dataflow.ValueID {
	switch term.Kind {
	case syntax.RecordTerm:
		defer clear(values)
		r.graph.ChargeSteps(len(values) / 8)
		return r.buildRecord(operands, values)
	case syntax.FieldAccessTerm:
		return r.graph.SelectFieldPath(r.consumeValues(values), term.Path...)
	}
	return r.consumeValues(values)
}

// consumeValues combines values into one, and sets each element to zero.
func (r *expressionResolver) consumeValues(values []dataflow.ValueID) dataflow.ValueID {
	defer clear(values)
	r.graph.ChargeSteps(len(values) / 8)
	return r.graph.CombineValues(values...)
}

func (r *expressionResolver) resolveTerm(currentScope *scope, term *syntax.Term) dataflow.ValueID {
	switch term.Kind {
	case syntax.RowTerm:
		return r.graph.MakeOpaque(r.graph.CombineColumns(r.lookupWildcardColumns(currentScope, term.Path, int(term.Pos))))
	case syntax.SubqueryTerm, syntax.ExistsTerm, syntax.TableTerm:
		rel := r.queries.resolveQuery(term.Query, currentScope)
		currentScope.addFilter(rel.RowsValue)
		if term.Kind == syntax.ExistsTerm {
			return 0
		} else if len(rel.Columns) > 1 { // SELECT AS STRUCT
			return r.graph.NewRecord(rel)
		}
		return r.graph.CombineColumns(rel.Columns)
	case syntax.ReceiverTerm:
		return r.resolveReceiver(currentScope, term)
	case syntax.InOperandTerm:
		return r.resolveInOperand(currentScope, term)
	case syntax.VariableTerm:
		return r.names.reportVariable(term.Path[0], term.Pos)
	case syntax.WindowTerm:
		return r.resolveWindow(currentScope, term.Path[0].Key)
	case syntax.OrdinalTerm:
		return r.resolveOrdinal(currentScope, term)
	}
	if term.Path[0].HasPlaceholder {
		return r.names.reportUnresolvedColumn(term.Path, term.Pos)
	}
	r.addIssue(int(term.Pos), UnresolvedColumn, "the columns of "+term.Path[0].Text+" are not followed")
	return r.graph.UnknownValue
}

// resolveReceiver resolves the a of a.f(), which may be a column or the function's schema.
func (r *expressionResolver) resolveReceiver(currentScope *scope, term *syntax.Term) dataflow.ValueID {
	c, match := r.graph.LookupColumn(&currentScope.sourceColumns, term.Path[0])
	switch {
	case match == dataflow.CertainMatch, len(term.Path) > 1 && currentScope.findBinding(term.Path[:1]) != nil,
		r.graph.FindColumn(&currentScope.aliases, term.Path[0]) >= 0:
		value, _ := r.names.resolveColumnRef(currentScope, term.Path, term.Pos)
		return value
	case match == dataflow.NoMatch:
		return 0
	}
	r.addIssue(int(term.Pos), UnresolvedColumn, term.Path[0].Text+" may be a column or a function's schema")
	return r.graph.WidenToTables(r.graph.CombineColumn(c))
}

// resolveInOperand resolves the t of x IN t.
func (r *expressionResolver) resolveInOperand(currentScope *scope, term *syntax.Term) dataflow.ValueID {
	name := term.Path[0]
	if value, ok := r.names.resolveNamedExpr(currentScope, name.Key); ok {
		return value
	}
	_, match := r.graph.LookupColumn(&currentScope.sourceColumns, name)
	if match == dataflow.CertainMatch || name.HasPlaceholder || r.graph.FindColumn(&currentScope.aliases, name) >= 0 ||
		len(term.Path) > 1 && currentScope.findBinding(term.Path[:1]) != nil {
		value, _ := r.names.resolveColumnRef(currentScope, term.Path, term.Pos)
		return value
	}
	rel := r.from.resolveNamedSource(&syntax.FromItem{Name: syntax.Name{Parts: term.Path, Pos: int(term.Pos)}}).relation
	currentScope.addFilter(rel.RowsValue)
	return r.graph.CombineColumns(rel.Columns)
}

// resolveWindow resolves a named window, which may refer to an earlier one.
func (r *expressionResolver) resolveWindow(currentScope *scope, name syntax.NameKey) dataflow.ValueID {
	windows := currentScope.windows
	r.graph.ChargeSteps(len(windows))
	i := slices.IndexFunc(windows, func(window syntax.SelectItem) bool { return window.Name.Key == name })
	if i < 0 {
		return 0
	}
	r.enterNesting()
	currentScope.windows = windows[:i]
	value := r.resolveExpr(currentScope, windows[i].Expr)
	currentScope.windows = windows
	r.leaveNesting()
	return value
}

// resolveOrdinal resolves GROUP BY 2, which indexes the output columns, or $2, which indexes the source columns.
func (r *expressionResolver) resolveOrdinal(currentScope *scope, term *syntax.Term) dataflow.ValueID {
	columns, n := currentScope.outputColumns, int(term.Ordinal)
	if term.Path != nil {
		columns = currentScope.sourceColumns.Columns
	}
	r.graph.ChargeSteps(min(n, len(columns)) / 8)
	switch {
	case n < 1 || len(columns) == 0:
		return 0
	case n <= len(columns) && !slices.ContainsFunc(columns[:n], dataflow.IsWildcard):
		return columns[n-1].Value
	}
	return r.graph.WidenToTables(r.graph.CombineColumns(columns))
}

// recordJoin records a = b if both are table columns. Two columns of the same table form a join only if
// hasDistinctAliases is set.
func (r *expressionResolver) recordJoin(a, b dataflow.ValueID, hasDistinctAliases bool) {
	left, right := &r.graph.Vertices[a], &r.graph.Vertices[b]
	if left.Kind == dataflow.ColumnVertex && right.Kind == dataflow.ColumnVertex && (left.Table != right.Table || hasDistinctAliases && a != b) {
		r.joins = append(r.joins, [2]dataflow.ValueID{a, b})
	}
}

// buildRecord returns the record for the operands of a constructor. values holds the value of each of terms.
func (r *expressionResolver) buildRecord(terms syntax.Expr, values []dataflow.ValueID) dataflow.ValueID {
	var columns []dataflow.Column
	for i := len(terms) - 1; i >= 0; i -= 1 + int(terms[i].OperandCount) {
		if terms[i].Kind != syntax.RecordFieldTerm { // a computed key
			return r.graph.MakeOpaque(r.graph.CombineValues(values...))
		}
		columns = append(columns, dataflow.NewColumn(terms[i].Path[0], values[i]))
	}
	slices.Reverse(columns)
	return r.graph.NewRecord(r.graph.NewRelation(columns, 0))
}
