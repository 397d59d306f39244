package lineage_test

import (
	"testing"

	"riffle/importer/sql/lineage"
)

func TestStringInFromIsFileOnlyWithPathSyntax(t *testing.T) {
	for name, expected := range map[string]lineage.TableKind{"trips": lineage.StoredTable, "trips.csv": lineage.FileTable, "quay/trips": lineage.FileTable} {
		script := lineage.Parse("SELECT km FROM boats JOIN '"+name+"' USING (id)", lineage.Options{Dialect: lineage.DuckDB})
		for _, table := range script.Sources {
			if len(script.Sources) != 2 || table.Name[0].Text == name && table.Kind != expected {
				t.Errorf("%s: %+v", name, script.Sources)
			}
		}
	}
}
