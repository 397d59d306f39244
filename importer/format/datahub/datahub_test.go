package datahub_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/datahub"
	"riffle/importer/importertest"
	"riffle/model"
)

const fixturePath = "testdata/port.json"

func TestFormatConformance(t *testing.T) { importertest.RunSuite(t, datahub.Format, fixturePath) }

func findIndex(t *testing.T, g *model.Graph, id model.ID) model.NodeIndex {
	t.Helper()
	n, found := g.Find(id)
	if !found {
		t.Fatalf("no %s", id)
	}
	return n
}

func expectPrinted(t *testing.T, expected string, got ...any) {
	t.Helper()
	if text := strings.TrimSpace(fmt.Sprintln(got...)); text != expected {
		t.Errorf("got %s, expected %s", text, expected)
	}
}

func TestExportWithEveryRecordType(t *testing.T) {
	const boats, trips, ann = "table:postgres+prod://sea.port.boats", "table:postgres+prod://sea.port.trips", "user:ann@port.example"
	const pings, job, dashboard = "topic:kafka+prod://pings", "job:airflow+prod://port.load", "dashboard:looker://1"
	g := importertest.ImportGraph(t, datahub.Format, fixturePath)
	importertest.ExpectFacts(t, g.Sources,
		pings+" feeds "+job, job+" feeds "+boats, pings+" feeds "+boats, boats+" feeds "+trips, trips+" feeds chart:looker://7", "chart:looker://7 feeds "+dashboard,
		job+" part_of workflow:airflow+prod://port", trips+" part_of schema:postgres+prod://sea.port", ann+" owns "+trips, ann+" member_of group:deck crew",
		ann+" consumed "+trips+" 2026-12-01 3", "user:(anonymous) consumed "+trips+" 2026-12-01 2", "user:(anonymous) consumed "+trips+"#boat 2026-12-01 4",
		"user:(anonymous) consumed "+dashboard+" undated 250", "user:(anonymous) consumed "+dashboard+" 2026-12-01 7")
	n := g.Node(findIndex(t, g, trips))
	expectPrinted(t, "One row per trip. [core] 12 900 select * from boats", n.Description, n.Tags, n.Props.Text("rows"), n.Props.Text("bytes"), n.Props.Text("sql"))
	expectPrinted(t, "[{crew.size int  []} {boat text  [pii]}]", n.Columns)
	expectPrinted(t, fmt.Sprint([]string{"model.port.trips", buildDatasetURN("dbt", "sea.port.trips"), buildDatasetURN("postgres", "sea.port.trips")}), slices.Sorted(slices.Values(n.Aliases)))
	expectPrinted(t, "not_null boat failed 2", n.Tests[0].Name, n.Tests[0].Column, n.Tests[0].Status, n.Tests[0].FailureCount)
	run := g.Node(findIndex(t, g, job)).Runs[0]
	expectPrinted(t, "failed 1m0s", run.Status, run.EndedAt.Sub(run.StartedAt))
	edge := g.ListFeedEdgesBetween(findIndex(t, g, pings), findIndex(t, g, boats))[0]
	expectPrinted(t, job+" [{mmsi id}]", edge.Via, edge.Columns)
	expectPrinted(t, "[{id boat}]", g.ListFeedEdgesBetween(findIndex(t, g, boats), findIndex(t, g, trips))[0].Columns)
	expectPrinted(t, "Ann Lee true", g.Node(findIndex(t, g, "user:ann")).Name, g.Flags.At(findIndex(t, g, ann)).HasAny(model.FlagDeactivated))
	expectPrinted(t, "[{testdata/port.json:24 deleted in DataHub urn:li:chart:(looker,8)}]", slices.Collect(g.Sources[0].DecodeSkips()))
}

func buildDatasetURN(platform, name string) string {
	return "urn:li:dataset:(urn:li:dataPlatform:" + platform + "," + name + ",PROD)"
}

func buildProposal(action, urn, aspect, body string) string {
	return fmt.Sprintf(`{"entityUrn":%q,"changeType":%q,"aspectName":%q,"aspect":{"json":%s}}`, urn, action, aspect, body)
}

