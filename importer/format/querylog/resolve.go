package querylog

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"riffle/importer"
	"riffle/importer/sql/lineage"
	"riffle/model"
)

// resolveEvents sets the resolved shape of each event, and returns the tables that the log defines.
func (si *sourceImport) resolveEvents(ctx context.Context) tableDefinitions {
	si.initResolvedShapes()
	sessions := si.collectStatefulSessions()
	defined := si.replayDefinitions()
	importer.ForEachParallel(ctx, len(sessions), func(i int) { si.replaySession(sessions[i], defined) })
	for i := range si.events {
		if e := &si.events[i]; e.flags&eventRolledBack != 0 && si.lookupFlags(e.resolvedShapeID)&(effectChangesTables|effectDefinesTable) != 0 {
			e.resolvedShapeID = 0
		}
	}
	if slices.ContainsFunc(sessions, func(events []*queryEvent) bool { return slices.ContainsFunc(events, si.isDefinition) }) {
		defined = si.replayDefinitions()
	}
	si.refineShapes(ctx, defined)
	return defined
}

func (e *queryEvent) sessionKey() uint64 { return uint64(e.userID)<<32 | uint64(e.sessionHash) }

// initResolvedShapes sets each event's resolved shape to its own shape. It skips failed queries, and scripts whose
// statements are logged individually, so that they have no effect.
func (si *sourceImport) initResolvedShapes() {
	hasStatements := map[uint64]bool{}
	for _, e := range si.events {
		if e.flags&eventScript != 0 {
			hasStatements[e.sessionKey()] = false
		}
	}
	for _, e := range si.events {
		if _, hasScript := hasStatements[e.sessionKey()]; hasScript && e.flags&eventScript == 0 {
			hasStatements[e.sessionKey()] = true
		}
	}
	for i := range si.events {
		if e := &si.events[i]; e.flags&eventFailed == 0 && (e.flags&eventScript == 0 || !hasStatements[e.sessionKey()]) {
			e.resolvedShapeID = e.shapeID
		}
	}
}

// collectStatefulSessions returns the events of each session from its first temporary table or USE statement on, and
// marks them unresolved.
func (si *sourceImport) collectStatefulSessions() (sessions [][]*queryEvent) {
	sessionIndexes := map[uint64]int{}
	for i := range si.events {
		e := &si.events[i]
		if e.flags&eventPreresolved != 0 || e.resolvedShapeID == 0 {
			continue
		}
		if index, isTracked := sessionIndexes[e.sessionKey()]; isTracked {
			sessions[index], e.resolvedShapeID = append(sessions[index], e), 0
		} else if si.lookupFlags(e.resolvedShapeID)&effectChangesSession != 0 {
			sessionIndexes[e.sessionKey()], sessions, e.resolvedShapeID = len(sessions), append(sessions, []*queryEvent{e}), 0
		}
	}
	return sessions
}

// replaySession analyzes the queries of one session again, in order.
func (si *sourceImport) replaySession(events []*queryEvent, defined tableDefinitions) {
	previous := si.decodeShape(events[0].shapeID).queryContext
	session := lineage.NewSession(defined.buildOptions(si, previous))
	for _, e := range events {
		standalone := si.decodeShape(e.shapeID)
		e.resolvedShapeID = e.shapeID
		if standalone.queryContext != previous {
			previous = standalone.queryContext
			session.SetDefaults(standalone.database, standalone.schema)
		}
		if standalone.sql == "" || standalone.flags&effectChangesSession == 0 && !session.HasChangedDefaults(standalone.database, standalone.schema) && !referencesSessionTable(standalone.sql, session) {
			continue
		}
		statements := session.Analyze(standalone.sql)
		if !slices.ContainsFunc(statements, func(s lineage.Statement) bool { return s.Kind == lineage.UnparsedStatement }) || standalone.flags&effectUnresolvedTables != 0 {
			e.resolvedShapeID = si.internShape(si.rebuildEffect(standalone, statements))
		}
	}
}

// rebuildEffect returns the effect of statements, which come from analyzing the query of standalone again.
func (si *sourceImport) rebuildEffect(standalone *queryEffect, statements []lineage.Statement) *queryEffect {
	e := &queryEffect{queryContext: standalone.queryContext, sql: standalone.sql, destination: standalone.destination}
	e.addStatements(si.newScope(e.queryContext), statements)
	if standalone.flags&effectHasReport != 0 {
		e.qualifyTables(standalone.listTables())
	}
	return e
}

