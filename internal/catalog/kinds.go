package catalog

import (
	"slices"
	"strings"

	"riffle/model"
)

// KindCount is the number of nodes of one kind.
type KindCount struct {
	Kind  model.Kind `json:"kind"`
	Count int        `json:"count"`
}

// KindCounts counts the back end's nodes by kind, in display order.
func (c *Catalog) KindCounts() []KindCount { return c.Backend.KindCounts() }

// GetKindSortKey returns the sort key of kind in lists. All uncommon kinds share the last position.
func GetKindSortKey(kind model.Kind) int {
	commonKinds := []model.Kind{model.KindTable, model.KindChart, model.KindDashboard, model.KindMetric, model.KindJob, model.KindUser, model.KindGroup}
	if i := slices.Index(commonKinds, kind); i >= 0 {
		return i
	}
	return len(commonKinds)
}

// ParseKinds parses kind names, which may be in any letter case, plural, or synonyms such as "people" and "teams".
func (c *Catalog) ParseKinds(names []string) []model.Kind {
	var kinds []model.Kind
	for _, name := range names {
		kind := model.Kind(strings.ToLower(strings.TrimSpace(name)))
		if kindCounts := c.KindCounts(); !slices.ContainsFunc(kindCounts, func(k KindCount) bool { return k.Kind == kind }) {
			if i := slices.IndexFunc(kindCounts, func(k KindCount) bool { return k.Kind.MatchesName(string(kind)) }); i >= 0 {
				kind = kindCounts[i].Kind
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