func buildUpstreamProposal(entityURN, from string) string {
	return buildProposal("UPSERT", entityURN, "upstreamLineage", `{"upstreams":[{"dataset":"`+from+`"}]}`)
}

func importRecords(t *testing.T, records ...string) *model.Graph {
	t.Helper()
	return importertest.ImportGraph(t, datahub.Format, importertest.WriteFile(t, "export.json", "["+strings.Join(records, ",\n")+"]"))
}

func TestPatchesAreApplied(t *testing.T) {
	target, a, b, path := buildDatasetURN("hive", "t"), buildDatasetURN("hive", "a"), buildDatasetURN("hive", "b"), buildDatasetURN("s3", "quay/in")
	column := func(op, from string) string {
		return fmt.Sprintf(`{"op":%q,"path":"/fineGrainedLineages/COPY: x ~1 2/urn:li:schemaField:(%s,x)/NONE/urn:li:schemaField:(%s,%s)","value":{}}`, op, target, b, from)
	}
	g := importRecords(t, buildUpstreamProposal(target, a),
		buildProposal("PATCH", target, "upstreamLineage", `{"patch":[{"op":"remove","path":"/upstreams/`+a+`"},
			{"op":"add","path":"/upstreams/`+strings.ReplaceAll(path, "/", "~1")+`","value":{}},{"op":"add","path":"/upstreams/`+buildDatasetURN("s3", "quay/old")+`","value":{}}]}`),
		buildProposal("PATCH", target, "upstreamLineage", "["+column("add", "km%28s%29")+","+column("add", "gone")+","+column("remove", "gone")+`,{"op":"move","path":"/a"}]`),
		buildProposal("PATCH", target, "ownership", `[{"op":"add","path":"/owners/urn:li:corpuser:bo/A","value":{"owner":"urn:li:corpuser:bo","type":"A"}},
			{"op":"remove","path":"/owners/urn:li:corpuser:bo/B"}]`),
		buildProposal("PATCH", target, "datasetProperties", `[{"op":"add","path":"/description","value":"Patched."}]`))
	const id = "table:hive+prod://t"
	importertest.ExpectFacts(t, g.Sources, "file:s3://quay/in feeds "+id, "file:s3://quay/old feeds "+id, "table:hive+prod://b feeds "+id, "user:bo owns "+id)
	expectPrinted(t, "[{km(s) x}] Patched. 1", g.ListFeedEdgesBetween(findIndex(t, g, "table:hive+prod://b"), findIndex(t, g, id))[0].Columns, g.Node(findIndex(t, g, id)).Description, g.Sources[0].SkipCount())
}

func TestURNsMapToNodeIDsAndNames(t *testing.T) {
	for urn, expected := range map[string]string{
		buildDatasetURN("snowflake", "sea.port.boats"):          "table:snowflake+prod://sea.port.boats",
		buildDatasetURN("snowflake", "SEA.PORT.BOATS"):          "table:snowflake+prod://sea.port.boats",
		buildDatasetURN("postgres", "sea.port.Old %28a%2Cb%29"): `table:postgres+prod://sea.port."Old (a,b)"`,
		buildDatasetURN("postgres", "..boats"):                  "table:postgres+prod://boats",
		buildDatasetURN("mysql", "north.port.boats"):            "table:mysql+prod://north/port.boats",
		buildDatasetURN("bigquery", "p.d.boats"):                "table:bigquery+prod://p.d.Boats",
		buildDatasetURN("superset", "sea.port.boats"):           "dataset:superset+prod://sea.port.boats",
	} {
		g := importRecords(t, buildUpstreamProposal(buildDatasetURN("hive", "t"), urn), buildProposal("UPSERT", buildDatasetURN("bigquery", "p.d.boats"), "datasetProperties", `{"qualifiedName":"p.d.Boats"}`),
			buildProposal("UPSERT", buildDatasetURN("mysql", "north.port.docks"), "dataPlatformInstance", `{"instance":"urn:li:dataPlatformInstance:(urn:li:dataPlatform:mysql,north)"}`))
		importertest.ExpectFacts(t, g.Sources, expected+" feeds table:hive+prod://t")
	}
}

