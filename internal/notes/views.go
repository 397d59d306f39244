package notes

import (
	"slices"
	"time"

	"riffle/internal/catalog"
	"riffle/model"
)

// RecordView records that author viewed the page of n. ListViews shows it immediately, and rank reflects it after the
// next import.
func RecordView(c *catalog.Catalog, author catalog.Author, n model.NodeIndex, now time.Time) error {
	if c.Journal == nil {
		return nil
	}
	return c.Journal.AddViews(model.Note{ID: "view", Action: model.ActionView, CreatedAt: now, Author: author.ID, Node: c.Graph.ID(n), NodeIDs: c.ListAlternateIDs(n)})
}

// ListViews returns the last limit distinct pages that author viewed, newest first.
func ListViews(c *catalog.Catalog, author catalog.Author, limit int) []UserAction {
	if c.Journal == nil {
		return nil
	}
	var viewed []UserAction
	seen := map[model.NodeIndex]bool{model.NoNode: true}
	for view := range c.Journal.ReadViews(author.IDs...) {
		if n := c.Graph.FindFirstNode(view.Node, view.NodeIDs); !seen[n] {
			seen[n], viewed = true, append(viewed, UserAction{n, view.Author, view.CreatedAt})
			if len(viewed) == limit {
				break
			}
		}
	}
	slices.SortStableFunc(viewed, func(a, b UserAction) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return viewed
}

// recentViewLimit is the maximum number of pages that ListRecentViews returns.
const recentViewLimit = 20

// ListRecentViews is ListViews with the limit recentViewLimit.
func ListRecentViews(c *catalog.Catalog, author catalog.Author) []UserAction {
	return ListViews(c, author, recentViewLimit)
}
