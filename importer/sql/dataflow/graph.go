// Package dataflow is the graph that records, for one SQL statement, which table columns each value is computed from.
// Package lineage builds it while it resolves names, and reads a statement's column lineage from its leaves.
//
// A [Relation] describes the columns of a table or a query as values of the graph. Where a table's columns are unknown,
// a [Wildcard] column stands for all of them. Methods of [Graph] panic with [BudgetExceededPanic] when a statement needs
// too much time or memory.
package dataflow

import (
	"slices"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/syntax"
)

// ValueID is an index into Graph.Vertices. A value points to its inputs, so nothing is copied from one CTE to the next,
// and a recursive CTE is a cycle. Zero is a constant.
type ValueID int32

// VertexKind distinguishes derived values from the kinds of leaf.
type VertexKind uint8

// The vertex kinds.
const (
	derivedVertex        VertexKind = iota // computed from its inputs
	ColumnVertex                           // a column of a table
	RowsVertex                             // the rows of a table
	UnknownColumnsVertex                   // unidentified columns of a table
	UnknownVertex                          // an unknown input, which may come from any table
)

// Vertex is a value in the graph. A leaf other than an UnknownVertex belongs to Graph.Tables[Table], and a ColumnVertex
// has the column's Name.
type Vertex struct {
	inputs       []ValueID
	fields       *Relation // of a record
	Name         string
	Table        int32
	visitedEpoch uint32
	Kind         VertexKind
}

// BaseTable is a table that the statement refers to. Key is its normalized name; RowsValue and UnknownColumns are its
// RowsVertex and UnknownColumnsVertex.
type BaseTable struct {
	Key            string
	Relation       *Relation
	RowsValue      ValueID
	UnknownColumns ValueID
	IsTarget       bool // it only names the table being modified, and does not count as read
}

type columnKey struct {
	table int32
	key   syntax.NameKey
}

// Graph is the dataflow graph of one statement. Call Reset before each statement.
type Graph struct {
	resourceBudget
	Vertices        []Vertex
	Tables          []BaseTable
	tableIndexByKey map[string]int32
	inferredColumns map[columnKey]ValueID // the columns that the SQL refers to in tables whose columns are unknown
	UnknownValue    ValueID

	HasRecords  bool
	IsCyclic    bool // a recursive CTE has read itself
	emptyFields Relation

	ValueArena     buffers.Arena[ValueID]
	columnArena    buffers.Arena[Column]
	relationArena  buffers.Arena[Relation]
	mergedTables   map[wildcardTableKey]bool
	traversalEpoch uint32
	traversalStack []ValueID
	reachedLeaves  []ValueID
}

// Reset empties the graph, and sets the budget for a statement of sqlLength bytes.
func (g *Graph) Reset(sqlLength int) {
	clear(g.Vertices)
	clear(g.Tables)
	g.Vertices, g.Tables = append(g.Vertices[:0], Vertex{}), g.Tables[:0]
	g.tableIndexByKey, g.inferredColumns = buffers.ResetMap(g.tableIndexByKey), buffers.ResetMap(g.inferredColumns)
	g.mergedTables = buffers.ResetMap(g.mergedTables)
	g.ValueArena.Reset()
	g.columnArena.Reset()
	g.relationArena.Reset()
	g.traversalEpoch, g.resourceBudget, g.HasRecords, g.IsCyclic = 0, newBudget(sqlLength), false, false
	g.UnknownValue = g.AddVertex(Vertex{Kind: UnknownVertex})
}

// AddVertex adds v and returns its ID.
func (g *Graph) AddVertex(v Vertex) ValueID {
	g.ChargeSteps(8)
	g.ChargeCells(1)
	g.Vertices = buffers.AppendDoubling(g.Vertices, v)
	return ValueID(len(g.Vertices) - 1)
}

// CombineValues returns a value computed from inputs. If at most one distinct input is not a constant, it returns that
// input.
func (g *Graph) CombineValues(inputs ...ValueID) ValueID {
	var single ValueID
	for _, input := range inputs {
		if input != 0 && single != 0 && input != single {
			return g.AddVertex(Vertex{inputs: g.ValueArena.Copy(inputs)})
		}
		single = max(single, input)
	}
	return single
}

