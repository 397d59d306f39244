package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// resolveTableOperator applies PIVOT, UNPIVOT or MATCH_RECOGNIZE to a source.
func (r *fromResolver) resolveTableOperator(outer *scope, input sourceBinding, operator *syntax.TableOperator) *dataflow.Relation {
	currentScope := r.newScope(outer)
	currentScope.addBinding(input)
	currentScope.sourceColumns.Columns = input.relation.Columns
	currentScope.addFilter(input.relation.RowsValue)
	keys := r.exprs.resolveExpr(currentScope, operator.Keys)
	currentScope.addFilter(keys)

	var kept, measures []dataflow.Column
	for _, item := range operator.GroupingColumns {
		kept = append(kept, dataflow.NewColumn(item.Name, r.exprs.resolveExpr(currentScope, item.Expr)))
	}
	for _, item := range operator.Measures {
		measures = append(measures, dataflow.NewColumn(item.Name, r.exprs.resolveExpr(currentScope, item.Expr)))
	}
	if operator.KeepsOtherColumns {
		kept = r.findPassThroughColumns(input.relation, operator)
	}
	switch operator.Kind {
	case syntax.Pivot:
		currentScope.addFilter(r.graph.CombineColumns(slices.DeleteFunc(slices.Clone(kept), dataflow.IsWildcard)))
		measures = r.buildPivotColumns(operator, measures)
	case syntax.Unpivot:
		var labels []dataflow.Column
		for _, label := range operator.Labels {
			labels = append(labels, dataflow.NewColumn(label, r.graph.CombineColumns(measures)))
		}
		measures = slices.Concat(labels, measures)
		if r.hasRule(unpivotLabelsLast) {
			measures = slices.Concat(measures[len(labels):], labels)
		}
	}
	return r.graph.NewRelation(append(kept, measures...), r.combineFilters(currentScope))
}

// findPassThroughColumns returns the columns of input that operator copies to its output.
func (r *fromResolver) findPassThroughColumns(input *dataflow.Relation, operator *syntax.TableOperator) []dataflow.Column {
	var names []syntax.Ident
	var keys []syntax.NameKey
	exprs := []syntax.Expr{operator.Keys}
	for _, item := range operator.Measures {
		exprs = append(exprs, item.Expr)
	}
	for _, term := range slices.Concat(exprs...) {
		if term.Kind == syntax.ColumnTerm && operator.Kind != syntax.MatchRecognize {
			name := term.Path[len(term.Path)-1]
			names, keys = append(names, name), append(keys, name.Key)
		}
	}
	r.graph.ChargeSteps(len(input.Columns) * (1 + len(names)/8))
	r.graph.ChargeCells(len(input.Columns))
	kept := dataflow.ExcludeColumns(input.Columns, names)
	for i, c := range kept {
		if c.Wildcard != nil {
			kept[i] = c.WithExcludedNames(keys...)
		}
	}
	return kept
}

// buildPivotColumns makes a column for each label and measure.
func (r *fromResolver) buildPivotColumns(pivot *syntax.TableOperator, measures []dataflow.Column) []dataflow.Column {
	if pivot.HasDynamicColumns {
		return []dataflow.Column{{Value: r.graph.CombineColumns(measures), Wildcard: &dataflow.Wildcard{}}}
	}
	columns := r.graph.NewColumns(len(pivot.Labels) * len(measures))
	for _, label := range pivot.Labels {
		for _, measure := range measures {
			name := label.Text
			switch {
			case measure.Name == "", r.hasRule(pivotOmitsSingleMeasure) && len(measures) == 1:
			case r.hasRule(pivotMeasureFirst):
				name = measure.Name + "_" + name
			default:
				name += "_" + measure.Name
			}
			columns = append(columns, dataflow.NewColumn(syntax.NewIdent(name), measure.Value))
		}
	}
	return columns
}
