package peoplereport

import (
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/model"
)

// RecommendationRow is a recommended resource with the reason.
type RecommendationRow struct {
	catalog.Summary
	Reason string `json:"reason"`
}

// ListRecommendations returns the resources that are recommended to a person, each with its reason.
func ListRecommendations(c *catalog.Catalog, user catalog.Author) []RecommendationRow {
	return sliceutil.Map(people.RecommendResources(c, user), func(r people.Recommendation) RecommendationRow {
		row := RecommendationRow{Summary: c.BuildSummary(r.Node)}
		switch r.Basis {
		case people.BasisUsedByTeam:
			row.Reason = textformat.FormatCount(r.PeopleCount) + " of your team use this"
		case people.BasisPinnedByTeam:
			row.Reason = "pinned by " + c.Name(r.RelatedNode)
		case people.BasisUsedTogether:
			row.Reason = "often used with " + c.Name(r.RelatedNode)
		}
		return row
	})
}

// PageView is a page that a user opened, with the time.
type PageView struct {
	catalog.Summary
	ViewedAt time.Time `json:"at"`
}

// HomePage is a user's personalized home page.
type HomePage struct {
	User            model.ID            `json:"user"`
	Name            string              `json:"name"`
	IsKnownUser     bool                `json:"known"` // the user is a person in the catalog
	Teams           []catalog.Summary   `json:"teams"`
	Alerts          []AlertRow          `json:"alerts"`
	Favorites       []catalog.Summary   `json:"favourites"`
	RecentViews     []PageView          `json:"recent"`
	Recommendations []RecommendationRow `json:"recommended"`
}

// NewHomePage returns the home page of user.
func NewHomePage(c *catalog.Catalog, user catalog.Author, staleSettings governance.StaleSettings, now time.Time) HomePage {
	home := HomePage{
		User: user.ID, Name: user.Name, IsKnownUser: user.IsKnown, Teams: []catalog.Summary{}, Alerts: ListAlerts(c, user, staleSettings, now),
		Favorites: c.ListSummaries(notes.ListFavoriteNodes(c, user)), Recommendations: ListRecommendations(c, user),
		RecentViews: sliceutil.Map(notes.ListRecentViews(c, user), func(view notes.UserAction) PageView { return PageView{c.BuildSummary(view.Node), view.CreatedAt} }),
	}
	if user.IsKnown {
		home.Teams = c.ListSummaries(ownership.ListTeams(c, user.Node))
	}
	return home
}
