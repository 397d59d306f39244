package search

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"riffle/model"
)

// Tier ranks how well a node matches a query. Lower is better.
type Tier uint8

// The tiers, best first.
const (
	TierExactName Tier = iota // also an ID or alias, and every hit of a query without words
	TierExactLastPart
	TierWordPrefix
	TierSubstring
	TierFuzzy
	TierColumn
	TierDescription
	TierNotes // tags, comments and labels
	TierSQL
)

func (t Tier) String() string {
	return [...]string{
		"exact name", "exact last part", "word prefixes", "substring", "abbreviation or typo",
		"column", "description", "notes", "SQL",
	}[t]
}

// IsNameMatch reports whether the tier matches on the node's name alone.
func (t Tier) IsNameMatch() bool { return t < TierColumn }

// matchMode returns which part of a term word must match in this tier. Short words are matched more strictly, because they
// are substrings of almost every term.
func (t Tier) matchMode(word string) matchMode {
	first, size := utf8.DecodeRuneInString(word)
	isSingleRune := size == len(word)
	switch {
	case t == TierWordPrefix, t == TierSubstring && isSingleRune && unicode.IsLetter(first) && !isUnspacedScript(word):
		return matchPrefix
	case t == TierSubstring, isUnspacedScript(word), t == TierColumn && utf8.RuneCountInString(word) >= 4:
		return matchSubstring
	case isSingleRune:
		return matchExact
	}
	return matchPrefix
}

// forEachTier calls visit with the hits of each tier that has any, until visit returns false. A tier may be passed as
// several sets, the better first. visit may modify the set.
func (s *searchState) forEachTier(ctx context.Context, visit func(Tier, nodeSet) bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	allowed, nodes := s.applyFilters(), s.acquireSet()
	emit := func(tier Tier) bool {
		nodes.intersect(allowed)
		nodes.subtract(s.matchedNodes)
		s.matchedNodes.union(nodes)
		return (nodes.isEmpty() || visit(tier, nodes)) && ctx.Err() == nil
	}
	if !s.Query.HasWords() {
		copy(nodes, allowed)
		emit(TierExactName)
		return ctx.Err()
	}

	words, candidates := s.Query.words, allowed
	if kind := s.graph.FindKindRange(s.Query.idKind); kind.Len() > 0 { // the query is a prefix of an ID
		words, candidates = words[len(splitWords(string(kind.Kind))):], s.acquireSet()
		candidates.addKind(kind)
		candidates.intersect(allowed)
	}
	for tier := TierExactName; tier <= TierExactLastPart; tier++ {
		s.findExactMatches(tier, words, nodes)
		nodes.intersect(candidates)
		s.findByIdentifier(tier, nodes)
		if !emit(tier) {
			return ctx.Err()
		}
	}
	if len(words) > 0 {
		s.searchInexactTiers(words, candidates, nodes, emit)
	}
	return ctx.Err()
}

// searchInexactTiers fills nodes with the matches of each tier after the exact ones in turn, and calls emit for each until it
// returns false.
func (s *searchState) searchInexactTiers(words []string, candidates, nodes nodeSet, emit func(Tier) bool) {
	matchers := s.newWordMatchers(words)
	for tier := TierWordPrefix; tier <= TierSQL; tier++ {
		if tier == TierColumn {
			clear(nodes)
			s.collectColumns(s.findExactColumns(words), nodes)
			nodes.intersect(candidates)
			if !emit(tier) {
				return
			}
		}
		copy(nodes, candidates)
		nodes.subtract(s.matchedNodes)
		if !slices.ContainsFunc(matchers, func(m *wordMatcher) bool { return !m.filterNodes(nodes, tier) }) && !emit(tier) {
			return
		}
	}
}

// listNameFields returns the fields that hold the words of names.
func listNameFields() [3]indexField {
	return [3]indexField{lastPartField, qualifierField, subwordField}
}

// findWord adds to result the nodes that word matches in tier. otherWordCount is the number of other words in the query.
func (s *searchState) findWord(tier Tier, word string, otherWordCount int, result nodeSet) {
	mode := tier.matchMode(word)
	switch tier {
	case TierWordPrefix, TierSubstring:
		for _, f := range listNameFields() {
			if tier == TierWordPrefix {
				s.fields[f].findNodes(word, mode, result)
			} else if mode == matchSubstring {
				s.fields[f].findInfix(word, result)
			}
		}
	case TierFuzzy:
		s.findFuzzyMatches(word, s.computeFuzziness(word, otherWordCount), result)
	case TierColumn:
		s.collectColumns(s.findMatchingColumns([]string{word}, mode), result)
	case TierDescription:
		s.findEditableMatches(descriptionField, word, mode, result)
	case TierNotes:
		s.findEditableMatches(noteField, word, mode, result)
		s.fields[labelField].findNodes(word, mode, result)
	default:
		s.fields[sqlField].findNodes(word, mode, result)
	}
}

func (s *searchState) findEditableMatches(f indexField, word string, mode matchMode, result nodeSet) {
	if s.edits == nil {
		s.fields[f].findNodes(word, mode, result)
		return
	}
	unedited := s.acquireSet()
	defer s.releaseSet(unedited)
	s.fields[f].findNodes(word, mode, unedited)
	unedited.subtract(s.edits().nodes)
	result.union(unedited)
	s.edits().fields[f].findNodes(word, mode, result)
}

