package querylog

import (
	"slices"

	"riffle/model"
)

// tableLifecycle tracks one table from its creation or first reference, across renames.
type tableLifecycle struct {
	id            model.ID
	isDropped     bool
	lastWriteTime int64                  // in microseconds since 1970
	writes        map[writeID]tableWrite // the last execution of each write shape that has inputs
}

// writeID identifies one table change of a shape.
type writeID struct {
	shapeID     uint32
	changeIndex int
}

type tableWrite struct {
	time       int64
	eventIndex int               // in the sorted events
	inputs     []*tableLifecycle // one for each edge of the table change
}

// tableHistory tracks the tables of a log through their writes, renames and drops, in event order.
type tableHistory struct {
	*sourceImport
	liveTables map[model.ID]*tableLifecycle
	freedNames map[model.ID]freedName // names that no table has any more
}

// freedName records which table last had a name, and the event that freed the name.
type freedName struct {
	table      *tableLifecycle
	eventIndex int
}

func (si *sourceImport) buildHistory() *tableHistory {
	h := &tableHistory{sourceImport: si, liveTables: map[model.ID]*tableLifecycle{}, freedNames: map[model.ID]freedName{}}
	for eventIndex, e := range si.events {
		if si.lookupFlags(e.resolvedShapeID)&effectChangesTables != 0 {
			for i, s := range si.decodeShape(e.resolvedShapeID).changes {
				h.applyChange(s, writeID{e.resolvedShapeID, i}, tableWrite{time: e.time, eventIndex: eventIndex})
			}
		}
	}
	return h
}

// ensureTable returns the table that has the name id, creating it if there is none.
func (h *tableHistory) ensureTable(id model.ID) *tableLifecycle {
	if h.liveTables[id] == nil {
		h.assignName(id, &tableLifecycle{})
	}
	return h.liveTables[id]
}

func (h *tableHistory) assignName(id model.ID, table *tableLifecycle) {
	table.id, h.liveTables[id] = id, table
	delete(h.freedNames, id)
}

// freeName frees the name id at the event with index eventIndex, and returns the table that had it.
func (h *tableHistory) freeName(id model.ID, eventIndex int) *tableLifecycle {
	table := h.ensureTable(id)
	h.freedNames[id] = freedName{table, eventIndex}
	delete(h.liveTables, id)
	return table
}

func (h *tableHistory) applyChange(s tableChange, id writeID, w tableWrite) {
	switch s.kind {
	case changeDropTable:
		// Dropping one shard or partition does not drop its table.
		if s.table != "" && s.table[len(s.table)-1] != '*' {
			h.freeName(s.table, w.eventIndex).isDropped = true
		}
	case changeRenameTable:
		if replaced := h.liveTables[s.otherTable]; replaced != nil && s.otherTable != s.table {
			replaced.isDropped = true
		}
		h.assignName(s.otherTable, h.freeName(s.table, w.eventIndex))
	case changeSwapTables:
		one, other := h.ensureTable(s.table), h.ensureTable(s.otherTable)
		h.assignName(s.otherTable, one)
		h.assignName(s.table, other)
	default:
		for _, edge := range s.edges {
			w.inputs = append(w.inputs, h.ensureTable(edge.From))
		}
		target := h.ensureTable(s.table)
		target.lastWriteTime = w.time
		if s.kind == changeCreateView { // a view reads only what its current definition names
			target.writes = nil
		}
		if len(s.edges)+len(s.unresolvedReasons) > 0 {
			if target.writes == nil {
				target.writes = map[writeID]tableWrite{}
			}
			target.writes[id] = w
		}
	}
}

// resolveFinalID returns the ID that a table read as id has at the end of the log, or "" if it was dropped. original is
// the table that had the name when it was read, or nil for its last holder. Queries refer to tables by name, so a table
// that takes over a name also takes over its readers.
func (h *tableHistory) resolveFinalID(id model.ID, original *tableLifecycle) model.ID {
	freed, isFreed := h.freedNames[id]
	if !isFreed {
		return id
	}
	if original == nil {
		original = freed.table
	}
	if original.isDropped {
		return ""
	}
	return original.id
}

// recentWriteDays is how many days before a table's latest write an earlier write still contributes lineage.
const recentWriteDays = 30

// listRecentWrites returns the writes that contribute lineage, oldest first.
func (t *tableLifecycle) listRecentWrites() []writeID {
	const window = recentWriteDays * 24 * 60 * 60 * 1e6
	var latest int64
	for _, w := range t.writes {
		latest = max(latest, w.time)
	}
	var ids []writeID
	for id, w := range t.writes {
		if w.time >= latest-window || w.time == 0 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b writeID) int {
		if order := t.writes[a].eventIndex - t.writes[b].eventIndex; order != 0 {
			return order
		}
		return a.changeIndex - b.changeIndex
	})
	return ids
}
