package syntax

func (p *ddlParser) parseAlter() {
	kind := p.parseObjectKind()
	if kind == "PROCEDURE" && p.grammar.Has(BatchStatements) || kind == "PROC" {
		p.procedural.parseCreateRoutine(kind)
		return
	}
	if kind != "TABLE" && kind != "VIEW" {
		p.skipStatementTail()
		return
	}
	p.advanceToken()
	p.acceptPhrase("IF", "EXISTS")
	p.acceptKeyword("ONLY")
	start, stmt := p.index, p.stmt
	name := p.names.parseTargetName()
	if p.acceptPhrase("ON", "CLUSTER") {
		p.advanceToken()
	}
	if kind == "VIEW" && p.atKeyword("AS", "(", "WITH") {
		p.seekToken(start)
		p.parseCreateTable(true)
		return
	}
	stmt.Kind, stmt.Names = AlterStatement, []Name{name}
	for hasMore := true; hasMore && !p.acceptTableAlteration(name); hasMore = p.acceptKeyword(",") {
		p.parseColumnAlteration()
		for p.advanceToken(); !p.atGroupEnd() && p.word != "," && !p.atNextStatement(); {
			p.skipTokenOrGroup()
		}
	}
	p.skipStatementTail()
}

// acceptTableAlteration consumes the forms of ALTER TABLE that rename the table called name or change its rows.
func (p *ddlParser) acceptTableAlteration(name Name) bool {
	stmt := p.stmt
	copyRows := func(from, to Name) {
		stmt.Kind, stmt.Targets = InsertStatement, []*WriteTarget{{Name: to, MatchesByName: true, Query: newSelectAll(&FromItem{Name: from})}}
	}
	switch next := p.peekWord(1); {
	case p.word == "RENAME" && (next == "TO" || next == "AS" || p.peekKind(2) == endToken || p.peekWord(2) == "."):
		p.skipKeywords("RENAME", "TO", "AS")
		stmt.Kind, stmt.Names = RenameStatement, []Name{name, p.names.parseTableName()}
	case p.acceptPhrase("SET", "SCHEMA"):
		stmt.Kind, stmt.Names = RenameStatement, []Name{name, {Parts: []Ident{p.names.parseIdent(), name.LastPart()}, Pos: name.Pos}}
	case p.acceptPhrase("SWAP", "WITH"):
		stmt.Kind, stmt.Names = SwapStatement, []Name{name, p.names.parseTableName()}
	case p.word == "SWITCH", p.word == "MOVE" && next == "PARTITION":
		p.skipUntil("TO")
		if p.acceptKeyword("TO") && !p.atKeyword("DISK", "VOLUME") {
			p.acceptKeyword("TABLE")
			copyRows(name, p.names.parseTableName())
		}
	case p.word == "APPEND", p.atKeyword("EXCHANGE", "ATTACH", "REPLACE") && next == "PARTITION":
		p.skipUntil("FROM", "TABLE", "FOR")
		if p.acceptAnyKeyword("FROM", "TABLE") {
			copyRows(p.names.parseTableName(), name)
		}
	case p.acceptPhrase("MODIFY", "QUERY"):
		stmt.Kind, stmt.IsView, stmt.IsMaterialized, stmt.Targets = CreateStatement, true, true, []*WriteTarget{{Name: name, Query: p.queries.parseQuery()}}
	case p.acceptPhrase("DELETE", "WHERE"):
		stmt.Kind, stmt.Targets, stmt.Where = DeleteStatement, []*WriteTarget{{Name: name}}, p.exprs.parseExpr()
	case p.acceptKeyword("UPDATE"):
		stmt.Kind, stmt.Targets = UpdateStatement, []*WriteTarget{{Name: name, Actions: []WriteAction{{Assignments: p.dml.parseAssignments()}}}}
		p.dml.parseFromAndWhere()
	default:
		return false
	}
	return true
}

