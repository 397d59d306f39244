package diffscreen

import (
	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// historyScreen lists the store's generations, and opens diffs between them.
type historyScreen struct {
	host screen.Host
	*widget.List
	generations []catalog.Generation // newest first
}

// Open opens the list of the store's generations.
func Open(host screen.Host) {
	if host.Config().History == nil {
		host.ShowWarning("Only a store has a history. `riffle diff OLD NEW` compares files.")
		return
	}
	s := &historyScreen{host: host}
	s.List = widget.NewList(host, "Nothing has been imported yet.", func(int) widget.Rows { return widget.Rows{Count: len(s.generations), RowAt: s.drawRow} })
	s.Filter = nil
	s.OnCatalogChange(nil)
	host.Open(s)
}

func (s *historyScreen) Title() string { return "History" }

func (s *historyScreen) OnCatalogChange(*catalog.Catalog) bool {
	var err error
	s.generations, err = s.host.Config().History.ListGenerations()
	if err != nil {
		s.host.ShowWarning("Cannot read the history: %v", err)
	}
	s.Invalidate()
	return true
}

func (s *historyScreen) drawRow(i, _ int) widget.Row {
	g := s.generations[i]
	r := widget.Row{Line: render.NewText(render.StyleTitle, textformat.FormatCount(g.Number)).AlignRight(5).Add(render.StylePlain, "  "+textformat.FormatTimestampWithAge(g.CreatedAt, s.host.Now())), RightLine: render.NewText(render.StyleMuted, report.DescribePublisher(g))}
	if g == s.host.Catalog().Generation() {
		r.RightLine = render.JoinWithDots(render.NewText(render.StyleOK, "shown now"), r.RightLine)
	}
	return r
}

func (s *historyScreen) Bindings() []keymap.Binding {
	if len(s.generations) == 0 {
		return nil
	}
	index := s.RowIndex()
	return append([]keymap.Binding{
		{Keys: "enter", Help: "what this generation changed", FooterText: "what it changed", Run: func() {
			if index+1 == len(s.generations) {
				s.host.ShowWarning("No earlier generation is kept to compare it with.")
			} else {
				openDiff(s.host, s.generations[index+1], s.generations[index])
			}
		}},
		{Keys: "n", Help: "what has changed from it to the newest", FooterText: "from then to now", Run: func() { openDiff(s.host, s.generations[index], s.generations[0]) }},
	}, s.List.Bindings()...)
}

func (s *historyScreen) Draw(width, height int) []render.Line {
	return s.DrawInPane(render.Pane{Title: render.NewText(render.StyleTitle, "Generations"), IsFocused: true}, width, height)
}
