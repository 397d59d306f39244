package tui

import (
	"riffle/internal/catalog"
	"riffle/model"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/screen/curationscreen"
	"riffle/tui/screen/diagramscreen"
	"riffle/tui/screen/diffscreen"
	"riffle/tui/screen/governancescreen"
	"riffle/tui/screen/incidentscreen"
	"riffle/tui/screen/lakescreen"
	"riffle/tui/screen/metricscreen"
	"riffle/tui/screen/nodescreen"
	"riffle/tui/screen/searchscreen"
)

// newNodeBindings returns the bindings that act on the selected node or column, on any screen.
func newNodeBindings(e *explorer, ref catalog.Ref) []keymap.Binding {
	hasFullGraph := !e.catalog.IsPartial() // otherwise the footer has space for the few bindings that are supported
	return append([]keymap.Binding{
		{Keys: "u", Help: "upstream tree", FooterText: "lineage", Operation: "upstream", Run: func() { e.Open(nodescreen.NewTreeScreen(e, ref, model.Upstream)) }},
		{Keys: "d", Help: "downstream tree", FooterText: "lineage", Operation: "downstream", Run: func() { e.Open(nodescreen.NewTreeScreen(e, ref, model.Downstream)) }},
		{Keys: "t", Help: "both trees, side by side", ShortHelp: "both trees", Operation: "upstream", Run: func() { e.Open(nodescreen.NewTreeScreen(e, ref, model.Upstream, model.Downstream)) }},
		{Keys: "i", Help: "impact: what breaks, and who is hurt", ShortHelp: "impact", FooterText: "impact", Operation: "impact", Run: func() { incidentscreen.OpenImpact(e) }},
		{Keys: "c", Help: "cause: what failed upstream", ShortHelp: "cause", FooterText: "cause", Operation: "cause", Run: func() { incidentscreen.OpenCause(e) }},
		{Keys: "y", Help: "copy its name, or the marked names", ShortHelp: "copy name", FooterText: "copy", RequiredCapabilities: catalog.CanTraverse, Run: func() { nodeview.CopyNames(e, e.catalog.FormatRef) }},
		{Keys: "p", Help: "paths between it and the marked node", ShortHelp: "paths to the mark", FooterText: "paths", IsSecondary: hasFullGraph, Operation: "path", Run: func() { incidentscreen.OpenPaths(e, ref) }},
		{Keys: "r", Help: "the order in which to rerun", ShortHelp: "rerun order", FooterText: "rerun", IsSecondary: true, Operation: "order", Run: func() { incidentscreen.OpenRerunOrder(e) }},
		{Keys: "w", Help: "what if it were dropped or changed", ShortHelp: "what if", FooterText: "what if", IsSecondary: true, Operation: "whatif", Run: func() { incidentscreen.OpenWhatIf(e) }},
		{Keys: "v", Help: "diagram: its neighbourhood as boxes and arrows", ShortHelp: "diagram", FooterText: "diagram", IsSecondary: hasFullGraph, Operation: "graph", Run: func() { diagramscreen.Open(e, ref, diagramscreen.DefaultDepth) }},
		{Keys: "X", Help: "export its neighbourhood, or the marked nodes', to a file", ShortHelp: "export a slice", Operation: "export", Run: func() { diagramscreen.ExportSlice(e) }},
		{Keys: "Y", Help: "copy its id, or the marked ids", ShortHelp: "copy id", RequiredCapabilities: catalog.CanTraverse, Run: func() { nodeview.CopyNames(e, func(ref catalog.Ref) string { return nodeview.FormatRefID(e, ref) }) }},
		{Keys: "o", Help: "copy the link to its own tool", ShortHelp: "copy link", RequiredCapabilities: catalog.CanTraverse, Run: func() { nodeview.CopyLink(e, ref) }},
	}, curationscreen.NewNodeBindings(e, ref)...)
}

// newGlobalBindings returns the bindings that apply on every screen while no text field or overlay has the keyboard.
func newGlobalBindings(e *explorer) []keymap.Binding {
	search := keymap.Binding{Keys: "s /", Help: "search everything", ShortHelp: "search", FooterText: "search", Operation: "search", Run: func() { searchscreen.Open(e) }}
	if e.catalog.IsPartial() {
		search = keymap.Binding{Keys: "s /", Help: "look up an id", ShortHelp: "look up", FooterText: "look up", RequiredCapabilities: catalog.CanTraverse, Run: func() { e.ShowOverlay(lakescreen.NewLookupBox(e)) }}
	}
	back := keymap.Binding{Keys: "esc [ backspace", Help: "back", RequiredCapabilities: catalog.CanTraverse, Run: e.NavigateBack}
	if e.historyIndex > 0 {
		back.FooterText = "back"
	}
	return []keymap.Binding{
		search,
		back,
		{Keys: "]", Help: "forward", RequiredCapabilities: catalog.CanTraverse, Run: func() { e.historyIndex = min(e.historyIndex+1, len(e.history)-1) }},
		{Keys: "H", Help: "home", RequiredCapabilities: catalog.CanTraverse, Run: func() { e.historyIndex = 0 }},
		{Keys: "B", Help: "the company's metrics", ShortHelp: "metrics", Operation: "metrics", Run: func() { metricscreen.Open(e) }},
		{Keys: "Z", Help: "stale: what to delete, and single points of failure", ShortHelp: "stale tables", Operation: "stale", Run: func() { governancescreen.OpenStale(e) }},
		{Keys: "C", Help: "check the rules", ShortHelp: "check rules", Operation: "check", Run: func() { governancescreen.OpenCheck(e) }},
		{Keys: "M", Help: "clear the marks", ShortHelp: "clear marks", RequiredCapabilities: catalog.CanTraverse, Run: func() { e.multiSelection = nil }},
		{Keys: "D", Help: "history: what each import changed", ShortHelp: "history, diff", Operation: "history", Run: func() { diffscreen.Open(e) }},
		{Keys: "T", Help: "next theme", RequiredCapabilities: catalog.CanTraverse, Run: e.cycleTheme},
		{Keys: "?", Help: "this help", FooterText: "help", RequiredCapabilities: catalog.CanTraverse, Run: func() { e.overlay = newHelpOverlay(e) }},
		{Keys: "q", Help: "quit", RequiredCapabilities: catalog.CanTraverse, Run: e.Quit},
	}
}

func suspendExplorer(e *explorer) {
	if e.IsLocal && canSuspend() {
		e.runInForeground(suspendProcess, func(error) {})
	} else {
		e.ShowWarning("There is no shell here to suspend to.")
	}
}
