package dataflow

import (
	"slices"

	"riffle/importer/sql/syntax"
)

// NewRecord returns a value that depends on all columns of fields, and from which SelectFieldPath can select one.
func (g *Graph) NewRecord(fields *Relation) ValueID {
	g.HasRecords = true
	return g.AddVertex(Vertex{inputs: append(g.ValueArena.MakeSlice(1), g.CombineColumns(fields.Columns)), fields: fields})
}

// MakeOpaque returns a value with the same inputs as n, whose fields cannot be selected separately.
func (g *Graph) MakeOpaque(n ValueID) ValueID {
	if !g.HasRecords || n == 0 || g.Vertices[n].Kind != derivedVertex {
		return n
	}
	return g.AddVertex(Vertex{inputs: append(g.ValueArena.MakeSlice(1), n), fields: &g.emptyFields})
}

// SelectFieldPath returns the field of n at path. If n is not a record that the statement built, the field depends on
// all of n.
func (g *Graph) SelectFieldPath(n ValueID, path ...syntax.Ident) ValueID {
	for _, name := range path {
		switch {
		case !g.HasRecords || n == 0 || g.Vertices[n].Kind != derivedVertex:
			return n
		case g.IsCyclic: // more inputs may still be added to n
			return g.MakeOpaque(n)
		}
		n = g.selectField(n, name)
	}
	return n
}

func (g *Graph) selectField(n ValueID, name syntax.Ident) ValueID {
	inputs := slices.Clone(g.traverseInputs(true, n))
	if !slices.ContainsFunc(inputs, func(input ValueID) bool { return g.Vertices[input].fields != nil }) {
		return n
	}
	for i, input := range inputs {
		fields := g.Vertices[input].fields
		if fields == nil {
			continue
		}
		if index := g.FindColumn(fields, name); index >= 0 {
			inputs[i] = fields.Columns[index].Value
		} else if wildcards := g.appendMatchingWildcards(nil, fields, name.Key); len(wildcards) == 1 {
			inputs[i] = g.ResolveWildcardColumn(wildcards[0], name)
		} else {
			inputs[i] = g.MakeOpaque(input)
		}
	}
	return g.CombineValues(inputs...)
}

// ExpandFields returns the columns of value.*.
func (g *Graph) ExpandFields(value ValueID) []Column {
	if fields := g.Vertices[value].fields; fields != nil && len(fields.Columns) > 0 &&
		!slices.ContainsFunc(fields.Columns, func(c Column) bool { return c.Key == 0 && c.Wildcard == nil }) {
		g.ChargeSteps(len(fields.Columns))
		return slices.Clip(fields.Columns)
	}
	return []Column{{Value: value, Wildcard: &Wildcard{}}}
}
