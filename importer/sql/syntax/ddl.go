package syntax

// ddlParser parses CREATE, ALTER, DROP and RENAME.
type ddlParser struct{ *parseState }

// parseObjectKind skips the modifiers after CREATE, ALTER or DROP and returns the object type, such as TABLE, or "" if
// it is unknown. The cursor stays on that keyword.
func (p *ddlParser) parseObjectKind() string {
	for p.advanceToken(); p.token.kind != endToken && !p.atKeyword("AS", "(", "ON"); p.advanceToken() {
		switch p.word {
		case "TEMP", "TEMPORARY", "VOLATILE":
			p.stmt.IsTemporary = true
		case "MATERIALIZED":
			p.stmt.IsMaterialized = true
		case "TABLE":
			if p.peekWord(1) != "FUNCTION" {
				return p.word
			}
		case "VIEW", "STREAM", "PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "TASK", "PIPE", "EVENT", "MACRO", "SCHEMA", "DATABASE",
			"INDEX", "TYPE", "ROLE", "POLICY", "STAGE", "SEQUENCE", "EXTENSION", "PUBLICATION", "PRIVILEGES", "MODEL", "SYNONYM":
			return p.word
		case "USER":
			if p.peekWord(1) != "(" && p.wordAt(p.index-1) != "=" {
				return p.word
			}
		}
	}
	return ""
}

func (p *ddlParser) parseCreate() {
	switch kind := p.parseObjectKind(); kind {
	case "TABLE", "VIEW", "STREAM":
		p.advanceToken()
		p.stmt.IsMaterialized = p.stmt.IsMaterialized || kind == "STREAM"
		p.parseCreateTable(kind != "TABLE")
	case "PROCEDURE", "PROC", "FUNCTION", "TRIGGER", "TASK", "PIPE", "EVENT":
		p.procedural.parseCreateRoutine(kind)
	case "", "MODEL", "MACRO", "SCHEMA", "DATABASE":
		if !p.grammar.Has(BatchStatements) && p.hasLineageAhead() {
			p.addDiagnostic("what this kind of object reads is not followed")
		}
		p.skipStatementTail()
	default:
		p.skipStatementTail()
	}
}

// hasLineageAhead reports whether the rest of the statement contains SELECT, INSERT or CLONE.
func (p *ddlParser) hasLineageAhead() bool {
	defer p.seekToken(p.index)
	for p.token.kind != endToken && !p.atKeyword("SELECT", "INSERT", "CLONE") && (p.word != "CREATE" || !p.atNextStatement()) {
		p.advanceToken()
	}
	return p.atKeyword("SELECT", "INSERT", "CLONE")
}

func (p *ddlParser) parseCreateTable(isView bool) {
	stmt := p.stmt
	stmt.Kind, stmt.IsView, stmt.IfNotExists = CreateStatement, isView, p.acceptPhrase("IF", "NOT", "EXISTS")
	target := &WriteTarget{Name: p.names.parseTargetName()}
	stmt.Targets = []*WriteTarget{target}
	for p.token.kind != endToken && target.Query == nil && (p.word == "SELECT" && !p.grammar.Has(BatchStatements) || !p.atNextStatement() || isView) {
		p.parseTableClause(target)
	}
	for _, extraTarget := range stmt.Targets[1:] {
		extraTarget.Query = target.Query
	}
	if p.word == "WITH" && !p.atNextStatement() || p.atKeyword("DISTRIBUTED", "NO", "PRIMARY", "ON", "COMMENT", "EMIT") {
		p.skipStatementTail()
	}
}

