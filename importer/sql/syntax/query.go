package syntax

// queryParser parses query expressions: WITH, set operations, VALUES, pipe operators and trailing clauses.
type queryParser struct{ *parseState }

func (p *queryParser) parseSubquery() *Query {
	p.expectKeyword("(")
	query := p.parseQuery()
	p.skipUnknownClause()
	p.expectKeyword(")")
	return query
}

func (p *queryParser) parseQuery() *Query {
	p.enterNesting()
	ctes, isRecursive := p.parseWithClause()
	var query *Query
	if p.atKeyword("INSERT", "UPDATE", "DELETE", "MERGE") || p.word == "FROM" && p.dml.atMultiInsert() {
		query = &Query{DML: p.dml.parseNestedDML()}
	} else {
		query = p.parsePipeOperators(p.parseSetOperation())
	}
	if ctes != nil {
		if query.CTEs != nil {
			query = &Query{SetOperands: []SetOperand{{Query: query}}}
		}
		query.CTEs, query.IsRecursive = ctes, isRecursive
	}
	p.leaveNesting()
	return query
}

// parseSetOperation parses queries joined by set operators, and the clauses that apply to the whole.
func (p *queryParser) parseSetOperation() *Query {
	query := p.parseQueryPrimary()
	p.parseQueryTail(query)
	var operands []SetOperand
	isSubtracted := false
	for p.atSetOperator() {
		if operands == nil {
			operands = []SetOperand{{Query: query}}
		}
		p.skipKeywords("FULL", "LEFT", "INNER", "OUTER")
		isSubtracted = p.atKeyword("EXCEPT", "MINUS") || isSubtracted && p.word == "INTERSECT" // INTERSECT has higher precedence than EXCEPT
		p.advanceToken()
		p.skipKeywords("ALL", "DISTINCT", "STRICT")
		operand := SetOperand{IsSubtracted: isSubtracted, MatchesByName: p.acceptPhrase("BY", "NAME") || p.acceptKeyword("CORRESPONDING")}
		if operand.MatchesByName && p.acceptAnyKeyword("ON", "BY") {
			p.skipTokenOrGroup()
		}
		isParenthesized := p.word == "("
		operand.Query = p.parseQueryPrimary()
		query = &Query{}
		p.parseQueryTail(query)
		if p.atSetOperator() && !isParenthesized {
			operand.Query.OrderBy = query.OrderBy
		}
		operands = append(operands, operand)
	}
	if operands != nil {
		query.SetOperands = operands
	}
	return query
}

func (p *queryParser) atSetOperator() bool {
	word := p.word
	for n := 1; n <= 2 && (word == "FULL" || word == "LEFT" || word == "INNER" || word == "OUTER"); n++ {
		word = p.peekWord(n)
	}
	return word == "UNION" || word == "INTERSECT" || word == "EXCEPT" || word == "MINUS"
}

func (p *queryParser) parseQueryPrimary() *Query {
	switch p.word {
	case "SELECT":
		return p.selects.parseSelect(nil)
	case "(":
		return p.parseSubquery()
	case "WITH":
		return p.parseQuery()
	case "VALUES", "VALUE":
		values := p.parseValues()
		if p.word != "AS" || p.stmt.Kind == InsertStatement {
			return values
		}
		source := &FromItem{Query: values}
		p.from.parseSourceSuffixes(source)
		return newSelectAll(source)
	case "DESCRIBE", "SHOW":
		p.skipUntil()
		return newSelectAll(&FromItem{Call: &TableFunctionCall{FunctionName: "VALUES"}})
	case "TABLE":
		p.advanceToken()
		return newSelectAll(&FromItem{Name: p.names.parseTableName()})
	case "FROM":
		p.advanceToken()
		return p.selects.parseSelect(p.from.parseFromList())
	case "PIVOT", "UNPIVOT", "PIVOT_WIDER":
		return p.tableOperators.parsePivotStatement()
	}
	if p.token.kind != TemplateToken {
		p.failExpecting("a query")
	}
	return newSelectAll(&FromItem{Name: p.names.parseTableName()})
}

func newSelectAll(from ...*FromItem) *Query {
	return &Query{Select: &Select{Items: []SelectItem{{Wildcard: &Wildcard{}}}, From: from}}
}

