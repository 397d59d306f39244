package tui

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/tui/nodeview"
	"riffle/tui/render"
)

// The minimum terminal size at which screens are drawn.
const (
	minWidth  = 36
	minHeight = 9
)

func (e *explorer) drawFrame() []render.Line {
	if e.width < minWidth || e.height < minHeight {
		return render.FitBlock(render.WrapText(render.StyleMuted, "Too small. Enlarge the window, or press q.", e.width), e.width, e.height)
	}
	body := render.FitBlock(e.CurrentScreen().Draw(e.width, e.height-2), e.width, e.height-2)
	if e.overlay != nil {
		body = render.OverlayCentered(body, e.overlay.Draw(e.width, e.height-2))
	}
	e.reachCounter.countRequestedNodes(e)
	e.loader.fetchRequestedNodes(e)
	return slices.Concat([]render.Line{drawHeader(e)}, body, []render.Line{drawFooter(e)})
}

func drawHeader(e *explorer) render.Line {
	var multiSelection render.Line
	if len(e.multiSelection) > 0 {
		multiSelection = render.NewText(render.StyleMark, "● "+textformat.FormatCount(len(e.multiSelection))+" marked")
	}
	right, nodeCount := render.JoinWithDots(multiSelection, drawDataAge(e)), e.catalog.Backend.Info().NodeCount
	if e.catalog.IsPartial() {
		if e.loader.IsRunning() {
			multiSelection = render.JoinWithDots(render.NewText(render.StyleMuted, "reading…"), multiSelection)
		}
		right = render.JoinWithDots(multiSelection, render.NewText(render.StyleWarn, e.Origin), drawDataAge(e))
	}
	origin := render.NewText(render.StyleWarn, e.Origin)
	if e.historyIndex == 0 || e.width >= 110 { // add the origin and the node count, as far as they fit
		for _, extra := range []render.Line{origin, render.JoinWithDots(origin, render.NewText(render.StyleMuted, textformat.FormatQuantity(nodeCount, "node")))} {
			if extended := render.JoinWithDots(multiSelection, extra, drawDataAge(e)); extended.Width() < e.width*2/3 {
				right = extended
			}
		}
	}
	name := render.NewText(render.StyleTab, " riffle ").Add(render.StylePlain, " ")
	return render.JustifyLine(name.Join(drawBreadcrumbs(e, e.width-name.Width()-right.Width()-3)), right.Add(render.StylePlain, " "), e.width)
}

// drawBreadcrumbs draws the titles of the screens up to the current one, and omits the earliest that do not fit in
// width.
func drawBreadcrumbs(e *explorer, width int) render.Line {
	breadcrumbs := render.NewText(render.StyleTitle, e.CurrentScreen().Title()).TruncateStart(width)
	for _, s := range slices.Backward(e.history[:e.historyIndex]) {
		extended := render.NewText(render.StyleMuted, s.Title()).TruncateStart(24).Add(render.StyleBorder, " › ").Join(breadcrumbs)
		if extended.Width() > width-4 {
			return render.NewText(render.StyleBorder, "… › ").Join(breadcrumbs).TruncateStart(width)
		}
		breadcrumbs = extended
	}
	return breadcrumbs
}

// drawDataAge draws the ages of the newest and the oldest source.
func drawDataAge(e *explorer) render.Line {
	oldest, newest := e.catalog.ComputeSnapshotTimeRange()
	if oldest.IsZero() {
		return nil
	}
	now := e.Now()
	from, to := textformat.FormatAge(newest, now), textformat.FormatAge(oldest, now)
	isDated := false
	for _, source := range catalog.ListSourceInfos(e.catalog) {
		isDated = isDated || !source.SnapshotTime.IsZero()
	}
	switch {
	case !isDated:
		return render.NewText(render.StyleMuted, "undated, imported "+textformat.FormatRelativeTime(oldest, now))
	case from != to:
		to = from + " to " + to
	}
	return render.NewText(nodeview.ChooseAgeStyle(now.Sub(newest)), to+" old")
}
