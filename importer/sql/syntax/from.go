package syntax

import "riffle/importer/sql/buffers"

// fromParser parses FROM clauses: tables, table functions and joins.
type fromParser struct {
	*parseState
	fromItemArena buffers.Arena[FromItem]
}

// parseFromList parses a list of sources and their joins, flattened from left to right.
func (p *fromParser) parseFromList() []*FromItem {
	p.enterNesting()
	sources := []*FromItem{p.parseFromItem()}
	for {
		switch keywordCount := p.countJoinKeywords(); {
		case p.word == ",":
			p.advanceToken()
			if !p.atListEnd() {
				sources = append(sources, p.parseFromItem())
			}
		case p.word == "LATERAL" && p.peekWord(1) == "VIEW":
			sources = append(sources, p.parseLateralView())
		case keywordCount > 1 && p.peekWord(keywordCount-2) == "ARRAY":
			p.seekToken(p.index + keywordCount)
			sources = append(sources, p.parseArrayJoin()...)
		case keywordCount > 0:
			sources = append(sources, p.parseJoin(keywordCount))
		case p.tableOperators.atTableOperator(): // it applies to everything joined so far
			group := &FromItem{NestedJoin: sources}
			p.parseSourceSuffixes(group)
			sources = []*FromItem{group}
		case len(sources) == 1 || !p.acceptJoinCondition(sources[len(sources)-1]): // a JOIN b JOIN c ON … ON …
			p.leaveNesting()
			return sources
		}
	}
}

func (p *fromParser) parseJoin(keywordCount int) *FromItem {
	kind, isNatural := InnerJoin, false
	for range keywordCount {
		switch {
		case p.word == "NATURAL":
			isNatural = true
		case p.atKeyword("SEMI", "ANTI") && !p.grammar.Has(InlineAliases): // ClickHouse keeps the columns of both sides
			kind = SemiJoin
		case p.word == "LEFT" && kind == InnerJoin:
			kind = LeftJoin
		case p.word == "RIGHT":
			kind = RightJoin
		}
		p.advanceToken()
	}
	source := p.parseFromItem()
	source.Join, source.IsNatural = kind, isNatural
	for p.acceptJoinCondition(source) {
		continue
	}
	return source
}

func (p *fromParser) acceptJoinCondition(source *FromItem) bool {
	switch next := p.peekWord(1); {
	case p.word == "ON" && next != "CONFLICT" && next != "DUPLICATE", p.word == "MATCH_CONDITION":
		p.advanceToken()
		termStart := p.terms.size()
		p.exprs.parseExprTerms()
		source.On = p.terms.popOntoExpr(source.On, termStart)
	case p.word == "USING" && next != "SAMPLE" && source.On == nil || p.word == "USING" && next == "(":
		p.advanceToken()
		source.Using = append(source.Using, p.names.parseIdentOrList()...)
		for p.grammar.Has(InlineAliases) && p.wordAt(p.index-1) != ")" && p.acceptKeyword(",") {
			source.Using = append(source.Using, p.names.parseIdent())
		}
	default:
		return false
	}
	return true
}

// parseLateralView parses Hive's LATERAL VIEW explode(a) x AS b, c.
func (p *fromParser) parseLateralView() *FromItem {
	p.seekToken(p.index + 2)
	p.acceptKeyword("OUTER")
	source := &FromItem{IsLateralView: true}
	p.parseTableFunction(source, p.names.parseQualifiedName())
	if p.word != "AS" {
		source.Alias = p.names.parseAlias()
	}
	if p.acceptKeyword("AS") || p.token.kind == WordToken && !p.atClauseKeyword() {
		for hasMore := true; hasMore; hasMore = p.peekWord(2) != "." && (p.peekKind(2) != WordToken || p.isClauseKeywordAt(p.index+2)) && p.acceptKeyword(",") {
			source.Columns = append(source.Columns, p.names.parseIdentOrList()...)
		}
	}
	return source
}

// parseArrayJoin parses the list after ClickHouse's ARRAY JOIN.
func (p *fromParser) parseArrayJoin() (sources []*FromItem) {
	for _, item := range p.selects.parseSelectList() {
		call := &TableFunctionCall{FunctionName: "UNNEST", Args: []Expr{item.Expr}, IsArrayJoin: true}
		sources = append(sources, &FromItem{Call: call, Alias: item.Name, Columns: []Ident{item.Name}})
	}
	return sources
}
