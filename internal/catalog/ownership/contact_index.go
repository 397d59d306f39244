package ownership

import (
	"slices"
	"sort"

	"riffle/internal/catalog"
	"riffle/model"
)

// ContactIndex finds the contacts for a node. It is fast enough to call for every node downstream of a hub.
type ContactIndex struct {
	Graph                                  *model.Graph
	Groups                                 model.KindRange
	ownsIndex, createdIndex, memberOfIndex int
}

// TeamLinks returns the member_of links of user.
func (c *ContactIndex) TeamLinks(user model.NodeIndex) []model.Link {
	return filterLinks(c.Graph.OutLinks.Row(user), c.memberOfIndex)
}

// AppendContacts appends to contacts the active owners of n or, if all are deactivated, their teams. If that adds none,
// it does the same for the creators of n.
func (c *ContactIndex) AppendContacts(contacts []model.NodeIndex, n model.NodeIndex) []model.NodeIndex {
	links, start := c.Graph.InLinks.Row(n), len(contacts)
	for _, relIndex := range [...]int{c.ownsIndex, c.createdIndex} {
		maintainers := filterLinks(links, relIndex)
		for _, maintainer := range maintainers {
			if !c.Graph.Flags.At(maintainer.Node).HasAny(model.FlagDeactivated) {
				contacts = append(contacts, maintainer.Node)
			}
		}
		if len(contacts) > start {
			break
		}
		for _, maintainer := range maintainers {
			for _, team := range c.TeamLinks(maintainer.Node) {
				if !slices.Contains(contacts[start:], team.Node) {
					contacts = append(contacts, team.Node)
				}
			}
		}
		if len(contacts) > start {
			break
		}
	}
	return contacts
}

// NewContactIndex returns a ContactIndex for c.
func NewContactIndex(c *catalog.Catalog) *ContactIndex {
	indexOf := func(r model.Rel) int { return slices.Index(c.Graph.Rels, r) }
	return &ContactIndex{c.Graph, c.Graph.FindKindRange(model.KindGroup), indexOf(model.RelOwns), indexOf(model.RelCreated), indexOf(model.RelMemberOf)}
}

// filterLinks returns the links whose relation has the index relIndex. links must be sorted by relation.
func filterLinks(links []model.Link, relIndex int) []model.Link {
	links = links[sort.Search(len(links), func(i int) bool { return int(links[i].Rel) >= relIndex }):]
	return links[:sort.Search(len(links), func(i int) bool { return int(links[i].Rel) > relIndex })]
}
