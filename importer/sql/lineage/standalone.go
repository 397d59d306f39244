package lineage

import (
	"slices"

	"riffle/importer/sql/syntax"
	"riffle/model"
)

// SessionEffects describes how a query interacts with the state of its session.
type SessionEffects struct {
	IsCacheable    bool // the result is independent of literal values, and the query neither uses nor changes session state
	ChangesSession bool // the query creates a temporary table or changes the defaults, which affects later queries
}

// AnalyzeStandalone analyzes sql as the first query of a new session, for callers that process a log's queries out of order.
func AnalyzeStandalone(sql string, options Options) ([]Statement, SessionEffects) {
	s := NewSession(options)
	if len(sql) > syntax.MaxScriptBytes {
		return s.Analyze(sql), SessionEffects{}
	}
	statements, isCacheable := s.analyzeScript(sql)
	return statements, SessionEffects{isCacheable, !isCacheable && (len(s.tempTables) > 0 || s.HasChangedDefaults(options.Database, options.Schema))}
}

// HasChangedDefaults reports whether the session's defaults differ from database and schema.
func (s *Session) HasChangedDefaults(database, schema model.NamePart) bool {
	initial := Session{config: s.config}
	initial.SetDefaults(database, schema)
	return initial.database != s.database || !slices.Equal(initial.searchPath, s.searchPath)
}

// HasModifiedTable reports whether the session has created, altered or dropped a table whose name has name as its last part.
func (s *Session) HasModifiedTable(name string) bool {
	return len(s.modifiedNames) > 0 && s.modifiedNames[syntax.HashName(name)]
}

// LookupCurrentColumns returns the current columns of table, or nil if they are unknown. It may be called concurrently, but not
// while the session analyzes SQL.
func (s *Session) LookupCurrentColumns(table model.TableName) []string {
	return s.lookupColumns(table, s.formatNameKey(table))
}
