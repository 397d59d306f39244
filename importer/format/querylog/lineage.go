package querylog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/model"
)

// tableInputs is the upstream lineage of one table.
type tableInputs struct {
	edges             map[model.ID]*model.Edge // by From
	unresolvedReasons []string
	sql               string // of the table's latest write
}

// addLineage adds the tables that exist at the end of the log to the source, with their lineage.
func (h *tableHistory) addLineage(defined tableDefinitions) {
	droppedInputs := map[*tableLifecycle]*tableInputs{}
	for _, id := range slices.Sorted(maps.Keys(h.liveTables)) {
		table, node := h.liveTables[id], newReferencedNode(id)
		inputs := h.collectInputs(table, droppedInputs)
		if table.lastWriteTime != 0 {
			node.Priority, node.UpdatedAt = model.PriorityDescription, time.UnixMicro(table.lastWriteTime).UTC()
		}
		if len(inputs.unresolvedReasons) > 0 {
			node.Details = &model.Details{UnresolvedReasons: inputs.unresolvedReasons}
		}
		node.Props.SetText(model.PropSQL, inputs.sql)
		node.Columns = defined.lookupColumns(node)
		h.builder.AddNode(&node)
		for _, edge := range inputs.edges {
			edge.Rel, edge.To, edge.Op = model.RelFeeds, id, model.OpRead
			if edge.From == id {
				edge.Op = model.OpReadDelta
			}
			edge.Columns, edge.IndirectColumns = mergeColumnPairs(edge.Columns, nil), mergeColumnPairs(edge.IndirectColumns, nil)
			h.builder.AddEdge(edge)
		}
	}
}

func newReferencedNode(id model.ID) model.Node {
	node := model.Node{ID: id, Priority: model.PriorityMention, Name: id.Key()}
	if id.Kind() != model.KindFile {
		node.Location, node.Name = id.SplitLocation()
	}
	return node
}

func (d tableDefinitions) lookupColumns(node model.Node) (columns []model.Column) {
	session := d[node.Location]
	if name, err := node.Location.Platform.ParseName(node.Name); err == nil && session != nil && session.HasModifiedTable(name[len(name)-1].Text) {
		for _, column := range session.LookupCurrentColumns(name) {
			columns = append(columns, model.Column{Name: column})
		}
	}
	return columns
}

// collectInputs merges the inputs of table's recent writes. A dropped input is replaced by its own inputs, which
// droppedInputs caches.
func (h *tableHistory) collectInputs(table *tableLifecycle, droppedInputs map[*tableLifecycle]*tableInputs) *tableInputs {
	inputs := &tableInputs{edges: map[model.ID]*model.Edge{}}
	if table.isDropped {
		if cached := droppedInputs[table]; cached != nil {
			return cached
		}
		droppedInputs[table] = &tableInputs{} // ends the recursion on a cycle of dropped tables
		defer func() { droppedInputs[table] = inputs }()
	}
	for _, id := range table.listRecentWrites() {
		effect := h.decodeShape(id.shapeID)
		s := effect.changes[id.changeIndex]
		inputs.sql, inputs.unresolvedReasons = effect.sql, append(inputs.unresolvedReasons, s.unresolvedReasons...)
		for i, edge := range s.edges {
			input := table.writes[id].inputs[i]
			if finalID := h.resolveFinalID(edge.From, input); finalID != "" {
				edge.From = finalID
				inputs.addEdge(edge)
			} else if input != table {
				inputs.addTransitiveEdges(edge, h.collectInputs(input, droppedInputs))
			}
		}
	}
	slices.Sort(inputs.unresolvedReasons)
	inputs.unresolvedReasons = slices.Compact(inputs.unresolvedReasons)
	return inputs
}

func (t *tableInputs) addEdge(edge model.Edge) {
	existing := t.edges[edge.From]
	if existing == nil {
		t.edges[edge.From] = &edge
		return
	}
	existing.Columns, existing.IndirectColumns = mergeColumnPairs(existing.Columns, edge.Columns), mergeColumnPairs(existing.IndirectColumns, edge.IndirectColumns)
	existing.HasCompleteColumns = existing.HasCompleteColumns && edge.HasCompleteColumns
}

// addTransitiveEdges composes outgoing, an edge from a dropped table, with each of that table's inputs.
func (t *tableInputs) addTransitiveEdges(outgoing model.Edge, upstream *tableInputs) {
	t.unresolvedReasons = append(t.unresolvedReasons, upstream.unresolvedReasons...)
	if len(upstream.edges) == 0 {
		t.unresolvedReasons = append(t.unresolvedReasons, "it was filled from "+outgoing.From.DefaultName()+", which has been dropped")
	}
	for _, incoming := range upstream.edges {
		t.addEdge(model.Edge{
			From: incoming.From, HasCompleteColumns: incoming.HasCompleteColumns && outgoing.HasCompleteColumns,
			Columns: composeColumnPairs(incoming.Columns, outgoing.Columns), IndirectColumns: append(composeColumnPairs(incoming.Columns, outgoing.IndirectColumns), incoming.IndirectColumns...),
		})
	}
}

// composeColumnPairs composes the column lineage of two consecutive edges. A pair of asterisks passes each column
// through under its own name.
func composeColumnPairs(first, second []model.ColumnPair) (pairs []model.ColumnPair) {
	for _, a := range first {
		for _, b := range second {
			switch {
			case strings.EqualFold(a.To, b.From):
				pairs = append(pairs, model.ColumnPair{From: a.From, To: b.To})
			case a.To == "*":
				pairs = append(pairs, b)
			case b.From == "*":
				pairs = append(pairs, a)
			}
		}
	}
	return pairs
}
