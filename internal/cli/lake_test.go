package cli_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"riffle/internal/cli"
	"riffle/internal/lake/laketest"
	"riffle/model"
)

// TestLakeScripts runs testdata/lake, with a small identity graph in the directory "ids".
func TestLakeScripts(t *testing.T) {
	g := laketest.Graph{
		Nodes: []model.Node{{ID: "email:ann", Name: "Ann", Tags: []string{"pii"}, Props: model.Props{{Key: "country", Value: "FR"}}}},
		Edges: []model.Edge{
			{From: "email:ann", To: "cookie:c1", Weight: 3}, {From: "email:ann", To: "cookie:c1", Weight: 4}, {From: "email:ann", To: "cookie:c2"},
			{From: "cookie:c1", To: "device:d1"}, {From: "cookie:c2", To: "device:d1"}, {From: "device:d1", To: "home:h"}, {From: "phone:ann", To: "home:h"},
		},
	}
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "lake"), Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("RIFFLE_STORE", filepath.Join(env.WorkDir, ".store"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, ".config"))
			laketest.WriteTo(t, filepath.Join(env.WorkDir, "ids"), nil, g)
			return nil
		},
	})
}

// remoteLake is a mock S3 server with a lake in which node:0 has 5 neighbors, 30 nodes at depth 2 and 180 at depth 3.
type remoteLake struct {
	testing.TB
	env                map[string]string
	requestCount       atomic.Int64
	firstDeniedRequest atomic.Int64 // requests from this number on get 403; zero for none
}

func newRemoteLake(t testing.TB, delay time.Duration) *remoteLake {
	g := laketest.Graph{PartitionCount: 64, RowsPerGroup: 16}
	for n := 1; n < 2000; n++ {
		g.Edges = append(g.Edges, model.Edge{From: model.NewID("node", fmt.Sprint(n/6)), To: model.NewID("node", fmt.Sprint(n))})
	}
	root, l := t.TempDir(), &remoteLake{TB: t}
	laketest.WriteTo(t, filepath.Join(root, "bucket", "graph"), nil, g)
	files := http.FileServerFS(os.DirFS(root))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if count, firstDenied := l.requestCount.Add(1), l.firstDeniedRequest.Load(); firstDenied > 0 && count >= firstDenied {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		time.Sleep(delay)
		w.Header().Set("ETag", `"1"`)
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	l.env = map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_REGION": "us-east-1", "XDG_CONFIG_HOME": root, "HOME": root,
	}
	return l
}

func (l *remoteLake) runCommand(line string) (out string, status int) {
	var stdout, stderr bytes.Buffer
	l.requestCount.Store(0)
	status = cli.Run(l.Context(), strings.Fields("--lake s3://bucket/graph "+line), cli.Shell{
		Out: &stdout, Err: &stderr, Getenv: func(key string) string { return l.env[key] }, Now: time.Now,
	})
	if status != 0 && l.firstDeniedRequest.Load() == 0 {
		l.Fatalf("%s: %s", line, stderr.String())
	}
	return stdout.String(), status
}

func TestLakeLookupTakesThreeRequests(t *testing.T) {
	l := newRemoteLake(t, 0)
	for _, line := range []string{"downstream node:7 --depth 1", "upstream 7 --depth 1 --json", "downstream 7 --depth 1 --count", "show node:7"} {
		if out, _ := l.runCommand(line); out == "" || l.requestCount.Load() != 3 {
			t.Errorf("%s took %d requests, and printed %q", line, l.requestCount.Load(), out)
		}
	}
	if out, _ := l.runCommand("downstream 0 --depth 3 --count"); out != "215\n" || l.requestCount.Load() > 1+2*36 {
		t.Errorf("three steps took %d requests, and printed %q", l.requestCount.Load(), out)
	}
}

func TestDeniedRequestNeverYieldsPartialResult(t *testing.T) {
	l, requestCounts := newRemoteLake(t, 0), map[string]int64{}
	for _, line := range []string{"downstream 0 --depth 2", "graph 7 --depth 1", "export 7 --depth 1", "path 0 300", "show 7", "sample --seed 1", "suspects 7 --depth 1 --budget 20"} {
		l.runCommand(line)
		requestCounts[line] = l.requestCount.Load() // before any run fails, since its abandoned requests may arrive late
	}
	for line, requestCount := range requestCounts {
		for _, firstDenied := range []int64{1, 2, requestCount/2 + 1, requestCount} {
			l.firstDeniedRequest.Store(firstDenied)
			if out, status := l.runCommand(line); status != 1 || out != "" {
				t.Errorf("%s, denied from request %d: status %d, and printed %q", line, firstDenied, status, out)
			}
		}
	}
}

// BenchmarkRemoteLake runs whole commands, cold, with 30 ms added to each request.
func BenchmarkRemoteLake(b *testing.B) {
	l := newRemoteLake(b, 30*time.Millisecond)
	for _, line := range []string{"downstream 0 --depth 1", "downstream 0 --depth 3", "graph 0 --depth 3", "export 0 --depth 3", "path 0 1999"} {
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				l.runCommand(line)
			}
			b.ReportMetric(float64(l.requestCount.Load()), "requests")
		})
	}
}
