package querylog

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
)

// Limits on the most frequent queries and joins stored for each table, and on the length of each query.
const (
	maxTopQueries = 5
	maxTopJoins   = 10
	maxQueryBytes = 2000
)

// usageAccumulator counts reads. It counts columns, queries and joins only in the last model.UsageWindowDays days, because
// no consumer needs older ones.
type usageAccumulator struct {
	*tableHistory
	currentDay      model.Day
	dayCounts       map[usageKey]uint64
	userIDs         map[uint32]model.ID
	executionCounts []uint64              // by shape ID, within the window
	shapesByTable   map[model.ID][]uint32 // the shapes that read each table, within the window
	droppedTables   map[model.ID]bool
	scratchEffect   queryEffect
}

type usageKey struct {
	userID uint32
	table  model.ID
	column string
}

func (h *tableHistory) addUsage(retention retentionWindow, classifier accountClassifier) {
	l := h.sourceImport
	t := usageAccumulator{
		tableHistory: h, dayCounts: map[usageKey]uint64{}, userIDs: map[uint32]model.ID{},
		executionCounts: make([]uint64, len(l.shapes.values)), shapesByTable: map[model.ID][]uint32{}, droppedTables: map[model.ID]bool{},
	}
	window := model.UsageWindow{LastDay: t.scanReads(retention)}
	for _, e := range l.events {
		if day := e.day(); e.resolvedShapeID != 0 && (day >= retention.firstDay || day == model.UndatedDay) {
			t.addEvent(e, window.Includes(day))
		}
	}
	t.flushDay()
	for _, id := range t.userIDs {
		if id != model.AnonymousUser {
			l.builder.AddNode(classifier.newUserNode(id))
		}
	}
	for id := range t.droppedTables {
		node := newReferencedNode(id)
		node.Priority = model.PriorityDeleted
		l.builder.AddNode(&node)
	}
	for id, shapeIDs := range t.shapesByTable {
		node := newReferencedNode(id)
		node.Details = t.buildUsageDetails(id, shapeIDs)
		l.builder.AddNode(&node)
	}
}

// scanReads returns the newest day with a read. It also restores each name that was read after its table was dropped or
// renamed, because an unlogged statement must have recreated it.
func (ua *usageAccumulator) scanReads(retention retentionWindow) (newest model.Day) {
	firstFreedIndex := len(ua.events)
	for _, freed := range ua.freedNames {
		firstFreedIndex = min(firstFreedIndex, freed.eventIndex)
	}
	seen := make([]bool, len(ua.executionCounts))
	for eventIndex := len(ua.events) - 1; eventIndex >= 0 && (newest == 0 || eventIndex > firstFreedIndex); eventIndex-- {
		e := ua.events[eventIndex]
		if seen[e.resolvedShapeID] && newest != 0 {
			continue
		}
		seen[e.resolvedShapeID] = true
		for _, r := range ua.decodeShapeInto(&ua.scratchEffect, e.resolvedShapeID).reads {
			if e.day() <= retention.lastDay {
				newest = max(newest, e.day())
			}
			if freed, isFreed := ua.freedNames[r.table]; isFreed && freed.eventIndex < eventIndex {
				ua.ensureTable(r.table)
			}
		}
	}
	return newest
}

func (ua *usageAccumulator) addEvent(e queryEvent, inWindow bool) {
	if e.day() != ua.currentDay {
		ua.flushDay()
		ua.currentDay = e.day()
	}
	for _, r := range ua.decodeShapeInto(&ua.scratchEffect, e.resolvedShapeID).reads {
		table := ua.resolveFinalID(r.table, nil)
		if table == "" {
			table, ua.droppedTables[r.table] = r.table, true
		} else if inWindow && ua.executionCounts[e.resolvedShapeID] == 0 {
			ua.shapesByTable[table] = append(ua.shapesByTable[table], e.resolvedShapeID)
		}
		ua.dayCounts[usageKey{e.userID, table, ""}] += e.executionCount
		for i := 0; inWindow && i < len(r.columns); i++ {
			ua.dayCounts[usageKey{e.userID, table, r.columns[i]}] += e.executionCount
		}
	}
	if inWindow {
		ua.executionCounts[e.resolvedShapeID] += e.executionCount
	}
}

func (ua *usageAccumulator) flushDay() {
	for u, count := range ua.dayCounts {
		if ua.userIDs[u.userID] == "" {
			ua.userIDs[u.userID] = model.AnonymousUser
			if u.userID != 0 {
				ua.userIDs[u.userID] = model.NewID(model.KindUser, ua.names.values[u.userID])
			}
		}
		ua.builder.AddUsage(model.Usage{User: ua.userIDs[u.userID], Resource: u.table, Column: u.column, Day: ua.currentDay, Count: count})
	}
	clear(ua.dayCounts)
}

// buildUsageDetails returns the most frequent queries and joins of table among shapeIDs.
func (ua *usageAccumulator) buildUsageDetails(table model.ID, shapeIDs []uint32) *model.Details {
	queries, joins := make(map[string]uint64, len(shapeIDs)), map[model.JoinPattern]uint64{}
	for _, shapeID := range shapeIDs {
		e := ua.decodeShapeInto(&ua.scratchEffect, shapeID)
		if e.sql != "" {
			queries[e.sql] += ua.executionCounts[shapeID]
		}
		for _, j := range e.joins {
			if left, right := ua.resolveFinalID(j.leftTable, nil), ua.resolveFinalID(j.rightTable, nil); left == table && right != "" {
				joins[model.JoinPattern{Column: j.leftColumn, Table: right, TableColumn: j.rightColumn}] += ua.executionCounts[shapeID]
			} else if right == table && left != "" {
				joins[model.JoinPattern{Column: j.rightColumn, Table: left, TableColumn: j.leftColumn}] += ua.executionCounts[shapeID]
			}
		}
	}
	details := new(model.Details)
	for _, sql := range selectMostFrequent(queries, maxTopQueries, strings.Compare) {
		query := model.QueryPattern{SQL: sql, Count: queries[sql]}
		if len(sql) > maxQueryBytes {
			query.SQL = strings.ToValidUTF8(sql[:maxQueryBytes], "") + "…"
		}
		details.Queries = append(details.Queries, query)
	}
	for _, j := range selectMostFrequent(joins, maxTopJoins, func(a, b model.JoinPattern) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column), cmp.Compare(a.TableColumn, b.TableColumn))
	}) {
		j.Count = joins[j]
		details.Joins = append(details.Joins, j)
	}
	return details
}

// selectMostFrequent returns the limit keys with the highest counts, in descending order. compare breaks ties.
func selectMostFrequent[K comparable](counts map[K]uint64, limit int, compare func(a, b K) int) []K {
	var topKeys []K
	order := func(a, b K) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), compare(a, b)) }
	for key := range counts {
		if len(topKeys) < limit || order(key, topKeys[limit-1]) < 0 {
			index, _ := slices.BinarySearchFunc(topKeys, key, order)
			topKeys = slices.Insert(topKeys, index, key)[:min(len(topKeys)+1, limit)]
		}
	}
	return topKeys
}
