package syntax

import "strings"

func (p *fromParser) parseFromItem() *FromItem {
	source := p.fromItemArena.New(FromItem{IsLateral: p.wordAt(p.index-1) == "APPLY"})
	if p.atKeyword("LATERAL", "ONLY", "STREAM") && (p.peekWord(1) == "(" && p.word != "STREAM" || isIdent(p.peekKind(1)) && !p.isClauseKeywordAt(p.index+1)) {
		source.IsLateral = p.word == "LATERAL"
		p.advanceToken()
	}
	if p.grammar.Has(PrefixAliases) && p.atIdent() && p.peekWord(1) == ":" {
		source.Alias = p.names.parseIdent()
		p.advanceToken()
	}
	switch {
	case p.word == "(" && p.isSubqueryAt(p.index):
		source.Query = p.queries.parseSubquery()
	case p.acceptKeyword("("):
		source.NestedJoin = p.parseFromList()
		p.expectKeyword(")")
	case p.word == "VALUES" && p.peekKind(1) != endToken && (p.peekWord(1) == "(" || !isIdent(p.peekKind(1))):
		source.Query = p.queries.parseValues()
	case p.atKeyword("TABLE", "STREAM") && p.peekWord(1) == "(":
		p.parseTableWrapper(source)
	case p.word == "UNPIVOT" && (p.peekWord(2) == "." || p.peekWord(2) == "AS"): // Redshift: the attributes of a SUPER value
		p.advanceToken()
		source.Call = &TableFunctionCall{FunctionName: "UNNEST", Args: []Expr{p.exprs.parseExpr()}}
	case p.acceptPhrase("ROWS", "FROM"):
		p.parseTableFunction(source, Name{Parts: []Ident{NewIdent("unnest")}})
	default:
		p.parseNamedSource(source)
	}
	p.parseSourceSuffixes(source)
	return source
}

func (p *fromParser) parseNamedSource(source *FromItem) {
	isString := p.token.kind == StringToken
	name := p.names.parseTableName()
	// DuckDB resolves a string as a table name first, and can read a file only if it has an extension.
	if isString && name.Kind == FileName && !strings.ContainsAny(name.LastPart().Text, `./\:*`) {
		name.Kind, name.Parts[0].Key = TableName, HashName(name.LastPart().Text)
	}
	switch {
	case p.word == "[" && len(name.Parts) > 1: // an array inside an array
		source.Call = &TableFunctionCall{FunctionName: "UNNEST", Args: []Expr{{{Path: name.Parts, Pos: int32(name.Pos)}}}}
		for p.exprs.acceptPostfix(&exprSummary{}, p.terms.size()) {
			continue
		}
	case p.word != "(":
		source.Name = name
	case name.Kind == StageName || isOneOf(p.peekWord(1), "NOLOCK READUNCOMMITTED TABLOCK HOLDLOCK UPDLOCK ROWLOCK"):
		source.Name = name
		p.skipTokenOrGroup()
	default:
		p.parseTableFunction(source, name)
	}
}

// parseTableWrapper parses TABLE(f(…)), TABLE('name') or STREAM(name).
func (p *fromParser) parseTableWrapper(source *FromItem) {
	p.advanceToken()
	if !isIdent(p.peekKind(1)) {
		source.Name = p.names.parseComputedName()
		return
	}
	p.advanceToken()
	p.parseNamedSource(source)
	if source.Call != nil && p.acceptKeyword("OVER") {
		termStart := p.terms.size()
		p.calls.parseWindow()
		source.Call.Args = append(source.Call.Args, p.terms.popExpr(termStart))
	}
	p.expectKeyword(")")
}

func (p *fromParser) parseTableFunction(source *FromItem, name Name) {
	call := &TableFunctionCall{Name: name, FunctionName: toUpperASCII(name.LastPart().Text)}
	source.Call, p.calls.inlineColumns = call, nil
	if call.FunctionName == "NODES" && len(name.Parts) > 1 { // T-SQL: a method of an XML column
		call.Args = []Expr{{{Path: name.Parts[:len(name.Parts)-1], Pos: int32(name.Pos)}}}
	}
	p.expectKeyword("(")
	for i := p.index + 1; p.word == "[" && p.tokenAt(i).kind == StringToken; i += 2 {
		text, _ := unquoteToken(p.src[p.tokens[i].pos:p.tokens[i].end], p.grammar)
		call.StringArgs = append(call.StringArgs, text)
	}
	startsWithList := p.word == "["
	for ; !p.atGroupEnd(); p.acceptAnyKeyword(",", ":") {
		termStart := p.terms.size()
		if p.token.kind == StringToken && !startsWithList && (p.peekWord(1) == "," || p.peekWord(1) == ")") {
			call.StringArgs = append(call.StringArgs, p.readStringValue())
		}
		p.calls.parseArgument()
		p.calls.parseArgumentSuffixes(termStart, true)
		call.Args = append(call.Args, p.terms.popExpr(termStart))
	}
	p.expectKeyword(")")
	p.stmt.DependsOnLiteral = p.stmt.DependsOnLiteral || call.StringArgs != nil
	source.Columns = p.calls.inlineColumns
	p.rewriteReaderCall(source)
}

