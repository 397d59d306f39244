package syntax

import "riffle/importer/sql/buffers"

// termStack accumulates the terms of the expressions being parsed. A caller saves size() before it parses an
// expression, and passes that index as start to address the expression's terms.
type termStack struct {
	entries    []Term
	arena      buffers.Arena[Term]
	cursor     *tokenCursor
	identArena *buffers.Arena[Ident]
}

func (s *termStack) reset() {
	s.arena.Reset()
	s.entries = s.entries[:0]
}

func (s *termStack) size() int { return len(s.entries) }

func (s *termStack) countTermsSince(start int) int32 { return int32(len(s.entries) - start) }

// pushTerm appends term. A zero term.Pos defaults to the position of the current token.
func (s *termStack) pushTerm(term Term) {
	if term.Pos == 0 {
		term.Pos = int32(s.cursor.tokenPos())
	}
	s.entries = buffers.AppendDoubling(s.entries, term)
}

// copyExpr returns a copy of the terms from start.
func (s *termStack) copyExpr(start int) Expr { return s.arena.Copy(s.entries[start:]) }

// popExpr removes the terms from start and returns them.
func (s *termStack) popExpr(start int) Expr {
	expr := s.arena.Copy(s.entries[start:])
	s.entries = s.entries[:start]
	return expr
}

// popOntoExpr removes the terms from start and appends them to expr.
func (s *termStack) popOntoExpr(expr Expr, start int) Expr {
	if expr == nil {
		return s.popExpr(start)
	}
	return append(expr, s.popExpr(start)...)
}

// markOpaque records that the terms from start form a value whose record fields cannot be traced separately.
func (s *termStack) markOpaque(start int) {
	if len(s.entries) > start {
		s.entries[len(s.entries)-1].OpaqueTermCount = s.countTermsSince(start)
	}
}

// pushFieldAccess records that field is selected from the value of the terms from start.
func (s *termStack) pushFieldAccess(start int, field Ident) {
	if len(s.entries) > start {
		s.pushTerm(Term{Kind: FieldAccessTerm, Path: s.identArena.Copy([]Ident{field}), OperandCount: s.countTermsSince(start)})
	}
}
