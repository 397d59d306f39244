package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"riffle/internal/cli"
)

func TestManPagesPreserveHelpText(t *testing.T) {
	dir := t.TempDir()
	if err := writeManual(dir); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range cli.BuildCommandTree().Commands() {
		page, err := os.ReadFile(filepath.Join(dir, "man", "riffle-"+cmd.Name()+".1"))
		if err != nil {
			t.Fatal(err)
		}
		for word := range strings.FieldsSeq(cmd.Long) {
			if !strings.ContainsAny(word, "`\\") && !strings.Contains(string(page), word) {
				t.Errorf("the page of %s has lost %q", cmd.Name(), word)
			}
		}
	}
	for _, name := range []string{"riffle.bash", "_riffle", "riffle.fish", "riffle.ps1"} {
		if script, err := os.ReadFile(filepath.Join(dir, "completions", name)); !strings.Contains(string(script), "__complete") {
			t.Errorf("%s does not call riffle __complete: %v", name, err)
		}
	}
}
