package nodescreen

import (
	"fmt"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/internal/notes"
	"riffle/internal/report/peoplereport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen/curationscreen"
	"riffle/tui/widget"
)

const pinsTitle = "Pinned"

// teamPins holds the pinned nodes on a team's page.
type teamPins struct {
	nodes           []model.NodeIndex
	healthSummaries nodeview.HealthSummaryCache
}

func (p *PageScreen) addPinsTab(addTab addTabFunc) {
	p.pins = teamPins{nodes: notes.ListPinnedNodes(p.host.Catalog(), p.Node)}
	addTab(true, pinsTitle, len(p.pins.nodes), p.buildPinRows,
		keymap.Binding{Keys: "K shift+up", Help: "move the pin up", FooterText: "move up", Run: func() { p.movePin(-1) }},
		keymap.Binding{Keys: "J shift+down", Help: "move the pin down", FooterText: "down", Run: func() { p.movePin(1) }})
	l := p.tabs[len(p.tabs)-1].List
	l.HasCards, l.ExtraCardLineCount, l.EmptyText = true, 2, "Nothing is pinned yet. Press P on any other tab to pin what is under the cursor."
}

// showFirstTab selects a team's Pinned tab, or its Popular tab if it has no pins.
func (p *PageScreen) showFirstTab() {
	if len(p.pins.nodes) > 0 {
		p.ShowTab(pinsTitle)
	} else if p.Kind == model.KindGroup {
		p.ShowTab("Popular")
	}
}

// newTeamBindings returns the bindings that apply on every tab of a team's page.
func (p *PageScreen) newTeamBindings() []keymap.Binding {
	if p.Kind != model.KindGroup {
		return nil
	}
	var bindings []keymap.Binding
	if ref, ok := p.tabs[p.tabIndex].SelectedRef(); ok && (!ownership.IsUserOrGroup(p.host.Catalog(), ref.Node) || slices.Contains(p.pins.nodes, ref.Node)) {
		footer := "pin"
		if slices.Contains(p.pins.nodes, ref.Node) {
			footer = "unpin"
		}
		bindings = append(bindings, keymap.Binding{Keys: "P", Help: "pin it for this team, or unpin it", FooterText: footer, Run: func() { p.togglePin(ref.Node) }})
	}
	footer, isFollowing := "follow", notes.IsActionActive(p.host.Catalog(), p.host.CurrentUser(), model.ActionFollow, p.Node)
	status := "You now hear of what " + p.Name + " pins."
	if isFollowing {
		footer, status = "unfollow", "You no longer follow "+p.Name+"."
	}
	return append(bindings, keymap.Binding{Keys: "f", Help: "follow this team, or stop", FooterText: footer, Run: func() {
		curationscreen.WriteNotes(p.host, status, notes.Edit{Action: model.ActionFollow, Ref: p.ref, IsRemoval: isFollowing})
	}})
}

func (p *PageScreen) togglePin(n model.NodeIndex) {
	isRemoval, status := slices.Contains(p.pins.nodes, n), "Pinned "
	if isRemoval {
		status = "Unpinned "
	}
	curationscreen.WriteNotes(p.host, status+p.host.Catalog().Name(n)+" for "+p.Name+".", notes.Edit{Action: model.ActionPin, Ref: catalog.Ref{Node: n}, RelatedNode: new(p.Node), IsRemoval: isRemoval})
}

func (p *PageScreen) movePin(delta int) {
	l := p.tabs[p.tabIndex].List
	if l.Filter.HasWords() {
		p.host.ShowWarning("Clear the filter to move a pin.")
		return
	}
	to := l.Cursor + delta
	if to < 0 || to >= len(p.pins.nodes) {
		return
	}
	n := p.pins.nodes[l.Cursor]
	status := fmt.Sprintf("%s is now pin %d of %d.", p.host.Catalog().Name(n), to+1, len(p.pins.nodes))
	if curationscreen.WriteNotes(p.host, status, notes.Edit{Action: model.ActionReorder, Ref: catalog.Ref{Node: n}, RelatedNode: new(p.Node), Position: to + 1}) {
		l.MoveCursorTo(slices.Index(p.pins.nodes, n), delta)
	}
}

func (p *PageScreen) buildPinRows(int) widget.Rows {
	c, nodes := p.host.Catalog(), p.pins.nodes
	return widget.Rows{
		Count:  len(nodes),
		RowAt:  func(i, width int) widget.Row { return p.drawPinCard(peoplereport.NewPinPreview(c, nodes[i]), width) },
		TextAt: func(i int) string { return c.Name(nodes[i]) + " " + c.Description(nodes[i]) },
	}
}

// drawPinCard draws a pinned node as a card with its description, contents, usage and health.
func (p *PageScreen) drawPinCard(pinPreview peoplereport.PinPreview, width int) widget.Row {
	right := nodeview.DrawKind(pinPreview.Kind)
	if summary, _ := p.pins.healthSummaries.FindSummary(pinPreview.Node); summary.Cause != nil {
		right = nodeview.DrawOverallHealth(summary).Join(render.NewSpaces(2), right)
	}
	sparkline, value := nodeview.DrawUsageSparkline(&pinPreview.Usage), render.Line(nil)
	if len(pinPreview.Series) > 0 {
		sparkline, value = nodeview.DrawSeriesSparkline(pinPreview.Series, model.UsageWindowDays), nodeview.DrawLatestValue(pinPreview.Series)
	} else if pinPreview.Usage.IsKnown {
		value = render.NewText(render.StyleMuted, textformat.FormatQuantity(pinPreview.Usage.ViewCount, "view"))
	}
	sparkline = sparkline.Cut(sparkline.Width()-width/2, sparkline.Width())
	if len(sparkline) > 0 {
		sparkline = sparkline.Join(render.NewSpaces(1))
	}
	border, markers := render.NewText(render.StyleBorder, "│ "), nodeview.DrawMarkers(&pinPreview.Summary)
	return widget.Row{
		Line:      nodeview.TruncateName(render.NewText(render.StyleTitle, pinPreview.Name), &pinPreview.Summary, width-right.Width()-markers.Width()-1).Join(markers),
		RightLine: right, Ref: widget.NewNodeRef(pinPreview.Node), SecondLine: border.Join(nodeview.DrawDescription(pinPreview.Description)),
		ExtraLines: []render.Line{border.Add(render.StyleMuted, pinPreview.Contents), render.NewText(render.StyleBorder, "╰ ").Join(sparkline, render.JoinWithDots(value, nodeview.DrawOwners(pinPreview.Owners)))},
	}
}
