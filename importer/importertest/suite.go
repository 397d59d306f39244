package importertest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/format/snapshot"
	"riffle/importer/merge"
)

// SecretValue is a password that must never be stored or shown. RunSuite injects it into URLs and SQL, and a fixture may contain
// it wherever its tool would write a password.
const SecretValue = "hunter2planted"

// RunSuite checks the behavior that every format must have, on each fixture: a small, valid file or directory. It imports all
// formats, so call it from an external test package.
func RunSuite(t *testing.T, format importer.Format, fixtures ...string) {
	t.Helper()
	for _, path := range fixtures {
		f := newFixture(t, format, path)
		for _, check := range []struct {
			name string
			run  func(*testing.T)
		}{
			{"recognized by content", f.checkRecognized},
			{"same in other encodings", f.checkEncodings},
			{"same on a stream", f.checkStream},
			{"same when imported again", f.checkReimport},
			{"survives an export", f.checkExport},
			{"corrupt input gives a located error or a result", f.checkCorruption},
			{"stores no secret", f.checkSecrets},
		} {
			t.Run(f.name+"/"+check.name, check.run)
		}
	}
}

func (f *formatFixture) checkRecognized(t *testing.T) {
	all := append(slices.DeleteFunc(format.ListFormats(format.Settings{}), func(other importer.Format) bool { return other.Name == f.format.Name }), f.format)
	for _, file := range f.files {
		for _, path := range []string{file.path, WriteFile(t, "download", string(file.content))} {
			plan := importer.FindFiles(t.Context(), []string{path}, nil, all)
			if len(plan.Batches) == 0 {
				t.Errorf("%s is not recognized as %s: %v", file.path, path, plan.Failures)
			}
			for _, batch := range plan.Batches {
				if batch.Format.Name != f.format.Name {
					t.Errorf("%s is recognized as %s", file.path, batch.Format.Name)
				}
			}
		}
	}
}

func (f *formatFixture) checkEncodings(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"unchanged": slices.Clone[[]byte], "gzip": compressGzip, "BOM and CRLF": applyToText(encodeWindowsText), "UTF-16": applyToText(encodeUTF16),
	} {
		f.rewriteFiles(t, save)
		env := new(importer.Env)
		if err := ReadFiles(t, f.format, env, f.root); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		f.expectSameRecords(t, name, env.Sources)
	}
}

func (f *formatFixture) checkStream(t *testing.T) {
	if f.files[0].path != f.root || !isText(f.files[0].content) {
		return // only a single file can be piped
	}
	plan := importer.FindFiles(t.Context(), []string{importer.StdinPath}, bytes.NewReader(f.files[0].content), []importer.Format{f.format})
	if len(plan.Batches) != 1 {
		t.Fatal(plan.Failures)
	}
	stream := plan.Batches[0].Files[0]
	stream.Path, stream.AbsPath, stream.RootPath = f.root, f.root, f.root
	sources, err := f.format.Read(t.Context(), plan.Batches[0].Files, &importer.Env{Now: Now})
	if err != nil {
		t.Fatal(err)
	}
	f.expectSameRecords(t, "stream", sources)
}

func (f *formatFixture) checkReimport(t *testing.T) {
	f.rewriteFiles(t, slices.Clone)
	env := &importer.Env{Sources: slices.Clone(f.sources)}
	if err := ReadFiles(t, f.format, env, f.root); err != nil {
		t.Fatal(err)
	}
	for i, next := range env.Sources {
		old := (&importer.Env{Sources: f.sources}).FindSource(next.Name)
		if old == nil {
			t.Fatalf("a new source, %s", next.Name)
		}
		carriedOver, err := merge.MigrateHistory(old, next)
		if err != nil {
			t.Fatal(err)
		}
		if change := merge.CompareSources(old, carriedOver); change != (merge.SourceChange{OldNodeCount: change.OldNodeCount}) {
			t.Errorf("%s changed: %+v", next.Name, change)
		}
		env.Sources[i] = carriedOver
	}
	// An event source may count what it has seen before as skipped.
	isSkip := func(record string) bool { return strings.HasPrefix(record, `{"type":"skip"`) }
	expectEqual(t, "again", slices.DeleteFunc(listRecords(t, env.Sources), isSkip), slices.DeleteFunc(listRecords(t, f.sources), isSkip))
}

func (f *formatFixture) checkExport(t *testing.T) {
	env := new(importer.Env)
	if err := ReadFiles(t, snapshot.Format, env, WriteFile(t, "export.jsonl", exportSnapshot(t, f.sources))); err != nil {
		t.Fatal(err)
	}
	f.expectSameRecords(t, "restored", env.Sources)
	for _, source := range f.sources {
		if restored := env.FindSource(source.Name); restored == nil || !bytes.Equal(restored.State.All(), source.State.All()) {
			t.Errorf("%s or its state is lost", source.Name)
		}
	}
}

func (f *formatFixture) checkCorruption(t *testing.T) {
	f.rewriteFiles(t, slices.Clone)
	random, size := rand.New(rand.NewPCG(1, 1)), 0
	for _, file := range f.files {
		size += len(file.content)
	}
	for round := range max(6, min(120, 4<<20/size)) {
		file := f.files[random.IntN(len(f.files))]
		corrupted, offset := slices.Clone(file.content), random.IntN(len(file.content))
		switch round % 3 {
		case 0:
			corrupted = corrupted[:offset]
		case 1:
			corrupted[offset] ^= 1 << random.IntN(8)
		default:
			const syntaxBytes = "\"'{}[]<>,:\n\x000"
			corrupted[offset] = syntaxBytes[random.IntN(len(syntaxBytes))]
		}
		file.writeContent(t, corrupted)
		if err := f.readCorrupted(t); err != nil {
			t.Errorf("%s, corrupted at byte %d in round %d: %v", file.path, offset, round, err)
		}
		file.writeContent(t, file.content)
	}
}

func (f *formatFixture) readCorrupted(t *testing.T) error {
	env := new(importer.Env)
	err := ReadFiles(t, f.format, env, f.root)
	if fileError, ok := errors.AsType[*importer.Error](err); err != nil && (!ok || fileError.Path == "") {
		return fmt.Errorf("the error names no file: %w", err)
	}
	MergeSources(t, env.Sources...)
	return nil
}

func (f *formatFixture) checkSecrets(t *testing.T) {
	url, query := regexp.MustCompile(`\b([a-z][a-z0-9+]*://)([\w.-]+[/:"'])`), regexp.MustCompile(`(?i)\bselect `)
	for _, injectSecret := range []func([]byte) []byte{
		slices.Clone[[]byte],
		func(text []byte) []byte { return url.ReplaceAll(text, []byte("${1}admin:"+SecretValue+"@${2}")) },
		func(text []byte) []byte { return query.ReplaceAll(text, []byte("${0}/* password="+SecretValue+" */ ")) },
	} {
		f.rewriteFiles(t, applyToText(injectSecret))
		env := new(importer.Env)
		var retained strings.Builder
		retained.WriteString(fmt.Sprintln(ReadFiles(t, f.format, env, f.root)) + exportSnapshot(t, env.Sources))
		for _, source := range env.Sources {
			retained.WriteString(string(source.State.All()))
		}
		if offset := strings.Index(strings.ToLower(retained.String()), SecretValue); offset >= 0 {
			t.Errorf("the secret is kept: …%s", strings.ToLower(retained.String())[max(0, offset-200):offset+len(SecretValue)])
		}
	}
}
