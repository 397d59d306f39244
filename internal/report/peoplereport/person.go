package peoplereport

import (
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// PersonPage is a person's page.
type PersonPage struct {
	ownership.Contact
	Description      string                               `json:"description"`
	Teams            []catalog.Summary                    `json:"teams"`
	UsedResources    catalog.ResultList[catalog.Consumer] `json:"uses"` // in the usage window, most viewed first
	CreatedResources catalog.ResultList[catalog.Summary]  `json:"created"`
	OwnedResources   catalog.ResultList[catalog.Summary]  `json:"owns"`
	Favorites        catalog.ResultList[catalog.Summary]  `json:"favourites"`
}

// NewPersonPage returns the page of the person n. Each list has up to limit rows, or all if limit is zero.
func NewPersonPage(c *catalog.Catalog, n model.NodeIndex, limit int) PersonPage {
	usage := catalog.ListResourcesUsedBy(c, n)
	return PersonPage{
		Contact: ownership.ReadContact(c, n), Description: c.Description(n), Teams: c.ListSummaries(ownership.ListTeams(c, n)),
		UsedResources:    catalog.ResultList[catalog.Consumer]{TotalCount: len(usage), Results: catalog.ListConsumers(c, usage, limit)},
		CreatedResources: newSummaryList(c, ownership.ListCreatedNodes(c, n), limit),
		OwnedResources:   newSummaryList(c, ownership.ListOwnedNodes(c, n), limit),
		Favorites:        newSummaryList(c, notes.ListFavoriteNodes(c, c.ResolveNodeAuthor(n)), limit),
	}
}

func newSummaryList(c *catalog.Catalog, nodes []model.NodeIndex, limit int) catalog.ResultList[catalog.Summary] {
	return catalog.ResultList[catalog.Summary]{TotalCount: len(nodes), Results: c.ListSummaries(sliceutil.Head(nodes, limit))}
}
