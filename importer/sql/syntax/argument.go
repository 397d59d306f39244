package syntax

import "strings"

func (p *callParser) parseBracketedList(closing string) exprSummary {
	if closing == ")" {
		return p.parseArguments("")
	}
	p.exprs.subscriptDepth++
	p.parseListElements("")
	p.exprs.subscriptDepth--
	p.expectKeyword(closing)
	return exprSummary{}
}

// parseArguments parses a parenthesized list. It returns the summary of the element if there is exactly one.
func (p *callParser) parseArguments(function string) exprSummary {
	if p.word != "(" {
		p.failExpecting("(")
	}
	result := p.parseListElements(function)
	p.expectKeyword(")")
	return result
}

// parseListElements parses from an opening bracket up to its closing bracket. Many functions put keywords between their
// arguments, so any word that follows a complete expression is treated as a keyword.
func (p *callParser) parseListElements(function string) exprSummary {
	var result exprSummary
	keywordIndex, inBraces, elementCount := p.findKeywordArgument(function), p.word == "{", 0
	naming, firstTerm := findFieldNaming(function), p.terms.size()
	if inBraces && p.peekWord(2) == ":" {
		naming = namedByKeys
	}
	p.advanceToken()
	for !p.atGroupEnd() {
		termStart, start := p.terms.size(), p.index
		switch {
		case p.acceptAnyKeyword(",", ":"):
			continue
		case p.index == keywordIndex:
			p.skipUntil(",", "FROM")
		case inBraces && (p.peekWord(1) == ":" || p.atKeyword("FN", "D", "T", "TS") && p.peekKind(1) != SymbolToken), // a key, or an ODBC escape
			p.word == "GROUPING" && p.peekWord(1) == "SETS":
			p.advanceToken()
			continue
		default:
			result = p.parseArgument()
			elementCount++
		}
		if strings.HasSuffix(function, "CAST") && !p.applyTypeFieldNames(termStart, p.index+1) {
			p.terms.markOpaque(termStart)
		}
		p.parseArgumentSuffixes(termStart, function == "CAST")
		if naming != notRecord {
			p.pushRecordField(naming, elementCount, start, termStart, result.name)
		}
	}
	if naming != notRecord {
		p.terms.pushTerm(Term{Kind: RecordTerm, OperandCount: p.terms.countTermsSince(firstTerm)})
	}
	if elementCount != 1 {
		return exprSummary{}
	}
	return result
}

// findKeywordArgument returns the token index of the argument that is a time unit or a type name in the call at the
// cursor, or -1.
func (p *callParser) findKeywordArgument(function string) int {
	rule := findKeywordArgumentRule(function)
	if rule == noKeywordArgument {
		return -1
	}
	var buffer [4]int
	starts := append(buffer[:0], p.index+1)
	for i := p.index + 1; i < int(p.token.closingIndex); i = p.findIndexAfter(i) {
		if p.wordAt(i) == "," {
			starts = append(starts, i+1)
		}
	}
	first, second := starts[0], starts[min(1, len(starts)-1)]
	isFirstBareWord := isIdent(p.tokenAt(first).kind) && p.wordAt(first+1) == "," && p.grammar.Has(LeadingTimeUnit)
	switch {
	case rule == keywordFirstRule && (function != "EXTRACT" || len(starts) == 1 || isFirstBareWord && isTimeUnit(p.wordAt(first))):
		return first
	case rule == keywordSecondRule && len(starts) > 1:
		return second
	case rule == convertRule && (p.grammar.Has(LeadingConvertType) || p.grammar.Has(DialectUnknown) && isTypeName(p.wordAt(first))):
		return first
	case rule == convertRule && len(starts) > 1:
		return second
	case rule == unitFirstOrLastRule && p.grammar.Has(TrailingTimeUnit) && (p.tokenAt(first).kind != StringToken || !p.grammar.Has(DialectUnknown)):
		for _, start := range starts[1:] {
			if isTimeUnit(p.wordAt(start)) && (start == starts[len(starts)-1] || strings.HasSuffix(function, "TRUNC")) {
				return start
			}
		}
	}
	if isFirstBareWord && (rule == unitFirstRule || rule == unitFirstOrLastRule || rule == unitFirstOfThreeRule && len(starts) == 3) &&
		(!p.grammar.Has(DialectUnknown) || isTimeUnit(p.wordAt(first)) || isTimeUnitAbbreviation(p.wordAt(first))) {
		return first
	}
	return -1
}

func (p *callParser) parseArgument() exprSummary {
	for p.atKeyword("DISTINCT", "ALL", "BOTH", "LEADING", "TRAILING") && p.peekWord(1) != "," && p.peekWord(1) != ")" && p.peekWord(1) != "." {
		p.advanceToken()
	}
	if p.atIdent() && (p.peekWord(1) == "=>" || p.peekWord(1) == ":=") {
		p.seekToken(p.index + 2)
	}
	switch {
	case p.atKeyword("SELECT", "WITH"):
		p.terms.pushTerm(Term{Kind: SubqueryTerm, Query: p.queries.parseQuery()})
	case p.word == "*":
		p.terms.pushTerm(Term{Kind: RowTerm})
		p.skipUntil(",")
	case p.atKeyword("TABLE", "MODEL") && isIdent(p.peekKind(1)) && !isReserved(p.peekWord(1)),
		p.word == "TABLE" && p.peekWord(1) == "(" && !p.isSubqueryAt(p.index+1):
		p.parseTableArgument()
	case p.atKeyword("FROM", "WHERE"), p.peekWord(1) == "BY":
	case p.word == "NAME" && isIdent(p.peekKind(1)) && p.wordAt(p.index-2) == "XMLELEMENT":
		p.seekToken(p.index + 2)
	case p.atLambda():
		p.parseLambda()
	default:
		return p.exprs.parseExprTerms()
	}
	return exprSummary{}
}

