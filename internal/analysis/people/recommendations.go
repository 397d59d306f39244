package people

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// maxRecommendations is the most that RecommendResources returns. The result is a selection, not the first page of a longer
// list.
const maxRecommendations = 6

// Recommendation is a resource that a person has not used recently, with the reason for suggesting it.
type Recommendation struct {
	Node        model.NodeIndex
	Basis       RecommendationBasis
	RelatedNode model.NodeIndex // the team that pinned it, or the resource that it is used with
	PeopleCount int             // for BasisUsedByTeam
}

// RecommendationBasis is why a resource is recommended.
type RecommendationBasis uint8

// The bases.
const (
	BasisUsedByTeam RecommendationBasis = iota
	BasisPinnedByTeam
	BasisUsedTogether
)

// RecommendResources returns the resources that the teams of user use or pin, then those often used together with the user's most
// used resource. It omits what the user already uses, maintains or has favorited.
func RecommendResources(c *catalog.Catalog, user catalog.Author) []Recommendation {
	results := []Recommendation{}
	if !user.IsKnown {
		return results
	}
	uses, teams, isExcluded := catalog.ListResourcesUsedBy(c, user.Node), ownership.ListTeams(c, user.Node), map[model.NodeIndex]bool{}
	for _, n := range slices.Concat(sliceutil.Map(uses, func(use model.UsageTotal) model.NodeIndex { return use.Node }), ownership.ListMaintainedNodes(c, user.Node), notes.ListFavoriteNodes(c, user)) {
		isExcluded[n] = true
	}
	addCandidate := func(r Recommendation) {
		if n := r.Node; len(results) < maxRecommendations && !isExcluded[n] && !c.Graph.Flags.At(n).HasAny(model.FlagDeprecated) && !ownership.IsUserOrGroup(c, n) {
			isExcluded[n], results = true, append(results, r)
		}
	}
	var teammates []model.NodeIndex
	for _, team := range teams {
		teammates = append(teammates, c.Graph.FilterLinks(c.Graph.InLinks.Row(team), model.RelMemberOf)...)
	}
	slices.Sort(teammates)
	for _, usage := range sumUsageByResource(c, slices.Compact(teammates)) {
		if usage.PeopleCount < 2 || len(results) == maxRecommendations {
			break
		}
		addCandidate(Recommendation{Node: usage.Node, Basis: BasisUsedByTeam, PeopleCount: usage.PeopleCount})
	}
	for _, team := range teams {
		for _, n := range notes.ListPinnedNodes(c, team) {
			addCandidate(Recommendation{Node: n, Basis: BasisPinnedByTeam, RelatedNode: team})
		}
	}
	if len(uses) > 0 && len(results) < maxRecommendations {
		for _, use := range catalog.FindUsedTogether(c, uses[0].Node, 0) {
			addCandidate(Recommendation{Node: use.Node, Basis: BasisUsedTogether, RelatedNode: uses[0].Node})
		}
	}
	return results
}
