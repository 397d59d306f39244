// Package syntax parses SQL into a tree that keeps only what lineage needs: the names that a statement refers to, and
// the clause that contains each. Operators and literals are parsed and discarded. [Tokenize] exposes the lexer alone.
//
// The parser accepts the union of all supported dialects. A [Grammar] decides only the syntax whose meaning differs
// between them.
//
// [Parser] is a recursive descent parser with one type for each part of the grammar, such as expressionParser and
// ddlParser. They share a token cursor and a stack of terms through parseState.
package syntax