func TestEnvironmentsStaySeparate(t *testing.T) {
	prod := buildDatasetURN("hive", "port.boats")
	g := importRecords(t, buildUpstreamProposal(prod, buildDatasetURN("hive", "a")), buildUpstreamProposal(buildDatasetURN("hive", "b"), strings.Replace(prod, "PROD", "DEV", 1)))
	expectPrinted(t, "4 0", g.Len(), g.Downstream.RowLen(findIndex(t, g, "table:hive+prod://port.boats")))
}

func TestSiblingsMergeAndOtherDBTEdgesStay(t *testing.T) {
	siblings := func(a, b string) string {
		return buildProposal("UPSERT", a, "siblings", `{"siblings":["`+b+`"],"primary":true}`)
	}
	fares, built := buildDatasetURN("dbt", "port.fares"), buildDatasetURN("trino", "lake.port.fares_v2")
	g := importRecords(t, siblings(built, fares), siblings(buildDatasetURN("hive", "port.fares_v2"), built), buildUpstreamProposal(built, fares), buildUpstreamProposal(fares, buildDatasetURN("trino", "lake.port.docks")))
	expectPrinted(t, "2 1", g.Len(), g.Downstream.Values.Len())
	expectPrinted(t, "lake.port.fares_v2", g.Node(findIndex(t, g, "table:hive+prod://port.fares_v2")).Name)
}

func TestDeletionRecordsAreApplied(t *testing.T) {
	a, b, c := buildDatasetURN("hive", "a"), buildDatasetURN("hive", "b"), buildDatasetURN("hive", "c")
	g := importRecords(t, buildUpstreamProposal(b, a), buildUpstreamProposal(c, b), buildProposal("UPSERT", b, "status", `{"removed":true}`), buildProposal("UPSERT", b, "status", `{"removed":false}`),
		buildProposal("DELETE", c, "upstreamLineage", "null"), buildUpstreamProposal(buildDatasetURN("hive", "d"), a), buildProposal("DELETE", buildDatasetURN("hive", "d"), "datasetKey", "null"))
	importertest.ExpectFacts(t, g.Sources, "table:hive+prod://a feeds table:hive+prod://b")
}

func TestHourlyUsageIsSummedByDay(t *testing.T) {
	usage := func(hour int, unit string) string {
		return buildProposal("UPSERT", buildDatasetURN("hive", "a"), "datasetUsageStatistics",
			fmt.Sprintf(`{"timestampMillis":%d,"eventGranularity":{"unit":%q},"totalSqlQueries":2}`, 1796083200000+hour*3600000, unit))
	}
	importertest.ExpectFacts(t, importRecords(t, usage(0, "HOUR"), usage(1, "HOUR"), usage(24, "HOUR"), usage(24, "DAY"), usage(48, "WEEK")).Sources,
		"user:(anonymous) consumed table:hive+prod://a 2026-12-01 4", "user:(anonymous) consumed table:hive+prod://a 2026-12-02 2")
}

func TestAlternativeNumberEncodings(t *testing.T) {
	usage := `{"timestampMillis":1796083200,"totalSqlQueries":5.0,"userCounts":[{"user":"urn:li:corpuser:bo","count":"2"}]}`
	importertest.ExpectFacts(t, importRecords(t, buildProposal("UPSERT", buildDatasetURN("hive", "a"), "datasetUsageStatistics", usage)).Sources,
		"user:(anonymous) consumed table:hive+prod://a 2026-12-01 3", "user:bo consumed table:hive+prod://a 2026-12-01 2")
}

func BenchmarkReadExport(b *testing.B) {
	content, err := os.ReadFile(fixturePath)
	if err != nil {
		b.Fatal(err)
	}
	for _, copies := range []int{1000, 10000} {
		var text strings.Builder
		for i := range copies {
			text.WriteString(strings.ReplaceAll(string(content), "sea.", fmt.Sprint("sea", i, ".")))
		}
		path := importertest.WriteFile(b, "export.json", text.String())
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			for b.SetBytes(int64(text.Len())); b.Loop(); {
				if err := importertest.ReadFiles(b, datahub.Format, new(importer.Env), path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
