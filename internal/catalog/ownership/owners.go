// Package ownership finds the owners, creators and teams of nodes, and the contacts to notify about them.
package ownership

import (
	"cmp"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// IsUserOrGroup reports whether n is a user or a group, as opposed to a resource.
func IsUserOrGroup(c *catalog.Catalog, n model.NodeIndex) bool {
	return c.Kind(n) == model.KindUser || c.Kind(n) == model.KindGroup
}

// IsPerson reports whether n is a user who is not a service account.
func IsPerson(g *model.Graph, n model.NodeIndex) bool {
	return g.FindRangeOfNode(n).Kind == model.KindUser && !g.Flags.At(n).HasAny(model.FlagNonHuman)
}

// IsDeactivated reports whether the user n is deactivated.
func IsDeactivated(c *catalog.Catalog, n model.NodeIndex) bool {
	return c.Graph.Flags.At(n).HasAny(model.FlagDeactivated)
}

// CompareDeactivatedLast orders active users before deactivated ones.
func CompareDeactivatedLast(c *catalog.Catalog, a, b model.NodeIndex) int {
	return cmp.Compare(c.Graph.Flags.At(a)&model.FlagDeactivated, c.Graph.Flags.At(b)&model.FlagDeactivated)
}

// ListOwners returns the owners of n.
func ListOwners(c *catalog.Catalog, n model.NodeIndex) []model.NodeIndex {
	return c.Graph.FilterLinks(c.Graph.InLinks.Row(n), model.RelOwns)
}

// ListOwnersOrCreators returns the owners of n, or its creators if it has no owner.
func ListOwnersOrCreators(c *catalog.Catalog, n model.NodeIndex) []model.NodeIndex {
	if owners := ListOwners(c, n); len(owners) > 0 {
		return owners
	}
	return c.Graph.FilterLinks(c.Graph.InLinks.Row(n), model.RelCreated)
}

// ListContacts returns the contacts for n, or its deactivated owners or creators if it has none.
func ListContacts(c *catalog.Catalog, n model.NodeIndex) []catalog.Summary {
	contacts := NewContactIndex(c).AppendContacts(nil, n)
	if len(contacts) == 0 {
		contacts = ListOwnersOrCreators(c, n)
	}
	return sliceutil.Map(contacts, c.BuildSummary)
}

// ListMaintainedNodes returns, by rank, the nodes that maintainer owns, and those that maintainer created and that have no
// active owner or are owned by one of maintainer's teams.
func ListMaintainedNodes(c *catalog.Catalog, maintainer model.NodeIndex) []model.NodeIndex {
	links, teams := c.Graph.OutLinks.Row(maintainer), ListTeams(c, maintainer)
	maintained := c.Graph.FilterLinks(links, model.RelOwns)
	for _, n := range c.Graph.FilterLinks(links, model.RelCreated) {
		owners := slices.DeleteFunc(ListOwners(c, n), func(n model.NodeIndex) bool { return IsDeactivated(c, n) })
		if len(owners) == 0 || slices.ContainsFunc(owners, func(owner model.NodeIndex) bool { return slices.Contains(teams, owner) }) {
			maintained = append(maintained, n)
		}
	}
	c.Graph.SortByRank(maintained)
	return slices.Compact(maintained)
}

// ListOwnedNodes returns the nodes that the user or group owner owns, by rank.
func ListOwnedNodes(c *catalog.Catalog, owner model.NodeIndex) []model.NodeIndex {
	return listLinkedByRank(c, owner, model.RelOwns)
}

// ListCreatedNodes returns the nodes that the user or group creator created, by rank.
func ListCreatedNodes(c *catalog.Catalog, creator model.NodeIndex) []model.NodeIndex {
	return listLinkedByRank(c, creator, model.RelCreated)
}

func listLinkedByRank(c *catalog.Catalog, from model.NodeIndex, rel model.Rel) []model.NodeIndex {
	nodes := c.Graph.FilterLinks(c.Graph.OutLinks.Row(from), rel)
	c.Graph.SortByRank(nodes)
	return nodes
}

// ListTeams returns the groups that user is a member of.
func ListTeams(c *catalog.Catalog, user model.NodeIndex) []model.NodeIndex {
	return c.Graph.FilterLinks(c.Graph.OutLinks.Row(user), model.RelMemberOf)
}

// ListMembers returns the members of team by name, with deactivated members last.
func ListMembers(c *catalog.Catalog, team model.NodeIndex) []model.NodeIndex {
	members := c.Graph.FilterLinks(c.Graph.InLinks.Row(team), model.RelMemberOf)
	slices.SortFunc(members, func(a, b model.NodeIndex) int {
		return cmp.Or(CompareDeactivatedLast(c, a, b), cmp.Compare(c.Graph.Names.At(a), c.Graph.Names.At(b)), cmp.Compare(a, b))
	})
	return members
}
