package resultscreen

import (
	"context"
	"io"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/report"
	"riffle/internal/report/incidentreport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/screen/nodescreen"
	"riffle/tui/widget"
)

// TabbedScreen runs one query about some nodes, and shows the result in tabs. Set its exported fields, and pass it to
// Open.
type TabbedScreen struct {
	host          screen.Host
	Breadcrumb    string
	SubjectPrefix string // precedes the subjects' names, such as "Impact of"
	Subjects      []catalog.Ref
	RunQuery      func(c *catalog.Catalog, subjects []catalog.Ref) *Result // runs in the background, initially and after each change of catalog
	ExtraBindings func(*Result) []keymap.Binding                           // optional

	subjectNames        string
	result              *Result        // nil while the first query runs
	lists               []*widget.List // one per tab; kept across results to preserve the cursors
	tabIndex            int
	queryJob, exportJob screen.BackgroundJob
	tabJob              screen.BackgroundJob
	preview             nodescreen.Preview
}

// Open starts the query of s, and makes s the current screen.
func Open(host screen.Host, s *TabbedScreen) {
	s.host = host
	s.Refresh()
	host.Open(s)
}

// Refresh runs the query again.
func (s *TabbedScreen) Refresh() {
	s.subjectNames = incidentreport.DescribeRefs(s.host.Catalog(), s.Subjects)
	runQuery, subjects := s.RunQuery, s.Subjects
	s.host.StartJobAndWait(&s.queryJob, func(_ context.Context, c *catalog.Catalog) func() {
		result := runQuery(c, subjects)
		return func() { s.showResult(result) }
	})
}

// loadCurrentTab builds the current tab, if that has a Load function.
func (s *TabbedScreen) loadCurrentTab() {
	tabIndex, load := s.tabIndex, s.result.Tabs[s.tabIndex].Load
	if load == nil || s.tabJob.IsRunning() {
		return
	}
	s.host.StartJobAndWait(&s.tabJob, func(_ context.Context, c *catalog.Catalog) func() {
		tab := load(c)
		return func() {
			if s.result != nil {
				s.result.Tabs[tabIndex] = tab
				s.showResult(s.result)
			}
		}
	})
}

func (s *TabbedScreen) showResult(result *Result) {
	s.result, s.tabIndex = result, min(s.tabIndex, len(result.Tabs)-1)
	for i, tab := range result.Tabs {
		if i == len(s.lists) {
			s.lists = append(s.lists, widget.NewList(s.host, "", func(width int) widget.Rows { return s.result.Tabs[i].buildRows(width) }))
		}
		s.lists[i].EmptyText = tab.EmptyText
		s.lists[i].Invalidate()
	}
	s.loadCurrentTab()
}

// Title implements screen.Screen.
func (s *TabbedScreen) Title() string { return s.Breadcrumb }

// ActiveField implements screen.TextInput.
func (s *TabbedScreen) ActiveField() *widget.Field {
	if s.result == nil {
		return nil
	}
	return s.lists[s.tabIndex].ActiveField()
}

// SelectedRef returns the selected row's node. If the tab has no rows it returns the first subject, so that other node
// bindings still apply.
func (s *TabbedScreen) SelectedRef() (catalog.Ref, bool) {
	if s.result == nil {
		return catalog.Ref{}, false
	} else if s.result.Tabs[s.tabIndex].rowCount == 0 && len(s.Subjects) > 0 {
		return s.Subjects[0], true
	}
	return s.lists[s.tabIndex].SelectedRef()
}

// OnCatalogChange implements screen.Screen.
func (s *TabbedScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	subjects := screen.TranslateRefs(s.host, previous, s.Subjects)
	if len(subjects) < len(s.Subjects) { // without a subject, it would be a different query
		return false
	}
	s.Subjects, s.result, s.preview = subjects, nil, nodescreen.Preview{}
	s.Refresh()
	return true
}

// Bindings implements screen.Screen.
func (s *TabbedScreen) Bindings() []keymap.Binding {
	if s.result == nil {
		return nil
	} else if s.ActiveField() != nil {
		return s.lists[s.tabIndex].Bindings()
	}
	var extraBindings, tabBindings, copyBindings []keymap.Binding
	if s.ExtraBindings != nil {
		extraBindings = s.ExtraBindings(s.result)
	}
	if tabs := s.result.Tabs; len(tabs) > 1 {
		tabBindings = keymap.NewCycleBindings("tab", &s.tabIndex, len(tabs))
		for i, key := range tabBindings {
			tabBindings[i].Run = func() { key.Run(); s.loadCurrentTab() }
		}
		tabBindings[0].Keys, tabBindings[0].FooterText, tabBindings[1].Keys = "tab l right", strings.ToLower(tabs[(s.tabIndex+1)%len(tabs)].Title), "shift+tab h left"
	}
	if table := s.result.Tabs[s.tabIndex].BuildTable; table != nil {
		copyBindings = []keymap.Binding{
			{Keys: "V", Help: "copy the list as CSV", Run: func() { s.CopyTable("CSV", table, report.Table.WriteCSV) }},
			{Keys: "L", Help: "copy the list as Markdown", Run: func() { s.CopyTable("Markdown", table, report.Table.WriteMarkdown) }},
		}
	}
	if len(s.host.MultiSelection()) > 0 {
		extraBindings = append(extraBindings, keymap.Binding{Keys: "M", Help: "clear the marks", FooterText: "unmark", Run: func() { s.host.SetMultiSelection(nil) }})
	}
	return slices.Concat(extraBindings, tabBindings, s.lists[s.tabIndex].Bindings(), copyBindings)
}

