package syntax

// parsePipeOperators rewrites each |> operator as a query over the preceding one.
func (p *queryParser) parsePipeOperators(query *Query) *Query {
	depth := p.depth
	for p.acceptKeyword("|>") {
		p.enterNesting()
		query = p.parsePipeOperator(query)
	}
	p.depth = depth
	return query
}

func (p *queryParser) parsePipeOperator(input *Query) *Query {
	query := input
	if !isPlainSelectAll(input) { // a plain SELECT * is extended directly, so that its table aliases stay in scope
		query = newSelectAll(&FromItem{Query: input, IsPipeInput: input.Select != nil && len(input.Select.Items) > 0 && input.Select.Items[0].Wildcard != nil})
	}
	selectNode := query.Select
	wildcard := selectNode.Items[0].Wildcard
	switch keywordCount := p.countJoinKeywords(); {
	case keywordCount > 0:
		selectNode.From = append(selectNode.From, p.from.parseJoin(keywordCount))
	case p.acceptKeyword("SELECT"):
		p.selects.parseSelectModifiers()
		selectNode.Items = p.selects.parseSelectList()
	case p.acceptKeyword("EXTEND"):
		selectNode.Items = append(selectNode.Items, p.selects.parseSelectList()...)
	case p.acceptKeyword("SET"):
		for _, assignment := range p.dml.parseAssignments() {
			wildcard.Replacements = append(wildcard.Replacements, SelectItem{Name: assignment.Column[0], Expr: assignment.Value})
		}
	case p.acceptKeyword("DROP"):
		for _, item := range p.selects.parseSelectList() {
			wildcard.ExcludedColumns = append(wildcard.ExcludedColumns, item.Name)
		}
	case p.acceptKeyword("RENAME"):
		for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
			wildcard.Renames = append(wildcard.Renames, [2]Ident{p.names.parseIdent(), p.names.parseAlias()})
		}
	case p.acceptKeyword("AS"):
		return newSelectAll(&FromItem{Query: query, Alias: p.names.parseIdent()})
	case p.acceptKeyword("AGGREGATE"):
		p.parsePipeAggregate(selectNode)
	case p.atSetOperator():
		isSubtracted := p.word == "EXCEPT"
		p.skipUntil("(")
		union := &Query{SetOperands: []SetOperand{{Query: query}}}
		for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
			union.SetOperands = append(union.SetOperands, SetOperand{Query: p.parseSubquery(), IsSubtracted: isSubtracted})
		}
		return union
	case p.tableOperators.atTableOperator(), p.word == "TABLESAMPLE":
		source := &FromItem{Query: query}
		p.from.parseSourceSuffixes(source)
		return newSelectAll(source)
	case p.acceptKeyword("DISTINCT"), p.selects.acceptSelectClause(selectNode):
	default:
		p.parseQueryTail(query)
	}
	return query
}

func isPlainSelectAll(query *Query) bool {
	selectNode := query.Select
	if selectNode == nil || query.CTEs != nil || len(selectNode.Items) != 1 || selectNode.Items[0].Wildcard == nil {
		return false
	}
	wildcard := selectNode.Items[0].Wildcard
	return wildcard.Qualifier == nil && wildcard.ExcludedColumns == nil && wildcard.Replacements == nil && wildcard.Renames == nil
}

func (p *queryParser) parsePipeAggregate(selectNode *Select) {
	var measures []SelectItem
	if p.word != "GROUP" {
		measures = p.parseSortableItems()
	}
	selectNode.Items = nil
	if p.acceptKeyword("GROUP") {
		p.skipKeywords("AND", "ORDER", "BY")
		selectNode.Items = p.parseSortableItems()
	}
	for _, key := range selectNode.Items {
		selectNode.Where = append(selectNode.Where, key.Expr...)
	}
	selectNode.Items = append(selectNode.Items, measures...)
}

func (p *queryParser) parseSortableItems() (items []SelectItem) {
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		termStart := p.terms.size()
		item := SelectItem{Name: p.exprs.parseExprTerms().name}
		item.Expr = p.terms.popExpr(termStart)
		if !p.atKeyword("ASC", "DESC", "GROUP") {
			if alias := p.names.parseAlias(); alias.Key != 0 {
				item.Name, item.HasAlias = alias, true
			}
		}
		p.calls.skipSortOrder()
		items = append(items, item)
	}
	return items
}
