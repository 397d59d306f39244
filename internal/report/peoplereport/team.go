package peoplereport

import (
	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// PopularRow is a resource that a team's members use.
type PopularRow struct {
	catalog.Summary
	MemberCount int    `json:"people"` // members who used it
	ViewCount   uint64 `json:"count"`  // their views of it
}

// TeamPage is a team's page.
type TeamPage struct {
	ownership.Contact
	Description      string                                `json:"description"`
	Members          catalog.ResultList[ownership.Contact] `json:"members"`
	Pins             []PinPreview                          `json:"pins"` // all, in the team's order
	PopularResources catalog.ResultList[PopularRow]        `json:"popular"`
	OwnedResources   catalog.ResultList[catalog.Summary]   `json:"owns"`
}

// NewTeamPage returns the page of team. Each list but the pins has up to limit rows, or all if limit is zero.
func NewTeamPage(c *catalog.Catalog, team model.NodeIndex, limit int) TeamPage {
	newContact := func(member model.NodeIndex) ownership.Contact { return ownership.ReadContact(c, member) }
	newPopularRow := func(usage people.TeamUsage) PopularRow {
		return PopularRow{c.BuildSummary(usage.Node), usage.PeopleCount, usage.ViewCount}
	}
	return TeamPage{
		Contact: ownership.ReadContact(c, team), Description: c.Description(team),
		Members:          newLimitedList(ownership.ListMembers(c, team), limit, newContact),
		Pins:             sliceutil.Map(notes.ListPinnedNodes(c, team), func(n model.NodeIndex) PinPreview { return NewPinPreview(c, n) }),
		PopularResources: newLimitedList(people.ListPopularResources(c, team), limit, newPopularRow),
		OwnedResources:   newSummaryList(c, ownership.ListOwnedNodes(c, team), limit),
	}
}

// newLimitedList returns a list that counts all items, and has a row for up to limit of them.
func newLimitedList[Item, Row any](items []Item, limit int, newRow func(Item) Row) catalog.ResultList[Row] {
	return catalog.ResultList[Row]{TotalCount: len(items), Results: sliceutil.Map(sliceutil.Head(items, limit), newRow)}
}
