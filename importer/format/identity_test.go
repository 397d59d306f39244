package format_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/importertest"
	"riffle/importer/merge"
	"riffle/internal/ingest"
	"riffle/model"
)

// buildReadEvent returns an event in which an Airflow task reads a dataset.
func buildReadEvent(jobNamespace, namespace, name string) string {
	return fmt.Sprintf(`{"eventType":"COMPLETE","eventTime":"2027-01-01T04:00:00Z","job":{"namespace":%q,"name":"nightly.load"},`+
		`"run":{"runId":%q,"facets":{"airflow":{"dag":{"dag_id":"nightly"},"task":{"owner":"team:Payments"}}}},"inputs":[{"namespace":%q,"name":%q}]}`+"\n",
		jobNamespace, namespace+name, namespace, name)
}

// buildDataHubExport returns an export in which the same task reads a dataset.
func buildDataHubExport(platform, name string) string {
	return `[{"entityType":"dataJob","entityUrn":"urn:li:dataJob:(urn:li:dataFlow:(airflow,nightly,prod),load)","changeType":"UPSERT",` +
		`"aspectName":"dataJobInputOutput","aspect":{"json":{"inputDatasets":["urn:li:dataset:(urn:li:dataPlatform:` + platform + `,` + name + `,PROD)"]}}}]`
}

// importContents reads files of any formats, in order.
func importContents(t *testing.T, contents ...string) *model.Graph {
	t.Helper()
	env := &importer.Env{Now: importertest.Now}
	for _, content := range contents {
		plan := importer.FindFiles(t.Context(), []string{importertest.WriteFile(t, "file", content)}, nil, format.ListFormats(format.Settings{}))
		if len(plan.Batches) != 1 {
			t.Fatal(plan.Failures)
		}
		sources, err := plan.Batches[0].Format.Read(t.Context(), plan.Batches[0].Files, env)
		if err != nil {
			t.Fatal(err)
		}
		env.Sources = append(env.Sources, sources...)
	}
	return importertest.MergeSources(t, env.Sources...)
}

func TestSameEntityFromDifferentToolsIsOneNode(t *testing.T) {
	const people = "name,email,login,team\nAnn,ann.lee@example.org,alee,PAYMENTS\n"
	topic := buildReadEvent("default", "kafka://broker:9092", "boat.events")
	for _, test := range []struct {
		name                  string
		files                 []string
		kind                  model.Kind
		nodes, ambiguousCount int
	}{
		{"a topic", []string{topic, buildDataHubExport("kafka", "boat.events"), "from,to\ntopic:boat.events,a.b\n"}, model.KindTopic, 1, 0},
		{"a topic with another's tail", []string{topic, buildDataHubExport("kafka", "events")}, model.KindTopic, 2, 0},
		{"a topic on another platform", []string{topic, buildDataHubExport("pulsar", "boat.events")}, model.KindTopic, 2, 0},
		{"a topic on two clusters", []string{topic + buildReadEvent("default", "kafka://other:9092", "boat.events"), buildDataHubExport("kafka", "boat.events")}, model.KindTopic, 3, 2},
		{"a table called as a topic is", []string{topic, "from,to\nboat.events,a.b\n"}, model.KindTable, 2, 0},
		{"a task", []string{topic, buildDataHubExport("kafka", "x")}, model.KindJob, 1, 0},
		{"a DAG", []string{topic, buildDataHubExport("kafka", "x")}, model.KindWorkflow, 1, 0},
		{"a task in another environment", []string{buildReadEvent("airflow-dev", "kafka://b", "x"), buildDataHubExport("kafka", "x")}, model.KindJob, 2, 0},
		{"a task in two namespaces", []string{buildReadEvent("east", "kafka://b", "x") + buildReadEvent("west", "kafka://b", "y"), buildDataHubExport("kafka", "x")}, model.KindJob, 3, 4},
		{"a path in HDFS", []string{buildReadEvent("default", "hdfs://nn:8020", "/data/raw"), buildDataHubExport("hdfs", "data/raw/")}, model.KindFile, 1, 0},
		{"a path in S3", []string{buildReadEvent("default", "s3://quay", "trips"), buildDataHubExport("s3", "quay/trips"), "from,to\ns3a://quay/trips/,a.b\n"}, model.KindFile, 1, 0},
		{"keys in Redis", []string{buildReadEvent("default", "redis://cache", "sessions"), buildDataHubExport("redis", "sessions")}, importer.KindDataset, 1, 0},
		{"a team", []string{topic, people, "from,to,rel\nalee,Payments,member_of\n"}, model.KindGroup, 1, 0},
		{"a team with other separators", []string{"from,to,rel\nteam:Data Platform,a.b,owns\n", "from,to,rel\nteam:data_platform,a.b,owns\n"}, model.KindGroup, 2, 1},
		{"an owner", []string{people, "from,to,rel\nalee,a.b,owns\na.c,ALEE,owned by\nAnn.Lee@example.org,a.d,created\n"}, model.KindUser, 1, 0},
		{"an owner in events", []string{people, strings.Replace(topic, "team:Payments", "urn:li:corpuser:alee, Ann <ann.lee@example.org>, urn:li:corpGroup:payments", 1)}, model.KindUser, 1, 0},
		{"shards in BigQuery", []string{buildReadEvent("a", "bigquery", "p.d.pings_20270101") + buildReadEvent("a", "bigquery", "p.d.pings_20270102"),
			"from,to\nbigquery://p.d.pings_*,a.b\n"}, model.KindTable, 2, 0},
		{"an owner is no table", []string{"from,to,rel\nalee,a.b,owns\nann@example.org,a.b,created\n"}, model.KindTable, 1, 0},
		{"a pair that each know more", []string{buildReadEvent("default", "postgres://db", "s.p.t"), buildDataHubExport("postgres", "s.p.t"),
			"from,to\npostgres+dev://s.p.t,a.b\n"}, model.KindTable, 4, 2},
	} {
		for range 2 {
			if g := importContents(t, test.files...); g.FindKindRange(test.kind).Len() != test.nodes || g.AmbiguousMatches.Len() != test.ambiguousCount {
				t.Errorf("%s: %d nodes and %d ambiguous matches, expected %d and %d", test.name, g.FindKindRange(test.kind).Len(), g.AmbiguousMatches.Len(), test.nodes, test.ambiguousCount)
			}
			slices.Reverse(test.files)
		}
	}
}

