package nodescreen

import (
	"slices"
	"strconv"
	"strings"

	"riffle/internal/catalog"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/render"
	"riffle/tui/screen"
	"riffle/tui/widget"
)

// treeScreen shows a node's upstream or downstream tree, or both side by side.
type treeScreen struct {
	host      screen.Host
	root      catalog.Ref
	name      string
	panes     []*treePane
	paneIndex int
	preview   Preview
}

// NewTreeScreen returns a screen with one lineage tree of root for each of directions, of which there are one or two.
func NewTreeScreen(host screen.Host, root catalog.Ref, directions ...model.Direction) screen.Screen {
	t := &treeScreen{host: host, root: root, name: nodeview.FormatShortName(new(host.Catalog().BuildSummary(root.Node)))}
	if root.Column != "" {
		t.name += "#" + root.Column
	}
	for _, d := range directions {
		t.panes = append(t.panes, newTreePane(host, root, d))
	}
	if len(t.panes) == 2 && t.panes[0].isBuilt() && len(t.panes[0].branches) == 1 {
		t.paneIndex = 1
	}
	return t
}

func (t *treeScreen) Title() string {
	var arrows strings.Builder
	for _, pane := range t.panes {
		arrows.WriteString([...]string{model.Upstream: "▲", model.Downstream: "▼"}[pane.unfilteredTree.Direction])
	}
	return t.name + " " + arrows.String()
}

func (t *treeScreen) ActiveField() *widget.Field { return t.panes[t.paneIndex].filter.ActiveOrNil() }
func (t *treeScreen) SelectedRef() (catalog.Ref, bool) {
	return t.panes[t.paneIndex].selectedBranch().Ref, true
}

func (t *treeScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	if !screen.TranslateRef(t.host, previous, &t.root) {
		return false
	}
	for _, pane := range t.panes {
		pane.resetRoot(t.root)
	}
	t.preview = Preview{}
	return true
}

func (t *treeScreen) Bindings() []keymap.Binding {
	pane := t.panes[t.paneIndex]
	if t.ActiveField() != nil {
		return append(pane.filter.Bindings(), pane.list.NewMovementBindings()...)
	} else if !pane.isBuilt() {
		return nil
	}
	bindings := slices.Concat(pane.newCancelBindings(), []keymap.Binding{
		{Keys: "l right", Help: "expand", FooterText: "expand", Run: pane.expandSelectedBranch},
		{Keys: "h left", Help: "collapse, or go to the parent", ShortHelp: "fold, or go up", FooterText: "fold", Run: pane.collapseSelectedBranch},
		{Keys: "1 2 3 4 5 6 7 8 9", Help: "expand to that depth", FooterText: "depth", RunWithKey: func(key string) {
			depth, _ := strconv.Atoi(key) // key is one of the digits above
			pane.loadAndExpand(depth)
		}},
		{Keys: "* 0", Help: "expand everything", Run: func() { pane.loadAndExpand(0) }},
	}, pane.list.Bindings(), []keymap.Binding{
		{Keys: "f", Help: "refocus on the selected node", ShortHelp: "refocus here", FooterText: "refocus", Run: t.changeRoot},
		{Keys: "K", Help: "filter by the next kind", ShortHelp: "filter by kind", Run: pane.cycleKind},
	})
	if pane.kind != "" && !pane.filter.HasWords() {
		bindings = append(bindings, keymap.Binding{Keys: "esc", Help: "show all kinds", FooterText: "all kinds", Run: func() { pane.showKind("") }})
	}
	if pane.visibleTree != pane.unfilteredTree {
		bindings = append(bindings,
			keymap.Binding{Keys: "n", Help: "next match", ShortHelp: "next, previous match", Run: func() { pane.cycleMatch(1) }},
			keymap.Binding{Keys: "N", Help: "previous match", ShortHelp: "next, previous match", Run: func() { pane.cycleMatch(-1) }})
	}
	filterBindings := pane.filter.Bindings()
	filterBindings[0].FooterText = "filter"
	bindings = append(bindings, filterBindings...)
	if len(t.panes) > 1 {
		bindings = append(keymap.NewCycleBindings("pane", &t.paneIndex, len(t.panes)), bindings...)
	}
	return bindings
}

func (t *treeScreen) changeRoot() {
	ref, _ := t.SelectedRef() // a tree always has a selection
	var directions []model.Direction
	for _, pane := range t.panes {
		directions = append(directions, pane.unfilteredTree.Direction)
	}
	t.host.Open(NewTreeScreen(t.host, ref, directions...))
}

func (t *treeScreen) Draw(width, height int) []render.Line {
	for _, pane := range t.panes {
		pane.ensureBuilt()
	}
	var blocks [][]render.Line
	var preview []render.Line
	ref, _ := t.SelectedRef()
	if width >= 60+60*len(t.panes) {
		previewWidth := min(width/(len(t.panes)+2)+10, 76)
		preview, width = t.preview.Draw(t.host, ref, previewWidth, height), width-previewWidth
	}
	if len(t.panes) == 1 || width < 70 {
		blocks = append(blocks, t.panes[t.paneIndex].draw(width, height, true))
	} else {
		blocks = append(blocks, t.panes[0].draw(width/2, height, t.paneIndex == 0), t.panes[1].draw(width-width/2, height, t.paneIndex == 1))
	}
	return render.JoinHorizontal(append(blocks, preview)...)
}
