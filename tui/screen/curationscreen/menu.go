package curationscreen

import (
	"riffle/internal/catalog"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// actionMenu is the overlay that lists the curation actions for the selected or marked nodes.
type actionMenu struct {
	host    screen.Host
	refs    []catalog.Ref
	actions []keymap.Binding
	list    *widget.List
}

func openMenu(host screen.Host) {
	m := &actionMenu{host: host, refs: host.ListTargetRefs()}
	m.list = widget.NewList(host, "", m.buildRows)
	m.actions, m.list.Filter = listActions(host, m.refs), nil
	host.ShowOverlay(m)
}

func (m *actionMenu) Title() string                  { return describeTargets(m.host, m.refs) }
func (*actionMenu) SelectedRef() (catalog.Ref, bool) { return catalog.Ref{}, false }

func (m *actionMenu) OnCatalogChange(previous *catalog.Catalog) bool {
	m.refs = screen.TranslateRefs(m.host, previous, m.refs)
	if len(m.refs) == 0 {
		return false
	}
	m.actions = listActions(m.host, m.refs)
	m.list.Invalidate()
	return true
}

func (m *actionMenu) buildRows(int) widget.Rows {
	rows := make([]widget.Row, len(m.actions))
	for i, action := range m.actions {
		rows[i].Line = render.NewText(render.StyleKey, action.Keys).Add(render.StylePlain, "  "+action.Help)
	}
	return widget.NewStaticRows(rows)
}

func (m *actionMenu) Bindings() []keymap.Binding {
	closeAndRun := func(run func()) func() {
		return func() {
			m.host.CloseOverlay()
			run()
		}
	}
	bindings := []keymap.Binding{
		{Keys: "enter", Help: "do the selected action", FooterText: "do it", Run: closeAndRun(func() { m.actions[m.list.Cursor].Run() })},
		{Keys: "esc q a", Help: "close", FooterText: "close", Run: closeAndRun(func() {})},
	}
	for _, action := range m.actions {
		action.Run = closeAndRun(action.Run)
		bindings = append(bindings, action)
	}
	return append(bindings, m.list.NewMovementBindings()...)
}

func (m *actionMenu) Draw(width, height int) []render.Line {
	width = min(width-2, 64)
	pane := render.Pane{Title: render.NewText(render.StyleTitle, m.Title()).TruncateStart(width - 6), IsFocused: true}
	if !m.host.Catalog().PersistsNotes() {
		pane.Status = render.NewText(render.StyleWarn, "kept only until you quit")
	} else {
		pane.Status = render.NewText(render.StyleMuted, "as "+m.host.CurrentUser().Name)
	}
	return m.list.DrawInPane(pane, width, min(height, len(m.actions)+2))
}
