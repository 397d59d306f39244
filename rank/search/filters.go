package search

import (
	"slices"
	"strings"

	"riffle/model"
)

// stateFilter is a value of the is: filter.
type stateFilter struct {
	name  string
	flags model.Flags // the node must have any of them; zero for a state with its own rule
}

func listStates() []stateFilter {
	return []stateFilter{
		{"failing", model.FlagsUnhealthy}, {"failed", model.FlagFailed}, {"late", model.FlagLate}, {"stale", model.FlagLate},
		{"certified", model.FlagCertified}, {"deprecated", model.FlagDeprecated},
		{"documented", model.FlagDocumented}, {"undocumented", 0}, {"owned", 0}, {"unowned", 0}, {"used", 0}, {"unused", 0},
		{"placeholder", model.FlagPlaceholder}, {"unresolved", model.FlagUnresolved}, {"former", model.FlagDeactivated}, {"company", model.FlagCompanyMetric},
	}
}

// ListStateFilters returns the values that the is: filter accepts.
func ListStateFilters() []string {
	var names []string
	for _, s := range listStates() {
		names = append(names, s.name)
	}
	return names
}

func findState(name string) (stateFilter, bool) {
	for _, s := range listStates() {
		if strings.EqualFold(s.name, name) {
			return s, true
		}
	}
	return stateFilter{}, false
}

// applyFilters returns the nodes that are of the requested kinds and pass every filter.
func (s *searchState) applyFilters() nodeSet {
	allowed := s.acquireSet()
	for _, kind := range s.graph.Kinds {
		if len(s.Kinds) == 0 || slices.Contains(s.Kinds, kind.Kind) {
			allowed.addKind(kind)
		}
	}
	for _, f := range s.Query.filters {
		matching := s.acquireSet()
		for _, value := range f.values {
			s.findFilterMatches(f.key, value, allowed, matching)
		}
		if f.isNegated {
			allowed.subtract(matching)
		} else {
			allowed.intersect(matching)
		}
		s.releaseSet(matching)
	}
	return allowed
}

// findFilterMatches adds to result the nodes that match the filter key:value. Nodes outside candidates may be omitted.
func (s *searchState) findFilterMatches(key, value string, candidates, result nodeSet) {
	switch key {
	case "kind":
		for _, kind := range matchByName(value, s.graph.Kinds, listKindNames) {
			result.addKind(kind)
		}
	case "owner":
		for _, owner := range s.findOwners(value) {
			s.findOwnedNodes(owner, result)
		}
	case "tag":
		if tag, isWildcard := strings.CutSuffix(foldText(value), "*"); isWildcard {
			s.findEditableMatches(tagField, tag, matchPrefix, result)
		} else {
			s.findEditableMatches(tagField, tag, matchExact, result)
		}
	case "col":
		if strings.Contains(value, "*") || !s.collectColumns(s.findExactColumns(splitWords(value)), result) {
			s.collectColumns(s.findMatchingColumns(splitWords(value), matchPrefix), result)
		}
	case "source":
		for _, source := range matchByName(value, s.graph.Sources, func(source *model.Source) []string { return []string{source.Name, source.Format} }) {
			for _, n := range s.graph.NodeByLocalID[slices.Index(s.graph.Sources, source)].All() {
				if n != model.NoNode {
					result.add(n)
				}
			}
		}
	case "is":
		s.findNodesInState(value, candidates, result)
	}
}

// matchByName returns the items that have value as one of their names. If there are none, or value contains a star, it
// returns those with a name whose words have value's words as prefixes.
func matchByName[T any](value string, items []T, listNames func(T) []string) []T {
	var exactMatches, prefixMatches []T
	words := splitWords(value)
	for _, item := range items {
		all := listNames(item)
		if slices.ContainsFunc(all, func(name string) bool { return consistsOfWords(words, name) }) {
			exactMatches = append(exactMatches, item)
		}
		if slices.ContainsFunc(all, func(name string) bool { return areAllPrefixes(words, splitWords(name)) }) {
			prefixMatches = append(prefixMatches, item)
		}
	}
	switch {
	case len(words) == 0:
		return nil
	case len(exactMatches) == 0 || strings.Contains(value, "*"):
		return prefixMatches
	}
	return exactMatches
}

func listKindNames(kind model.KindRange) []string {
	name := string(kind.Kind)
	names := []string{name, name + "s", name + "es", strings.TrimSuffix(name, "y") + "ies"}
	switch kind.Kind {
	case model.KindUser:
		return append(names, "person", "people")
	case model.KindGroup:
		return append(names, "team", "teams")
	}
	return names
}

func (s *searchState) findUsersAndGroups() nodeSet {
	people := s.acquireSet()
	people.addKind(s.graph.FindKindRange(model.KindUser))
	people.addKind(s.graph.FindKindRange(model.KindGroup))
	return people
}

// findOwners returns the users and groups whose ID, name, login or email address matches value.
func (s *searchState) findOwners(value string) []model.NodeIndex {
	if id := model.ID(value); id.IsValid() {
		if n, found := s.graph.Find(id); found {
			return []model.NodeIndex{n}
		}
	}
	candidates := s.findUsersAndGroups()
	for _, word := range splitWords(value) {
		matching := s.acquireSet()
		s.findWord(TierWordPrefix, word, 0, matching)
		s.fields[labelField].findNodes(word, matchPrefix, matching)
		candidates.intersect(matching)
		s.releaseSet(matching)
	}
	var node model.Node
	return matchByName(value, slices.Collect(candidates.members()), func(n model.NodeIndex) []string {
		s.graph.ReadNodeInto(n, &node)
		key, email := node.ID.Key(), node.Props.Text(model.PropEmail)
		login, _, _ := strings.Cut(key, "@")
		return slices.Compact([]string{node.Name, key, login, email})
	})
}

// findOwnedNodes adds to result the nodes that owner owns or created.
func (s *searchState) findOwnedNodes(owner model.NodeIndex, result nodeSet) {
	owns, created := slices.Index(s.graph.Rels, model.RelOwns), slices.Index(s.graph.Rels, model.RelCreated)
	for _, link := range s.graph.OutLinks.Row(owner) {
		if int(link.Rel) == owns || int(link.Rel) == created {
			result.add(link.Node)
		}
	}
}

func (s *searchState) findNodesInState(name string, candidates, result nodeSet) {
	state, _ := findState(name)
	if state.flags != 0 {
		result.addFlaggedNodes(s.graph, candidates, state.flags)
		return
	}
	found, people := s.acquireSet(), s.findUsersAndGroups()
	switch strings.TrimPrefix(state.name, "un") {
	case "documented":
		found.addFlaggedNodes(s.graph, candidates, model.FlagDocumented)
	case "owned":
		for owner := range people.members() {
			s.findOwnedNodes(owner, found)
		}
	case "used":
		for n, views := range s.graph.ViewCounts.All() {
			if views > 0 {
				found.add(uint32(n))
			}
		}
	}
	if !strings.HasPrefix(state.name, "un") {
		result.union(found)
		return
	}
	// Users and groups need no description or owner, and a node is known to be unused only if usage covers it.
	complement := s.acquireSet()
	if state.name == "unused" {
		complement.addFlaggedNodes(s.graph, candidates, model.FlagUsageKnown)
	} else {
		copy(complement, candidates)
	}
	complement.subtract(found)
	complement.subtract(people)
	result.union(complement)
}
