package lineage

import (
	"strings"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// tableResolver resolves table names, and moves temporary tables between the session and the dataflow graph.
type tableResolver struct {
	*resolverState
	loadedTempTables map[*tempTable]*dataflow.Relation // those that the current statement has read
}

// resolveTable returns the relation of a stored or temporary table. If isTarget is set, the table is the one being
// modified: its columns are in scope, but it does not count as read.
func (r *tableResolver) resolveTable(name syntax.Name, isTarget bool) *dataflow.Relation {
	if len(name.Parts) == 1 && name.Kind == syntax.TableName && !name.Parts[0].IsQuoted && strings.EqualFold(name.Parts[0].Text, "dual") {
		return r.graph.NewRelation(nil, 0)
	}
	if temp := r.findTempTable(name); temp != nil {
		return r.loadTempTable(temp)
	}
	table, ok := r.resolveTableName(name, true)
	if !ok {
		return r.graph.NewUnknownRelation()
	}
	return r.graph.Tables[r.registerTable(table, r.session.formatTableKey(table), isTarget)].Relation
}

// registerTable adds table and its known columns to the dataflow graph, and returns its index.
func (r *tableResolver) registerTable(table Table, key string, isTarget bool) int32 {
	index, isNew := r.graph.AddTable(key, isTarget)
	if !isNew {
		return index
	}
	r.graphTables = buffers.AppendDoubling(r.graphTables, table)
	var names []string
	if table.Kind == StoredTable {
		names = r.session.lookupColumns(table.Name, key)
	}
	r.graph.GrantForColumns(len(names))
	columns := r.graph.NewColumns(max(len(names), 1))
	for _, name := range names {
		value := r.graph.AddVertex(dataflow.Vertex{Kind: dataflow.ColumnVertex, Table: index, Name: name})
		columns = append(columns, dataflow.NewColumn(syntax.NewIdent(name), value))
	}
	if names == nil {
		columns = append(columns, dataflow.Column{Wildcard: &dataflow.Wildcard{Tables: []int32{index}}})
	}
	r.graph.Tables[index].Relation = r.graph.NewRelation(columns, r.graph.Tables[index].RowsValue)
	return index
}

// resolveTableName returns the qualified table for name. If the table cannot be determined, it adds an issue and
// returns false.
func (r *tableResolver) resolveTableName(name syntax.Name, mustExist bool) (Table, bool) {
	last := name.LastPart().Text
	switch name.Kind {
	case syntax.FileName:
		return Table{Name: toTableName(name), Kind: FileTable}, true
	case syntax.StageName:
		return Table{Name: r.session.qualifyName(toTableName(name), false), Kind: StageTable}, true
	case syntax.CurrentModelName:
		r.addIssue(name.Pos, UnresolvedTable, "the table behind {{ this }} is not known")
		return Table{}, false
	case syntax.DynamicName:
		r.addIssue(name.Pos, UnresolvedTable, "the table behind "+last+" is not known")
		return Table{}, false
	}
	if last == "" {
		r.addIssue(name.Pos, UnresolvedTable, "a table has no name")
		return Table{}, false
	}
	if isTemporaryName(name) {
		r.usesSessionState = true
		r.addIssue(name.Pos, UnresolvedTable, "the temporary table "+last+" was made elsewhere")
		return Table{}, false
	}
	return Table{Name: r.session.qualifyName(toTableName(name), mustExist)}, true
}

func toTableName(name syntax.Name) model.TableName {
	parts := make(model.TableName, len(name.Parts), max(len(name.Parts), 3))
	for i, part := range name.Parts {
		parts[i] = model.NamePart{Text: part.Text, IsQuoted: part.IsQuoted}
	}
	last := &parts[len(parts)-1]
	if name.Kind == syntax.TableName {
		last.Text = stripShardSuffix(last.Text)
	}
	return parts
}

// stripShardSuffix turns BigQuery's pings_2027* into pings_*, and the partition pings$20270101 into pings.
func stripShardSuffix(name string) string {
	const digits = "0123456789"
	if prefix, ok := strings.CutSuffix(name, "*"); ok {
		if bare := strings.TrimRight(prefix, digits); strings.HasSuffix(bare, "_") {
			return bare + "*"
		}
	}
	if table, day, ok := strings.Cut(name, "$"); ok && table != "" && len(day) >= 8 && strings.Trim(day, digits) == "" {
		return table
	}
	return name
}