// parseTableClause parses one of the clauses between a new table's name and its query.
func (p *ddlParser) parseTableClause(target *WriteTarget) {
	stmt, previousWord := p.stmt, p.wordAt(p.index-1)
	switch {
	case p.word == "AS" && !isOneOf(previousWord, "STORED DEFINED EXECUTE") && p.peekWord(1) != "OF":
		p.advanceToken()
		p.parseTableContents(target)
	case p.word == "SELECT", p.word == "(" && p.isSubqueryAt(p.index), p.word == "WITH" && p.peekWord(2) == "AS" && p.peekWord(3) == "(":
		target.Query = p.queries.parseQuery()
	case p.word == "(" && p.peekWord(1) == "LIKE":
		end := p.findIndexAfter(p.index)
		p.seekToken(p.index + 2)
		stmt.LikeTable = p.names.parseTableName()
		p.seekToken(end)
	case p.word == "(" && target.Columns == nil && !target.hasSeenClause:
		target.HasColumnTypes = p.peekWord(2) != "," && p.peekWord(2) != ")"
		target.Columns = p.names.parseColumnList(p.names.recordColumnType)
		return
	case p.acceptKeyword("LIKE"):
		stmt.LikeTable = p.names.parseTableName()
	case p.atKeyword("CLONE", "COPY") && !isOneOf(p.peekWord(1), "GRANTS TAGS"), p.word == "ON" && stmt.IsView && isOneOf(p.peekWord(1), "TABLE VIEW"):
		p.advanceToken()
		p.acceptAnyKeyword("TABLE", "VIEW", "AS")
		target.Query = newSelectAll(&FromItem{Name: p.names.parseTableName()})
		p.skipStatementTail()
	case p.acceptPhrase("ON", "CLUSTER"), p.acceptKeyword("UUID"):
		p.advanceToken()
		return
	case p.word == "TO" && stmt.IsView:
		p.advanceToken()
		stmt.Targets = append(stmt.Targets, &WriteTarget{Name: p.names.parseTableName(), MatchesByName: true})
		return
	case p.word == "PARTITIONED" && p.peekWord(2) == "(" && p.peekKind(4) == WordToken:
		p.seekToken(p.index + 2)
		target.DynamicPartitions = p.names.parseColumnList(p.names.recordColumnType)
	case p.peekKind(1) == StringToken && p.acceptKeyword("LOCATION"):
		stmt.Location = p.names.parseTableName()
	case p.word == "DISTRIBUTED" && p.peekWord(1) == "(" && (previousWord == "=" || previousWord == "ENGINE"):
		target.Query = newSelectAll(&FromItem{Name: p.parseDistributedEngine()})
		p.skipStatementTail()
	case p.acceptKeyword("INHERITS"):
		stmt.HasUnknownColumns = true
	default:
		p.skipTokenOrGroup()
	}
	target.hasSeenClause = true
}

// parseDistributedEngine parses ClickHouse's Distributed(cluster, database, table, …), and returns the underlying
// table.
func (p *ddlParser) parseDistributedEngine() Name {
	name, end := Name{Pos: p.tokenPos()}, p.findIndexAfter(p.index+1)
	defer p.seekToken(end)
	p.seekToken(p.index + 2)
	p.skipUntil(",")
	p.expectKeyword(",")
	if p.peekWord(1) == "," { // otherwise the argument is currentDatabase()
		name.Parts = append(name.Parts, p.names.parseIdent())
	}
	p.skipUntil(",")
	p.expectKeyword(",")
	name.Parts = append(name.Parts, p.names.parseIdent())
	return name
}

// parseTableContents parses what follows the AS of a new table.
func (p *ddlParser) parseTableContents(target *WriteTarget) {
	switch {
	case p.atQueryStart(), p.atKeyword("WITH", "TABLE", "PIVOT", "UNPIVOT"), p.token.kind == TemplateToken:
		target.Query = p.queries.parseQuery()
	case p.acceptPhrase("REPLICA", "OF"):
		target.Query = newSelectAll(&FromItem{Name: p.names.parseTableName()})
	case p.atIdent() && p.peekWord(1) != "(" && (p.grammar.Has(InlineAliases) || p.peekWord(1) == "ENGINE" || p.peekWord(3) == "ENGINE"):
		p.stmt.LikeTable = p.names.parseTableName()
	case !p.atKeyword("NODE", "EDGE", "FILETABLE"):
		p.addDiagnostic("the table's rows come from " + p.describeToken() + ", which is not followed")
	}
}

func (p *ddlParser) parseDrop() {
	if kind := p.parseObjectKind(); kind == "TABLE" || kind == "VIEW" || kind == "STREAM" {
		p.advanceToken()
		p.acceptPhrase("IF", "EXISTS")
		p.stmt.Kind = DropStatement
		for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
			p.stmt.Names = append(p.stmt.Names, p.names.parseTargetName())
		}
	} else {
		p.advanceToken()
		if p.acceptPhrase("IF", "EXISTS") {
			p.advanceToken()
		}
	}
	p.skipStatementTail()
}