// parseColumnAlteration records the addition, removal, renaming or type change of a column, and leaves the cursor
// unchanged. Any other change to the columns sets Statement.HasUnknownColumns.
func (p *ddlParser) parseColumnAlteration() {
	stmt, start := p.stmt, p.index
	defer p.seekToken(start)
	action := p.word
	p.advanceToken()
	if isOneOf(p.word, "PARTITION PRIMARY FOREIGN CONSTRAINT INDEX KEY UNIQUE CHECK") || p.peekWord(3) == "PARTITION" || p.peekWord(2) == "PARTITION" {
		return
	}
	p.skipKeywords("COLUMN", "IF", "NOT", "EXISTS")
	isSingleColumn := p.atIdent() && p.word != "COLUMNS"
	switch {
	case action == "ADD" && isSingleColumn:
		name := p.names.parseIdent()
		stmt.AddedColumns = append(stmt.AddedColumns, name)
		p.names.recordColumnType(name)
		p.skipUntil(",", "FIRST", "AFTER")
		stmt.HasUnknownColumns = stmt.HasUnknownColumns || p.atKeyword("FIRST", "AFTER") || p.word == "," && p.peekWord(1) != "ADD"
	case action == "DROP" && isSingleColumn && (p.peekWord(1) != "," || p.peekWord(2) == "DROP"):
		stmt.DroppedColumns = append(stmt.DroppedColumns, p.names.parseIdent())
	case action == "RENAME" && isSingleColumn && p.peekWord(1) == "TO":
		from := p.names.parseIdent()
		p.advanceToken()
		stmt.RenamedColumns = append(stmt.RenamedColumns, [2]Ident{from, p.names.parseIdent()})
	case action == "ADD" && p.word == "(", action == "ADD" && p.word == "COLUMNS" && p.peekWord(1) == "(":
		p.acceptKeyword("COLUMNS")
		stmt.AddedColumns = append(stmt.AddedColumns, p.names.parseColumnList(p.names.recordColumnType)...)
	case isSingleColumn && (action == "ALTER" || action == "MODIFY" && !isOneOf(p.word, "TTL SETTING ORDER SAMPLE COMMENT")):
		p.parseColumnTypeChange(p.names.parseIdent())
	case action == "CHANGE" && isSingleColumn && isIdent(p.peekKind(1)) && p.peekKind(2) == WordToken && !isOneOf(p.peekWord(1), "TYPE COMMENT SET DROP AFTER"):
		from, to := p.names.parseIdent(), p.names.parseIdent()
		stmt.RenamedColumns = append(stmt.RenamedColumns, [2]Ident{from, to})
		p.parseColumnTypeChange(to)
	case isOneOf(action, "ADD DROP RENAME CHANGE REPLACE"):
		stmt.HasUnknownColumns = true
	}
}

// parseColumnTypeChange parses what follows a column's name in ALTER, MODIFY or CHANGE.
func (p *ddlParser) parseColumnTypeChange(name Ident) {
	_ = p.acceptPhrase("SET", "DATA", "TYPE") || p.acceptPhrase("SET", "TYPE") || p.acceptKeyword("TYPE")
	p.names.recordColumnType(name)
	p.skipUntil(",", "FIRST", "AFTER")
	p.stmt.HasUnknownColumns = p.stmt.HasUnknownColumns || p.atKeyword("FIRST", "AFTER")
}

// parseRenameTables parses RENAME TABLE a TO b, c TO d, and EXCHANGE TABLES a AND b.
func (p *ddlParser) parseRenameTables() {
	kind := RenameStatement
	if p.word == "EXCHANGE" {
		kind = SwapStatement
	}
	p.advanceToken()
	if p.acceptAnyKeyword("TABLE", "TABLES", "OBJECT") {
		p.stmt.Kind = kind
		for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
			from := p.names.parseTableName()
			p.advanceToken()
			p.stmt.Names = append(p.stmt.Names, from, p.names.parseTableName())
		}
	}
	p.skipStatementTail()
}
