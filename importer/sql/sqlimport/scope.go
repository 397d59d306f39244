// Package sqlimport converts the results of package lineage to model records, for every importer that reads SQL.
//
//	scope := sqlimport.Scope{Dialect: dialect, Location: location, Catalog: sqlimport.NewColumnCatalog(env.Sources, name)}
//	scope.AddSelect(builder, &view, scope.Parse(sql), sqlimport.NewFixedLocator(viewLocation))
//	builder.AddNode(&view)
package sqlimport

import (
	"cmp"
	"strings"
	"time"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/model"
	"riffle/model/redact"
)

// StageKind is the kind of a Snowflake stage.
const StageKind model.Kind = "stage"

// Scope is the context in which SQL runs: its dialect, location and default names. All fields are optional.
type Scope struct {
	Dialect          lineage.Dialect
	Location         model.Location // its platform defaults to the dialect's
	Database, Schema model.NamePart
	Catalog          *ColumnCatalog
}

// NewScope returns the scope given by the options in env. source is the name of the source being imported.
func NewScope(env *importer.Env, source string) (Scope, error) {
	dialect, err := lineage.ParseDialect(env.Dialect)
	return Scope{Dialect: dialect, Database: ParseNamePart(env.Database), Schema: ParseNamePart(env.Schema), Catalog: NewColumnCatalog(env.Sources, source)}, err
}

// ParseNamePart parses a database or schema name from user input, with or without quotes.
func ParseNamePart(text string) model.NamePart {
	if name, err := model.Platform("").ParseName(text); err == nil && len(name) == 1 {
		return name[0]
	}
	return model.NamePart{Text: text, IsQuoted: text != ""}
}

func (s Scope) resolveLocation() model.Location {
	location := s.Location
	location.Platform = cmp.Or(location.Platform, s.Dialect.Platform())
	return location.Normalize()
}

// BuildParseOptions returns the options with which to parse SQL in the scope.
func (s Scope) BuildParseOptions() lineage.Options {
	location := s.resolveLocation()
	return lineage.Options{
		Dialect: s.Dialect, Database: s.Database, Schema: s.Schema,
		Columns: func(table model.TableName) []string { return s.Catalog.LookupColumns(location, table) },
	}
}

// Parse analyzes sql in the scope.
func (s Scope) Parse(sql string) lineage.Script { return lineage.Parse(sql, s.BuildParseOptions()) }

// BuildTableID returns the node ID of a table, stage or file.
func (s Scope) BuildTableID(table lineage.Table) model.ID { return s.BuildTableNode(table).ID }

// BuildTableNode returns a node that references a table, stage or file without defining it.
func (s Scope) BuildTableNode(table lineage.Table) model.Node {
	if table.Kind == lineage.FileTable {
		return NewFileNode(table.Name[0].Text)
	}
	location, kind := s.resolveLocation(), model.KindTable
	if table.Kind == lineage.StageTable {
		kind = StageKind
	}
	if location.Platform == "bigquery" {
		table.Name = StripShardSuffix(table.Name)
	}
	name := location.Platform.FormatName(table.Name)
	if location.Platform == "" {
		name = s.Dialect.FormatTable(table)
	}
	return model.Node{ID: model.NewLocatedID(kind, location, name), Priority: model.PriorityMention, Name: name, Location: location}
}

// StripShardSuffix maps BigQuery's date shard pings_20270101 to pings_*, and the decorators pings$20270101 and
// pings@1700000000 to pings.
func StripShardSuffix(name model.TableName) model.TableName {
	last := name[len(name)-1].Text
	table := last
	if end := strings.IndexAny(table, "@$"); end > 0 {
		table = table[:end]
	}
	const dateLayout = "20060102"
	if start := len(table) - len(dateLayout); start > 1 && table[start-1] == '_' {
		if _, err := time.Parse(dateLayout, table[start:]); err == nil {
			table = table[:start] + "*"
		}
	}
	if table == last {
		return name
	}
	return append(name[:len(name)-1:len(name)-1], model.NamePart{Text: table, IsQuoted: true})
}

// NewFileNode returns a node that references the data set at path, which may be a URL.
func NewFileNode(path string) model.Node {
	path = redact.URLs(path)
	if scheme, rest, ok := strings.Cut(path, "://"); ok {
		path = importer.NormalizeScheme(scheme) + "://" + rest
	}
	path = cmp.Or(strings.TrimRight(path, "/"), "/")
	return model.Node{ID: model.NewID(model.KindFile, path), Priority: model.PriorityMention, Name: path}
}

// HasCatalogs reports whether a platform's tables have a database or catalog above their schema.
func HasCatalogs(platform model.Platform) bool {
	switch platform {
	case "mysql", "clickhouse", "hive", "spark", "impala", "sqlite", "oracle", "teradata", "exasol", "db2", "hana", "druid", "pinot":
		return false
	}
	return true
}
