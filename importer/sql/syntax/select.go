package syntax

import (
	"strings"

	"riffle/importer/sql/buffers"
)

// selectParser parses one SELECT: its select list and its clauses up to ORDER BY.
type selectParser struct {
	*parseState
	currentSelect *Select      // the innermost SELECT being parsed
	intoTarget    *WriteTarget // the table or file of SELECT … INTO
	pendingItems  []SelectItem // a stack of the items of the unfinished select lists
	itemArena     buffers.Arena[SelectItem]
	selectArena   buffers.Arena[Select]
	queryArena    buffers.Arena[Query]
}

func (p *selectParser) reset() {
	p.itemArena.Reset()
	p.selectArena.Reset()
	p.queryArena.Reset()
	p.currentSelect, p.intoTarget, p.pendingItems = nil, nil, p.pendingItems[:0]
}

// parseSelect parses a SELECT. In the FROM-first syntax, from holds the items already parsed, and the select list is
// optional.
func (p *selectParser) parseSelect(from []*FromItem) *Query {
	selectNode := p.selectArena.New(Select{From: from})
	query := p.queryArena.New(Query{Select: selectNode})
	outerSelect, wasInUpsert := p.currentSelect, p.inUpsert
	p.currentSelect, p.inUpsert = selectNode, false
	switch {
	case p.acceptAnyKeyword("SELECT", "MAP", "REDUCE"):
		query.OrderBy = p.parseSelectModifiers()
		if p.word == "INTO" && !p.grammar.Has(BatchStatements) { // PL/pgSQL allows it here
			p.advanceToken()
			p.procedural.parseVariableList()
		}
		selectNode.Items = p.parseSelectList()
		if p.word == "USING" && p.peekKind(1) == StringToken || p.word == "ROW" {
			selectNode.Items = p.parseTransform(selectNode.Items)
		}
		for hasMore := p.acceptKeyword("EXCLUDE"); hasMore; hasMore = p.acceptKeyword(",") {
			selectNode.ExcludedColumns = append(selectNode.ExcludedColumns, p.names.parseIdentOrList()...)
		}
	default:
		selectNode.Items = []SelectItem{{Wildcard: &Wildcard{}}}
	}
	for p.acceptSelectClause(selectNode) {
		continue
	}
	p.currentSelect, p.inUpsert = outerSelect, wasInUpsert
	return query
}

// parseTransform parses the rest of Hive's TRANSFORM (a, b) USING 'script' AS c, d. Every output depends on all inputs.
func (p *selectParser) parseTransform(inputs []SelectItem) (outputs []SelectItem) {
	var inputTerms Expr
	for _, input := range inputs {
		inputTerms = append(inputTerms, input.Expr...)
	}
	p.skipUntil("USING")
	p.seekToken(p.index + 2)
	names := []Ident{NewIdent("key"), NewIdent("value")}
	if p.acceptKeyword("AS") {
		names = nil
		for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
			names = append(names, p.names.parseIdentOrList()...)
			if isTypeName(p.word) {
				p.names.skipType()
			}
		}
	}
	if p.atKeyword("ROW", "RECORDREADER") {
		p.skipUntil("FROM", "WHERE", "CLUSTER", "DISTRIBUTE", "INSERT")
	}
	for _, name := range names {
		outputs = append(outputs, SelectItem{Name: name, Expr: inputTerms, HasAlias: true})
	}
	return outputs
}

// parseSelectModifiers returns the keys of DISTINCT ON.
func (p *selectParser) parseSelectModifiers() (keys Expr) {
	for {
		switch {
		case p.acceptPhrase("DISTINCT", "ON", "("):
			termStart := p.terms.size()
			p.calls.parseKeyList(true)
			p.expectKeyword(")")
			keys = p.terms.popExpr(termStart)
		case p.atKeyword("DISTINCT", "ALL", "DISTINCTROW", "STRAIGHT_JOIN", "HIGH_PRIORITY") && p.peekWord(1) != ".",
			strings.HasPrefix(p.word, "SQL_") && isOneOf(p.word[4:], "CALC_FOUND_ROWS NO_CACHE CACHE SMALL_RESULT BIG_RESULT BUFFER_RESULT"):
			p.advanceToken()
		case p.word == "AS" && (p.peekWord(1) == "STRUCT" || p.peekWord(1) == "VALUE"):
			p.seekToken(p.index + 2)
		case !p.acceptTop():
			return keys
		}
	}
}

