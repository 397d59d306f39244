package syntax

func (p *queryParser) parseWithClause() (ctes []CTE, isRecursive bool) {
	if !p.acceptKeyword("WITH") {
		return nil, false
	}
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") && p.word != "SELECT" {
		if p.word == "RECURSIVE" && p.peekWord(1) != "AS" {
			isRecursive = true
			p.advanceToken()
		}
		if p.word == "FUNCTION" && p.peekWord(1) != "AS" && p.peekWord(2) == "(" { // Trino's inline functions cannot read tables
			p.skipUntil("RETURN")
			p.advanceToken()
			p.exprs.parseExpr()
			continue
		}
		if p.word == "XMLNAMESPACES" {
			p.seekToken(p.findIndexAfter(p.index + 1))
			continue
		}
		ctes = append(ctes, p.parseCTE())
	}
	return ctes, isRecursive
}

func (p *queryParser) parseCTE() CTE {
	var cte CTE
	bodyIndex := p.index + 1
	if p.wordAt(bodyIndex) == "(" {
		bodyIndex = p.findIndexAfter(bodyIndex)
	}
	if p.grammar.Has(InlineAliases|DialectUnknown) && (!p.atIdent() ||
		p.wordAt(bodyIndex) != "AS" && !p.isSubqueryAt(p.index+1) && p.wordAt(bodyIndex) != "USING" ||
		p.wordAt(bodyIndex) == "AS" && isIdent(p.tokenAt(bodyIndex+1).kind) && !isOneOf(p.wordAt(bodyIndex+1), "NOT MATERIALIZED")) {
		termStart := p.terms.size()
		p.calls.parseArgument()
		cte.Value = p.terms.popExpr(termStart)
		p.expectKeyword("AS")
		cte.Name = p.names.parseIdent()
		return cte
	}
	cte.Name = p.names.parseIdent()
	if p.word == "(" && !p.isSubqueryAt(p.index) {
		cte.Columns = p.names.parseIdentList()
	}
	if p.acceptPhrase("USING", "KEY") {
		p.skipTokenOrGroup()
	}
	p.skipKeywords("AS", "NOT", "MATERIALIZED")
	cte.Query = p.parseSubquery()
	for p.atKeyword("SEARCH", "CYCLE") {
		p.skipUntil("SET")
		p.advanceToken()
		cte.GeneratedColumns = append(cte.GeneratedColumns, p.names.parseIdent())
		if p.atKeyword("TO", "USING") {
			p.skipUntil("USING")
			p.advanceToken()
			cte.GeneratedColumns = append(cte.GeneratedColumns, p.names.parseIdent())
		}
	}
	return cte
}
