package graphml_test

import (
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/graphml"
	"riffle/importer/format/propgraph"
	"riffle/importer/importertest"
)

var format = graphml.Format(propgraph.Settings{})

func TestFormatConformance(t *testing.T) { importertest.RunSuite(t, format, "testdata/port.graphml") }

func TestGraphMLDialectsAreImported(t *testing.T) {
	g := importertest.ImportGraph(t, format, "testdata/port.graphml")
	importertest.ExpectFacts(t, g.Sources,
		"table:port.boats feeds table:port.trips", "table:port.trips related table:port.boats",
		"table:port.trips feeds dashboard:Fish & chips", "user:ann@example.org consumed dashboard:Fish & chips undated 4")
	boats, _ := g.Find("table:port.boats")
	if n := g.Node(boats); n.Props.Text("rows") != "5" || !strings.HasPrefix(n.Description, "See") || g.Sources[0].SkipCount() != 1 {
		t.Errorf("got %+v and %d skips", n, g.Sources[0].SkipCount())
	}
}

func TestDeclaredEncodingIsUsed(t *testing.T) {
	g := importertest.ImportGraph(t, format, importertest.WriteFile(t, "g", `<?xml version="1.0" encoding="ISO-8859-1"?><graphml><graph><node id="`+"b\xe5t"+`"/></graph></graphml>`))
	if g.Name(0) != "båt" {
		t.Error(g.Name(0))
	}
}

func TestErrorsHavePosition(t *testing.T) {
	for text, expected := range map[string]string{
		"<graph>\n<node id='a'/>": "g:2: the file is cut off", "\n<graph></node>": "g:2: not valid XML",
		"<edge source='a'/>": `g:1: an edge lacks`, strings.Repeat("<graph>", 400): "nested deeper than the limit",
	} {
		if err := importertest.ReadFiles(t, format, new(importer.Env), importertest.WriteFile(t, "g", "<graphml>"+text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %s", text, err, expected)
		}
	}
}

func TestSampleExportsAreImported(t *testing.T) {
	g := importertest.ImportGraph(t, format, importertest.SamplePath(t, "neo4j", "graphml-grateful-dead"))
	pairs := map[[2]uint32]bool{}
	for from := range uint32(g.Sources[0].IDs.Len()) {
		for _, row := range g.Sources[0].Edges.Row(from) {
			pairs[[2]uint32{from, row.To}] = true
		}
	}
	if g.Len() != 808 || len(pairs) != 7957 {
		t.Errorf("%d nodes and %d pairs", g.Len(), len(pairs))
	}
	if g := importertest.ImportGraph(t, format, importertest.SamplePath(t, "neo4j", "apoc-graphml")); g.Len() != 1 || g.ID(0).Kind() != "unicode" {
		t.Errorf("%d nodes, the first %s", g.Len(), g.ID(0))
	}
}
