package lineage

import (
	"slices"
	"sync"

	"riffle/importer/sql/dataflow"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// columnAlteration is the effect of one ALTER TABLE on a table's column list. Alterations are applied lazily, so that a
// sequence of migrations copies the list once rather than at each step.
type columnAlteration struct {
	droppedColumns, addedColumns []syntax.Ident
	renamedColumns               [][2]syntax.Ident
	hasUnknownChanges            bool // the statement also changes columns in a way that was not parsed
}

func (r *ddlResolver) resolveAlter(stmt *syntax.Statement) {
	if !stmt.HasUnknownColumns && stmt.AddedColumns == nil && stmt.DroppedColumns == nil && stmt.RenamedColumns == nil && stmt.ColumnTypes == nil {
		return
	}
	alteration := columnAlteration{slices.Clone(stmt.DroppedColumns), slices.Clone(stmt.AddedColumns), slices.Clone(stmt.RenamedColumns), stmt.HasUnknownColumns}
	if temp := r.tables.findTempTable(stmt.Names[0]); temp != nil {
		temp.pendingAlterations = append(temp.pendingAlterations, alteration)
	} else if table, ok := r.tables.resolveTableName(stmt.Names[0], true); ok {
		r.recordColumnTypes(table, stmt)
		r.session.alterTable(table.Name, alteration)
	}
}

// tableDefinition holds the columns of a stored table that the session has created or altered.
type tableDefinition struct {
	mutex              sync.Mutex // Session.LookupCurrentColumns may be called concurrently
	columns            []string   // nil where they are not known
	pendingAlterations []columnAlteration
}

func (s *Session) alterTable(name model.TableName, alteration columnAlteration) {
	key := s.formatNameKey(name)
	if s.definitions[key] == nil {
		s.defineTable(name, s.lookupColumns(name, key))
	}
	d := s.definitions[key]
	if alteration.hasUnknownChanges {
		d.columns, d.pendingAlterations = nil, nil
	} else if d.columns != nil {
		d.pendingAlterations = append(d.pendingAlterations, alteration)
	}
}

// resolveColumns applies the pending alterations and returns the columns.
func (d *tableDefinition) resolveColumns() []string {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.pendingAlterations == nil {
		return d.columns
	}
	columns := make([]tempColumn, len(d.columns))
	for i, name := range d.columns {
		columns[i].name = name
	}
	columns, d.columns, d.pendingAlterations = applyAlterations(columns, d.pendingAlterations), nil, nil
	for _, c := range columns {
		d.columns = append(d.columns, c.name)
	}
	return d.columns
}

// resolveColumns applies the pending alterations and returns the columns.
func (t *tempTable) resolveColumns() []tempColumn {
	if t.pendingAlterations != nil {
		t.columns, t.pendingAlterations = applyAlterations(t.columns, t.pendingAlterations), nil
	}
	return t.columns
}

func applyAlterations(columns []tempColumn, alterations []columnAlteration) []tempColumn {
	editor := columnEditor{indexesByKey: make(map[syntax.NameKey][]int, len(columns)), droppedIndexes: map[int]bool{}}
	for _, c := range columns {
		c.excludedNames = slices.Clip(c.excludedNames) // another table may share it
		editor.addColumn(c)
	}
	for _, alteration := range alterations {
		editor.applyAlteration(alteration)
	}
	kept := editor.columns[:0]
	for i, c := range editor.columns {
		if !editor.droppedIndexes[i] {
			kept = append(kept, c)
		}
	}
	return kept
}

// columnEditor applies alterations to a column list in constant time each. Dropped columns are only marked, so indexes
// stay valid.
type columnEditor struct {
	columns         []tempColumn
	indexesByKey    map[syntax.NameKey][]int // a key has several indexes if names differ only in case
	wildcardIndexes []int
	droppedIndexes  map[int]bool
}

func (e *columnEditor) applyAlteration(alteration columnAlteration) {
	for _, name := range alteration.droppedColumns {
		e.dropColumn(name.Key)
	}
	for _, pair := range alteration.renamedColumns {
		e.renameColumn(pair[0], pair[1])
	}
	for _, name := range alteration.addedColumns {
		if len(e.indexesByKey[name.Key]) == 0 {
			e.addColumn(tempColumn{name: name.Text})
		}
	}
	if alteration.hasUnknownChanges {
		e.addColumn(tempColumn{isWildcard: true})
	}
}

func (e *columnEditor) addColumn(c tempColumn) {
	if c.isWildcard {
		e.wildcardIndexes = append(e.wildcardIndexes, len(e.columns))
	} else {
		key := syntax.HashName(c.name)
		e.indexesByKey[key] = append(e.indexesByKey[key], len(e.columns))
	}
	e.columns = append(e.columns, c)
}

func (e *columnEditor) dropColumn(key syntax.NameKey) {
	for _, i := range e.indexesByKey[key] {
		e.droppedIndexes[i] = true
	}
	delete(e.indexesByKey, key)
	for _, i := range e.wildcardIndexes {
		e.columns[i].excludedNames = append(e.columns[i].excludedNames, key)
	}
}

func (e *columnEditor) renameColumn(from, to syntax.Ident) {
	indexes := e.indexesByKey[from.Key]
	if len(indexes) == 0 {
		if origins, found := e.findWildcardOrigins(from); found {
			e.dropColumn(from.Key)
			e.addColumn(tempColumn{name: to.Text, origins: origins})
		}
		return
	}
	exactMatch := max(0, slices.IndexFunc(indexes, func(i int) bool { return e.columns[i].name == from.Text }))
	i := indexes[exactMatch]
	e.indexesByKey[from.Key] = slices.Delete(indexes, exactMatch, exactMatch+1)
	e.columns[i].name, e.indexesByKey[to.Key] = to.Text, append(e.indexesByKey[to.Key], i)
}

// findWildcardOrigins returns the origins of the column called name, which only a wildcard can contain. If several
// wildcards may contain it, the origins identify only tables.
func (e *columnEditor) findWildcardOrigins(name syntax.Ident) (origins []valueOrigin, found bool) {
	matchCount := 0
	for _, i := range e.wildcardIndexes {
		if c := e.columns[i]; !slices.Contains(c.excludedNames, name.Key) {
			matchCount, origins = matchCount+1, append(origins, c.origins...)
			for _, table := range c.tables {
				origins = append(origins, valueOrigin{dataflow.ColumnVertex, table.table, table.key, name.Text})
			}
		}
	}
	if matchCount <= 1 {
		return origins, matchCount == 1
	}
	if origins == nil {
		return []valueOrigin{{kind: dataflow.UnknownVertex}}, true
	}
	for i := range origins {
		if origins[i].kind != dataflow.UnknownVertex {
			origins[i].kind, origins[i].column = dataflow.UnknownColumnsVertex, ""
		}
	}
	return origins, true
}
