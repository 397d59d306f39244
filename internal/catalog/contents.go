package catalog

import (
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/rank/search"
	"riffle/store"
)

// StoreContents is the data that one generation stores.
type StoreContents struct {
	Graph      *model.Graph     `json:"graph"`
	LogOffsets store.LogOffsets `json:"marks,omitempty"` // how much of each note log is compacted into Graph
	Index      *search.Index

	PersonalTags []string `json:"personal_tags,omitempty"` // stored so that every reader redacts the same values
}

// VisitSections calls visit for each stored section of the graph and of the search index.
func (c *StoreContents) VisitSections(visit flatdata.SectionVisitor) {
	c.Graph.VisitSections(visit.WithPrefix("graph"))
	c.Index.VisitSections(visit.WithPrefix("search"))
}

// NewContents returns empty contents, for a store to decode a generation into.
func NewContents() *StoreContents {
	return &StoreContents{Graph: new(model.Graph), Index: new(search.Index)}
}
