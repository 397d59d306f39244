package tui

import (
	"cmp"
	"context"
	"image/color"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/atotto/clipboard"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"riffle/internal/catalog"
	"riffle/internal/editor"
	"riffle/internal/textformat"
	"riffle/themes"
	"riffle/tui/render"
	"riffle/tui/screen"
)

// terminal holds the color profile and theme of the user's terminal.
type terminal struct {
	painter   *render.Painter
	profile   colorprofile.Profile
	themeName string // the last theme requested, even if it failed to load
	copyJob   screen.BackgroundJob
}

// detectColorProfile reads the user's variables through getenv, because over SSH they are not the process's.
func detectColorProfile(getenv func(string) string) colorprofile.Profile {
	if getenv("NO_COLOR") != "" { // colorprofile accepts only boolean values
		return colorprofile.ASCII
	}
	term, colorTerm := getenv("TERM"), getenv("COLORTERM")
	if (colorTerm == "truecolor" || colorTerm == "24bit") && (!strings.HasPrefix(term, "screen") || getenv("TERM_PROGRAM") == "tmux") {
		return colorprofile.TrueColor // colorprofile.Env ignores COLORTERM inside tmux
	}
	var environment []string
	for _, name := range []string{"TERM", "COLORTERM", "WT_SESSION", "GOOGLE_CLOUD_SHELL"} {
		if value := getenv(name); value != "" {
			environment = append(environment, name+"="+value)
		}
	}
	profile := colorprofile.Env(environment)
	switch {
	case term == "xterm": // terminals with this name support more colors than it declares
		return max(profile, colorprofile.ANSI256)
	case profile == colorprofile.ANSI && term != "linux" && !strings.Contains(term, "color") && !strings.Contains(term, "ansi"):
		return colorprofile.ASCII // colorprofile assumes color for any TERM, even vt100
	}
	return max(profile, colorprofile.ASCII)
}

func (e *explorer) setUpTerminal() error {
	e.profile = detectColorProfile(e.Getenv)
	defaultTheme := themes.DarkTheme
	colors := e.Getenv("COLORFGBG")
	if e.profile == colorprofile.ASCII {
		defaultTheme = themes.MonochromeTheme
	} else if strings.HasSuffix(colors, ";15") || strings.HasSuffix(colors, ";7") {
		defaultTheme = themes.LightTheme
	}
	return e.useTheme(cmp.Or(e.Theme, defaultTheme))
}

func (e *explorer) useTheme(name string) error {
	e.themeName = name
	theme, err := e.Themes.Load(name)
	if err == nil {
		e.painter = render.NewPainter(theme, e.profile, e.UseASCII)
	}
	return err
}

func (e *explorer) cycleTheme() {
	names := e.Themes.ListNames()
	e.Theme = names[(slices.Index(names, e.themeName)+1)%len(names)]
	if err := e.useTheme(e.Theme); err != nil {
		e.ShowWarning("%v", err)
	} else if e.RemoteTerminal != nil {
		e.ShowStatus("Theme: %s. To keep it, connect with ssh -t HOST -- --theme %s.", e.Theme, e.Theme)
	} else {
		e.ShowStatus("Theme: %s. To keep it, put theme = %q in config.toml.", e.Theme, e.Theme)
	}
}

// needsBackgroundColor reports whether to query the terminal's background color. The first frame does not
// wait for the reply: many terminals send none, and over SSH it is slow.
func (e *explorer) needsBackgroundColor() bool {
	return e.Theme == "" && e.profile != colorprofile.ASCII && e.Getenv("TERM") != "linux"
}

// matchBackgroundColor selects the light or the dark theme by the luma of background, unless the user has chosen a theme.
func (e *explorer) matchBackgroundColor(background color.Color) {
	if background == nil || !e.needsBackgroundColor() {
		return
	}
	name := themes.DarkTheme
	if color.GrayModel.Convert(background).(color.Gray).Y > 127 {
		name = themes.LightTheme
	}
	_ = e.useTheme(name) // if the user's file of that name is invalid, the theme stays
}

func (e *explorer) writeSequence(sequence string) {
	_, _ = io.WriteString(e.Out, sequence) // a closed terminal ends the program through its input
}

// CopyToClipboard implements screen.Terminal. It sends OSC 52, which works over SSH but is never acknowledged. For a
// local user it also writes to the native clipboard.
func (e *explorer) CopyToClipboard(description, text string) {
	isInTmux := e.Getenv("TMUX") != ""
	e.ShowStatus("Copying %s…", strings.TrimSuffix(description, ","))
	e.StartJobAndWait(&e.copyJob, func(context.Context, *catalog.Catalog) func() {
		sanitized := textformat.SanitizeText(text)
		sequence := ansi.SetSystemClipboard(sanitized)
		if isInTmux {
			sequence += ansi.TmuxPassthrough(sequence)
		}
		return func() {
			e.writeSequence(sequence)
			e.ShowStatus("Sent %s to the clipboard.", description)
			if e.IsLocal {
				copyToNativeClipboard(e, sanitized, isInTmux)
			}
		}
	})
}

func copyToNativeClipboard(e *explorer, text string, isInTmux bool) {
	hasNativeClipboard := e.Getenv("SSH_CONNECTION") == "" && e.Getenv("SSH_TTY") == ""
	e.StartJob(&e.copyJob, func(ctx context.Context, _ *catalog.Catalog) func() {
		if isInTmux { // by default tmux ignores OSC 52, with or without passthrough
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run() // best effort, like the other methods
		}
		if hasNativeClipboard {
			_ = clipboard.WriteAll(text)
		}
		return nil
	})
}

// OpenEditor implements screen.Terminal. It hands the terminal to the editor until that exits.
func (e *explorer) OpenEditor(text string, onEdited func(string)) {
	session, err := editor.NewSession(e.Getenv, text)
	if err != nil {
		e.ShowWarning("Cannot start the editor: %v", err)
		return
	}
	session.Cmd.Stdin, session.Cmd.Stdout, session.Cmd.Stderr = e.In, e.Out, os.Stderr
	e.runInForeground(session.Cmd.Run, func(runErr error) {
		if text, err := session.Finish(runErr); err != nil {
			e.ShowWarning("%v", err)
		} else {
			onEdited(text)
		}
	})
}
