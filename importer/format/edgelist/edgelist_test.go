package edgelist_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/edgelist"
	"riffle/importer/format/propgraph"
	"riffle/importer/importertest"
	"riffle/model"
)

var format = edgelist.Format(propgraph.Settings{})

const manuallyEditedCSV = `Our pipelines

From , To , Relation , Weight
# the nightly load
s3://quay/in, job:load
job:load, port.trips, writes
job:fares, port.trips, reads
port.boats, job:fares, read
port.fares, port.trips, depends on
port.fares, Chart:Fares #1
chart:Fares #1, dashboard:Harbour, part_of
user:Ann@Example.org, dashboard:Harbour, viewed, "1,200"
port.fares, team:Finance, OWNED_BY
"Old Port".boats, Daily Sales, similar to, 0.5
postgresql://db1/Sea.Port.Docks, kafka://bus/docks
`

func mustImport(t *testing.T, format importer.Format, content string) []*model.Source {
	t.Helper()
	return importertest.ImportGraph(t, format, importertest.WriteFile(t, "edges.csv", content)).Sources
}

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, format, importertest.WriteFile(t, "edges.csv", manuallyEditedCSV))
}

func TestImportManuallyEditedList(t *testing.T) {
	importertest.ExpectFacts(t, mustImport(t, format, manuallyEditedCSV),
		"file:s3://quay/in feeds job:load",
		"job:load feeds table:port.trips",
		"table:port.trips feeds job:fares",
		"table:port.boats feeds job:fares",
		"table:port.trips feeds table:port.fares",
		"table:port.fares feeds chart:Fares #1",
		"chart:Fares #1 feeds dashboard:Harbour",
		"user:ann@example.org consumed dashboard:Harbour undated 1200",
		"group:Finance owns table:port.fares",
		`table:"Old Port".boats similar_to table:"Daily Sales"`,
		"table:postgres://db1/sea.port.docks feeds topic:kafka://bus/docks")
}

func TestHeaderVariantsGiveSameEdge(t *testing.T) {
	for _, content := range []string{
		"source,target\nport.a,port.b",
		"Downstream;Upstream;Type\nport.b;port.a;depends_on",
		"upstream,downstream,type\nport.a,port.b,nightly",
		"source_schema,source_table,target_schema,target_table\nport,a,port,port.b",
		"Source\tTarget\tType\tWeight\nport.a\ttable:port.b\tDirected\t3\nTotal\t\t\t3",
		"src,src_type,dst,dst_type\nport.a,VIEW,port.b,table",
	} {
		importertest.ExpectFacts(t, mustImport(t, format, content), "table:port.a feeds table:port.b")
	}
}

func TestColumnsBecomeColumnLineage(t *testing.T) {
	for _, content := range []string{"from,to\na#x,b#y", "from,from column,to,to column,rel\nb,y,a,x,derived from"} {
		source := mustImport(t, format, content)[0]
		if e := source.DecodeEdge(0, source.Edges.Row(0)[0]); !slices.Equal(e.Columns, []model.ColumnPair{{From: "x", To: "y"}}) {
			t.Errorf("%q: got %+v", content, e)
		}
	}
}

func TestSettingsOverrideTheDefaults(t *testing.T) {
	configured := edgelist.Format(propgraph.Settings{
		Labels:        map[string]string{"Report": "workbook", "scratch": "ignore"},
		Relationships: map[string]string{"NEEDS": "feeds reversed", "Audits": "ignore"},
	})
	sources := mustImport(t, configured, "from,to,rel\nreport:r,a,needs\nb,a,audits\nscratch:s,a\nlone,")
	importertest.ExpectFacts(t, sources, "table:a feeds workbook:r")
	if sources[0].SkipCount() != 3 || sources[0].CountDistinctNodes() != 3 {
		t.Errorf("%d skips, %d nodes", sources[0].SkipCount(), sources[0].CountDistinctNodes())
	}
}

func TestInvalidWeightErrorHasPosition(t *testing.T) {
	err := importertest.ReadFiles(t, format, new(importer.Env), importertest.WriteFile(t, "e.csv", "from,to,weight\na,b,heavy"))
	if err == nil || !strings.Contains(err.Error(), `e.csv:2: column "weight": "heavy" is not a number`) {
		t.Error(err)
	}
}

func TestUnrelatedFromToFilesAreSkipped(t *testing.T) {
	for content, expected := range map[string]int{
		"from,to,note\na,b,c": 0, "from,to,rate\n2027-01-01T00:00:00Z,2027-02-01T00:00:00Z,3": 1, "from,to,airline,gate,seat,price\nOSL,LHR,a,b,c,d": 1,
	} {
		plan := importer.FindFiles(t.Context(), []string{filepath.Dir(importertest.WriteFile(t, "x.csv", content))}, nil, []importer.Format{format})
		if len(plan.SkippedPaths) != expected {
			t.Errorf("%q: skipped paths are %q", content, plan.SkippedPaths)
		}
	}
}

func TestImportDependencyList(t *testing.T) {
	sources := mustImport(t, format, "Table,Depends on\ncore.orders,\"raw.a, raw.b\"\n\"Sales, north coast\",raw.a;raw.c\n")
	importertest.ExpectFlows(t, importertest.MergeSources(t, sources...),
		"raw.a > Sales, north coast: ?", "raw.a > core.orders: ?", "raw.b > core.orders: ?", "raw.c > Sales, north coast: ?")
}

func TestNonLineageTypeIsReportedOnce(t *testing.T) {
	for heading, expected := range map[string]int{"type": 1, "relation": 0} {
		if got := mustImport(t, format, "source,target,"+heading+"\na.a,a.b,copy\na.b,a.c,copy\na.c,a.d,feeds\n")[0].SkipCount(); got != expected {
			t.Errorf("under %s: %d skipped, expected %d", heading, got, expected)
		}
	}
}

func TestOnlyCooccurrencesAreWeightedByCount(t *testing.T) {
	for _, test := range []struct {
		text     string
		expected float64 // total weight of all edges
	}{
		{"source,target\nemail:a,cookie:B\nemail:a,cookie:B\nemail:a,cookie:C", 3},
		{"source,target\n1,2\n1,2", 2},
		{"source,target,rel\nraw.a,raw.b,linked\nraw.a,raw.b,linked\nuser:u,raw.a,owns\nuser:u,raw.a,owns", 2},
		{"source,target,weight\nemail:a,cookie:B,2.5\nemail:a,cookie:C,", 3.5},
		{"source,target\nemail:a,cookie:B\nemail:a,cookie:C", 0},
		{"source,target\nraw.a,core.b\nraw.a,core.b", 0},
		{"source,target\na,job:b\na,job:b", 0},
		{"source,target\na#x,b#x\na#x,b#x", 0},
		{"upstream,downstream\na,b\na,b", 0},
	} {
		g, got := importertest.ImportGraph(t, format, importertest.WriteFile(t, "e.csv", test.text)), 0.0
		for from := range model.NodeIndex(g.Len()) {
			for to := range model.NodeIndex(g.Len()) {
				got += g.SumEdgeWeights(from, model.RelFeeds, to) + g.SumEdgeWeights(from, "linked", to) + g.SumEdgeWeights(from, model.RelOwns, to)
			}
		}
		if got != test.expected {
			t.Errorf("%q has total weight %v, expected %v", test.text, got, test.expected)
		}
	}
}
