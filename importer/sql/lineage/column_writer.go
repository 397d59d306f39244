package lineage

import (
	"slices"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
)

// columnWriter maps values to the columns of a target table. Its knownColumns parameters are the columns of that
// table, or nil if they are unknown.
type columnWriter struct{ *resolverState }

// tableWrite is a statement's effect on one table.
type tableWrite struct {
	table              Table      // unset for a temporary or unresolved table
	tempTable          *tempTable // set for a temporary table
	op                 WriteOp
	isView             bool
	isVirtual          bool
	isMultiTableUpdate bool // the statement also updates other tables, and reads this one only for them
	isPartitionWrite   bool // only some partitions are written
	location           string
	relation           *dataflow.Relation // the columns written, and the value that determines the rows
	unmappedValue      dataflow.ValueID   // the values written to columns whose names are unknown
}

// beginWrite starts a write to an existing table, and returns the table's columns if they are known.
func (cw *columnWriter) beginWrite(name syntax.Name, op WriteOp) (*tableWrite, []syntax.Ident) {
	w := &tableWrite{op: op, relation: cw.graph.NewRelation(nil, 0), tempTable: cw.tables.findTempTable(name)}
	cw.writes = append(cw.writes, w)
	if w.tempTable == nil && isTemporaryName(name) {
		unknown := []valueOrigin{{kind: dataflow.UnknownVertex}}
		w.tempTable = &tempTable{name: toTableName(name), columns: []tempColumn{{isWildcard: true, origins: unknown}}, rows: unknown}
		cw.tables.resolveTableName(name, true)
		cw.session.addTempTable(w.tempTable)
	}
	var knownColumns []syntax.Ident
	if w.tempTable != nil {
		for _, c := range w.tempTable.resolveColumns() {
			knownColumns = append(knownColumns, syntax.NewIdent(c.name))
			if c.isWildcard {
				return w, nil
			}
		}
		return w, knownColumns
	}
	w.table, _ = cw.tables.resolveTableName(name, true)
	if w.table.Name != nil && w.table.Kind == StoredTable {
		for _, name := range cw.session.lookupColumns(w.table.Name, cw.session.formatNameKey(w.table.Name)) {
			knownColumns = append(knownColumns, syntax.NewIdent(name))
		}
	}
	return w, knownColumns
}

// writeColumn adds value to the column called name. A name in knownColumns keeps the letter case that it has there.
func (cw *columnWriter) writeColumn(w *tableWrite, knownColumns []syntax.Ident, name syntax.Ident, value dataflow.ValueID) {
	cw.graph.ChargeSteps(len(knownColumns) / 8)
	if i := slices.IndexFunc(knownColumns, func(k syntax.Ident) bool { return k.Key == name.Key }); i >= 0 {
		name = knownColumns[i]
	}
	if name.HasPlaceholder {
		cw.addIssue(cw.stmt.Pos, UnresolvedColumn, "a template names a column")
		w.unmappedValue = cw.graph.CombineValues(w.unmappedValue, cw.graph.WidenToTables(value))
	} else if i := cw.graph.FindColumn(w.relation, name); i >= 0 {
		w.relation.Columns[i].Value = cw.graph.CombineValues(w.relation.Columns[i].Value, value)
	} else {
		w.relation.Columns = buffers.AppendDoubling(w.relation.Columns, dataflow.NewColumn(name, value))
	}
}

// writeByName writes columns under their own names.
func (cw *columnWriter) writeByName(w *tableWrite, knownColumns []syntax.Ident, columns []dataflow.Column) {
	source := &dataflow.Relation{Columns: columns}
	for _, c := range columns {
		if c.Wildcard == nil {
			cw.writeColumn(w, knownColumns, c.ToIdent(), c.Value)
		} else if knownColumns == nil {
			w.relation.Columns = append(w.relation.Columns, c)
		}
	}
	if !source.HasWildcard() {
		return
	}
	for _, name := range knownColumns {
		if c, match := cw.graph.LookupColumn(source, name); match == dataflow.AmbiguousMatch || c.Wildcard != nil {
			cw.writeColumn(w, nil, name, cw.names.resolveMatch(c, match, name, int32(cw.stmt.Pos)))
		}
	}
}

// writeByPosition writes columns to names in order. The last values go to partitions.
func (cw *columnWriter) writeByPosition(w *tableWrite, knownColumns, names []syntax.Ident, columns []dataflow.Column, partitions ...syntax.Ident) {
	if names == nil || len(columns) > len(names) {
		cw.writeUnmappedValues(w, names, columns, partitions)
		return
	}
	if slices.ContainsFunc(columns, dataflow.IsWildcard) {
		cw.reportUnknownColumns(columns, "their positions")
	} else {
		names = names[:len(columns)]
	}
	values, _ := cw.graph.AlignColumns(columns, len(names))
	for i, name := range names {
		cw.writeColumn(w, knownColumns, name, values[i])
	}
}

