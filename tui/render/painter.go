package render

import (
	"cmp"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"riffle/themes"
)

// Painter turns lines into the bytes for one terminal.
type Painter struct {
	Theme *themes.Theme

	profile   colorprofile.Profile
	isASCII   bool
	sequences map[styleKey]string
}

type styleKey struct {
	style      Style
	isSelected bool
}

// NewPainter returns a painter for a terminal with profile. With colorprofile.ASCII it uses no colors, but still bold
// and reverse. If ascii is set, it replaces the explorer's glyphs with ASCII.
func NewPainter(theme *themes.Theme, profile colorprofile.Profile, ascii bool) *Painter {
	return &Painter{Theme: theme, profile: profile, isASCII: ascii, sequences: map[styleKey]string{}}
}

// Paint returns lines as one frame. It writes an SGR sequence only where the style changes, to save bytes on slow
// links.
func (p *Painter) Paint(lines []Line) string {
	var frame strings.Builder
	for i, line := range lines {
		if i > 0 {
			frame.WriteByte('\n')
		}
		current := ""
		for _, s := range line {
			if sequence := p.lookupSequence(styleKey{s.style, s.isSelected}); sequence != current {
				if current != "" {
					frame.WriteString(ansi.ResetStyle)
				}
				frame.WriteString(sequence)
				current = sequence
			}
			if p.isASCII {
				s.text = strings.Map(toASCII, s.text)
			}
			frame.WriteString(s.text)
		}
		if current != "" {
			frame.WriteString(ansi.ResetStyle)
		}
	}
	return frame.String()
}

// lookupSequence returns the SGR sequence that starts the style of key, and caches it.
func (p *Painter) lookupSequence(key styleKey) string {
	sequence, known := p.sequences[key]
	if known {
		return sequence
	}
	s := p.resolveStyle(key.style)
	if selection := p.Theme.Roles[selectedRole]; key.isSelected && (selection.Reverse || p.profile <= colorprofile.ASCII) {
		s = themes.Style{Reverse: true, Bold: s.Bold || selection.Bold, Underline: s.Underline} // reversing each span's color would give the row several backgrounds
	} else if key.isSelected {
		s.Foreground, s.Background = cmp.Or(s.Foreground, selection.Foreground), cmp.Or(s.Background, selection.Background)
		s.Bold = s.Bold || selection.Bold && key.style == StylePlain
	}
	sequence = p.formatSequence(s)
	p.sequences[key] = sequence
	return sequence
}

// formatSequence returns the SGR sequence for s, with its colors converted to the terminal's profile. It is empty for the default style.
func (p *Painter) formatSequence(s themes.Style) string {
	var style ansi.Style
	if s.Bold {
		style = style.Bold()
	}
	if s.Italic {
		style = style.Italic(true)
	}
	if s.Underline {
		style = style.Underline(true)
	}
	if s.Reverse {
		style = style.Reverse(true)
	}
	if s.Faint {
		style = style.Faint()
	}
	if p.profile > colorprofile.ASCII && s.Foreground != "" {
		style = style.ForegroundColor(p.profile.Convert(lipgloss.Color(s.Foreground)))
	}
	if p.profile > colorprofile.ASCII && s.Background != "" {
		style = style.BackgroundColor(p.profile.Convert(lipgloss.Color(s.Background)))
	}
	if len(style) == 0 {
		return ""
	}
	return style.String()
}

func (p *Painter) resolveStyle(name Style) themes.Style {
	if kind, ok := strings.CutPrefix(string(name), kindPrefix); ok {
		return cmp.Or(p.Theme.Kinds[kind], p.Theme.Kinds["other"])
	} else if layer, ok := strings.CutPrefix(string(name), layerPrefix); ok {
		return cmp.Or(p.Theme.Layers[strings.ToLower(layer)], p.Theme.Kinds["other"])
	} else if name == StyleCursor {
		return themes.Style{Reverse: true}
	}
	return p.Theme.Roles[string(name)]
}

// toASCII replaces each glyph that the explorer draws with one cell of ASCII.
func toASCII(r rune) rune {
	const glyphs, replacements = "╍╏─━═╌┄│┃║╎┆└╰▌▸▶›»→▾▼↓▲↑◀←‹✓✗●○★◆·…–↺⇒▁▂▃▄▅▆▇█░", ".:-==..|#|::``>+>>>>-vv^^<<<+x*o**-~-@>_.,-=+*#."
	if r < 0x80 {
		return r
	}
	i := 0
	for _, glyph := range glyphs {
		if glyph == r {
			return rune(replacements[i])
		}
		i++
	}
	if r >= 0x2500 && r <= 0x257f { // the rest of the box drawing: corners and joints
		return '+'
	}
	return r
}
