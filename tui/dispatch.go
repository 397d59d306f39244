package tui

import (
	"cmp"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"riffle/internal/catalog"
	"riffle/internal/operation"
	"riffle/tui/keymap"
	"riffle/tui/screen"
	"riffle/tui/screen/queryscreen"
	"riffle/tui/widget"
)

// bindingGroup is the bindings under one heading of the help overlay.
type bindingGroup struct {
	title    string
	bindings []keymap.Binding
}

// listBindingGroups returns the bindings that apply in the current state, in order of precedence.
func (e *explorer) listBindingGroups() []bindingGroup {
	alwaysActive := []keymap.Binding{
		{Keys: "ctrl+c", Help: "quit, also while typing", ShortHelp: "quit", Run: e.Quit},
		{Keys: "ctrl+z", Help: "suspend", Run: func() { suspendExplorer(e) }},
	}
	screenGroup := bindingGroup{"Here", e.FocusedScreen().Bindings()}
	if e.loader.isBlocking() {
		screenGroup.bindings = append([]keymap.Binding{cancelLoadBinding(e)}, screenGroup.bindings...)
	}
	if e.activeField() != nil || e.overlay != nil {
		return []bindingGroup{screenGroup, {"Everywhere", alwaysActive}}
	}
	groups := []bindingGroup{screenGroup}
	if ref, ok := e.CurrentScreen().SelectedRef(); ok {
		groups = append(groups, bindingGroup{"The selected node", disableUnsupportedBindings(e, append(queryscreen.NewNodeBindings(e, ref), newNodeBindings(e, ref)...))})
	}
	return append(groups, bindingGroup{"Everywhere", append(disableUnsupportedBindings(e, newGlobalBindings(e)), alwaysActive...)})
}

// activeField returns the field that receives typed text, or nil.
func (e *explorer) activeField() *widget.Field {
	if s, ok := e.FocusedScreen().(screen.TextInput); ok {
		return s.ActiveField()
	}
	return nil
}

func (e *explorer) handleKey(key tea.KeyPressMsg) {
	e.statusLine, e.loader.isPaused = nil, false
	switch field := e.activeField(); {
	case key.Mod.Contains(tea.ModAlt) && (field == nil || !field.HandlesAltKey(key)):
		// Esc and the next key arrive as one alt chord when they are typed fast or cross a slow link together.
		e.handleKey(tea.KeyPressMsg{Code: tea.KeyEscape})
		e.drawFrame() // a list learns its size and its rows by being drawn
		e.handleKey(removeAlt(key))
	case field != nil && key.Text != "":
		field.InsertText(key.Text)
	case !e.runBinding(key.String()) && field != nil:
		field.Update(key)
	}
}

// handlePaste inserts text into the active field. Without one it is dropped, so that it never runs as keys.
func (e *explorer) handlePaste(text string) {
	e.statusLine, e.loader.isPaused = nil, false
	if field := e.activeField(); field != nil {
		field.InsertText(text)
	}
}

func (e *explorer) runBinding(key string) bool {
	for _, group := range e.listBindingGroups() {
		for _, b := range group.bindings {
			if !b.HasKey(key) {
				continue
			}
			if b.RunWithKey != nil {
				b.RunWithKey(key)
			} else {
				b.Run()
			}
			return true
		}
	}
	return false
}

// disableUnsupportedBindings replaces each of bindings that needs more than the back end's capabilities with one that shows a warning.
func disableUnsupportedBindings(e *explorer, bindings []keymap.Binding) []keymap.Binding {
	capabilities := e.catalog.Backend.Info().Capabilities
	if capabilities == catalog.AllCapabilities {
		return bindings
	}
	for i, b := range bindings {
		if isSupported(b, capabilities) {
			continue
		}
		feature, _, _ := strings.Cut(b.Help, ":")
		feature = cmp.Or(b.ShortHelp, feature)
		bindings[i] = keymap.Binding{Keys: b.Keys, Run: func() { e.ShowWarning("Not on a lake: %s. X exports a slice, which has everything.", feature) }}
	}
	return bindings
}

// isSupported reports whether a back end with capabilities can run b.
func isSupported(b keymap.Binding, capabilities catalog.Capabilities) bool {
	if b.Operation != "" {
		return operationSpecs()[b.Operation].CheckBackend(capabilities) == nil
	}
	return capabilities.Require(cmp.Or(b.RequiredCapabilities, catalog.HasFullGraph), b.Help) == nil
}

// operationSpecs returns the registry's operations by name. A session on a full graph never builds it.
var operationSpecs = sync.OnceValue(func() map[string]*operation.Spec {
	specs := map[string]*operation.Spec{}
	for _, op := range operation.ListOfferedOperations(operation.FrontEndLocal) {
		specs[op.Describe().Name] = op.Describe()
	}
	return specs
})
