package syntax

// dmlParser parses INSERT, UPDATE, DELETE, MERGE and TRUNCATE.
type dmlParser struct{ *parseState }

// parseNestedDML parses an INSERT, UPDATE, DELETE or MERGE that follows a WITH clause or is the body of a CTE.
func (p *dmlParser) parseNestedDML() *Statement {
	outer, inner := p.stmt, &Statement{}
	p.stmt = inner
	p.parseDML()
	p.stmt = outer
	outer.Diagnostics = append(outer.Diagnostics, inner.Diagnostics...)
	outer.DependsOnLiteral = outer.DependsOnLiteral || inner.DependsOnLiteral
	return inner
}

func (p *dmlParser) parseDML() {
	switch p.word {
	case "UPDATE":
		p.parseUpdate()
	case "DELETE":
		p.parseDelete()
	case "MERGE":
		p.parseMerge()
	case "FROM":
		p.parseMultiInsert()
	default:
		p.parseInsert()
	}
	p.parseReturning()
	p.queries.parseQueryTail(&Query{})
}

func (p *dmlParser) skipDMLModifiers() {
	p.advanceToken()
	p.selects.acceptTop()
	if p.acceptKeyword("OR") {
		p.advanceToken()
	}
	for p.atKeyword("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE") && isIdent(p.peekKind(1)) {
		p.advanceToken()
	}
}

func (p *dmlParser) parseAssignments() (assignments []Assignment) {
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		if p.word != "(" {
			column := p.names.parsePath()
			p.skipUntil("=", ":=")
			p.advanceToken()
			value := p.exprs.parseExpr()
			if column[0].Text == "" || column[0].Text[0] != '@' {
				assignments = append(assignments, Assignment{Column: column, Value: value})
			}
			continue
		}
		columns := p.names.parseIdentList()
		p.expectKeyword("=")
		p.acceptKeyword("ROW")
		values := p.queries.parseRow()
		for i := range columns {
			if len(values) == len(columns) {
				assignments = append(assignments, Assignment{Column: columns[i : i+1], Value: values[i]})
			} else if len(values) > 0 {
				assignments = append(assignments, Assignment{Column: columns[i : i+1], Value: values[0], SubqueryOrdinal: i + 1})
			}
		}
	}
	return assignments
}

// parseUpdate leaves WriteTarget.Name empty for MySQL's UPDATE a JOIN b, where the assignments determine the targets.
func (p *dmlParser) parseUpdate() {
	stmt, target := p.stmt, &WriteTarget{}
	stmt.Kind, stmt.Targets = UpdateStatement, []*WriteTarget{target}
	p.skipDMLModifiers()
	if p.token.kind == VariableToken {
		target.Name = p.names.parseTargetName()
	} else {
		stmt.From = p.from.parseFromList()
		if len(stmt.From) == 1 && stmt.From[0].Name.Parts != nil {
			target.Name, target.Alias, stmt.From = stmt.From[0].Name, stmt.From[0].Alias, nil
		}
	}
	p.parseFromAndWhere()
	p.expectKeyword("SET")
	target.Actions = []WriteAction{{Assignments: p.parseAssignments()}}
	p.parseFromAndWhere()
}

// parseFromAndWhere parses the FROM or USING, and the WHERE, of UPDATE and DELETE.
func (p *dmlParser) parseFromAndWhere() {
	p.parseReturning()
	if p.acceptAnyKeyword("FROM", "USING") {
		p.stmt.From = append(p.stmt.From, p.from.parseFromList()...)
	}
	p.parseReturning()
	if p.acceptPhrase("WHERE", "CURRENT", "OF") {
		p.names.parseIdent()
	} else if p.acceptKeyword("WHERE") {
		p.stmt.Where = p.exprs.parseExpr()
	}
}

func (p *dmlParser) parseDelete() {
	stmt := p.stmt
	stmt.Kind = DeleteStatement
	p.skipDMLModifiers()
	p.acceptKeyword("FROM")
	p.acceptPhrase("HISTORY", "FROM")
	p.acceptAnyKeyword("ONLY", "TABLE")
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		source := &FromItem{}
		if p.peekWord(1) == "." && p.peekWord(2) == "*" {
			source.Name = Name{Parts: p.names.parsePath(), Pos: p.tokenPos()}
			p.seekToken(p.index + 2)
		} else {
			source.Name = p.names.parseTargetName()
		}
		if p.word == "(" { // OPENQUERY
			source.Name = newDynamicName(source.Name.LastPart().Text+"(…)", source.Name.Pos)
			p.skipTokenOrGroup()
		}
		p.from.parseSourceSuffixes(source)
		stmt.Targets = append(stmt.Targets, &WriteTarget{Name: source.Name, Alias: source.Alias})
	}
	if p.acceptPhrase("ON", "CLUSTER") {
		p.advanceToken()
	}
	p.parseFromAndWhere()
}

