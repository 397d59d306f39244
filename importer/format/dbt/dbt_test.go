package dbt_test

import (
	"crypto/md5"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/dbt"
	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/model"
)

const boatsModelID, tripsModelID, docksSourceID = "model.port.boats", "model.port.trips", "source.port.raw.docks"

func withSQL(e jsonObject, code string) jsonObject {
	return withFields(e, jsonObject{"compiled_code": code})
}

func buildPortManifest(schema string) jsonObject {
	return buildManifest(buildResource(docksSourceID, "raw"), buildResource(boatsModelID, schema, docksSourceID, docksSourceID), buildResource(tripsModelID, schema, boatsModelID),
		withFields(buildResource("test.port.known", schema+"_dbt_test__audit", boatsModelID, tripsModelID), jsonObject{"attached_node": tripsModelID, "config": jsonObject{"schema": "dbt_test__audit"}}))
}

func TestNodeIDAssignment(t *testing.T) {
	g := importManifest(t,
		withFields(buildResource(docksSourceID, "raw"), jsonObject{"name": "other"}),
		withFields(buildResource("seed.port.quay", "raw"), jsonObject{"relation_name": nil, "alias": "docks"}),
		withFields(buildResource("source.port.raw.csv", "raw"), jsonObject{"relation_name": "read_csv('in/a.csv', header = true)"}),
		withFields(buildResource(boatsModelID, "prod", docksSourceID), jsonObject{"relation_name": nil, "config": jsonObject{"materialized": "ephemeral"}}),
		withFields(buildResource(tripsModelID+".v2", "prod", boatsModelID), jsonObject{"name": "trips", "relation_name": `"sea"."prod"."Trips_v2"`}),
		withFields(buildResource("exposure.port.board", "prod"), jsonObject{"type": "dashboard", "owner": jsonObject{"name": "Ann", "email": "Ann@sea.example"}}),
		buildResource("operation.port.hook", "prod"), buildResource("analysis.port.why", "prod"))
	for uniqueID, id := range map[string]model.ID{
		docksSourceID: "table:postgres://sea.raw.docks", "seed.port.quay": "table:postgres://sea.raw.docks", "source.port.raw.csv": "file:port/in/a.csv",
		boatsModelID: "model:postgres://sea.prod/port.boats", tripsModelID + ".v2": `table:postgres://sea.prod."Trips_v2"`,
		"exposure.port.board": "dashboard:postgres://sea.prod/port.board", "analysis.port.why": "analysis:postgres://sea.prod/port.why",
	} {
		expectEqual(t, uniqueID, g.findNode(uniqueID).ID, id)
	}
	expectEqual(t, "below the seed", len(g.Traverse(model.Downstream, 0, g.findIndex("seed.port.quay")).NodesWithoutRoots()), 2)
	expectEqual(t, "owner", g.joinIDs(g.FilterLinks(g.InLinks.Row(g.findIndex("exposure.port.board")), model.RelOwns)), "user:ann@sea.example")
	expectEqual(t, "hooks", g.countSkips()["a dbt hook or operation is not lineage"], 1)
}

func TestOldManifestVersionIsImported(t *testing.T) {
	m := buildManifest(withFields(buildResource(boatsModelID, "prod"), jsonObject{"raw_sql": "select {{ 1 }} as a", "compiled_sql": "select 1 as a"}),
		buildResource("model.utils.a", "prod"), buildResource("model.utils.b", "prod"),
		withFields(buildResource("test.port.to", "prod", "model.utils.a", boatsModelID), jsonObject{"file_key_name": "models.boats"}),
		withFields(buildResource("test.port.off", "prod", boatsModelID), jsonObject{"config": jsonObject{"enabled": false}}),
		withFields(buildResource("metric.port.km", "prod", boatsModelID), jsonObject{"type": "sum", "sql": "km"}))
	old := withFields(buildMetadata("manifest/v5", ""), jsonObject{"project_name": nil, "project_id": fmt.Sprintf("%x", md5.Sum([]byte("port")))})
	g := newTestStore(t).importFiles(jsonObject{"renamed.txt": withMetadata(m, old)})
	expectEqual(t, "source", g.Sources[0].Name, "port@postgres/sea.prod")
	expectEqual(t, "SQL", g.findNode(boatsModelID).Props.Text("sql")+"|"+g.findNode(boatsModelID).Props.Text("raw_sql"), "select 1 as a|select {{ 1 }} as a")
	expectEqual(t, "tests", g.findNode(boatsModelID).Tests, []model.DataTest{{ID: "test.port.to", Name: "to"}})
	expectEqual(t, "tests of the table looked up", len(g.findNode("model.utils.a").DetailsOrZero().Tests), 0)
	expectEqual(t, "metric", g.findNode("metric.port.km").Props.Text("definition"), "sum(km)")
}

