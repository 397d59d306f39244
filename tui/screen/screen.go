package screen

import (
	"riffle/internal/catalog"
	"riffle/tui/keymap"
	"riffle/tui/render"
	"riffle/tui/widget"
)

// Screen is one page of the explorer's history, or an overlay on top of one.
type Screen interface {
	// Title returns the screen's breadcrumb.
	Title() string
	// Bindings returns the bindings that apply in the screen's current state. They take precedence over the global ones.
	Bindings() []keymap.Binding
	// Draw returns the screen's lines for a size in cells.
	Draw(width, height int) []render.Line
	// SelectedRef returns the node or column that the node bindings act on, if there is one.
	SelectedRef() (catalog.Ref, bool)
	// OnCatalogChange is called after the host has replaced the catalog previous, whose node indexes are no longer valid.
	// The screen translates its refs and returns true, or returns false to be removed.
	OnCatalogChange(previous *catalog.Catalog) bool
}

// TextInput is a screen that has text fields.
type TextInput interface {
	// ActiveField returns the field that receives typed text, or nil if letters are key bindings.
	ActiveField() *widget.Field
}

// NoRefs implements SelectedRef and OnCatalogChange for a screen that holds no refs. Embed it.
type NoRefs struct{}

// SelectedRef implements Screen.
func (NoRefs) SelectedRef() (catalog.Ref, bool) { return catalog.Ref{}, false }

// OnCatalogChange implements Screen.
func (NoRefs) OnCatalogChange(*catalog.Catalog) bool { return true }

// TranslateRef converts *ref from the catalog previous to the host's, and reports whether its node still exists.
func TranslateRef(host Host, previous *catalog.Catalog, ref *catalog.Ref) (found bool) {
	*ref, found = host.Catalog().TranslateRef(previous, *ref)
	return found
}

// TranslateRefs converts refs from the catalog previous to the host's, and omits those that no longer exist.
func TranslateRefs(host Host, previous *catalog.Catalog, refs []catalog.Ref) []catalog.Ref {
	var translated []catalog.Ref
	for _, ref := range refs {
		if TranslateRef(host, previous, &ref) {
			translated = append(translated, ref)
		}
	}
	return translated
}
