//go:build servers && heavy && unix

package build

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"riffle/importer/importertest"
	"riffle/internal/lake"
	"riffle/internal/lake/objectstore"
	"riffle/internal/testutil/testserver"
	"riffle/model"
)

// newPlainRows returns rows that Spark reads directly. They cover every rule of the SQL, a hub, and IDs that sort
// differently in UTF-16.
func newPlainRows() []edgeListRow {
	rows := []edgeListRow{
		{"raw.Orders", "core.café", "", nil}, {"Ann.Lee@Example.org", "people:Bob@Example.org", "feeds", new(float32(0.1))}, {"person:7", "12", "feeds", nil},
		{"teams:Pay", "view:a.b", "owns", nil}, {"user:x", "group:g", "member_of", nil}, {"job:a b", "dag:c/d", "part_of", nil},
		{"email:A@b.org", "phone_number:+1 555", "SAME_AS", new(float32(-2))}, {"table:c", "table:c", "replica_of", nil},
	}
	for i := range 6000 {
		id := []string{"device:é", "device:\U0001F600", "device:\uFF21", "url:" + strings.Repeat("é", 600), "blob:" + strings.Repeat("x", 5000)}[i%5] + fmt.Sprint(i)
		rows = append(rows, edgeListRow{"cookie:hub", id, "linked", new(float32(1 + i%3))})
	}
	return rows
}

// assertLakeEdges opens the lake, and checks its edges in both directions against expected.
func assertLakeEdges(t *testing.T, r Request, expected edgeWeights) *lake.Lake {
	t.Helper()
	l, err := lake.Open(t.Context(), r.OutputLocation, r.Getenv)
	requireNoError(t, err)
	all, err := l.SampleNodes(t.Context(), lake.SampleCriteria{}, lake.SampleOptions{Count: 1e6})
	requireNoError(t, err)
	got := map[lake.Direction]edgeWeights{lake.Incoming: {}, lake.Outgoing: {}}
	for direction := range got {
		var queries []lake.EdgeQuery
		for _, n := range all.Nodes {
			queries = append(queries, lake.EdgeQuery{ID: n.ID, Direction: direction})
		}
		pages, err := l.ReadFrontier(t.Context(), queries)
		requireNoError(t, err)
		for _, page := range pages {
			for _, e := range page.Edges {
				from, to := page.Node.ID, e.Neighbor
				if direction == lake.Incoming {
					from, to = to, from
				}
				got[direction][fmt.Sprint(from, " ", e.Rel, " ", to)] = e.Weight
			}
		}
		for edge, weight := range expected {
			if got[direction][edge] != weight {
				t.Fatalf("%.100s has weight %v %s, expected %v", edge, got[direction][edge], direction, weight)
			}
		}
		if len(got[direction]) != len(expected) {
			t.Fatalf("%d edges %s, not %d", len(got[direction]), direction, len(expected))
		}
	}
	return l
}

func TestSparkBuildsLakeOnS3(t *testing.T) {
	testserver.FindSpark(t)
	server, dir := testserver.StartS3(t), filepath.Join(t.TempDir(), "it's ${user.name}; é [1]{a,b}*%20")
	type integerRow struct {
		Src int64 `parquet:"src"`
		Dst int32 `parquet:"dst"`
	}
	type describedNodeRow struct {
		ID    string  `parquet:"id"`
		Name  string  `parquet:"name,optional"`
		Score float64 `parquet:"match score"`
	}
	writeParquet(t, filepath.Join(dir, "numbered", "rel=near", "0.parquet"), integerRow{1, 2}, integerRow{1, 2})
	server.PutObject("in/more.csv", []byte("From;To;Weight\nraw.Orders;core.café;1,5\n"))
	r := newRequest(t, writeParquet(t, filepath.Join(dir, "edges.parquet"), newPlainRows()...), filepath.Join(dir, "numbered"), "s3://lake/in/more.csv")
	r.NodeInputs = []string{writeParquet(t, filepath.Join(dir, "nodes.parquet"), describedNodeRow{"cookie:hub", "The\n\"hub\"", 0.5}, describedNodeRow{"chart:alone", "", 1})}
	r.OutputLocation, r.Layout = "s3://lake/graph", Layout{Partitions: 5, HubEdges: 2000}
	r.Getenv = func(name string) string { return cmp.Or(server.Environment()[name], os.Getenv(name)) }
	r.ReportProgress = func(text string) {
		if strings.HasPrefix(text, "Starting again") {
			t.Error(text)
		} else if text == "Counting degrees" { // the input must be read only once
			if err := os.Remove(filepath.Join(dir, "edges.parquet")); err != nil {
				t.Error(err)
			}
		}
	}
	_, err := Run(t.Context(), r)
	requireNoError(t, err)
	expected := importEdgeList(t, formatCSV(newPlainRows()))
	expected["table:1 near table:2"], expected["table:raw.Orders feeds table:core.café"] = 2, 2.5
	l := assertLakeEdges(t, r, expected)
	nodes, err := l.ReadNodes(t.Context(), []model.ID{"cookie:hub", "chart:alone"})
	requireNoError(t, err)
	if hub := nodes[0]; hub.Name != "The\n\"hub\"" || hub.Props.Text("match score") != "0.5" || nodes[1].Name != "alone" ||
		len(l.Manifest.Hubs) != 1 || l.Manifest.Hubs[0] != (lake.Hub{ID: "cookie:hub", Direction: lake.Outgoing, EdgeCount: 6000, ShardCount: 3}) {
		t.Errorf("got %+v and %+v", hub, l.Manifest)
	}
}

func TestGeneratedSQLRunsAndFailedBuildKeepsLake(t *testing.T) {
	spark, csv := testserver.FindSpark(t), formatCSV(newUnusualRows())
	r := newRequest(t, importertest.WriteFile(t, "edges.csv", csv))
	r.OutputLocation, r.Getenv = filepath.Join(r.OutputLocation, "my lake's é%20"), os.Getenv
	t.Setenv("TMPDIR", t.TempDir())
	sql, _, err := GenerateSQL(t.Context(), r)
	requireNoError(t, err)
	spark.RunSQL(sql)
	_, err = Publish(t.Context(), objectstore.Directory(r.OutputLocation), regexp.MustCompile(`lake publish .* (\S+)\n`).FindStringSubmatch(sql)[1], time.Now(), r.ReportProgress)
	requireNoError(t, err)
	expected := importEdgeList(t, csv)
	assertLakeEdges(t, r, expected)

	r.EdgeInputs = []string{writeParquet(t, filepath.Join(t.TempDir(), "bad.parquet"), edgeListRow{From: "a", To: "b"}, edgeListRow{From: "a"})}
	if _, err := Run(t.Context(), r); err == nil || !strings.Contains(err.Error(), `bad.parquet:3: column "Target ID": the cell is empty`) {
		t.Errorf("got %v", err)
	}
	if builds, _ := os.ReadDir(filepath.Join(r.OutputLocation, "builds")); len(builds) != 1 {
		t.Errorf("the builds are %v", builds)
	}
	before := assertLakeEdges(t, r, expected)

	extraRows := append(newUnusualRows(), edgeListRow{From: "a", To: "b"})
	r.EdgeInputs, expected = []string{writeParquet(t, filepath.Join(t.TempDir(), "unusual.parquet"), extraRows...)}, maps.Clone(expected)
	_, err = Run(t.Context(), r)
	requireNoError(t, err)
	expected["table:a feeds table:b"] = 1
	if assertLakeEdges(t, r, expected).Manifest.PreviousBuild != before.Manifest.Build {
		t.Error("the previous build is not kept")
	}
}
