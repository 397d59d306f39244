package openlineage_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"riffle/importer"
	"riffle/importer/format/openlineage"
	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/model"
	"riffle/model/flatdata"
)

const fixturePath = "testdata/port.jsonl"

func mustRead(t testing.TB, paths ...string) *model.Source {
	t.Helper()
	env := new(importer.Env)
	if err := importertest.ReadFiles(t, openlineage.Format, env, paths...); err != nil {
		t.Fatal(err)
	}
	return env.Sources[0]
}

// buildLayouts returns the fixture's events in other file layouts, by file name.
func buildLayouts(t *testing.T) map[string]string {
	content, err := os.ReadFile(fixturePath)
	if err != nil {
		t.Fatal(err)
	}
	events := strings.Split(strings.TrimSpace(string(content)), "\n")
	unrelatedLogLines := strings.Repeat("26/12/01 04:00:00 INFO Executor: fetched {a} and {\"b\": 1\n", 2000)
	return map[string]string{
		"array.json": "[\n" + strings.ReplaceAll(strings.Join(events, ",\n"), `,"job"`, ",\n  \"job\"") + "\n]",
		"page.json":  `{"events":[` + strings.Join(events, ",") + `],"totalCount":5}`,
		"driver.log": unrelatedLogLines + "INFO ConsoleTransport: " + strings.ReplaceAll(strings.Join(events, "\nINFO ConsoleTransport: "), `,"job"`, ",\n\"job\"") + "\nINFO done",
		"task.log":   "[2026-12-01] {console.py:32} INFO - " + strings.ReplaceAll(strings.Join(events, "\n[2026-12-01] {console.py:32} INFO - "), `"eventType"`, `"producer":"p","eventType"`),
	}
}

func TestFormatConformance(t *testing.T) {
	all := buildLayouts(t)
	importertest.RunSuite(t, openlineage.Format, fixturePath, importertest.WriteFile(t, "array.json", all["array.json"]), importertest.WriteFile(t, "task.log", all["task.log"]))
}

func TestEveryLayoutGivesTheSameState(t *testing.T) {
	expected := mustRead(t, fixturePath).State.All()
	for name, content := range buildLayouts(t) {
		expectEqual(t, name, bytes.Equal(mustRead(t, importertest.WriteFile(t, name, content)).State.All(), expected), true)
	}
	_, compressed, _ := bytes.Cut(expected, []byte("\n"))
	if text, err := zstd.DecodeTo(nil, compressed); err != nil || bytes.Contains(text, []byte(importertest.SecretValue)) {
		t.Errorf("the state is unreadable or holds the secret: %v", err)
	}
}

func TestAirflowEventsAndFacetsAreImported(t *testing.T) {
	source := mustRead(t, fixturePath)
	const trips, boats = "table:postgres://db:5432/sea.port.trips", "table:postgres://db:5432/sea.port.boats"
	importertest.ExpectFacts(t, []*model.Source{source},
		"topic:kafka://broker:9092/pings feeds job:air/port.load", boats+" feeds job:air/port.load", "job:air/port.load feeds "+trips,
		trips+" feeds job:air/port.bill", "job:air/port.bill feeds dataset:redis://cache:6379/fares:today",
		"job:air/port.load part_of workflow:air/port", "job:air/port.bill part_of workflow:air/port", "job:air/port.mail part_of workflow:air/port",
		"job:air/port.load precedes job:air/port.bill", "job:air/port.bill precedes job:air/port.mail",
		"user:ann@port.example owns workflow:air/port", "group:harbour-team owns workflow:air/port", "group:pilots owns job:air/port.load")
	g := importertest.MergeSources(t, source)
	dag, load, bill, mail := findNode(t, g, openlineage.NewWorkflowID("air", "port")), findNode(t, g, "job:air/port.load"), findNode(t, g, "job:air/port.bill"), findNode(t, g, "job:air/port.mail")
	expectEqual(t, "DAG", fmt.Sprint(dag.Props.Text("schedule"), dag.Tags), "0 4 * * *[nightly core]")
	expectEqual(t, "states", [4]model.Status{dag.LatestRunStatus(), load.LatestRunStatus(), bill.LatestRunStatus(), mail.LatestRunStatus()}, [4]model.Status{"failed", "ok", "failed", "skipped"})
	expectEqual(t, "SQL", load.Props.Text(model.PropSQL), "insert into trips select * from boats")
	expectEqual(t, "run", fmt.Sprint(load.Runs[0].EndedAt.Sub(load.Runs[0].StartedAt), load.Runs[0].RowCount), "1m0s 12")
	expectEqual(t, "error", bill.Runs[0].Message, "cannot reach postgres://db/sea")
	n := findNode(t, g, trips)
	expectEqual(t, "columns", fmt.Sprint(n.Columns), "[{id int  []} {crew struct  [pii]} {crew.size int  []}]")
	expectEqual(t, "size", n.Props.Text(model.PropRows)+" "+n.Props.Text(model.PropBytes), "12 900")
	expectEqual(t, "updated", n.UpdatedAt, load.Runs[0].EndedAt)
	expectEqual(t, "tests", [3]model.Status{n.Tests[0].Status, n.Tests[1].Status, findNode(t, g, boats).Tests[0].Status}, [3]model.Status{"failed", "warn", "ok"})
}

