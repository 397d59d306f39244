package keymap

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
)

// Binding maps keys to an action. Dispatch, the footer, the help and the key reference are all derived from bindings.
type Binding struct {
	// Keys are Bubble Tea's key names, separated by spaces.
	Keys string
	// Help describes the action in the help overlay.
	Help string
	// ShortHelp replaces help on a small screen, if it is set. Adjacent bindings with the same text share one entry.
	ShortHelp string
	// FooterText is the text in the footer, which omits bindings that have none. Adjacent bindings with the same text share one entry.
	FooterText string
	// IsSecondary puts the binding after all others in the footer, so that it is dropped first on a narrow screen.
	IsSecondary bool

	// RequiredCapabilities is what the back end must support for a binding of the root key table. Zero stands for catalog.HasFullGraph.
	// A screen's own bindings are not checked, because the binding that opened the screen was.
	RequiredCapabilities catalog.Capabilities
	// Operation names the operation in the registry whose result the binding shows. Its requirement replaces RequiredCapabilities.
	Operation string

	// Run performs the action.
	Run func()
	// RunWithKey replaces run if the action depends on the key, as it does for digits.
	RunWithKey func(key string)
}

// HasKey reports whether key is one of the binding's keys.
func (b Binding) HasKey(key string) bool {
	return strings.Contains(b.Keys, key) && slices.Contains(strings.Fields(b.Keys), key)
}

// NewCycleBindings returns tab and shift+tab bindings that cycle *index through count items, which the help calls noun.
func NewCycleBindings(noun string, index *int, count int) []Binding {
	newStepFunc := func(delta int) func() {
		return func() { *index = (*index + count + delta) % count }
	}
	return []Binding{
		{Keys: "tab", Help: "next " + noun, FooterText: noun, Run: newStepFunc(1)},
		{Keys: "shift+tab", Help: "previous " + noun, Run: newStepFunc(-1)},
	}
}
