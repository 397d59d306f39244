package importertest

import (
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"riffle/importer"
	"riffle/importer/format/snapshot"
	"riffle/internal/textdecode"
	"riffle/model"
)

// formatFixture is a temporary copy of a file or directory. It is rewritten in place, so that its paths do not change.
type formatFixture struct {
	format     importer.Format
	name, root string
	files      []fixtureFile   // the files that the format recognizes
	sources    []*model.Source // the result of importing the unmodified files
}

type fixtureFile struct {
	path    string
	content []byte
}

func newFixture(t *testing.T, format importer.Format, original string) *formatFixture {
	t.Helper()
	f := &formatFixture{format: format, name: filepath.Base(original), root: filepath.Join(t.TempDir(), filepath.Base(original))}
	err := filepath.WalkDir(original, func(path string, entry fs.DirEntry, err error) error {
		relativePath, _ := filepath.Rel(original, path) // cannot fail: path is inside original
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(filepath.Join(f.root, relativePath), 0o755)
		}
		content, err := os.ReadFile(path)
		f.files = append(f.files, fixtureFile{filepath.Join(f.root, relativePath), content})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	f.rewriteFiles(t, slices.Clone)

	var recognized []*importer.File
	for _, batch := range importer.FindFiles(t.Context(), []string{f.root}, nil, []importer.Format{format}).Batches {
		recognized = append(recognized, batch.Files...)
	}
	f.files = slices.DeleteFunc(f.files, func(file fixtureFile) bool {
		return !slices.ContainsFunc(recognized, func(r *importer.File) bool {
			return r.Path == file.path || strings.HasPrefix(r.Path, file.path+string(filepath.Separator)) // in an archive
		})
	})
	env := new(importer.Env)
	if err := ReadFiles(t, format, env, f.root); err != nil {
		t.Fatal(err)
	}
	f.sources = env.Sources
	if len(listRecords(t, f.sources)) == 0 {
		t.Fatalf("%s has no records", original)
	}
	return f
}

func (f *formatFixture) rewriteFiles(t *testing.T, change func([]byte) []byte) {
	for _, file := range f.files {
		file.writeContent(t, change(file.content))
	}
}

func (f fixtureFile) writeContent(t *testing.T, content []byte) {
	if err := os.WriteFile(f.path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func isText(content []byte) bool { return utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 }

func applyToText(change func([]byte) []byte) func([]byte) []byte {
	return func(content []byte) []byte {
		if isText(content) {
			return change(textdecode.DecodeBytes(content))
		}
		return content
	}
}

func compressGzip(content []byte) []byte {
	if bytes.HasPrefix(content, []byte{0x1f, 0x8b}) {
		return content
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, _ = w.Write(content) // writing to a buffer cannot fail
	_ = w.Close()
	return compressed.Bytes()
}

func encodeWindowsText(text []byte) []byte {
	return []byte("\ufeff" + strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(string(text)))
}

func encodeUTF16(text []byte) []byte {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text) // it is valid UTF-8
	return encoded
}

func exportSnapshot(t testing.TB, sources []*model.Source) string {
	t.Helper()
	var out strings.Builder
	if err := snapshot.Write(t.Context(), &out, snapshot.DropValues, sources); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// listRecords returns the sorted nodes, edges and skips of an export, with Unix line ends in their texts.
func listRecords(t testing.TB, sources []*model.Source) []string {
	t.Helper()
	var selected []string
	for line := range strings.Lines(exportSnapshot(t, sources)) {
		switch kind, _, _ := strings.Cut(strings.TrimPrefix(line, `{"type":"`), `"`); kind {
		case "skip": // its text is truncated at a position that depends on the line endings
			line, _, _ = strings.Cut(strings.TrimSuffix(line, "}\n"), `,"text":`)
			fallthrough
		case "node", "edge":
			selected = append(selected, strings.ReplaceAll(line, `\r`, ""))
		}
	}
	slices.Sort(selected)
	return selected
}

func (f *formatFixture) expectSameRecords(t *testing.T, variant string, sources []*model.Source) {
	t.Helper()
	expectEqual(t, variant, listRecords(t, sources), listRecords(t, f.sources))
}

func expectEqual(t *testing.T, variant string, got, expected []string) {
	t.Helper()
	got, expected = append(got, "nothing more"), append(expected, "nothing more")
	for i := range min(len(got), len(expected)) {
		if got[i] != expected[i] {
			t.Errorf("%s:\n got %s\nexpected %s", variant, got[i], expected[i])
			return
		}
	}
}