func TestFilesAccumulateInOneSourceExceptMalformedOnes(t *testing.T) {
	env := new(importer.Env)
	if err := importertest.ReadFiles(t, openlineage.Format, env, importertest.WriteFile(t, "monday.json", buildEvent(0, "START", "j#1", buildTable("a"), ""))); err != nil {
		t.Fatal(err)
	}
	malformed := importertest.WriteFile(t, "stray.json", buildEvent(1, "START", "k#1", buildTable("b"), "")+"\n}")
	err := importertest.ReadFiles(t, openlineage.Format, env, malformed, importertest.WriteFile(t, "tuesday.json", buildEvent(1, "COMPLETE", "j#1", "", buildTable("t"))+"\n{}"))
	expectEqual(t, "error", fmt.Sprint(err), malformed+":2: stray '}' after the end of the JSON")
	importertest.ExpectFacts(t, env.Sources, "table:hive://a feeds job:n/j", "job:n/j feeds table:hive://t")
	expectEqual(t, "sources", len(env.Sources), 1)
	expectEqual(t, "skipped", filepath.Base(slices.Collect(env.Sources[0].DecodeSkips())[0].Location), "tuesday.json:2")
}

func TestInvalidEventIsRejectedWithoutAffectingOthers(t *testing.T) {
	valid := buildEvent(0, "START", "j#1", buildTable("a"), "")
	for _, c := range [][3]string{
		{"", "", "<nil>"},
		{"2026-01-01T00:00:00Z", "soon", `"eventTime": `},
		{"2026", "2099", "more than a year ahead"},
		{"START", "BEGIN", `"eventType" is "BEGIN"`},
		{`"j#1"`, `""`, `no "runId"`},
		{`"name":"a"`, `"name":7`, `inputs[0] needs`},
		{`"job"`, `"task"`, "neither"},
		{`[]}`, `[]`, "cut off"},
	} {
		text := strings.Replace(valid, c[0], c[1], 1)
		_, rejections := openlineage.DigestEvents([][]byte{[]byte(text), []byte(valid)}, importertest.Now)
		if err := rejections[0]; rejections[1] != nil || !strings.Contains(fmt.Sprint(err), c[2]) {
			t.Errorf("%s: got %v, expected %s", text, err, c[2])
		}
		source := applyEvents(t, nil, text, valid)
		importertest.ExpectFacts(t, []*model.Source{source}, "table:hive://a feeds job:n/j")
	}
}

func exportRecords(t *testing.T, source *model.Source) string {
	stateless := *source
	stateless.State = flatdata.Array[byte]{}
	var out strings.Builder
	if err := snapshot.Write(t.Context(), &out, snapshot.DropValues, []*model.Source{&stateless}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOrderOverlapAndPruningDoNotChangeRecords(t *testing.T) {
	for randomSeed := range uint64(30) {
		random := rand.New(rand.NewPCG(randomSeed, 0))
		name := func() string { return fmt.Sprint("t", random.IntN(8)) }
		var events []string
		for i := range 120 {
			run, eventTime := fmt.Sprint("j", random.IntN(2), "#", i), random.IntN(300*hoursPerDay)
			facet := [...]string{dropFacet, buildRenameFacet(name()), `"documentation":{"description":"` + run + `"}`, `"x":{}`}[min(3, random.IntN(8))]
			datasetLists := [2][2]string{{buildTable(name()), buildTable(name(), facet)}}
			if random.IntN(2) == 0 {
				datasetLists[0], datasetLists[1] = datasetLists[1], datasetLists[0]
			}
			events = append(events, buildEvent(eventTime, "START", run, datasetLists[0][0], datasetLists[0][1]),
				buildEvent(eventTime+random.IntN(50), [...]string{"COMPLETE", "COMPLETE", "FAIL", "RUNNING"}[random.IntN(4)], run, datasetLists[1][0], datasetLists[1][1]))
		}
		expected := exportRecords(t, applyEvents(t, nil, events...))
		events = append(events, events[:80]...)
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		var source *model.Source
		for batch := range slices.Chunk(events, 5+random.IntN(40)) {
			source = applyEvents(t, source, batch...)
		}
		if got := exportRecords(t, source); got != expected {
			t.Fatalf("seed %d:\n%s\nexpected\n%s", randomSeed, got, expected)
		}
	}
}

func TestStateStopsGrowing(t *testing.T) {
	var source *model.Source
	var sizes []int
	for month := range 12 {
		var events []string
		for hour := month * 30 * hoursPerDay; hour < (month+1)*30*hoursPerDay; hour += 3 {
			run := fmt.Sprint("j#", 10000+hour)
			events = append(events, buildEvent(hour, "START", run, buildTable("a"), buildTable("t")), buildEvent(hour+1, "COMPLETE", run, "", ""))
		}
		source = applyEvents(t, source, events...)
		sizes = append(sizes, source.State.Len())
	}
	if sizes[11] > sizes[1]*11/10 {
		t.Errorf("the state grows: %v", sizes)
	}
	expectEqual(t, "history", len(findNode(t, importertest.MergeSources(t, source), "job:n/j").Runs), 10)
}

func TestJSONSchemaIsNotRecognized(t *testing.T) {
	schema := importertest.WriteFile(t, "OpenLineage.json", `{"$defs":{"BaseEvent":{"properties":{"eventTime":{"type":"string"},"job":{},"runId":{"type":"string"}},"required":["eventTime"]}}}`)
	expectEqual(t, "batches", len(importer.FindFiles(t.Context(), []string{schema}, nil, []importer.Format{openlineage.Format}).Batches), 0)
}

func BenchmarkReadEvents(b *testing.B) {
	content, err := os.ReadFile(fixturePath)
	if err != nil {
		b.Fatal(err)
	}
	for _, copies := range []int{1000, 10000} {
		var text strings.Builder
		for i := range copies {
			text.WriteString(strings.ReplaceAll(string(content), `"runId":"`, fmt.Sprintf(`"runId":"%d`, i)))
		}
		path := importertest.WriteFile(b, "events.jsonl", text.String())
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			for b.SetBytes(int64(text.Len())); b.Loop(); {
				mustRead(b, path)
			}
		})
	}
}
