package dataflow

import (
	"slices"

	"riffle/importer/sql/syntax"
)

// Wildcard represents the columns of tables whose column lists are unknown. Tables holds indexes into Graph.Tables.
type Wildcard struct {
	Tables           []int32
	ExcludedNames    []syntax.NameKey
	PreferredNames   []syntax.NameKey // names that resolve to this wildcard rather than to any other
	IsUnnestedFields bool             // the possible fields of an unnested value, which match a name last and are excluded from *
}

// IsWildcard reports whether c represents columns with unknown names.
func IsWildcard(c Column) bool { return c.Wildcard != nil }

// HasWildcard reports whether some columns of rel are unknown.
func (rel *Relation) HasWildcard() bool { return slices.ContainsFunc(rel.Columns, IsWildcard) }

// WithExcludedNames returns c with a copy of its wildcard that also excludes keys.
func (c Column) WithExcludedNames(keys ...syntax.NameKey) Column {
	wildcard := *c.Wildcard
	wildcard.ExcludedNames = slices.Concat(wildcard.ExcludedNames, keys)
	c.Wildcard = &wildcard
	return c
}

// ResolveWildcardColumn returns the value of the column called name within the wildcard c.
func (g *Graph) ResolveWildcardColumn(c Column, name syntax.Ident) ValueID {
	var buffer [8]ValueID
	inputs := append(buffer[:0], g.SelectFieldPath(c.Value, name))
	g.ChargeSteps(len(c.Wildcard.Tables))
	for _, table := range c.Wildcard.Tables {
		inputs = append(inputs, g.ResolveColumnValue(table, name))
	}
	return g.CombineValues(inputs...)
}

// CloneWildcard returns c with a copy of its wildcard, to which MergeColumn can add tables.
func (g *Graph) CloneWildcard(c Column) Column {
	tables := c.Wildcard.Tables
	c = c.WithExcludedNames()
	c.Wildcard.Tables = nil
	g.addWildcardTables(c, tables)
	return c
}

// MergeColumn adds the value and wildcard tables of c to target, whose value must come from NewExtensibleValue.
func (g *Graph) MergeColumn(target, c Column) {
	g.AddInput(target.Value, c.Value)
	if c.Wildcard != nil {
		g.addWildcardTables(target, c.Wildcard.Tables)
	}
}

type wildcardTableKey struct {
	wildcard *Wildcard
	table    int32
}

func (g *Graph) addWildcardTables(target Column, tables []int32) {
	for _, table := range tables {
		g.ChargeSteps(8)
		if key := (wildcardTableKey{target.Wildcard, table}); !g.mergedTables[key] {
			g.ChargeCells(1)
			g.mergedTables[key], target.Wildcard.Tables = true, append(target.Wildcard.Tables, table)
		}
	}
}
