package lineage

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"riffle/importer/sql/buffers"
	"riffle/importer/sql/syntax"
	"riffle/model"
)

// Options describe the environment in which SQL runs. All fields are optional.
type Options struct {
	Dialect Dialect

	// Database and Schema are the defaults for unqualified names. In dialects with two-part names, such as MySQL,
	// either one can be set.
	Database, Schema model.NamePart

	// Columns returns all of a table's columns, in order, or nil where they are not known.
	Columns func(table model.TableName) []string
}

// Session holds the state of one script or one connection. It is cheap to create, and not safe for concurrent use.
type Session struct {
	options  Options
	config   *dialectConfig
	platform model.Platform

	database   model.NamePart
	searchPath []model.NamePart

	definitions   map[string]*tableDefinition // by formatNameKey
	tempTables    map[string][]*tempTable     // by the case-folded last part of the name
	modifiedNames map[syntax.NameKey]bool     // the last name parts of the tables in definitions and tempTables

	statementCount        int          // the number of statements analyzed so far
	intermediateCreations map[int]bool // the indexes of the statements whose new table is treated as temporary
}

// NewSession starts a session.
func NewSession(options Options) *Session {
	s := &Session{options: options, config: &dialectConfigs[options.Dialect], platform: options.Dialect.chooseCaseFoldingPlatform()}
	s.SetDefaults(options.Database, options.Schema)
	return s
}

// SetDefaults sets the default database and schema as USE does, for logs that record them with each query.
func (s *Session) SetDefaults(database, schema model.NamePart) {
	if s.config.resolutionRules.has(twoPartNames) {
		if schema.Text == "" {
			schema = database
		}
		database = model.NamePart{}
	}
	s.database, s.searchPath = database, s.searchPath[:0]
	if schema.Text != "" {
		s.searchPath = append(s.searchPath, schema)
	}
}

// Analyze returns the lineage of each statement in sql, in order, and updates the session's state.
func (s *Session) Analyze(sql string) []Statement {
	if len(sql) > syntax.MaxScriptBytes {
		reason := fmt.Sprintf("the script is longer than %d MiB", syntax.MaxScriptBytes>>20)
		return []Statement{{Line: 1, Kind: UnparsedStatement, Issues: []Issue{{1, SyntaxError, reason}}}}
	}
	statements, _ := s.analyzeScript(sql)
	return statements
}

var resolverPool = sync.Pool{New: func() any { return newResolverState() }}

// analyzeScript analyzes sql. isCacheable reports that the result is independent of literal values, and that the
// statements neither used nor changed the session's state.
func (s *Session) analyzeScript(sql string) (statements []Statement, isCacheable bool) {
	r := resolverPool.Get().(*resolverState)
	r.session, r.lineCounter, isCacheable = s, lineCounter{text: sql, line: 1}, true
	r.parser.Reset(sql, s.config.grammar)
	for stmt := r.parser.Next(); stmt != nil; stmt = r.parser.Next() {
		statements = buffers.AppendDoubling(statements, r.statements.resolveStatement(stmt))
		isCacheable = isCacheable && !stmt.DependsOnLiteral && !r.usesSessionState
		s.statementCount++
	}
	const maxPooledBytes = 1 << 18
	r.session = nil
	if len(sql) < maxPooledBytes {
		resolverPool.Put(r)
	}
	return statements, isCacheable
}

// qualifyName completes name with the default database and schema. If mustExist is set and the search path has several
// schemas, it chooses the first that is known to contain the table, or else the first.
func (s *Session) qualifyName(name model.TableName, mustExist bool) model.TableName {
	if len(name) == 3 && name[1].Text == "" { // db..table
		name[1].Text = s.config.defaultSchema
		if name[1].Text == "" {
			return slices.Delete(name, 1, 2)
		}
	}
	if len(name) == 1 {
		if mustExist && len(s.searchPath) > 1 {
			for _, schema := range s.searchPath {
				if candidate := s.qualifyName(model.TableName{schema, name[0]}, true); s.hasKnownColumns(candidate) {
					return candidate
				}
			}
		}
		switch {
		case len(s.searchPath) > 0:
			name = slices.Insert(name, 0, s.searchPath[0])
		case s.database.Text != "" && s.config.defaultSchema != "":
			name = slices.Insert(name, 0, model.NamePart{Text: s.config.defaultSchema})
		}
	}
	if len(name) == 2 && s.database.Text != "" {
		name = slices.Insert(name, 0, s.database)
	}
	return name
}

// formatNameKey returns a map key that is equal for names that the dialect treats as equal.
func (s *Session) formatNameKey(name model.TableName) string {
	var key strings.Builder
	key.Grow(64)
	for _, part := range name {
		key.WriteString(s.platform.FoldCase(part))
		key.WriteByte(0)
	}
	return key.String()
}

func (s *Session) formatTableKey(table Table) string {
	if table.Kind == StoredTable {
		return s.formatNameKey(table.Name)
	}
	if table.Kind == FileTable {
		return "/" + table.Name[0].Text
	}
	return "@" + s.formatNameKey(table.Name)
}

func (s *Session) lookupColumns(name model.TableName, key string) []string {
	if d := s.definitions[key]; d != nil {
		return d.resolveColumns()
	} else if s.options.Columns == nil {
		return nil
	}
	if columns := s.options.Columns(name); len(columns) > 0 {
		return columns
	}
	return nil
}

// hasKnownColumns reports whether a table's columns are known, without applying pending alterations.
func (s *Session) hasKnownColumns(name model.TableName) bool {
	key := s.formatNameKey(name)
	if d := s.definitions[key]; d != nil {
		return d.columns != nil
	}
	return s.lookupColumns(name, key) != nil
}

func (s *Session) defineTable(name model.TableName, columns []string) {
	if s.definitions == nil {
		s.definitions = map[string]*tableDefinition{}
	}
	s.definitions[s.formatNameKey(name)] = &tableDefinition{columns: columns}
	s.markModified(name)
}

func (s *Session) markModified(name model.TableName) {
	if s.modifiedNames == nil {
		s.modifiedNames = map[syntax.NameKey]bool{}
	}
	s.modifiedNames[hashLastPart(name)] = true
}

func hashLastPart(name model.TableName) syntax.NameKey {
	return syntax.HashName(name[len(name)-1].Text)
}

func (s *Session) applyUse(kind syntax.UseKind, names []model.TableName) {
	if kind == syntax.UseSearchPath {
		s.searchPath = s.searchPath[:0]
		for _, name := range names {
			s.searchPath = append(s.searchPath, name[0])
		}
		if len(names) == 0 {
			s.SetDefaults(s.database, s.options.Schema)
		}
		return
	}
	switch name := names[0]; {
	case len(name) > 1:
		s.SetDefaults(name[0], name[1])
	case kind == syntax.UseCatalog, kind == syntax.UseUnspecified && s.config.resolutionRules.has(useSetsDatabase),
		kind == syntax.UseDatabase && s.config.resolutionRules.has(databaseIsCatalog):
		s.SetDefaults(name[0], model.NamePart{})
	default:
		s.SetDefaults(s.database, name[0])
	}
}

// lineCounter converts byte offsets to line numbers, in time proportional to the distance from the previous offset.
type lineCounter struct {
	text      string
	pos, line int
}

func (c *lineCounter) findLine(pos int) int {
	pos = min(pos, len(c.text))
	if pos >= c.pos {
		c.line += strings.Count(c.text[c.pos:pos], "\n")
	} else {
		c.line -= strings.Count(c.text[pos:c.pos], "\n")
	}
	c.pos = pos
	return c.line
}
