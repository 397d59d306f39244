package diffscreen

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/analysis/diff"
	"riffle/internal/catalog"
	"riffle/internal/report/diffreport"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// diffScreen lists the changes between two generations, beside or above the details of the selected change.
type diffScreen struct {
	host                         screen.Host
	oldGeneration, newGeneration catalog.Generation
	compareJob                   screen.BackgroundJob

	diff        *diff.Diff // nil until the comparison is done
	compareErr  error
	entries     []diffEntry
	changeList  *widget.List
	detailList  *widget.List
	shownChange *diff.Change // the change that detailList shows
	paneIndex   int
}

// diffEntry is a change, or a heading if Change is nil.
type diffEntry struct {
	*diff.Change
	heading string
}

func openDiff(host screen.Host, oldGeneration, newGeneration catalog.Generation) {
	s := &diffScreen{host: host, oldGeneration: oldGeneration, newGeneration: newGeneration}
	s.changeList = widget.NewList(host, "Nothing changed but counts, times and usage.", func(int) widget.Rows {
		return widget.Rows{Count: len(s.entries), RowAt: s.drawRow, TextAt: s.formatFilterText}
	})
	s.detailList = widget.NewList(host, "", func(width int) widget.Rows {
		return widget.NewStaticRows(widget.NewTextRows(drawChangeDetail(s.shownChange, width)))
	})
	s.startComparison()
	host.Open(s)
}

func (s *diffScreen) startComparison() {
	history, oldGeneration, newGeneration := s.host.Config().History, s.oldGeneration, s.newGeneration
	s.host.StartJob(&s.compareJob, func(context.Context, *catalog.Catalog) func() {
		d, err := diff.CompareGenerations(history, oldGeneration, newGeneration)
		return func() {
			s.diff, s.compareErr = d, err
			if err != nil {
				return
			}
			for _, group := range d.GroupChanges() {
				s.entries = append(s.entries, diffEntry{heading: widget.FormatCountHeading(diffreport.FormatGroupTitle(group), len(group.Changes))})
				for _, change := range group.Changes {
					s.entries = append(s.entries, diffEntry{Change: change})
				}
			}
			s.changeList.Invalidate()
		}
	})
}

func (s *diffScreen) Title() string { return "Diff" }

// OnCatalogChange restarts an unfinished comparison. A finished diff stays valid, because it identifies nodes by ID.
func (s *diffScreen) OnCatalogChange(*catalog.Catalog) bool {
	if s.diff == nil {
		s.startComparison()
	}
	return true
}

func (s *diffScreen) focusedList() *widget.List {
	return [...]*widget.List{s.changeList, s.detailList}[s.paneIndex]
}

func (s *diffScreen) ActiveField() *widget.Field { return s.focusedList().ActiveField() }

func (s *diffScreen) SelectedRef() (catalog.Ref, bool) { return s.changeList.SelectedRef() }

func (s *diffScreen) Bindings() []keymap.Binding {
	if len(s.entries) == 0 {
		return nil
	} else if s.ActiveField() != nil {
		return s.focusedList().Bindings()
	}
	copyBinding := keymap.Binding{Keys: "L", Help: "copy the diff as a Markdown comment", FooterText: "copy", Run: func() {
		s.host.CopyToClipboard("the diff, as Markdown,", diffreport.FormatMarkdown(s.diff, diffreport.MaxCommentBytes))
	}}
	return slices.Concat(s.focusedList().Bindings(), keymap.NewCycleBindings("pane", &s.paneIndex, 2), []keymap.Binding{copyBinding})
}

func (s *diffScreen) formatFilterText(i int) string {
	if e := s.entries[i]; e.Change != nil {
		return e.Name + " " + e.Kind.DisplayName() + " " + string(e.Action)
	}
	return ""
}

func (s *diffScreen) drawRow(i, width int) widget.Row {
	e := s.entries[i]
	if e.Change == nil {
		return widget.NewHeadingRow(e.heading)
	}
	r := widget.Row{RightLine: nodeview.DrawKind(e.Kind)}
	if e.Impact != nil && e.Impact.NodeCount > 0 {
		r.RightLine = render.JoinWithDots(render.NewText(render.StyleMuted, textformat.FormatCompactNumber(e.Impact.NodeCount)+" downstream"), r.RightLine)
	}
	r.Line = drawChangeMarker(e.Action, e.IsBreaking).Join(nodeview.DrawNode(&e.Summary, "", width-r.RightLine.Width()-3))
	if n, found := s.host.Catalog().FindByID(e.ID); found {
		r.Ref = widget.NewNodeRef(n)
	}
	return r
}

