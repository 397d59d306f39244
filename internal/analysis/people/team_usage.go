package people

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// TeamUsage is the use of one resource by a team's members in the usage window.
type TeamUsage struct {
	Node        model.NodeIndex
	PeopleCount int
	ViewCount   uint64
}

// ListPopularResources returns the resources that the members of team use, ordered by PeopleCount and then by ViewCount. If they
// have no usage, it returns what the team and its members own or created, by rank and with zero counts.
func ListPopularResources(c *catalog.Catalog, team model.NodeIndex) []TeamUsage {
	members := ownership.ListMembers(c, team)
	if usages := sumUsageByResource(c, members); len(usages) > 0 {
		return usages
	}
	var owned []model.NodeIndex
	for _, maintainer := range append(members, team) {
		links := c.Graph.OutLinks.Row(maintainer)
		owned = append(append(owned, c.Graph.FilterLinks(links, model.RelOwns)...), c.Graph.FilterLinks(links, model.RelCreated)...)
	}
	c.Graph.SortByRank(owned)
	return sliceutil.Map(slices.Compact(owned), func(n model.NodeIndex) TeamUsage { return TeamUsage{Node: n} })
}

// sumUsageByResource sums the usage of people by resource, most widely used first. It skips service accounts and deactivated users.
func sumUsageByResource(c *catalog.Catalog, people []model.NodeIndex) []TeamUsage {
	var resources sliceutil.ItemInterner[model.NodeIndex]
	var usages []TeamUsage
	for _, person := range people {
		if c.Graph.Flags.At(person).HasAny(model.FlagNonHuman | model.FlagDeactivated) {
			continue
		}
		for _, use := range c.Graph.ConsumedResources.Row(person) {
			i := resources.Intern(use.Node)
			if int(i) == len(usages) {
				usages = append(usages, TeamUsage{Node: use.Node})
			}
			usages[i].PeopleCount++
			usages[i].ViewCount += use.Count
		}
	}
	slices.SortFunc(usages, func(a, b TeamUsage) int {
		if a.PeopleCount != b.PeopleCount || a.ViewCount != b.ViewCount {
			return cmp.Or(b.PeopleCount-a.PeopleCount, cmp.Compare(b.ViewCount, a.ViewCount))
		}
		return cmp.Compare(c.Graph.RankOrdinals.At(a.Node), c.Graph.RankOrdinals.At(b.Node))
	})
	return usages
}