// referencesSessionTable reports whether a word or quoted name in sql is the name of a table that session has defined.
func referencesSessionTable(sql string, session *lineage.Session) bool {
	for word := range strings.FieldsFuncSeq(sql, func(r rune) bool {
		return r != '_' && r != '$' && r != '#' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		if session.HasModifiedTable(word) {
			return true
		}
	}
	for quoted := range strings.FieldsFuncSeq(sql, func(r rune) bool { return r == '"' || r == '`' || r == '[' || r == ']' }) {
		if len(quoted) < len(sql) && session.HasModifiedTable(quoted) {
			return true
		}
	}
	return false
}

// tableDefinitions holds the final columns of the tables that a log creates, in one lineage session for each server.
type tableDefinitions map[model.Location]*lineage.Session

func (c queryContext) toLocation() model.Location {
	return model.Location{Platform: c.dialect.Platform(), Host: c.host, Env: c.env}.Normalize()
}

func (d tableDefinitions) buildOptions(l *sourceImport, s queryContext) lineage.Options {
	options := l.newScope(s).BuildParseOptions()
	if session := d[s.toLocation()]; session != nil {
		options.Columns = session.LookupCurrentColumns
	}
	return options
}

// isDefinition reports whether e defines a table and can be replayed outside its session, that is, its text names the
// same tables in isolation.
func (si *sourceImport) isDefinition(e *queryEvent) bool {
	return e.resolvedShapeID == e.shapeID && e.flags&eventRolledBack == 0 && si.lookupFlags(e.shapeID)&(effectDefinesTable|effectChangesSession) == effectDefinesTable
}

// replayDefinitions replays the first and the last execution of each shape that defines a table.
func (si *sourceImport) replayDefinitions() tableDefinitions {
	lastIndexes := map[uint32]int{}
	for i, e := range si.events {
		if si.isDefinition(&e) {
			lastIndexes[e.shapeID] = i
		}
	}
	defined, seen := tableDefinitions{}, map[uint32]bool{}
	for i, e := range si.events {
		if !si.isDefinition(&e) || seen[e.shapeID] && lastIndexes[e.shapeID] != i {
			continue
		}
		effect := si.decodeShape(e.shapeID)
		session := defined[effect.toLocation()]
		seen[e.shapeID] = true
		if session == nil {
			session = lineage.NewSession(si.newScope(effect.queryContext).BuildParseOptions())
			defined[effect.toLocation()] = session
		}
		session.SetDefaults(effect.database, effect.schema)
		session.Analyze(effect.sql)
	}
	return defined
}

// refineShapes analyzes each shape with unresolved columns again, if the log's definitions or the store may now resolve
// them.
func (si *sourceImport) refineShapes(ctx context.Context, defined tableDefinitions) {
	type candidate struct {
		shapeID, refinedShapeID uint32
		needsAnalysis           bool // an earlier import analyzed it, or the log defines one of its tables
	}
	var candidates []candidate
	candidateNumbers := make([]uint32, len(si.shapes.values)) // index in candidates plus one, by shape ID
	for _, e := range si.events {
		flags := si.lookupFlags(e.shapeID)
		if e.resolvedShapeID != e.shapeID || flags&(effectUnresolvedColumns|effectUnresolvedTables|effectChangesSession) != effectUnresolvedColumns || len(defined) == 0 && (flags&effectChangesTables == 0 || e.rowNumber != 0) {
			continue
		}
		if candidateNumbers[e.shapeID] == 0 {
			candidates = append(candidates, candidate{shapeID: e.shapeID, refinedShapeID: e.shapeID})
			candidateNumbers[e.shapeID] = uint32(len(candidates))
		}
		c := &candidates[candidateNumbers[e.shapeID]-1]
		c.needsAnalysis = c.needsAnalysis || e.rowNumber == 0 && flags&effectChangesTables != 0
	}
	importer.ForEachParallel(ctx, len(candidates), func(i int) {
		c := &candidates[i]
		standalone := si.decodeShape(c.shapeID)
		tables := standalone.listTables()
		if session := defined[standalone.toLocation()]; session != nil {
			c.needsAnalysis = c.needsAnalysis || slices.ContainsFunc(tables, func(id model.ID) bool { return session.HasModifiedTable(model.LastNamePart(id.DefaultName())) })
		}
		if c.needsAnalysis {
			statements, _ := lineage.AnalyzeStandalone(standalone.sql, defined.buildOptions(si, standalone.queryContext))
			if refined := si.rebuildEffect(standalone, statements); refined.flags&effectUnresolvedTables == 0 && len(refined.issues) < len(standalone.issues) && slices.Equal(refined.listTables(), tables) {
				c.refinedShapeID = si.internShape(refined)
			}
		}
	})
	for i := range si.events {
		if e := &si.events[i]; e.resolvedShapeID == e.shapeID && candidateNumbers[e.shapeID] != 0 {
			e.resolvedShapeID = candidates[candidateNumbers[e.shapeID]-1].refinedShapeID
		}
	}
}
