package syntax

import (
	"slices"
	"strconv"
	"strings"
)

func (p *expressionParser) parsePrimary() exprSummary {
	switch p.token.kind {
	case WordToken:
		return p.parseWordPrimary()
	case QuotedNameToken:
		return p.parseColumnOrCall()
	case TemplateToken:
		if p.peekWord(1) == "." || p.peekWord(1) == "(" && p.isAdjacent(1) {
			return p.parseColumnOrCall()
		}
		p.terms.pushTerm(Term{Kind: UnknownTerm, Path: p.identArena.Copy([]Ident{p.names.parseIdent()})})
	case StringToken:
		for p.advanceToken(); p.token.kind == StringToken && !p.grammar.Has(BatchStatements); {
			p.advanceToken()
		}
	case VariableToken:
		if n, err := strconv.Atoi(p.tokenText()[1:]); err == nil && p.grammar.Has(PositionalColumns) && p.tokenText()[0] == '$' {
			p.terms.pushTerm(Term{Kind: OrdinalTerm, Ordinal: int32(n), Path: p.identArena.Copy([]Ident{NewIdent(p.tokenText())})})
		}
		p.parseVariable()
	case NumberToken:
		p.advanceToken()
	default:
		return p.parseSymbolPrimary()
	}
	return exprSummary{}
}

func (p *expressionParser) parseSymbolPrimary() exprSummary {
	switch p.word {
	case "(":
		return p.parseParenthesizedExpr()
	case "[":
		p.calls.parseBracketedList("]")
	case "{":
		p.calls.parseBracketedList("}")
	case "?":
		p.advanceToken()
		if p.token.kind == NumberToken && p.isAdjacent(0) {
			p.advanceToken()
		}
	case ":", "&", "#":
		p.advanceToken()
		p.parseVariable()
	default:
		p.failExpecting("an expression")
	}
	return exprSummary{}
}

// parseParenthesizedExpr parses a subquery, a row or an expression in parentheses.
func (p *expressionParser) parseParenthesizedExpr() exprSummary {
	if p.isSubqueryAt(p.index) {
		p.terms.pushTerm(Term{Kind: SubqueryTerm, Query: p.queries.parseSubquery()})
		return exprSummary{}
	}
	return p.calls.parseBracketedList(")")
}

func (p *expressionParser) parseWordPrimary() exprSummary {
	next := p.peekWord(1)
	switch p.word {
	case "CASE":
		if next != "." && next != "," {
			p.parseCaseExpr()
			return exprSummary{functionName: "case"}
		}
	case "EXISTS":
		if next == "(" && p.isSubqueryAt(p.index+1) {
			p.advanceToken()
			p.terms.pushTerm(Term{Kind: ExistsTerm, Query: p.queries.parseSubquery()})
			return exprSummary{functionName: "exists"}
		}
	case "INTERVAL":
		if p.acceptInterval() {
			return exprSummary{}
		}
	case "ARRAY", "STRUCT", "MAP", "RANGE":
		if next == "[" && p.word == "ARRAY" || next == "{" || p.names.atGenericType() {
			return p.parseConstructor()
		}
	case "WITH":
		if next == "(" && p.peekWord(3) == "AS" {
			p.parseWithExpr()
			return exprSummary{}
		}
	case "NEXT", "PREVIOUS":
		if next == "VALUE" && p.peekWord(2) == "FOR" {
			p.seekToken(p.index + 3)
			p.names.parsePath()
			return exprSummary{}
		}
	case "UNKNOWN", "JSON", "NAN":
		if p.acceptIsPredicate() {
			return exprSummary{}
		}
	}
	switch {
	case next == ".":
	case isReserved(p.word) && (next != "(" || !p.atKeyword("AND", "OR")):
		p.failExpecting("an expression")
	case isConstantKeyword(p.word) && next != "(":
		p.advanceToken()
		return exprSummary{}
	case p.acceptTypedLiteral():
		return exprSummary{}
	}
	return p.parseColumnOrCall()
}

// acceptIsPredicate consumes the words after IS, as in IS JSON ARRAY.
func (p *expressionParser) acceptIsPredicate() bool {
	if previousWord := p.wordAt(p.index - 1); previousWord != "IS" && (previousWord != "NOT" || p.wordAt(p.index-2) != "IS") {
		return false
	}
	p.advanceToken()
	p.acceptAnyKeyword("OBJECT", "ARRAY", "SCALAR", "VALUE")
	if p.word == "UNIQUE" || p.peekWord(1) == "UNIQUE" {
		p.skipKeywords("WITH", "WITHOUT", "UNIQUE", "KEYS")
	}
	return true
}

// parseWithExpr parses BigQuery's WITH(x AS a + 1, x * 2).
func (p *expressionParser) parseWithExpr() {
	var names []Ident
	for p.seekToken(p.index + 2); p.peekWord(1) == "AS"; p.expectKeyword(",") {
		name := p.names.parseIdent()
		p.advanceToken()
		p.parseExprTerms()
		names = append(names, name)
		p.adjustBindings(1, name)
	}
	p.parseExprTerms()
	p.adjustBindings(-1, names...)
	p.expectKeyword(")")
}

// adjustBindings adds delta to the binding count of each of names. A bound name, such as a lambda parameter, is not a
// column.
func (p *expressionParser) adjustBindings(delta int, names ...Ident) {
	if p.boundNames == nil {
		p.boundNames = map[NameKey]int{}
	}
	for _, name := range names {
		p.boundNames[name.Key] += delta
	}
}