// writeUnmappedValues writes values whose target columns cannot be determined. If names is nil and every value has a name, it
// also assumes that each fills the column of that name. The write is incomplete either way.
func (cw *columnWriter) writeUnmappedValues(w *tableWrite, names []syntax.Ident, columns []dataflow.Column, partitions []syntax.Ident) {
	w.unmappedValue = cw.graph.CombineValues(w.unmappedValue, cw.graph.WidenToTables(cw.graph.CombineColumns(columns)))
	if w.unmappedValue == 0 {
		return
	}
	cw.usedValues = append(cw.usedValues, cw.graph.CombineColumns(columns))
	targetName := "the target"
	if w.table.Name != nil {
		targetName = cw.session.options.Dialect.FormatTable(w.table)
	}
	reason := "there are more values than " + targetName + " has columns"
	if names == nil {
		reason = "the columns of " + targetName + " are neither listed nor known"
		if inferredNames := inferTargetColumns(columns, partitions); inferredNames != nil {
			reason += ", so each value is taken to fill the column of its own name"
			cw.writeByPosition(w, nil, inferredNames, columns)
		}
	}
	cw.addIssue(cw.stmt.Pos, UnresolvedColumn, reason)
}

// inferTargetColumns returns the names of columns, with the last ones replaced by partitions. It returns nil if a name
// is missing, generated or duplicated.
func inferTargetColumns(columns []dataflow.Column, partitions []syntax.Ident) (names []syntax.Ident) {
	seen, dataColumnCount := make(map[syntax.NameKey]bool, len(columns)), len(columns)-len(partitions)
	for i, c := range columns {
		name := c.ToIdent()
		if i >= dataColumnCount && dataColumnCount >= 0 {
			name = partitions[i-dataColumnCount]
		} else if c.Name == "" || c.HasGeneratedName {
			return nil
		}
		if c.Wildcard != nil || seen[name.Key] {
			return nil
		}
		seen[name.Key], names = true, append(names, name)
	}
	return names
}

// resolveActions resolves the assignments of actions in currentScope. Those of an INSERT action are resolved in incoming, which
// contains only the source rows.
func (cw *columnWriter) resolveActions(w *tableWrite, knownColumns []syntax.Ident, actions []syntax.WriteAction, currentScope, incoming *scope) {
	for _, action := range actions {
		currentScope.addFilter(cw.exprs.resolveExpr(currentScope, action.Condition))
		valueScope := currentScope
		if action.IsInsert {
			valueScope = incoming
		}
		switch {
		case action.AssignsAllColumns:
			selector := &syntax.Wildcard{ExcludedColumns: action.ExcludedColumns}
			cw.writeByName(w, knownColumns, cw.exprs.applyWildcardModifiers(currentScope, incoming.sourceColumns.Columns, selector))
		case action.Values != nil:
			cw.writeByPosition(w, knownColumns, knownColumns, cw.dml.resolveValueColumns(valueScope, action.Values))
		}
		for _, assignment := range action.Assignments {
			cw.writeColumn(w, knownColumns, findAssignedColumn(currentScope, assignment), cw.resolveAssignedValue(valueScope, assignment))
		}
	}
}

// findAssignedColumn returns the column c of an assignment to t.c or to c.field.
func findAssignedColumn(currentScope *scope, assignment syntax.Assignment) syntax.Ident {
	for n := len(assignment.Column) - 1; n > 0; n-- {
		if currentScope.findBinding(assignment.Column[:n]) != nil {
			return assignment.Column[n]
		}
	}
	return assignment.Column[0]
}

func (cw *columnWriter) resolveAssignedValue(currentScope *scope, assignment syntax.Assignment) dataflow.ValueID {
	if assignment.SubqueryOrdinal == 0 || len(assignment.Value) != 1 || assignment.Value[0].Query == nil {
		return cw.exprs.resolveExpr(currentScope, assignment.Value)
	}
	rel := cw.queries.resolveQuery(assignment.Value[0].Query, currentScope)
	currentScope.addFilter(rel.RowsValue)
	if assignment.SubqueryOrdinal > len(rel.Columns) || rel.HasWildcard() {
		return cw.graph.WidenToTables(cw.graph.CombineColumns(rel.Columns))
	}
	return rel.Columns[assignment.SubqueryOrdinal-1].Value
}
