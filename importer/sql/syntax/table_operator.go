package syntax

import "strings"

// tableOperatorParser parses PIVOT, UNPIVOT and MATCH_RECOGNIZE.
type tableOperatorParser struct{ *parseState }

func (p *tableOperatorParser) atTableOperator() bool {
	return p.atKeyword("PIVOT", "UNPIVOT", "MATCH_RECOGNIZE") && (p.peekWord(1) == "(" || p.peekWord(2) == "NULLS")
}

func (p *tableOperatorParser) parseTableOperator() *TableOperator {
	keyword := p.word
	p.skipUntil("(")
	p.expectKeyword("(")
	operator := &TableOperator{KeepsOtherColumns: true}
	switch keyword {
	case "PIVOT":
		p.parsePivot(operator)
	case "UNPIVOT":
		p.parseUnpivot(operator)
	default:
		p.parseMatchRecognize(operator)
	}
	p.skipUntil()
	p.expectKeyword(")")
	return operator
}

func (p *tableOperatorParser) parsePivot(pivot *TableOperator) {
	pivot.Measures = p.selects.parseSelectList()
	p.expectKeyword("FOR")
	for hasMore := true; hasMore; hasMore = p.atIdent() && p.peekWord(1) == "IN" {
		pivot.HasDynamicColumns = pivot.HasDynamicColumns || pivot.Labels != nil // several keys give a cross product of columns
		p.parsePivotKey(pivot)
	}
	p.parsePivotGrouping(pivot)
}

// parsePivotKey parses key IN ('a', 'b' AS c).
func (p *tableOperatorParser) parsePivotKey(pivot *TableOperator) {
	termStart := p.terms.size()
	p.exprs.parseOperand()
	switch hasIn := p.acceptKeyword("IN"); {
	case !hasIn || p.word != "(" || p.peekWord(1) == "ANY":
		pivot.HasDynamicColumns = true
		if hasIn {
			p.skipTokenOrGroup()
		}
	case p.isSubqueryAt(p.index):
		pivot.HasDynamicColumns = true
		p.exprs.parsePrimary()
	default:
		for p.advanceToken(); !p.atGroupEnd(); p.acceptKeyword(",") {
			pivot.Labels = append(pivot.Labels, p.parsePivotLabel())
		}
		p.expectKeyword(")")
	}
	pivot.Keys = p.terms.popOntoExpr(pivot.Keys, termStart)
}

func (p *tableOperatorParser) parsePivotLabel() Ident {
	p.stmt.DependsOnLiteral = true
	start := p.index
	p.exprs.parseExpr()
	text := strings.Trim(p.sliceTextFrom(start), "'\"[]`")
	if alias := p.names.parseAlias(); alias.Key != 0 {
		return alias
	}
	if p.grammar.Has(QuotedPivotLabels) && p.tokens[start].kind == StringToken {
		text = p.sliceTextFrom(start)
	}
	return Ident{Text: text, Key: HashName(text), IsQuoted: true}
}

func (p *tableOperatorParser) parsePivotGrouping(pivot *TableOperator) {
	if p.acceptPhrase("GROUP", "BY") {
		pivot.GroupingColumns, pivot.KeepsOtherColumns = p.selects.parseSelectList(), false
	}
}

func (p *tableOperatorParser) parseUnpivot(unpivot *TableOperator) {
	unpivot.Kind = Unpivot
	values := p.names.parseIdentOrList()
	p.expectKeyword("FOR")
	unpivot.Labels = p.names.parseIdentOrList()
	p.expectKeyword("IN")
	p.expectKeyword("(")
	unpivot.addUnpivotMeasures(values, p.parseUnpivotColumns())
	p.expectKeyword(")")
}

// parseUnpivotColumns parses the IN list of UNPIVOT, and returns one row of source columns for each entry.
func (p *tableOperatorParser) parseUnpivotColumns() (rows [][]Expr) {
	for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") && !p.atListEnd() {
		rows = append(rows, p.queries.parseRow())
		p.names.parseAlias()
	}
	return rows
}