func TestStubsNeverOverwrite(t *testing.T) {
	s := newTestStore(t)
	s.importFiles(jsonObject{"manifest.json": buildManifest(withFields(buildResource(boatsModelID, "prod"), jsonObject{"config": jsonObject{"materialized": "table"}}))})
	stub := withFields(buildResource(boatsModelID, "prod"), jsonObject{"original_file_path": "", "config": jsonObject{"materialized": "view"}})
	g := s.importFiles(jsonObject{"manifest.json": withMetadata(buildManifest(stub, buildResource("model.a.fares", "a", boatsModelID)), jsonObject{"project_name": "a"})})
	expectEqual(t, "materialized", g.findNode(boatsModelID).Props.Text("materialized"), "table")
	expectEqual(t, "children", g.joinIDs(g.Downstream.Row(g.findIndex(boatsModelID))), "table:postgres://sea.a.fares")
}

func TestCatalogAndMetaAreImported(t *testing.T) {
	documented := withFields(buildResource(boatsModelID, "prod"), jsonObject{"deprecation_date": "2027-06-01", "meta": jsonObject{"api_key": "x", "tier": 1},
		"columns": jsonObject{"crew": jsonObject{"description": "Who", "data_type": "string", "meta": jsonObject{"contains_pii": true}}}})
	n := newTestStore(t).importFiles(jsonObject{"manifest.json": buildManifest(documented), "catalog.json": buildCatalog(map[string]string{boatsModelID: "prod.boats ID:int CREW:text"})}).findNode(boatsModelID)
	expectEqual(t, "columns", n.Columns, []model.Column{{Name: "ID", Type: "int"}, {Name: "CREW", Type: "text", Description: "Who", Tags: []string{"pii"}}})
	expectEqual(t, "meta", n.Props.Text("tier")+n.Props.Text("api_key"), "1")
	expectEqual(t, "tags", n.Tags, []string{"deprecated"})
}

func TestArtifactsAreUpdatedIndependently(t *testing.T) {
	s := newTestStore(t)
	failed := buildRunResults("build", "2027-01-01T07:00:00Z", buildResult(boatsModelID, "error"), buildResult("test.port.known", "fail"))
	expectError(t, s.tryImport(jsonObject{"r.json": failed}), "no imported dbt project")
	files := jsonObject{"manifest.json": buildPortManifest("prod"), "run_results.json": failed}
	s.importFiles(files)
	first := s.Sources[0]
	s.importFiles(files)
	expectEqual(t, "a repeat", merge.CompareSources(first, s.Sources[0]), merge.SourceChange{OldNodeCount: first.CountDistinctNodes()})

	s.importFiles(jsonObject{"r.json": buildRunResults("run", "2027-01-01T08:00:00Z", buildResult(tripsModelID, "success"))})
	s.importFiles(jsonObject{"r.json": buildRunResults("generate", "2027-01-01T09:00:00Z", buildResult(boatsModelID, "success"))})
	s.importFiles(jsonObject{"s.json": jsonObject{"metadata": buildMetadata("sources/v3", "2027-01-01T09:00:00Z"), "results": []jsonObject{withFields(buildResult(docksSourceID, "warn"), jsonObject{"max_loaded_at": "2026-12-01T00:00:00+00:00"})}}})
	g := s.importFiles(jsonObject{"manifest.json": buildPortManifest("prod")})
	for uniqueID, flags := range map[string]model.Flags{boatsModelID: model.FlagFailed, tripsModelID: model.FlagTestsFailing, docksSourceID: model.FlagLate} {
		expectEqual(t, uniqueID, g.Flags.All()[g.findIndex(uniqueID)]&model.FlagsUnhealthy, flags)
	}
	expectEqual(t, "built at", g.findNode(tripsModelID).UpdatedAt.Hour(), 8)

	s.importFiles(jsonObject{"manifest.json": buildPortManifest("dev")})
	expectEqual(t, "sources", len(s.Sources), 2)
	expectError(t, s.tryImport(jsonObject{"r.json": failed}), "matches several sources: port@postgres/sea.dev, port@postgres/sea.prod")
	g = s.importFiles(jsonObject{"r.json": buildRunResults("run", "2027-01-01T10:00:00Z", withFields(buildResult(boatsModelID, "success"), jsonObject{"relation_name": `"sea"."dev"."boats"`}))})
	expectEqual(t, "dev", g.findNode("table:postgres://sea.dev.boats").LatestRunStatus(), model.StatusOK)
	expectEqual(t, "prod", g.findNode("table:postgres://sea.prod.boats").LatestRunStatus(), model.StatusFailed)
}

func TestSourceNameIsStableWhenModelsAreAdded(t *testing.T) {
	s, custom := newTestStore(t), withFields(buildResource(boatsModelID, "marts"), jsonObject{"config": jsonObject{"schema": "marts"}})
	s.importFiles(jsonObject{"manifest.json": buildManifest(custom)})
	s.importFiles(jsonObject{"manifest.json": buildManifest(custom, buildResource(tripsModelID, "prod"))})
	expectEqual(t, "sources", len(s.Sources), 1)
}

