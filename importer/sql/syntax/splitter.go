package syntax

import (
	"slices"
	"strings"

	"riffle/importer/sql/buffers"
)

// statementSplitter fills the cursor with the tokens of one statement at a time, and handles the client commands
// that affect where a statement ends.
type statementSplitter struct {
	*parseState
	openBrackets  []int32 // the token indexes of the brackets that are not yet closed
	unclosedIndex int     // the token index of a quote or bracket that is never closed, or -1
	endsBatch     bool    // GO follows the current tokens
}

// readStatementTokens reads the tokens up to the next statement terminator and matches their brackets. It returns false
// at the end of the script.
func (s *statementSplitter) readStatementTokens() bool {
	if s.lexer.pos >= len(s.src) {
		return false
	}
	if s.endsBatch {
		s.procedural.routine, s.procedural.blockDepth, s.endsBatch = Name{}, 0, false
	}
	s.tokens, s.openBrackets, s.unclosedIndex = s.tokens[:0], s.openBrackets[:0], -1
	for t := s.lexer.nextToken(); !s.consumeTerminator(t); t = s.lexer.nextToken() {
		index := int32(len(s.tokens))
		switch c := s.src[t.pos]; {
		case t.kind == UnterminatedToken:
			s.unclosedIndex = int(index)
		case t.kind != SymbolToken:
		case c == '(' || c == '[' || c == '{':
			s.openBrackets = append(s.openBrackets, index)
		case (c == ')' || c == ']' || c == '}') && len(s.openBrackets) > 0:
			last := len(s.openBrackets) - 1
			s.tokens[s.openBrackets[last]].closingIndex, s.openBrackets = index, s.openBrackets[:last]
		}
		s.tokens = buffers.AppendDoubling(s.tokens, t)
	}
	for _, open := range s.openBrackets {
		s.tokens[open].closingIndex = int32(len(s.tokens))
	}
	if s.unclosedIndex < 0 && len(s.openBrackets) > 0 {
		s.unclosedIndex = int(s.openBrackets[0])
	}
	if s.grammar.Has(DialectUnknown) {
		s.reclassifyDoubleQuoted()
	}
	s.tokens = append(s.tokens, rawToken{pos: s.lexer.lastToken.pos, end: s.lexer.lastToken.pos})
	s.seekToken(0)
	return true
}

// reclassifyDoubleQuoted treats "text" as a string literal if the statement quotes identifiers with backticks.
func (s *statementSplitter) reclassifyDoubleQuoted() {
	isQuotedWith := func(t rawToken, quote byte) bool { return t.kind == QuotedNameToken && s.src[t.pos] == quote }
	if !slices.ContainsFunc(s.tokens, func(t rawToken) bool { return isQuotedWith(t, '`') }) {
		return
	}
	for i, t := range s.tokens {
		if isQuotedWith(t, '"') && !isOneOf(s.wordAt(i-1), ". FROM JOIN INTO TABLE") && s.wordAt(i+1) != "." {
			s.tokens[i].kind = StringToken
		}
	}
}

// inClientCopy reports whether the tokens are those of psql's \copy, which ends with its line.
func (s *statementSplitter) inClientCopy() bool {
	return len(s.tokens) > 0 && s.tokens[0].pos > 0 && s.src[s.tokens[0].pos-1] == '\\'
}

// consumeTerminator reports whether t ends the current statement. It also consumes the rest of a line that holds GO,
// DELIMITER or a client command.
func (s *statementSplitter) consumeTerminator(t rawToken) bool {
	word := s.upperSource[t.pos:t.end]
	switch {
	case t.kind == endToken, word == ";", word == s.lexer.delimiter, strings.HasPrefix(word, notebookCellSeparator):
		return true
	case s.inClientCopy() && strings.Contains(s.src[s.tokens[len(s.tokens)-1].end:t.pos], "\n"):
		s.lexer.pos = int(t.pos)
		return true
	case word == "GO" && s.grammar.Has(BatchStatements|DialectUnknown) && s.lexer.isLineStart(int(t.pos)):
		end := s.lexer.findLineEnd(int(t.end))
		rest, _, _ := strings.Cut(s.src[t.end:end], "--")
		if strings.Trim(rest, " \t;0123456789") != "" {
			return false
		}
		s.lexer.pos, s.endsBatch = end, true
		return true
	case len(s.tokens) == 0 && (word == "." || word == ":" || word == "!") && isLetter(s.lexer.byteAt(int(t.end))): // a client command, such as SQLite's .mode
		s.lexer.pos = s.lexer.findLineEnd(int(t.end))
		return true
	case word == "DELIMITER" && len(s.tokens) == 0:
		s.lexer.pos = s.lexer.findLineEnd(int(t.end))
		s.lexer.delimiter = strings.TrimSpace(s.src[t.end:s.lexer.pos])
		return true
	}
	return false
}

// skipCopyData skips the data that follows COPY … FROM stdin in a dump.
func (s *statementSplitter) skipCopyData() {
	if s.lexer.hasNoMoreCopyData {
		return
	}
	const terminator = "\n\\."
	end := strings.Index(s.src[s.lexer.pos:], terminator)
	s.lexer.hasNoMoreCopyData = end < 0
	if !s.lexer.hasNoMoreCopyData {
		s.lexer.pos += end + len(terminator)
	}
}
