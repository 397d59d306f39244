package scan

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
	"time"

	"riffle/model"
)

// scannedSchema is a namespace of tables.
type scannedSchema struct {
	model.Node
	nameParts []string
	owner     model.ID
}

// scannedTable is a table, view or dataset, as listed by a back end.
type scannedTable struct {
	model.Node
	nameParts        []string // qualified name parts, in the system's own case
	schema           *scannedSchema
	owner            model.ID
	referencedTables []model.ID // targets of foreign keys
	partitions       [][]string // names of the partitions that are separate tables
	view             *viewDefinition
	readRows         rowReader // nil if the data cannot be read
}

// viewDefinition holds a view's definition and its resolved inputs.
type viewDefinition struct {
	sql              string     // empty if the user lacks permission to see it
	dialect          string     // empty for the platform's own
	database, schema string     // defaults for unqualified names
	dependencies     [][]string // dependencies recorded by the database

	inputs   []model.ID
	isOpaque bool // the lineage, or the columns of some input, are unknown
}

// rowReader calls visit with the given columns of up to limit rows. If preferRandom is set it samples the table where
// the database can. The returned basis says how the rows were chosen if the table has more.
type rowReader func(ctx context.Context, columns []string, limit int, preferRandom bool, visit func([]sql.NullString)) (model.SamplingMethod, error)

// addSchema adds and returns a schema, or returns nil if env.Schema excludes it.
func (s *Scan) addSchema(name ...string) *scannedSchema {
	if s.env.Schema != "" && !matchesAnyPattern(strings.Split(s.env.Schema, ","), name...) {
		return nil
	}
	formattedName := s.location.Platform.FormatName(model.NewQuotedName(name...))
	added := &scannedSchema{ID: model.NewLocatedID(model.KindSchema, s.location, formattedName), Name: formattedName, Location: s.location, nameParts: name}
	s.schemas = append(s.schemas, added)
	return added
}

// addTable adds and returns a table. For an excluded table or a nil parent it returns a placeholder, which callers can
// fill in and which is never added to the source.
func (s *Scan) addTable(parentSchema *scannedSchema, name string) *scannedTable {
	if parentSchema == nil {
		return new(scannedTable)
	}
	t := &scannedTable{nameParts: append(slices.Clone(parentSchema.nameParts), name), schema: parentSchema}
	t.ID, t.Name, t.Location = s.newTableID(t.nameParts...), s.location.Platform.FormatName(model.NewQuotedName(t.nameParts...)), s.location
	if matchesAnyPattern(s.ExcludePatterns, t.nameParts...) {
		return new(scannedTable)
	}
	s.tables = append(s.tables, t)
	if !s.address.IsMetastore {
		t.readRows = s.newSQLRowReader(t)
	}
	return t
}

func (s *Scan) newTableID(name ...string) model.ID {
	return model.NewTableID(s.location, model.NewQuotedName(name...))
}

func (t *scannedTable) isIncluded() bool { return t.ID != "" }

func (t *scannedTable) addColumn(name, dataType, comment string) {
	t.Columns = append(t.Columns, model.Column{Name: name, Type: dataType, Description: comment})
}

// setCount sets prop to the number in text. Empty and negative values, which databases use for unknown, are ignored.
func (t *scannedTable) setCount(prop, text string) {
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 0 && number < 1<<63 {
		t.Props.SetInt(prop, int64(number))
	}
}

// addCount adds the number in text, typically one partition's size, to prop.
func (t *scannedTable) addCount(prop, text string) {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		sum, _ := t.Props.ParseNumber(prop)
		t.Props.SetInt(prop, int64(sum)+number)
	}
}

func (t *scannedTable) updateMaximum(prop, text string) {
	largest, _ := t.Props.ParseNumber(prop)
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		t.Props.SetInt(prop, max(int64(largest), number))
	}
}

// tablesByKey maps a back end's own key to a table.
type tablesByKey[K comparable] map[K]*scannedTable

// getOrPlaceholder returns the table with key, or a placeholder that is never added to the source.
func (k tablesByKey[K]) getOrPlaceholder(key K) *scannedTable {
	if t := k[key]; t != nil {
		return t
	}
	return new(scannedTable)
}

func parseUnixTime(text string) time.Time {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 0 {
		return time.Unix(int64(seconds), 0).UTC()
	}
	return time.Time{}
}

func newOwnerID(name string, isGroup bool) model.ID {
	switch {
	case name == "":
		return ""
	case isGroup:
		return model.NewID(model.KindGroup, strings.ToLower(name))
	}
	return model.NewAccountID(name)
}
