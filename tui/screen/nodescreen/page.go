package nodescreen

import (
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/report"
	"riffle/internal/report/pagereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// PageScreen shows the details of one node, in tabs. On a wide screen the overview stays beside the other tabs.
type PageScreen struct {
	host screen.Host
	ref  catalog.Ref
	*pagereport.Page
	tabs                   []pageTab
	tabIndex, sideTabIndex int       // the focused tab, and the tab last shown beside the overview
	listTabs               []listTab // only for a person or a team
	pins                   teamPins
}

type pageTab struct {
	title string
	count int // shown after the title, unless zero
	*widget.List
	extraBindings []keymap.Binding // apply only on this tab
}

// NewPageScreen returns the page of ref's node. If ref is a column, that column is selected.
func NewPageScreen(host screen.Host, ref catalog.Ref) *PageScreen {
	p := &PageScreen{host: host, ref: catalog.Ref{Node: ref.Node}, sideTabIndex: 1}
	p.loadTabs()
	p.showFirstTab()
	if ref.Column != "" {
		p.showColumn(ref.Column)
	}
	return p
}

// loadTabs reads the node's page from the catalog, and creates a tab for each part that has content. Existing tabs keep
// their cursors.
func (p *PageScreen) loadTabs() {
	p.Page = pagereport.NewPage(p.host.Catalog(), p.ref.Node)
	previousTabs := p.tabs
	p.tabs = nil
	addTab := func(hasContent bool, title string, count int, buildRows func(int) widget.Rows, bindings ...keymap.Binding) {
		if !hasContent {
			return
		}
		tab := pageTab{title, count, widget.NewList(p.host, "Nothing is known.", buildRows), bindings}
		if i := slices.IndexFunc(previousTabs, func(previous pageTab) bool { return previous.title == title }); i >= 0 {
			tab.List = previousTabs[i].List
			tab.BuildRows = buildRows
			tab.Invalidate()
		}
		p.tabs = append(p.tabs, tab)
	}
	addTab(true, "Overview", 0, p.buildOverviewRows)
	addTab(len(p.Columns) > 0, "Columns", len(p.Columns), p.buildColumnRows)
	addTab(p.Profile != nil && len(p.Profile.Sample.Rows) > 0, "Sample", 0, p.buildSampleRows)
	addTab(p.FindCode() != "", "SQL", 0, p.newCodeRowBuilder(model.PropSQL), p.newCopyCodeBinding(p.FindCode()))
	rawSQL := p.Props.Text(model.PropRawSQL)
	addTab(rawSQL != "" && rawSQL != p.FindCode(), "Template", 0, p.newCodeRowBuilder(model.PropRawSQL), p.newCopyCodeBinding(rawSQL))
	addTab(len(p.Tests) > 0, "Tests", len(p.Tests), p.buildTestRows)
	addTab(len(p.Runs) > 0, "Runs", len(p.Runs), p.buildRunRows)
	if !p.host.Catalog().IsPartial() {
		p.addPeopleTabs(addTab)
	}
	addTab(p.Usage.ConsumerCount > 0, "Usage", 0, p.buildUsageRows)
	addTab(len(p.Relations) > 0 || p.Usage.ConsumerCount > 1, "Related", 0, p.buildRelatedRows)
	addTab(true, "About", 0, p.buildAboutRows)
	addTab(p.NoteCount > 0, "Notes", p.NoteCount, p.buildNoteRows)
	if len(previousTabs) > 0 {
		p.tabIndex, p.sideTabIndex = p.findTabIndex(previousTabs[p.tabIndex].title), max(1, p.findTabIndex(previousTabs[p.sideTabIndex].title))
	}
}

func (p *PageScreen) newCopyCodeBinding(code string) keymap.Binding {
	return keymap.Binding{Keys: "y", Help: "copy the SQL", FooterText: "copy SQL", Run: func() { p.host.CopyToClipboard("the SQL", code) }}
}

// findTabIndex returns the index of the tab called title, or 0, the overview, if there is none.
func (p *PageScreen) findTabIndex(title string) int {
	return max(0, slices.IndexFunc(p.tabs, func(tab pageTab) bool { return tab.title == title }))
}

// ShowTab focuses the tab called title, or the overview if there is none.
func (p *PageScreen) ShowTab(title string) { p.tabIndex = p.findTabIndex(title) }

func (p *PageScreen) showColumn(name string) {
	if i := slices.IndexFunc(p.Columns, func(c model.Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		p.ShowTab("Columns")
		p.tabs[p.tabIndex].Cursor = i
	}
}

// Title implements screen.Screen.
func (p *PageScreen) Title() string { return nodeview.FormatShortName(&p.Summary) }

// ActiveField implements screen.TextInput.
func (p *PageScreen) ActiveField() *widget.Field { return p.tabs[p.tabIndex].ActiveField() }

// SelectedRef returns the page's node, or its column under the cursor. A person or a team has no lineage, so on its
// page it returns the node under the cursor.
func (p *PageScreen) SelectedRef() (catalog.Ref, bool) {
	if ref, ok := p.tabs[p.tabIndex].SelectedRef(); ok && (ref.Node == p.Node || p.isUserOrGroup()) {
		return ref, true
	}
	return p.ref, true
}

// OnCatalogChange implements screen.Screen.
func (p *PageScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	if !screen.TranslateRef(p.host, previous, &p.ref) {
		return false
	}
	p.loadTabs()
	return true
}

// Bindings implements screen.Screen.
func (p *PageScreen) Bindings() []keymap.Binding {
	tab := p.tabs[p.tabIndex]
	if p.ActiveField() != nil {
		return tab.Bindings()
	}
	cycle := keymap.NewCycleBindings("tab", &p.tabIndex, len(p.tabs))
	cycle[0].Keys, cycle[0].FooterText, cycle[1].Keys = "tab l right", "next", "shift+tab h left"
	return slices.Concat(tab.extraBindings, tab.Bindings(), p.newTeamBindings(), cycle, []keymap.Binding{
		{Keys: "1 2 3 4 5 6 7 8 9", Help: "go to that tab", RunWithKey: func(key string) {
			number, _ := strconv.Atoi(key) // key is one of the digits above
			p.tabIndex = min(number, len(p.tabs)) - 1
		}},
		{Keys: "space", Help: "mark, to act on several", ShortHelp: "mark", Run: func() { p.host.ToggleMultiSelection(p.ref) }},
	})
}

// Draw implements screen.Screen.
func (p *PageScreen) Draw(width, height int) []render.Line {
	nodeview.PrefetchNeighbors(p.host, p.Node, true)
	defer p.pins.healthSummaries.LoadRequestedSummaries(p.host)
	name := render.NewSpaces(1).Join(p.drawName(width - 2))
	height--
	if width < 130 {
		return append([]render.Line{name}, p.drawTabs(0, p.tabIndex, width, height)...)
	}
	if p.tabIndex > 0 {
		p.sideTabIndex = p.tabIndex
	}
	left := min(width*9/20, 96)
	overview := p.tabs[0].DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, "Overview"), IsFocused: p.tabIndex == 0}, left, height)
	return append([]render.Line{name}, render.JoinHorizontal(overview, p.drawTabs(1, p.sideTabIndex, width-left, height))...)
}

