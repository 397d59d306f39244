package snapshot_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/snapshot"
	"riffle/importer/importertest"
	"riffle/model"
)

const headerLine = `{"type":"snapshot","version":1,"source":"port"}` + "\n"

func readWithSourceName(ctx context.Context, name, text string) ([]*model.Source, error) {
	plan := importer.FindFiles(ctx, []string{importer.StdinPath}, strings.NewReader(text), []importer.Format{snapshot.Format})
	if len(plan.Batches) == 0 {
		return nil, errors.Join(plan.Failures...)
	}
	return snapshot.Format.Read(ctx, plan.Batches[0].Files, &importer.Env{Source: name})
}

// testContext is the part of testing.T that rapid.T also has.
type testContext interface {
	Context() context.Context
	Fatalf(format string, args ...any)
}

func mustRead(t testContext, text string) []*model.Source {
	sources, err := readWithSourceName(t.Context(), "", text)
	if err != nil {
		t.Fatalf("%v, in\n%s", err, text)
	}
	return sources
}

func mustWrite(t testContext, sources []*model.Source) string {
	var out strings.Builder
	if err := snapshot.Write(t.Context(), &out, snapshot.DropValues, sources); err != nil {
		t.Fatalf("%v", err)
	}
	return out.String()
}

const exampleSnapshot = `{"type":"snapshot","version":1,"source":"warehouse","taken":"2027-01-01T06:00:00Z"}
{"type":"node","id":"table:core.orders","name":"core.orders","description":"One row per order.","updated":"2027-01-01T04:00:00Z","tags":["pii"],"aliases":["model.shop.orders"],"props":{"rows":120,"bytes":9000},"columns":[{"name":"id","type":"bigint"}]}
{"type":"edge","from":"table:raw.orders","rel":"feeds","to":"table:core.orders","columns":[["order_id","id"]]}
{"type":"edge","from":"user:u1","rel":"consumed","to":"table:core.orders","day":"2027-01-01","count":3}
`

func TestCoreRecordsRoundTrip(t *testing.T) {
	_, records, _ := strings.Cut(exampleSnapshot, "\n")
	written := mustWrite(t, mustRead(t, exampleSnapshot))
	for record := range strings.Lines(records) {
		if !strings.Contains(written, record) {
			t.Errorf("%s is missing from\n%s", record, written)
		}
	}
	g := importertest.MergeSources(t, mustRead(t, exampleSnapshot)...)
	if n, found := g.Find("table:raw.orders"); !found || !g.Flags.At(n).HasAny(model.FlagPlaceholder) || g.Name(n) != "raw.orders" {
		t.Error("an edge to an undeclared id should make a placeholder")
	}
}

func TestLenientFormsAreEquivalent(t *testing.T) {
	const node, edge, usage = `{"type":"node","id":"table:a"`, `{"type":"edge","from":"table:a","to":"table:b"`, `{"type":"edge","rel":"consumed","to":"table:b"`
	for _, c := range [][2]string{
		{node + `}`, `{ "id": "Table:a", "type": "Node", "colour": [1], "name": null, "updated": "" }`},
		{node + `}`, node + `,"same_as":[""],"props":{"a":null,"b":""}}`},
		{node + `,"tags":["7"],"columns":[{"name":"c"}]}`, node + `,"tags":7,"columns":["c"]}`},
		{node + `,"updated":"2027-01-01T04:00:00Z"}`, node + `,"updated":"2027-01-01 05:00:00+01:00"}`},
		{node + `,"details":{"runs":[{"status":"failed"}]}}`, node + `,"details":{"runs":[{"status":"FAILED"}]}}`},
		{edge + `,"rel":"part_of"}`, edge + `,"rel":"part_Of"}`},
		{edge + `,"rel":"feeds","indirect":["c"]}`, edge + `,"rel":" FEEDS ","indirect":[["c","*"]]}`},
		{usage + `,"from":"user:(anonymous)","day":"2027-01-31","count":1}`, usage + `,"day":"31/01/2027"}`},
		{usage + `,"count":30}`, usage + `,"count":"10"}` + "\r\n\r\n" + usage + `,"count":2e1}`},
	} {
		if canonical, lenient := mustWrite(t, mustRead(t, headerLine+c[0])), mustWrite(t, mustRead(t, headerLine+c[1])); canonical != lenient {
			t.Errorf("%s gives\n%sexpected\n%s", c[1], lenient, canonical)
		}
	}
}

