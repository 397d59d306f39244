package dialog

import (
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// choiceDialog is the overlay that lists rows, filters them by the typed text, and opens the chosen one.
type choiceDialog struct {
	screen.NoRefs
	host            screen.Host
	heading         string
	filter          *widget.Filter
	list            *widget.List
	preferredHeight int
}

// OpenChoice shows choices in an overlay. Enter calls the selected row's OnOpen.
func OpenChoice(host screen.Host, heading string, choices []widget.Row) {
	c := &choiceDialog{host: host, heading: heading, preferredHeight: len(choices) + 3}
	c.list = widget.NewList(host, "Nothing matches.", func(int) widget.Rows {
		var matches []widget.Row
		for _, r := range choices {
			if c.filter.Matches(r.Line.String() + " " + r.RightLine.String()) {
				matches = append(matches, r)
			}
		}
		return widget.NewStaticRows(matches)
	})
	c.filter = widget.NewFilter(func() {
		c.list.Cursor = 0
		c.list.Invalidate()
	})
	c.list.Filter, c.filter.IsActive = nil, true
	host.ShowOverlay(c)
}

func (c *choiceDialog) Title() string              { return c.heading }
func (c *choiceDialog) ActiveField() *widget.Field { return c.filter.Field }

func (c *choiceDialog) Bindings() []keymap.Binding {
	return append([]keymap.Binding{
		{Keys: "enter", Help: "choose", FooterText: "choose", Run: func() {
			if c.list.Len() > 0 {
				c.host.CloseOverlay()
				c.list.SelectedRow().OnOpen()
			}
		}},
		{Keys: "esc", Help: "close without choosing", FooterText: "cancel", Run: func() { c.host.CloseOverlay() }},
	}, c.list.NewMovementBindings()...)
}

func (c *choiceDialog) Draw(width, height int) []render.Line {
	pane := render.Pane{Title: render.NewText(render.StyleTitle, c.heading), IsFocused: true}
	return pane.Draw(min(width-2, 120), min(height, c.preferredHeight, 20), func(width, height int) []render.Line {
		prompt := render.NewText(render.StyleKey, " / ").Join(c.filter.Draw(width-4, "type to narrow"))
		return append([]render.Line{prompt}, c.list.Draw(width, height-1, true)...)
	})
}
