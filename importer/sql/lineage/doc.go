// Package lineage extracts lineage from SQL: the tables that each statement reads and writes, and the source columns
// of each column. It reports only edges that the SQL implies. Anything that it cannot resolve becomes an [Issue], and
// the affected edges are marked as incomplete.
//
// [Parse] returns the net lineage of a script, in which temporary and intermediate tables are replaced by their
// sources and renames are applied:
//
//	dialect, err := lineage.ParseDialect("snowflake")
//	script := lineage.Parse(sql, lineage.Options{Dialect: dialect, Columns: lookupColumns})
//	for _, edge := range script.Edges { … }
//
// A dbt model or a virtual dataset is a bare SELECT. Its lineage is in script.Result, whose edges have an empty To.
//
// For a query log, keep a [Session] for each connection and pass it each query in order. It tracks USE, temporary
// tables and the columns of new tables. [AnalyzeStandalone] reports whether a result can be cached for all queries
// with the same [RedactLiterals] text.
//
//	session := lineage.NewSession(lineage.Options{Dialect: dialect})
//	for _, statement := range session.Analyze(query) { … }
//
// Table names are qualified as far as the SQL and the session's defaults allow, and keep their case and quoting:
// compare and print them through the dialect's Platform. Column names have the case that Options.Columns returns, or
// else that of the SQL; compare them case-insensitively.
//
// Results may share memory with each other and with the SQL, so treat them as read-only. A statement's text contains
// its literals, so redact it before storing it. An Issue contains no literal.
package lineage
