package syntax

import (
	"strings"
	"unicode/utf8"
)

// nameParser parses identifiers, aliases, table names, column lists and data types.
type nameParser struct{ *parseState }

// parseTableName parses any reference to a table: a name, a template, a stage or a file path.
func (p *nameParser) parseTableName() Name {
	name := Name{Pos: p.tokenPos()}
	switch {
	case p.token.kind == StringToken && p.peekWord(1) != ".":
		text := p.readStringValue()
		p.advanceToken()
		return p.parseLocation(text, name.Pos)
	case p.grammar.Has(StageReferences) && strings.HasPrefix(p.tokenText(), "@") && p.procedural.variables[HashName(p.tokenText())] == VariableUndeclared:
		return p.parseStageName()
	case p.word == "IDENTIFIER" && p.peekWord(1) == "(":
		p.advanceToken()
		return p.parseComputedName()
	case p.token.kind == TemplateToken && p.peekWord(1) != ".":
		if kind, parts := parseTemplateReference(p.tokenText()); kind != DynamicName {
			for _, part := range parts {
				name.Parts = append(name.Parts, NewIdent(part))
			}
			name.Kind = kind
			p.advanceToken()
			return name
		}
	case p.word == "[" && p.grammar.Has(DashedNames):
		return p.parseLegacyTableName()
	case p.atKeyword(":", "&", "?"):
		start := p.index
		p.exprs.parsePrimary()
		for p.acceptKeyword(".") {
			p.parseIdent()
		}
		return newDynamicName(p.sliceTextFrom(start), name.Pos)
	case isReserved(p.word), p.token.kind == NumberToken && !p.isAdjacent(1):
		p.failExpecting("a table")
	}
	return p.parseQualifiedName()
}

// parseLegacyTableName parses [project:dataset.table@snapshot], from BigQuery's legacy SQL.
func (p *nameParser) parseLegacyTableName() Name {
	start, pos := p.index, p.tokenPos()
	p.skipTokenOrGroup()
	text, _, _ := strings.Cut(strings.Trim(p.sliceTextFrom(start), "[]"), "@")
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		text = text[:colon] + "." + text[colon+1:]
	}
	if !strings.Contains(text, ".") || strings.ContainsAny(text, "'\" \t\r\n{") {
		p.seekToken(start)
		p.failExpecting("a table")
	}
	return Name{Parts: splitDottedIdent([]Ident{NewIdent(text)}), Pos: pos}
}

func newDynamicName(text string, pos int) Name {
	return Name{Kind: DynamicName, Parts: []Ident{NewIdent(text)}, Pos: pos}
}

func (p *nameParser) parseQualifiedName() Name {
	var buffer [4]Ident
	parts, start, pos, isDynamic := buffer[:0], p.index, p.tokenPos(), false
	for {
		isBackticked := strings.HasPrefix(p.tokenText(), "`")
		isVariable := p.token.kind == VariableToken && (p.tokenText()[0] != '@' || p.peekWord(1) == ".")
		if p.hasEncodingErrors && hasEncodingErrors(p.tokenText()) {
			p.failStatement("a table's name is not UTF-8 text; save the file as UTF-8")
		}
		part := p.parseNamePart()
		isDynamic = isDynamic || part.HasPlaceholder || isVariable
		if len(parts) == 1 && isBackticked && strings.Contains(part.Text, "/") && isFileFormat(parts[0].Text) {
			return p.parseLocation(part.Text, pos)
		}
		if isBackticked && p.grammar.Has(DottedQuotedNames) && strings.Contains(part.Text, ".") {
			parts = append(parts, splitDottedIdent([]Ident{part})...)
		} else {
			parts = append(parts, part)
		}
		if !p.acceptKeyword(".") {
			break
		}
		if p.acceptKeyword(".") {
			parts = append(parts, Ident{})
		}
		if p.grammar.Has(DashedNames) && p.acceptKeyword("*") {
			parts = append(parts, NewIdent("*"))
			break
		}
	}
	if isDynamic {
		return newDynamicName(RedactLiterals(p.sliceTextFrom(start), p.grammar), pos)
	}
	return Name{Parts: p.identArena.Copy(parts), Pos: pos}
}

// hasEncodingErrors reports whether text is invalid UTF-8, or contains the replacement character from an earlier
// conversion.
func hasEncodingErrors(text string) bool {
	return !utf8.ValidString(text) || strings.Contains(text, "\ufffd")
}

// isFileFormat reports whether name is a format that Spark accepts before a path, as in parquet.`/quay/trips`.
func isFileFormat(name string) bool {
	return isOneOf(toUpperASCII(name), "PARQUET DELTA CSV JSON ORC TEXT AVRO BINARYFILE")
}

