// Package tui is the terminal explorer. It holds the root model: the event loop, the navigation history, the key table,
// the header, footer and help, and the terminal I/O. It contains no graph logic.
//
// # Packages
//
// Each package imports only those listed after it.
//
//	tui              the root model, which implements screen.Host
//	tui/screen/NAME  one family of screens; it may open the screens of another family
//	tui/nodeview     draws nodes the same way on every screen
//	tui/screen       the Screen and Host interfaces, and handles for background work
//	tui/widget       list, text field, filter, form, SQL editor and grid
//	tui/keymap       key bindings
//	tui/diagram      box-and-arrow layout
//	tui/render       styled lines, panes and their terminal encoding, including an ASCII form of each glyph
//
// CONTRIBUTING.md says how to add a screen.
package tui
