package syntax

import "strings"

// statementParser dispatches on a statement's first keyword, recovers from syntax errors, and parses USE and SET.
type statementParser struct {
	*parseState
	statement    Statement // reused for each top-level statement
	isHeaderOnly bool      // the next statement follows without a terminator, as after IF … THEN
}

// parseStatement parses one statement. After a syntax error it returns an InvalidStatement and moves to the next
// statement.
func (p *statementParser) parseStatement() (stmt *Statement) {
	start := p.index
	stmt = p.beginStatement()
	defer func() {
		if recovered := recover(); recovered != nil {
			diagnostic, ok := recovered.(Diagnostic)
			if !ok {
				panic(recovered)
			}
			*stmt = Statement{Kind: InvalidStatement, Pos: stmt.Pos, Routine: stmt.Routine, Diagnostics: []Diagnostic{diagnostic}}
			p.skipToNextStatement(max(p.index, start+1))
		}
		p.finishStatement(stmt, start)
	}()
	p.dispatchStatement()
	if p.index == start {
		p.failExpecting("a statement")
	}
	if !p.atNextStatement() && !p.atKeyword("END", "LOOP", "DO") && !p.isHeaderOnly {
		p.skipUnknownClause()
		if p.token.kind != endToken {
			p.failStatement("unexpected " + p.describeToken())
		}
	}
	return stmt
}

// beginStatement releases the previous statement's nodes and resets the per-statement state.
func (p *statementParser) beginStatement() *Statement {
	p.identArena.Reset()
	p.from.fromItemArena.Reset()
	p.terms.reset()
	p.exprs.reset()
	p.selects.reset()
	p.depth, p.inUpsert, p.isHeaderOnly = 0, false, false
	p.statement = Statement{Pos: p.tokenPos(), Routine: p.procedural.routine}
	p.stmt = &p.statement
	return p.stmt
}

// skipToNextStatement recovers from a syntax error by searching for the next statement from token index from.
func (p *statementParser) skipToNextStatement(from int) {
	if !p.grammar.Has(BatchStatements) {
		from = len(p.tokens)
	}
	p.seekToken(from)
	for p.token.kind != endToken && (!p.atNextStatement() || p.atKeyword("SELECT", "SET", "ELSE", "END") || !p.lexer.isLineStart(int(p.token.pos))) {
		p.skipTokenOrGroup()
	}
}

func (p *statementParser) finishStatement(stmt *Statement, start int) {
	text := p.sliceTextFrom(start)
	if start <= p.splitter.unclosedIndex && p.splitter.unclosedIndex < p.index {
		construct := "a bracket"
		if p.tokens[p.splitter.unclosedIndex].kind == UnterminatedToken {
			construct = "a quote, comment or template"
		}
		diagnostic := Diagnostic{p.toScriptOffset(int(p.tokens[p.splitter.unclosedIndex].pos)), construct + " is never closed"}
		*stmt = Statement{Kind: InvalidStatement, Pos: stmt.Pos, Routine: stmt.Routine, Diagnostics: []Diagnostic{diagnostic}}
	}
	stmt.Text, stmt.Variables = text, p.procedural.variables
	for _, diagnostic := range p.lexer.diagnostics {
		stmt.Diagnostics = append(stmt.Diagnostics, Diagnostic{p.toScriptOffset(diagnostic.Pos), diagnostic.Message})
	}
	p.lexer.diagnostics = nil
}

func (p *statementParser) dispatchStatement() {
	p.enterNesting()
	switch p.word {
	case "SELECT", "WITH", "FROM", "VALUES", "(", "TABLE", "PIVOT", "UNPIVOT", "PIVOT_WIDER":
		p.parseQueryStatement()
	case "SUMMARIZE":
		p.advanceToken()
		if p.atQueryStart() || p.word == "TABLE" {
			p.parseQueryStatement()
		} else {
			p.stmt.Kind, p.stmt.Query = QueryStatement, newSelectAll(&FromItem{Name: p.names.parseTableName()})
		}
	case "INSERT", "REPLACE", "UPSERT", "UPDATE", "DELETE", "MERGE":
		switch {
		case p.peekWord(1) == "STATISTICS" && isIdent(p.peekKind(2)) && p.peekWord(2) != "SET":
			p.skipStatement()
		case p.word == "REPLACE" && p.peekWord(1) == "TABLE":
			p.ddl.parseCreate()
		default:
			p.dml.parseDML()
		}
	case "TRUNCATE":
		p.dml.parseTruncate()
	case "CREATE":
		p.ddl.parseCreate()
	case "ALTER":
		p.ddl.parseAlter()
	case "DROP":
		p.ddl.parseDrop()
	case "RENAME", "EXCHANGE":
		p.ddl.parseRenameTables()
	case "USING": // Athena's USING EXTERNAL FUNCTION … SELECT
		p.skipUntil("SELECT", "WITH")
		p.parseQueryStatement()
	case "USE":
		p.parseUse()
	case "SET":
		p.parseSet()
	default:
		if !p.bulk.acceptBulkStatement() && !p.procedural.acceptProceduralStatement() {
			p.parseUtilityStatement()
		}
	}
}

