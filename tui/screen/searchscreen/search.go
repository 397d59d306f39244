package searchscreen

import (
	"context"
	"errors"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/rank/search"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/nodescreen"
	"riffle/tui/widget"
)

// searchScreen finds nodes as the user types.
type searchScreen struct {
	host     screen.Host
	input    *widget.Field
	kinds    []model.Kind // one per tab; the first is empty, for all kinds
	tabIndex int
	order    search.Order

	list                *widget.List
	results             catalog.SearchResults
	limit               int                // of the last search; grows as the user scrolls
	countsByKind        map[model.Kind]int // nil until counted
	searchErr           error
	searchJob, countJob screen.BackgroundJob
	preview             nodescreen.Preview
}

const initialLimit = 64

// newSearchScreen returns a search screen whose input holds text and has the keyboard.
func newSearchScreen(host screen.Host, text string) *searchScreen {
	s := &searchScreen{host: host, limit: initialLimit}
	s.list = widget.NewList(host, "", func(int) widget.Rows { return widget.Rows{Count: len(s.results.Hits), RowAt: s.drawCard} })
	s.list.Filter, s.list.HasCards = nil, true
	s.listKinds()
	s.input = widget.NewField(func() {
		s.restartSearch()
		s.startCounting()
	})
	s.input.IsActive = true
	s.input.SetText(text)
	return s
}

// BrowseKind opens a list of the nodes of kind by rank, or of all nodes if kind is empty.
func BrowseKind(host screen.Host, kind model.Kind) {
	s := newSearchScreen(host, "")
	s.input.IsActive, s.tabIndex = false, slices.Index(s.kinds, kind)
	s.restartSearch()
	host.Open(s)
}

func (s *searchScreen) listKinds() {
	s.kinds = []model.Kind{""}
	for _, kind := range s.host.Catalog().KindCounts() {
		s.kinds = append(s.kinds, kind.Kind)
	}
}

func (s *searchScreen) restartSearch() {
	s.limit, s.list.Cursor, s.list.TopRow = initialLimit, 0, 0
	s.runSearch()
}

func (s *searchScreen) newSearchFunc() screen.JobFunc {
	request := catalog.SearchRequest{Text: s.input.Text(), Order: s.order, Limit: s.limit}
	if s.tabIndex > 0 {
		request.Kinds = []model.Kind{s.kinds[s.tabIndex]}
	}
	return func(ctx context.Context, c *catalog.Catalog) func() {
		results, err := c.FindTopHits(ctx, request)
		return func() {
			s.results, s.searchErr = results, err
			s.list.Invalidate()
		}
	}
}

// awaitResults finishes a pending search synchronously, for a key that acts on the first result and was typed before it
// arrived.
func (s *searchScreen) awaitResults() {
	if s.searchJob.IsRunning() && len(s.results.Hits) == 0 {
		s.searchJob.Stop()
		s.newSearchFunc()(s.host.Context(), s.host.Catalog())()
	}
}

// runSearch searches synchronously until the frame's deadline, and then repeats the search in the background. It never
// shows the results of an earlier query.
func (s *searchScreen) runSearch() {
	find := s.newSearchFunc()
	s.searchJob.Stop()
	ctx, cancel := context.WithDeadline(s.host.Context(), s.host.Deadline())
	defer cancel()
	previousHits, cursor := s.results.Hits, s.list.Cursor
	find(ctx, s.host.Catalog())()
	if !errors.Is(s.searchErr, context.DeadlineExceeded) {
		return
	}
	s.searchErr = nil
	if s.limit > initialLimit {
		s.results.Hits = previousHits
	}
	s.host.StartJob(&s.searchJob, func(ctx context.Context, c *catalog.Catalog) func() {
		showResults := find(ctx, c)
		return func() {
			if cursor >= len(s.results.Hits) { // the cursor was clamped to the previous, shorter results
				s.list.Cursor = cursor
			}
			showResults()
		}
	})
}

func (s *searchScreen) startCounting() {
	query := s.results.Query
	s.countsByKind = nil
	if s.searchErr != nil {
		s.countJob.Stop()
		return
	}
	s.host.StartJob(&s.countJob, func(ctx context.Context, c *catalog.Catalog) func() {
		counts, _ := c.CountMatches(ctx, query) // fails only if ctx is canceled
		return func() { s.countsByKind = counts }
	})
}

// matchCount returns the number of matches in tab, or 0 until they are counted.
func (s *searchScreen) matchCount(tab int) int {
	total := 0
	for kind, count := range s.countsByKind {
		if tab == 0 || kind == s.kinds[tab] {
			total += count
		}
	}
	return total
}

func (s *searchScreen) Title() string {
	if text := strings.TrimSpace(s.input.Text()); text != "" {
		return "/" + text
	} else if s.tabIndex > 0 {
		return nodeview.FormatKindTitle(s.kinds[s.tabIndex])
	}
	return "Search"
}

func (s *searchScreen) ActiveField() *widget.Field       { return s.input.ActiveOrNil() }
func (s *searchScreen) SelectedRef() (catalog.Ref, bool) { return s.list.SelectedRef() }

func (s *searchScreen) OnCatalogChange(*catalog.Catalog) bool {
	kind := s.kinds[s.tabIndex]
	s.listKinds()
	s.tabIndex, s.preview, s.results = max(0, slices.Index(s.kinds, kind)), nodescreen.Preview{}, catalog.SearchResults{}
	s.runSearch()
	s.startCounting()
	return true
}

