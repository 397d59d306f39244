package syntax

import "slices"

func (p *dmlParser) parseInsert() {
	p.stmt.Kind = InsertStatement
	p.skipDMLModifiers()
	target := &WriteTarget{IsOverwrite: p.acceptKeyword("OVERWRITE")}
	if p.atKeyword("ALL", "FIRST") && (p.peekWord(1) == "INTO" || p.peekWord(1) == "WHEN") {
		p.parseInsertAll(target.IsOverwrite)
		return
	}
	p.parseInsertTarget(target)
	p.stmt.Targets = append(p.stmt.Targets, target)
	p.parseReturning()
	switch {
	case p.acceptPhrase("DEFAULT", "VALUES"):
	case p.word == "FORMAT", p.word == "VALUES" && p.peekKind(1) == endToken: // ClickHouse clients send the rows separately
		p.seekToken(len(p.tokens))
	case p.acceptKeyword("SET"):
		target.Actions = []WriteAction{{Assignments: p.parseAssignments(), IsInsert: true}}
	case p.atKeyword("EXEC", "EXECUTE"):
		p.addDiagnostic("the rows come from a procedure or from dynamic SQL")
		target.Query = newSelectAll(&FromItem{Name: newDynamicName("EXECUTE", p.tokenPos())})
		p.skipStatement()
	default:
		target.Query = p.queries.parseQuery()
	}
	p.parseUpsertClauses(target)
}

func (p *dmlParser) parseInsertTarget(target *WriteTarget) {
	p.acceptKeyword("INTO")
	if p.word == "TABLE" && p.peekKind(1) != SymbolToken {
		p.advanceToken()
	}
	if p.acceptPhrase("LOCAL", "DIRECTORY") ||
		p.word == "DIRECTORY" && (p.peekKind(1) == StringToken || p.peekWord(1) == "USING") && p.acceptKeyword("DIRECTORY") {
		target.Name, target.MatchesByName = newDynamicName("the directory", p.tokenPos()), true
		if p.token.kind == StringToken {
			target.Name = p.names.parseTableName()
		}
		p.skipUntil("SELECT", "WITH", "FROM", "VALUES")
		return
	}
	if p.word == "FUNCTION" && p.peekWord(2) == "(" && p.acceptKeyword("FUNCTION") || p.atKeyword("OPENQUERY", "OPENROWSET") {
		target.Name = newDynamicName(p.word+"(…)", p.tokenPos())
		p.seekToken(p.findIndexAfter(p.index + 1))
	} else {
		target.Name = p.names.parseTargetName()
	}
	for p.acceptInsertOption(target) {
		continue
	}
}

func (p *dmlParser) acceptInsertOption(target *WriteTarget) bool {
	switch {
	case p.word == "(" && !p.isSubqueryAt(p.index):
		target.Columns = p.names.parseIdentList()
	case p.word == "WITH" && p.peekWord(1) == "(":
		p.seekToken(p.findIndexAfter(p.index + 1))
	case p.word == "AS" && p.peekWord(1) != "SELECT" && p.peekWord(1) != "(":
		target.Alias = p.names.parseAlias()
	case p.acceptPhrase("PARTITION", "BY"):
		p.exprs.parseExpr()
	case p.acceptKeyword("PARTITION"):
		p.parsePartitionSpec(target)
	case p.acceptPhrase("BY", "NAME"):
		target.MatchesByName = true
	case p.acceptPhrase("REPLACE", "WHERE"):
		p.exprs.parseExpr()
	case p.acceptPhrase("REPLACE", "USING"):
		p.skipTokenOrGroup()
	case p.word == "SETTINGS":
		p.skipUntil("SELECT", "WITH", "VALUES", "FORMAT")
	case p.word == "OVERRIDING":
		p.seekToken(p.index + 3)
	default:
		return p.acceptPhrase("BY", "POSITION") || p.acceptPhrase("IF", "NOT", "EXISTS") || p.acceptPhrase("IF", "EXISTS") || p.acceptKeyword("AS")
	}
	return true
}

func (p *dmlParser) parsePartitionSpec(target *WriteTarget) {
	for p.expectKeyword("("); !p.atGroupEnd(); p.acceptKeyword(",") {
		name := p.names.parseIdent()
		if p.word == "=" {
			target.StaticPartitions = append(target.StaticPartitions, name)
		} else if !p.grammar.Has(PartitionNames) {
			target.DynamicPartitions = append(target.DynamicPartitions, name)
		}
		p.skipUntil(",")
	}
	p.expectKeyword(")")
}

// parseUpsertClauses parses ON CONFLICT and ON DUPLICATE KEY.
func (p *dmlParser) parseUpsertClauses(target *WriteTarget) {
	if p.word == "AS" {
		target.RowAlias = p.names.parseAlias()
		p.skipParentheses()
	}
	for p.word == "ON" && (p.peekWord(1) == "CONFLICT" || p.peekWord(1) == "DUPLICATE") {
		p.skipUntil("UPDATE", "NOTHING")
		if p.acceptKeyword("NOTHING") {
			continue
		}
		p.expectKeyword("UPDATE")
		p.acceptKeyword("SET")
		p.inUpsert = true
		action := WriteAction{Assignments: p.parseAssignments()}
		p.inUpsert = false
		if p.acceptKeyword("WHERE") {
			action.Condition = p.exprs.parseExpr()
		}
		target.Actions = append(target.Actions, action)
	}
}

// parseInsertAll parses Snowflake's INSERT ALL WHEN … THEN INTO a INTO b SELECT ….
func (p *dmlParser) parseInsertAll(isOverwrite bool) {
	var condition, allConditions Expr
	isInsertFirst := p.word == "FIRST"
	for p.advanceToken(); p.atKeyword("WHEN", "ELSE", "INTO"); {
		switch {
		case p.acceptKeyword("WHEN"):
			condition = p.exprs.parseExpr()
			allConditions = append(allConditions, condition...)
			if isInsertFirst {
				condition = allConditions
			}
			p.expectKeyword("THEN")
		case p.acceptKeyword("ELSE"):
			condition = allConditions
		}
		target := &WriteTarget{Condition: condition, IsOverwrite: isOverwrite}
		p.parseInsertTarget(target)
		if p.acceptKeyword("VALUES") {
			target.Values = p.queries.parseRow()
		}
		p.stmt.Targets = append(p.stmt.Targets, target)
	}
	p.stmt.Query = p.queries.parseQuery()
}

// parseMultiInsert parses Hive's FROM a INSERT … INSERT ….
func (p *dmlParser) parseMultiInsert() {
	p.advanceToken()
	from := slices.Clip(p.from.parseFromList())
	p.stmt.Kind = InsertStatement
	for p.acceptKeyword("INSERT") {
		target := &WriteTarget{IsOverwrite: p.acceptKeyword("OVERWRITE")}
		p.parseInsertTarget(target)
		target.Query = p.selects.parseSelect(from)
		p.queries.parseQueryTail(target.Query)
		p.stmt.Targets = append(p.stmt.Targets, target)
	}
}

func (p *dmlParser) atMultiInsert() bool {
	defer p.seekToken(p.index)
	p.skipUntil("INSERT")
	return p.word == "INSERT"
}
