package dbt_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"testing"

	"riffle/importer"
	"riffle/importer/format/dbt"
	"riffle/model"
)

func TestSemanticLayerIsImported(t *testing.T) {
	const sailing, km, mean = "semantic_model.port.sailing", "metric.port.km", "metric.port.mean"
	g := importManifest(t, buildResource(tripsModelID, "prod"),
		withFields(buildResource(sailing, "", tripsModelID), jsonObject{"measures": []jsonObject{{"name": "km", "agg": "sum", "expr": "m / 1000"}}}),
		withFields(buildResource(km, "", sailing), jsonObject{"type": "simple", "type_params": jsonObject{"measure": jsonObject{"name": "km"}},
			"filter": jsonObject{"where_filters": []jsonObject{{"where_sql_template": "m > 0"}}}}),
		withFields(buildResource(mean, "", km), jsonObject{"type": "ratio", "type_params": jsonObject{"numerator": jsonObject{"name": "km"}, "denominator": jsonObject{"name": "trips"}}}),
		withFields(buildResource("saved_query.port.daily", "", mean), jsonObject{"query_params": jsonObject{"metrics": []string{"mean"}, "group_by": []string{"day"}}}))
	for uniqueID, expected := range map[string]string{km: "sum(m / 1000) where m > 0", mean: "km / trips", "saved_query.port.daily": "mean by day"} {
		expectEqual(t, uniqueID, g.findNode(uniqueID).Props.Text("definition"), expected)
	}
	expectEqual(t, "below the model", len(g.Traverse(model.Downstream, 0, g.findIndex(tripsModelID)).NodesWithoutRoots()), 4)
}

func TestOwnersAndLayerAreImported(t *testing.T) {
	g := importManifest(t,
		withFields(buildResource("group.port.crew", ""), jsonObject{"owner": jsonObject{"email": []string{"ann@sea.example"}}}),
		withFields(buildResource(boatsModelID, "prod"), jsonObject{"group": "crew", "original_file_path": `models\staging\boats.sql`, "meta": jsonObject{"owner": []string{"@bo", "Data Team"}}}))
	expectEqual(t, "owners", g.joinIDs(g.FilterLinks(g.InLinks.Row(g.findIndex(boatsModelID)), model.RelOwns)), "group:crew group:data team user:ann@sea.example user:bo")
	expectEqual(t, "layer", g.findNode(boatsModelID).Props.Text(model.PropLayer), "staging")
}

func TestDataTestsAttachToTestedNodes(t *testing.T) {
	g := importManifest(t, buildResource(docksSourceID, "raw"), buildResource(boatsModelID, "prod"), buildResource("unit_test.port.unit", "prod", boatsModelID), buildResource("test.port.singular", "prod", boatsModelID, docksSourceID),
		withFields(buildResource("test.port.to", "prod", boatsModelID, docksSourceID), jsonObject{"test_metadata": jsonObject{"kwargs": jsonObject{"model": "{{ get_where_subquery(source('raw', 'docks')) }}"}}}))
	singular := model.DataTest{ID: "test.port.singular", Name: "singular"}
	expectEqual(t, "of the model", g.findNode(boatsModelID).Tests, []model.DataTest{singular, {ID: "unit_test.port.unit", Name: "unit"}})
	expectEqual(t, "of the source", g.findNode(docksSourceID).Tests, []model.DataTest{singular, {ID: "test.port.to", Name: "to"}})
	expectEqual(t, "edges", g.Downstream.Values.Len(), 0)
}

func TestClickHouseHasTwoParts(t *testing.T) {
	m := buildManifest(withFields(buildResource(boatsModelID, "prod"), jsonObject{"database": "", "relation_name": "`prod`.`boats`"}),
		withFields(buildResource("seed.port.tides", "prod"), jsonObject{"database": "prod", "relation_name": nil}))
	g := newTestStore(t).importFiles(jsonObject{"manifest.json": withMetadata(m, jsonObject{"adapter_type": "clickhouse"})})
	expectEqual(t, "the seed", g.findNode("seed.port.tides").ID, "table:clickhouse://prod.tides")
}

func TestCompressedStandardInput(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write([]byte(encodeJSON(t, buildPortManifest("prod")))); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	plan := importer.FindFiles(t.Context(), []string{importer.StdinPath}, &compressed, []importer.Format{dbt.Format})
	sources, err := dbt.Format.Read(t.Context(), plan.Batches[0].Files, new(importer.Env))
	if err != nil {
		t.Fatal(err)
	}
	expectEqual(t, "source", sources[0].Name, "port@postgres/sea.prod")
}