func (p *dmlParser) parseMerge() {
	p.skipDMLModifiers()
	p.acceptPhrase("WITH", "SCHEMA", "EVOLUTION")
	p.acceptKeyword("INTO")
	p.acceptKeyword("ONLY")
	stmt, into := p.stmt, &FromItem{Name: p.names.parseTargetName()}
	p.from.parseSourceSuffixes(into)
	target := &WriteTarget{Name: into.Name, Alias: into.Alias}
	stmt.Kind, stmt.Targets = MergeStatement, []*WriteTarget{target}
	p.expectKeyword("USING")
	stmt.From = p.from.parseFromList()
	p.from.acceptJoinCondition(stmt.From[0])
	if p.acceptKeyword("REMOVE") { // Redshift: REMOVE DUPLICATES
		p.advanceToken()
		target.Query = newSelectAll(stmt.From...)
	}
	for p.acceptKeyword("WHEN") {
		target.Actions = append(target.Actions, p.parseMergeAction())
	}
}

func (p *dmlParser) parseMergeAction() (action WriteAction) {
	p.skipUntil("AND", "THEN")
	if p.acceptKeyword("AND") {
		action.Condition = p.exprs.parseExpr()
	}
	p.expectKeyword("THEN")
	switch {
	case p.acceptKeyword("UPDATE"):
		p.acceptPhrase("ALL", "BY", "NAME")
		p.acceptKeyword("SET")
		action.AssignsAllColumns = p.acceptKeyword("*") || p.atGroupEnd() || p.word == "WHEN"
		if !action.AssignsAllColumns {
			action.Assignments = p.parseAssignments()
		}
	case p.acceptKeyword("INSERT"):
		p.parseMergeInsert(&action)
	case !p.acceptKeyword("DELETE") && !p.acceptPhrase("DO", "NOTHING"):
		p.failExpecting("UPDATE, INSERT or DELETE")
	}
	if action.AssignsAllColumns && p.acceptKeyword("EXCEPT") {
		action.ExcludedColumns = p.names.parseIdentList()
	}
	if p.acceptKeyword("WHERE") {
		action.Condition = append(action.Condition, p.exprs.parseExpr()...)
	}
	return action
}

func (p *dmlParser) parseMergeInsert(action *WriteAction) {
	var columns []Ident
	action.IsInsert = true
	if p.word == "(" {
		columns = p.names.parseIdentList()
	}
	if p.acceptPhrase("DEFAULT", "VALUES") {
		return
	}
	action.AssignsAllColumns = !p.acceptKeyword("VALUES")
	if action.AssignsAllColumns {
		p.skipKeywords("*", "ROW", "ALL", "BY", "NAME")
		return
	}
	values := p.queries.parseRow()
	if len(columns) != len(values) {
		action.Values = values
		return
	}
	for i, value := range values {
		action.Assignments = append(action.Assignments, Assignment{Column: columns[i : i+1], Value: value})
	}
}

func (p *dmlParser) parseReturning() {
	if !p.acceptAnyKeyword("RETURNING", "OUTPUT") && !p.acceptPhrase("THEN", "RETURN") {
		return
	}
	p.stmt.Returning = p.selects.parseSelectList()
	if !p.acceptKeyword("INTO") {
		return
	}
	if !p.grammar.Has(BatchStatements) && p.token.kind != VariableToken {
		p.procedural.parseVariableList()
		return
	}
	p.stmt.OutputTarget = (&WriteTarget{Name: p.names.parseTargetName()})
	if p.word == "(" && !p.isSubqueryAt(p.index) {
		p.stmt.OutputTarget.Columns = p.names.parseIdentList()
	}
}

func (p *dmlParser) parseTruncate() {
	p.advanceToken()
	if p.atKeyword("DATABASE", "ALL") && p.peekKind(1) != endToken {
		p.skipStatement()
		return
	}
	p.acceptKeyword("TABLE")
	p.acceptPhrase("IF", "EXISTS")
	p.stmt.Kind = TruncateStatement
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		p.acceptKeyword("ONLY")
		p.stmt.Targets = append(p.stmt.Targets, &WriteTarget{Name: p.names.parseTargetName()})
		p.acceptKeyword("*")
	}
	p.skipStatementTail()
}
