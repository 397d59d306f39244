package main

import (
	"encoding/json/v2"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Each Go block of CONTRIBUTING.md starts with a comment that names the file that it creates or is appended to.
func TestContributingExampleCompiles(t *testing.T) {
	replacements := map[string]string{}
	for _, block := range readPage(t, "CONTRIBUTING.md").blocks {
		header, code, _ := strings.Cut(block.text, "\n")
		sourcePath := filepath.Join(projectRoot, strings.TrimPrefix(header, "// "))
		source, err := os.ReadFile(sourcePath)
		if !errors.Is(err, fs.ErrNotExist) {
			requireNoError(t, err)
		}
		replacements[sourcePath] = filepath.Join(t.TempDir(), "example.go")
		requireNoError(t, os.WriteFile(replacements[sourcePath], append(source, code...), 0o600))
	}
	if len(replacements) != 2 {
		t.Fatalf("the example touches %d files, expected 2", len(replacements))
	}

	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replacements})
	requireNoError(t, err)
	overlayPath := filepath.Join(t.TempDir(), "overlay.json")
	requireNoError(t, os.WriteFile(overlayPath, overlay, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlayPath, "./internal/operation")
	build.Dir = projectRoot
	if output, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, output)
	}
}