func (p *callParser) parseTableArgument() {
	isModel := p.word == "MODEL"
	p.advanceToken()
	isParenthesized := p.acceptKeyword("(")
	name := p.names.parseTableName()
	if !isModel {
		p.terms.pushTerm(Term{Kind: TableTerm, Query: newSelectAll(&FromItem{Name: name})})
	}
	if isParenthesized {
		p.skipUntil()
		p.expectKeyword(")")
	}
}

// parseArgumentSuffixes consumes what follows an argument, up to the next one.
func (p *callParser) parseArgumentSuffixes(termStart int, isCast bool) {
	for !p.atGroupEnd() && !p.atKeyword(",", ":") {
		switch {
		case p.acceptKeyword("AS"):
			if isCast {
				p.names.skipColumnDefinition()
			} else {
				p.parseInlineAlias(termStart)
			}
		case p.peekWord(1) == "BY":
			p.seekToken(p.index + 2)
			p.parseKeyList(false)
		case p.word == "FOR" && p.exprs.subscriptDepth > 0 && p.peekWord(2) == "IN":
			p.parseComprehension(termStart)
		case p.acceptPhrase("HAVING", "MAX"), p.acceptPhrase("HAVING", "MIN"),
			p.acceptAnyKeyword("FROM", "FOR", "WHERE", "PLACING", "VALUE", "PASSING", "IF", "=>"):
			return
		case p.word == "COLUMNS": // JSON_TABLE and XMLTABLE define their columns inline
			p.advanceToken()
			p.inlineColumns = p.parseInlineColumns()
		case p.word == "SELECT" || p.word == "JOIN":
			p.failExpecting(")")
		case p.token.kind == TemplateToken:
			p.exprs.parsePrimary()
		default:
			p.skipTokenOrGroup()
		}
	}
}

// parseInlineColumns returns the columns that follow COLUMNS, at any depth.
func (p *callParser) parseInlineColumns() (names []Ident) {
	p.enterNesting()
	isParenthesized := p.acceptKeyword("(")
	for ; !p.atGroupEnd(); p.acceptKeyword(",") {
		if p.word != "NESTED" {
			names = append(names, p.names.parseIdent())
		}
		p.skipUntil(",", "COLUMNS")
		if p.acceptKeyword("COLUMNS") {
			names = append(names, p.parseInlineColumns()...)
		}
	}
	if isParenthesized {
		p.expectKeyword(")")
	}
	p.leaveNesting()
	return names
}

// parseInlineAlias parses what follows AS inside an argument list. It records a ClickHouse alias for the terms from
// termStart, and skips a cast's type or a field's name.
func (p *callParser) parseInlineAlias(termStart int) {
	if p.grammar.Has(InlineAliases) && p.atIdent() && p.selects.currentSelect != nil && (p.peekWord(1) == ")" || p.peekWord(1) == ",") {
		value := p.terms.copyExpr(termStart)
		p.selects.currentSelect.InlineAliases = append(p.selects.currentSelect.InlineAliases, SelectItem{Name: p.names.parseIdent(), Expr: value, HasAlias: true})
		return
	}
	p.names.skipColumnDefinition()
}

func (p *callParser) atLambda() bool {
	if p.word == "LAMBDA" && isIdent(p.peekKind(1)) && (p.peekWord(2) == ":" || p.peekWord(2) == ",") {
		return true
	}
	arrow := p.findIndexAfter(p.index)
	if p.token.kind == WordToken && p.peekKind(1) == WordToken && p.grammar.Has(ColonPaths) { // x INT -> …
		arrow++
	}
	if p.wordAt(arrow) != "->" || !p.grammar.Has(LambdaArrows) || !p.atIdent() && p.word != "(" {
		return false
	}
	body := p.tokenAt(arrow + 1).kind
	return !p.grammar.Has(JSONArrows) || body != StringToken && body != NumberToken && p.wordAt(arrow+1) != ">"
}

func (p *callParser) parseLambda() {
	var parameters []Ident
	if p.word == "LAMBDA" && p.peekWord(1) != "->" {
		for p.advanceToken(); p.atIdent(); p.acceptKeyword(",") {
			parameters = append(parameters, p.names.parseIdent())
		}
	} else {
		parameters = p.names.parseIdentOrList()
		p.skipUntil("->")
	}
	p.advanceToken()
	p.exprs.adjustBindings(1, parameters...)
	p.exprs.parseExprTerms()
	p.exprs.adjustBindings(-1, parameters...)
}

// parseComprehension parses the FOR and IF clauses of [x + 1 FOR x IN xs IF x > 0], and removes the terms that refer to
// x.
func (p *callParser) parseComprehension(termStart int) {
	p.advanceToken()
	variable := p.names.parseIdent().Key
	p.advanceToken()
	p.exprs.parseExprTerms()
	if p.acceptKeyword("IF") {
		p.exprs.parseExprTerms()
	}
	remainingTerms := p.terms.entries[:termStart]
	for _, term := range p.terms.entries[termStart:] {
		if term.Kind < RecordFieldTerm && (term.Kind != ColumnTerm || term.Path[0].Key != variable) {
			term.EqualsNext, term.OpaqueTermCount = false, 0
			remainingTerms = append(remainingTerms, term)
		}
	}
	p.terms.entries = remainingTerms
	p.terms.markOpaque(termStart)
}
