package curationscreen

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// nodePicker is the overlay that searches for the related node of a note, such as an owner.
type nodePicker struct {
	host screen.Host
	pickerOptions
	refs  []catalog.Ref
	input *widget.Field
	list  *widget.List
}

// pickerOptions configures a nodePicker.
type pickerOptions struct {
	heading string
	kinds   []model.Kind
	// listSuggestions returns the nodes to offer before any text is typed. It may be nil.
	listSuggestions  func(refs []catalog.Ref) []model.NodeIndex
	isSearchDisabled bool   // typing only filters the suggestions
	noneLabel        string // labels a row that picks no node; empty for no such row
	onPick           func(refs []catalog.Ref, other *model.NodeIndex)
}

func openPicker(host screen.Host, refs []catalog.Ref, options pickerOptions) {
	p := &nodePicker{host: host, pickerOptions: options, refs: refs}
	p.list = widget.NewList(host, "Nothing matches.", p.buildRows)
	p.input = widget.NewField(func() {
		p.list.Cursor = 0
		p.list.Invalidate()
	})
	p.list.Filter, p.input.IsActive = nil, true
	host.ShowOverlay(p)
}

func (p *nodePicker) Title() string                  { return p.heading }
func (p *nodePicker) ActiveField() *widget.Field     { return p.input }
func (*nodePicker) SelectedRef() (catalog.Ref, bool) { return catalog.Ref{}, false }

func (p *nodePicker) OnCatalogChange(previous *catalog.Catalog) bool {
	p.refs = screen.TranslateRefs(p.host, previous, p.refs)
	p.list.Invalidate()
	return len(p.refs) > 0
}

func (p *nodePicker) listCandidates() []model.NodeIndex {
	const searchLimit = 100
	var nodes []model.NodeIndex
	if p.listSuggestions != nil && (p.isSearchDisabled || p.input.Text() == "") {
		nodes = p.listSuggestions(p.refs)
	}
	if p.isSearchDisabled {
		filter := widget.NewFilter(func() {})
		filter.SetText(p.input.Text())
		return slices.DeleteFunc(nodes, func(n model.NodeIndex) bool { return !filter.Matches(p.host.Catalog().Name(n)) })
	}
	// An incomplete filter, such as "kind:", is an error and has no results.
	results, _ := p.host.Catalog().FindTopHits(p.host.Context(), catalog.SearchRequest{Text: p.input.Text(), Kinds: p.kinds, Limit: searchLimit})
	for _, hit := range results.Hits {
		if !slices.Contains(nodes, hit.Node) && !slices.Contains(p.refs, catalog.Ref{Node: hit.Node}) {
			nodes = append(nodes, hit.Node)
		}
	}
	return nodes
}

func (p *nodePicker) buildRows(int) widget.Rows {
	nodes := p.listCandidates()
	rows := widget.Rows{Count: len(nodes), RowAt: func(i, width int) widget.Row {
		return nodeview.NewNodeRow(p.host.Catalog().BuildSummary(nodes[i]), nil, width)
	}}
	if p.noneLabel == "" || p.input.Text() != "" {
		return rows
	}
	return widget.JoinRows(widget.NewStaticRows([]widget.Row{{Line: render.NewText(render.StyleMuted, p.noneLabel)}}), rows)
}

func (p *nodePicker) Bindings() []keymap.Binding {
	return append([]keymap.Binding{
		{Keys: "enter", Help: "choose", FooterText: "choose", Run: p.pickSelected},
		{Keys: "esc", Help: "close without choosing", FooterText: "cancel", Run: func() { p.host.CloseOverlay() }},
	}, p.list.NewMovementBindings()...)
}

func (p *nodePicker) pickSelected() {
	if p.list.Len() == 0 {
		return
	}
	var other *model.NodeIndex
	if ref, ok := p.list.SelectedRef(); ok {
		other = &ref.Node
	}
	p.host.CloseOverlay()
	p.onPick(p.refs, other)
}

func (p *nodePicker) Draw(width, height int) []render.Line {
	width = min(width-2, 76)
	pane := render.Pane{Title: render.NewText(render.StyleTitle, p.heading).Truncate(width - 6), IsFocused: true}
	return pane.Draw(width, min(height, 14), func(width, height int) []render.Line {
		prompt := render.NewText(render.StyleKey, " / ").Join(p.input.Draw(width-4, "type to search"))
		return append([]render.Line{prompt}, p.list.Draw(width, height-1, true)...)
	})
}