func TestUnknownTypesAreRecordedAsSkips(t *testing.T) {
	source := mustRead(t, headerLine+`{"type":"comet"}`+"\n"+`{"type":"edge","from":"job:a","rel":"feeds","to":"table:b","op":"upsert"}`)[0]
	var skips []string
	for skip := range source.DecodeSkips() {
		skips = append(skips, skip.Location+" "+skip.Text)
	}
	if got := strings.Join(skips, ", "); got != "standard input:2 comet, standard input:3 upsert" {
		t.Error(got)
	}
	importertest.ExpectFacts(t, []*model.Source{source}, "job:a feeds table:b")
}

func TestInvalidInputGetsOneErrorWithLineNumber(t *testing.T) {
	const node, usage = headerLine + `{"type":"node","id":"table:a",`, headerLine + `{"type":"edge","rel":"consumed","to":"table:a",`
	const export = `{"type":"snapshot","sources":[{"name":"a","format":"log"},{"name":"b"}]}` + "\n"
	for _, c := range [][2]string{
		{"", "1: the file is empty"},
		{"\x00\x01\x02", "1: this is binary data"},
		{`{"type":"snapshot","vers`, "1: the JSON is cut off"},
		{`{"type":"snapshot","version":2}`, "1: this is a snapshot of version 2; this riffle reads version 1"},
		{`{"type":"snapshot","taken":"soon"}`, `1: "taken": "soon"`},
		{`{"type":"snapshot","sources":[{"name":"a"},{"name":"a"}]}`, `1: each of the header's "sources" needs a unique, non-empty "name"`},
		{`{"type":"node","id":"table:a"}`, "1: the snapshot has no header"},
		{strings.ReplaceAll(exampleSnapshot, "\n", "\r"), "1: its lines end in a lone carriage return"},
		{"[" + strings.TrimSpace(headerLine) + `,{"type":"node","id":"table:a"}]`, "1: the snapshot is one JSON array"},
		{"\n[\n  {\n    \"id\": \"table:a\",\n    \"type\": \"node\"\n  }\n]", "2: the snapshot is one JSON array"},
		{"{\r\n  \"version\": 1,\r\n  \"type\": \"snapshot\"\r\n}\r\n", "1: the snapshot is pretty-printed"},
		{"# nightly\n// by cron\n" + exampleSnapshot, "1: text before the snapshot's header"},
		{"\nLineage of the port\n" + exampleSnapshot, "2: text before the snapshot's header"},
		{`{"type":"sna`, "1: the JSON is cut off"},
		{"{\n\"type\": \"snapshot\",\n", "2: the JSON is cut off"},
		{strings.Repeat("[", 1<<20), "1: JSON is nested deeper than the limit"},
		{"[section]\nkey = 1", "1: not in a known format"},
		{headerLine + headerLine, "2: a second header"},
		{node + `"name":"a`, "2: the JSON is cut off"},
		{node + `"name":"a"}{}`, "2: text after the end of the JSON"},
		{node + `name:"a"}`, "2: not valid JSON near"},
		{node + `"x":` + strings.Repeat("[", 1<<20), "2: JSON is nested deeper than the limit of 300 levels"},
		{node + "\"name\":\"caf\xe9\"}", "2: this is not UTF-8 text"},
		{node + `"name":{}}`, `2: "name": expected text, not a JSON object`},
		{node + `"columns":[{"type":"int"}]}`, `2: "columns": a column has no "name"`},
		{node + `"props":{"rows":1.2.3}}`, `2: "props": "rows": 1.2.3 is not valid JSON`},
		{node + `"details":{"runs":7}}`, `2: "details": `},
		{headerLine + "\n\n[]", "4: expected a JSON object"},
		{headerLine + `{"id":"table:a"}`, `2: the record has no "type"`},
		{headerLine + `{"type":"node"}`, `2: the node has no "id"`},
		{headerLine + `{"type":"node","id":"orders"}`, `2: "id": "orders" is not an id like table:core.orders`},
		{headerLine + `{"type":"edge","rel":"feeds","to":"table:a"}`, `2: the edge has no "from"`},
		{usage + `"count":-1}`, `2: "count": -1 is not a whole number`},
		{usage + `"count":1e13}`, `2: "count": 1e13 is not a whole number`},
		{usage + `"day":"01/02/2027"}`, `2: "day": "01/02/2027" could be day first or month first`},
		{export + `{"type":"node","id":"table:a","source":"c"}`, `2: the source "c" is not listed in the header`},
		{export + `{"type":"state","source":"a","offset":9,"data":"AA=="}`, ` the state of the source "a" is missing the chunk at offset 0`},
	} {
		sources, err := readWithSourceName(t.Context(), "", c[0])
		if got := fmt.Sprint(err); sources != nil || !strings.HasPrefix(got, "standard input:"+c[1]) || strings.Contains(got, "\n") {
			t.Errorf("%.200s\n got %s\nexpected %s", c[0], got, c[1])
		}
	}
}