// CopyTable builds a table in the background, and copies it to the clipboard in the format that write produces.
func (s *TabbedScreen) CopyTable(format string, buildTable func() report.Table, write func(report.Table, io.Writer) error) {
	s.host.StartJob(&s.exportJob, func(context.Context, *catalog.Catalog) func() {
		var text strings.Builder
		table := buildTable()
		_ = write(table, &text) // a strings.Builder never fails
		return func() {
			s.host.CopyToClipboard("the whole list, "+textformat.FormatQuantity(table.Len, "row")+" of "+format+",", text.String())
		}
	})
}

// Draw implements screen.Screen.
func (s *TabbedScreen) Draw(width, height int) []render.Line {
	name := render.NewText(render.StyleMuted, s.SubjectPrefix+" ").Add(render.StyleTitle, s.subjectNames)
	var header []render.Line
	if s.SubjectPrefix != "" {
		header = append(header, name.Truncate(width-2))
	}
	if s.result == nil {
		return widget.IndentLines(1, append(header, render.NewText(render.StyleMuted, "Working…")))
	}
	header = append(header, render.NewText(render.StyleHeading, nodeview.Capitalize(s.result.SummaryLine)).Wrap(width-2)...)
	if s.result.DataDescription != "" {
		header = append(header, render.NewText(render.StyleMuted, s.result.DataDescription).Wrap(width-2)...)
	}
	for _, caveat := range s.result.Caveats {
		header = append(header, render.NewText(render.StyleWarn, caveat).Wrap(width-2)...)
	}
	header = widget.IndentLines(1, sliceutil.Head(header, max(2, height/3)))
	return append(header, s.drawBody(width, height-len(header))...)
}

func (s *TabbedScreen) drawList(width, height int) []render.Line {
	var labels []render.Line
	for _, tab := range s.result.Tabs {
		label := render.NewText(render.StylePlain, tab.Title)
		if tab.Count > 0 {
			label = label.Add(render.StyleMuted, " "+textformat.FormatCount(tab.Count))
		}
		labels = append(labels, label)
	}
	l, tab := s.lists[s.tabIndex], s.result.Tabs[s.tabIndex]
	pane := render.Pane{Title: render.DrawTabs(labels, s.tabIndex, width-6), IsFocused: true}
	if l.Len() > 0 && !l.IsFiltered() && tab.rowCount > height-2 { // the list's own count would include the headings
		pane.Status = render.NewText(render.StyleMuted, textformat.FormatCount(tab.countEntriesThrough(l.RowIndex()))+" of "+textformat.FormatCount(tab.countEntriesThrough(tab.rowCount-1)))
	}
	return l.DrawInPane(pane, width, height)
}

// SelectedDetail returns the selected row's detail, or the zero Detail.
func (s *TabbedScreen) SelectedDetail() Detail {
	if l := s.lists[s.tabIndex]; l.Len() > 0 && s.result.Tabs[s.tabIndex].rowCount > 0 {
		if p, i := s.result.Tabs[s.tabIndex].locateRow(l.RowIndex()); i >= 0 && p.detailAt != nil {
			return p.detailAt(i)
		}
	}
	return Detail{}
}

// CycleSection moves the cursor by delta sections in the first tab, and wraps around at the ends.
func (s *TabbedScreen) CycleSection(delta int) {
	if starts := s.result.Tabs[0].sectionStarts; len(starts) > 0 {
		nextIndex, _ := slices.BinarySearch(starts, s.lists[0].RowIndex()+1)
		s.ShowSection((nextIndex - 1 + delta + len(starts)) % len(starts))
	}
}

// ShowSection clears the first tab's filter, and scrolls to its section at index.
func (s *TabbedScreen) ShowSection(index int) {
	s.tabIndex = 0
	s.lists[0].Filter.SetText("")
	s.lists[0].TopRow = s.result.Tabs[0].sectionStarts[index]
	s.lists[0].MoveCursorTo(s.result.Tabs[0].sectionStarts[index], 1)
}

// ResetCursor selects the first row of the first tab.
func (s *TabbedScreen) ResetCursor() { s.tabIndex, s.lists[0].Cursor, s.lists[0].TopRow = 0, 0, 0 }

// StartExport runs work in the background, and cancels the screen's previous export.
func (s *TabbedScreen) StartExport(work screen.JobFunc) { s.host.StartJob(&s.exportJob, work) }
