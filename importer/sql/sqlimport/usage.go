package sqlimport

import (
	"slices"

	"riffle/model"
)

// ColumnUsage collects the columns that one node uses from each of its inputs. The zero value is ready to use.
type ColumnUsage struct {
	edges        map[model.ID]*model.Edge
	recordedUses map[columnUse]bool
}

type columnUse struct {
	input model.ID
	model.ColumnPair
}

// EnsureInputEdge returns the edge from the input id, creating it with HasCompleteColumns set if necessary.
func (u *ColumnUsage) EnsureInputEdge(id model.ID) *model.Edge {
	if u.edges == nil {
		u.edges, u.recordedUses = map[model.ID]*model.Edge{}, map[columnUse]bool{}
	}
	if u.edges[id] == nil {
		u.edges[id] = &model.Edge{From: id, Rel: model.RelFeeds, Op: model.OpRead, HasCompleteColumns: true}
	}
	return u.edges[id]
}

// AddColumn records that the column from of input flows into the node's column to. If to is empty, the column only filters
// the node.
func (u *ColumnUsage) AddColumn(input model.ID, from, to string) {
	edge, pair := u.EnsureInputEdge(input), model.ColumnPair{From: from, To: to}
	switch {
	case u.recordedUses[columnUse{input, pair}]:
	case to == "":
		edge.IndirectColumns = append(edge.IndirectColumns, pair)
	default:
		edge.Columns = append(edge.Columns, pair)
	}
	u.recordedUses[columnUse{input, pair}] = true
}

// MergeEdge adds the columns of edge to the edge from the same input.
func (u *ColumnUsage) MergeEdge(edge model.Edge) {
	input := u.EnsureInputEdge(edge.From)
	input.HasCompleteColumns = input.HasCompleteColumns && edge.HasCompleteColumns
	for _, pair := range slices.Concat(edge.Columns, edge.IndirectColumns) {
		u.AddColumn(edge.From, pair.From, pair.To)
	}
}

// MarkIncomplete clears HasCompleteColumns on the edges collected so far.
func (u *ColumnUsage) MarkIncomplete() {
	for _, edge := range u.edges {
		edge.HasCompleteColumns = false
	}
}

// AddEdges adds the collected edges to b, with the node to as their target.
func (u *ColumnUsage) AddEdges(b *model.Builder, to model.ID) {
	for _, edge := range u.edges {
		edge.To = to
		b.AddEdge(edge)
	}
}

// AddAllColumnsEdge adds an edge on which the node to uses every column of the node from, as a dashboard uses a chart.
func AddAllColumnsEdge(b *model.Builder, from, to model.ID) {
	b.AddEdge(&model.Edge{From: from, Rel: model.RelFeeds, To: to, Columns: []model.ColumnPair{{From: "*"}}, HasCompleteColumns: true})
}