// parseNamePart parses one part, which in BigQuery may hold dashes and end in a wildcard.
func (p *nameParser) parseNamePart() Ident {
	start := p.index
	part := p.parseIdent()
	if part.IsQuoted || !p.grammar.Has(DashedNames) {
		return part
	}
	for p.word == "-" && p.isAdjacent(0) && p.isAdjacent(1) && p.peekKind(1) != SymbolToken {
		part.HasPlaceholder = part.HasPlaceholder || p.peekKind(1) == TemplateToken
		p.seekToken(p.index + 2)
	}
	if p.word == "*" && p.isAdjacent(0) {
		p.advanceToken()
	}
	if p.index > start+1 {
		part.Text = p.sliceTextFrom(start)
		part.Key = HashName(part.Text)
	}
	return part
}

// splitDottedIdent splits a path of one identifier, such as `a.b.c`, at its dots. It does not split the domain of a
// BigQuery project, as in example.com:sales.
func splitDottedIdent(path []Ident) []Ident {
	if len(path) != 1 || !strings.Contains(path[0].Text, ".") || path[0].HasPlaceholder {
		return path
	}
	text, domain := path[0].Text, ""
	if colon := strings.IndexByte(text, ':'); colon > 0 {
		domain, text = text[:colon], text[colon:]
	}
	var parts []Ident
	for part := range strings.SplitSeq(text, ".") {
		part, domain = domain+part, ""
		parts = append(parts, Ident{Text: part, Key: HashName(part), IsQuoted: true})
	}
	return parts
}

// parseComputedName parses the ('a.b') after IDENTIFIER or TABLE. Any argument but a string literal gives a
// DynamicName.
func (p *nameParser) parseComputedName() Name {
	start, pos := p.index, p.tokenPos()
	defer p.seekToken(p.findIndexAfter(start))
	p.advanceToken()
	if p.token.kind == StringToken && p.peekWord(1) == ")" {
		if name, ok := parseNameString(p.readStringValue(), p.grammar); ok {
			name.Pos = pos
			return name
		}
	}
	p.seekToken(p.findIndexAfter(start))
	return newDynamicName(RedactLiterals(p.sliceTextFrom(start-1), p.grammar), pos)
}

// parseNameString parses text as a qualified table name.
func parseNameString(text string, grammar Grammar) (name Name, ok bool) {
	l := lexer{src: text, grammar: grammar}
	for {
		switch t := l.nextToken(); t.kind {
		case WordToken:
			name.Parts = append(name.Parts, NewIdent(text[t.pos:t.end]))
		case QuotedNameToken:
			part, _ := unquoteToken(text[t.pos:t.end], 0)
			name.Parts = append(name.Parts, Ident{Text: part, Key: HashName(part), IsQuoted: true})
		default:
			return Name{}, false
		}
		if t := l.nextToken(); text[t.pos:t.end] != "." {
			return name, t.kind == endToken
		}
	}
}

// parseStageName parses @name/path.
func (p *nameParser) parseStageName() Name {
	start, pos := p.index, p.tokenPos()
	for p.advanceToken(); p.isAdjacent(0) && !p.atKeyword(")", ",", "("); {
		p.advanceToken()
	}
	return p.parseLocation(p.sliceTextFrom(start), pos)
}

// parseLocation converts text to a stage name or a file name. It removes the query string and credentials from a URL.
func (p *nameParser) parseLocation(text string, pos int) Name {
	if stage, ok := strings.CutPrefix(text, "@"); ok {
		stage, _, _ = strings.Cut(stage, "/")
		name, ok := parseNameString(strings.ReplaceAll(stage, "%", ""), p.grammar)
		if !ok || strings.Contains(stage, "%") {
			name.Parts = []Ident{{Text: stage, IsQuoted: true}}
		}
		if hasPlaceholder(stage) {
			return newDynamicName("@"+stage, pos)
		}
		return Name{Kind: StageName, Parts: name.Parts, Pos: pos}
	}
	if scheme, rest, ok := strings.Cut(text, "://"); ok {
		rest, _, _ = strings.Cut(rest, "?")
		if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.Contains(rest[:at], ":") {
			rest = rest[at+1:]
		}
		text = scheme + "://" + rest
	}
	if text == "" || strings.Contains(text, "{{") || strings.Contains(text, "${") {
		return newDynamicName("a templated path", pos)
	}
	return Name{Kind: FileName, Parts: []Ident{{Text: text, IsQuoted: true}}, Pos: pos}
}

// parseTargetName parses the table that a statement changes. An @name here is a table variable, never a stage.
func (p *nameParser) parseTargetName() Name {
	if p.token.kind == VariableToken {
		return p.parseQualifiedName()
	}
	return p.parseTableName()
}

// parseNamespace parses the name of a database or schema, which may be in a string.
func (p *nameParser) parseNamespace() Name {
	if p.token.kind != StringToken {
		return p.parseTableName()
	}
	defer p.advanceToken()
	return Name{Parts: splitDottedIdent([]Ident{NewIdent(p.readStringValue())}), Pos: p.tokenPos()}
}
