// Package dialog provides generic overlays: a list of choices and a one-line prompt.
package dialog
