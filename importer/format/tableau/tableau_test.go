package tableau_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/tableau"
	"riffle/importer/importertest"
	"riffle/model"
)

const workbookPath, publishedSourcePath = "testdata/Harbour.twb", "testdata/Tides.tds"

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, tableau.Format, workbookPath, publishedSourcePath)
}

// readWorkbookFixture returns the workbook fixture, applying replacements as old, new pairs.
func readWorkbookFixture(t *testing.T, replacements ...string) string {
	t.Helper()
	content, err := os.ReadFile(workbookPath)
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(replacements...).Replace(string(content))
}

func TestWorksheetColumnLineage(t *testing.T) {
	for _, paths := range [][]string{{workbookPath, publishedSourcePath}, {publishedSourcePath, workbookPath}} {
		importertest.ExpectFlows(t, importertest.ImportGraph(t, tableau.Format, paths...),
			"sea.port.trips > Crossings: fee>Due fee>fee km>km ~boat",
			"yard.boats > Small boats (Crossings): id>id name>name ~metres",
			"Small boats (Crossings) > Crossings: name>Boat ~id",
			"Crossings > Dues: Boat>Boat Due>Due fee>Due ~km",
			"Dues > Overview: *>",
			"Overview > Harbour: *>",
			"sea.port.tides > Tides: HEIGHT>height",
			"sea.port.old_tides > Tides: HEIGHT>height",
			"Tides > Tide times: height>height ?",
			"Tide times > High water: height>Feet",
			"High water > Harbour: *>")
	}
}

func TestDataSourceConnections(t *testing.T) {
	for connection, expected := range map[string]model.ID{
		`class='bigquery' CATALOG='bill'><relation table='[blue-sea.port].[Trips]'`:             "table:bigquery://blue-sea.port.Trips",
		`class='bigquery' CATALOG='blue-sea'><relation table='[port].[trips]'`:                  "table:bigquery://blue-sea.port.trips",
		`class='postgres' server='db' port='5432' dbname='sea'><relation table='[port].[A]]b]'`: `table:postgres://db:5432/sea.port."A]b"`,
		`class='sqlserver' server='db' dbname='Sea'><relation table='[Yard].[dbo].[Boats]'`:     "table:mssql://db/yard.dbo.boats",
		`class='oracle' server='db' service='x' schema='port'><relation table='[PORT].[TRIPS]'`: "table:oracle://db/port.trips",
		`class='hortonworkshadoophive' server='db' dbname='x'><relation table='[port].[trips]'`: "table:hive://db/port.trips",
		`class='textscan' directory='C:\quay' filename='a.csv'><relation table='[trips#csv]'`:   "file:C:/quay/trips.csv",
		`class='excel-direct' filename='/quay/trips.xlsx'><relation name='S' table='[Sheet1$]'`: "file:/quay/trips.xlsx",
	} {
		path := importertest.WriteFile(t, "a.tds", "<datasource inline='true'><connection "+connection+" type='table' /></connection></datasource>")
		g := importertest.ImportGraph(t, tableau.Format, path)
		if _, found := g.Find(expected); !found || !strings.HasSuffix(importertest.ListFlows(g)[0], "?") {
			t.Errorf("%s: no %s of unknown columns in %q", connection, expected, importertest.ListFacts(g.Sources...))
		}
	}
}

func TestUntraceableFieldsMarkColumnsIncomplete(t *testing.T) {
	for _, formula := range []string{"RAWSQL_INT(&quot;crew&quot;)", "[deleted]"} {
		g := importertest.ImportGraph(t, tableau.Format, importertest.WriteFile(t, "a.twb", readWorkbookFixture(t, "[fee] *", formula+" *")))
		if flows := importertest.ListFlows(g); !slices.Contains(flows, "sea.port.trips > Crossings: fee>fee km>km ~boat ?") {
			t.Errorf("%s: %q", formula, flows)
		}
	}
	g := importertest.ImportGraph(t, tableau.Format, importertest.WriteFile(t, "a.twb", readWorkbookFixture(t, "[trips]' type='table'", "[trips]' type='stored-proc'")))
	if len(importertest.ListNodes(g, model.KindTable)) != 1 || g.Sources[0].SkipCount() != 1 {
		t.Errorf("a procedure: %q", importertest.ListFlows(g))
	}
}

