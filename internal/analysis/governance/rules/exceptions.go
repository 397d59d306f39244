package rules

import (
	"regexp"
	"slices"
	"strings"

	"riffle/internal/catalog/privacy"
	"riffle/model"
)

// exceptionMatcher matches findings against the configured exceptions. Its slices are parallel to Settings.Exceptions.
type exceptionMatcher struct {
	*ruleChecker
	patterns []*regexp.Regexp
	isUsed   []bool
}

// matchFinding reports whether an exception matches the node of f, by name or by any source ID, and marks each such exception
// as used.
func (matcher *exceptionMatcher) matchFinding(f Finding) (isMatched bool) {
	for i, exception := range matcher.Exceptions {
		if !f.Rule.matchesName(exception.Rule) {
			continue
		}
		matchesPattern := func(text string) bool {
			return matcher.patterns[i].MatchString(text) || f.Column != "" && matcher.patterns[i].MatchString(text+"#"+f.Column)
		}
		if matchesPattern(matcher.graph.Names.At(f.Node)) || slices.ContainsFunc(matcher.graph.Members.Row(f.Node), func(m model.NodeMember) bool {
			return matchesPattern(matcher.graph.Sources[m.SourceIndex].IDs.At(m.LocalID))
		}) {
			isMatched, matcher.isUsed[i] = true, true
		}
	}
	return isMatched
}

func (matcher *exceptionMatcher) listUnused(wasChecked func(rule string) bool) (unused []string) {
	for i, exception := range matcher.Exceptions {
		if !matcher.isUsed[i] && wasChecked(exception.Rule) {
			unused = append(unused, exception.Rule+" for "+strings.Join(exception.NodePatterns, ", "))
		}
	}
	return unused
}

func (c *ruleChecker) newExceptionMatcher() *exceptionMatcher {
	e := &exceptionMatcher{ruleChecker: c, isUsed: make([]bool, len(c.Exceptions))}
	for _, exception := range c.Exceptions {
		e.patterns = append(e.patterns, privacy.CompileGlobs(exception.NodePatterns))
	}
	return e
}
