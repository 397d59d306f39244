package syntax

import "strings"

// columnOptionKeywords are the words that may follow a column's name where its type is left out.
const columnOptionKeywords = `AS COMMENT NOT NULL DEFAULT PRIMARY UNIQUE CHECK REFERENCES CONSTRAINT COLLATE GENERATED WITH OPTIONS MASKING MASK TAG
	PROJECTION ENCODE CODEC ALIAS MATERIALIZED EPHEMERAL TTL DROP UNSET ADD RESET RESTART REMOVE FIRST AFTER SYNC`

// recordColumnType adds the type at the cursor, if there is one, to Statement.ColumnTypes. It leaves the cursor
// unchanged.
func (p *nameParser) recordColumnType(column Ident) {
	if p.token.kind != WordToken && p.token.kind != QuotedNameToken || isOneOf(p.word, columnOptionKeywords) || p.word == "SET" && p.peekKind(2) != StringToken {
		return
	}
	start := p.index
	p.skipType()
	p.stmt.ColumnTypes = append(p.stmt.ColumnTypes, ColumnType{column, strings.Join(strings.Fields(p.sliceTextFrom(start)), " ")})
	p.seekToken(start)
}

func (p *nameParser) atGenericType() bool {
	return p.peekWord(1) == "<" && p.atKeyword("ARRAY", "STRUCT", "MAP", "RANGE", "TABLE", "UNIONTYPE") && p.peekKind(2) != NumberToken
}

func (p *nameParser) skipAngleBrackets() {
	for depth := 0; !p.atGroupEnd(); {
		switch p.word {
		case "<":
			depth++
		case ">":
			depth--
		}
		p.skipTokenOrGroup()
		if depth == 0 {
			return
		}
	}
}

func (p *nameParser) skipType() {
	isGeneric, isInterval := p.atGenericType(), p.word == "INTERVAL"
	p.parsePath()
	if isGeneric {
		p.skipAngleBrackets()
	}
	for {
		switch {
		case p.atKeyword("(", "["):
			p.skipTokenOrGroup()
		case p.atKeyword("PRECISION", "VARYING", "UNSIGNED"), isInterval && (isTimeUnit(p.word) || p.word == "TO"):
			p.advanceToken()
		case p.atKeyword("WITH", "WITHOUT") && (p.peekWord(1) == "TIME" || p.peekWord(1) == "LOCAL"):
			p.skipKeywords("WITH", "WITHOUT", "LOCAL", "TIME", "ZONE")
		default:
			return
		}
	}
}
