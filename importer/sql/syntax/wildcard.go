package syntax

import (
	"regexp"
	"strings"
)

// acceptWildcard consumes *, t.* or COLUMNS(…), if one is next.
func (p *selectParser) acceptWildcard() *Wildcard {
	n := 0
	for isIdent(p.peekKind(n)) && p.peekWord(n+1) == "." {
		n += 2
	}
	if p.word == "COLUMNS" && p.peekWord(1) == "(" {
		return p.acceptColumnsSelector()
	}
	if p.peekWord(n) != "*" {
		return nil
	}
	wildcard := &Wildcard{Pos: p.tokenPos()}
	if n > 0 {
		wildcard.Qualifier = p.names.parsePath()
		if p.grammar.Has(DottedQuotedNames) {
			wildcard.Qualifier = splitDottedIdent(wildcard.Qualifier)
		}
		p.advanceToken()
	}
	p.advanceToken()
	p.parseWildcardModifiers(wildcard)
	return wildcard
}

func (p *selectParser) acceptColumnsSelector() *Wildcard {
	end := p.findIndexAfter(p.index + 1)
	if next := p.wordAt(end); next != "," && next != "FROM" && next != "APPLY" && next != "EXCEPT" {
		return nil
	}
	wildcard := &Wildcard{Pos: p.tokenPos()}
	p.seekToken(p.index + 2)
	switch {
	case p.acceptKeyword("*"):
		p.parseWildcardModifiers(wildcard)
	case p.token.kind == StringToken && p.peekWord(1) == ")":
		wildcard.Pattern = p.readStringValue()
	default:
		wildcard.IsOpaque = true
	}
	p.seekToken(end)
	p.parseWildcardModifiers(wildcard)
	return wildcard
}

func (p *selectParser) parseWildcardModifiers(wildcard *Wildcard) {
	for {
		switch {
		case p.word == "EXCLUDE", p.word == "EXCEPT" && !p.isSubqueryAt(p.index+1) && !isOneOf(p.peekWord(1), "SELECT ALL DISTINCT"):
			p.advanceToken()
			wildcard.ExcludedColumns = append(wildcard.ExcludedColumns, p.names.parseIdentOrList()...)
		case p.acceptKeyword("REPLACE"):
			wildcard.Replacements = append(wildcard.Replacements, p.parseItemOrList()...)
		case p.acceptKeyword("RENAME"):
			for _, item := range p.parseItemOrList() {
				if len(item.Expr) == 1 && item.Expr[0].Kind == ColumnTerm {
					path := item.Expr[0].Path
					wildcard.Renames = append(wildcard.Renames, [2]Ident{path[len(path)-1], item.Name})
				}
			}
		case p.atKeyword("ILIKE", "LIKE") && p.peekKind(1) == StringToken:
			p.advanceToken()
			wildcard.Pattern = "(?i)^" + strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(p.readStringValue())) + "$"
			p.advanceToken()
		case p.acceptKeyword("APPLY"):
			wildcard.IsOpaque = true
			p.skipTokenOrGroup()
		default:
			return
		}
	}
}

func (p *selectParser) parseItemOrList() []SelectItem {
	p.enterNesting()
	defer p.leaveNesting()
	if !p.acceptKeyword("(") {
		return []SelectItem{p.parseSelectItem()}
	}
	items := p.parseSelectList()
	p.expectKeyword(")")
	return items
}