func (p *expressionParser) parseConstructor() exprSummary {
	start, termStart := p.index, p.terms.size()
	p.advanceToken()
	if p.word != "<" {
		p.parsePrimary()
		return exprSummary{functionName: "array"}
	}
	p.names.skipAngleBrackets()
	if p.wordAt(start) == "STRUCT" && p.word == "(" {
		p.calls.parseArguments("STRUCT")
	} else {
		p.parsePrimary()
	}
	if !p.calls.applyTypeFieldNames(termStart, start) {
		p.terms.markOpaque(termStart)
	}
	return exprSummary{functionName: "array"}
}

// acceptTypedLiteral consumes a literal such as DATE '2027-01-01'.
func (p *expressionParser) acceptTypedLiteral() bool {
	hasTimeZone := (p.word == "TIMESTAMP" || p.word == "TIME") && p.peekWord(2) == "TIME" && p.peekWord(3) == "ZONE"
	if !hasTimeZone && (p.peekKind(1) != StringToken || !isTypeName(p.word)) {
		return false
	}
	p.names.skipType()
	p.advanceToken()
	return true
}

// acceptInterval consumes INTERVAL n DAY, unless the word is a column's name.
func (p *expressionParser) acceptInterval() bool {
	next := p.peekWord(1)
	if p.peekKind(1) == endToken || isReserved(next) || p.peekKind(1) == SymbolToken && !isOneOf(next, "( - + ? :") ||
		p.peekKind(1) == WordToken && isOneOf(next, "IS IN NOT BETWEEN END DESC ASC ORDER GROUP LIMIT") {
		return false
	}
	p.advanceToken()
	if p.token.kind == StringToken {
		p.advanceToken()
	} else {
		p.parseExprTerms()
	}
	for isTimeUnit(p.word) {
		p.advanceToken()
		p.skipParentheses()
		if !p.acceptKeyword("TO") && (p.token.kind == NumberToken || p.token.kind == StringToken) && isTimeUnit(p.peekWord(1)) {
			p.advanceToken()
		}
	}
	return true
}

func (p *expressionParser) parseCaseExpr() {
	p.advanceToken()
	if p.word != "WHEN" {
		p.parseExprTerms()
	}
	for p.acceptAnyKeyword("WHEN", "THEN", "ELSE", ",") || p.token.kind == TemplateToken {
		p.parseExprTerms()
	}
	p.expectKeyword("END")
}

// parseColumnOrCall parses a column or a function call.
func (p *expressionParser) parseColumnOrCall() exprSummary {
	start, pos := p.index, p.tokenPos()
	path := p.names.parsePath()
	last := path[len(path)-1]
	if p.hasEncodingErrors && hasEncodingErrors(last.Text) {
		p.addDiagnostic("a column's name is not UTF-8 text; save the file as UTF-8")
	}
	switch {
	case p.word == "(" && (p.peekWord(1) != "+" || p.peekWord(2) != ")"):
		if len(path) > 1 && p.grammar.Has(BatchStatements) && isOneOf(last.Text, "value query exist nodes") { // XML methods
			p.terms.pushTerm(Term{Path: path[:len(path)-1], Pos: int32(pos)})
		}
		if len(path) > 1 && p.grammar.Has(MethodCalls) && !p.isBound(path[0].Key) {
			p.terms.pushTerm(Term{Kind: ReceiverTerm, Path: path[:len(path)-1], Pos: int32(pos)})
		}
		return p.calls.parseCall(p.wordAt(p.index-1), last.Text)
	case p.word == "." && p.peekWord(1) == "*":
		p.seekToken(p.index + 2)
		p.terms.pushTerm(Term{Kind: RowTerm, Path: path})
		return exprSummary{}
	case p.word == "." && p.peekKind(1) == VariableToken && p.grammar.Has(PositionalColumns): // t.$1
		p.advanceToken()
		return p.parsePrimary()
	case p.isBound(path[0].Key), len(path) > 1 && p.wordAt(p.index-1) == "NEXTVAL":
		return exprSummary{name: last}
	case p.grammar.Has(DottedQuotedNames) && p.src[p.tokens[start].pos] == '`' && strings.Contains(path[0].Text, "."):
		path = slices.Concat(splitDottedIdent(path[:1]), path[1:])
		last = path[len(path)-1]
	}
	if p.grammar.Has(TableAsInOperand) && p.wordAt(start-1) == "IN" && !p.inPositionCall {
		p.terms.pushTerm(Term{Kind: InOperandTerm, Path: path, Pos: int32(pos)})
		return exprSummary{}
	}
	p.terms.pushTerm(Term{Path: path, Pos: int32(pos)})
	return exprSummary{name: last, isColumn: true}
}

func (p *expressionParser) isBound(key NameKey) bool {
	return len(p.boundNames) > 0 && p.boundNames[key] > 0
}

// parseVariable consumes @name, $name, or the name after a colon.
func (p *expressionParser) parseVariable() {
	name, variables := p.names.parseIdent(), p.procedural.variables
	if variables[name.Key] == VariableAssignedFromQuery || variables[HashName(strings.TrimPrefix(name.Text, "$"))] == VariableAssignedFromQuery {
		p.terms.pushTerm(Term{Kind: VariableTerm, Path: p.identArena.Copy([]Ident{name})})
	}
}