func drawChangeMarker(action diff.ChangeAction, isBreaking bool) render.Line {
	style := render.StyleWarn
	if isBreaking || action == diff.ActionRemoved {
		style = render.StyleFailed
	} else if action == diff.ActionAdded {
		style = render.StyleOK
	}
	return render.NewText(style, diffreport.FormatActionSign(action)+" ")
}

func drawChangeDetail(change *diff.Change, width int) (lines []render.Line) {
	if change == nil {
		return nil
	}
	if change.Impact != nil {
		lines = render.NewText(render.StyleMuted, "Impact: ").Add(render.StylePlain, diffreport.DescribeChangeImpact(*change.Impact)).Wrap(width)
	}
	var patch []render.Line
	for _, delta := range change.Deltas {
		line := drawChangeMarker(delta.Action, len(delta.Readers) > 0).Add(render.StylePlain, diffreport.DescribeDelta(delta))
		lines = append(lines, line.Wrap(width)...)
		if readers := diffreport.DescribeReaders(delta); readers != "" {
			lines = append(lines, widget.IndentLines(2, render.NewText(render.StyleFailed, readers).Wrap(width-2))...)
		}
		for text := range strings.Lines(delta.Patch) {
			style := [...]render.Style{render.StylePlain, render.StyleOK, render.StyleFailed, render.StyleMuted}[strings.IndexByte("+-@", text[0])+1]
			patch = append(patch, render.NewText(style, textformat.SanitizeText(strings.TrimSuffix(text, "\n"))).Wrap(width)...)
		}
	}
	return append(lines, patch...)
}

func (s *diffScreen) Draw(width, height int) []render.Line {
	const minSplitWidth = 120
	formatGeneration := func(g catalog.Generation) string {
		return textformat.FormatCount(g.Number) + " (" + textformat.FormatTimestamp(g.CreatedAt) + ")"
	}
	header := []render.Line{render.NewText(render.StyleMuted, "From "+formatGeneration(s.oldGeneration)+" to "+formatGeneration(s.newGeneration)).Truncate(width - 2)}
	if s.compareErr != nil {
		return widget.IndentLines(1, append(header, render.WrapText(render.StyleFailed, s.compareErr.Error(), width-2)...))
	} else if s.diff == nil {
		return widget.IndentLines(1, append(header, render.NewText(render.StyleMuted, "Working…")))
	}
	header = append(header, render.NewText(render.StyleHeading, nodeview.Capitalize(diffreport.FormatSummaryLine(s.diff))))
	for _, caveat := range diffreport.ListCaveats(s.diff) {
		header = append(header, render.NewText(render.StyleWarn, caveat).Wrap(width-2)...)
	}
	header = widget.IndentLines(1, sliceutil.Head(header, max(2, height/4)))
	height -= len(header)
	changes := render.Pane{Title: render.NewText(render.StyleTitle, "Changes"), IsFocused: s.paneIndex == 0}
	if s.changeList.Len() == 0 {
		return append(header, s.changeList.DrawInPane(changes, width, height)...)
	}
	s.changeList.MoveCursor(0) // a filter may have left the cursor on a heading
	if change := s.entries[s.changeList.RowIndex()].Change; change != s.shownChange {
		s.shownChange, s.detailList.Cursor = change, 0
		s.detailList.Invalidate()
	}
	detail := render.Pane{Title: render.NewText(render.StyleTitle, s.shownChange.Name).Add(render.StyleMuted, " "+string(s.shownChange.Action)), IsFocused: s.paneIndex == 1}
	if width >= minSplitWidth {
		return append(header, render.JoinHorizontal(s.changeList.DrawInPane(changes, width*2/5, height), s.detailList.DrawInPane(detail, width-width*2/5, height))...)
	}
	listHeight := min(len(s.entries)+3, (height+1)/2)
	return slices.Concat(header, s.changeList.DrawInPane(changes, width, listHeight), s.detailList.DrawInPane(detail, width, height-listHeight))
}
