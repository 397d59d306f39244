package sqlfiles

import (
	"context"
	"slices"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

// maxParseCount limits how often a script is parsed when its columns do not converge. The remaining columns stay
// unresolved.
const maxParseCount = 64

// columnResolver reparses scripts to a fixed point, so that each can use the columns that the others define, in any
// file order.
type columnResolver struct {
	scope            sqlimport.Scope
	tables           map[model.ID]*definedTable
	dependentScripts map[string]map[*sqlScript]bool // by the lowercase last part of each table name that they looked up
	alterStatements  map[string][]string            // by the same key, in file order
	location         model.Location
}

type definedTable struct {
	name            model.TableName
	columnsByScript map[*sqlScript][]string
	columns         []string
}

func resolveScripts(ctx context.Context, scope sqlimport.Scope, scripts []*sqlScript) error {
	r := columnResolver{
		scope: scope, location: model.Location{Platform: scope.Dialect.Platform()},
		tables: map[model.ID]*definedTable{}, dependentScripts: map[string]map[*sqlScript]bool{}, alterStatements: map[string][]string{},
	}
	for len(scripts) > 0 {
		importer.ForEachParallel(ctx, len(scripts), func(i int) {
			s := scripts[i]
			s.lookedUpNames = map[string]bool{}
			s.Script = lineage.Parse(s.text, r.newRecordingOptions(s.lookedUpNames))
			s.parseCount++
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		scripts = r.registerDefinitions(scripts)
	}
	return nil
}

// newRecordingOptions returns parse options that add each table whose columns are looked up to lookedUpNames.
func (r *columnResolver) newRecordingOptions(lookedUpNames map[string]bool) lineage.Options {
	options := r.scope.BuildParseOptions()
	lookup := options.Columns
	options.Columns = func(table model.TableName) []string {
		lookedUpNames[sqlimport.LowercaseLastPart(table)] = true
		return lookup(table)
	}
	return options
}

// registerDefinitions adds the tables that the parsed scripts create to the catalog, and returns the scripts that
// depend on a table whose columns changed.
func (r *columnResolver) registerDefinitions(parsed []*sqlScript) (staleScripts []*sqlScript) {
	updatedTables := map[*definedTable]bool{}
	for _, s := range parsed {
		r.recordDependencies(s)
		for _, target := range s.Targets {
			if target.Op != lineage.OpCreate || target.Table.Kind != lineage.StoredTable {
				continue
			}
			id := r.scope.BuildTableID(target.Table)
			if r.tables[id] == nil {
				r.tables[id] = &definedTable{name: target.Table.Name, columnsByScript: map[*sqlScript][]string{}}
			}
			r.tables[id].columnsByScript[s], updatedTables[r.tables[id]] = sqlimport.ExtractColumnNames(sqlimport.ConvertColumns(target.Columns)), true
		}
	}
	queued := map[*sqlScript]bool{}
	for table := range updatedTables {
		columns := r.applyAlterations(table.name, table.findConsistentColumns())
		hasChanged := !slices.Equal(columns, table.columns)
		table.columns = columns
		r.scope.Catalog.DefineTable(r.location, table.name, columns)
		for s := range r.dependentScripts[sqlimport.LowercaseLastPart(table.name)] {
			if hasChanged && !queued[s] && s.parseCount < maxParseCount {
				queued[s], staleScripts = true, append(staleScripts, s)
			}
		}
	}
	return staleScripts
}

func (r *columnResolver) recordDependencies(s *sqlScript) {
	for name := range s.lookedUpNames {
		if r.dependentScripts[name] == nil {
			r.dependentScripts[name] = map[*sqlScript]bool{}
		}
		r.dependentScripts[name][s] = true
	}
	for _, statement := range s.Statements {
		if s.parseCount == 1 && statement.Kind == lineage.DDLStatement && len(statement.Writes)+len(statement.Drops)+len(statement.Renames) == 0 {
			altered := map[string]bool{}
			lineage.Parse(statement.Text, r.newRecordingOptions(altered))
			for name := range altered {
				r.alterStatements[name] = append(r.alterStatements[name], statement.Text)
			}
		}
	}
}

// findConsistentColumns returns the table's columns, or nil if two scripts define it differently.
func (t *definedTable) findConsistentColumns() (columns []string) {
	for _, declared := range t.columnsByScript {
		if declared == nil || columns != nil && !slices.Equal(columns, declared) {
			return nil
		}
		columns = declared
	}
	return columns
}

// applyAlterations returns columns after every ALTER TABLE statement on the table called name.
func (r *columnResolver) applyAlterations(name model.TableName, columns []string) []string {
	alters := r.alterStatements[sqlimport.LowercaseLastPart(name)]
	if len(alters) == 0 {
		return columns
	}
	scope := r.scope
	scope.Catalog = sqlimport.NewColumnCatalog(nil, "")
	scope.Catalog.DefineTable(r.location, name, columns)
	session := lineage.NewSession(scope.BuildParseOptions())
	for _, alter := range alters {
		session.Analyze(alter)
	}
	if after := session.LookupCurrentColumns(name); !slices.Equal(after, columns) || len(name) == 1 {
		return after
	}
	return session.LookupCurrentColumns(name[len(name)-1:]) // USE may have qualified the name in CREATE but not in ALTER
}
