package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"riffle/internal/demo"
	"riffle/tui/keymap"
	"riffle/tui/screen/queryscreen"
	"riffle/tui/widget"
)

// documentedScreens lists the keys that open each screen with its own bindings, in the demo.
var documentedScreens = []struct {
	title    string
	keyNames []string
}{
	{"Home", nil},
	{"Search, while typing", []string{"/", "pay"}},
	{"Search results", []string{"/", "pay", "esc"}},
	{"A page", []string{"/", "fct_payments", "enter", "3"}},
	{"A team's page", []string{"/", "finance kind:team", "enter"}},
	{"Trees", []string{"/", "fct_payments", "enter", "t", "K"}},
	{"Impact", []string{"/", "fct_payments", "enter", "i"}},
	{"Cause, paths and what-if", []string{"/", "fct_payments", "enter", "c"}},
	{"Rerun order", []string{"/", "fct_payments", "enter", "r"}},
	{"A diagram", []string{"/", "fct_payments", "enter", "v"}},
	{"The actions menu", []string{"/", "fct_payments", "enter", "F", "F", "a"}},
	{"Writing a description or a comment", []string{"/", "fct_payments", "enter", "e"}},
	{"A query, in the editor", []string{"/", "dim_route", "enter", "Q", "ctrl+r"}},
	{"A query's rows", []string{"/", "fct_payments", "enter", "Q", "ctrl+r", "tab"}},
	{"A job's form", []string{"/", "dim_route", "enter", "Q", "ctrl+s", "tab"}},
	{"Stale", []string{"Z"}},
	{"Check", []string{"C"}},
	{"A filter, while typing", []string{"/", "fct_payments", "enter", "2", "/"}},
}

func formatKeyTable(title string, bindings []keymap.Binding) string {
	table := "\n## " + title + "\n\n| key | does |\n|---|---|\n"
	for _, b := range bindings {
		table += fmt.Sprintf("| `%s` | %s |\n", strings.Join(formatKeyLabels(b.Keys), "` `"), b.Help)
	}
	return table
}

func TestKeyReferenceIsUpToDate(t *testing.T) {
	home := newSession(t, newDemoCatalog(t))
	page := "# Keys\n\n`?` shows the keys of the screen you are on. `go test ./tui -update` writes this page from the same tables.\n"
	nodeList := widget.NewList(home.explorer, "", func(int) widget.Rows { return widget.NewStaticRows([]widget.Row{{Ref: widget.NewNodeRef(0)}}) })
	nodeList.Filter = nil
	listBindings := nodeList.Bindings()
	for _, group := range slices.Backward(home.listBindingGroups()[1:]) {
		page += formatKeyTable(group.title, group.bindings)
	}
	page += formatKeyTable("Any list", listBindings)
	directory := demo.Directory(t.TempDir())
	s := newDatabaseSession(t, directory).searchAndOpen("dim_route")
	page += formatKeyTable("The selected table, except over SSH", queryscreen.NewNodeBindings(s.explorer, s.ListTargetRefs()[0]))
	s = newDatabaseSession(t, demo.Directory(t.TempDir())).searchAndOpen("dim_route").pressKeys("Q", "ctrl+s", "routes", "ctrl+s").assertScreenContains("Saved.")
	page += formatKeyTable("The selected job, if it has a job file, except over SSH", queryscreen.NewNodeBindings(s.explorer, s.ListTargetRefs()[0]))
	for _, screen := range documentedScreens {
		s := newDatabaseSession(t, directory).pressKeys(screen.keyNames...)
		screenBindings := slices.DeleteFunc(s.FocusedScreen().Bindings(), func(b keymap.Binding) bool {
			return s.activeField() == nil && slices.ContainsFunc(listBindings, func(listBinding keymap.Binding) bool { return listBinding.Help == b.Help })
		})
		page += formatKeyTable(screen.title, screenBindings)
	}
	assertGoldenFile(t, "../docs/reference/keys.md", page)
}

func TestReadmeFrameIsUpToDate(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	const start, end = "```text\n riffle ", "```"
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(readme), "\r\n", "\n"), start)
	_, after, _ := strings.Cut(rest, end)
	frame := ""
	for line := range strings.Lines(newSession(t, newDemoCatalog(t)).resize(100, 24).pressKeys("/", "pay").screenText()) {
		frame += strings.TrimRight(line, " \n") + "\n"
	}
	assertGoldenFile(t, "../README.md", before+"```text\n"+frame+end+after)
}