func TestFormatsSharingASourceNameStaySeparate(t *testing.T) {
	store, directory := newStore(t), t.TempDir()
	for _, step := range []struct{ file, content, expected string }{
		{"events.jsonl", buildReadEvent("default", "postgres://db", "sea.port.boats"), "all"},
		{"views.csv", "user,table,date,count\nann,port.boats,2027-01-01,3\n", "all, all:views"},
		{"edges.csv", "from,to\nsea.port.boats,sea.port.fares\n", "all, all:edge list, all:views"},
	} {
		if err := os.WriteFile(filepath.Join(directory, step.file), []byte(step.content), 0o644); err != nil {
			t.Fatal(err)
		}
		report, err := store.Import(t.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{directory}, Source: "all"}}})
		if err != nil {
			t.Fatal(err)
		}
		expectFailure(t, report, "")
		var names []string
		for _, source := range report.Sources {
			names = append(names, source.Name)
		}
		if got := strings.Join(names, ", "); got != step.expected || report.SkippedCount != 0 {
			t.Errorf("with %s: %s with %d skipped, expected %s", step.file, got, report.SkippedCount, step.expected)
		}
	}
}

func TestViewsOfReplicasAreNotReportedAsAmbiguous(t *testing.T) {
	store := newStore(t)
	store.Settings.Identity.Replicas = []merge.ReplicaGroup{{Original: model.Location{Host: "gold"}, Copies: []model.Location{{Host: "silver"}}}}
	report := importPaths(t, store, importertest.WriteFile(t, "events.jsonl", buildReadEvent("a", "hive://gold", "port.trips")+buildReadEvent("a", "hive://silver", "port.trips")),
		importertest.WriteFile(t, "views.csv", "user,table,date,count\nann,port.trips,2027-01-01,3\n"))
	expectFailure(t, report, "")
	if report.SkippedCount != 0 {
		t.Errorf("%d skipped", report.SkippedCount)
	}
}

func TestUnrecognizedFilesGetAHint(t *testing.T) {
	for _, test := range []struct{ name, content, expected string }{
		{"place_0_0.csv", "Place.id|Place.id\n0|1454\n", ":START_ID,:END_ID"},
		{"shop.db", "SQLite format 3\x00", "riffle scan"},
		{"part-0.parquet", "PAR1\x00", "riffle scan"},
	} {
		path := importertest.WriteFile(t, test.name, test.content)
		expectFailure(t, importPaths(t, newStore(t), path), test.expected)
		expectFailure(t, importPaths(t, newStore(t), filepath.Dir(path)), test.expected)
	}
}
