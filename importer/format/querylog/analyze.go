package querylog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"riffle/importer/sql/lineage"
	"riffle/model"
	"riffle/model/redact"
)

// analyzeRecord returns the ID of the shape of rec's query. It reuses the analysis of an earlier query that differs
// only in its literals.
func (si *sourceImport) analyzeRecord(rec *queryRecord, format logFormat) uint32 {
	e := queryEffect{
		dialect: format.dialect, host: cmp.Or(si.scope.Location.Host, rec.account), env: si.scope.Location.Env,
		database: cmp.Or(newNamePart(rec.database, format), si.scope.Database), schema: cmp.Or(newNamePart(rec.schema, format), si.scope.Schema)}
	scope, sql := si.newScope(e.queryContext), blankQuotedValues(rec.sql, format.dialect)
	e.sql = lineage.RedactLiterals(sql, format.dialect)
	reported, digest := queryEffect{queryContext: e.queryContext, flags: effectHasReport}, ""
	if rec.report != nil {
		reported.addStatements(scope, []lineage.Statement{rec.report.Statement})
		digest = si.encodeShape(&reported) + strconv.FormatBool(rec.report.isAuthoritative)
		if sql == "" {
			return si.internShape(&reported)
		} else if rec.report.destination != nil {
			e.destination = scope.BuildTableID(*rec.report.destination)
		}
	}
	key := hashStrings(e.sql, e.dialect.String(), e.host, e.database.Text, e.schema.Text, digest, strconv.FormatBool(rec.isTruncated))
	if shapeID, isCached := si.lookupCachedShape(key); isCached {
		return shapeID
	}
	statements, sessionEffects := lineage.AnalyzeStandalone(sql, scope.BuildParseOptions())
	if rec.isTruncated {
		statements = markTruncated(statements)
	}
	e.addStatements(scope, statements)
	if sessionEffects.ChangesSession {
		e.flags |= effectChangesSession
	}
	e.sql = selectStoredSQL(e.sql, sql, statements, sessionEffects, format.dialect)
	if rec.report != nil {
		e.mergeReport(&reported, rec.report.isAuthoritative)
	}
	shapeID := si.internShape(&e)
	if sessionEffects.IsCacheable {
		si.cacheShape(key, shapeID)
	}
	return shapeID
}

// newNamePart returns text as a name part, which is case-sensitive if the warehouse itself wrote the log.
func newNamePart(text string, format logFormat) model.NamePart {
	return model.NamePart{Text: text, IsQuoted: format.isNative && text != ""}
}

func markTruncated(statements []lineage.Statement) []lineage.Statement {
	if len(statements) > 0 {
		last := &statements[len(statements)-1]
		last.Issues = append(slices.Clone(last.Issues), lineage.Issue{Kind: lineage.SkippedClause, Reason: "the log cut the query short"})
		for i := range last.Writes {
			last.Writes[i].IsComplete = false
		}
		for i := range last.Edges {
			last.Edges[i].IsComplete = false
		}
	}
	return statements
}

// selectStoredSQL returns the SQL text to store. It is empty for GRANT, SET and similar statements, unless session
// replay needs them.
func selectStoredSQL(redacted, sql string, statements []lineage.Statement, sessionEffects lineage.SessionEffects, dialect lineage.Dialect) string {
	affectsLineage := slices.ContainsFunc(statements, func(s lineage.Statement) bool { return s.Kind != lineage.OtherStatement || len(s.Issues) > 0 })
	switch {
	case affectsLineage:
	case sessionEffects.IsCacheable:
		return ""
	case sessionEffects.ChangesSession && len(statements) == 1: // SET search_path TO 'sales' names a schema
		redacted = lineage.RedactLiterals(strings.ReplaceAll(sql, "'", `"`), dialect)
	}
	return redact.Text(redacted)
}

// mergeReport adds the lineage that the engine reported to the lineage parsed from the SQL. The SQL takes priority,
// because it names views where engines name the underlying tables.
func (e *queryEffect) mergeReport(reported *queryEffect, isAuthoritative bool) {
	if e.flags&effectChangesSession != 0 { // the engine does not report that a table is temporary
		return
	}
	e.flags |= effectHasReport
	e.qualifyTables(reported.listTables())
	if e.flags&effectUnresolvedTables != 0 || isAuthoritative {
		e.adoptReport(reported)
		return
	}
	for _, r := range reported.reads {
		if slices.ContainsFunc(e.reads, func(parsed tableRead) bool { return parsed.table == r.table }) {
			e.addTableRead(r.table, r.columns...)
		}
	}
	for i := range e.changes {
		for _, other := range reported.changes {
			if e.changes[i].table == other.table {
				e.changes[i].addReportedColumns(other.edges)
			}
		}
	}
}

// adoptReport replaces the table changes of e with the reported ones, and adds the reported reads.
func (e *queryEffect) adoptReport(reported *queryEffect) {
	if len(reported.changes) > 0 {
		changes := slices.Clone(reported.changes)
		for i := range changes {
			if index := slices.IndexFunc(e.changes, func(parsed tableChange) bool { return parsed.table == changes[i].table }); index >= 0 && changes[i].kind == changeWriteRows {
				changes[i].kind = min(e.changes[index].kind, changeCreateView)
			}
		}
		e.changes, e.reads, e.joins = changes, nil, nil
	} else if len(e.changes) > 0 {
		return
	}
	for _, r := range reported.reads {
		e.addTableRead(r.table, r.columns...)
	}
	e.flags, e.issues = e.flags&^(effectUnresolvedTables|effectUnresolvedColumns), nil
}

// qualifyTables replaces each partially qualified table name that is a suffix of exactly one ID in reported with that
// ID.
func (e *queryEffect) qualifyTables(reported []model.ID) {
	e.visitTables(func(id *model.ID) {
		if id.Kind() != model.KindTable || slices.Contains(reported, *id) {
			return
		}
		suffix := "." + id.DefaultName()
		if matches := slices.DeleteFunc(slices.Clone(reported), func(qualifiedID model.ID) bool { return !strings.HasSuffix(string(qualifiedID), suffix) }); len(matches) == 1 {
			*id = matches[0]
		}
	})
}

// addReportedColumns adds the reported column lineage to the edges whose columns the SQL did not fully resolve.
func (c *tableChange) addReportedColumns(reported []model.Edge) {
	for i := range c.edges {
		for _, other := range reported {
			if edge := &c.edges[i]; !edge.HasCompleteColumns && edge.From == other.From {
				edge.Columns, edge.IndirectColumns = mergeColumnPairs(edge.Columns, other.Columns), mergeColumnPairs(edge.IndirectColumns, other.IndirectColumns)
			}
		}
	}
}

// mergeColumnPairs returns the distinct pairs of both lists, sorted. Names are compared case-insensitively.
func mergeColumnPairs(first, second []model.ColumnPair) []model.ColumnPair {
	pairs := slices.Concat(first, second)
	slices.SortFunc(pairs, func(a, b model.ColumnPair) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.From), strings.ToLower(b.From)), strings.Compare(strings.ToLower(a.To), strings.ToLower(b.To)),
			strings.Compare(b.From, a.From), strings.Compare(b.To, a.To))
	})
	return slices.CompactFunc(pairs, func(a, b model.ColumnPair) bool {
		return strings.EqualFold(a.From, b.From) && strings.EqualFold(a.To, b.To)
	})
}
