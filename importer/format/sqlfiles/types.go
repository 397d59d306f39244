package sqlfiles

import (
	"maps"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// columnTypes holds the types that scripts declare, by table and by column in lower case.
type columnTypes map[model.ID]map[string]string

// collectColumnTypes applies each CREATE and then each ALTER, in the order of their files.
func collectColumnTypes(scope sqlimport.Scope, scripts []*sqlScript) columnTypes {
	types := columnTypes{}
	for _, isCreatePass := range []bool{true, false} {
		for _, s := range scripts {
			for _, statement := range s.Statements {
				if isCreatePass == (len(statement.Writes) > 0) {
					types.applyStatement(scope, statement)
				}
			}
		}
	}
	return types
}

func (t columnTypes) applyStatement(scope sqlimport.Scope, statement lineage.Statement) {
	for _, change := range statement.TypeChanges {
		id := scope.BuildTableID(change.Table)
		if t[id] == nil {
			t[id] = map[string]string{}
		}
		if change.PreviousName != "" {
			change.Type = t.lookupType(id, change.PreviousName)
		}
		t[id][strings.ToLower(change.Name)] = change.Type
	}
	for _, rename := range statement.Renames {
		if from, to := scope.BuildTableID(rename.From), scope.BuildTableID(rename.To); t[from] != nil && !rename.IsSwap {
			t[to] = maps.Clone(t[from])
		}
	}
}

func (t columnTypes) lookupType(table model.ID, column string) string {
	return t[table][strings.ToLower(column)]
}
