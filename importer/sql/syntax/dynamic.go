package syntax

import "maps"

// maxEmbeddingDepth limits how deeply SQL may be nested in string literals.
const maxEmbeddingDepth = 8

// maxInheritedVariables bounds the cost of copying the variables for each embedded parser. With more, it inherits none.
const maxInheritedVariables = 1000

func (p *proceduralParser) markDynamic(reason string) {
	p.stmt.Kind = DynamicStatement
	p.addDiagnostic(reason)
}

// parseExecute parses EXECUTE or CALL. SQL in a single string literal is parsed; anything else is a DynamicStatement.
func (p *proceduralParser) parseExecute() {
	isCall := p.word == "CALL"
	p.advanceToken()
	if p.peekWord(1) == "." && p.word == "SYS" {
		p.seekToken(p.index + 2)
	}
	if p.word == "SP_RENAME" {
		p.parseRenameProcedureCall()
		return
	}
	runsSQLText := p.acceptAnyKeyword("IMMEDIATE", "SP_EXECUTESQL", "(") || !isCall && (!p.atIdent() || p.inProceduralCode() && !p.grammar.Has(BatchStatements))
	switch next := p.peekWord(1); {
	case p.token.kind == StringToken && !isOperatorSymbol(next):
		p.parseQuotedBody(p.routine)
		return
	case runsSQLText:
		p.markDynamic("the SQL is made at run time")
	default:
		p.markDynamic("what " + p.describeCallee() + " reads and writes is not known here")
	}
	p.skipStatement()
}

func (p *proceduralParser) describeCallee() string {
	defer p.seekToken(p.index)
	if !p.atIdent() {
		return "the procedure"
	}
	start := p.index
	p.names.parsePath()
	return p.sliceTextFrom(start)
}

// parseRenameProcedureCall parses T-SQL's sp_rename 'old', 'new'.
func (p *proceduralParser) parseRenameProcedureCall() {
	var names []Name
	for p.advanceToken(); p.token.kind != endToken && !p.atNextStatement(); p.advanceToken() {
		if p.token.kind != StringToken {
			continue
		}
		if name, ok := parseNameString(p.readStringValue(), p.grammar); ok {
			names = append(names, name)
		}
	}
	if len(names) == 2 || len(names) == 3 && names[2].LastPart().Key == HashName("object") {
		p.stmt.Kind, p.stmt.Names = RenameStatement, names[:2]
	}
}

func (p *proceduralParser) parsePrepare() {
	p.skipUntil("AS", "FROM")
	p.advanceToken()
	switch p.token.kind {
	case StringToken:
		p.parseQuotedBody(p.routine)
	case WordToken:
		p.statements.dispatchStatement()
	case endToken:
	default:
		p.markDynamic("the SQL is made at run time")
		p.skipStatement()
	}
}

// parseQuotedBody sets p.embedded to parse the next string literal as the body of routine, and skips the rest of the
// statement.
func (p *proceduralParser) parseQuotedBody(routine Name) {
	for p.token.kind != endToken && p.token.kind != StringToken {
		p.skipTokenOrGroup()
	}
	if p.token.kind == endToken {
		return
	}
	_, offset := unquoteToken(p.tokenText(), p.grammar)
	p.embeddedParser = p.newEmbeddedParser(p.readStringValue(), offset)
	p.embeddedParser.state.procedural.routine = routine
	p.skipStatement()
}

// newEmbeddedParser returns a parser for text, which starts offset bytes into the current token.
func (p *proceduralParser) newEmbeddedParser(text string, offset int) *Parser {
	if p.embeddingDepth == maxEmbeddingDepth {
		p.failStatement("SQL is nested too deeply in strings")
	}
	inner := new(Parser)
	inner.state.baseOffset, inner.state.procedural.embeddingDepth = p.tokenPos()+offset, p.embeddingDepth+1
	inner.Reset(text, p.grammar)
	if len(p.variables) < maxInheritedVariables {
		inner.state.procedural.variables = maps.Clone(p.variables)
	}
	return inner
}
