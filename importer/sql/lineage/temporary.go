package lineage

import (
	"slices"
	"strings"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// tempTable is a temporary table. Between statements, its contents are described in terms of the stored tables that
// populated it.
type tempTable struct {
	name               model.TableName
	isIntermediate     bool         // a permanent table that the script drops later; only its qualified name matches it
	columns            []tempColumn // before the pending alterations
	pendingAlterations []columnAlteration
	rows               []valueOrigin
}

type tempColumn struct {
	name          string
	origins       []valueOrigin
	isWildcard    bool
	tables        []valueOrigin
	excludedNames []syntax.NameKey
}

// valueOrigin is a leaf of a dataflow graph, copied so that it remains valid after its statement.
type valueOrigin struct {
	kind   dataflow.VertexKind
	table  Table
	key    string
	column string
}

func isTemporarySchema(name string) bool {
	switch strings.ToLower(name) {
	case "pg_temp", "_session", "global_temp":
		return true
	}
	return false
}

// isTemporaryName reports whether name denotes a temporary table by its form, such as #t or pg_temp.t.
func isTemporaryName(name syntax.Name) bool {
	last := name.LastPart().Text
	return name.Kind == syntax.TableName &&
		(strings.HasPrefix(last, "#") || strings.HasPrefix(last, "@") || len(name.Parts) == 2 && isTemporarySchema(name.Parts[0].Text))
}

func (r *tableResolver) findTempTable(name syntax.Name) *tempTable {
	s := r.session
	if len(s.tempTables) == 0 || name.Kind != syntax.TableName {
		return nil
	}
	writtenName := toTableName(name)
	candidates := s.tempTables[s.platform.FoldCase(writtenName[len(writtenName)-1])]
	if candidates == nil {
		return nil
	}
	isUnqualified := len(writtenName) == 1 || isTemporaryName(name) || strings.EqualFold(writtenName[0].Text, "temp")
	key := s.formatNameKey(s.qualifyName(writtenName, false))
	r.graph.ChargeSteps(len(candidates))
	for _, temp := range slices.Backward(candidates) {
		if s.formatNameKey(temp.name) == key || isUnqualified && !temp.isIntermediate {
			r.usesSessionState = true
			return temp
		}
	}
	return nil
}

func (s *Session) addTempTable(temp *tempTable) {
	if s.tempTables == nil {
		s.tempTables = map[string][]*tempTable{}
	}
	last := s.platform.FoldCase(temp.name[len(temp.name)-1])
	s.tempTables[last] = append(s.tempTables[last], temp)
	s.markModified(temp.name)
}

func (s *Session) dropTempTable(temp *tempTable) {
	last := s.platform.FoldCase(temp.name[len(temp.name)-1])
	s.tempTables[last] = slices.DeleteFunc(s.tempTables[last], func(other *tempTable) bool { return other == temp })
}

// storeTempTable replaces the contents of temp with rel.
func (r *tableResolver) storeTempTable(temp *tempTable, rel *dataflow.Relation) {
	columns := make([]tempColumn, len(rel.Columns))
	for i, c := range rel.Columns {
		columns[i] = tempColumn{name: c.Name, origins: r.findOrigins(c.Value), isWildcard: c.Wildcard != nil}
		if c.Wildcard != nil {
			columns[i].excludedNames = c.Wildcard.ExcludedNames
			for _, table := range c.Wildcard.Tables {
				columns[i].tables = append(columns[i].tables, r.findOrigins(r.graph.Tables[table].RowsValue)...)
			}
		}
	}
	temp.columns, temp.rows = columns, r.findOrigins(rel.RowsValue)
}

func (r *tableResolver) findOrigins(value dataflow.ValueID) []valueOrigin {
	leaves := r.graph.FindLeaves(value)
	r.graph.ChargeCells(len(leaves))
	origins := make([]valueOrigin, len(leaves))
	for i, leaf := range leaves {
		v := &r.graph.Vertices[leaf]
		origins[i] = (valueOrigin{kind: v.Kind, column: v.Name})
		if v.Kind != dataflow.UnknownVertex {
			origins[i].table, origins[i].key = r.graphTables[v.Table], r.graph.Tables[v.Table].Key
		}
	}
	return origins
}

func (r *tableResolver) loadTempTable(temp *tempTable) *dataflow.Relation {
	if rel := r.loadedTempTables[temp]; rel != nil {
		return rel
	}
	r.graph.GrantForColumns(len(temp.resolveColumns()))
	columns := r.graph.NewColumns(len(temp.columns))
	for _, saved := range temp.columns {
		c := dataflow.Column{Value: r.restoreValue(saved.origins)}
		if saved.isWildcard {
			c.Wildcard = &dataflow.Wildcard{ExcludedNames: saved.excludedNames}
			for _, table := range saved.tables {
				c.Wildcard.Tables = append(c.Wildcard.Tables, r.registerTable(table.table, table.key, false))
			}
		} else {
			c.Name, c.Key = saved.name, syntax.HashName(saved.name)
		}
		columns = append(columns, c)
	}
	r.loadedTempTables[temp] = r.graph.NewRelation(columns, r.restoreValue(temp.rows))
	return r.loadedTempTables[temp]
}

func (r *tableResolver) restoreValue(origins []valueOrigin) dataflow.ValueID {
	parts := r.graph.ValueArena.MakeSlice(len(origins))
	for _, o := range origins {
		if o.kind == dataflow.UnknownVertex {
			parts = append(parts, r.graph.UnknownValue)
			continue
		}
		switch table := r.registerTable(o.table, o.key, false); o.kind {
		case dataflow.ColumnVertex:
			parts = append(parts, r.graph.ResolveColumnValue(table, syntax.NewIdent(o.column)))
		case dataflow.RowsVertex:
			parts = append(parts, r.graph.Tables[table].RowsValue)
		default:
			parts = append(parts, r.graph.Tables[table].UnknownColumns)
		}
	}
	return r.graph.CombineValues(parts...)
}

// applyTempWrite updates the contents of w.tempTable with the values that w writes.
func (r *tableResolver) applyTempWrite(w *tableWrite) {
	if w.op == OpCreate {
		r.storeTempTable(w.tempTable, w.relation)
		return
	}
	if w.op == OpTruncate || w.op == OpOverwrite && !w.isPartitionWrite {
		w.tempTable.rows = nil
		for i := range w.tempTable.columns {
			w.tempTable.columns[i].origins, w.tempTable.columns[i].tables = nil, nil
		}
	}
	delete(r.loadedTempTables, w.tempTable)
	previous := r.loadTempTable(w.tempTable)
	rel := &dataflow.Relation{RowsValue: r.graph.CombineValues(previous.RowsValue, w.relation.RowsValue)}
	for _, c := range previous.Columns {
		c.Value = r.graph.NewExtensibleValue(r.graph.CombineValues(c.Value, w.unmappedValue))
		if c.Wildcard != nil {
			c = r.graph.CloneWildcard(c)
		}
		rel.Columns = append(rel.Columns, c)
	}
	for _, c := range w.relation.Columns {
		if c.Wildcard == nil && r.graph.FindColumn(rel, c.ToIdent()) < 0 {
			if found, match := r.graph.LookupColumn(rel, c.ToIdent()); match != dataflow.NoMatch {
				value := r.names.resolveMatch(found, match, c.ToIdent(), int32(r.stmt.Pos))
				rel.Columns = append(rel.Columns, dataflow.NewColumn(c.ToIdent(), r.graph.NewExtensibleValue(value)))
			}
		}
	}
	r.queries.unionByName(rel, w.relation)
	r.storeTempTable(w.tempTable, rel)
}
