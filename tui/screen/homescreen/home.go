package homescreen

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/searchscreen"
	"riffle/tui/widget"
)

// homeScreen shows the highest-ranked nodes, the failing nodes and the age of each source. For a user who is in the
// catalog it also has a personal layout.
type homeScreen struct {
	host screen.Host
	*paneLayout
	companyLayout, personalLayout paneLayout
	personalPanes                 personalPanes
	rankedPane                    listPane
}

// paneLayout is a set of panes that are shown together.
type paneLayout struct {
	topPanes, leftPanes, rightPanes []listPane
	focusIndex                      int // index in the order top, left, right
}

type listPane struct {
	title string
	*widget.List
}

func newListPane(host screen.Host, title, emptyText string, buildRows func(int) widget.Rows) listPane {
	l := widget.NewList(host, emptyText, buildRows)
	l.Filter = nil // on this screen, / opens the search
	return listPane{title, l}
}

// New returns the home screen of a full graph.
func New(host screen.Host) screen.Screen {
	h := &homeScreen{host: host}
	h.rankedPane = newListPane(host, "Matters most", "Only people and teams so far.", h.buildRankedRows)
	h.companyLayout.rightPanes = []listPane{
		newListPane(host, "Failing", "No failed run, failing test or late table is on record.", h.buildFailingRows),
		newListPane(host, "Browse", "", h.buildKindRows),
		newListPane(host, "Sources", "", h.buildSourceRows),
	}
	h.personalPanes.createPanes(host)
	h.paneLayout = &h.personalLayout
	h.arrangePanes()
	return h
}

// tallLayoutHeight is the terminal height from which the personal layout also includes the ranked and failing panes.
const tallLayoutHeight = 40

// arrangePanes assigns the panes to the layouts. A user who is not in the catalog has no personal layout, so their
// favorites and recent pages go in the company layout.
func (h *homeScreen) arrangePanes() {
	p := &h.personalPanes
	h.companyLayout.leftPanes = []listPane{h.rankedPane}
	if p.user.IsKnown {
		h.personalLayout.topPanes, h.personalLayout.leftPanes, h.personalLayout.rightPanes = []listPane{p.alertsPane, p.recommendationsPane}, []listPane{p.favoritesPane, p.teamsPane}, []listPane{p.recentViewsPane}
		if h.host.TerminalHeight() >= tallLayoutHeight {
			h.personalLayout.leftPanes, h.personalLayout.rightPanes = append(h.personalLayout.leftPanes, h.rankedPane), append(h.personalLayout.rightPanes, h.companyLayout.rightPanes[0])
		}
		h.personalLayout.focusIndex = min(h.personalLayout.focusIndex, len(h.personalLayout.listPanes())-1)
	} else {
		h.paneLayout = &h.companyLayout
		h.leftPanes = append(h.leftPanes, slices.DeleteFunc([]listPane{p.favoritesPane, p.recentViewsPane}, func(pane listPane) bool { return pane.Len() == 0 })...)
	}
	h.companyLayout.focusIndex = min(h.companyLayout.focusIndex, len(h.companyLayout.listPanes())-1)
}

func (l *paneLayout) listPanes() []listPane {
	return slices.Concat(l.topPanes, l.leftPanes, l.rightPanes)
}

func (*homeScreen) Title() string { return "Home" }
func (h *homeScreen) SelectedRef() (catalog.Ref, bool) {
	return h.listPanes()[h.focusIndex].SelectedRef()
}

func (h *homeScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	h.personalPanes.OnCatalogChange(previous)
	for _, pane := range h.companyLayout.listPanes() {
		pane.Invalidate()
	}
	h.arrangePanes()
	return true
}

func (h *homeScreen) Bindings() []keymap.Binding {
	if h.host.Catalog().Len() == 0 {
		return []keymap.Binding{{Keys: "q", Help: "quit", FooterText: "quit", Run: h.host.Quit}}
	}
	bindings := slices.Concat(
		[]keymap.Binding{{Keys: "/ s", Help: "search everything", FooterText: "search", Run: func() { searchscreen.Open(h.host) }}},
		h.listPanes()[h.focusIndex].Bindings(),
		keymap.NewCycleBindings("pane", &h.focusIndex, len(h.listPanes())),
		[]keymap.Binding{
			{Keys: "h left", Help: "the left panes", ShortHelp: "left, right panes", Run: func() { h.focusIndex = len(h.topPanes) }},
			{Keys: "l right", Help: "the right panes", ShortHelp: "left, right panes", Run: func() { h.focusIndex = max(h.focusIndex, len(h.topPanes)+len(h.leftPanes)) }},
		})
	if !h.personalPanes.user.IsKnown {
		return bindings
	}
	return append(bindings,
		keymap.Binding{Keys: "m", Help: "your team's page, or else your own", ShortHelp: "your team's page", FooterText: "my team", Run: h.personalPanes.openTeam},
		keymap.Binding{Keys: "1", Help: "what is yours", Run: func() { h.paneLayout = &h.personalLayout }},
		keymap.Binding{Keys: "2", Help: "the whole company", Run: func() { h.paneLayout = &h.companyLayout }})
}

// buildRankedRows lists nodes by rank. It omits people and containers, which accumulate rank but are rarely what a user
// looks for.
func (h *homeScreen) buildRankedRows(int) widget.Rows {
	var kinds []model.Kind
	for _, kind := range h.host.Catalog().KindCounts() {
		if !slices.Contains([]model.Kind{model.KindUser, model.KindGroup, model.KindSchema, model.KindWorkflow}, kind.Kind) {
			kinds = append(kinds, kind.Kind)
		}
	}
	if len(kinds) == 0 {
		return widget.Rows{}
	}
	nodes, total := h.host.Catalog().ListTopRanked(kinds, 100)
	rows := nodeview.NewNodeRows(h.host, nodes)
	if total == len(nodes) {
		return rows
	}
	moreRow := widget.Row{Line: render.NewText(render.StyleLink, "and "+textformat.FormatCount(total-len(nodes))+" more"), OnOpen: func() { searchscreen.BrowseKind(h.host, "") }}
	return widget.JoinRows(rows, widget.NewStaticRows([]widget.Row{moreRow}))
}

