package openlineage_test

import (
	"fmt"
	"strings"
	"testing"

	"riffle/importer/importertest"
	"riffle/model"
)

const hoursPerDay = 24

func TestFailedRunErasesNothing(t *testing.T) {
	g := expectFeeds(t, "boats>j j>trips", buildEvent(0, "START", "j#1", buildTable("boats"), buildTable("trips")), buildEvent(1, "FAIL", "j#1", "", ""))
	expectEqual(t, "failed", g.Flags.At(findIndex(t, g, "job:n/j")).HasAny(model.FlagFailed), true)
	expectEqual(t, "never written", findNode(t, g, "table:hive://trips").UpdatedAt.IsZero(), true)
}

func TestStatusFollowsTheRunCycle(t *testing.T) {
	for expected, events := range map[model.Status][]string{
		model.StatusOK:      {buildEvent(0, "START", "j#1", "", ""), buildEvent(0, "COMPLETE", "j#1", "", "")},
		model.StatusRunning: {buildEvent(0, "COMPLETE", "j#1", "", ""), buildEvent(1, "RUNNING", "j#2", "", "")},
		model.StatusFailed:  {buildEvent(0, "COMPLETE", "j#1", "", ""), buildEvent(1, "ABORT", "j#2", "", ""), buildEvent(2, "OTHER", "j#1", "", ""), buildEvent(3, "OTHER", "j#2", "", "")},
	} {
		job := findNode(t, expectFeeds(t, "", events...), "job:n/j")
		expectEqual(t, "status", job.LatestRunStatus(), expected)
	}
}

func TestInputsExpireExceptFromTheLastSuccess(t *testing.T) {
	old, successful := buildEvent(0, "COMPLETE", "j#1", buildTable("old"), buildTable("t")), buildEvent(10*hoursPerDay, "COMPLETE", "j#2", buildTable("good"), buildTable("t"))
	expectFeeds(t, "old>j good>j new>j j>t", old, successful, buildEvent(30*hoursPerDay, "FAIL", "j#3", buildTable("new"), ""))
	expectFeeds(t, "good>j new>j j>t", old, successful, buildEvent(90*hoursPerDay, "FAIL", "j#3", buildTable("new"), ""))
	expectFeeds(t, "new>j j>t", old, successful, buildEvent(90*hoursPerDay, "COMPLETE", "j#3", buildTable("new"), buildTable("t")))
}

func TestDropAppliesInEventTime(t *testing.T) {
	load, drop := buildEvent(0, "COMPLETE", "load#1", buildTable("a"), buildTable("w")), buildEvent(2, "COMPLETE", "drop#1", "", buildTable("w", dropFacet))
	g := expectFeeds(t, "a>load load>copy copy>t", load, buildEvent(1, "COMPLETE", "copy#1", buildTable("w"), buildTable("t")), drop)
	if _, found := g.Find("table:hive://w"); found {
		t.Error("the dropped table is still in the graph")
	}
	expectFeeds(t, "a>load b>again again>w", load, drop, buildEvent(3, "COMPLETE", "again#1", buildTable("b"), buildTable("w")))
	expectFeeds(t, "a>load load>w", load, buildEvent(2, "START", "drop#1", "", buildTable("w", dropFacet)), buildEvent(3, "FAIL", "drop#1", "", ""))
	expectFeeds(t, "a>load", load, buildEvent(2, "START", "drop#1", "", buildTable("w", dropFacet)), buildEvent(3, "COMPLETE", "drop#1", "", ""))
	g = expectFeeds(t, "a>load w>late", load, drop, buildEvent(3, "FAIL", "late#1", buildTable("w"), ""))
	expectEqual(t, "dropped", findNode(t, g, "table:hive://w").Props.Text("dropped"), "2026-01-01T02:00:00Z")
}

func TestRenameMovesLineageAndFacets(t *testing.T) {
	g := expectFeeds(t, "a>load load>t mv>t t>read", buildEvent(0, "COMPLETE", "load#1", buildTable("a"), buildTable("w", `"documentation":{"description":"Trips."}`)),
		buildEvent(1, "COMPLETE", "read#1", buildTable("w"), ""), buildEvent(2, "COMPLETE", "mv#1", "", buildTable("t", buildRenameFacet("w"))))
	expectEqual(t, "description", findNode(t, g, "table:hive://t").Description, "Trips.")
	expectEqual(t, "nodes", g.Len(), 5)
}

func TestTableSwapKeepsReaders(t *testing.T) {
	expectFeeds(t, "t>read a>load load>t in>t", buildEvent(0, "COMPLETE", "read#1", buildTable("t"), ""), buildEvent(1, "COMPLETE", "load#1", buildTable("a"), buildTable("w")),
		buildEvent(2, "COMPLETE", "out#1", "", buildTable("old", buildRenameFacet("t"))), buildEvent(3, "COMPLETE", "in#1", "", buildTable("t", buildRenameFacet("w"))),
		buildEvent(4, "COMPLETE", "drop#1", "", buildTable("old", dropFacet)))
}

