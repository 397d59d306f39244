package syntax

import "slices"

// parseCreateRoutine parses the header of a procedure, function, trigger or task. Parser.Next returns the statements of
// its body afterward.
func (p *proceduralParser) parseCreateRoutine(kind string) {
	p.advanceToken()
	p.acceptPhrase("IF", "NOT", "EXISTS")
	name := p.names.parseQualifiedName()
	name.Parts = slices.Clone(name.Parts)
	outerVariables := p.variables
	p.variables = nil
	p.parseParameters(kind)
	language := p.findLanguage()
	for p.token.kind != endToken && !p.atRoutineBody(kind) {
		p.skipTokenOrGroup()
	}
	p.acceptAnyKeyword("AS", "DO")
	switch {
	case language != "" && !isOneOf(language, "SQL PLPGSQL"):
		if kind == "PROCEDURE" {
			p.markDynamic("the procedure is not written in SQL")
		}
		p.seekToken(len(p.tokens))
	case p.token.kind == StringToken && (kind != "FUNCTION" || language != "" && !p.grammar.Has(ExpressionBodies)):
		p.parseQuotedBody(name)
	case p.atKeyword("BEGIN", "DECLARE") || p.grammar.Has(BatchStatements) || kind == "PROC":
		p.routine, p.statements.isHeaderOnly = name, true
		return
	case kind == "FUNCTION":
		p.stmt.Routine = name
		if p.atKeyword("SELECT", "WITH") {
			p.stmt.Where = Expr{{Kind: SubqueryTerm, Query: p.queries.parseQuery()}}
		} else {
			p.collectSubqueriesUntil()
		}
	case p.token.kind != endToken:
		p.stmt.Routine, p.stmt.IsTemporary = name, false
		p.statements.dispatchStatement()
		return
	}
	p.variables = outerVariables
}

func (p *proceduralParser) parseParameters(kind string) {
	if kind == "TRIGGER" {
		for _, row := range []string{"new", "old"} {
			p.setVariable(NewIdent(row), VariableAssignedFromQuery)
		}
	}
	if p.word != "(" {
		return
	}
	for p.advanceToken(); !p.atGroupEnd(); p.acceptKeyword(",") {
		p.skipKeywords("IN", "OUT", "INOUT", "VARIADIC")
		if p.atIdent() {
			p.declareVariable(p.names.parseIdent())
		}
		p.names.skipColumnDefinition()
	}
	p.advanceToken()
}

// findLanguage finds a routine's LANGUAGE, which may come before or after its body.
func (p *proceduralParser) findLanguage() string {
	defer p.seekToken(p.index)
	if p.grammar.Has(BatchStatements) {
		return ""
	}
	p.skipUntil("LANGUAGE", "BEGIN")
	if !p.acceptKeyword("LANGUAGE") || p.token.kind == endToken {
		return ""
	}
	return toUpperASCII(p.names.parseIdent().Text)
}

func (p *proceduralParser) atRoutineBody(kind string) bool {
	switch previousWord := p.wordAt(p.index - 1); p.word {
	case "AS":
		return previousWord != "EXECUTE" && p.tokens[p.index-1].kind != VariableToken && kind != "TRIGGER" || kind == "TRIGGER" && p.grammar.Has(BatchStatements)
	case "BEGIN", "DO", "RETURN":
		return true
	case "INSERT", "UPDATE", "DELETE", "SELECT":
		return kind != "TRIGGER" || previousWord == "ROW"
	}
	return false
}
