package people

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/model"
)

// Expert is a person to ask about a resource.
type Expert struct {
	Node      model.NodeIndex
	Reasons   []ExpertReason // in the order of the constants
	ViewCount uint64         // of the resource, in the usage window

	score float64
}

// ExpertReason is why a person is an expert on a resource.
type ExpertReason uint8

// The reasons.
const (
	ReasonCreator ExpertReason = iota
	ReasonOwner
	ReasonJobMaintainer
	ReasonTopUser
	ReasonInOwningTeam
)

// An expert's score is the sum of these weights. usageWeight is scaled by the person's view count relative to that of
// the top active user.
const (
	authorWeight = 3.0
	jobWeight    = 1.5
	usageWeight  = 2.0
	teamWeight   = 1.0
	topUserLimit = 5 // the number of active users who are experts by usage alone
)

// expertScorer accumulates the score and reasons of each candidate expert.
type expertScorer struct {
	graph      *model.Graph
	candidates map[model.NodeIndex]*Expert
}

func (s expertScorer) addReason(person model.NodeIndex, weight float64, reason ExpertReason) {
	if !ownership.IsPerson(s.graph, person) {
		return
	}
	if s.candidates[person] == nil {
		s.candidates[person] = &Expert{Node: person}
	}
	if e := s.candidates[person]; !slices.Contains(e.Reasons, reason) {
		e.score, e.Reasons = e.score+weight, append(e.Reasons, reason)
	}
}

// RankExperts returns the people to ask about n: the creators and owners of n and of the jobs that write it, and its top
// users. Active users come before deactivated ones.
func RankExperts(c *catalog.Catalog, n model.NodeIndex) []*Expert {
	scorer, owners := expertScorer{c.Graph, map[model.NodeIndex]*Expert{}}, ownership.ListOwners(c, n)
	for _, creator := range c.Graph.FilterLinks(c.Graph.InLinks.Row(n), model.RelCreated) {
		scorer.addReason(creator, authorWeight, ReasonCreator)
	}
	for _, owner := range owners {
		scorer.addReason(owner, authorWeight, ReasonOwner)
	}
	if jobs := c.Graph.FindKindRange(model.KindJob); !jobs.Contains(n) {
		for _, input := range c.Graph.Upstream.Row(n) {
			if jobs.Contains(input) {
				for _, maintainer := range ownership.ListOwnersOrCreators(c, input) {
					scorer.addReason(maintainer, jobWeight, ReasonJobMaintainer)
				}
			}
		}
	}
	scorer.scoreUsage(c, n)
	ranked := make([]*Expert, 0, len(scorer.candidates))
	for person, e := range scorer.candidates {
		if slices.ContainsFunc(ownership.ListTeams(c, person), func(team model.NodeIndex) bool { return slices.Contains(owners, team) }) && !ownership.IsDeactivated(c, person) {
			scorer.addReason(person, teamWeight, ReasonInOwningTeam)
		}
		ranked = append(ranked, e)
	}
	slices.SortFunc(ranked, func(a, b *Expert) int {
		return cmp.Or(ownership.CompareDeactivatedLast(c, a.Node, b.Node), cmp.Compare(b.score, a.score), cmp.Compare(a.Node, b.Node))
	})
	return ranked
}

// scoreUsage credits the usage of n to its top active users, to at most one new deactivated user, and to everyone who is
// already a candidate.
func (s expertScorer) scoreUsage(c *catalog.Catalog, n model.NodeIndex) {
	var maxViewCount uint64
	activeQuota, deactivatedQuota := topUserLimit, 1
	for _, use := range c.Graph.Consumers.Row(n) {
		switch {
		case activeQuota == 0 && s.candidates[use.Node] == nil, !ownership.IsPerson(c.Graph, use.Node):
			continue
		case !ownership.IsDeactivated(c, use.Node):
			activeQuota, maxViewCount = max(0, activeQuota-1), max(maxViewCount, use.Count)
		case s.candidates[use.Node] == nil && deactivatedQuota == 0:
			continue
		default:
			deactivatedQuota = 0
		}
		s.addReason(use.Node, usageWeight*float64(use.Count)/float64(max(maxViewCount, use.Count)), ReasonTopUser)
		s.candidates[use.Node].ViewCount = use.Count
	}
}
