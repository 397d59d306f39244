package build

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"riffle/importer"
	"riffle/importer/format/edgelist"
	"riffle/importer/format/propgraph"
	"riffle/importer/importertest"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRequest(t *testing.T, edges ...string) Request {
	t.Helper()
	return Request{EdgeInputs: edges, OutputLocation: t.TempDir(), Getenv: func(string) string { return "" }, Now: time.Now, ReportProgress: func(text string) { t.Log(text) }}
}

func writeParquet[T any](t *testing.T, path string, rows ...T) string {
	t.Helper()
	requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(t, parquet.WriteFile(path, rows))
	return path
}

// edgeWeights maps "from rel to" to the weight of that edge.
type edgeWeights map[string]float64

// importEdgeList returns the edges that riffle import reads from csv, which must have no parallel edges.
func importEdgeList(t *testing.T, csv string) edgeWeights {
	t.Helper()
	env, edges := new(importer.Env), edgeWeights{}
	requireNoError(t, importertest.ReadFiles(t, edgelist.Format(propgraph.Settings{}), env, importertest.WriteFile(t, "edges.csv", csv)))
	source := env.Sources[0]
	for id := range uint32(source.IDs.Len()) {
		for _, row := range source.Edges.Row(id) {
			e := source.DecodeEdge(id, row)
			edges[fmt.Sprint(e.From, " ", e.Rel, " ", e.To)] = e.Weight
			if e.Weight == 0 {
				edges[fmt.Sprint(e.From, " ", e.Rel, " ", e.To)] = 1
			}
		}
	}
	return edges
}

func convertInput(t *testing.T, path string, isNodeList bool) (edges edgeWeights, metadata map[string]string, err error) {
	t.Helper()
	in, err := openInput(t.Context(), path, nil)
	if err != nil {
		return nil, nil, err
	}
	c := inputConverter{outputDirectory: t.TempDir()}
	in.isNodeList, edges, metadata = isNodeList, edgeWeights{}, map[string]string{}
	err = c.readInput(t.Context(), in)
	_, _, _, closeErr := c.closeSinks()
	for _, s := range c.sinks {
		edgeRows, _ := parquet.ReadFile[edgeRow](s.edges.path) // a file without rows is not written
		for _, e := range edgeRows {
			edges[e.Source+" "+e.Rel+" "+e.Target] += e.Weight
		}
		nodeRows, _ := parquet.ReadFile[nodeRow](s.nodes.path)
		for _, n := range nodeRows {
			metadata[n.ID] = n.Metadata
		}
	}
	return edges, metadata, errors.Join(err, closeErr)
}

// edgeListRow is a row of a user's edge list.
type edgeListRow struct {
	From   string   `parquet:"Source ID"`
	To     string   `parquet:"Target ID"`
	Rel    string   `parquet:"rel,optional"`
	Weight *float32 `parquet:"weight,optional"`
}

func formatCSV(rows []edgeListRow) string {
	csv := "source,target,rel,weight\n"
	for _, row := range rows {
		weight := ""
		if row.Weight != nil {
			weight = fmt.Sprint(float64(*row.Weight))
		}
		csv += fmt.Sprintf("\"%s\",\"%s\",%s,%s\n", strings.ReplaceAll(row.From, `"`, `""`), strings.ReplaceAll(row.To, `"`, `""`), row.Rel, weight)
	}
	return csv
}

func newUnusualRows() []edgeListRow {
	return []edgeListRow{
		{"Jane Doe", `"Sales".orders`, "", new(float32(0.1))}, {"raw.a, raw.b", "core.c#id", "feeds", nil}, {"core.d", "job:load", "written by", nil},
		{"team:Payments", "core.d", "OWNED_BY", new(float32(1.125))}, {" Person:Ann ", "s3://b/k", "likes", nil}, {"node:1", "postgres://u:" + importertest.SecretValue + "@h/d.s.t", "isNear", nil},
	}
}

func TestConversionMatchesImport(t *testing.T) {
	csv := formatCSV(newUnusualRows())
	expected := importEdgeList(t, csv)
	for _, path := range []string{
		importertest.WriteFile(t, "plain.csv", csv),
		importertest.WriteFile(t, "saved.csv", "\ufeffMy edges\r\n\r\n"+strings.ReplaceAll(strings.Replace(csv, "source,target", "Source, TARGET", 1), "\n", "\r\n\r\n")),
		writeParquet(t, filepath.Join(t.TempDir(), "edges.parquet"), newUnusualRows()...),
	} {
		if got, _, err := convertInput(t, path, false); err != nil || !maps.Equal(got, expected) || len(got) != 7 {
			t.Errorf("%s gives %v, %v; expected %v", path, got, err, expected)
		}
	}
}

