package importer_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"riffle/importer"
)

// buildZip and buildTar take alternating names and contents. They write to memory, which cannot fail.
func buildZip(members ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		entry, _ := w.Create(member[0])
		_, _ = io.WriteString(entry, member[1])
	}
	_ = w.Close()
	return out.String()
}

func buildTar(members ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		_ = w.WriteHeader(&tar.Header{Name: member[0], Size: int64(len(member[1]))})
		_, _ = io.WriteString(w, member[1])
	}
	_ = w.Close()
	return out.String()
}

func compressGzip(content string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

func compressZstd(content string) string {
	w, _ := zstd.NewWriter(nil)
	return string(w.EncodeAll([]byte(content), nil))
}

var memoFormats = []importer.Format{{Name: "memo", Recognize: func(f *importer.File) bool { return bytes.HasPrefix(f.Head(), []byte("memo")) }}}

// findMemos writes bundle to a new working directory, and returns "path=start of content" for each memo found at path.
func findMemos(t *testing.T, bundle, path string) (found []string, plan *importer.ImportPlan, err error) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("bundle", []byte(bundle), 0o644); err != nil {
		t.Fatal(err)
	}
	plan = importer.FindFiles(t.Context(), []string{path}, strings.NewReader(bundle), memoFormats)
	err = errors.Join(plan.Failures...)
	for _, batch := range plan.Batches {
		r, openError := batch.Files[0].Open()
		if openError != nil {
			t.Fatal(openError)
		}
		start, _ := io.ReadAll(io.LimitReader(r, 6))
		_, readError := io.Copy(io.Discard, r)
		found, err = append(found, filepath.ToSlash(batch.Files[0].Path)+"="+string(start)), errors.Join(err, readError, r.Close())
	}
	return found, plan, err
}

func TestArchivesAreReadAsDirectories(t *testing.T) {
	members := []string{
		"top/b.gz", compressGzip("memo b"), "./top/a", "memo old", "top/a", "memo a" + strings.Repeat(".", 600_000), "top/readme", "hello",
		"__MACOSX/top/a", "memo", "top/.git/a", "memo", "../../up", "memo u", "top/in.zip", buildZip(`win\c`, "memo c"),
	}
	for name, bundle := range map[string]string{
		"zip": buildZip(members...), "zip.gz": compressGzip(buildZip(members...)),
		"tar": buildTar(members...), "tar.gz": compressGzip(buildTar(members...)), "tar.zst": compressZstd(buildTar(members...)),
	} {
		for path, displayPath := range map[string]string{"bundle": "bundle", ".": "bundle", importer.StdinPath: "standard input"} {
			found, plan, err := findMemos(t, bundle, path)
			expected := []string{displayPath + "/top/a=memo a", displayPath + "/top/b.gz=memo b", displayPath + "/top/in.zip/win/c=memo c", displayPath + "/up=memo u"}
			if err != nil || !slices.Equal(found, expected) || !slices.Equal(plan.SkippedPaths, []string{filepath.Join(displayPath, "top", "readme")}) {
				t.Errorf("%s at %s: found %q, skipped %q, %v", name, path, found, plan.SkippedPaths, err)
			}
		}
	}
}

func TestPackagedWorkbookDataIsIgnored(t *testing.T) {
	found, _, err := findMemos(t, buildZip("sales.twb", "memo w", "Data/people.csv", "memo d"), "bundle")
	if err != nil || !slices.Equal(found, []string{"bundle/sales.twb=memo w"}) {
		t.Errorf("found %q, %v", found, err)
	}
}

func buildZipWithDeclaredSizes(size, compressedSize uint64) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	entry, _ := w.CreateRaw(&zip.FileHeader{Name: "a", Method: zip.Deflate, UncompressedSize64: size, CompressedSize64: compressedSize})
	_, _ = entry.Write(make([]byte, compressedSize))
	_ = w.Close()
	return out.String()
}

func TestInvalidArchiveImportsNothing(t *testing.T) {
	zipped, tarred := buildZip("a", "memo a", "b", "memo b"), buildTar("a", "memo a", "b", "memo b")
	for _, c := range []struct{ bundle, expected string }{
		{zipped[:len(zipped)-30], "bundle: the archive is cut off"},
		{tarred[:1024], "bundle: the archive is cut off"},
		{tarred[:1539], "bundle: the archive is cut off"},
		{compressGzip(tarred)[:len(compressGzip(tarred))-4], "bundle: the archive is cut off"},
		{buildZip("a", "memo a", "z", zipped[:60]), "z: the archive is cut off"},
		{buildZip("a", "memo a", "z", buildTar("z", buildZip("z", zipped))), "nested deeper than the limit of 3"},
		{buildZipWithDeclaredSizes(1<<30, 1<<20), "bundle: it unpacks to more than the limit of 500 times its size"},
		{buildZipWithDeclaredSizes(1<<63, 10), "more than the limit of 16 GiB"},
		{buildZip("xl/workbook.xml", "<workbook/>"), `save the sheet as "CSV UTF-8"`},
		{buildZip("readme", "hello"), "nothing to import in this archive; riffle reads memo"},
		{buildZip(), "nothing to import in this archive"},
	} {
		if found, _, err := findMemos(t, c.bundle, "bundle"); len(found) > 0 || err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("found %q, %v; expected %s", found, err, c.expected)
		}
	}
}

func TestOfficeDocumentInDirectoryIsSkipped(t *testing.T) {
	if _, plan, _ := findMemos(t, buildZip("xl/workbook.xml", "memo"), "."); !slices.Equal(plan.SkippedPaths, []string{"bundle"}) {
		t.Errorf("skipped %q", plan.SkippedPaths)
	}
}

func TestDecompressionBombIsRejected(t *testing.T) {
	megabyte := compressZstd("memo" + strings.Repeat(" ", 1<<20))
	bombPart := strings.Repeat(megabyte, 100)
	for name, bomb := range map[string]string{"alone": strings.Repeat(megabyte, 2000), "in parts": buildZip("a", bombPart, "b", bombPart, "c", bombPart)} {
		for _, path := range []string{"bundle", importer.StdinPath} {
			if _, _, err := findMemos(t, bomb, path); err == nil || !strings.Contains(err.Error(), ": it unpacks to more than the limit") {
				t.Errorf("%s at %s: %v", name, path, err)
			}
		}
	}
}
