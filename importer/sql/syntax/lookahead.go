package syntax

func (c *tokenCursor) atIdent() bool { return isIdent(c.token.kind) }

func isIdent(kind TokenKind) bool {
	return kind == WordToken || kind == QuotedNameToken || kind == TemplateToken
}

// atClauseKeyword reports whether the current word continues the statement, and therefore is not an alias. Most such
// words are also valid names, so the following tokens decide.
func (c *tokenCursor) atClauseKeyword() bool {
	next := c.peekWord(1)
	switch c.word {
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "CONNECT":
		return next == "BY" || next == "SIBLINGS" || next == "ALL"
	case "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "OUTER", "STRAIGHT_JOIN", "LATERAL", "FOR", "SET",
		"END", "LOOP", "DO", "VALUES", "TABLESAMPLE", "MATCH_RECOGNIZE", "MATCH_CONDITION", "PREWHERE", "RETURNING":
		return next != "," && next != "FROM"
	case "SEMI", "ANTI", "ASOF", "POSITIONAL", "GLOBAL", "ANY", "ALL", "ARRAY", "PASTE", "DIRECTED":
		return c.countJoinKeywords() > 0
	case "LIMIT", "OFFSET", "QUALIFY", "MINUS", "FETCH", "OUTPUT":
		return c.peekKind(1) != endToken && next != "," && next != ")" && (!isReserved(next) || next == "SELECT")
	case "WINDOW":
		return c.peekWord(2) == "AS"
	case "START":
		return next == "WITH"
	case "PIVOT", "UNPIVOT", "OPTION", "PARTITION", "SAMPLE":
		return next == "(" || next == "INCLUDE" || next == "EXCLUDE" || next == "BY" || c.peekKind(1) == NumberToken
	case "SETTINGS":
		return c.peekWord(2) == "="
	case "FORMAT":
		return c.peekKind(1) == WordToken && (c.peekKind(2) == endToken || c.peekWord(2) == "SETTINGS") && c.grammar.Has(InlineAliases)
	case "USE", "FORCE", "IGNORE":
		return next == "INDEX" || next == "KEY" || c.word == "USE" && c.grammar.Has(BatchStatements)
	case "LOCK":
		return next == "IN"
	case "INSERT", "UPDATE", "DELETE":
		return next != "," && next != "FROM" || c.word == "DELETE"
	case "COMMENT":
		return c.peekKind(1) == StringToken
	case "ROW":
		return next == "FORMAT"
	case "EXCLUDE":
		return next == "(" || isIdent(c.peekKind(1)) && !isReserved(next)
	case "FINAL":
		return c.grammar.Has(InlineAliases)
	}
	return isReserved(c.word) || c.atNextStatement()
}

func (c *tokenCursor) isClauseKeywordAt(i int) bool {
	defer c.seekToken(c.index)
	c.seekToken(i)
	return c.atClauseKeyword()
}

// atNextStatement reports whether a new statement starts at the cursor without a preceding semicolon.
func (c *tokenCursor) atNextStatement() bool {
	if !startsStatement(c.word) {
		if c.grammar.Has(BatchStatements) && c.token.kind == WordToken && c.peekWord(1) == ":" { // a label
			return true
		}
		return c.word == "WITH" && c.grammar.Has(BatchStatements|DialectUnknown) && c.isCTEAt(c.index+1)
	}
	switch next := c.peekWord(1); {
	case next == ",", c.word == "UPDATE" && next == "POPULATION", c.word == "MERGE" && next == "RANGE", next == "(" && c.atKeyword("UPDATE", "SET"),
		c.atKeyword("DELETE", "UPDATE", "SET") && isOneOf(next, "CASCADE RESTRICT NO SET NULL DEFAULT"): // a foreign key's action
		return false
	}
	return c.grammar.Has(BatchStatements) || c.grammar.Has(DialectUnknown) && c.lexer.isLineStart(int(c.token.pos))
}

// isCTEAt reports whether a CTE starts at token index i. It distinguishes WITH name AS (…) from the WITH of hints and
// options.
func (c *tokenCursor) isCTEAt(i int) bool {
	if c.wordAt(i) == "RECURSIVE" || c.grammar.Has(InlineAliases) {
		return true
	}
	next := i + 1
	if c.wordAt(next) == "(" {
		next = c.findIndexAfter(next)
	}
	return isIdent(c.tokenAt(i).kind) && c.wordAt(next) == "AS" && isOneOf(c.wordAt(next+1), "( NOT MATERIALIZED")
}

// isSubqueryAt reports whether the parenthesis at token index i encloses a query, rather than an expression or a join
// that starts with one.
func (c *tokenCursor) isSubqueryAt(i int) bool {
	for depth := 0; c.wordAt(i) == "(" && depth < MaxDepth; depth++ {
		i++
		switch c.wordAt(i) {
		case "SELECT", "WITH", "FROM":
			return true
		case "VALUES":
			return c.wordAt(i+1) != "," && c.wordAt(i+1) != ")" && !c.inUpsert
		case "DESCRIBE", "SHOW":
			return c.grammar.Has(PrefixAliases) && isIdent(c.tokenAt(i+1).kind) && !isReserved(c.wordAt(i+1))
		case "MERGE", "INSERT", "UPDATE", "DELETE":
			return isIdent(c.tokenAt(i + 1).kind)
		case "TABLE", "PIVOT", "UNPIVOT":
			return isIdent(c.tokenAt(i+1).kind) && !isReserved(c.wordAt(i+1)) || c.isSubqueryAt(i+1) && c.wordAt(i) != "TABLE"
		case "(":
			switch c.wordAt(c.findIndexAfter(i)) {
			case ")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "|>":
				continue
			}
		}
		return false
	}
	return false
}

func (c *tokenCursor) atQueryStart() bool {
	return c.atKeyword("SELECT", "VALUES", "FROM") || c.word == "WITH" && c.isCTEAt(c.index+1) || c.word == "(" && c.isSubqueryAt(c.index)
}

// countJoinKeywords counts the words of the join operator at the cursor.
func (c *tokenCursor) countJoinKeywords() int {
	for n := range 6 {
		switch c.peekWord(n) {
		case "JOIN", "STRAIGHT_JOIN":
			return n + 1
		case "APPLY":
			if n == 1 {
				return 2
			}
			return 0
		case "LEFT", "RIGHT", "FULL", "INNER", "CROSS", "NATURAL", "OUTER", "SEMI", "ANTI", "ASOF", "POSITIONAL",
			"GLOBAL", "ANY", "ALL", "ARRAY", "PASTE", "DIRECTED":
		case "HASH", "LOOP", "MERGE", "REMOTE":
			if n == 0 {
				return 0
			}
		default:
			return 0
		}
	}
	return 0
}

// atListEnd reports whether a list ends at the cursor, possibly after a trailing comma.
func (c *tokenCursor) atListEnd() bool {
	switch c.word {
	case "FROM", "WHERE", "INTO", "UNION", "HAVING", "|>":
		return true
	case "FOR":
		return isIdent(c.peekKind(1)) && c.peekWord(2) == "IN"
	case "GROUP", "ORDER", "LIMIT", "QUALIFY", "WINDOW":
		return c.atClauseKeyword() && (c.peekKind(1) != SymbolToken || c.peekWord(1) == "(")
	}
	return c.atGroupEnd()
}