func (p *selectParser) acceptTop() bool {
	if p.word != "TOP" || p.peekWord(1) != "(" && p.peekKind(1) != NumberToken && p.peekKind(1) != VariableToken {
		return false
	}
	p.seekToken(p.findIndexAfter(p.index + 1))
	p.acceptKeyword("PERCENT")
	p.acceptPhrase("WITH", "TIES")
	return true
}

func (p *selectParser) acceptSelectClause(selectNode *Select) bool {
	termStart := p.terms.size()
	switch {
	case p.word == "INTO":
		p.parseInto()
	case p.word == "FROM" && selectNode.From == nil:
		p.advanceToken()
		selectNode.From = p.from.parseFromList()
	case p.word == "LATERAL" && p.peekWord(1) == "VIEW":
		selectNode.From = append(selectNode.From, p.from.parseLateralView())
	case p.acceptAnyKeyword("WHERE", "PREWHERE"):
		p.exprs.parseExprTerms()
		selectNode.Where = p.terms.popOntoExpr(selectNode.Where, termStart)
	case p.acceptPhrase("GROUP", "BY"):
		p.acceptKeyword("DISTINCT")
		p.calls.parseKeyList(true)
	case p.atKeyword("GROUPING", "CUBE", "ROLLUP"):
		p.calls.parseKeyList(true)
	case p.word == "WITH" && isOneOf(p.peekWord(1), "ROLLUP CUBE TOTALS"):
		p.seekToken(p.index + 2)
	case p.acceptAnyKeyword("HAVING", "QUALIFY"), p.acceptPhrase("START", "WITH"):
		p.exprs.parseExprTerms()
	case p.acceptPhrase("CONNECT", "BY"):
		selectNode.HasConnectBy = true
		p.acceptKeyword("NOCYCLE")
		p.calls.parseKeyList(false)
	case p.acceptKeyword("WINDOW"):
		p.parseWindowClause(selectNode)
	case p.acceptPhrase("USING", "SAMPLE"):
		p.from.skipSample()
	case p.token.kind == TemplateToken: // a template macro that expands to a clause
		p.exprs.parsePrimary()
		for p.acceptAnyKeyword("AND", "OR", ",") {
			p.exprs.parseExprTerms()
		}
	default:
		return false
	}
	selectNode.Grouping = p.terms.popOntoExpr(selectNode.Grouping, termStart)
	return true
}

func (p *selectParser) parseWindowClause(selectNode *Select) {
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
		name, termStart := p.names.parseIdent(), p.terms.size()
		p.expectKeyword("AS")
		p.calls.parseWindow()
		selectNode.Windows = append(selectNode.Windows, SelectItem{Name: name, Expr: p.terms.popExpr(termStart)})
	}
}

// parseInto parses the INTO of a SELECT, which names a new table, a file or some variables.
func (p *selectParser) parseInto() {
	p.advanceToken()
	stmt := p.stmt
	switch {
	case p.acceptAnyKeyword("OUTFILE", "DUMPFILE"):
		p.intoTarget = &WriteTarget{Name: p.names.parseTableName(), MatchesByName: true}
		p.skipUntil("FROM")
	case p.atKeyword("TEMP", "TEMPORARY", "UNLOGGED", "TABLE", "LOCAL", "GLOBAL") && isIdent(p.peekKind(1)) && p.peekWord(1) != "FROM",
		p.grammar.Has(SelectIntoTable) && p.atIdent() && p.peekWord(1) != "," && p.intoCreatesTable():
		for ; p.atKeyword("TEMP", "TEMPORARY", "UNLOGGED", "TABLE", "LOCAL", "GLOBAL") && p.peekWord(1) != "FROM" && p.peekWord(1) != "."; p.advanceToken() {
			stmt.IsTemporary = stmt.IsTemporary || strings.HasPrefix(p.word, "TEMP")
		}
		p.intoTarget = &WriteTarget{Name: p.names.parseTableName()}
	default:
		p.procedural.parseVariableList()
	}
}

