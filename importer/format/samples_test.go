package format_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/importertest"
	"riffle/internal/ingest"
)

func newStore(t *testing.T) ingest.WritableStore {
	return ingest.WritableStore{Dir: t.TempDir(), Now: func() time.Time { return importertest.Now }}
}

func importPaths(t *testing.T, store ingest.WritableStore, paths ...string) *ingest.ImportReport {
	t.Helper()
	report, err := store.Import(t.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: paths}}})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const malformedSampleError = "flink_job_test.json:85: stray '}'"

// expectFailure fails the test unless report has exactly one failure that contains expected, or none if expected is "".
func expectFailure(t *testing.T, report *ingest.ImportReport, expected string) {
	t.Helper()
	if len(report.Failures) != min(len(expected), 1) || expected != "" && !strings.Contains(report.Failures[0].Error(), expected) {
		t.Errorf("got the failures %v, expected %q", report.Failures, expected)
	}
}

func TestEverySampleDirectoryImportsWithoutFlags(t *testing.T) {
	exceptions := map[string]string{"spec": "nothing to import", "admin-import-ldbc": "nothing to import", "mixed-producers": malformedSampleError}
	directories, _ := filepath.Glob(importertest.SamplePath(t, "*", "*")) // the pattern is valid
	for _, directory := range directories {
		if info, err := os.Stat(directory); err != nil || !info.IsDir() {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(directory))+"/"+filepath.Base(directory), func(t *testing.T) {
			report, exception := importPaths(t, newStore(t), directory), exceptions[filepath.Base(directory)]
			expectFailure(t, report, exception)
			if report.NodeCount == 0 && exception != "nothing to import" {
				t.Error("no nodes")
			}
		})
	}
}

func TestSamplesInOneDirectoryAreRecognized(t *testing.T) {
	root := importertest.SamplePath(t)
	getTopDirectory := func(path string) string {
		directory, _, _ := strings.Cut(filepath.ToSlash(strings.TrimPrefix(path, root))[1:], "/")
		return directory
	}
	otherNames := map[string]string{"graphml": "neo4j", "query-log": "hive-lineage"}
	plan := importer.FindFiles(t.Context(), []string{root}, nil, format.ListFormats(format.Settings{}))
	for _, batch := range plan.Batches {
		name, _, _ := strings.Cut(batch.Format.Name, " ")
		for _, f := range batch.Files {
			if directory := getTopDirectory(f.Path); !strings.HasPrefix(directory, name) && directory != otherNames[name] {
				t.Errorf("%s is recognized as %s", f.Path, batch.Format.Name)
			}
		}
	}
	for _, path := range plan.SkippedPaths {
		path = filepath.ToSlash(strings.TrimPrefix(path, root))
		switch {
		case path == "/README.md", strings.HasSuffix(path, "/expected.json"), strings.HasPrefix(path, "/LICENSES/"):
		case strings.HasPrefix(path, "/openlineage/spec/"), strings.HasPrefix(path, "/neo4j/admin-import-ldbc/"):
		default:
			t.Errorf("%s is skipped", path)
		}
	}
	store := newStore(t)
	first, second := importPaths(t, store, root), importPaths(t, store, root)
	expectFailure(t, first, malformedSampleError)
	expectFailure(t, second, malformedSampleError)
	if first.NodeCount == 0 || second.NodeCount != first.NodeCount || second.EdgeCount != first.EdgeCount {
		t.Errorf("%d nodes and %d edges, then %d and %d", first.NodeCount, first.EdgeCount, second.NodeCount, second.EdgeCount)
	}
}
