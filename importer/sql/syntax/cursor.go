package syntax

import (
	"fmt"
	"slices"
	"strconv"
)

// tokenCursor is a position in the tokens of one statement. Its methods take keywords in upper case, and treat a symbol
// such as "(" as a keyword.
//
// Methods of the cursor and the parsers follow one naming scheme: atX tests the current token without moving,
// acceptX consumes X if it is present and reports whether it was, parseX consumes X or fails the statement, and
// skipX consumes X and discards it.
type tokenCursor struct {
	lexer       lexer
	src         string
	upperSource string // src in upper case, with the same offsets
	grammar     Grammar
	baseOffset  int // the offset of src in the script; nonzero for SQL embedded in a string

	tokens []rawToken // up to the next statement terminator, followed by an endToken
	index  int
	token  rawToken // tokens[index]
	word   string   // toKeyword(token)

	depth    int  // the nesting depth, limited to MaxDepth
	inUpsert bool // in the assignments of ON CONFLICT or ON DUPLICATE KEY, where VALUES(x) is a function
}

func (c *tokenCursor) resetCursor(script string, grammar Grammar) {
	c.lexer = lexer{src: script, grammar: grammar}
	c.src, c.upperSource, c.grammar = script, toUpperASCII(script), grammar
	c.tokens = append(c.tokens[:0], rawToken{})
	c.seekToken(0)
}

// seekToken moves to the token at index i. The last token is always an endToken.
func (c *tokenCursor) seekToken(i int) {
	c.index = min(i, len(c.tokens)-1)
	c.token = c.tokens[c.index]
	c.word = c.toKeyword(c.token)
}

func (c *tokenCursor) advanceToken() { c.seekToken(c.index + 1) }

// toKeyword returns the text of a word or symbol in upper case, and "" for other tokens, so that they match no keyword.
func (c *tokenCursor) toKeyword(t rawToken) string {
	if t.kind == WordToken || t.kind == SymbolToken {
		return c.upperSource[t.pos:t.end]
	}
	return ""
}

// tokenAt returns tokens[i], or the endToken if i is out of range.
func (c *tokenCursor) tokenAt(i int) rawToken { return c.tokens[min(uint(i), uint(len(c.tokens)-1))] }

func (c *tokenCursor) wordAt(i int) string { return c.toKeyword(c.tokenAt(i)) }

func (c *tokenCursor) peekWord(n int) string { return c.wordAt(c.index + n) }

func (c *tokenCursor) peekKind(n int) TokenKind {
	return c.tokenAt(c.index + n).kind
}

func (c *tokenCursor) tokenText() string { return c.src[c.token.pos:c.token.end] }

func (c *tokenCursor) tokenPos() int { return c.toScriptOffset(int(c.token.pos)) }

// sliceTextFrom returns the source from the token at start to the last one consumed.
func (c *tokenCursor) sliceTextFrom(start int) string {
	return c.src[c.tokens[start].pos:c.tokens[max(c.index-1, start)].end]
}

// isAdjacent reports whether the token n positions ahead directly follows the previous token, with no space between
// them.
func (c *tokenCursor) isAdjacent(n int) bool {
	return c.index+n > 0 && c.peekKind(n) != endToken && c.tokenAt(c.index+n-1).end == c.tokenAt(c.index+n).pos
}

func (c *tokenCursor) atKeyword(words ...string) bool {
	return slices.Contains(words, c.word)
}

func (c *tokenCursor) acceptKeyword(word string) bool {
	if c.word != word {
		return false
	}
	c.advanceToken()
	return true
}

func (c *tokenCursor) acceptAnyKeyword(words ...string) bool {
	if !c.atKeyword(words...) {
		return false
	}
	c.advanceToken()
	return true
}

// acceptPhrase consumes words if they all follow in order, and nothing otherwise.
func (c *tokenCursor) acceptPhrase(words ...string) bool {
	if c.word != words[0] {
		return false
	}
	for n := 1; n < len(words); n++ {
		if c.peekWord(n) != words[n] {
			return false
		}
	}
	c.seekToken(c.index + len(words))
	return true
}

func (c *tokenCursor) skipKeywords(words ...string) {
	for c.atKeyword(words...) {
		c.advanceToken()
	}
}

func (c *tokenCursor) expectKeyword(word string) {
	if !c.acceptKeyword(word) {
		c.failExpecting(word)
	}
}

// findIndexAfter returns the index after the token at i or, if that token opens a bracket, after its closing bracket.
func (c *tokenCursor) findIndexAfter(i int) int { return max(i, int(c.tokenAt(i).closingIndex)) + 1 }

func (c *tokenCursor) skipTokenOrGroup() { c.seekToken(c.findIndexAfter(c.index)) }

func (c *tokenCursor) skipParentheses() {
	if c.word == "(" {
		c.skipTokenOrGroup()
	}
}

// atGroupEnd reports whether the statement or the enclosing bracket ends here.
func (c *tokenCursor) atGroupEnd() bool {
	return c.token.kind == endToken || c.atKeyword(")", "]", "}")
}

// skipUntil advances to one of words, or to the end of the enclosing bracket or the statement. It skips nested
// brackets.
func (c *tokenCursor) skipUntil(words ...string) {
	for !c.atGroupEnd() && !c.atKeyword(words...) {
		c.skipTokenOrGroup()
	}
}

// describeToken describes the current token for a diagnostic, without disclosing the value of a literal.
func (c *tokenCursor) describeToken() string {
	switch c.token.kind {
	case endToken:
		return "the end of the statement"
	case StringToken:
		return "a string"
	case NumberToken:
		return "a number"
	case TemplateToken:
		return "a template"
	}
	return fmt.Sprintf("%.40q", c.tokenText())
}

// failStatement panics with a Diagnostic, which statementParser.parseStatement recovers.
func (c *tokenCursor) failStatement(reason string) { panic(Diagnostic{c.tokenPos(), reason}) }

func (c *tokenCursor) failExpecting(expected string) {
	c.failStatement("expected " + expected + ", found " + c.describeToken())
}

func (c *tokenCursor) enterNesting() {
	c.depth++
	if c.depth > MaxDepth {
		c.failStatement("nested more than " + strconv.Itoa(MaxDepth) + " deep")
	}
}

func (c *tokenCursor) leaveNesting() { c.depth-- }

func (c *tokenCursor) toScriptOffset(localOffset int) int { return c.baseOffset + localOffset }

// skipStatement skips the rest of a statement that has no lineage.
func (c *tokenCursor) skipStatement() {
	inPrivilegeList := c.atKeyword("GRANT", "REVOKE", "DENY")
	for c.skipTokenOrGroup(); c.token.kind != endToken; c.skipTokenOrGroup() {
		inPrivilegeList = inPrivilegeList && !c.atKeyword("TO", "FROM")
		if !inPrivilegeList && c.grammar.Has(BatchStatements) && c.atNextStatement() {
			return
		}
	}
}

// skipStatementTail is skipStatement for a cursor that may already be at the statement's end.
func (c *tokenCursor) skipStatementTail() {
	if c.token.kind != endToken && !c.atNextStatement() {
		c.skipStatement()
	}
}