// drawTabs draws the tab at shownIndex, under the titles of the tabs from firstIndex on.
func (p *PageScreen) drawTabs(firstIndex, shownIndex, width, height int) []render.Line {
	var labels []render.Line
	for _, tab := range p.tabs[firstIndex:] {
		label := render.NewText(render.StylePlain, tab.title)
		if tab.count > 0 {
			label = label.Add(render.StyleMuted, " "+textformat.FormatCompactNumber(tab.count))
		}
		labels = append(labels, label)
	}
	pane := render.Pane{Title: render.DrawTabs(labels, shownIndex-firstIndex, width-6), IsFocused: shownIndex == p.tabIndex}
	if p.tabs[shownIndex].title == "Columns" {
		return p.drawColumns(p.tabs[shownIndex].List, pane, width, height)
	}
	return p.tabs[shownIndex].DrawInPane(pane, width, height)
}

func (p *PageScreen) drawName(width int) render.Line {
	badges := p.drawBadges().Truncate(max(width/4, width-render.NewText(render.StyleTitle, nodeview.FormatShortName(&p.Summary)).Width()-2))
	return nodeview.TruncateName(render.NewText(render.StyleTitle, p.Name), &p.Summary, width-badges.Width()-2).Join(render.NewSpaces(2), badges)
}

func (p *PageScreen) drawBadges() render.Line {
	layer := p.Props.Text(model.PropLayer)
	parts := []render.Line{nodeview.DrawKind(p.Kind), render.NewText(render.NewLayerStyle(layer), layer)}
	for _, badge := range report.ListBadges(&p.Summary) {
		switch badge {
		case string(catalog.HealthFailed), string(catalog.HealthTestsFailing):
			parts = append(parts, render.NewText(render.StyleFailed, "✗ "+badge))
		case "certified", "company-wide":
			parts = append(parts, render.NewText(render.StyleOK, "✓ "+badge))
		default:
			parts = append(parts, render.NewText(render.StyleWarn, badge))
		}
	}
	parts = append(parts, p.drawUserBadges())
	if position := p.RankPosition; position.TopPercent <= 25 && position.TotalCount < 100 && position.TotalCount > 0 {
		parts = append(parts, render.NewText(render.StyleMuted, "#"+strconv.Itoa(position.Position)))
	} else if position.TopPercent <= 25 && position.TotalCount > 0 {
		parts = append(parts, render.NewText(render.StyleMuted, "top "+strconv.Itoa(position.TopPercent)+"%"))
	}
	return render.JoinWithDots(parts...)
}

// drawPreview draws as much of the overview as fits, and then the columns.
func (p *PageScreen) drawPreview(width, height int) []render.Line {
	nodeview.PrefetchNeighbors(p.host, p.Node, true)
	pane := render.Pane{Title: nodeview.TruncateName(render.NewText(render.StyleTitle, p.Name), &p.Summary, width-6)}
	return pane.Draw(width, height, func(width, height int) []render.Line {
		width -= 2
		content := widget.JoinRows(widget.NewStaticRows(p.buildPreviewRows(width, height)), widget.NewSectionRows("Columns", p.buildColumnRows(width)))
		lines := []render.Line{p.drawBadges().Truncate(width)}
		for i := range min(content.Count, height) {
			r := content.RowAt(i, width)
			lines = append(lines, render.JustifyLine(r.Line, r.RightLine, width))
		}
		return widget.IndentLines(1, lines)
	})
}

// isUserOrGroup reports whether the page has the layout for a person or a team, which needs the full graph.
func (p *PageScreen) isUserOrGroup() bool {
	return ownership.IsUserOrGroup(p.host.Catalog(), p.Node) && !p.host.Catalog().IsPartial()
}
