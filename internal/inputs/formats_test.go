package inputs

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/model"
)

var (
	substitutionCount = flag.Int("swaps", 40, "number of edge-case values to substitute in each format's fixture")
	seed              = flag.Uint64("seed", 1, "random seed")
)

// listFixtures returns the path of a valid file or directory of each format.
func listFixtures() map[string]string {
	paths := map[string]string{
		"snapshot": "testdata/port.jsonl", "edgelist": "testdata/edges.csv", "people": "testdata/people.csv",
		"views": "testdata/views.csv", "dbt": "testdata/dbt", "sqlfiles": "testdata/sql",
	}
	for _, name := range []string{"amundsen", "datahub", "graphml", "hadoop", "jobfile", "knowledge", "neo4j", "openlineage", "querylog", "superset", "tableau"} {
		paths[name] = filepath.Join("..", "..", "importer", "format", name, "testdata")
	}
	return paths
}

func FuzzAmundsen(f *testing.F)    { fuzzFormat(f, "amundsen") }
func FuzzDataHub(f *testing.F)     { fuzzFormat(f, "datahub") }
func FuzzDbt(f *testing.F)         { fuzzFormat(f, "dbt") }
func FuzzEdgeList(f *testing.F)    { fuzzFormat(f, "edgelist") }
func FuzzGraphML(f *testing.F)     { fuzzFormat(f, "graphml") }
func FuzzHadoop(f *testing.F)      { fuzzFormat(f, "hadoop") }
func FuzzJobFiles(f *testing.F)    { fuzzFormat(f, "jobfile") }
func FuzzKnowledge(f *testing.F)   { fuzzFormat(f, "knowledge") }
func FuzzNeo4j(f *testing.F)       { fuzzFormat(f, "neo4j") }
func FuzzOpenLineage(f *testing.F) { fuzzFormat(f, "openlineage") }
func FuzzPeople(f *testing.F)      { fuzzFormat(f, "people") }
func FuzzQueryLogs(f *testing.F)   { fuzzFormat(f, "querylog") }
func FuzzSQLFiles(f *testing.F)    { fuzzFormat(f, "sqlfiles") }
func FuzzSuperset(f *testing.F)    { fuzzFormat(f, "superset") }
func FuzzTableau(f *testing.F)     { fuzzFormat(f, "tableau") }
func FuzzViews(f *testing.F)       { fuzzFormat(f, "views") }

// fuzzFormat replaces one file of a fixture, and imports it with the rest.
func fuzzFormat(f *testing.F, format string) {
	c := copyFixture(f, format)
	for i, content := range c.contents {
		f.Add(uint8(i), content)
	}
	f.Fuzz(func(t *testing.T, fileIndex uint8, content []byte) {
		c.checkImport(t, int(fileIndex)%len(c.paths), content)
	})
}

