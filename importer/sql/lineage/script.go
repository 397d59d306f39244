package lineage

import (
	"slices"
	"strings"

	"riffle/importer/sql/buffers"
)

// Script is the net lineage of a whole script. A table that the script creates and later drops is an intermediate
// table: like a temporary table, it is replaced by its sources. A table that it writes and then renames appears under
// its final name.
type Script struct {
	Statements []Statement // intermediate tables are replaced here too

	Sources []Table
	Targets []WriteTarget // one for each table, with its first operation
	Edges   []Edge        // one for each pair of tables and operation
	Result  *QueryResult  // of the last query

	Drops   []Table       // of tables that the script did not create, and that stay dropped
	Renames []TableRename // of tables that the script did not create
	Issues  []Issue
}

// Parse analyzes sql in a new session. If sql has intermediate tables, it is analyzed twice: the first pass finds them.
func Parse(sql string, options Options) Script {
	session := NewSession(options)
	tracker := trackTables(session, session.Analyze(sql))
	if creations := tracker.findIntermediateCreations(); creations != nil {
		session = NewSession(options)
		session.intermediateCreations = creations
		tracker = trackTables(session, session.Analyze(sql))
	}
	return tracker.buildScript()
}

// tableLifecycle follows one table across renames, from its creation or first reference until it is dropped.
type tableLifecycle struct {
	table            Table
	createStatements []int // the indexes of the statements that create it
	isWritten        bool
	isEdgeSource     bool
	isDropped        bool
}

// isDiscarded reports whether the table was dropped without being the source of any edge.
func (l *tableLifecycle) isDiscarded() bool { return l.isDropped && !l.isEdgeSource }

type trackedEdge struct {
	from, to *tableLifecycle
	Edge
}

type trackedTarget struct {
	lifecycle *tableLifecycle
	WriteTarget
}

// tableTracker follows tables through a script's renames and drops.
type tableTracker struct {
	session    *Session
	script     Script
	liveTables map[string]*tableLifecycle
	lifecycles []*tableLifecycle
	reads      []*tableLifecycle
	targets    []trackedTarget
	edges      []trackedEdge
}

func trackTables(session *Session, statements []Statement) *tableTracker {
	h := &tableTracker{session: session, script: Script{Statements: statements}}
	if len(statements) == 1 && statements[0].Kind == QueryStatement {
		h.script.Sources, h.script.Result, h.script.Issues = statements[0].Reads, statements[0].Result, statements[0].Issues
		return h
	}
	h.liveTables = map[string]*tableLifecycle{}
	for i := range statements {
		h.addStatement(i, &statements[i])
	}
	return h
}

func (t *tableTracker) findOrAddLifecycle(table Table) *tableLifecycle {
	key := t.session.formatTableKey(table)
	if t.liveTables[key] == nil {
		t.liveTables[key] = &tableLifecycle{table: table}
		t.lifecycles = append(t.lifecycles, t.liveTables[key])
	}
	return t.liveTables[key]
}

func (t *tableTracker) addStatement(index int, statement *Statement) {
	t.script.Issues = append(t.script.Issues, statement.Issues...)
	if statement.Result != nil {
		t.script.Result = statement.Result
	}
	for _, table := range statement.Reads {
		t.reads = append(t.reads, t.findOrAddLifecycle(table))
	}
	for _, edge := range statement.Edges {
		t.findOrAddLifecycle(edge.From).isEdgeSource = true
		t.edges = buffers.AppendDoubling(t.edges, trackedEdge{t.findOrAddLifecycle(edge.From), t.findOrAddLifecycle(edge.To), edge})
	}
	for _, target := range statement.Writes {
		lifecycle := t.findOrAddLifecycle(target.Table)
		lifecycle.isWritten = true
		if target.Op == OpCreate {
			lifecycle.createStatements = append(lifecycle.createStatements, index)
		}
		t.targets = buffers.AppendDoubling(t.targets, trackedTarget{lifecycle, target})
	}
	for _, table := range statement.Drops {
		t.findOrAddLifecycle(table).isDropped = true
		delete(t.liveTables, t.session.formatTableKey(table))
	}
	for _, rename := range statement.Renames {
		t.applyRename(rename)
	}
}

