package dialog

import (
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// promptDialog is the overlay that reads one line of text.
type promptDialog struct {
	screen.NoRefs
	host     screen.Host
	heading  string
	input    *widget.Field
	onAccept func(text string) error
}

func (p *promptDialog) Title() string { return p.heading }

func (p *promptDialog) ActiveField() *widget.Field { return p.input }

func (p *promptDialog) Bindings() []keymap.Binding {
	return []keymap.Binding{
		{Keys: "enter", Help: "accept", FooterText: "accept", Run: func() {
			if err := p.onAccept(p.input.Text()); err != nil {
				p.host.ShowWarning("%v", err)
			} else {
				p.host.CloseOverlay()
			}
		}},
		{Keys: "esc", Help: "close", FooterText: "cancel", Run: func() { p.host.CloseOverlay() }},
	}
}

func (p *promptDialog) Draw(width, _ int) []render.Line {
	return render.Pane{Title: render.NewText(render.StyleTitle, p.heading), IsFocused: true}.Draw(min(width-2, 64), 3, func(width, _ int) []render.Line {
		return []render.Line{render.NewSpaces(1).Join(p.input.Draw(width-2, ""))}
	})
}

// OpenPrompt shows an overlay that edits text. Enter calls onAccept, and closes the overlay unless that returns an
// error.
func OpenPrompt(host screen.Host, heading, text string, onAccept func(string) error) {
	p := &promptDialog{host: host, heading: heading, input: widget.NewField(func() {}), onAccept: onAccept}
	p.input.SetText(text)
	p.input.IsActive = true
	host.ShowOverlay(p)
}