func TestSymlinkJoinsAPathAndATableEvenIfItComesLast(t *testing.T) {
	for _, catalog := range []string{"hive://metastore:9083", "s3://quay"} {
		link := `"symlinks":{"identifiers":[{"namespace":"` + catalog + `","name":"port.trips","type":"TABLE"}]}`
		g := expectFeeds(t, "write>port.trips port.trips>read", buildEvent(0, "COMPLETE", "write#1", "", buildDataset("s3a://quay", "/trips")),
			buildEvent(1, "COMPLETE", "read#1", buildDataset(catalog, "port.trips"), ""), `{"eventTime":"2026-02-01T00:00:00","dataset":`+buildDataset("s3://quay", "trips", link)+`}`)
		expectEqual(t, "by its path", findNode(t, g, "file:s3://quay/trips").Name, "port.trips")
	}
}

func TestCaseFollowsThePlatform(t *testing.T) {
	g := expectFeeds(t, "write>sea.port.boats sea.port.boats>read",
		buildEvent(0, "COMPLETE", "write#1", "", buildDataset("snowflake://Org-Acct", "SEA.PORT.BOATS", `"schema":{"fields":[{"name":"ID"}]}`)),
		buildEvent(1, "COMPLETE", "read#1", buildDataset("snowflake://org-acct", "sea.port.boats", `"schema":{"fields":[{"name":"id"}]}`), ""))
	expectEqual(t, "columns", len(findNode(t, g, "table:snowflake://org-acct/sea.port.boats").Columns), 1)
	g = expectFeeds(t, "write>p.d.Boats p.d.boats>read", buildEvent(0, "COMPLETE", "write#1", "", buildDataset("bigquery", "p.d.Boats")),
		buildEvent(1, "COMPLETE", "read#1", buildDataset("bigquery", "p.d.boats"), ""))
	expectEqual(t, "nodes", g.Len(), 4)
}

func TestEnvironmentsStaySeparate(t *testing.T) {
	for _, pair := range [][2]string{{"postgres://dev:5432", "postgres://prod:5432"}, {"DEV", "PROD"}, {"north", "south"}} {
		g := expectFeeds(t, "write>port.boats port.boats>read", buildEvent(0, "COMPLETE", "write#1", "", buildDataset(pair[0], "port.boats")),
			buildEvent(1, "COMPLETE", "read#1", buildDataset(pair[1], "port.boats"), ""))
		expectEqual(t, pair[0], g.Len(), 4)
	}
}

func TestDatasetNamesMapToNodeIDs(t *testing.T) {
	for _, c := range [][3]string{
		{"postgres://app:" + importertest.SecretValue + "@db:5432", "sea.port.boats", "table:postgres://db:5432/sea.port.boats"},
		{"jdbc:postgresql://db:5432/sea", "port.boats", "table:postgres://db:5432/sea.port.boats"},
		{"postgres://db", `sea.port\.v2.boats`, `table:postgres://db/sea."port.v2".boats`},
		{"sqlserver://db:1433", "Sea.dbo.Old Boats", `table:mssql://db:1433/sea.dbo."old boats"`},
		{"arn:aws:glue:eu-west-1:12/", "table/port/boats", "table:glue://12.eu-west-1/port.boats"},
		{"aws:glue:eu-west-1:12", "port.boats", "table:glue://12.eu-west-1/port.boats"},
		{"abfss://box@acct.dfs.core.windows.net", "/in/", "file:abfss://box@acct.dfs.core.windows.net/in"},
		{"file", "/tmp/in", "file:/tmp/in"},
		{"hdfs://nn:8020", "/in", "file:hdfs://nn:8020/in"},
		{"pubsub", "topic:p:pings", "topic:pubsub://topic:p:pings"},
		{"hbase://zk:2181", "port:boats", `table:hbase://zk:2181/"port:boats"`},
		{"azurekusto://c.kusto.windows.net", "port/boats", "table:azurekusto://c.kusto.windows.net/port.boats"},
		{"ledger://books", "dues", "table:ledger://books/dues"},
	} {
		importertest.ExpectFacts(t, []*model.Source{applyEvents(t, nil, buildEvent(0, "START", "j#1", buildDataset(c[0], c[1]), ""))}, c[2]+" feeds job:n/j")
	}
}

func buildInputField(namespace, name, column string, kinds ...string) string {
	for i, kind := range kinds {
		kinds[i] = `{"type":"` + kind + `"}`
	}
	return fmt.Sprintf(`{"namespace":%q,"name":%q,"field":%q,"transformations":[%s]}`, namespace, name, column, strings.Join(kinds, ","))
}

