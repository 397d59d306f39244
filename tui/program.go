package tui

import (
	"context"
	"io"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// Size is a terminal's size in cells. As a message, it reports a resize.
type Size struct{ Width, Height int }

// Without automatic wrapping, text that a terminal draws wider than it was measured cannot spill into the next row.
const (
	enterScreenSequence = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.SetModeBracketedPaste + ansi.ResetModeAutoWrap
	leaveScreenSequence = ansi.ResetStyle + ansi.SetModeAutoWrap + ansi.ResetModeBracketedPaste + ansi.ShowCursor + ansi.ResetModeAltScreenSaveCursor
)

// newProgram returns a program that runs only Bubble Tea's event loop. The caller does the terminal I/O, with readInput and a
// render.Screen: Bubble Tea's renderer takes twice as long to the first frame, and needs more memory and more bytes for each SSH session.
func newProgram(ctx context.Context, model tea.Model) *tea.Program {
	return tea.NewProgram(model,
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInput(nil), tea.WithOutput(io.Discard),
		tea.WithoutRenderer(), tea.WithFPS(1), // the frame ticker runs even without a renderer
		tea.WithEnvironment([]string{}), tea.WithColorProfile(colorprofile.NoTTY), // detection would run `tmux info`
	)
}
