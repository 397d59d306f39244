package rules

import (
	"regexp"

	"riffle/internal/catalog/privacy"
)

// sensitivity classifies a node or column by its tags. A cleared one is declared free of personal data.
type sensitivity uint8

const (
	sensitivityUntagged sensitivity = iota
	sensitivityPersonal
	sensitivityCleared
)

// tagClassifier maps tags to a sensitivity. It caches the results, because a few distinct tags occur on many nodes.
type tagClassifier struct {
	personalPattern, clearedPattern *regexp.Regexp
	cache                           map[string]sensitivity
}

// classifyTags returns the combined sensitivity of tags. A personal data tag overrides a tag that clears it.
func (t *tagClassifier) classifyTags(tags []string) (combined sensitivity) {
	for _, tag := range tags {
		level, isCached := t.cache[tag]
		if !isCached {
			if t.clearedPattern.MatchString(tag) {
				level = sensitivityCleared
			} else if t.personalPattern.MatchString(tag) {
				level = sensitivityPersonal
			}
			t.cache[tag] = level
		}
		if level == sensitivityPersonal {
			return sensitivityPersonal
		}
		combined = max(combined, level)
	}
	return combined
}

func (c *ruleChecker) newTagClassifier() *tagClassifier {
	return &tagClassifier{privacy.CompileGlobs(c.PersonalTags), privacy.CompileGlobs(c.ClearedTags), map[string]sensitivity{}}
}
