package dataflow

import (
	"slices"

	"riffle/importer/sql/syntax"
)

// Relation describes a table or a query: its columns, and in RowsValue the value that determines which rows it has.
type Relation struct {
	Columns   []Column
	RowsValue ValueID

	searchCount     int
	indexByKey      map[syntax.NameKey]int32 // built once a wide relation has been searched often
	indexedCount    int
	wildcardIndexes []int32 // the wildcards among Columns[:indexedCount]
}

// Column is a named value or, if Wildcard is set, any number of columns with unknown names.
type Column struct {
	Name     string
	Key      syntax.NameKey
	Value    ValueID // for a wildcard, an input of each of its columns in addition to its tables
	Wildcard *Wildcard

	HasGeneratedName bool // the SQL gives no name, so Name follows the dialect's default
}

// NewColumn returns a named column.
func NewColumn(name syntax.Ident, value ValueID) Column {
	return Column{Name: name.Text, Key: name.Key, Value: value}
}

// ToIdent returns the column's name as an unquoted identifier.
func (c Column) ToIdent() syntax.Ident { return syntax.Ident{Text: c.Name, Key: c.Key} }

// NewColumns returns an empty slice with capacity n, valid until Reset.
func (g *Graph) NewColumns(n int) []Column {
	g.ChargeCells(n)
	return g.columnArena.MakeSlice(n)
}

// NewRelation returns a relation that is valid until Reset.
func (g *Graph) NewRelation(columns []Column, rows ValueID) *Relation {
	return g.relationArena.New(Relation{Columns: columns, RowsValue: rows})
}

// NewUnknownRelation returns a relation whose columns and rows are all unknown.
func (g *Graph) NewUnknownRelation() *Relation {
	return g.NewRelation([]Column{{Value: g.UnknownValue, Wildcard: &Wildcard{}}}, g.UnknownValue)
}

// ExcludeColumns returns a copy of columns without those called one of names.
func ExcludeColumns(columns []Column, names []syntax.Ident) []Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c Column) bool {
		return slices.ContainsFunc(names, func(name syntax.Ident) bool { return name.Key == c.Key })
	})
}

// CombineColumn returns the value of c or, for a wildcard, a value that depends on all of its columns.
func (g *Graph) CombineColumn(c Column) ValueID {
	if c.Wildcard == nil {
		return c.Value
	}
	inputs := []ValueID{c.Value}
	for _, table := range c.Wildcard.Tables {
		inputs = append(inputs, g.Tables[table].UnknownColumns)
	}
	return g.CombineValues(inputs...)
}

// CombineColumns returns a value that depends on all of columns.
func (g *Graph) CombineColumns(columns []Column) ValueID {
	inputs := g.ValueArena.MakeSlice(len(columns))
	g.ChargeSteps(len(columns))
	for _, c := range columns {
		inputs = append(inputs, g.CombineColumn(c))
	}
	return g.CombineValues(inputs...)
}

// AlignColumns returns the values of the first n positions of columns. Positions within a wildcard cannot be
// identified, so with a wildcard isExact is false and the columns after it are aligned from the end.
func (g *Graph) AlignColumns(columns []Column, n int) (values []ValueID, isExact bool) {
	values = g.ValueArena.MakeSlice(n)[:n]
	g.ChargeSteps(n)
	first := slices.IndexFunc(columns, IsWildcard)
	if first < 0 {
		for i := range min(n, len(columns)) {
			values[i] = columns[i].Value
		}
		return values, true
	}
	last := len(columns) - 1
	for columns[last].Wildcard == nil {
		last--
	}
	widened := g.WidenToTables(g.CombineColumns(columns[first : last+1]))
	if wildcard := columns[first]; first == last && len(wildcard.Wildcard.Tables) == 0 {
		widened = wildcard.Value
	}
	for i := range values {
		switch fromEnd := len(columns) - (n - i); {
		case i < first:
			values[i] = columns[i].Value
		case fromEnd > last:
			values[i] = columns[fromEnd].Value
		default:
			values[i] = widened
		}
	}
	return values, false
}
