package render

import "riffle/model"

// Style names a role in a theme, so that a drawn line stays valid when the theme changes.
type Style string

// The roles.
const (
	StylePlain   Style = ""
	StyleTitle   Style = "title"
	StyleHeading Style = "heading"
	StyleMuted   Style = "muted"
	StyleBorder  Style = "border"
	StyleFocus   Style = "focus" // the border of the focused pane
	StyleMatch   Style = "match"
	StyleLink    Style = "link"
	StyleKey     Style = "key"
	StyleTab     Style = "tab" // the current tab
	StyleOK      Style = "ok"
	StyleWarn    Style = "warn"
	StyleFailed  Style = "failed"
	StyleBar     Style = "bar"
	StyleMark    Style = "mark"
	StyleKeyword Style = "keyword"
	StyleLiteral Style = "literal"
	StyleComment Style = "comment"

	// StyleCursor is the text cursor of an input field. It is the same in every theme.
	StyleCursor Style = "cursor"

	selectedRole = "selected"
	kindPrefix   = "kind:"
	layerPrefix  = "layer:"
)

// NewKindStyle returns the theme's style for a kind of node.
func NewKindStyle(kind model.Kind) Style { return Style(kindPrefix + kind) }

// NewLayerStyle returns the theme's style for a layer.
func NewLayerStyle(layer string) Style { return Style(layerPrefix + layer) }

// DrawStatus returns status as a colored symbol, which is also distinguishable without color.
func DrawStatus(status model.Status) Line {
	switch status {
	case model.StatusOK:
		return NewText(StyleOK, "✓")
	case model.StatusFailed:
		return NewText(StyleFailed, "✗")
	case model.StatusWarn:
		return NewText(StyleWarn, "!")
	case model.StatusRunning:
		return NewText(StyleLink, "»")
	case model.StatusSkipped:
		return NewText(StyleMuted, "-")
	}
	return NewText(StyleMuted, "?")
}