func TestSyntaxErrorContainsNoSecret(t *testing.T) {
	for _, rest := range []string{`url:"pg://ann:hunter2` + strings.Repeat("x", 200) + `@db"}`, `"x":1} password=hunter2`} {
		if _, err := readWithSourceName(t.Context(), "", headerLine+`{"type":"node",`+rest); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestExportTruncatedAtAnyByteIsRejected(t *testing.T) {
	export := strings.TrimSpace(mustWrite(t, mustRead(t, exampleSnapshot)))
	for length := range len(export) {
		if _, err := readWithSourceName(t.Context(), "", export[:length]); err == nil {
			t.Fatalf("accepted %s", export[:length])
		}
	}
}

// The error must name the source, so that the import does not replace it with only its other files.
func TestTruncatedGzipErrorNamesItsSource(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	if _, err := fmt.Fprint(w, exampleSnapshot); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	_, err := readWithSourceName(t.Context(), "", compressed.String()[:compressed.Len()-12])
	if failure, ok := errors.AsType[*importer.Error](err); !ok || failure.Source != "warehouse" || !strings.HasSuffix(err.Error(), "the file is cut off") {
		t.Errorf("%#v", err)
	}
}

func TestExportUnderOneNameCountsSharedUsageOnce(t *testing.T) {
	export := mustWrite(t, append(mustRead(t, exampleSnapshot), mustRead(t, strings.NewReplacer("warehouse", "copy", `"count":3`, `"count":2`).Replace(exampleSnapshot))...))
	sources, err := readWithSourceName(t.Context(), "all", export)
	if err != nil || len(sources) != 1 || sources[0].Name != "all" {
		t.Fatal(sources, err)
	}
	importertest.ExpectFacts(t, sources, "table:raw.orders feeds table:core.orders", "user:u1 consumed table:core.orders 2027-01-01 3")
}

func FuzzRead(f *testing.F) {
	f.Add(exampleSnapshot)
	f.Add(`{"type":"snapshot","sources":[{"name":"a","format":"log"},{"name":"b"}],"trailer":true}
{"type":"node","source":"b","id":"table:a","claim":"gone","same_as":["table:pg://h/b.a"],"place":{"env":"dev"},"props":{"a":[{"b":"\u0000"}]}}
{"type":"node","id":"job:a","details":{"runs":[{"ended":"2027-01-01T00:00:00Z"}],"series":[{"day":"2027-01-01","value":1}]}}
{"type":"edge","from":"table:a","rel":"replica_of","to":"table:b","via":"job:a","op":"read","weight":2,"indirect":["c"]}
{"type":"skip","where":"f:1","reason":"r"}
{"type":"state","offset":0,"data":"AA=="}
{"type":"end"}`)
	f.Fuzz(func(t *testing.T, text string) {
		sources, err := readWithSourceName(t.Context(), "", text)
		if err != nil {
			if _, isFileError := errors.AsType[*importer.Error](err); !isFileError {
				t.Fatalf("the error has no location: %v", err)
			}
			return
		}
		before, after := importertest.MergeSources(t, sources...), importertest.MergeSources(t, mustRead(t, mustWrite(t, sources))...)
		if before.Len() != after.Len() || before.EdgeCount() != after.EdgeCount() {
			t.Fatalf("the graph changed in an export:\n%s", mustWrite(t, sources))
		}
	})
}