func TestPackagedWorkbookUsesArchiveName(t *testing.T) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for name, content := range map[string]string{"inner.twb": readWorkbookFixture(t), "Data/other.xml": "<workbook version='1'>"} {
		member, _ := w.Create(name) // writes to a buffer cannot fail
		_, _ = member.Write([]byte(content))
	}
	_ = w.Close()
	g := importertest.ImportGraph(t, tableau.Format, importertest.WriteFile(t, "Port Dues (2).twbx", packed.String()))
	if workbooks := importertest.ListNodes(g, model.KindWorkbook); len(workbooks) != 1 || workbooks[0].Name != "Port Dues" {
		t.Errorf("%+v", workbooks)
	}
}

func TestNewerVersionReplacesOnlySameWorkbook(t *testing.T) {
	publishOn := func(server string) string {
		return readWorkbookFixture(t, "xmlns:user='http://www.tableausoftware.com/xml/user'>", "xml:base='https://"+server+"'><repository-location id='Harbour' path='/workbooks' />")
	}
	env := new(importer.Env)
	for i, step := range []struct {
		name, content string
		sources       int
	}{
		{"Harbour.twb", readWorkbookFixture(t), 1},
		{"Harbour_2027-01-02.twb", readWorkbookFixture(t, "0def", "0new", "Dues", "Fees"), 1},
		{"Harbour.twb", readWorkbookFixture(t, "0def", "0one", "0abc", "0two"), 2},
		{"Quay.twb", readWorkbookFixture(t), 3},
		{"Harbour.twb", publishOn("bi.example.org"), 4},
		{"download.twb", publishOn("bi.example.org"), 4},
		{"Harbour.twb", publishOn("test.example.org"), 5},
	} {
		if err := importertest.ReadFiles(t, tableau.Format, env, importertest.WriteFile(t, step.name, step.content)); err != nil || len(env.Sources) != step.sources {
			t.Fatalf("step %d: %d sources, %v", i, len(env.Sources), err)
		}
	}
	if charts := importertest.ListNodes(importertest.MergeSources(t, env.Sources...), model.KindChart); len(charts) != 10 {
		t.Errorf("%d charts in 5 workbooks", len(charts))
	}
}

func TestOtherXMLIsNotRecognized(t *testing.T) {
	for _, content := range []string{`<workbook xmlns="urn:sheet"><sheets/></workbook>`, `<datasource jndi-name="a"><driver/></datasource>`, `<workbooks version="1"/>`} {
		if err := importertest.ReadFiles(t, tableau.Format, new(importer.Env), importertest.WriteFile(t, "a.xml", content)); err == nil {
			t.Error(content)
		}
	}
}

func TestSampleWorkbooksAreImported(t *testing.T) {
	for name, expected := range map[string]string{"ts_content_04.02": "3 4 11", "ts_data_connections_01.02": "5 7 5"} {
		g := importertest.ImportGraph(t, tableau.Format, importertest.SamplePath(t, "tableau", "server-insights", name+".twb.gz"))
		tables := 0
		for _, fact := range importertest.ListFacts(g.Sources...) {
			if strings.HasPrefix(fact, "table:") && strings.Contains(fact, " feeds dataset:") {
				tables++
			}
		}
		if got := fmt.Sprint(len(importertest.ListNodes(g, model.KindChart)), tables, len(importertest.ListNodes(g, "query"))); got != expected {
			t.Errorf("%s: sheets, tables and queries are %s, expected %s", name, got, expected)
		}
	}
}
