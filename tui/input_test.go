package tui

import (
	"fmt"
	"io"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

func TestReadInputDecodesMessages(t *testing.T) {
	for input, expected := range map[string]string{ // "|" separates two reads
		"jK 表\r\n\t\x7f\x03":                 "j K space 表 enter ctrl+j tab backspace ctrl+c",
		"\x1b|j":                             "esc j",
		"\x1b\x1b\x1bj":                      "esc esc alt+j",
		"\x1b]q\x1bXq":                       "esc ] q esc X q",
		"\x1b[Z\x1b[1;2A\x1bOB\x1b\x1b[D":    "shift+tab shift+up down alt+left",
		"\x1b[15~\x1b[[E":                    "f5 f5",
		"\x1b[1;|2B\xe8\xa1|\xa8":            "shift+down 表",
		"\x1b[200~a\x1b[Ab\x1b|[201~q":       "a\x1b[Ab q",
		"\x1b]11;rgb:ffff/|0000/0000\x1b\\q": "#ff0000 q",
		"\x1b[?62;4cq":                       "q",
	} {
		var reads []io.Reader
		for part := range strings.SplitSeq(input, "|") {
			reads = append(reads, strings.NewReader(part))
		}
		var names []string
		_ = readInput(io.MultiReader(reads...), func(msg tea.Msg) { names = append(names, fmt.Sprint(msg)) }) // always io.EOF
		if got := strings.Join(names, " "); got != expected {
			t.Errorf("input %q: got %q, expected %q", input, got, expected)
		}
	}
}

func TestAltChordSplitsIntoEscapeAndKey(t *testing.T) {
	newSession(t, newDemoCatalog(t)).pressKeys("/").sendInput("\x1bB").assertScreenContains("Company metrics")
}

func TestDetectColorProfile(t *testing.T) {
	for environment, expected := range map[string]colorprofile.Profile{
		"TERM=dumb":                              colorprofile.ASCII,
		"TERM=vt100":                             colorprofile.ASCII,
		"TERM=xterm-256color NO_COLOR=yes":       colorprofile.ASCII,
		"TERM=linux":                             colorprofile.ANSI,
		"TERM=xterm":                             colorprofile.ANSI256,
		"TERM=screen COLORTERM=truecolor":        colorprofile.ANSI256,
		"TERM=tmux-256color COLORTERM=truecolor": colorprofile.TrueColor,
	} {
		if got := detectColorProfile(newGetenv(strings.Fields(environment)...)); got != expected {
			t.Errorf("%s: got %v, expected %v", environment, got, expected)
		}
	}
}