// applyRename moves a lifecycle to its new name. A table that the script only reads is still reported under the name
// that it was read by.
func (t *tableTracker) applyRename(rename TableRename) {
	moveLifecycle := func(lifecycle *tableLifecycle, to Table) {
		t.liveTables[t.session.formatTableKey(to)] = lifecycle
		if lifecycle.isWritten {
			lifecycle.table = to
		}
	}
	from := t.findOrAddLifecycle(rename.From)
	if from.createStatements == nil {
		t.script.Renames = append(t.script.Renames, rename)
	}
	if rename.IsSwap {
		moveLifecycle(t.findOrAddLifecycle(rename.To), rename.From)
	} else {
		delete(t.liveTables, t.session.formatTableKey(rename.From))
	}
	moveLifecycle(from, rename.To)
}

// findIntermediateCreations returns the indexes of the statements that create a table that the script later drops.
func (t *tableTracker) findIntermediateCreations() map[int]bool {
	var creations map[int]bool
	for _, lifecycle := range t.lifecycles {
		for i := 0; lifecycle.isDropped && i < len(lifecycle.createStatements); i++ {
			if creations == nil {
				creations = map[int]bool{}
			}
			creations[lifecycle.createStatements[i]] = true
		}
	}
	return creations
}

func (t *tableTracker) buildScript() Script {
	key, seen := t.session.formatTableKey, map[string]bool{}
	for _, lifecycle := range t.reads {
		if k := key(lifecycle.table); !seen[k] {
			seen[k], t.script.Sources = true, append(t.script.Sources, lifecycle.table)
		}
	}
	for _, lifecycle := range t.lifecycles {
		if k := key(lifecycle.table); lifecycle.isDropped && t.liveTables[k] == nil && !seen["-"+k] {
			seen["-"+k], t.script.Drops = true, append(t.script.Drops, lifecycle.table)
		}
	}
	t.mergeTargets()
	t.mergeEdges()
	return t.script
}

func (t *tableTracker) mergeTargets() {
	indexByKey := map[string]int{}
	for _, target := range t.targets {
		if target.lifecycle.isDiscarded() {
			continue
		}
		target.Table = target.lifecycle.table
		key := t.session.formatTableKey(target.Table)
		if i, ok := indexByKey[key]; ok {
			t.script.Targets[i].IsComplete = t.script.Targets[i].IsComplete && target.IsComplete
		} else {
			indexByKey[key], t.script.Targets = len(t.script.Targets), append(t.script.Targets, target.WriteTarget)
		}
	}
}

func (t *tableTracker) mergeEdges() {
	type edgeKey struct {
		from, to string
		op       WriteOp
	}
	indexByKey, merged := map[edgeKey]int{}, map[int]bool{}
	for _, edge := range t.edges {
		if edge.to.isDiscarded() {
			continue
		}
		edge.From, edge.To = edge.from.table, edge.to.table
		key := edgeKey{t.session.formatTableKey(edge.From), t.session.formatTableKey(edge.To), edge.Op}
		i, ok := indexByKey[key]
		if !ok {
			indexByKey[key], t.script.Edges = len(t.script.Edges), append(t.script.Edges, edge.Edge)
			continue
		}
		first := &t.script.Edges[i]
		if !merged[i] {
			merged[i], first.Columns, first.IndirectColumns = true, slices.Clone(first.Columns), slices.Clone(first.IndirectColumns)
		}
		first.Columns, first.IndirectColumns = append(first.Columns, edge.Columns...), append(first.IndirectColumns, edge.IndirectColumns...)
		first.IsComplete, first.HasWildcard = first.IsComplete && edge.IsComplete, first.HasWildcard || edge.HasWildcard
	}
	for i := range merged {
		edge := &t.script.Edges[i]
		edge.Columns = deduplicateByName(edge.Columns, func(p ColumnPair) string { return p.From + "\x00" + p.To })
		edge.IndirectColumns = deduplicateByName(edge.IndirectColumns, func(name string) string { return name })
	}
}

// deduplicateByName removes in place each value whose name equals an earlier one, ignoring case.
func deduplicateByName[T any](values []T, name func(T) string) []T {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(value T) bool {
		key := strings.ToLower(name(value))
		isDuplicate := seen[key]
		seen[key] = true
		return isDuplicate
	})
}
