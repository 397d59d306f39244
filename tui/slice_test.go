package tui

import (
	"os"
	"strings"
	"testing"
)

func TestExportSlice(t *testing.T) {
	t.Chdir(t.TempDir())
	edges := []string{"a > b", "b > c", "c > d", "d > e"}
	newSession(t, newCatalog(t, edges...)).searchAndOpen("b").pressKeys("X").assertScreenContains("cannot be written over SSH")
	newSession(t, newCatalog(t, edges...), func(o *Options) { o.IsLocal = true }).searchAndOpen("b").pressKeys("X").assertScreenContains("4 nodes", "slice-b.jsonl").pressKeys("X").assertScreenContains("slice-b-2.jsonl")
	if text, err := os.ReadFile("slice-b.jsonl"); err != nil || !strings.Contains(string(text), `"table:d"`) || strings.Contains(string(text), `"table:e"`) {
		t.Errorf("got %s, %v", text, err)
	}
}