// rewriteReaderCall replaces a call that only names files or a table, such as read_csv('a.csv'), with a reference to
// them.
func (p *fromParser) rewriteReaderCall(source *FromItem) {
	call := source.Call
	switch {
	case len(call.StringArgs) == 0:
	case isOneOf(call.FunctionName, `READ_CSV READ_CSV_AUTO READ_PARQUET PARQUET_SCAN READ_JSON READ_JSON_AUTO READ_NDJSON
		READ_NDJSON_AUTO READ_XLSX READ_TEXT READ_AVRO DELTA_SCAN ICEBERG_SCAN ST_READ READ_FILES CLOUD_FILES S3 GCS URL FILE HDFS`):
		paths := call.StringArgs
		if !isOneOf(call.FunctionName[:min(5, len(call.FunctionName))], "READ_ PARQU") {
			paths = paths[:1]
		}
		union := &Query{}
		for _, path := range paths {
			union.SetOperands = append(union.SetOperands, SetOperand{Query: newSelectAll(&FromItem{Name: p.names.parseLocation(path, call.Name.Pos)})})
		}
		source.Call, source.Query = nil, union
	case call.FunctionName == "TABLE_CHANGES" || call.FunctionName == "QUERY_TABLE":
		if name, ok := parseNameString(call.StringArgs[0], p.grammar); ok {
			source.Call, source.Name = nil, name
		}
	}
}

// parseSourceSuffixes parses the alias, and the table operators, hints, sampling and time travel clauses around it.
func (p *fromParser) parseSourceSuffixes(source *FromItem) {
	alias, columns := &source.Alias, &source.Columns
	for {
		switch {
		case p.tableOperators.atTableOperator():
			operator := p.tableOperators.parseTableOperator()
			source.Operators = append(source.Operators, operator)
			alias, columns = &operator.Alias, &operator.Columns
		case p.acceptTableOption(source):
		case alias.Key != 0 || p.token.kind == StringToken:
			return
		case p.word == "AS" && p.peekWord(1) == "(" && source.Call != nil:
			p.advanceToken()
			*columns = p.names.parseIdentList()
		default:
			*alias = p.names.parseAlias()
			if alias.Key == 0 {
				return
			}
			if p.word == "(" && !p.isSubqueryAt(p.index) {
				*columns = p.names.parseIdentList()
				if p.wordAt(p.index-2) == "NOLOCK" {
					*columns = nil
				}
			}
		}
	}
}

// acceptTableOption consumes one clause that qualifies a source without naming another.
func (p *fromParser) acceptTableOption(source *FromItem) bool {
	if p.token.kind == VariableToken && p.isAdjacent(0) { // Delta's t@v1
		p.advanceToken()
		return true
	}
	if p.token.kind != WordToken {
		return p.acceptKeyword("*") // PostgreSQL: includes the tables that inherit from it
	}
	switch next := p.peekWord(1); {
	case p.word == "WITH" && next == "(" && source.Call != nil:
		p.advanceToken()
		source.Columns = p.names.parseIdentList()
	case p.atKeyword("WITH", "PARTITION", "AT", "BEFORE", "CHANGES", "END") && next == "(":
		p.seekToken(p.findIndexAfter(p.index + 1))
	case p.word == "WITH" && (next == "OFFSET" || next == "ORDINALITY"):
		p.advanceToken()
		source.OrdinalityColumn = p.names.parseIdent()
		if next == "OFFSET" {
			if alias := p.names.parseAlias(); alias.Key != 0 {
				source.OrdinalityColumn = alias
			}
		}
	case p.word == "AT" && source.Alias.Key != 0 && p.peekKind(1) == WordToken: // Redshift: the index of an unnested array
		p.advanceToken()
		source.OrdinalityColumn = p.names.parseIdent()
	case p.atKeyword("TABLESAMPLE", "SAMPLE") && (p.atClauseKeyword() || p.peekWord(2) == "(" && !isReserved(next)):
		p.advanceToken()
		p.skipSample()
	case p.atKeyword("USE", "FORCE", "IGNORE") && (next == "INDEX" || next == "KEY"):
		p.skipUntil("(")
		p.skipTokenOrGroup()
	case p.word == "FINAL" && (p.grammar.Has(InlineAliases) || source.Alias.Key != 0):
		p.advanceToken()
	case p.acceptPhrase("INDEXED", "BY"):
		p.names.parsePath()
	default:
		return p.acceptPhrase("NOT", "INDEXED") || p.acceptTimeTravel()
	}
	return true
}

func (p *fromParser) acceptTimeTravel() bool {
	switch {
	case p.word == "FOR" && isOneOf(p.peekWord(1), "SYSTEM_TIME SYSTEM SYSTEM_VERSION VERSION TIMESTAMP"):
		p.seekToken(p.index + 2)
		p.acceptKeyword("TIME")
	case p.atKeyword("VERSION", "TIMESTAMP") && p.peekWord(1) == "AS" && p.peekWord(2) == "OF":
		p.advanceToken()
	default:
		return false
	}
	if p.acceptKeyword("ALL") {
		return true
	}
	p.skipKeywords("AS", "OF", "FROM", "BETWEEN", "CONTAINED", "IN")
	p.exprs.parseExpr()
	if p.acceptKeyword("TO") {
		p.exprs.parseExpr()
	}
	return true
}

func (p *fromParser) skipSample() {
	if p.token.kind == WordToken {
		p.advanceToken()
	}
	for p.token.kind == NumberToken || p.atKeyword("(", "%", "/", "ROWS", "PERCENT", "REPEATABLE", "SEED") {
		p.skipTokenOrGroup()
	}
}
