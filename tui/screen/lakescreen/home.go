package lakescreen

import (
	"context"
	"slices"
	"strconv"

	"riffle/internal/catalog"
	"riffle/internal/lake/lakebackend"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// homeScreen shows a lake's size and age, a box to look up an ID, and a random sample of nodes.
type homeScreen struct {
	host      screen.Host
	lookupBox *LookupBox
	list      *widget.List
	sample    []catalog.Ref
	seed      uint64
}

const sampleSize = 20

// NewHome returns the home screen of a lake, and starts loading its sample.
func NewHome(host screen.Host) screen.Screen {
	h := &homeScreen{host: host, lookupBox: NewLookupBox(host)}
	h.list = widget.NewList(host, "", func(int) widget.Rows { return widget.Rows{Count: len(h.sample), RowAt: h.drawRow} })
	h.list.Filter, h.lookupBox.input.IsActive = nil, false
	h.loadSample()
	return h
}

// loadSample replaces the sample, using a new seed.
func (h *homeScreen) loadSample() {
	var sample catalog.SampleList
	seed := catalog.NewSeed()
	h.host.LoadCatalog("Drawing a sample", func(ctx context.Context, c *catalog.Catalog) (_ *catalog.Catalog, err error) {
		sample, err = c.Backend.SampleNodes(ctx, catalog.SampleRequest{Size: sampleSize, Seed: seed})
		return sample.Catalog, err
	}, func() {
		h.sample, h.seed, h.list.Cursor = nil, seed, 0
		for _, s := range sample.Results {
			h.sample = append(h.sample, catalog.Ref{Node: s.Node})
		}
		h.list.Invalidate()
	})
}

func (*homeScreen) Title() string                      { return "Home" }
func (h *homeScreen) ActiveField() *widget.Field       { return h.lookupBox.input.ActiveOrNil() }
func (h *homeScreen) SelectedRef() (catalog.Ref, bool) { return h.list.SelectedRef() }

func (h *homeScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	h.sample = screen.TranslateRefs(h.host, previous, h.sample)
	h.list.Invalidate()
	return true
}

func (h *homeScreen) Bindings() []keymap.Binding {
	if h.ActiveField() != nil {
		return h.lookupBox.Bindings()
	}
	return slices.Concat(
		[]keymap.Binding{{Keys: "/ s", Help: "look up an id", FooterText: "look up", Run: func() { h.lookupBox.input.IsActive = true }}},
		h.list.Bindings(),
		[]keymap.Binding{{Keys: "R", Help: "draw another sample", ShortHelp: "new sample", FooterText: "new sample", Run: h.loadSample}})
}

func (h *homeScreen) drawRow(i, width int) widget.Row {
	n := h.sample[i].Node
	nodeview.PrefetchRecord(h.host, n)
	drawDegree := func(marker string, d model.Direction) render.Line {
		if !h.host.Catalog().IsDegreeExact(n, d) {
			return render.NewText(render.StyleMuted, marker+" …").AlignRight(9)
		}
		return render.NewText(render.StyleMuted, marker+" "+textformat.FormatCompactNumber(h.host.Catalog().Degree(n, d))).AlignRight(9)
	}
	return nodeview.AddDescription(h.host, nodeview.NewNodeRow(h.host.Catalog().BuildSummary(n), drawDegree("▲", model.Upstream).Join(drawDegree("▼", model.Downstream)), width), width)
}

func (h *homeScreen) Draw(width, height int) []render.Line {
	var lines []render.Line
	if summary := h.drawSummary(width - 4); height >= len(summary)+10 {
		title := render.NewText(render.StyleTitle, "Lake").Add(render.StyleMuted, "  ").Join(render.NewText(render.StyleMuted, lakebackend.FromCatalog(h.host.Catalog()).Name(!h.host.IsRemote())).TruncateStart(width - 14))
		lines = render.Pane{Title: title}.Draw(width, len(summary)+2, func(int, int) []render.Line { return widget.IndentLines(1, summary) })
	}
	lines = append(lines, h.lookupBox.drawBox(width)...)
	pane := render.Pane{Title: render.NewText(render.StyleTitle, "A random sample"), IsFocused: h.ActiveField() == nil}
	h.list.EmptyText = "R draws one."
	if len(h.sample) > 0 {
		pane.Title = pane.Title.Add(render.StyleMuted, "  seed "+strconv.FormatUint(h.seed, 10))
	} else if h.host.IsLoading() {
		h.list.EmptyText = "…"
	}
	return append(lines, h.list.DrawInPane(pane, width, height-len(lines))...)
}

func (h *homeScreen) drawSummary(width int) []render.Line {
	lake := lakebackend.FromCatalog(h.host.Catalog())
	var kinds []render.Line
	for _, kind := range lake.KindCounts {
		kinds = append(kinds, nodeview.DrawKind(kind.Kind).Add(render.StyleMuted, " "+textformat.FormatCompactNumber(kind.Count)))
	}
	size := render.JoinWithDots(render.NewText(render.StylePlain, textformat.FormatQuantity(lake.NodeCount, "node")), render.NewText(render.StylePlain, textformat.FormatQuantity(lake.EdgeCount, "edge")),
		render.NewText(render.StyleMuted, "built "+textformat.FormatRelativeTime(lake.BuiltAt, h.host.Now())))
	limitationsText := "Read in place, so there is no search, rank, usage or notes. X exports a slice around a node, to explore offline with all that riffle has."
	return append([]render.Line{size.Truncate(width), render.JoinWithDots(kinds...).Truncate(width)}, render.WrapText(render.StyleMuted, limitationsText, width)...)
}