func (p *queryParser) parseValues() *Query {
	query := &Query{ValuesColumns: []Expr{}}
	for p.advanceToken(); ; {
		p.acceptKeyword("ROW")
		isParenthesized := p.word == "("
		row := p.parseRow()
		for i, value := range row {
			if i == len(query.ValuesColumns) {
				query.ValuesColumns = append(query.ValuesColumns, nil)
			}
			query.ValuesColumns[i] = append(query.ValuesColumns[i], value...)
		}
		if p.word != "," || isIdent(p.peekKind(1)) && p.peekWord(1) != "ROW" && isParenthesized {
			return query
		}
		p.advanceToken()
		if p.atGroupEnd() {
			return query
		}
	}
}

// parseRow parses (a, b, …), or a single value.
func (p *queryParser) parseRow() []Expr {
	if p.word != "(" || p.isSubqueryAt(p.index) {
		return []Expr{p.exprs.parseExpr()}
	}
	var row []Expr
	for p.advanceToken(); !p.atGroupEnd(); p.acceptKeyword(",") {
		row = append(row, p.exprs.parseExpr())
		p.names.parseAlias()
	}
	p.expectKeyword(")")
	return row
}

// parseQueryTail parses ORDER BY, LIMIT and the other clauses that end a query.
func (p *queryParser) parseQueryTail(query *Query) {
	termStart := p.terms.size()
	for p.token.kind == WordToken && p.acceptTailClause() {
		continue
	}
	if keys := p.terms.popExpr(termStart); keys != nil {
		query.OrderBy = append(query.OrderBy, keys...)
	}
}

func (p *queryParser) acceptTailClause() bool {
	next := p.peekWord(1)
	switch {
	case p.atKeyword("ORDER", "SORT", "CLUSTER", "DISTRIBUTE") && (next == "BY" || next == "SIBLINGS"):
		p.advanceToken()
		p.skipKeywords("SIBLINGS", "BY")
		p.calls.parseKeyList(true)
	case p.acceptPhrase("WITH", "FILL"), p.acceptKeyword("INTERPOLATE"):
		p.skipUntil("LIMIT", "SETTINGS", "UNION")
	case p.acceptAnyKeyword("LIMIT", "OFFSET"):
		p.parseLimit()
	case p.word == "FETCH" && (next == "FIRST" || next == "NEXT" || p.peekKind(1) == NumberToken) && p.peekWord(2) != "FROM":
		p.skipUntil("ROW", "ROWS")
		p.skipKeywords("ROW", "ROWS", "ONLY")
		p.acceptPhrase("WITH", "TIES")
	case p.word == "FOR" && isOneOf(next, "UPDATE SHARE NO KEY READ XML JSON BROWSE"), p.acceptPhrase("LOCK", "IN"):
		for p.seekToken(p.index + 2); !p.atGroupEnd() && !p.atNextStatement() && !p.atKeyword("LIMIT", "UNION", "LOOP", "INTO"); {
			p.skipTokenOrGroup()
		}
	case p.word == "OPTION" && next == "(":
		p.seekToken(p.findIndexAfter(p.index + 1))
	case p.word == "SETTINGS":
		p.skipUntil("UNION", "FORMAT")
	case p.word == "FORMAT" && p.peekKind(1) == WordToken:
		p.seekToken(p.index + 2)
	case p.word == "INTO" && p.selects.currentSelect == nil:
		p.selects.parseInto()
	default:
		return false
	}
	return true
}

func (p *queryParser) parseLimit() {
	termStart := p.terms.size()
	for hasMore := !p.acceptKeyword("ALL"); hasMore; hasMore = p.acceptKeyword(",") {
		if p.token.kind == NumberToken && p.peekWord(1) == "%" {
			p.seekToken(p.index + 2)
		} else {
			p.exprs.parseExprTerms()
		}
	}
	remainingTerms := p.terms.entries[:termStart] // a name here is a variable, not a column
	for _, term := range p.terms.entries[termStart:] {
		if term.Query != nil {
			remainingTerms = append(remainingTerms, term)
		}
	}
	p.terms.entries = remainingTerms
	p.skipKeywords("ROW", "ROWS", "PERCENT")
	p.acceptPhrase("WITH", "TIES")
	if p.acceptKeyword("BY") {
		p.calls.parseKeyList(false)
	}
}