// intoCreatesTable reports whether the name after INTO is a new table rather than a variable.
func (p *selectParser) intoCreatesTable() bool {
	return !p.procedural.inProceduralCode() || p.grammar.Has(BatchStatements) || strings.HasPrefix(p.word, "#") ||
		p.grammar.Has(DialectUnknown) && p.procedural.embeddingDepth == 0 && p.procedural.variables[HashName(p.tokenText())] == VariableUndeclared
}

func (p *selectParser) parseSelectList() []SelectItem {
	itemStart := len(p.pendingItems)
	if p.atListEnd() && (p.word != "FROM" || !p.grammar.Has(JSONArrows) || p.grammar.Has(DialectUnknown)) { // PostgreSQL allows SELECT FROM t
		p.failExpecting("an expression")
	}
	for hasMore := true; hasMore && !p.atListEnd(); {
		item := p.parseSelectItem()
		p.pendingItems = buffers.AppendDoubling(p.pendingItems, item)
		isMacro := item.Wildcard != nil && item.Wildcard.IsOpaque && p.tokens[p.index-1].kind == TemplateToken // its expansion may end in a comma
		hasMore = p.acceptKeyword(",") || p.token.kind == TemplateToken || isMacro && p.atIdent() && !p.atClauseKeyword()
	}
	items := p.itemArena.Copy(p.pendingItems[itemStart:])
	p.pendingItems = p.pendingItems[:itemStart]
	return items
}

func (p *selectParser) parseSelectItem() SelectItem {
	if wildcard := p.acceptWildcard(); wildcard != nil {
		return SelectItem{Wildcard: wildcard}
	}
	var item SelectItem
	if next := p.peekWord(1); next == "=" && p.atAssignedAlias() ||
		next == ":" && p.grammar.Has(PrefixAliases) && p.atIdent() {
		isVariable := p.token.kind == VariableToken
		item.Name, item.HasAlias = p.names.parseIdent(), true
		if isVariable {
			p.procedural.setVariable(item.Name, VariableAssignedFromQuery)
		}
		p.advanceToken()
	}
	start, termStart := p.index, p.terms.size()
	p.exprs.endsInWildcard = false
	summary := p.exprs.parseExprTerms()
	item.Expr, item.Text, item.FunctionName, item.IsBareColumn = p.terms.popExpr(termStart), p.sliceTextFrom(start), summary.functionName, summary.isColumn
	switch {
	case item.HasAlias:
	case p.word == "AS" && p.peekWord(1) == "(": // explode(m) AS (k, v)
		p.advanceToken()
		return p.expandAliasList(item, p.names.parseIdentList())
	case p.exprs.endsInWildcard && p.wordAt(p.index-1) == "*":
		item.Wildcard = &Wildcard{IsOpaque: true, Pos: p.tokenPos()}
		p.parseWildcardModifiers(item.Wildcard)
	default:
		item.Name = p.names.parseAlias()
		if item.Name.Key != 0 {
			item.HasAlias = true
		} else {
			item.Name = summary.name
			if p.index == start+1 && p.tokens[start].kind == TemplateToken {
				item.Wildcard = &Wildcard{IsOpaque: true, Pos: p.tokenPos()}
			}
		}
	}
	return item
}

// atAssignedAlias reports whether the current item is T-SQL's total = a + b. With DialectUnknown, an item that ends in
// an alias is a comparison instead.
func (p *selectParser) atAssignedAlias() bool {
	if p.token.kind == NumberToken || p.token.kind == SymbolToken || !p.grammar.Has(AssignedAliases|DialectUnknown) {
		return false
	}
	defer p.seekToken(p.index)
	for p.grammar.Has(DialectUnknown) && !p.atListEnd() && !p.atKeyword(",", "SELECT") {
		if p.word == "AS" {
			return false
		}
		p.skipTokenOrGroup()
	}
	last, secondLast := p.tokenAt(p.index-1), p.tokenAt(p.index-2)
	return !p.grammar.Has(DialectUnknown) || !isIdent(last.kind) || p.toKeyword(last) == "END" ||
		secondLast.kind == SymbolToken && p.toKeyword(secondLast) != ")"
}

// expandAliasList makes a copy of item for each of names. It appends all but the last to p.pendingItems, and returns
// the last.
func (p *selectParser) expandAliasList(item SelectItem, names []Ident) SelectItem {
	item.HasAlias = true
	for i, name := range names {
		item.Name = name
		if i < len(names)-1 {
			p.pendingItems = append(p.pendingItems, item)
		}
	}
	return item
}
