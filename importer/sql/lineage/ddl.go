package lineage

import (
	"slices"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// ddlResolver resolves CREATE, ALTER, DROP and RENAME, and applies them to the session's tables.
type ddlResolver struct{ *resolverState }

func (r *ddlResolver) resolveDDL(stmt *syntax.Statement) {
	switch stmt.Kind {
	case syntax.CreateStatement:
		r.resolveCreate(stmt)
	case syntax.AlterStatement:
		r.resolveAlter(stmt)
	case syntax.DropStatement:
		for _, name := range stmt.Names {
			r.resolveDrop(name)
		}
	default:
		for pair := range slices.Chunk(stmt.Names, 2) {
			r.resolveRename(pair[0], pair[1], stmt.Kind == syntax.SwapStatement)
		}
	}
}

func (r *ddlResolver) resolveCreate(stmt *syntax.Statement) {
	target := stmt.Targets[0]
	rel := r.resolveTableDefinition(stmt, target)
	if len(rel.Columns) > maxTableColumns+len(stmt.Text) {
		panic(dataflow.BudgetExceededPanic{})
	}
	for _, extraTarget := range stmt.Targets[1:] {
		r.dml.writeInsertTarget(extraTarget, rel)
	}
	w := &tableWrite{op: OpCreate, isView: stmt.IsView, isVirtual: stmt.IsView && !stmt.IsMaterialized, relation: rel}
	if stmt.Location.Kind == syntax.FileName {
		w.location = stmt.Location.LastPart().Text
	}
	r.writes = append(r.writes, w)
	s := r.session
	isTemporary := stmt.IsTemporary || isTemporaryName(target.Name)
	if (isTemporary || s.intermediateCreations[s.statementCount]) && target.Name.Kind == syntax.TableName {
		w.tempTable = &tempTable{name: s.qualifyName(toTableName(target.Name), false), isIntermediate: !isTemporary}
		if previous := r.tables.findTempTable(target.Name); previous != nil && previous.isIntermediate == w.tempTable.isIntermediate {
			if stmt.IfNotExists {
				r.writes = r.writes[:len(r.writes)-1]
				return
			}
			s.dropTempTable(previous)
		}
		s.addTempTable(w.tempTable)
		return
	}
	var ok bool
	w.table, ok = r.tables.resolveTableName(target.Name, false)
	if !ok {
		return
	}
	r.recordColumnTypes(w.table, stmt)
	if stmt.IfNotExists && s.hasKnownColumns(w.table.Name) {
		return
	}
	var names []string
	if !rel.HasWildcard() {
		for _, c := range rel.Columns {
			names = append(names, c.Name)
		}
	}
	s.defineTable(w.table.Name, names)
}

// recordColumnTypes adds the column types and column renames of stmt to Statement.TypeChanges.
func (r *ddlResolver) recordColumnTypes(table Table, stmt *syntax.Statement) {
	for _, names := range stmt.RenamedColumns {
		r.output.TypeChanges = append(r.output.TypeChanges, ColumnTypeChange{Column: Column{table, names[1].Text}, PreviousName: names[0].Text})
	}
	for _, typed := range stmt.ColumnTypes {
		r.output.TypeChanges = append(r.output.TypeChanges, ColumnTypeChange{Column: Column{table, typed.Column.Text}, Type: typed.Type})
	}
}

func (r *ddlResolver) resolveTableDefinition(stmt *syntax.Statement, target *syntax.WriteTarget) *dataflow.Relation {
	if target.Query != nil {
		r.output.Kind = WriteStatement
		rel := r.queries.resolveQuery(target.Query, nil)
		if r.hasRule(definitionsMatchByName) && target.HasColumnTypes {
			return rel
		}
		return r.from.renameColumns(rel, target.Columns)
	}
	var columns []dataflow.Column
	for _, name := range slices.Concat(target.Columns, target.DynamicPartitions) {
		columns = append(columns, dataflow.NewColumn(name, 0))
	}
	if stmt.LikeTable.Parts != nil {
		for _, c := range r.tables.resolveTable(stmt.LikeTable, true).Columns {
			c.Value = 0
			if c.Wildcard != nil {
				c.Wildcard = &dataflow.Wildcard{}
			}
			columns = append(columns, c)
		}
		r.markAllTablesAsTargets()
	}
	if columns == nil || stmt.HasUnknownColumns {
		columns = append(columns, dataflow.Column{Wildcard: &dataflow.Wildcard{}})
	}
	return r.graph.NewRelation(columns, 0)
}

// markAllTablesAsTargets excludes every table from Statement.Reads, for a statement that uses column definitions but no
// rows.
func (r *ddlResolver) markAllTablesAsTargets() {
	for i := range r.graph.Tables {
		r.graph.Tables[i].IsTarget = true
	}
}

func (r *ddlResolver) resolveDrop(name syntax.Name) {
	if temp := r.tables.findTempTable(name); temp != nil {
		r.session.dropTempTable(temp)
	} else if isTemporaryName(name) || r.stmt.IsTemporary {
		return
	} else if table, ok := r.tables.resolveTableName(name, true); ok {
		r.session.defineTable(table.Name, nil)
		r.output.Drops = append(r.output.Drops, table)
	}
}

func (r *ddlResolver) resolveRename(oldName, newName syntax.Name, isSwap bool) {
	s := r.session
	if temp := r.tables.findTempTable(oldName); temp != nil && newName.Kind == syntax.TableName {
		r.renameTempTable(temp, newName, isSwap)
		return
	}
	from, isFromResolved := r.tables.resolveTableName(oldName, true)
	to, isToResolved := r.tables.resolveTableName(newName, isSwap)
	if !isFromResolved || !isToResolved {
		return
	}
	if !isSwap {
		to.Name = r.qualifyNewName(from.Name, newName, to.Name)
	}
	moved, replaced := s.lookupColumns(from.Name, s.formatNameKey(from.Name)), []string(nil)
	if isSwap {
		replaced = s.lookupColumns(to.Name, s.formatNameKey(to.Name))
	}
	s.defineTable(from.Name, replaced)
	s.defineTable(to.Name, moved)
	r.output.Renames = append(r.output.Renames, TableRename{From: from, To: to, IsSwap: isSwap})
}

// qualifyNewName returns the new name of a renamed table. The table stays in the schema of old, unless the dialect
// moves it to the default schema.
func (r *ddlResolver) qualifyNewName(previous model.TableName, writtenName syntax.Name, qualified model.TableName) model.TableName {
	kept := len(previous) - len(writtenName.Parts)
	if kept <= 0 || writtenName.Kind != syntax.TableName || r.hasRule(renameUsesDefaultSchema) && len(qualified) >= len(previous) {
		return qualified
	}
	return slices.Concat(previous[:kept], toTableName(writtenName))
}

func (r *ddlResolver) renameTempTable(temp *tempTable, name syntax.Name, isSwap bool) {
	s, other := r.session, r.tables.findTempTable(name)
	if isSwap && other == nil { // the stored table receives the temporary table's rows
		r.dml.writeInsertTarget(&syntax.WriteTarget{Name: name, MatchesByName: true, IsOverwrite: true}, r.tables.loadTempTable(temp))
		return
	}
	s.dropTempTable(temp)
	if isSwap {
		s.dropTempTable(other)
		temp.name, other.name = other.name, temp.name
		s.addTempTable(other)
	} else {
		temp.name = r.qualifyNewName(temp.name, name, s.qualifyName(toTableName(name), false))
	}
	s.addTempTable(temp)
}

// maxTableColumns limits the columns of a new table; the statement's length in bytes is added to it. Without this
// limit, a script could double a table's width in each statement and never exceed a statement's budget.
const maxTableColumns = 1 << 16
