package sqlimport

import (
	"slices"
	"strings"
	"sync"

	"riffle/model"
)

// ColumnCatalog looks up the columns of the tables that imported sources describe. It indexes the sources on first use, and is
// safe for concurrent lookups.
type ColumnCatalog struct {
	loadIndex func() map[string][]*catalogTable // by the last part of the name, in lower case
	overrides map[string][]*catalogTable
}

type catalogTable struct {
	location    model.Location
	name        model.TableName
	loadColumns func() []string
}

// NewColumnCatalog returns a catalog of sources, omitting excludedSource, the name of the source that is about to be replaced.
func NewColumnCatalog(sources []*model.Source, excludedSource string) *ColumnCatalog {
	return &ColumnCatalog{loadIndex: sync.OnceValue(func() map[string][]*catalogTable {
		index := map[string][]*catalogTable{}
		for _, source := range sources {
			if source.Name != excludedSource {
				indexTables(index, source)
			}
		}
		return index
	})}
}

func indexTables(index map[string][]*catalogTable, source *model.Source) {
	var identity model.Node
	for localIndex := range uint32(source.IDs.Len()) {
		id := source.ID(localIndex)
		if id.Kind() != model.KindTable || source.ReadPriority(localIndex) >= model.PriorityMention {
			continue
		}
		location, key := id.SplitLocation()
		hasLocation := location != model.Location{}
		name, _ := location.Platform.ParseName(key) // nil if key is not a valid table name
		source.ForEachIdentity(localIndex, &identity, func() {
			location = location.WithDefaults(identity.Location).Normalize()
			if hasLocation && name != nil {
				return
			}
			// The key of an ID without a location may be opaque, so prefer the node's name.
			if byName, err := location.Platform.ParseName(identity.Name); err == nil && len(byName) >= len(name) {
				name = byName
			}
		})
		if name != nil {
			last := LowercaseLastPart(name)
			index[last] = append(index[last], &catalogTable{location, name, sync.OnceValue(func() []string { return findCompleteColumns(source, localIndex) })})
		}
	}
}

// findCompleteColumns returns the longest complete column list that source declares for the node at localIndex. A dbt
// manifest lists only the documented or tested columns, so only a dbt catalog counts.
func findCompleteColumns(source *model.Source, localIndex uint32) []string {
	var longest []model.Column
	for _, statement := range source.DecodeStatements(localIndex) {
		if len(statement.Columns) > len(longest) && (source.Format != "dbt" || strings.Contains(statement.Part, "catalog")) {
			longest = statement.Columns
		}
	}
	names := ExtractColumnNames(longest)
	// Omit struct fields, which are listed after their column as address.city.
	allNames := slices.Clone(names)
	return slices.DeleteFunc(names, func(name string) bool {
		parent, _, isNested := strings.Cut(name, ".")
		return isNested && slices.Contains(allNames, parent)
	})
}

// LookupColumns returns all columns of the table called name, in order. It returns nil if no source lists them or if name is
// ambiguous.
func (c *ColumnCatalog) LookupColumns(location model.Location, name model.TableName) []string {
	if c == nil || len(name) == 0 {
		return nil
	}
	location = location.Normalize()
	if columns := selectColumns(c.overrides[LowercaseLastPart(name)], location, name); columns != nil {
		return columns
	}
	return selectColumns(c.loadIndex()[LowercaseLastPart(name)], location, name)
}

// DefineTable sets a table's columns, overriding the sources. It must not be called concurrently with any other method.
func (c *ColumnCatalog) DefineTable(location model.Location, name model.TableName, columns []string) {
	if c.overrides == nil {
		c.overrides = map[string][]*catalogTable{}
	}
	last, location := LowercaseLastPart(name), location.Normalize()
	others := slices.DeleteFunc(c.overrides[last], func(t *catalogTable) bool { return len(t.name) == len(name) && t.matches(location, name) })
	c.overrides[last] = append(others, &catalogTable{location, name, func() []string { return columns }})
}

// LowercaseLastPart returns the last part of name in lower case, which is the same however name is qualified or quoted.
func LowercaseLastPart(name model.TableName) string { return strings.ToLower(name[len(name)-1].Text) }

func selectColumns(candidates []*catalogTable, location model.Location, name model.TableName) []string {
	var exact, partial []*catalogTable
	for _, table := range candidates {
		switch {
		case !table.matches(location, name):
		case len(table.name) == len(name):
			exact = append(exact, table)
		default:
			partial = append(partial, table)
		}
	}
	if columns := findUnambiguousColumns(exact); columns != nil {
		return columns
	}
	return findUnambiguousColumns(append(exact, partial...))
}

func (t *catalogTable) matches(location model.Location, name model.TableName) bool {
	platform := location.WithDefaults(t.location).Platform
	if platform == "" {
		platform = "sqlite" // ignores case, as the lenient dialect does
	}
	return !t.location.ConflictsWith(location) && platform.IsSameName(t.name, name)
}

// findUnambiguousColumns returns the longest column list of tables, or nil if two of them cannot be the same table.
func findUnambiguousColumns(tables []*catalogTable) (columns []string) {
	for i, table := range tables {
		if slices.ContainsFunc(tables[:i], func(other *catalogTable) bool { return !other.matches(table.location, table.name) }) {
			return nil
		}
		if tableColumns := table.loadColumns(); len(tableColumns) > len(columns) {
			columns = tableColumns
		}
	}
	return columns
}