func (h *homeScreen) buildFailingRows(int) widget.Rows {
	return nodeview.NewNodeRows(h.host, h.host.Catalog().ListFlagged(model.FlagsUnhealthy))
}

func (h *homeScreen) buildKindRows(int) widget.Rows {
	var rows []widget.Row
	for _, kind := range h.host.Catalog().KindCounts() {
		rows = append(rows, widget.Row{
			Line: render.NewText(render.NewKindStyle(kind.Kind), nodeview.FormatKindTitle(kind.Kind)), RightLine: render.NewText(render.StyleMuted, textformat.FormatCount(kind.Count)),
			OnOpen: func() { searchscreen.BrowseKind(h.host, kind.Kind) },
		})
	}
	return widget.NewStaticRows(rows)
}

func (h *homeScreen) buildSourceRows(int) widget.Rows {
	sources := catalog.ListSourceInfos(h.host.Catalog())
	return widget.Rows{Count: len(sources), RowAt: func(i, width int) widget.Row {
		source, now := sources[i], h.host.Now()
		age := render.NewText(nodeview.ChooseAgeStyle(now.Sub(source.AsOf())), report.DescribeSourceAge(source, now))
		return widget.Row{Line: render.NewText(render.StylePlain, source.Name).Truncate(width - age.Width() - 1), RightLine: age, OnOpen: func() { searchscreen.BrowseSource(h.host, source.Name) }}
	}}
}

func (h *homeScreen) Draw(width, height int) []render.Line {
	if h.host.Catalog().Len() == 0 {
		return render.OverlayCentered(render.FitBlock(nil, width, height), drawWelcome(min(width, 76), height))
	}
	h.personalPanes.refresh()
	h.arrangePanes()
	if !h.personalPanes.user.IsKnown {
		return h.drawPanes(width, height)
	}
	tabIndex, labels := 0, []render.Line{render.NewText(render.StylePlain, "1 For you"), render.NewText(render.StylePlain, "2 Company")}
	if h.paneLayout == &h.companyLayout {
		tabIndex = 1
	}
	tabBar := render.JustifyLine(render.DrawTabs(labels, tabIndex, width), render.NewText(render.StyleMuted, h.personalPanes.user.Name+" "), width)
	return append([]render.Line{tabBar}, h.drawPanes(width, height-1)...)
}

func (l *paneLayout) drawPanes(width, height int) []render.Line {
	if width < 70 || height < 4*(len(l.topPanes)+max(len(l.leftPanes), len(l.rightPanes))) {
		return l.drawColumn(l.listPanes()[l.focusIndex:l.focusIndex+1], l.focusIndex, width, height)
	}
	var lines []render.Line
	for i, pane := range l.topPanes { // at most a third of the height for the first pane, and a quarter for the second
		pane.SetWidth(width - 2)
		lines = append(lines, l.drawColumn(l.topPanes[i:i+1], i, width, min(max(1, pane.Len())+2, height/(3+i)))...)
	}
	leftWidth, firstIndex := width*11/20, len(l.topPanes)
	height -= len(lines)
	return append(lines, render.JoinHorizontal(l.drawColumn(l.leftPanes, firstIndex, leftWidth, height), l.drawColumn(l.rightPanes, firstIndex+len(l.leftPanes), width-leftWidth, height))...)
}

// drawColumn stacks panes, and distributes height among those that have rows to fill it.
func (l *paneLayout) drawColumn(panes []listPane, firstIndex, width, height int) []render.Line {
	heights, remainingHeight := slices.Repeat([]int{3}, len(panes)), height-3*len(panes)
	for hasGrown := true; hasGrown && remainingHeight > 0; {
		hasGrown = false
		for i, pane := range panes {
			if rowCount := pane.Len(); remainingHeight > 0 && (heights[i]-2 < rowCount || rowCount == 0 && heights[i] < 4) {
				heights[i], remainingHeight, hasGrown = heights[i]+1, remainingHeight-1, true
			}
		}
	}
	heights[0] += remainingHeight
	var lines []render.Line
	for i, pane := range panes {
		lines = append(lines, pane.DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, pane.title), IsFocused: firstIndex+i == l.focusIndex}, width, heights[i])...)
	}
	return lines
}

func drawWelcome(width, height int) []render.Line {
	drawCommand := func(text, description string) render.Line {
		return render.NewText(render.StyleKey, text).Fit(34).Add(render.StyleMuted, description)
	}
	lines := widget.IndentLines(widget.GutterWidth, []render.Line{
		nil,
		render.NewText(render.StylePlain, "There is nothing here yet. To get data in:"),
		nil,
		drawCommand("riffle import my-project/target", "a dbt project"),
		drawCommand("riffle import exports/", "a folder of snapshots or exports"),
		drawCommand("riffle PATH", "look at files without storing them"),
		drawCommand("riffle demo", "try a small built-in company"),
		nil,
		render.NewText(render.StyleMuted, "An import in another terminal shows up here by itself."),
		nil,
	})
	return render.Pane{Title: render.NewText(render.StyleTitle, "Welcome"), IsFocused: true}.Draw(width, min(height, len(lines)+2), func(int, int) []render.Line { return lines })
}