func (o *TableOperator) addUnpivotMeasures(values []Ident, rows [][]Expr) {
	for i, name := range values {
		measure := SelectItem{Name: name, HasAlias: true}
		for _, row := range rows {
			if i < len(row) {
				measure.Expr = append(measure.Expr, row[i]...)
			}
		}
		o.Measures = append(o.Measures, measure)
	}
}

// parsePivotStatement parses DuckDB's PIVOT t ON k USING sum(v), and its UNPIVOT.
func (p *tableOperatorParser) parsePivotStatement() *Query {
	isUnpivot := p.word == "UNPIVOT"
	p.advanceToken()
	source, operator := p.from.parseFromItem(), &TableOperator{KeepsOtherColumns: true}
	source.Operators = append(source.Operators, operator)
	if isUnpivot {
		p.expectKeyword("ON")
		rows, values := p.parseUnpivotColumns(), []Ident{NewIdent("value")}
		operator.Kind, operator.Labels = Unpivot, []Ident{NewIdent("name")}
		if p.acceptPhrase("INTO", "NAME") {
			operator.Labels[0], values = p.names.parseIdent(), nil
			for p.acceptAnyKeyword("VALUE", "VALUES", ",") {
				values = append(values, p.names.parseIdentOrList()...)
			}
		}
		operator.addUnpivotMeasures(values, rows)
		return newSelectAll(source)
	}
	for hasMore := p.acceptKeyword("ON"); hasMore; hasMore = p.acceptKeyword(",") {
		operator.HasDynamicColumns = operator.HasDynamicColumns || operator.Keys != nil
		p.parsePivotKey(operator)
		if p.exprs.acceptOperator() != noOperator {
			operator.Keys = append(operator.Keys, p.exprs.parseExpr()...)
		}
	}
	operator.Measures = []SelectItem{{}}
	if p.acceptKeyword("USING") {
		operator.Measures = p.selects.parseSelectList()
	}
	p.parsePivotGrouping(operator)
	return newSelectAll(source)
}

func (p *tableOperatorParser) parseMatchRecognize(match *TableOperator) {
	match.Kind, match.KeepsOtherColumns = MatchRecognize, false
	termStart := p.terms.size()
	for !p.atGroupEnd() {
		switch {
		case p.acceptPhrase("PARTITION", "BY"):
			for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
				start := p.terms.size()
				name := p.exprs.parseExprTerms().name
				match.GroupingColumns = append(match.GroupingColumns, SelectItem{Name: name, Expr: p.terms.popExpr(start)})
			}
		case p.acceptPhrase("ORDER", "BY"):
			p.calls.parseKeyList(false)
		case p.acceptKeyword("MEASURES"):
			for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
				p.acceptAnyKeyword("FINAL", "RUNNING")
				match.Measures = append(match.Measures, SelectItem{Expr: stripPatternVariables(p.exprs.parseExpr()), Name: p.names.parseAlias(), HasAlias: true})
			}
		case p.acceptPhrase("ALL", "ROWS"):
			match.KeepsOtherColumns = true
		case p.acceptKeyword("DEFINE"):
			for hasMore := true; hasMore; hasMore = p.acceptKeyword(",") {
				p.seekToken(p.index + 2)
				p.exprs.parseExprTerms()
			}
		default:
			p.skipTokenOrGroup()
		}
	}
	match.Keys = stripPatternVariables(p.terms.popExpr(termStart))
}

// stripPatternVariables turns up.price into price, because all variables of a MATCH_RECOGNIZE pattern refer to its
// single input.
func stripPatternVariables(expr Expr) Expr {
	remainingTerms := expr[:0]
	for _, term := range expr {
		if term.Kind == ColumnTerm {
			term.Path = term.Path[len(term.Path)-1:]
		}
		term.EqualsNext = false
		if term.Kind != RowTerm {
			remainingTerms = append(remainingTerms, term)
		}
	}
	return remainingTerms
}
