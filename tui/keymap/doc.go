// Package keymap defines key bindings, from which key dispatch, the footer, the help and the key reference are derived.
package keymap