func TestConvertSnapshot(t *testing.T) {
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := fmt.Fprint(w, `{"type":"snapshot","version":1}
{"type":"node","id":"table:a","name":"A","props":{"url":"https://u:`+importertest.SecretValue+`@h/x"}}
{"type":"edge","from":"table:a","rel":"feeds","to":"table:b"}
{"type":"edge","from":"table:a","rel":"feeds","to":"table:b","weight":2.5}
{"type":"edge","from":"table:a","rel":"near","to":"table:b","weight":0}
{"type":"edge","from":"user:u","rel":"consumed","to":"table:a","day":"2027-01-01","count":3}
{"type":"edge","from":"user:u","rel":"consumed","to":"table:a","day":"2026-01-01"}
{"type":"edge","from":"user:u","rel":"consumed","to":"table:a","column":"id","count":3}
`)
	requireNoError(t, errors.Join(err, w.Close()))
	edges, metadata, err := convertInput(t, importertest.WriteFile(t, "s.jsonl.gz", compressed.String()), false)
	requireNoError(t, err)
	if !maps.Equal(edges, edgeWeights{"table:a feeds table:b": 3.5, "table:a near table:b": 0, "user:u consumed table:a": 4}) ||
		!maps.Equal(metadata, map[string]string{"table:a": `{"name":"A","props":{"url":"https://h/x"}}`}) {
		t.Errorf("got %v and %v", edges, metadata)
	}
}

func TestConvertNodeList(t *testing.T) {
	_, got, err := convertInput(t, importertest.WriteFile(t, "n.csv", "ID;Kind;Name;country;seen\n7;Device;Phone;NZ;3\nA@b.org;;;;\n"), true)
	if expected := map[string]string{"device:7": `{"name":"Phone","props":{"country":"NZ","seen":3}}`, "user:a@b.org": "{}"}; err != nil || !maps.Equal(got, expected) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestInvalidInputErrorHasLocationAndCause(t *testing.T) {
	type timestampRow struct {
		Source time.Time `parquet:"source"`
		Target string    `parquet:"target"`
	}
	for path, expected := range map[string]string{
		importertest.WriteFile(t, "e.csv", "source,target,weight\na,b,1\nb,c,much\n"): `e.csv:3: column "weight": "much" is not a number`,
		importertest.WriteFile(t, "e.csv", "source,target\na,b\nb,\n"):                `e.csv:3: column "target": the cell is empty`,
		importertest.WriteFile(t, "e.csv", "source,target\na,b,c\n"):                  "e.csv:2: the row has 3 cells",
		importertest.WriteFile(t, "e.csv", "a,b\n"):                                   "a header like source,target",
		importertest.WriteFile(t, "e.csv", "source,target\n"):                         "has no edges",
		importertest.WriteFile(t, "e.parquet", "PAR1 and no more"):                    "truncated Parquet file",
		importertest.WriteFile(t, "e.jsonl", `{"type":"snapshot","trailer":true}`):    "cut off",
		writeParquet(t, filepath.Join(t.TempDir(), "e"), nodeRow{}):                   "no columns like source and target",
		writeParquet(t, filepath.Join(t.TempDir(), "e"), timestampRow{}):              `"source" holds neither text nor numbers`,
		t.TempDir():          "no files",
		"hdfs://host/edges/": "mount it",
	} {
		if _, _, err := GenerateSQL(t.Context(), newRequest(t, path)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %q, got %v", expected, err)
		}
	}
}

func TestRunWithoutSparkReturnsErrNoSpark(t *testing.T) {
	if _, err := Run(t.Context(), newRequest(t, importertest.WriteFile(t, "e.csv", "source,target\na,b\n"))); !errors.Is(err, ErrNoSpark) {
		t.Errorf("got %v", err)
	}
}

func TestSQLQuoting(t *testing.T) {
	if got, expected := quoteLiteral(escapeGlobs(`/a'; ${x} é*`)), `'/a\u0027\u003B \u0024\u005C{x\u005C} \u00E9\u005C*'`; got != expected {
		t.Errorf("got %s", got)
	}
	for _, name := range []string{"a`b", "${x}", "a;b", "a\nb"} {
		if _, isSafe := quoteIdentifier(name); isSafe {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestLayoutDefaults(t *testing.T) {
	for rows, expected := range map[int64]Layout{1: {1, 100_000}, 100e6: {40, 100_000}, 600e9: {65536, 2_400_000}} {
		if got := (Layout{}).WithDefaults(rows); got != expected {
			t.Errorf("%d rows: %+v", rows, got)
		}
	}
}

// Template field names are resolved only at run time, so this test renders the branches for direct Parquet input.
func TestGenerateSQLReadsParquetDirectly(t *testing.T) {
	type scoredNodeRow struct {
		ID    string  `parquet:"id"`
		Score float64 `parquet:"score"`
	}
	directory := t.TempDir()
	r := newRequest(t, writeParquet(t, filepath.Join(directory, "edges.parquet"), edgeListRow{From: "a", To: "b"}))
	r.NodeInputs = []string{writeParquet(t, filepath.Join(directory, "nodes.parquet"), scoredNodeRow{"a", 1})}
	sql, _, err := GenerateSQL(t.Context(), r)
	requireNoError(t, err)
	for _, expected := range []string{"/edges.parquet'", "CAST(`Source ID` AS STRING)", "/nodes.parquet'", "'score', `score`"} {
		if !strings.Contains(sql, expected) {
			t.Errorf("the SQL does not contain %q", expected)
		}
	}
}