func (s *searchScreen) Bindings() []keymap.Binding {
	sortKeys := "ctrl+s"
	bindings := append([]keymap.Binding{
		{Keys: "enter", Help: "open the selected result", FooterText: "open", Run: s.openSelected},
		{Keys: "esc", Help: "stop typing, so that letters act on the results", FooterText: "stop typing", Run: s.stopTyping},
	}, s.list.NewMovementBindings()...)
	if !s.input.IsActive {
		sortKeys, bindings = "S ctrl+s", append(s.list.Bindings(), keymap.Binding{Keys: "/ s", Help: "edit the search", FooterText: "edit", Run: func() { s.input.IsActive = true }})
		bindings[slices.IndexFunc(bindings, func(b keymap.Binding) bool { return b.HasKey("G") })].Run = s.selectLastResult
	}
	return slices.Concat(bindings,
		[]keymap.Binding{
			{Keys: "tab", Help: "next kind", FooterText: "kind", Run: func() { s.cycleTab(1) }},
			{Keys: "shift+tab", Help: "previous kind", Run: func() { s.cycleTab(-1) }},
			{Keys: sortKeys, Help: "sort by relevance, recency or views", ShortHelp: "sort", FooterText: "sort", Run: func() {
				s.order = (s.order + 1) % search.Order(len(orderNames))
				s.restartSearch()
			}},
		})
}

var orderNames = [...]string{search.ByRelevance: "relevance", search.ByRecency: "recency", search.ByViews: "views"}

// cycleTab moves by delta tabs, and skips the kinds that have no match.
func (s *searchScreen) cycleTab(delta int) {
	for s.tabIndex = (s.tabIndex + len(s.kinds) + delta) % len(s.kinds); s.isTabHidden(s.tabIndex); {
		s.tabIndex = (s.tabIndex + len(s.kinds) + delta) % len(s.kinds)
	}
	s.restartSearch()
}

func (s *searchScreen) isTabHidden(tab int) bool {
	return tab > 0 && s.countsByKind != nil && s.matchCount(tab) == 0
}

func (s *searchScreen) selectLastResult() {
	s.limit = s.host.Catalog().Len() + initialLimit
	s.list.Cursor = s.limit
	s.runSearch()
}

func (s *searchScreen) stopTyping() {
	s.awaitResults()
	s.input.IsActive = false
	if s.input.Text() == "" && s.list.Cursor == 0 && s.tabIndex == 0 {
		s.host.NavigateBack()
	}
}

func (s *searchScreen) openSelected() {
	s.awaitResults()
	if ref, ok := s.list.SelectedRef(); ok {
		s.input.IsActive = false
		s.host.OpenPage(ref)
	}
}

func (s *searchScreen) Draw(width, height int) []render.Line {
	if len(s.results.Hits) == s.limit && s.list.Cursor+2*height >= s.limit && !s.searchJob.IsRunning() {
		s.limit = 4 * max(s.limit, height)
		s.runSearch()
	}
	header := []render.Line{s.drawInput(width), s.drawTabs(width)}
	height -= len(header)
	if width < 78 {
		return append(header, s.drawResults(width, height)...)
	}
	left := min(width*11/20, 100)
	return append(header, render.JoinHorizontal(s.drawResults(left, height), s.drawPreview(width-left, height))...)
}

func (s *searchScreen) drawInput(width int) render.Line {
	right := render.NewText(render.StyleMuted, "by ").Add(render.StylePlain, orderNames[s.order]+" ")
	hint := "names, columns, SQL; kind: owner: tag: col: source: is:"
	return render.JustifyLine(render.NewText(render.StyleKey, " / ").Join(s.input.Draw(width-4-right.Width(), hint)), right, width)
}

func (s *searchScreen) drawTabs(width int) render.Line {
	var labels []render.Line
	selectedIndex := 0
	for tab, kind := range s.kinds {
		if tab == s.tabIndex {
			selectedIndex = len(labels)
		} else if s.isTabHidden(tab) {
			continue
		}
		label := render.NewText(render.NewKindStyle(kind), nodeview.FormatKindTitle(kind))
		if s.countsByKind != nil {
			label = label.Add(render.StyleMuted, " "+textformat.FormatCompactNumber(s.matchCount(tab)))
		}
		labels = append(labels, label)
	}
	return render.NewSpaces(1).Join(render.DrawTabs(labels, selectedIndex, width-1))
}

func (s *searchScreen) drawResults(width, height int) []render.Line {
	pane := render.Pane{Title: render.NewText(render.StyleTitle, "Results"), IsFocused: true, Status: render.NewText(render.StyleMuted, "counting…")}
	total := s.matchCount(s.tabIndex)
	if s.countsByKind != nil || s.searchErr != nil {
		pane.Status = render.NewText(render.StyleMuted, textformat.FormatCount(min(total, s.list.Cursor+1))+" of "+textformat.FormatCount(total))
	}
	s.list.EmptyText = "Nothing matches. Words may come in any order, as fragments, or with one typo."
	switch {
	case s.searchErr != nil:
		s.list.EmptyText = s.searchErr.Error()
	case s.searchJob.IsRunning():
		s.list.EmptyText = "Searching…"
	case s.matchCount(0) > 0:
		s.list.EmptyText = "None of this kind. Press tab for the others."
	}
	return s.list.DrawInPane(pane, width, height)
}

func (s *searchScreen) drawPreview(width, height int) []render.Line {
	ref, ok := s.list.SelectedRef()
	if !ok {
		return render.Pane{}.Draw(width, height, func(int, int) []render.Line { return nil })
	}
	return s.preview.Draw(s.host, ref, width, height)
}

// BrowseSource opens a list of the nodes that the source called name declares.
func BrowseSource(host screen.Host, name string) {
	s := newSearchScreen(host, `source:"`+name+`" `)
	s.input.IsActive = false
	host.Open(s)
}

// Open opens an empty search.
func Open(host screen.Host) { host.Open(newSearchScreen(host, "")) }
