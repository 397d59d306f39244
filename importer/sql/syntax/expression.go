package syntax

// expressionParser parses operators and operands, and pushes their terms onto the term stack.
type expressionParser struct {
	*parseState
	boundNames     map[NameKey]int // the number of enclosing lambdas and WITH expressions that bind each name
	subscriptDepth int             // the number of enclosing [ ] and { }
	ternaryDepth   int             // the number of ? operators that await their :
	inPositionCall bool            // inside POSITION(a IN b)
	endsInWildcard bool            // the expression ended in .*
}

func (p *expressionParser) reset() { *p = expressionParser{parseState: p.parseState} }

// exprSummary holds the properties of an expression from which the select list derives a column name.
type exprSummary struct {
	name         Ident // the name of a column, possibly cast, or of its last selected field
	functionName string
	isColumn     bool // the expression is only a column reference
}

func (p *expressionParser) parseExpr() Expr {
	termStart := p.terms.size()
	p.parseExprTerms()
	return p.terms.popExpr(termStart)
}

// parseExprTerms parses an expression and pushes its terms. Precedence does not affect lineage, so an expression is
// parsed as a flat sequence of operands and operators.
func (p *expressionParser) parseExprTerms() exprSummary {
	p.enterNesting()
	termStart := p.terms.size()
	first := p.parseOperand()
	left, previousOp, equalityIndex := first, logicalOperator, -1
	for {
		op := p.acceptOperator()
		if equalityIndex >= 0 && (op == logicalOperator || op == noOperator) {
			p.terms.entries[equalityIndex].EqualsNext = true
		}
		if op == noOperator {
			p.leaveNesting()
			return first
		}
		right := p.parseOperand()
		equalityIndex = -1
		if op == equalsOperator && previousOp == logicalOperator && left.isColumn && right.isColumn {
			equalityIndex = p.terms.size() - 2
		}
		p.terms.markOpaque(termStart)
		first, left, previousOp = exprSummary{}, right, op
	}
}

type operatorKind uint8

const (
	noOperator operatorKind = iota
	logicalOperator
	equalsOperator
	otherOperator
)

func isOperatorSymbol(word string) bool {
	switch word {
	case "+", "-", "*", "/", "%", "<", ">", "=", "!", "~", "^", "&", "|", "#", "@", "->", ":=":
		return true
	}
	return false
}

// acceptOperator consumes a binary operator, if one is next.
func (p *expressionParser) acceptOperator() operatorKind {
	if p.token.kind == SymbolToken {
		return p.acceptSymbolOperator()
	}
	if p.word == "NOT" && isOneOf(p.peekWord(1), "IN LIKE ILIKE RLIKE REGEXP BETWEEN SIMILAR GLOB MATCH") ||
		p.word == "GLOBAL" && (p.peekWord(1) == "IN" || p.peekWord(1) == "NOT") {
		p.skipKeywords("GLOBAL", "NOT")
	}
	switch p.word {
	case "AND", "OR":
		p.advanceToken()
		return logicalOperator
	case "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP", "IREGEXP", "BETWEEN":
		p.advanceToken()
		if p.atKeyword("SYMMETRIC", "ASYMMETRIC", "ANY", "ALL") && p.peekWord(1) != "." {
			p.advanceToken()
		}
	case "XOR", "DIV", "MOD", "ESCAPE", "UESCAPE", "OVERLAPS", "GLOB", "MATCH":
		if next := p.peekWord(1); p.peekKind(1) == endToken || next == "," || next == ")" || isReserved(next) {
			return noOperator
		}
		p.advanceToken()
	case "IS":
		p.advanceToken()
		p.acceptKeyword("NOT")
		p.acceptPhrase("DISTINCT", "FROM")
	case "OPERATOR":
		if p.peekWord(1) != "(" {
			return noOperator
		}
		p.seekToken(p.findIndexAfter(p.index + 1))
	default:
		if p.word == "" || !p.acceptPhrase("SIMILAR", "TO") && !p.acceptPhrase("AT", "TIME", "ZONE") &&
			!p.acceptPhrase("SOUNDS", "LIKE") && !p.acceptPhrase("MEMBER", "OF") {
			return noOperator
		}
	}
	return otherOperator
}