// findExactMatches sets nodes to those whose name (for TierExactName) or last part consists of words, in any order.
func (s *searchState) findExactMatches(tier Tier, words []string, nodes nodeSet) {
	clear(nodes)
	if len(words) == 0 || !s.fields[wordCountField].findNodes(formatWordCountTerm(tier, len(words)), matchExact, nodes) {
		return
	}
	for _, word := range words {
		matching := s.acquireSet()
		s.fields[lastPartField].findNodes(word, matchExact, matching)
		if tier == TierExactName {
			s.fields[qualifierField].findNodes(word, matchExact, matching)
		}
		nodes.intersect(matching)
		s.releaseSet(matching)
	}
	if s.Query.endsWithSeparator() {
		nodes.retainIf(func(n model.NodeIndex) bool { return hasTrailingSeparator(s.graph.Names.At(n)) })
	}
	// If a word is repeated, the word count and the presence of each word are not sufficient, so compare the names.
	if sorted := slices.Sorted(slices.Values(words)); len(slices.Compact(slices.Clone(sorted))) < len(words) {
		nodes.retainIf(func(n model.NodeIndex) bool {
			name := s.graph.Names.At(n)
			if tier == TierExactLastPart {
				_, name = splitName(name)
			}
			return slices.Equal(slices.Sorted(slices.Values(splitWords(name))), sorted)
		})
	}
}

// findByIdentifier adds to result the nodes whose ID, alias or name is the query's text. For TierExactLastPart it instead
// adds those whose name has the text as a qualified suffix, or whose replica's name has it as a suffix.
func (s *searchState) findByIdentifier(tier Tier, result nodeSet) {
	text := s.Query.text
	last := model.LastNamePart(text)
	if tier == TierExactLastPart {
		for _, n := range s.graph.FindNameCandidates(last) {
			if last != text && isNameSuffix(s.Query.words, s.graph.Names.At(n)) || s.isReplicaNameSuffix(n) {
				result.add(n)
			}
		}
		return
	}
	if id := model.ID(text); id.IsValid() {
		if n, found := s.graph.Find(id); found {
			result.add(n)
		}
	}
	for _, n := range s.graph.FindNameCandidates(text) {
		name := s.graph.Names.At(n)
		if strings.EqualFold(name, text) || !strings.EqualFold(model.LastNamePart(name), text) && s.hasAlias(n, text) {
			result.add(n)
		}
	}
}

func (s *searchState) isReplicaNameSuffix(n model.NodeIndex) bool {
	return slices.ContainsFunc(s.graph.Members.Row(n), func(m model.NodeMember) bool {
		return m.IsReplica && isNameSuffix(s.Query.words, s.graph.Sources[m.SourceIndex].ID(m.LocalID).DefaultName())
	})
}

func (s *searchState) hasAlias(n model.NodeIndex, text string) (has bool) {
	var node model.Node
	for _, m := range s.graph.Members.Row(n) {
		s.graph.Sources[m.SourceIndex].ForEachIdentity(m.LocalID, &node, func() {
			has = has || slices.ContainsFunc(node.Aliases, func(alias string) bool { return strings.EqualFold(alias, text) })
		})
	}
	return has
}

// isNameSuffix reports whether words are a suffix of name's words that includes all of its last part.
func isNameSuffix(words []string, name string) bool {
	_, last := splitName(name)
	all := splitWords(name)
	return len(words) > 0 && len(words) <= len(all) && slices.Equal(all[len(all)-len(words):], words) && len(words) >= len(splitWords(last))
}

// findMatchingColumns returns the column names, as term numbers of columnField, in which each of words matches in mode.
func (s *searchState) findMatchingColumns(words []string, mode matchMode) nodeSet {
	names := newNodeSet(s.fields[columnField].terms.Len())
	for i, word := range words {
		if i == 0 {
			s.columnWords.findNodes(word, mode, names)
			continue
		}
		matching := make(nodeSet, len(names))
		s.columnWords.findNodes(word, mode, matching)
		names.intersect(matching)
	}
	return names
}

// findExactColumns returns the column names, as term numbers of columnField, that consist of exactly words.
func (s *searchState) findExactColumns(words []string) nodeSet {
	names, size := s.findMatchingColumns(words, matchExact), len(strings.Join(words, ""))
	names.retainIf(func(term uint32) bool {
		name := s.fields[columnField].terms.At(term)
		return !exceedsLetterCount(name, size) && consistsOfWords(words, name)
	})
	return names
}

// exceedsLetterCount reports whether text has more than limit ASCII letters and digits. It is a cheap test to run before
// consistsOfWords.
func exceedsLetterCount(text string, limit int) bool {
	for i := range len(text) {
		if byteClass[text[i]]&^nonASCIIByte != 0 {
			limit--
			if limit < 0 {
				return true
			}
		}
	}
	return false
}

// consistsOfWords reports whether text consists of exactly words, in order.
func consistsOfWords(words []string, text string) bool {
	return slices.Equal(words, splitWords(text)) || slices.Equal(words, splitSubwords(text))
}

func (s *searchState) collectColumns(names, result nodeSet) (found bool) {
	for term := range names.members() {
		s.fields[columnField].collectTerm(term, result)
		found = true
	}
	return found
}