// NewExtensibleValue returns a value with the input first, to which AddInput can add more.
func (g *Graph) NewExtensibleValue(first ValueID) ValueID {
	return g.AddVertex(Vertex{inputs: append(g.ValueArena.MakeSlice(2), first)})
}

// AddInput adds input to n, which must come from NewExtensibleValue.
func (g *Graph) AddInput(n, input ValueID) {
	if v := &g.Vertices[n]; input != 0 && input != v.inputs[len(v.inputs)-1] {
		v.inputs = append(v.inputs, input)
	}
}

// AddTable returns the index in g.Tables of the table with the given key, and whether it was added. A target always
// gets its own entry.
func (g *Graph) AddTable(key string, isTarget bool) (int32, bool) {
	if index, ok := g.tableIndexByKey[key]; ok && !isTarget {
		return index, false
	}
	index := int32(len(g.Tables))
	if !isTarget {
		g.tableIndexByKey[key] = index
	}
	rows, unknownColumns := g.AddVertex(Vertex{Kind: RowsVertex, Table: index}), g.AddVertex(Vertex{Kind: UnknownColumnsVertex, Table: index})
	g.Tables = buffers.AppendDoubling(g.Tables, BaseTable{Key: key, RowsValue: rows, UnknownColumns: unknownColumns, IsTarget: isTarget})
	return index, true
}

// ResolveColumnValue returns the value of the column called name in g.Tables[table]. It infers the column if the table is not
// known to have it.
func (g *Graph) ResolveColumnValue(table int32, name syntax.Ident) ValueID {
	if rel := g.Tables[table].Relation; rel != nil {
		if i := g.FindColumn(rel, name); i >= 0 {
			return rel.Columns[i].Value
		}
	}
	key := columnKey{table, name.Key}
	n, ok := g.inferredColumns[key]
	if !ok {
		n = g.AddVertex(Vertex{Kind: ColumnVertex, Table: table, Name: name.Text})
		g.inferredColumns[key] = n
	}
	return n
}

// FindLeaves returns the leaves reachable from values, in depth-first order. The next traversal overwrites the result.
func (g *Graph) FindLeaves(values ...ValueID) []ValueID { return g.traverseInputs(false, values...) }

// traverseInputs implements FindLeaves. If stopsAtRecords is set, it treats records as leaves.
func (g *Graph) traverseInputs(stopsAtRecords bool, values ...ValueID) []ValueID {
	g.traversalEpoch++
	g.reachedLeaves = g.reachedLeaves[:0]
	for _, value := range values {
		for g.traversalStack = append(g.traversalStack[:0], value); len(g.traversalStack) > 0; {
			n := g.traversalStack[len(g.traversalStack)-1]
			g.traversalStack = g.traversalStack[:len(g.traversalStack)-1]
			v := &g.Vertices[n]
			if v.visitedEpoch == g.traversalEpoch {
				continue
			}
			v.visitedEpoch = g.traversalEpoch
			if v.Kind != derivedVertex || stopsAtRecords && v.fields != nil {
				g.reachedLeaves = append(g.reachedLeaves, n)
				continue
			}
			g.ChargeSteps(len(v.inputs))
			for _, input := range slices.Backward(v.inputs) {
				g.traversalStack = append(g.traversalStack, input)
			}
		}
	}
	return g.reachedLeaves
}

// WidenToTables returns a value that depends on unidentified columns of each table that n depends on.
func (g *Graph) WidenToTables(n ValueID) ValueID {
	var inputs []ValueID
	for _, leaf := range g.FindLeaves(n) {
		if v := &g.Vertices[leaf]; v.Kind == UnknownVertex {
			inputs = append(inputs, leaf)
		} else {
			inputs = append(inputs, g.Tables[v.Table].UnknownColumns)
		}
	}
	return g.CombineValues(inputs...)
}
