package nodescreen

import (
	"riffle/internal/analysis/people"
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// addTabFunc adds a tab to a page, if hasContent is true.
type addTabFunc func(hasContent bool, title string, count int, buildRows func(int) widget.Rows, bindings ...keymap.Binding)

// listTab is one of the node lists of a person or a team. The overview shows its first rows.
type listTab struct {
	title, heading string
	rows           widget.Rows
}

// addPeopleTabs adds the tabs of a person or a team, or the Experts tab of any other node.
func (p *PageScreen) addPeopleTabs(addTab addTabFunc) {
	host, c, n := p.host, p.host.Catalog(), p.Node
	p.listTabs = nil
	switch p.Kind {
	case model.KindUser:
		p.listTabs = []listTab{
			{"Uses", "Uses most", nodeview.NewUsageRows(host, catalog.ListResourcesUsedBy(c, n), "view")}, {"Owns", "Owns", nodeview.NewNodeRows(host, ownership.ListOwnedNodes(c, n))},
			{"Created", "Created", nodeview.NewNodeRows(host, ownership.ListCreatedNodes(c, n))}, {"Favourites", "Favourites", nodeview.NewNodeRows(host, notes.ListFavoriteNodes(c, c.ResolveNodeAuthor(n)))},
		}
	case model.KindGroup:
		p.addPinsTab(addTab)
		p.listTabs = []listTab{
			{"Popular", "Popular", newPopularRows(host, people.ListPopularResources(c, n))}, {"Members", "Members", newContactRows(host, ownership.ListMembers(c, n))},
			{"Owns", "Owns", nodeview.NewNodeRows(host, ownership.ListOwnedNodes(c, n))},
		}
	default:
		addTab(len(p.Experts) > 0, "Experts", 0, p.buildExpertRows)
	}
	for _, s := range p.listTabs {
		addTab(s.rows.Count > 0, s.title, s.rows.Count, func(int) widget.Rows { return s.rows })
	}
}

// buildPeopleOverviewRows builds the Overview tab of a person or a team.
func (p *PageScreen) buildPeopleOverviewRows(width int) widget.Rows {
	parts := []widget.Rows{widget.NewStaticRows(p.buildSummaryRows(width, false))}
	if teams := ownership.ListTeams(p.host.Catalog(), p.Node); len(teams) > 0 {
		parts = append(parts, widget.NewSectionRows("Teams", nodeview.NewNodeRows(p.host, teams)))
	}
	if p.Kind == model.KindGroup {
		parts = append(parts, p.buildTabPreviewRows(listTab{pinsTitle, pinsTitle, nodeview.NewNodeRows(p.host, p.pins.nodes)}))
	}
	for _, s := range p.listTabs {
		parts = append(parts, p.buildTabPreviewRows(s))
	}
	return widget.JoinRows(append(parts, p.buildNeighborRows(model.Upstream, 5), p.buildNeighborRows(model.Downstream, 5))...)
}

func (p *PageScreen) buildTabPreviewRows(s listTab) widget.Rows {
	const limit = 5
	if omittedCount := s.rows.Count - limit; omittedCount > 1 {
		s.rows.Count = limit
		s.rows = widget.JoinRows(s.rows, widget.NewStaticRows([]widget.Row{{Line: render.NewText(render.StyleLink, textformat.FormatCount(omittedCount)+" more"), OnOpen: func() { p.ShowTab(s.title) }}}))
	}
	return widget.NewSectionRows(s.heading, s.rows)
}

func (p *PageScreen) buildExpertRows(width int) widget.Rows {
	var rows []widget.Row
	for _, expert := range p.Experts {
		rows = append(rows, nodeview.NewContactRow(expert.Contact, "", width), widget.Row{Line: render.NewSpaces(2).Add(render.StyleMuted, expert.Reason), IsLabel: true})
	}
	return widget.NewStaticRows(rows)
}

func newContactRows(host screen.Host, people []model.NodeIndex) widget.Rows {
	c := host.Catalog()
	return widget.Rows{Count: len(people), RowAt: func(i, width int) widget.Row {
		return nodeview.NewContactRow(ownership.ReadContact(c, people[i]), "", width)
	}}
}

func newPopularRows(host screen.Host, usages []people.TeamUsage) widget.Rows {
	c := host.Catalog()
	return widget.Rows{
		Count: len(usages),
		RowAt: func(i, width int) widget.Row {
			note := render.NewText(render.StyleMuted, "theirs")
			if usage := usages[i]; usage.PeopleCount > 0 {
				note = render.NewText(render.StyleMuted, textformat.FormatQuantity(usage.PeopleCount, "member")).AlignRight(12)
				if width >= 64 {
					note = note.Join(render.NewText(render.StyleMuted, textformat.FormatQuantity(usage.ViewCount, "view")).AlignRight(13))
				}
			}
			return nodeview.AddDescription(host, nodeview.NewNodeRow(c.BuildSummary(usages[i].Node), note, width), width)
		},
		TextAt: func(i int) string { return nodeview.FormatFilterText(c, catalog.Ref{Node: usages[i].Node}) },
	}
}
