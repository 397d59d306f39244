package syntax

// proceduralParser parses routines, control flow, variables and dynamic SQL. Its state lasts across statements.
type proceduralParser struct {
	*parseState
	routine          Name // the routine whose body is being parsed
	blockDepth       int  // the number of open BEGIN blocks
	inDeclareSection bool // between DECLARE and BEGIN
	variables        map[NameKey]VariableState
	embeddedParser   *Parser // parses the SQL in a string literal, before this parser continues
	embeddingDepth   int     // the number of string literals that enclose this parser's text
}

func (p *proceduralParser) inProceduralCode() bool { return p.blockDepth > 0 || p.routine.Parts != nil }

// skipBlockKeyword skips a keyword or label that only delimits a block, and reports whether there was one. The
// statements inside blocks are parsed in order, as if every branch ran once.
func (p *proceduralParser) skipBlockKeyword() bool {
	switch next := p.peekWord(1); {
	case p.word == "BEGIN" && !p.atTransaction():
		p.blockDepth++
		p.inDeclareSection = false
		p.advanceToken()
		p.skipKeywords("TRY", "CATCH", "NOT", "ATOMIC")
		if p.word == "WITH" && p.peekWord(1) == "(" {
			p.seekToken(p.findIndexAfter(p.index + 1))
		}
	case p.word == "END":
		p.parseBlockEnd()
	case p.atKeyword("ELSE", "LOOP", "REPEAT", "EXCEPTION") && !p.inDeclareSection:
		p.advanceToken()
	case p.token.kind == WordToken && next == ":" && (isOneOf(p.peekWord(2), "BEGIN LOOP WHILE REPEAT FOR") || p.grammar.Has(BatchStatements)):
		p.seekToken(p.index + 2)
	case p.word == "<" && next == "<":
		p.seekToken(p.index + 5)
	default:
		return false
	}
	return true
}

func (p *proceduralParser) atTransaction() bool {
	return p.peekKind(1) == endToken ||
		isOneOf(p.peekWord(1), "TRANSACTION TRAN WORK ISOLATION READ DEFERRED IMMEDIATE EXCLUSIVE DISTRIBUTED NAME")
}

func (p *proceduralParser) parseBlockEnd() {
	p.advanceToken()
	if !p.atKeyword("IF", "LOOP", "WHILE", "FOR", "REPEAT", "CASE") || p.grammar.Has(BatchStatements) {
		p.blockDepth = max(p.blockDepth-1, 0)
		if p.blockDepth == 0 && p.embeddingDepth == 0 && !p.grammar.Has(BatchStatements) && p.routine.Parts != nil {
			p.routine, p.variables = Name{}, nil
		}
	}
	p.acceptAnyKeyword("TRY", "CATCH")
	if p.peekKind(1) == endToken || p.peekKind(2) == endToken && !p.grammar.Has(BatchStatements) {
		p.seekToken(len(p.tokens))
	}
}

// acceptProceduralStatement consumes a procedural statement if one is at the cursor.
func (p *proceduralParser) acceptProceduralStatement() bool {
	switch {
	case p.acceptAnyKeyword("DECLARE", "LET"), p.inDeclareSection:
		p.parseDeclaration()
	case p.acceptAnyKeyword("IF", "ELSIF", "ELSEIF", "WHILE", "WHEN", "UNTIL", "CASE"):
		p.collectSubqueriesUntil("THEN", "DO", "LOOP", "END", "BEGIN", "INSERT", "DELETE", "MERGE", "CREATE", "DROP", "ALTER", "EXEC", "SET")
		p.acceptAnyKeyword("THEN", "DO")
		p.statements.isHeaderOnly = true
	case p.acceptAnyKeyword("FOR", "FOREACH"):
		p.parseForLoop()
	case p.atKeyword("EXECUTE", "EXEC", "CALL"):
		p.parseExecute()
	case p.acceptKeyword("DO"):
		p.parseQuotedBody(p.routine)
	case p.acceptKeyword("PREPARE"):
		p.parsePrepare()
	case p.word == "BEGIN":
		p.skipStatement()
	case p.word == "PERFORM":
		p.word = "SELECT"
		p.statements.parseQueryStatement()
	case p.acceptAnyKeyword("RETURN", "OPEN", "ASSERT"):
		p.collectSubqueriesUntil()
	case p.peekWord(1) == ":=", p.inProceduralCode() && (p.peekWord(1) == "=" || p.peekWord(1) == "."):
		p.parseVariableAssignment(p.names.parseIdent())
	case p.acceptKeyword("FETCH"):
		for !p.atGroupEnd() && p.word != "INTO" && !p.atNextStatement() {
			p.skipTokenOrGroup()
		}
		if p.acceptKeyword("INTO") {
			p.parseVariableList()
		}
	default:
		return false
	}
	return true
}

