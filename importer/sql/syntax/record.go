package syntax

// fieldNaming is how a constructor names the fields of the record that it builds.
type fieldNaming uint8

const (
	notRecord    fieldNaming = iota
	namedByAlias             // STRUCT(a, b AS c), struct_pack(c := b)
	namedByPairs             // named_struct('c', b)
	namedByKeys              // {'c': b}
)

func findFieldNaming(function string) fieldNaming {
	switch function {
	case "STRUCT", "STRUCT_PACK", "ROW":
		return namedByAlias
	case "NAMED_STRUCT", "OBJECT_CONSTRUCT", "OBJECT_CONSTRUCT_KEEP_NULL":
		return namedByPairs
	}
	return notRecord
}

// preservesFields reports whether function returns record arguments unchanged, collects them in an array, or extracts
// them from one.
func preservesFields(function string) bool {
	switch function {
	case "COALESCE", "IFNULL", "NVL", "IF", "IFF", "ANY_VALUE", "ARBITRARY", "FIRST", "LAST", "FIRST_VALUE", "LAST_VALUE", "LAG", "LEAD",
		"ARRAY", "ARRAY_CONSTRUCT", "ARRAY_AGG", "ARRAY_CONCAT", "ARRAY_CONCAT_AGG", "LIST", "COLLECT_LIST", "EXPLODE", "EXPLODE_OUTER", "UNNEST":
		return true
	}
	return findFieldNaming(function) != notRecord
}

// takesRowArgument reports whether function usually takes a whole row, as in to_jsonb(t).
func takesRowArgument(function string) bool {
	switch function {
	case "TO_JSON", "TO_JSONB", "ROW_TO_JSON", "JSON_AGG", "JSONB_AGG", "TO_JSON_STRING", "HSTORE":
		return true
	}
	return false
}

// pushRecordField pushes the RecordFieldTerm for the constructor argument between token index start and the cursor,
// whose terms begin at termStart. position counts arguments from 1. It pushes nothing for the key of a key-value pair.
func (p *callParser) pushRecordField(naming fieldNaming, position, start, termStart int, name Ident) {
	nameIndex := -1
	switch {
	case naming == namedByPairs && position%2 == 1:
		return
	case naming == namedByPairs:
		name = (Ident{})
		if p.tokenAt(start-2).kind == StringToken && isOneOf(p.wordAt(start-3), "( ,") {
			nameIndex = start - 2
		}
	case naming == namedByKeys:
		name = (Ident{})
		if p.wordAt(start-1) == ":" {
			nameIndex = start - 2
		}
	case p.wordAt(start+1) == ":=" || p.wordAt(start+1) == "=>":
		nameIndex = start
	case p.wordAt(p.index-2) == "AS":
		nameIndex = p.index - 1
	}
	if kind := p.tokenAt(nameIndex).kind; isIdent(kind) || kind == StringToken {
		end := p.index
		p.seekToken(nameIndex)
		name = p.names.parseIdent()
		p.seekToken(end)
	}
	p.terms.pushTerm(Term{Kind: RecordFieldTerm, Path: p.identArena.Copy([]Ident{name}), OperandCount: p.terms.countTermsSince(termStart)})
}

// applyTypeFieldNames renames the fields of a record after the type at token index start, as in CAST(ROW(a, b) AS ROW(x
// int, y int)) and STRUCT<x INT64, y INT64>(a, b). It returns false unless the terms from termStart are exactly one
// record with as many fields as the type.
func (p *callParser) applyTypeFieldNames(termStart, start int) bool {
	last := p.terms.size() - 1
	if last < termStart || p.terms.entries[last].Kind != RecordTerm || p.terms.entries[last].OperandCount != p.terms.countTermsSince(termStart)-1 ||
		!isOneOf(p.wordAt(start), "ROW STRUCT") || !isOneOf(p.wordAt(start+1), "( <") {
		return false
	}
	names := p.parseTypeFieldNames(start + 1)
	for i := last - 1; i >= termStart; i -= 1 + int(p.terms.entries[i].OperandCount) {
		if len(names) == 0 || p.terms.entries[i].Kind != RecordFieldTerm {
			return false
		}
		p.terms.entries[i].Path[0], names = names[len(names)-1], names[:len(names)-1]
	}
	return len(names) == 0
}

// parseTypeFieldNames returns the first word of each entry in the parentheses or angle brackets that open at openIndex.
func (p *callParser) parseTypeFieldNames(openIndex int) (names []Ident) {
	defer p.seekToken(p.index)
	for p.seekToken(openIndex + 1); p.atIdent(); p.advanceToken() {
		names = append(names, p.names.parseIdent())
		for p.skipUntil(",", "<", ">"); p.word == "<"; p.skipUntil(",", "<", ">") {
			p.names.skipAngleBrackets()
		}
		if p.word != "," {
			break
		}
	}
	return names
}