func (p *expressionParser) acceptSymbolOperator() operatorKind {
	switch {
	case p.word == "?":
		p.ternaryDepth++
	case p.word == ":" && p.ternaryDepth > 0:
		p.ternaryDepth--
	case p.word == "|>" && p.peekWord(1) == ">":
	case !isOperatorSymbol(p.word):
		return noOperator
	}
	kind := otherOperator
	if p.word == "=" {
		kind = equalsOperator
	}
	p.advanceToken()
	for (p.isAdjacent(0) || p.word == "=") &&
		(isOperatorSymbol(p.word) || p.word == "=>" || p.word == "?" && p.wordAt(p.index-1) == "@") {
		if p.word != "=" {
			kind = otherOperator
		}
		p.advanceToken()
	}
	return kind
}

func (p *expressionParser) parseOperand() exprSummary {
	hasPrefix := false
	for p.atPrefixOperator() {
		hasPrefix = true
		p.advanceToken()
	}
	termStart := p.terms.size()
	result := p.parsePrimary()
	for p.acceptPostfix(&result, termStart) {
		result.isColumn = false
	}
	if hasPrefix {
		return exprSummary{}
	}
	return result
}

func (p *expressionParser) atPrefixOperator() bool {
	switch p.word {
	case "NOT", "-", "+", "~", "!", "@", "|", "/":
		return true
	case "PRIOR", "CONNECT_BY_ROOT", "BINARY", "VARIADIC", "APPROXIMATE":
		return p.peekKind(1) != SymbolToken && p.peekKind(1) != endToken && !p.isClauseKeywordAt(p.index+1)
	}
	return false
}

// acceptPostfix consumes one postfix operator, such as a cast, a subscript or a field access. It applies to the terms
// from termStart.
func (p *expressionParser) acceptPostfix(operand *exprSummary, termStart int) bool {
	switch p.word {
	case "::":
		p.advanceToken()
		if !p.calls.applyTypeFieldNames(termStart, p.index) {
			p.terms.markOpaque(termStart)
		}
		p.names.skipType()
	case "[":
		isStringKey := p.peekKind(1) == StringToken
		p.calls.parseBracketedList("]")
		if isStringKey {
			p.terms.markOpaque(termStart)
		}
	case ".":
		return p.parseFieldAccess(operand, termStart)
	case ":":
		if !p.atColonPath() {
			return false
		}
		p.advanceToken()
		if p.word != "[" {
			operand.name = p.names.parseIdent()
			p.terms.pushFieldAccess(termStart, operand.name)
		}
	case "COLLATE":
		p.advanceToken()
		p.names.parsePath()
	case "?":
		return p.peekWord(1) == "::" && p.acceptKeyword("?")
	case "AGAINST":
		if p.peekWord(1) != "(" {
			return false
		}
		p.seekToken(p.findIndexAfter(p.index + 1))
	case "OVER":
		if p.peekWord(1) != "(" {
			return false
		}
		p.calls.parseCallSuffixes()
	case "ISNULL", "NOTNULL":
		p.advanceToken()
	case "NOT":
		return p.acceptPhrase("NOT", "NULL")
	case "(":
		return p.acceptPhrase("(", "+", ")")
	default:
		return false
	}
	return true
}

func (p *expressionParser) parseFieldAccess(operand *exprSummary, termStart int) bool {
	p.advanceToken()
	if p.acceptKeyword("*") {
		p.endsInWildcard = true
		return true
	}
	p.acceptAnyKeyword(":", "^")
	operand.name = p.names.parseIdent()
	if p.word == "(" {
		operand.name = Ident{}
		p.calls.parseBracketedList(")")
		p.terms.markOpaque(termStart)
	} else {
		p.terms.pushFieldAccess(termStart, operand.name)
	}
	return true
}

func (p *expressionParser) atColonPath() bool {
	if !isIdent(p.peekKind(1)) && p.peekKind(1) != StringToken && p.peekWord(1) != "[" {
		return false
	}
	return p.grammar.Has(ColonPaths) || p.grammar.Has(DialectUnknown) && p.isAdjacent(0) && p.isAdjacent(1) && p.subscriptDepth == 0
}
