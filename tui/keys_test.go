package tui

import (
	"strings"
	"testing"
)

func TestBindingsNameRegisteredOperations(t *testing.T) {
	s := newSession(t, newCatalog(t, "a > b"))
	for _, b := range append(newNodeBindings(s.explorer, s.ListTargetRefs()[0]), newGlobalBindings(s.explorer)...) {
		if b.Operation != "" && operationSpecs()[b.Operation] == nil {
			t.Errorf("key %q names the unknown operation %q", b.Keys, b.Operation)
		}
	}
}

func TestLakeSupportsOnlyTraversalBindings(t *testing.T) {
	s, _ := newLakeSession(t)
	var supported []string
	for _, b := range append(newNodeBindings(s.explorer, s.ListTargetRefs()[0]), newGlobalBindings(s.explorer)...) {
		if isSupported(b, s.Catalog().Backend.Info().Capabilities) {
			supported = append(supported, strings.Fields(b.Keys)[0])
		}
	}
	if got, expected := strings.Join(supported, " "), "u d t y p v X Y o s esc ] H M T ? q"; got != expected {
		t.Errorf("got the keys %q, expected %q", got, expected)
	}
}
