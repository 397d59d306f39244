package neo4j_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/neo4j"
	"riffle/importer/format/propgraph"
	"riffle/importer/importertest"
	"riffle/model"
)

var jsonFormat, csvFormat = neo4j.NewJSONFormat(propgraph.Settings{}), neo4j.NewCSVFormat(propgraph.Settings{})

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, jsonFormat, "testdata/portal.jsonl")
	importertest.RunSuite(t, csvFormat, "testdata/admin")
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEveryLayoutGivesOneGraph(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(readFile(t, "testdata/portal.jsonl")), "\n")
	buildArray := func(records []string) string { return "[" + strings.Join(records, ",") + "]" }
	buildMapByID := func(records []string) string {
		var members []string
		for i, record := range records {
			members = append(members, fmt.Sprintf(`"%d":%s`, i, record))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	backwards := slices.Clone(lines)
	slices.Reverse(backwards)
	row := `{"n":1,"p":{"length":1,"rels":` + buildArray(lines[4:]) + `,"nodes":` + buildArray(lines[:4]) + "}}\n"
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(`{"nodes":`+buildArray(lines[:4])+`,"rels":`+buildArray(lines[4:])+"}"), "", "  "); err != nil {
		t.Fatal(err)
	}
	for _, layout := range []string{strings.Join(lines, "\n"), buildArray(backwards), indented.String(), `{"nodes":` + buildMapByID(lines[:4]) + `,"rels":` + buildMapByID(lines[4:]) + "}", row + row} {
		g := importertest.ImportGraph(t, jsonFormat, importertest.WriteFile(t, "graph.json", layout))
		importertest.ExpectFacts(t, g.Sources,
			"user:ann_lee consumed workbook:Harbour 2027-01-01 3", "user:ann_lee created workbook:Harbour",
			"table:hive://port.trips feeds workbook:Harbour", "user:ann_lee member_of group:Finance")
		if ann, _ := g.Find("user:ann_lee"); g.Len() != 4 || g.Name(ann) != "Ann Lee" {
			t.Errorf("%d nodes, and a user called %s", g.Len(), g.Name(ann))
		}
	}
}

func TestJSONErrorsHaveLineNumbers(t *testing.T) {
	const node = `{"type":"node","id":"0"}`
	for text, expected := range map[string]string{
		"[" + node + ",\n" + node: "g:2: the file is cut off",
		node + "\n\n" + node[:15]: "g:3: the JSON is cut off",
		"[" + node + node + "]":   "g:1: not valid JSON",
		node + "\n" + `{"type":"relationship","label":"A","start":{"id":"0"}}`: `g:2: a relationship needs a "start" and an "end"`,
		node + strings.Repeat("[", 1000):                                       "nested deeper than the limit",
	} {
		if err := importertest.ReadFiles(t, jsonFormat, new(importer.Env), importertest.WriteFile(t, "g", text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.80s: got %v, expected %s", text, err, expected)
		}
	}
}

// writeDirectory takes alternating file names and contents.
func writeDirectory(t *testing.T, files ...string) string {
	root := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(root, file[0])
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(file[1]), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return root
}

func TestAdminImportFilesAreRead(t *testing.T) {
	importertest.ExpectFacts(t, importertest.ImportGraph(t, csvFormat, "testdata/admin").Sources,
		"table:hive://port.trips feeds job:load", "job:load feeds table:hive://port.fares")
}

func TestTypedCellsAreParsed(t *testing.T) {
	g := importertest.ImportGraph(t, csvFormat, importertest.WriteFile(t, "n.csv", ":ID;ROWS:long;drift:int;share:float;live:boolean\na;1.200;-4;0,5;TRUE"))
	if props, _ := json.Marshal(g.Node(0).Props); string(props) != `{"rows":1200,"drift":-4,"live":true,"share":0.5}` {
		t.Errorf("got %s", props)
	}
	err := importertest.ReadFiles(t, csvFormat, new(importer.Env), importertest.WriteFile(t, "n.csv", ":ID,rows:long\na,n/a"))
	if err == nil || !strings.Contains(err.Error(), `n.csv:2: column "rows:long": "n/a" is not a number`) {
		t.Error(err)
	}
}

func TestImportAlternativeCSVLayouts(t *testing.T) {
	parts := writeDirectory(t, "n-header.csv", "name:ID,:LABEL", "n-part1.csv", "a,Table", "n-part2.csv", "b,Chart", "r_header.csv", ":START_ID,:END_ID,:TYPE\n", "r_data.csv", "a,b,FEEDS")
	explicitPaths, _ := filepath.Glob(filepath.Join(parts, "*"))
	for _, paths := range [][]string{
		{parts}, explicitPaths,
		{writeDirectory(t, "nodes/tables.csv", ":ID,name\n1,a", "nodes/charts.csv", ":ID,name\n2,b", "edges/depends_on.csv", ":START_ID,:END_ID\n2,1")},
		{writeDirectory(t, "all.csv", `"_id","_labels","name","_start","_end","_type"`+"\n0,:Table,a,,,\n1,:Entity:Chart,b,,,\n,,,0,1,FEEDS")},
	} {
		importertest.ExpectFacts(t, importertest.ImportGraph(t, csvFormat, paths...).Sources, "table:a feeds chart:b")
	}
}

func expectSize(t *testing.T, g *model.Graph, nodes, edges int) {
	t.Helper()
	if g.Len() != nodes || g.EdgeCount() != edges {
		t.Errorf("%s: %d nodes and %d edges, expected %d and %d", g.Sources[0].Name, g.Len(), g.EdgeCount(), nodes, edges)
	}
}

func TestSampleExportsAreImported(t *testing.T) {
	all, _ := filepath.Glob(importertest.SamplePath(t, "neo4j", "apoc-json", "all*.json"))
	for _, path := range all {
		expectSize(t, importertest.ImportGraph(t, jsonFormat, path), 3, 1)
	}
	expectSize(t, importertest.ImportGraph(t, jsonFormat, importertest.SamplePath(t, "neo4j", "apoc-json", "query_nodes_path.json")), 2, 1)
	expectSize(t, importertest.ImportGraph(t, jsonFormat, importertest.SamplePath(t, "neo4j", "apoc-json", "nodes_without_labels.json")), 1, 0)
	expectSize(t, importertest.ImportGraph(t, csvFormat, importertest.SamplePath(t, "neo4j", "admin-import-flatgraph")), 2, 1)

	ldbc := importertest.SamplePath(t, "neo4j", "admin-import-ldbc")
	var files []string
	for line := range strings.Lines(readFile(t, filepath.Join(ldbc, "headers.txt"))) {
		name, header, _ := strings.Cut(line, " ")
		if data, err := os.ReadFile(filepath.Join(ldbc, filepath.Base(name)+"_0_0.csv")); err == nil {
			_, rows, _ := strings.Cut(string(data), "\n")
			files = append(files, name+"_0_0.csv", header+rows)
		}
	}
	expectSize(t, importertest.ImportGraph(t, csvFormat, writeDirectory(t, files...)), 1531, 1524)
}
