package syntax

// bulkParser parses the statements that load, export or refresh a whole table, such as COPY and UNLOAD.
type bulkParser struct{ *parseState }

// acceptBulkStatement consumes a bulk statement if one is at the cursor.
func (p *bulkParser) acceptBulkStatement() bool {
	switch {
	case p.acceptKeyword("COPY"):
		p.parseCopy()
	case p.acceptKeyword("UNLOAD"):
		p.parseUnload()
	case p.acceptPhrase("LOAD", "DATA"):
		p.parseLoadData()
	case p.acceptPhrase("BULK", "INSERT"):
		table := p.names.parseTargetName()
		p.expectKeyword("FROM")
		p.setFileLoad(&WriteTarget{Name: table}, p.names.parseTableName())
	case p.acceptPhrase("EXPORT", "DATA"):
		target := &WriteTarget{Name: p.findURIOption(), MatchesByName: true}
		p.skipUntil("AS")
		p.advanceToken()
		target.Query = p.queries.parseQuery()
		p.stmt.Kind, p.stmt.Targets = InsertStatement, []*WriteTarget{target}
	case p.acceptPhrase("APPLY", "CHANGES", "INTO"):
		target := &WriteTarget{Name: p.names.parseTableName(), Actions: []WriteAction{{AssignsAllColumns: true}}}
		p.expectKeyword("FROM")
		source := &FromItem{}
		p.acceptPhrase("STREAM", "(")
		source.Name = p.names.parseTableName()
		p.stmt.Kind, p.stmt.Targets, p.stmt.From = MergeStatement, []*WriteTarget{target}, []*FromItem{source}
		p.seekToken(len(p.tokens))
	case p.acceptKeyword("CACHE"):
		p.skipKeywords("LAZY", "TABLE")
		p.ddl.parseCreateTable(true)
		if p.stmt.Targets[0].Query == nil {
			p.stmt.Kind, p.stmt.Targets = OtherStatement, nil
		}
		p.stmt.IsTemporary = true
	case p.acceptPhrase("REFRESH", "MATERIALIZED", "VIEW"):
		p.acceptKeyword("CONCURRENTLY")
		p.stmt.Kind, p.stmt.Targets = InsertStatement, []*WriteTarget{{Name: p.names.parseTableName()}}
	default:
		return false
	}
	p.skipStatementTail()
	return true
}

func (p *bulkParser) parseCopy() {
	hasInto := p.acceptKeyword("INTO")
	var query *Query
	target := &WriteTarget{}
	if p.word == "(" {
		query = p.queries.parseSubquery()
	} else {
		target.Name = p.names.parseTableName()
		if p.word == "(" {
			target.Columns = p.names.parseIdentList()
		}
	}
	if p.acceptKeyword("TO") {
		if query == nil {
			query = newSelectColumns(target)
		}
		p.stmt.Kind, p.stmt.Query = QueryStatement, query
		if p.token.kind == StringToken {
			p.stmt.Kind, p.stmt.Query = InsertStatement, nil
			p.stmt.Targets = []*WriteTarget{{Name: p.names.parseTableName(), MatchesByName: true, Query: query}}
		}
		return
	}
	p.stmt.Kind, p.stmt.Targets = InsertStatement, []*WriteTarget{target}
	target.MatchesByName = target.Name.Kind == StageName || target.Name.Kind == FileName
	switch {
	case !p.acceptKeyword("FROM"), p.word == "PROGRAM":
	case p.word == "STDIN":
		p.splitter.skipCopyData()
	case p.splitter.inClientCopy() && p.token.kind != StringToken:
		p.setFileLoad(target, newDynamicName("a file's name without quotes", p.tokenPos()))
	case p.word == "(":
		target.Query = p.queries.parseSubquery()
	case hasInto && target.MatchesByName:
		target.Query = newSelectAll(&FromItem{Name: p.names.parseTableName()})
	default:
		p.setFileLoad(target, p.names.parseTableName())
	}
}

func newSelectColumns(target *WriteTarget) *Query {
	query := newSelectAll(&FromItem{Name: target.Name})
	if target.Columns != nil {
		query.Select.Items = nil
	}
	for i, name := range target.Columns {
		query.Select.Items = append(query.Select.Items, SelectItem{Name: name, Expr: Expr{{Path: target.Columns[i : i+1]}}})
	}
	return query
}

func (p *bulkParser) setFileLoad(target *WriteTarget, files Name) {
	target.Query, target.Columns, target.MatchesByName = newSelectAll(&FromItem{Name: files}), nil, true
	p.stmt.Kind, p.stmt.Targets = InsertStatement, []*WriteTarget{target}
}

func (p *bulkParser) parseUnload() {
	var query *Query
	if p.peekKind(1) == StringToken {
		p.advanceToken()
		inner := p.procedural.newEmbeddedParser(p.readStringValue(), 1)
		stmt := inner.Next()
		if stmt == nil || stmt.Kind != QueryStatement {
			p.failStatement("the query to unload could not be read")
		}
		query = stmt.Query
		p.seekToken(p.index + 2)
	} else {
		query = p.queries.parseSubquery()
	}
	p.expectKeyword("TO")
	p.stmt.Kind, p.stmt.Targets = InsertStatement, []*WriteTarget{{Name: p.names.parseTableName(), MatchesByName: true, Query: query}}
}

// parseLoadData parses the LOAD DATA of Hive, MySQL and BigQuery.
func (p *bulkParser) parseLoadData() {
	var files Name
	p.skipUntil("INPATH", "INFILE", "INTO", "OVERWRITE")
	if p.acceptAnyKeyword("INPATH", "INFILE") {
		files = p.names.parseTableName()
	}
	p.skipUntil("INTO", "OVERWRITE")
	target := &WriteTarget{IsOverwrite: p.acceptKeyword("OVERWRITE")}
	p.skipKeywords("INTO", "TABLE")
	target.Name = p.names.parseTableName()
	if files.Parts == nil {
		files = p.findURIOption()
	}
	p.setFileLoad(target, files)
}

// findURIOption returns the location in BigQuery's uri = '…' or uris = ['…'] option in the rest of the statement.
func (p *bulkParser) findURIOption() Name {
	defer p.seekToken(p.index)
	for p.token.kind != endToken && !p.acceptAnyKeyword("URI", "URIS") {
		p.advanceToken()
	}
	p.skipKeywords("=", "[")
	if p.token.kind != StringToken {
		return newDynamicName("the files", p.tokenPos())
	}
	return p.names.parseTableName()
}