func TestInvalidArtifactsAreRejected(t *testing.T) {
	valid := encodeJSON(t, buildPortManifest("prod"))
	for expected, content := range map[string]any{
		"manifest.json:1: the file is empty":          "",
		"binary data":                                 "\x00\x01",
		"the file is cut off (at byte 300)":           valid[:300],
		"manifest.json:2: not valid JSON":             "{\"nodes\":\n{\"a\":{\"b\":tru}}}",
		"text after the end":                          valid + "}",
		"nested deeper than the limit":                `{"nodes":{"a":` + strings.Repeat("[", 1000),
		"manifest.json:1: dbt manifest v4 is too old": withMetadata(buildPortManifest("prod"), buildMetadata("manifest/v4", "")),
		"v13 is too new":                              withMetadata(buildPortManifest("prod"), buildMetadata("manifest/v13", "")),
	} {
		expectError(t, newTestStore(t).tryImport(jsonObject{"manifest.json": content, "catalog.json": buildCatalog(nil)}), expected)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		expectError(t, newTestStore(t).tryImport(jsonObject{"manifest.json": valid[:1+random.IntN(len(valid)-1)]}), "cut off")
	}
}

func TestImportProjectDirectory(t *testing.T) {
	files := jsonObject{"dbt_project.yml": "model-paths: [src/sql]", "src/sql/a.sql": "select 1", "dbt_packages/u/b.sql": "select 1", "web/manifest.json": `{"name":"app"}`}
	expectError(t, newTestStore(t).tryImport(files), "run `dbt compile`")
	lateMetadataManifest := withFields(buildPortManifest("prod"), jsonObject{"child_map": jsonObject{"a": []string{strings.Repeat(`\"`, 300_000)}}})
	root := writeDirectory(t, withFields(files, jsonObject{"target/manifest.json": lateMetadataManifest, "target/compiled/a.sql": "select 1"}))
	expectEqual(t, "skipped", importer.FindFiles(t.Context(), []string{root}, nil, []importer.Format{dbt.Format}).SkippedPaths, []string{filepath.Join(root, "web", "manifest.json")})
	expectEqual(t, "edges", newTestStore(t).mustImport(root).Downstream.Values.Len(), 2)
}

func TestColumnLineageIsResolvedFromSQL(t *testing.T) {
	const inner, fares = `select id as boat, ')' as mark from "sea"."raw"."docks" where open`, "model.port.fares"
	g := newTestStore(t).importFiles(jsonObject{"catalog.json": buildCatalog(map[string]string{docksSourceID: "raw.docks id:int open:bool"}), "manifest.json": buildManifest(
		buildResource(docksSourceID, "raw"), buildResource("seed.port.unread", "prod"), buildResource("model.port.parsed", "prod"),
		withFields(withSQL(buildResource(boatsModelID, "prod", docksSourceID), inner), jsonObject{"config": jsonObject{"materialized": "ephemeral"}}),
		withSQL(buildResource(tripsModelID, "prod", boatsModelID, "seed.port.unread"), "with __dbt__cte__boats as (\n"+inner+"\n) select * from __dbt__cte__boats"),
		withSQL(buildResource(fares, "prod", tripsModelID), `select t.boat, x.* from "sea"."prod"."trips" t cross join raw.tides x`),
		withFields(buildResource("model.port.py", "prod", tripsModelID), jsonObject{"language": "python", "raw_code": "def model(): pass"}))})
	for pair, expected := range map[[2]string]string{
		{docksSourceID, boatsModelID}: "[{id boat}] [{open }] true false", {boatsModelID, tripsModelID}: "[{boat boat} {mark mark}] [] true false",
		{"seed.port.unread", tripsModelID}: "[] [] false false", {tripsModelID, fares}: "[{boat boat}] [] true false",
		{"table:postgres://sea.raw.tides", fares}: "[] [] false true",
	} {
		e := g.ListFeedEdgesBetween(g.findIndex(pair[0]), g.findIndex(pair[1]))[0]
		expectEqual(t, pair[0], fmt.Sprint(e.Columns, e.IndirectColumns, e.HasCompleteColumns, e.IsUndeclared), expected)
	}
	expectEqual(t, "parents", g.Upstream.RowLen(g.findIndex(tripsModelID)), 2)
	expectEqual(t, "inferred", g.findNode(tripsModelID).Columns, []model.Column{{Name: "boat"}, {Name: "mark"}})
	for uniqueID, reason := range map[string]string{fares: "*", "model.port.py": "Python", "model.port.parsed": "dbt compile"} {
		expectEqual(t, uniqueID+" says "+reason, strings.Contains(strings.Join(g.findNode(uniqueID).UnresolvedReasons, ""), reason), true)
	}
}

// BenchmarkReadManifest reads the manifest at $RIFFLE_MANIFEST.
func BenchmarkReadManifest(b *testing.B) {
	path := os.Getenv("RIFFLE_MANIFEST")
	if path == "" {
		b.Skip("RIFFLE_MANIFEST is not set")
	}
	for b.Loop() {
		if err := importertest.ReadFiles(b, dbt.Format, new(importer.Env), path); err != nil {
			b.Fatal(err)
		}
	}
}