// collectSubqueriesUntil stores in Statement.Where the subqueries of a condition or a value, up to one of words or the
// end of the statement.
func (p *proceduralParser) collectSubqueriesUntil(words ...string) {
	termStart := p.terms.size()
	for p.token.kind != endToken && !p.atKeyword(words...) && (!p.atNextStatement() || p.atKeyword("SELECT", "WITH") && p.wordAt(p.index-1) == "FOR") {
		switch {
		case p.word == "(" && p.isSubqueryAt(p.index):
			p.terms.pushTerm(Term{Kind: SubqueryTerm, Query: p.queries.parseSubquery()})
		case p.atKeyword("SELECT", "WITH") && isOneOf(p.wordAt(p.index-1), "FOR IN QUERY IS RETURN"):
			p.terms.pushTerm(Term{Kind: SubqueryTerm, Query: p.queries.parseQuery()})
		case p.word == "UPDATE" && len(words) > 0 && p.peekWord(1) != "(":
			words = []string{"UPDATE"}
		case p.word == "EXECUTE" && p.inProceduralCode():
			p.markDynamic("the SQL is made at run time")
			p.advanceToken()
		case p.word == "CASE":
			p.skipUntil("END")
			p.advanceToken()
		default:
			p.advanceToken()
		}
	}
	p.stmt.Where = p.terms.popExpr(termStart)
}

func (p *proceduralParser) declareVariable(name Ident) { p.setVariable(name, VariableDeclared) }

func (p *proceduralParser) setVariable(name Ident, state VariableState) {
	if p.variables == nil {
		p.variables = map[NameKey]VariableState{}
	}
	p.variables[name.Key] = state
}

// parseVariableAssignment parses the value assigned to the variable name.
func (p *proceduralParser) parseVariableAssignment(name Ident) {
	p.collectSubqueriesUntil()
	if p.stmt.Where != nil {
		p.setVariable(name, VariableAssignedFromQuery)
	}
}

func (p *proceduralParser) parseDeclaration() {
	p.inDeclareSection = p.inDeclareSection || p.wordAt(p.index-1) == "DECLARE" && (p.embeddingDepth > 0 || p.grammar.Has(DeclareSections))
	if p.peekWord(1) == "HANDLER" {
		p.skipUntil("BEGIN")
		p.statements.isHeaderOnly = true
		return
	}
	name := Name{Pos: p.tokenPos(), Parts: []Ident{p.names.parseIdent()}}
	for p.declareVariable(name.Parts[0]); p.acceptKeyword(","); {
		p.declareVariable(p.names.parseIdent())
	}
	p.acceptKeyword("AS")
	if p.word == "TABLE" && p.peekWord(1) == "(" {
		p.advanceToken()
		p.stmt.Kind, p.stmt.IsTemporary = CreateStatement, true
		p.stmt.Targets = []*WriteTarget{{Name: name, Columns: p.names.parseIdentList()}}
		return
	}
	p.parseVariableAssignment(name.Parts[0])
}

func (p *proceduralParser) parseForLoop() {
	name := p.names.parseIdent()
	p.declareVariable(name)
	p.collectSubqueriesUntil("LOOP", "DO")
	if p.stmt.Where != nil {
		p.setVariable(name, VariableAssignedFromQuery)
	}
	p.acceptKeyword("DO")
	p.statements.isHeaderOnly = true
}

func (p *proceduralParser) parseVariableList() {
	p.acceptKeyword("STRICT")
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		p.acceptKeyword(":")
		p.setVariable(p.names.parsePath()[0], VariableAssignedFromQuery)
	}
}
