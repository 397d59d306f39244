package knowledge_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"riffle/importer"
	"riffle/importer/format/knowledge"
	"riffle/importer/importertest"
	"riffle/model"
)

const frontMatterPrefix = "---\ntitle: T\nauthors: [ann]\ntldr: Short.\n"

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, knowledge.Format, "testdata/posts")
}

func TestPostsLinkAuthorsAndQueriedTables(t *testing.T) {
	g := importertest.ImportGraph(t, knowledge.Format, "testdata/posts")
	importertest.ExpectFlows(t, g,
		"port.trips > Fares: who pays?: boat>boat ~km", "port.fares > Fares: who pays?: fee>fee",
		"port.tides > Fares: who pays?: height>height", "port.docks > Docks: berth>berth")
	if facts := importertest.ListFacts(g.Sources...); len(facts) != 8 || !slices.Contains(facts, "user:bo@example.org created post:knowledge://ann/2027-01-01/fares") {
		t.Errorf("%q", facts)
	}
}

func TestDynamicTableNameIsUnresolved(t *testing.T) {
	for _, code := range []string{`q = f"select a from pings_{day}"`, `q = "select a from pings_" + day`, `q = "select a from %s" % name`} {
		g := importertest.ImportGraph(t, knowledge.Format, importertest.WriteFile(t, "a.md", frontMatterPrefix+"---\n```python\n"+code+"\n```\n"))
		if post := importertest.ListNodes(g, model.KindPost)[0]; len(importertest.ListFlows(g)) > 0 || len(post.DetailsOrZero().UnresolvedReasons) == 0 {
			t.Errorf("%s: %q, %+v", code, importertest.ListFlows(g), post)
		}
	}
}

func TestPrivatePostOmitsTextAndReadsAttachedSQL(t *testing.T) {
	directory := filepath.Dir(filepath.Dir(importertest.WriteFile(t, "a.kp/src/q.sql", "select km from trips")))
	if err := os.WriteFile(filepath.Join(directory, "knowledge.md"), []byte(frontMatterPrefix+"private: true\n---\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	g := importertest.ImportGraph(t, knowledge.Format, directory)
	importertest.ExpectFlows(t, g, "trips > T: km>km")
	if post := importertest.ListNodes(g, model.KindPost)[0]; post.Description != "" || len(post.Props) > 0 {
		t.Errorf("%+v", post)
	}
}

func TestBlogPageAndTruncatedHeaderAreRejected(t *testing.T) {
	for _, content := range []string{"---\ntitle: T\nauthors: [ann]\n---\ntldr: no", frontMatterPrefix} {
		if err := importertest.ReadFiles(t, knowledge.Format, new(importer.Env), importertest.WriteFile(t, "a.md", content)); err == nil {
			t.Errorf("%q", content)
		}
	}
}

func TestSamplePostsAreImported(t *testing.T) {
	g := importertest.ImportGraph(t, knowledge.Format, importertest.SamplePath(t, "knowledge-repo", "markdown-posts"))
	if posts, authors := importertest.ListNodes(g, model.KindPost), importertest.ListNodes(g, model.KindUser); len(posts) != 2 || len(authors) != 3 || g.Len() != 5 {
		t.Errorf("%d posts, %d authors, %d nodes", len(posts), len(authors), g.Len())
	}
}