// TestEdgeCaseValues replaces whole tokens of a fixture with edge-case values, which reaches more of a reader than mutating bytes
// does.
func TestEdgeCaseValues(t *testing.T) {
	tokenPatterns := []*regexp.Regexp{regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|[\w.:/-]+`), regexp.MustCompile(`\[[^][]*\]|\{[^{}]*\}`), regexp.MustCompile(`\w+`)}
	edgeCases := []string{
		``, `""`, `" "`, `null`, `[]`, `{}`, `[null]`, `[[]]`, `[{}]`, `true`, `0`, `-1`, `1e999`, `NaN`, `99999999999999999999`, `253402300800000`,
		`":"`, `:`, `"."`, `.`, `"#"`, `"://"`, `"\u0000"`, `"\ud800"`, `"\""`, `"0000-01-01T00:00:00Z"`, `"9999-12-31T23:59:59-23:00"`, `0001-01-01`, "\xff",
	}
	for format := range listFixtures() {
		t.Run(format, func(t *testing.T) {
			c, random := copyFixture(t, format), rand.New(rand.NewPCG(*seed, 1))
			for round := 0; round < *substitutionCount && !t.Failed(); round++ {
				fileIndex := random.IntN(len(c.paths))
				content := c.contents[fileIndex]
				matches := tokenPatterns[random.IntN(len(tokenPatterns))].FindAllIndex(content, -1)
				if len(matches) == 0 {
					continue
				}
				target, other := matches[random.IntN(len(matches))], matches[random.IntN(len(matches))]
				value := []byte(edgeCases[random.IntN(len(edgeCases))])
				if round%4 == 0 {
					value = content[other[0]:other[1]]
				}
				changed := slices.Concat(content[:target[0]], value, content[target[1]:])
				if round%3 == 0 {
					changed = bytes.ReplaceAll(content, content[target[0]:target[1]], value)
				}
				c.checkImport(t, fileIndex, changed)
				if t.Failed() {
					t.Logf("in round %d, %s had %s for %s", round, filepath.Base(c.paths[fileIndex]), value, content[target[0]:target[1]])
				}
			}
		})
	}
}

// fixtureCopy is a fixture in a temporary directory.
type fixtureCopy struct {
	root     string
	paths    []string
	contents [][]byte
}

func copyFixture(t testing.TB, format string) *fixtureCopy {
	original := listFixtures()[format]
	c := &fixtureCopy{root: filepath.Join(t.TempDir(), filepath.Base(original))}
	err := filepath.WalkDir(original, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		path = c.root + path[len(original):]
		c.paths, c.contents = append(c.paths, path), append(c.contents, content)
		return errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// checkImport imports the fixture with content in place of the file at fileIndex. Each error must name its file, and the imported
// data must round-trip through an export.
func (c *fixtureCopy) checkImport(t *testing.T, fileIndex int, content []byte) {
	defer startWatchdog(t).Stop()
	writeFile(t, c.paths[fileIndex], content)
	defer writeFile(t, c.paths[fileIndex], c.contents[fileIndex])
	sources, failures := importPath(t, c.root)
	for _, failure := range failures {
		if importErr, ok := errors.AsType[*importer.Error](failure); !ok || importErr.Path == "" {
			t.Errorf("the error names no file: %v", failure)
		}
	}
	if len(sources) == 0 {
		return
	}
	importertest.MergeSources(t, sources...)
	first, path := exportSnapshot(t, sources), filepath.Join(filepath.Dir(c.root), "export.jsonl")
	writeFile(t, path, first)
	restored, failures := importPath(t, path)
	if len(failures) > 0 {
		t.Errorf("importing the export failed: %v", failures)
		return
	}
	assertSameLines(t, exportSnapshot(t, restored), first)
}

// startWatchdog panics, printing the stacks, unless the returned timer is stopped within a minute.
func startWatchdog(t *testing.T) *time.Timer {
	return time.AfterFunc(time.Minute, func() { panic(t.Name() + " hangs") })
}

func importPath(t *testing.T, path string) (sources []*model.Source, failures []error) {
	env := &importer.Env{Now: importertest.Now}
	plan := importer.FindFiles(t.Context(), []string{path}, nil, format.ListFormats(format.Settings{}))
	for _, batch := range plan.Batches {
		sources, err := batch.Format.Read(t.Context(), batch.Files, env)
		if err != nil {
			plan.Failures = append(plan.Failures, err)
		}
		for _, source := range sources {
			source.Format = cmp.Or(source.Format, batch.Format.Name)
			env.Sources = append(slices.DeleteFunc(env.Sources, func(old *model.Source) bool { return old.Name == source.Name }), source)
		}
	}
	return env.Sources, plan.Failures
}

func exportSnapshot(t *testing.T, sources []*model.Source) []byte {
	var out bytes.Buffer
	if err := snapshot.Write(t.Context(), &out, snapshot.DropValues, sources); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// assertSameLines compares two exports in any line order. It ignores their headers, which hold the input path.
func assertSameLines(t *testing.T, got, expected []byte) {
	t.Helper()
	sortLines := func(text []byte) [][]byte {
		text = bytes.ReplaceAll(text, []byte(`\ufffd`), []byte("\ufffd")) // the first export escapes an invalid byte
		return append(slices.SortedFunc(slices.Values(bytes.Split(text, []byte("\n"))[1:]), bytes.Compare), []byte("nothing more"))
	}
	a, b := sortLines(got), sortLines(expected)
	for i := range min(len(a), len(b)) {
		if !bytes.Equal(a[i], b[i]) {
			t.Errorf("\n     got %s\nexpected %s", a[i], b[i])
			return
		}
	}
}

func writeFile(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestPunctuationOnlyNames(t *testing.T) {
	copyFixture(t, "edgelist").checkImport(t, 0, []byte("from,to\na,b\n..,://\n"))
}
