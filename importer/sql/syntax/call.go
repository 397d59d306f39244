package syntax

import (
	"strconv"
	"strings"
)

// callParser parses function calls: argument lists, record constructors, lambdas and window clauses.
type callParser struct {
	*parseState
	inlineColumns []Ident // defined by the COLUMNS clause of the last table function
}

// parseCall parses a function's arguments and the clauses that may follow them.
func (p *callParser) parseCall(function, originalName string) exprSummary {
	result, termStart := exprSummary{functionName: originalName}, p.terms.size()
	switch function {
	case "CAST", "TRY_CAST", "SAFE_CAST":
		result.name = p.parseArguments(function).name
		p.parseCallSuffixes()
		return result
	case "WINDOW", "SESSION_WINDOW":
		p.parseArguments(function)
		result.name = p.addTimeWindowColumn(originalName, termStart)
	case "POSITION":
		wasInPositionCall := p.exprs.inPositionCall
		p.exprs.inPositionCall = true
		p.parseArguments(function)
		p.exprs.inPositionCall = wasInPositionCall
	case "COUNT", "COUNT_BIG":
		if !p.acceptPhrase("(", "*", ")") {
			p.parseArguments(function)
		}
	case "VALUES", "VALUE": // MySQL's name for the row that was to be inserted
		p.parseArguments(function)
		if p.inUpsert && p.terms.size() == termStart+1 && len(p.terms.entries[termStart].Path) == 1 {
			p.terms.entries[termStart].Path = []Ident{NewIdent("excluded"), p.terms.entries[termStart].Path[0]}
		}
	case "IDENTIFIER", "COLUMNS":
		p.terms.pushTerm(Term{Kind: UnknownTerm, Path: []Ident{NewIdent(originalName + "(…)")}})
		p.skipTokenOrGroup()
		if p.word == "(" {
			p.parseArguments("")
		}
	default:
		if p.grammar.Has(InlineAliases) && strings.HasPrefix(function, "DICTGET") {
			p.parseDictionaryLookup()
		}
		if p.parseArguments(function).isColumn && p.terms.countTermsSince(termStart) == 1 && takesRowArgument(function) {
			p.terms.entries[termStart].IsRowArgument = true
		}
	}
	if p.word == "(" && p.isAdjacent(0) && p.grammar.Has(InlineAliases|DialectUnknown) { // quantile(0.5)(x)
		p.parseArguments("")
	}
	p.parseCallSuffixes()
	if !preservesFields(function) {
		p.terms.markOpaque(termStart)
	}
	return result
}

// parseDictionaryLookup pushes a subquery on the dictionary for ClickHouse's dictGet('db.d', 'attribute', key). It
// leaves the cursor unchanged.
func (p *callParser) parseDictionaryLookup() {
	if p.peekKind(1) != StringToken || p.peekWord(2) != "," || p.peekKind(3) != StringToken {
		return
	}
	defer p.seekToken(p.index)
	p.advanceToken()
	if name, ok := parseNameString(p.readStringValue(), p.grammar); ok {
		p.seekToken(p.index + 2)
		p.terms.pushTerm(Term{Kind: SubqueryTerm, Query: newSelectColumns(&WriteTarget{Name: name, Columns: []Ident{p.names.parseIdent()}})})
	}
}

func (p *callParser) parseCallSuffixes() {
	for {
		switch {
		case p.acceptPhrase("WITHIN", "GROUP"):
			p.parseBracketedList(")")
		case p.atKeyword("FILTER", "KEEP") && p.peekWord(1) == "(":
			p.advanceToken()
			p.parseBracketedList(")")
		case p.atKeyword("IGNORE", "RESPECT") && p.peekWord(1) == "NULLS",
			p.word == "FROM" && (p.peekWord(1) == "FIRST" || p.peekWord(1) == "LAST") && isOneOf(p.peekWord(2), "OVER IGNORE RESPECT"):
			p.seekToken(p.index + 2)
		case p.word == "OVER" && (p.peekWord(1) == "(" || isIdent(p.peekKind(1)) && !isReserved(p.peekWord(1))):
			p.advanceToken()
			p.parseWindow()
		default:
			return
		}
	}
}

// parseWindow parses a window's name or definition.
func (p *callParser) parseWindow() {
	if p.word != "(" {
		p.terms.pushTerm(Term{Kind: WindowTerm, Path: p.names.parsePath()})
		return
	}
	p.advanceToken()
	if p.atIdent() && p.peekWord(1) != "BY" && !p.atKeyword("ROWS", "RANGE", "GROUPS") && p.token.kind != TemplateToken {
		p.terms.pushTerm(Term{Kind: WindowTerm, Path: p.names.parsePath()})
	}
	for p.peekWord(1) == "BY" || p.token.kind == TemplateToken {
		if p.token.kind != TemplateToken {
			p.seekToken(p.index + 2)
		}
		p.parseKeyList(false)
	}
	p.skipUntil() // the window frame
	p.expectKeyword(")")
}

// parseKeyList parses the list after BY. If allowsOrdinals is set, a bare number refers to an output column.
func (p *callParser) parseKeyList(allowsOrdinals bool) {
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") && !p.atGroupEnd() && (p.token.kind != WordToken || !p.atListEnd()) {
		switch {
		case p.word == "ALL" && p.peekWord(1) != "(" && p.peekWord(1) != ".", p.word == "*":
			p.advanceToken()
		case p.acceptPhrase("GROUPING", "SETS"):
			p.parseBracketedList(")")
		case allowsOrdinals && p.token.kind == NumberToken && !isOperatorSymbol(p.peekWord(1)):
			if n, err := strconv.ParseInt(p.tokenText(), 10, 32); err == nil {
				p.terms.pushTerm(Term{Kind: OrdinalTerm, Ordinal: int32(n)})
			}
			p.advanceToken()
		default:
			p.exprs.parseExprTerms()
		}
		if p.word == "AS" && p.grammar.Has(InlineAliases) {
			p.seekToken(p.index + 2)
		}
		p.skipSortOrder()
	}
}

func (p *callParser) skipSortOrder() {
	p.acceptAnyKeyword("ASC", "DESC")
	if p.word == "USING" && (p.peekKind(1) == SymbolToken && p.peekWord(1) != "(" || p.peekWord(1) == "OPERATOR") {
		p.advanceToken()
		p.exprs.acceptOperator()
	}
	if p.acceptKeyword("NULLS") {
		p.advanceToken()
	}
}

// addTimeWindowColumn records the column that Spark's GROUP BY window(ts, …) defines, and returns its name, which is
// functionName in lower case.
func (p *callParser) addTimeWindowColumn(functionName string, termStart int) Ident {
	name := NewIdent(strings.ToLower(functionName))
	if p.selects.currentSelect != nil {
		p.selects.currentSelect.ImplicitColumns = append(p.selects.currentSelect.ImplicitColumns, SelectItem{Name: name, Expr: p.terms.copyExpr(termStart)})
	}
	return name
}