func (p *statementParser) parseUtilityStatement() {
	switch {
	case p.token.kind == TemplateToken:
		p.procedural.markDynamic("a template writes this statement")
		p.advanceToken()
		p.isHeaderOnly = true
	case p.word == "EXPLAIN":
		p.seekToken(len(p.tokens))
	case p.word == "GO":
		p.advanceToken()
	case isUtilityKeyword(p.word):
		p.skipStatement()
	default:
		p.failExpecting("a statement")
	}
}

func (p *statementParser) parseQueryStatement() {
	stmt, query := p.stmt, p.queries.parseQuery()
	switch {
	case query.DML != nil:
		dml := *query.DML
		dml.Pos, dml.Routine, dml.Diagnostics, dml.DependsOnLiteral = stmt.Pos, stmt.Routine, stmt.Diagnostics, stmt.DependsOnLiteral
		dml.CTEs, dml.IsRecursive = query.CTEs, query.IsRecursive
		*stmt = dml
	case p.selects.intoTarget != nil:
		p.selects.intoTarget.Query = query
		stmt.Kind, stmt.Targets = CreateStatement, []*WriteTarget{p.selects.intoTarget}
		if p.selects.intoTarget.MatchesByName {
			stmt.Kind = InsertStatement
		}
	default:
		stmt.Kind, stmt.Query = QueryStatement, query
	}
}

func (p *statementParser) parseUse() {
	p.advanceToken()
	stmt := p.stmt
	switch hasName := p.peekKind(1) != endToken && p.peekWord(1) != "."; {
	case hasName && p.atKeyword("ROLE", "WAREHOUSE", "SECONDARY"):
		p.skipStatement()
		return
	case hasName && p.acceptKeyword("CATALOG"):
		stmt.UseKind = UseCatalog
	case hasName && p.acceptKeyword("DATABASE"):
		stmt.UseKind = UseDatabase
	case hasName && p.acceptAnyKeyword("SCHEMA", "NAMESPACE"):
		stmt.UseKind = UseSchema
	}
	stmt.Kind, stmt.Names = UseStatement, []Name{p.names.parseNamespace()}
}

func (p *statementParser) parseSet() {
	p.advanceToken()
	if isIdent(p.peekKind(1)) {
		p.acceptAnyKeyword("SESSION", "LOCAL", "VARIABLE", "VAR")
	}
	stmt := p.stmt
	switch {
	case p.acceptKeyword("SEARCH_PATH"):
		p.acceptAnyKeyword("TO", "=")
		p.parseSearchPath()
	case p.atKeyword("SCHEMA", "CATALOG") && p.peekWord(1) != "=" && p.peekWord(1) != "." || p.word == "SCHEMA" && p.peekKind(2) == StringToken:
		stmt.Kind, stmt.UseKind = UseStatement, UseSchema
		if p.word == "CATALOG" {
			stmt.UseKind = UseCatalog
		}
		p.advanceToken()
		p.acceptKeyword("=")
		stmt.Names = []Name{p.names.parseNamespace()}
	case p.atIdent() || p.token.kind == VariableToken:
		p.procedural.parseVariableAssignment(p.names.parseIdent())
	default:
		p.skipTokenOrGroup()
		p.procedural.collectSubqueriesUntil()
	}
}

func (p *statementParser) parseSearchPath() {
	p.stmt.Kind, p.stmt.UseKind = UseStatement, UseSearchPath
	addSchema := func(schema Ident) {
		if !isOneOf(toUpperASCII(schema.Text), "$USER $CURRENT PG_CATALOG PG_TEMP DEFAULT") && schema.Text != "" {
			p.stmt.Names = append(p.stmt.Names, Name{Parts: []Ident{schema}})
		}
	}
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		if p.token.kind != StringToken {
			addSchema(p.names.parseIdent())
			continue
		}
		for schema := range strings.SplitSeq(p.names.parseIdent().Text, ",") {
			addSchema(NewIdent(strings.Trim(schema, ` "`)))
		}
	}
}
