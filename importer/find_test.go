package importer_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
)

var noteFormats = []importer.Format{{
	Name:         "note",
	Recognize:    func(f *importer.File) bool { return bytes.HasPrefix(f.Head(), []byte("note")) },
	ShouldIgnore: func(path string) bool { return filepath.Base(path) == "compiled" },
}}

func chdirWithFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDirectoryYieldsEachFileOnce(t *testing.T) {
	chdirWithFiles(t, map[string]string{
		"port/a": "note", "port/deep/b.gz": compressGzip("note"), "port/readme": "other",
		"port/.git/c": "note", "port/node_modules/d": "note", "port/compiled/e": "note",
	})
	if err := os.Symlink("..", filepath.Join("port", "deep", "loop")); err != nil {
		t.Log("trying without a link:", err)
	}
	plan := importer.FindFiles(t.Context(), []string{"port", "port/a"}, nil, noteFormats)
	var found []string
	for _, batch := range plan.Batches {
		found = append(found, filepath.ToSlash(batch.Files[0].Path))
	}
	if !slices.Equal(found, []string{"port/a", "port/deep/b.gz"}) || !slices.Equal(plan.SkippedPaths, []string{filepath.Join("port", "readme")}) || len(plan.Failures) > 0 {
		t.Errorf("found %q, skipped %q, failed %v", found, plan.SkippedPaths, plan.Failures)
	}
}

func TestUnimportablePathGetsOneError(t *testing.T) {
	chdirWithFiles(t, map[string]string{"empty": " \n", "binary": "\x7fELF\x00", "prose": "Dear reader", "cut.gz": compressGzip("note")[:6], "directory/prose": "Dear reader"})
	for _, c := range [][2]string{
		{"empty", "empty:1: the file is empty"},
		{"binary", "binary:1: this is binary data, not text; riffle reads note"},
		{"prose", "prose:1: not in a known format; riffle reads note"},
		{"cut.gz", "cut.gz: the file is cut off"},
		{"directory", "directory: nothing to import in this directory; riffle reads note"},
		{"missing", "missing: "},
		{"-", "standard input:1: the file is empty"},
		{"directory directory/prose", "directory: nothing to import in this directory; riffle reads note\ndirectory/prose:1: not in a known format"},
	} {
		plan := importer.FindFiles(t.Context(), strings.Fields(c[0]), strings.NewReader(""), noteFormats)
		if got := fmt.Sprint(errors.Join(plan.Failures...)); !strings.HasPrefix(got, c[1]) || len(plan.Failures) != len(strings.Fields(c[0])) || len(plan.Batches) > 0 {
			t.Errorf("got %q, expected %q", got, c[1])
		}
	}
}

func TestFilesAreDecompressedAndDecoded(t *testing.T) {
	for variant, content := range map[string]string{
		"plain": "note é", "byte order mark": "\xef\xbb\xbfnote é", "gzip": compressGzip("note é"), "zstd": compressZstd("note é"),
		"gzip in two members": compressGzip("no") + compressGzip("te é"), "UTF-16 in gzip": compressGzip("\xff\xfen\x00o\x00t\x00e\x00 \x00\xe9\x00"),
	} {
		chdirWithFiles(t, map[string]string{"file": content})
		plan := importer.FindFiles(t.Context(), []string{"file", "-"}, strings.NewReader(content), noteFormats)
		if len(plan.Batches) != 2 {
			t.Fatalf("%s: %v", variant, plan.Failures)
		}
		for _, batch := range plan.Batches {
			if got, err := batch.Files[0].ReadAll(); string(got) != "note é" || err != nil {
				t.Errorf("%s, from %s: %q (%v)", variant, batch.Files[0].Path, got, err)
			}
		}
		if _, err := plan.Batches[1].Files[0].ReadAll(); err == nil {
			t.Error("a stream was read twice")
		}
	}
}
