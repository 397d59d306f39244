package homescreen

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/report/peoplereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// personalPanes holds the home screen's panes about the current user.
type personalPanes struct {
	host screen.Host
	user catalog.Author

	alertsPane, recommendationsPane, favoritesPane, recentViewsPane, teamsPane listPane

	// Alerts and recommendations may need a graph traversal, so they are computed in the background.
	screen.BackgroundJob
	isUpToDate          bool
	alertItems          []peoplereport.AlertRow
	recommendationItems []peoplereport.RecommendationRow

	lastOpenedScreen screen.Screen // the last screen in the history when the recent pane was built
}

const loadingText = "Looking…"

func (p *personalPanes) createPanes(host screen.Host) {
	p.host, p.user = host, host.CurrentUser()
	p.alertsPane = newListPane(host, "Alerts", loadingText, p.buildAlertRows)
	p.recommendationsPane = newListPane(host, "Recommended", loadingText, p.buildRecommendedRows)
	p.favoritesPane = newListPane(host, "Favourites", "Press F on anything to keep it here.", func(int) widget.Rows {
		return nodeview.NewNodeRows(host, notes.ListFavoriteNodes(host.Catalog(), p.user))
	})
	p.recentViewsPane = newListPane(host, "Recent", "The pages that you open.", p.buildRecentRows)
	if !host.Config().ShouldRecordViews {
		p.recentViewsPane.EmptyText = "Views are not being recorded."
	}
	p.teamsPane = newListPane(host, "You and your teams", "", p.buildTeamRows)
}

// OnCatalogChange keeps the previous alerts and recommendations visible until they have been recomputed.
func (p *personalPanes) OnCatalogChange(previous *catalog.Catalog) {
	isRemoved := func(s *catalog.Summary) bool {
		ref, found := p.host.Catalog().TranslateRef(previous, catalog.Ref{Node: s.Node})
		s.Node = ref.Node
		return !found
	}
	for i := len(p.alertItems) - 1; i >= 0; i-- {
		if isRemoved(&p.alertItems[i].Summary) {
			p.alertItems = slices.Delete(p.alertItems, i, i+1)
		}
	}
	for i := len(p.recommendationItems) - 1; i >= 0; i-- {
		if isRemoved(&p.recommendationItems[i].Summary) {
			p.recommendationItems = slices.Delete(p.recommendationItems, i, i+1)
		}
	}
	p.user, p.isUpToDate = p.host.CurrentUser(), false
	for _, pane := range []listPane{p.alertsPane, p.recommendationsPane, p.favoritesPane, p.recentViewsPane, p.teamsPane} {
		pane.Invalidate()
	}
}

// refresh updates the panes that are out of date. It is called before each frame of the home screen.
func (p *personalPanes) refresh() {
	if lastOpened := p.host.LastOpenedScreen(); lastOpened != p.lastOpenedScreen {
		p.lastOpenedScreen = lastOpened
		p.recentViewsPane.Invalidate()
	}
	if p.isUpToDate || p.IsRunning() || !p.user.IsKnown {
		return
	}
	user, staleSettings, now := p.user, p.host.Config().StaleSettings, p.host.Now()
	p.host.StartJob(&p.BackgroundJob, func(_ context.Context, c *catalog.Catalog) func() {
		alerts, recommendations := peoplereport.ListAlerts(c, user, staleSettings, now), peoplereport.ListRecommendations(c, user)
		return func() {
			p.isUpToDate, p.alertItems, p.recommendationItems = true, alerts, recommendations
			p.alertsPane.EmptyText = "No alert is on record for what you own, made or follow."
			p.recommendationsPane.EmptyText = "Nothing that your team uses is new to you."
			p.alertsPane.Invalidate()
			p.recommendationsPane.Invalidate()
		}
	})
}

func (p *personalPanes) buildAlertRows(width int) widget.Rows {
	var rows []widget.Row
	for _, alert := range p.alertItems {
		marker := render.DrawStatus(alert.Status)
		switch alert.Topic {
		case people.TopicPinned:
			marker = render.NewText(render.StyleLink, "◆")
		case people.TopicMostViewed:
			marker = render.NewText(render.StyleOK, "★")
		}
		text := render.NewText(render.StylePlain, alert.Message)
		if offset := strings.LastIndex(text.String(), textformat.SanitizeLine(alert.Name)); offset >= 0 {
			text = text.Restyle(offset, offset+len(textformat.SanitizeLine(alert.Name)), render.StyleLink)
		}
		for i, line := range text.Wrap(width - 2) {
			if i == 0 {
				rows = append(rows, widget.Row{Line: marker.Join(render.NewSpaces(1), line), Ref: widget.NewNodeRef(alert.Node)})
			} else {
				rows = append(rows, widget.Row{Line: render.NewSpaces(2).Join(line), IsLabel: true})
			}
		}
	}
	return widget.NewStaticRows(rows)
}

func (p *personalPanes) buildRecommendedRows(width int) widget.Rows {
	rows := make([]widget.Row, len(p.recommendationItems))
	for i, r := range p.recommendationItems {
		reason := render.NewSpaces(1).Add(render.StyleMuted, r.Reason).Fit(min(44, width*9/20))
		rows[i] = nodeview.AddDescription(p.host, nodeview.NewNodeRow(r.Summary, reason, width), width)
	}
	return widget.NewStaticRows(rows)
}

func (p *personalPanes) buildRecentRows(int) widget.Rows {
	views := notes.ListRecentViews(p.host.Catalog(), p.user)
	return widget.Rows{Count: len(views), RowAt: func(i, width int) widget.Row {
		return nodeview.NewNodeRow(p.host.Catalog().BuildSummary(views[i].Node), render.NewText(render.StyleMuted, textformat.FormatRelativeTime(views[i].CreatedAt, p.host.Now())).AlignRight(11), width)
	}}
}

// buildTeamRows lists the user's teams, the teams that they follow, and the user.
func (p *personalPanes) buildTeamRows(int) widget.Rows {
	c := p.host.Catalog()
	var rows []widget.Row
	addRow := func(n model.NodeIndex, note string) {
		if !slices.ContainsFunc(rows, func(r widget.Row) bool { return r.Ref.Node == n }) {
			rows = append(rows, widget.Row{Line: render.NewText(render.StylePlain, c.Name(n)), RightLine: render.NewText(render.StyleMuted, note), Ref: widget.NewNodeRef(n)})
		}
	}
	for _, team := range ownership.ListTeams(c, p.user.Node) {
		addRow(team, "your team")
	}
	for _, followed := range notes.ListFollows(c, p.user) {
		if c.Kind(followed.Node) == model.KindGroup {
			addRow(followed.Node, "followed")
		}
	}
	addRow(p.user.Node, "you")
	return widget.NewStaticRows(rows)
}

func (p *personalPanes) openTeam() {
	p.host.OpenPage(catalog.Ref{Node: append(ownership.ListTeams(p.host.Catalog(), p.user.Node), p.user.Node)[0]})
}
