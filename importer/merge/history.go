package merge

import (
	"slices"

	"riffle/model"
)

// formerPart marks the records that retain a user whom the source no longer lists.
const formerPart = "former"

// MigrateHistory returns the source to store when a state source is imported again: next, plus the daily usage in old that next
// does not replace, plus the users missing from next, marked as former.
func MigrateHistory(old, next *model.Source) (*model.Source, error) {
	if next.IsEventSource {
		return next, nil
	}
	r := historyMigrator{oldSource: old, newSource: next, newIndexes: model.MatchIDs(old, next)}
	for local := range uint32(old.IDs.Len()) {
		r.migrateFormerUser(local)
		r.migrateUsage(local)
	}
	if !r.hasRecords {
		return next, nil
	}
	result, err := model.Finalize(next.SourceInfo, next.ToBuilder(), &r.builder)
	if err == nil {
		result.State = next.State
	}
	return result, err
}

// historyMigrator collects the records of old that are carried over into next.
type historyMigrator struct {
	oldSource, newSource *model.Source
	newIndexes           []uint32
	edgeTargets          model.NodeSet
	builder              model.Builder
	hasRecords           bool
}

func (m *historyMigrator) migrateFormerUser(local uint32) {
	if m.oldSource.ID(local).Kind() != model.KindUser || m.newIndexes[local] != model.NoNode && m.newSource.ReadPriority(m.newIndexes[local]) <= model.PriorityDescription {
		return
	}
	records := slices.DeleteFunc(m.oldSource.DecodeStatements(local), func(n model.Node) bool { return n.Priority != model.PriorityDefinition && n.Part != formerPart })
	if len(records) == 0 {
		return
	}
	person := model.MergeStatements(records)
	person.Priority, person.Part = model.PriorityDescription, formerPart
	person.Props.SetBool(model.PropActive, false)
	m.builder.AddNode(&person)
	m.hasRecords = true
	// The user's team becomes responsible for what they created, so keep both edges while their targets exist.
	for _, edge := range m.oldSource.Edges.Row(local) {
		if rel := m.oldSource.Rels[edge.Rel]; (rel == model.RelMemberOf || rel == model.RelCreated) && m.newIndexes[edge.To] != model.NoNode {
			m.builder.AddLink(person.ID, rel, m.oldSource.ID(edge.To))
		}
	}
}

func (m *historyMigrator) migrateUsage(resource uint32) {
	var nextRows []model.UsageRow
	if nextIndex := m.newIndexes[resource]; nextIndex != model.NoNode {
		nextRows = m.newSource.Usage.Row(nextIndex)
	}
	hasMigratedUsage := false
	for _, row := range m.oldSource.Usage.Row(resource) {
		if row.Day != model.UndatedDay && !m.isReplaced(row, nextRows) {
			m.builder.AddUsage(m.oldSource.DecodeUsage(resource, row))
			m.hasRecords, hasMigratedUsage = true, true
		}
	}
	// Mark a resource that next no longer lists as deleted, so that its past usage does not recreate it.
	if !hasMigratedUsage || m.newIndexes[resource] != model.NoNode {
		return
	}
	if records := m.oldSource.DecodeStatements(resource); len(records) > 0 || m.hadEdges(resource) {
		oldNode := model.MergeStatements(append(records, model.Node{ID: m.oldSource.ID(resource)}))
		m.builder.AddNode(&model.Node{ID: oldNode.ID, Priority: model.PriorityDeleted, Name: oldNode.Name, Location: oldNode.Location})
	}
}

func (m *historyMigrator) isReplaced(row model.UsageRow, nextRows []model.UsageRow) bool {
	found := true
	if row.Column != 0 {
		row.Column, found = m.newSource.Columns.Search(m.oldSource.Columns.At(row.Column))
	}
	row.User = m.newIndexes[row.User]
	if !found || row.User == model.NoNode {
		return false
	}
	_, found = slices.BinarySearchFunc(nextRows, row, model.CompareUsage)
	return found
}

func (m *historyMigrator) hadEdges(local uint32) bool {
	if m.edgeTargets == nil {
		m.edgeTargets = model.NewNodeSet(m.oldSource.IDs.Len())
		for _, edge := range m.oldSource.Edges.Values.All() {
			m.edgeTargets.Add(edge.To)
		}
	}
	return m.edgeTargets.Has(local) || m.oldSource.Edges.RowLen(local) > 0
}
