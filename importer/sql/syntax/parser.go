package syntax

import "riffle/importer/sql/buffers"

// Parser parses a script one statement at a time. The zero value is ready for Reset. A Parser reuses its buffers
// from one script to the next, and must not be copied after Reset.
type Parser struct{ state parseState }

// Reset starts parsing script, which must not be longer than MaxScriptBytes bytes.
func (p *Parser) Reset(script string, grammar Grammar) {
	s := &p.state
	s.linkParsers()
	s.resetCursor(script, grammar)
	s.hasEncodingErrors, s.splitter.endsBatch = hasEncodingErrors(script), false
	s.procedural = proceduralParser{parseState: s, embeddingDepth: s.procedural.embeddingDepth}
}

// Next returns the next statement, or nil after the last.
func (p *Parser) Next() *Statement {
	s := &p.state
	for {
		if embedded := s.procedural.embeddedParser; embedded != nil {
			if stmt := embedded.Next(); stmt != nil {
				stmt.DependsOnLiteral = true
				return stmt
			}
			s.procedural.embeddedParser = nil
		}
		if s.token.kind == endToken && !s.splitter.readStatementTokens() {
			return nil
		}
		if s.token.kind != endToken && !s.procedural.skipBlockKeyword() {
			return s.statements.parseStatement()
		}
	}
}

// parseState is shared by the parsers of each part of the grammar. The grammar is mutually recursive, so each
// parser embeds the state and reaches the others through it.
type parseState struct {
	tokenCursor
	stmt              *Statement // the statement being built; the inner one while parsing nested DML
	terms             termStack
	identArena        buffers.Arena[Ident]
	hasEncodingErrors bool // the script has encoding errors, so each name must be checked

	splitter       statementSplitter
	statements     statementParser
	names          nameParser
	exprs          expressionParser
	calls          callParser
	selects        selectParser
	queries        queryParser
	from           fromParser
	tableOperators tableOperatorParser
	dml            dmlParser
	bulk           bulkParser
	ddl            ddlParser
	procedural     proceduralParser
}

// linkParsers points each parser at s.
func (s *parseState) linkParsers() {
	if s.terms.cursor == &s.tokenCursor {
		return
	}
	s.terms.cursor, s.terms.identArena = &s.tokenCursor, &s.identArena
	for _, link := range []**parseState{
		&s.splitter.parseState, &s.statements.parseState, &s.names.parseState, &s.exprs.parseState, &s.calls.parseState,
		&s.selects.parseState, &s.queries.parseState, &s.from.parseState, &s.tableOperators.parseState, &s.dml.parseState,
		&s.bulk.parseState, &s.ddl.parseState, &s.procedural.parseState,
	} {
		*link = s
	}
}

func (s *parseState) addDiagnostic(reason string) {
	s.stmt.Diagnostics = append(s.stmt.Diagnostics, Diagnostic{s.tokenPos(), reason})
}

// readStringValue returns the value of the current string literal, and sets Statement.DependsOnLiteral.
func (s *parseState) readStringValue() string {
	s.stmt.DependsOnLiteral = true
	text, _ := unquoteToken(s.tokenText(), s.grammar)
	return text
}

// skipUnknownClause skips an unrecognized trailing clause with a diagnostic. It fails the statement if the clause could
// refer to a table.
func (s *parseState) skipUnknownClause() {
	if s.atGroupEnd() {
		return
	}
	start := s.index
	for s.skipUntil(); s.index > start; {
		s.seekToken(s.index - 1)
		if s.atKeyword("SELECT", "FROM", "JOIN", "USING", "INTO") {
			s.seekToken(start)
			s.failStatement("unexpected " + s.describeToken())
		}
	}
	s.addDiagnostic("skipped a clause that starts with " + s.describeToken())
	s.skipUntil()
}
