package lakescreen

import (
	"context"
	"errors"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// LookupBox opens a lake's node by its ID. It is part of the home screen, and an overlay on other screens.
type LookupBox struct {
	screen.NoRefs
	host      screen.Host
	input     *widget.Field
	errorText string
}

// Title implements screen.Screen.
func (*LookupBox) Title() string { return "Look up" }

// ActiveField implements screen.TextInput.
func (l *LookupBox) ActiveField() *widget.Field { return l.input }

// Bindings implements screen.Screen.
func (l *LookupBox) Bindings() []keymap.Binding {
	return []keymap.Binding{
		{Keys: "enter", Help: "open the node with this id", FooterText: "open", Run: l.openNode},
		{Keys: "esc", Help: "close", FooterText: "close", Run: l.close},
	}
}

func (l *LookupBox) close() {
	l.input.IsActive = false
	l.host.CloseOverlay()
	l.input.SetText("")
}

func (l *LookupBox) openNode() {
	host, text := l.host, strings.TrimSpace(l.input.Text())
	if text == "" {
		return
	}
	host.StartLoadJob("Looking up "+text, func(ctx context.Context, c *catalog.Catalog) func() {
		selection, err := c.Backend.LoadRefs(ctx, text)
		return func() {
			if err != nil {
				l.errorText = nodeview.Capitalize(host.SanitizeError(err).Error()) + formatCandidates(err) + "."
				return
			}
			host.SetCatalog(selection.Catalog)
			l.close()
			host.OpenPage(selection.Refs[0])
		}
	})
}

// Draw implements screen.Screen.
func (l *LookupBox) Draw(width, _ int) []render.Line { return l.drawBox(min(width-2, 76)) }

func (l *LookupBox) drawBox(width int) []render.Line {
	lines := []render.Line{render.NewText(render.StyleKey, " / ").Join(l.input.Draw(width-6, "an exact id, as kind:key, or just its key"))}
	if l.errorText != "" {
		lines = append(lines, widget.IndentLines(1, sliceutil.Head(render.WrapText(render.StyleWarn, l.errorText, width-4), 3))...)
	}
	return render.Pane{Title: render.NewText(render.StyleTitle, "Look up"), IsFocused: l.input.IsActive}.Draw(width, len(lines)+2, func(int, int) []render.Line { return lines })
}

// NewLookupBox returns an empty box that has the keyboard.
func NewLookupBox(host screen.Host) *LookupBox {
	l := &LookupBox{host: host}
	l.input = widget.NewField(func() { l.errorText = "" })
	l.input.IsActive = true
	return l
}

// formatCandidates lists the IDs that an ambiguous key matches, or returns "" for any other err.
func formatCandidates(err error) string {
	if ref, ok := errors.AsType[*catalog.RefError](err); ok && ref.IsAmbiguous {
		return ": " + textformat.JoinTruncated(ref.Candidates, 4, func(s catalog.Summary) string { return string(s.ID) })
	}
	return ""
}
