package syntax

import "riffle/importer/sql/buffers"

// parseIdent parses one part of a name. It also accepts a string literal, which several dialects allow as an alias.
func (p *nameParser) parseIdent() Ident {
	id := Ident{Text: p.tokenText()}
	switch p.token.kind {
	case WordToken, VariableToken, NumberToken:
	case StringToken:
		id.Text, id.IsQuoted = p.readStringValue(), true
	case QuotedNameToken:
		id.Text, _ = unquoteToken(id.Text, 0)
		id.IsQuoted, id.HasPlaceholder = true, hasPlaceholder(id.Text)
	case TemplateToken:
		id.HasPlaceholder = true
	default:
		p.failExpecting("a name")
	}
	id.Key = HashName(id.Text)
	p.advanceToken()
	return id
}

// parsePath parses a.b.c. It stops before a dot that no identifier follows, as in a.*.
func (p *nameParser) parsePath() []Ident {
	var buffer [4]Ident
	parts := append(buffer[:0], p.parseIdent())
	for p.word == "." && isIdent(p.peekKind(1)) {
		p.advanceToken()
		parts = append(parts, p.parseIdent())
	}
	return p.identArena.Copy(parts)
}

// parseIdentList parses (a, b, …), skipping whatever follows each name, such as its type.
func (p *nameParser) parseIdentList() []Ident { return p.parseColumnList(func(Ident) {}) }

// parseColumnList is like parseIdentList, and calls visit for each name with the cursor on the token after it.
func (p *nameParser) parseColumnList(visit func(Ident)) []Ident {
	var names []Ident
	p.expectKeyword("(")
	for !p.atGroupEnd() {
		if !p.atConstraint() {
			path := p.parsePath()
			names = buffers.AppendDoubling(names, path[len(path)-1])
			visit(path[len(path)-1])
		}
		p.skipColumnDefinition()
		p.acceptKeyword(",")
	}
	p.expectKeyword(")")
	return names
}

func (p *nameParser) skipColumnDefinition() {
	for !p.atGroupEnd() && p.word != "," {
		if p.atGenericType() {
			p.skipType()
		} else {
			p.skipTokenOrGroup()
		}
	}
}

// atConstraint reports whether the current entry of a column list defines a constraint or an index rather than a
// column.
func (p *nameParser) atConstraint() bool {
	next := p.peekWord(1)
	switch p.word {
	case "CONSTRAINT", "LIKE", "FULLTEXT", "SPATIAL":
		return next != "," && next != ")"
	case "PRIMARY", "FOREIGN":
		return next == "KEY"
	case "UNIQUE", "CHECK", "EXCLUDE":
		return next == "(" || next == "KEY" || next == "INDEX" || next == "USING" || p.peekWord(2) == "("
	case "KEY", "INDEX", "PROJECTION":
		return next == "(" || p.peekWord(2) == "(" && isIdent(p.peekKind(3)) && !isTypeName(next) || p.peekWord(3) == "TYPE"
	case "PERIOD":
		return next == "FOR"
	}
	return false
}

// parseIdentOrList parses a, or (a, b).
func (p *nameParser) parseIdentOrList() []Ident {
	if p.word == "(" {
		return p.parseIdentList()
	}
	path := p.parsePath()
	return path[len(path)-1:]
}

func (p *nameParser) parseAlias() Ident {
	switch {
	case p.word == "AS" && p.peekWord(1) != "(" && p.peekWord(1) != "SELECT":
		p.advanceToken()
		return p.parseIdent()
	case p.token.kind == QuotedNameToken, p.token.kind == StringToken, p.token.kind == WordToken && !p.atClauseKeyword():
		return p.parseIdent()
	}
	return Ident{}
}
