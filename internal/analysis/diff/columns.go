package diff

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
)

// columnList is a node's column list according to one format and part. Only lists of the same origin are compared, so that
// a column is not reported as removed because one catalog has less information.
type columnList struct {
	format, part string
	columns      []model.Column
}

// isComplete reports whether the list has every column of the node.
func (l columnList) isComplete() bool {
	return l.format != dbtFormat || l.part == model.PartCatalog || l.part == model.PartQuery
}

// isFromBuiltTable reports whether the list is complete and describes the built table, not its query.
func (l columnList) isFromBuiltTable() bool { return l.isComplete() && l.part != model.PartQuery }

func (l columnList) hasSameOrigin(other columnList) bool {
	return l.format == other.format && l.part == other.part
}

func collectColumnLists(c *catalog.Catalog, n model.NodeIndex) (lists []columnList) {
	for _, member := range c.Graph.Members.Row(n) {
		source := c.Graph.Sources[member.SourceIndex]
		for _, statement := range source.DecodeStatements(member.LocalID) {
			if len(statement.Columns) == 0 || member.IsReplica || statement.Priority == model.PriorityNote || statement.Priority >= model.PriorityMention && statement.Part != model.PartQuery {
				continue
			}
			next := columnList{source.Format, statement.Part, statement.Columns}
			if i := slices.IndexFunc(lists, next.hasSameOrigin); i >= 0 {
				lists[i].columns = model.MergeStatements([]model.Node{{Columns: lists[i].columns}, statement}).Columns
			} else {
				lists = append(lists, next)
			}
		}
	}
	return lists
}

// compareNodeColumns compares a node's columns. isCompared is true if both catalogs have a complete column list.
func (m *nodeMatcher) compareNodeColumns(oldIndex, newIndex model.NodeIndex, platform model.Platform) (deltas []Delta, isCompared bool) {
	oldLists, newLists := collectColumnLists(m.oldCatalog, oldIndex), collectColumnLists(m.newCatalog, newIndex)
	for _, old := range oldLists {
		if i := slices.IndexFunc(newLists, old.hasSameOrigin); i >= 0 {
			deltas, isCompared = append(deltas, compareColumns(old, newLists[i], platform)...), isCompared || old.isComplete()
		}
	}
	if i, j := slices.IndexFunc(oldLists, columnList.isFromBuiltTable), slices.IndexFunc(newLists, columnList.isFromBuiltTable); !isCompared && i >= 0 && j >= 0 {
		deltas, isCompared = append(deltas, compareColumns(oldLists[i], newLists[j], platform)...), true
	}
	deltas = deduplicateDeltas(deltas)
	m.addColumnReaders(oldIndex, newIndex, deltas)
	return deltas, isCompared
}

// deduplicateDeltas keeps one delta for each action and column, preferring one that has the column's type.
func deduplicateDeltas(deltas []Delta) (unique []Delta) {
	indexByKey := map[[2]string]int{}
	for _, delta := range deltas {
		key := [2]string{string(delta.Action), strings.ToLower(delta.Name)}
		if i, seen := indexByKey[key]; !seen {
			indexByKey[key], unique = len(unique), append(unique, delta)
		} else if unique[i].OldValue+unique[i].NewValue == "" {
			unique[i] = delta
		}
	}
	return unique
}

// compareColumns matches columns by exact name, and otherwise case-insensitively.
func compareColumns(old, current columnList, platform model.Platform) (deltas []Delta) {
	positionByName, positionByLowerName := map[string]int{}, map[string]int{}
	for i, column := range current.columns {
		positionByName[column.Name], positionByLowerName[strings.ToLower(column.Name)] = i+1, i+1
	}
	isMatched := make([]bool, len(current.columns))
	for _, column := range old.columns {
		if i := positionByName[column.Name]; i > 0 {
			isMatched[i-1] = true
		}
	}
	for _, column := range old.columns {
		i := positionByName[column.Name]
		if other := positionByLowerName[strings.ToLower(column.Name)]; i == 0 && other > 0 && !isMatched[other-1] {
			i, isMatched[other-1] = other, true
		}
		if i == 0 && old.isComplete() {
			deltas = append(deltas, Delta{Subject: DeltaColumn, Action: ActionRemoved, Name: column.Name, OldValue: column.Type})
		} else if i > 0 {
			if newColumn := current.columns[i-1]; column.Type != "" && newColumn.Type != "" && !platform.IsSameType(column.Type, newColumn.Type) {
				deltas = append(deltas, Delta{Subject: DeltaType, Action: ActionChanged, Name: newColumn.Name, OldValue: column.Type, NewValue: newColumn.Type})
			}
		}
	}
	for i, column := range current.columns {
		if !isMatched[i] && old.isComplete() {
			deltas = append(deltas, Delta{Subject: DeltaColumn, Action: ActionAdded, Name: column.Name, NewValue: column.Type})
		}
	}
	return deltas
}
