package tui

import (
	"slices"

	"riffle/internal/catalog"
	"riffle/tui/screen"
	"riffle/tui/screen/nodescreen"
)

// navigator holds the history of screens, the overlay and the multi-selection.
type navigator struct {
	history        []screen.Screen
	historyIndex   int // the current screen's index in history
	overlay        screen.Screen
	multiSelection []catalog.Ref
}

// ShowOverlay implements screen.Navigator.
func (n *navigator) ShowOverlay(s screen.Screen) { n.overlay = s }

// CloseOverlay implements screen.Navigator.
func (n *navigator) CloseOverlay() { n.overlay = nil }

// LastOpenedScreen implements screen.Navigator.
func (n *navigator) LastOpenedScreen() screen.Screen { return n.history[len(n.history)-1] }

// MultiSelection implements screen.MultiSelector.
func (n *navigator) MultiSelection() []catalog.Ref { return n.multiSelection }

// SetMultiSelection implements screen.MultiSelector.
func (n *navigator) SetMultiSelection(refs []catalog.Ref) { n.multiSelection = refs }

// CurrentScreen implements screen.Navigator.
func (n *navigator) CurrentScreen() screen.Screen { return n.history[n.historyIndex] }

// FocusedScreen implements screen.Navigator.
func (n *navigator) FocusedScreen() screen.Screen {
	if n.overlay != nil {
		return n.overlay
	}
	return n.CurrentScreen()
}

// Open implements screen.Navigator.
func (n *navigator) Open(s screen.Screen) {
	n.history, n.overlay = append(n.history[:n.historyIndex+1], s), nil
	n.historyIndex++
}

// OpenPage implements screen.Navigator.
func (e *explorer) OpenPage(ref catalog.Ref) {
	e.recordView(ref.Node)
	e.Open(nodescreen.NewPageScreen(e, ref))
}

// NavigateBack implements screen.Navigator.
func (n *navigator) NavigateBack() {
	if n.historyIndex == 0 {
		n.multiSelection = nil
	}
	n.historyIndex = max(0, n.historyIndex-1)
}

// ListTargetRefs implements screen.MultiSelector.
func (n *navigator) ListTargetRefs() []catalog.Ref {
	if len(n.multiSelection) > 0 {
		return slices.Clone(n.multiSelection)
	} else if ref, ok := n.CurrentScreen().SelectedRef(); ok {
		return []catalog.Ref{ref}
	}
	return nil
}

// ToggleMultiSelection implements screen.MultiSelector.
func (n *navigator) ToggleMultiSelection(ref catalog.Ref) {
	if i := slices.Index(n.multiSelection, ref); i >= 0 {
		n.multiSelection = slices.Delete(n.multiSelection, i, i+1)
	} else {
		n.multiSelection = append(n.multiSelection, ref)
	}
}
