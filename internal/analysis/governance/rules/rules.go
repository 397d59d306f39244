// Package rules runs governance checks on a lineage graph: the structure of data products, the health of data sets, the
// propagation of personal data, and node identity. docs/reference/rules.md describes each rule.
package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Severity is the importance of a rule's findings.
type Severity string

// The severities. SeverityOff disables a rule; as Settings.FailOn, it makes no finding fail the check.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
	SeverityOff     Severity = "off"
)

func (s Severity) ordinal() int {
	return slices.Index([]Severity{SeverityInfo, SeverityWarning, SeverityError, SeverityOff}, s)
}

// UnmarshalText parses a severity, ignoring case.
func (s *Severity) UnmarshalText(text []byte) error {
	*s = Severity(strings.ToLower(string(text)))
	if s.ordinal() < 0 {
		return fmt.Errorf("%q is no severity; use error, warning, info or off", text)
	}
	return nil
}

// Rule describes one check. Name is stable, because configuration files and baselines refer to it.
type Rule struct {
	Name         string   `json:"rule"`
	Group        string   `json:"group"`
	Severity     Severity `json:"severity"`
	Requirement  string   `json:"demand"`
	noDataReason string   // reported when the rule has nothing to check
}

// ruleID is the index of a rule in the result of ListRules.
type ruleID int

const (
	ruleProductLayers ruleID = iota
	ruleProductBoundary
	ruleProductWrites
	ruleProductWriter
	ruleProductDangling
	ruleProductConventions
	ruleProductCycle
	ruleCycle
	ruleUndocumented
	ruleUnowned
	ruleUncertified
	ruleFileSize
	rulePartitionBalance
	ruleNotColumnar
	ruleColumnNames
	ruleRecomputedView
	rulePersonalDataUntagged
	rulePersonalDataUnknown
	ruleAmbiguousMatch
	ruleInvalidSQLName
	ruleDeprecatedRead
	ruleDeprecatedUsed
	ruleCount
)

// The groups of rules.
const (
	groupProducts     = "products"
	groupHealth       = "health"
	groupPersonalData = "personal-data"
	groupIdentity     = "identity"
)

// ListRules returns the rules, with their default severities.
func ListRules() []Rule {
	const (
		noProducts   = "no data product has layers"
		noHeavyUse   = "no table is known to be heavily used"
		noTags       = "nothing is tagged as personal data"
		noDeprecated = "nothing is deprecated"
	)
	return []Rule{
		ruleProductLayers:        {"product-layers", groupProducts, SeverityError, "input and output layers hold only read views", noProducts},
		ruleProductBoundary:      {"product-boundary", groupProducts, SeverityError, "products read each other only through outputs", noProducts},
		ruleProductWrites:        {"product-writes", groupProducts, SeverityError, "a view writes only its own product's tables", "nothing in a data product writes"},
		ruleProductWriter:        {"product-writer", groupProducts, SeverityError, "every table of a product has a writer", "no data product has a table"},
		ruleProductDangling:      {"product-dangling", groupProducts, SeverityError, "all that a product reads or writes exists", noProducts},
		ruleProductConventions:   {"product-conventions", groupProducts, SeverityWarning, "every view follows the naming conventions", "no views were read under conventions"},
		ruleProductCycle:         {"product-cycle", groupProducts, SeverityWarning, "products do not depend on each other in a circle", noProducts},
		ruleCycle:                {"cycle", groupProducts, SeverityError, "nothing feeds itself through others", "there is no lineage"},
		ruleUndocumented:         {"undocumented", groupHealth, SeverityWarning, "heavily used tables have a description", noHeavyUse},
		ruleUnowned:              {"unowned", groupHealth, SeverityWarning, "heavily used tables have an owner who is still here", noHeavyUse},
		ruleUncertified:          {"uncertified", groupHealth, SeverityInfo, "heavily used tables are certified", noHeavyUse},
		ruleFileSize:             {"file-size", groupHealth, SeverityInfo, "files are neither tiny nor huge on average", "nothing states both its bytes and its files"},
		rulePartitionBalance:     {"partition-balance", groupHealth, SeverityInfo, "no partition dwarfs the others", "nothing states the sizes of its partitions"},
		ruleNotColumnar:          {"not-columnar", groupHealth, SeverityInfo, "large file data sets are columnar", "nothing large states a known format"},
		ruleColumnNames:          {"column-names", groupHealth, SeverityInfo, "column names are readable", "no table lists its columns"},
		ruleRecomputedView:       {"recomputed-view", groupHealth, SeverityInfo, "a view that many others read is stored", "nothing is known to be a view"},
		rulePersonalDataUntagged: {"personal-data-untagged", groupPersonalData, SeverityError, "all that personal data reaches is tagged", noTags},
		rulePersonalDataUnknown:  {"personal-data-unknown", groupPersonalData, SeverityWarning, "column lineage is known below personal data", noTags},
		ruleAmbiguousMatch:       {"maybe-same", groupIdentity, SeverityWarning, "no two nodes may be one thing", "there are no tables"},
		ruleInvalidSQLName:       {"unspellable-name", groupIdentity, SeverityInfo, "SQL can spell every table's name", "there are no tables"},
		ruleDeprecatedRead:       {"deprecated-read", groupIdentity, SeverityWarning, "nothing is built from what is deprecated", noDeprecated},
		ruleDeprecatedUsed:       {"deprecated-used", groupIdentity, SeverityInfo, "nobody uses what is deprecated", "nothing deprecated has usage data"},
	}
}

// ListNames returns the names of the groups, and then of the rules.
func ListNames() []string {
	names := []string{groupProducts, groupHealth, groupPersonalData, groupIdentity}
	for _, rule := range ListRules() {
		names = append(names, rule.Name)
	}
	return names
}

// ValidateName returns an error if name is neither a rule nor a group.
func ValidateName(name string) error {
	if !slices.Contains(ListNames(), name) {
		return fmt.Errorf("no rule is called %q; the groups and rules are %s", name, strings.Join(ListNames(), ", "))
	}
	return nil
}

func (r *Rule) matchesName(name string) bool { return name == r.Name || name == r.Group }
