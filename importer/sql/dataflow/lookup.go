package dataflow

import (
	"slices"

	"riffle/importer/sql/syntax"
)

// MatchKind is the confidence with which a relation contains a column name.
type MatchKind uint8

// The match kinds, in order of confidence.
const (
	NoMatch        MatchKind = iota
	AmbiguousMatch           // several wildcards may contain it
	PossibleMatch            // exactly one wildcard may contain it
	CertainMatch
)

// LookupColumn finds name among the named columns and wildcards of rel. If the result is a wildcard, the column is not
// inferred until the caller passes it to ResolveWildcardColumn.
func (g *Graph) LookupColumn(rel *Relation, name syntax.Ident) (Column, MatchKind) {
	if i := g.FindColumn(rel, name); i >= 0 {
		return rel.Columns[i], CertainMatch
	}
	var buffer [8]Column
	wildcards := g.appendMatchingWildcards(buffer[:0], rel, name.Key)
	for _, c := range wildcards {
		if slices.Contains(c.Wildcard.PreferredNames, name.Key) {
			return c, CertainMatch
		}
	}
	if slices.ContainsFunc(wildcards, func(c Column) bool { return !c.Wildcard.IsUnnestedFields }) {
		wildcards = slices.DeleteFunc(wildcards, func(c Column) bool { return c.Wildcard.IsUnnestedFields })
	}
	for _, c := range wildcards {
		if g.hasInferredColumn(c, name.Key) {
			return c, CertainMatch
		}
	}
	switch len(wildcards) {
	case 0:
		return Column{}, NoMatch
	case 1:
		return wildcards[0], PossibleMatch
	}
	return Column{Value: g.WidenToTables(g.CombineColumns(wildcards))}, AmbiguousMatch
}

// FindColumn returns the index of the column called name in rel, or -1. Among names that differ only in case, it
// prefers the exact one.
func (g *Graph) FindColumn(rel *Relation, name syntax.Ident) int {
	start := 0
	if rel.updateIndex() {
		first, ok := rel.indexByKey[name.Key]
		if !ok {
			return -1
		}
		start = int(first)
		if !name.IsQuoted || rel.Columns[start].Name == name.Text {
			return start
		}
	}
	found := -1
	g.ChargeSteps((len(rel.Columns) - start) / 8)
	for i := start; i < len(rel.Columns); i++ {
		if c := &rel.Columns[i]; c.Key == name.Key {
			if c.Name == name.Text {
				return i
			}
			if found < 0 {
				found = i
			}
		}
	}
	return found
}

// updateIndex counts a search, and reports whether to use indexByKey for it. If so, it indexes any new columns.
func (rel *Relation) updateIndex() bool {
	const minColumns, minSearches = 128, 16
	rel.searchCount++
	if len(rel.Columns) < minColumns || rel.searchCount < minSearches {
		return false
	}
	if rel.indexByKey == nil {
		rel.indexByKey = make(map[syntax.NameKey]int32, len(rel.Columns))
	}
	for ; rel.indexedCount < len(rel.Columns); rel.indexedCount++ {
		c := rel.Columns[rel.indexedCount]
		if c.Wildcard != nil {
			rel.wildcardIndexes = append(rel.wildcardIndexes, int32(rel.indexedCount))
		} else if _, exists := rel.indexByKey[c.Key]; !exists {
			rel.indexByKey[c.Key] = int32(rel.indexedCount)
		}
	}
	return true
}

// appendMatchingWildcards appends to wildcards those of rel that may contain the name key.
func (g *Graph) appendMatchingWildcards(wildcards []Column, rel *Relation, key syntax.NameKey) []Column {
	appendIfMatching := func(c Column) {
		if c.Wildcard != nil && !slices.Contains(c.Wildcard.ExcludedNames, key) {
			g.ChargeSteps(1 + len(c.Wildcard.ExcludedNames)/8)
			wildcards = append(wildcards, c)
		}
	}
	for _, i := range rel.wildcardIndexes {
		appendIfMatching(rel.Columns[i])
	}
	for _, c := range rel.Columns[rel.indexedCount:] {
		appendIfMatching(c)
	}
	return wildcards
}

// hasInferredColumn reports whether the statement has already referred to the column key of the wildcard c.
func (g *Graph) hasInferredColumn(c Column, key syntax.NameKey) bool {
	return len(c.Wildcard.Tables) > 0 && g.inferredColumns[columnKey{c.Wildcard.Tables[0], key}] != 0
}