func TestColumnLineageAddsNoFalsePath(t *testing.T) {
	from := func(name string) string {
		return `"columnLineage":{"fields":{"x":{"inputFields":[` + buildInputField("hive", name, "x") + `]}}}`
	}
	both := buildTable("a") + "," + buildTable("b")
	g := expectFeeds(t, "a>t b>u j>t j>u", buildEvent(0, "COMPLETE", "j#1", both, buildTable("t", from("a"))+","+buildTable("u", from("b"))),
		buildEvent(1, "START", "j#2", both, buildTable("t")+","+buildTable("u")))
	edge := g.ListFeedEdgesBetween(findIndex(t, g, "table:hive://a"), findIndex(t, g, "table:hive://t"))[0]
	expectEqual(t, "edge", fmt.Sprint(edge.Via, edge.Columns, edge.HasCompleteColumns), "job:n/j[{x x}] false")
	// An input that no column refers to may still filter rows.
	expectFeeds(t, "a>t b>t a>j b>j j>t", buildEvent(0, "COMPLETE", "j#1", both, buildTable("t", from("a"))))
}

func TestColumnLineageWithSelfUnlistedAndMixedCaseInputs(t *testing.T) {
	const db = "mysql://db"
	facet := `"schema":{"fields":[{"name":"km"}]},"columnLineage":{"dataset":[` + buildInputField(db, "p.docks", "open", "INDIRECT") + `],"fields":{"km":{"inputFields":[` +
		strings.Join([]string{buildInputField(db, "p.boats", "km", "DIRECT", "INDIRECT"), buildInputField(db, "p.boats", "id", "INDIRECT"), buildInputField(db, "p.t", "km", "DIRECT")}, ",") + `]}}}`
	g := expectFeeds(t, "p.Boats>p.t p.docks>p.t p.Boats>j p.docks>j p.t>j j>p.t", buildEvent(0, "COMPLETE", "j#1", buildDataset(db, "p.Boats"), buildDataset(db, "p.t", facet)))
	for from, expected := range map[model.ID]string{"p.Boats": "[{km km}] [{id km}] true", "p.docks": "[] [{open }] true"} {
		edge := g.ListFeedEdgesBetween(findIndex(t, g, "table:mysql://db/"+from), findIndex(t, g, "table:mysql://db/p.t"))[0]
		expectEqual(t, string(from), fmt.Sprint(edge.Columns, edge.IndirectColumns, edge.HasCompleteColumns), expected)
	}
}

func TestLineageFacetCreatesEdges(t *testing.T) {
	const a, job = `{"type":"DATASET","namespace":"hive","name":"a"}`, `{"type":"JOB","namespace":"n","name":"before"}`
	entries := `"facets":{"lineage":{"entries":[{"type":"DATASET","namespace":"hive","name":"t","inputs":[` + a + `]},
		{"type":"DATASET","namespace":"hive","name":"u","inputs":[]},{"type":"JOB","inputs":[` + job + `]},
		{"type":"JOB","namespace":"n","name":"after","inputs":[{"type":"JOB"}]}]}},"name":"j"`
	declared := buildEvent(0, "COMPLETE", "j#1", buildTable("a")+","+buildTable("b"), buildTable("t")+","+buildTable("u"))
	expectFeeds(t, "a>t j>t j>u before>j j>after", strings.Replace(declared, `"name":"j"`, entries, 1))
	expectFeeds(t, "a>view", `{"eventTime":"2026-01-01T00:00:00Z","dataset":`+buildTable("view", `"lineage":{"inputs":[`+a+`]}`)+`}`)
}

func TestJobEventReplacesDeclaredLineageWithoutARun(t *testing.T) {
	buildJobEvent := func(hours int, input string) string {
		return strings.Replace(buildEvent(hours, "COMPLETE", "j", buildTable(input), buildTable("t")), `"run":{"runId":"j"},`, "", 1)
	}
	job := findNode(t, expectFeeds(t, "b>j j>t", buildJobEvent(0, "a"), buildJobEvent(1, "b")), "job:n/j")
	expectEqual(t, "status", job.LatestRunStatus(), "")
}

func TestDeletedFacetIsRemoved(t *testing.T) {
	g := expectFeeds(t, "j>t", buildEvent(0, "COMPLETE", "j#1", "", buildTable("t", `"documentation":{"description":"Old."},"schema":{"fields":[{"name":"id"}]}`)),
		buildEvent(1, "COMPLETE", "j#2", "", buildTable("t", `"documentation":{"_deleted":true,"description":"Old."}`)))
	n := findNode(t, g, "table:hive://t")
	expectEqual(t, "facts", fmt.Sprint(n.Description, len(n.Columns)), "1")
}

func TestParentWithoutEventsIsAWorkflow(t *testing.T) {
	child := strings.Replace(buildEvent(0, "START", "j#1", "", ""), `"j#1"`, `"j#1","facets":{"parent":{"job":{"namespace":"n","name":"app"}}}`, 1)
	importertest.ExpectFacts(t, []*model.Source{applyEvents(t, nil, child)}, "job:n/j part_of workflow:n/app")
}
