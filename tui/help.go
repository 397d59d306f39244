package tui

import (
	"cmp"
	"slices"
	"strings"

	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
)

// helpOverlay lists the bindings of the screen under it.
type helpOverlay struct {
	screen.NoRefs
	host         *explorer
	groups       []bindingGroup
	topLine      int
	isScrollable bool
}

func newHelpOverlay(e *explorer) *helpOverlay {
	groups := e.listBindingGroups()
	removeShadowedKeys(groups)
	return &helpOverlay{host: e, groups: groups}
}

func (*helpOverlay) Title() string { return "Keys" }

func (h *helpOverlay) Bindings() []keymap.Binding {
	keys := []keymap.Binding{{Keys: "esc ? q enter", Help: "close", FooterText: "close", Run: func() { h.host.overlay = nil }}}
	if !h.isScrollable {
		return keys
	}
	scroll := func(by int) func() { return func() { h.topLine += by } }
	return append(keys, []keymap.Binding{
		{Keys: "j down", Help: "down", FooterText: "scroll", Run: scroll(1)},
		{Keys: "k up", Help: "up", FooterText: "scroll", Run: scroll(-1)},
		{Keys: "space pgdown ctrl+d", Help: "a page down", FooterText: "more", Run: scroll(10)},
		{Keys: "pgup ctrl+u", Help: "a page up", Run: scroll(-10)},
	}...)
}

// Draw uses columns of full descriptions if they fit without scrolling, then columns of short ones, and otherwise one
// scrolling column.
func (h *helpOverlay) Draw(width, height int) []render.Line {
	lines := h.drawColumns(listFullHints, width-2)
	if lines == nil || len(lines) > height-2 {
		lines = h.drawColumns(listShortHints, width-2)
	}
	if lines == nil {
		for _, group := range h.groups {
			lines = append(append(lines, drawHints(group.title, listFullHints(group.bindings), width-2)...), nil)
		}
		lines = render.FitBlock(lines, width-2, len(lines)-1)
	}
	if width-lines[0].Width() < 10 { // cover a margin too narrow to be readable
		lines = render.FitBlock(lines, width-2, len(lines))
	}
	shown := min(len(lines), height-2)
	h.topLine, h.isScrollable = max(0, min(h.topLine, len(lines)-shown)), shown < len(lines)
	pane := render.Pane{Title: render.NewText(render.StyleTitle, "Keys"), IsFocused: true}
	if h.topLine+shown < len(lines) {
		pane.Status = render.NewText(render.StyleMuted, "more ↓")
	}
	return pane.Draw(lines[0].Width()+2, shown+2, func(int, int) []render.Line { return lines[h.topLine:] })
}

// drawColumns draws one column for each group, or returns nil if they do not fit in width. Only the first group, the
// screen's own, may wrap.
func (h *helpOverlay) drawColumns(listHints func([]keymap.Binding) []keyHint, width int) []render.Line {
	const minColumnWidth = 30
	columns, widths, height := make([][]render.Line, len(h.groups)), make([]int, len(h.groups)), 0
	for i, group := range slices.Backward(h.groups) {
		availableWidth := 1000
		if i == 0 {
			availableWidth = width
			if availableWidth < minColumnWidth {
				return nil
			}
		}
		columns[i] = drawHints(group.title, listHints(group.bindings), availableWidth)
		for _, line := range columns[i] {
			widths[i] = max(widths[i], min(availableWidth, line.Width()+2))
		}
		width, height = width-widths[i], max(height, len(columns[i]))
	}
	for i := range columns {
		columns[i] = render.FitBlock(columns[i], widths[i], height)
	}
	return render.JoinHorizontal(columns...)
}

func drawHints(title string, hints []keyHint, width int) []render.Line {
	keyWidth := 0
	for _, hint := range hints {
		keyWidth = max(keyWidth, render.NewText(render.StyleKey, hint.keys).Width()+2)
	}
	lines := []render.Line{render.NewSpaces(1).Add(render.StyleHeading, title)}
	for _, hint := range hints {
		keys := render.NewSpaces(1).Add(render.StyleKey, hint.keys).Fit(keyWidth)
		for _, line := range render.NewText(render.StylePlain, hint.text).Wrap(width - keyWidth - 1) {
			lines, keys = append(lines, keys.Join(line)), render.NewSpaces(keyWidth)
		}
	}
	return lines
}

func listFullHints(bindings []keymap.Binding) []keyHint {
	const maxKeyWidth = 10
	hints := make([]keyHint, len(bindings))
	for i, b := range bindings {
		labels := formatKeyLabels(b.Keys)
		for len(labels) > 1 && len(strings.Join(labels, " ")) > maxKeyWidth {
			labels = labels[:len(labels)-1]
		}
		hints[i] = keyHint{strings.Join(labels, " "), b.Help}
	}
	return hints
}

func listShortHints(bindings []keymap.Binding) []keyHint {
	return mergeHints(bindings, func(b keymap.Binding) string { return cmp.Or(b.ShortHelp, b.Help) })
}
