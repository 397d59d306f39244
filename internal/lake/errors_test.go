package lake_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"riffle/internal/lake"
	"riffle/internal/lake/laketest"
	"riffle/internal/lake/objectstore"
	"riffle/model"
)

func newChainGraph(edgeCount int) (g laketest.Graph) {
	for i := range edgeCount {
		g.Edges = append(g.Edges, model.Edge{From: formatChainID(i), To: formatChainID(i + 1)})
	}
	return g
}

func formatChainID(i int) model.ID { return model.ID(fmt.Sprintf("table:t%04d", i)) }

func findSingleFile(t *testing.T, pattern ...string) string {
	t.Helper()
	matches, _ := filepath.Glob(filepath.Join(pattern...))
	if len(matches) != 1 {
		t.Fatalf("%v matches %v", pattern, matches)
	}
	return matches[0]
}

func newChainQueries(count int) (queries []lake.EdgeQuery) {
	for i := range count {
		queries = append(queries, lake.EdgeQuery{ID: formatChainID(i), Direction: lake.Outgoing}, lake.EdgeQuery{ID: formatChainID(i), Direction: lake.Incoming})
	}
	return queries
}

func TestCorruptionIsDetectedOrHarmless(t *testing.T) {
	g := newChainGraph(6)
	g.PartitionCount, g.RowsPerGroup = 1, 10
	dir := laketest.Write(t, g)
	expected, err := openLake(t, dir).ReadFrontier(t.Context(), newChainQueries(7))
	requireNoError(t, err)
	for _, path := range []string{findSingleFile(t, dir, "builds/*/graph/*/*"), findSingleFile(t, dir, "builds/*/index")} {
		original, err := os.ReadFile(path)
		requireNoError(t, err)
		errorCount := 0
		for offset := range min(len(original), 1500) {
			corrupted := slices.Clone(original)
			corrupted[offset] ^= 1 << (offset % 8)
			requireNoError(t, os.WriteFile(path, corrupted, 0o600))
			if got, err := openLake(t, dir).ReadFrontier(t.Context(), newChainQueries(7)); err != nil {
				errorCount++
			} else if !reflect.DeepEqual(got, expected) {
				t.Fatalf("a flipped bit at %d of %s changed the result", offset, path)
			}
		}
		for _, corruptFile := range []func() error{func() error { return os.Truncate(path, 20) }, func() error { return os.Remove(path) }} {
			requireNoError(t, corruptFile())
			if _, err := openLake(t, dir).ReadFrontier(t.Context(), newChainQueries(7)); err == nil || !strings.Contains(err.Error(), path) || errorCount < 50 {
				t.Errorf("%s: %d failures, then %v", path, errorCount, err)
			}
		}
		requireNoError(t, os.WriteFile(path, original, 0o600))
	}
}

func TestModifiedFileIsAnError(t *testing.T) {
	g := newChainGraph(300)
	g.PartitionCount = 1
	dir := laketest.Write(t, g)
	l := openLake(t, dir)
	_, err := l.ReadNode(t.Context(), formatChainID(0))
	requireNoError(t, err)
	requireNoError(t, os.Chtimes(findSingleFile(t, dir, "builds/*/graph/*/*"), time.Time{}, time.Now().Add(time.Hour)))
	if _, err := l.ReadNode(t.Context(), formatChainID(299)); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestRequestCountsAndErrors(t *testing.T) {
	g := newChainGraph(1000)
	g.PartitionCount = 1
	dir := laketest.Write(t, g)
	var requests atomic.Int64
	var faultHandler atomic.Pointer[http.HandlerFunc]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if faultHandler.Load() != nil {
			(*faultHandler.Load())(w, r)
			return
		}
		laketest.NewS3Handler(filepath.Dir(dir), 0).ServeHTTP(w, r)
	}))
	defer server.Close()
	l := openLake(t, laketest.FormatBucketURL(server.URL, filepath.Base(dir)))
	for _, step := range []struct{ nodeIndex, requestCount int }{{0, 3}, {500, 4}, {501, 4}} {
		page, err := l.ReadEdges(t.Context(), lake.EdgeQuery{ID: formatChainID(step.nodeIndex), Direction: lake.Outgoing})
		requireNoError(t, err)
		if len(page.Edges) != 1 || requests.Load() != int64(step.requestCount) {
			t.Errorf("%+v: %v after %d requests", step, page.Edges, requests.Load())
		}
	}
	for expected, handler := range map[string]http.HandlerFunc{
		"Access Denied":  func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"does not exist": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) },
		"the range": func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del("Range")
			laketest.NewS3Handler(filepath.Dir(dir), 0).ServeHTTP(w, r)
		},
		"truncated": func(w http.ResponseWriter, r *http.Request) {
			laketest.NewS3Handler(filepath.Dir(dir), 0).ServeHTTP(truncatingWriter{w}, r)
		},
	} {
		faultHandler.Store(&handler)
		if _, err := l.ReadEdges(t.Context(), lake.EdgeQuery{ID: formatChainID(900), Direction: lake.Outgoing}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %q, got %v", expected, err)
		}
	}
	faultHandler.Store(nil)
	requests.Store(0)
	pages, err := l.ReadFrontier(t.Context(), newChainQueries(1000))
	requireNoError(t, err)
	if pages[1800].Edges[0].Neighbor != formatChainID(901) || requests.Load() > 3001/256 {
		t.Errorf("%v after %d requests", pages[1800], requests.Load())
	}
}

type truncatingWriter struct{ http.ResponseWriter }

func (w truncatingWriter) Write(data []byte) (int, error) {
	n, _ := w.ResponseWriter.Write(data[:len(data)/2])
	return n, errors.New("truncated response")
}

func TestCancellationDoesNotAffectOtherCallers(t *testing.T) {
	l := openLake(t, laketest.Write(t, newChainGraph(1000)))
	canceledCtx, cancel := context.WithCancel(t.Context())
	go cancel()
	go func() { _, _ = l.ReadFrontier(canceledCtx, newChainQueries(1000)) }()
	_, err := l.ReadFrontier(t.Context(), newChainQueries(1000))
	requireNoError(t, err)
}

func TestPruneDeletesOnlyOldBuildFiles(t *testing.T) {
	dir := laketest.Write(t, newChainGraph(1))
	first, store := openLake(t, dir), objectstore.Directory(dir)
	now := first.Manifest.BuiltAt
	inProgress, abandoned := lake.NewBuildName(now.Add(-time.Hour)), lake.NewBuildName(now.AddDate(0, -1, 0))
	retainedNames := []string{"notes.txt", "builds/mine/graph/part-00000.parquet", "builds/" + first.Manifest.Build + "/graph/mine.parquet", "builds/" + inProgress + "/graph/_SUCCESS"}
	for _, name := range append(retainedNames, "builds/"+abandoned+"/graph/_temporary/0/part-00000-a.c000.zstd.parquet") {
		requireNoError(t, store.Put(t.Context(), name, strings.NewReader(""), 0))
	}
	for buildCount := 2; buildCount <= 3; buildCount++ {
		laketest.WriteTo(t, dir, nil, newChainGraph(buildCount))
		requireNoError(t, lake.PruneBuilds(t.Context(), store, now))
		if n, err := first.ReadNode(t.Context(), formatChainID(buildCount-2)); (n != nil) != (buildCount == 2) || (err == nil) != (buildCount == 2) {
			t.Errorf("after %d builds, reading the first returned %v, %v", buildCount, n, err)
		}
	}
	for _, name := range retainedNames {
		findSingleFile(t, dir, name)
	}
	if _, err := os.Stat(store.Locate(lake.BuildDirectory(abandoned))); err == nil {
		t.Error("the abandoned build was not deleted")
	}
}

func TestIncompleteBuildIsNotPublished(t *testing.T) {
	dir := laketest.Write(t, newChainGraph(50))
	build := openLake(t, dir).Manifest.Build
	current := laketest.WriteTo(t, dir, nil, newChainGraph(3))
	requireNoError(t, os.Remove(findSingleFile(t, dir, "builds", build, "graph/part=1/*")))
	if _, err := lake.Publish(t.Context(), objectstore.Directory(dir), build, time.Now()); err == nil || openLake(t, dir).Manifest.Build != current.Build {
		t.Errorf("got %v", err)
	}
}

func TestOpenRejectsInvalidManifest(t *testing.T) {
	dir := t.TempDir()
	if _, err := lake.Open(t.Context(), dir, nil); !errors.Is(err, lake.ErrNoLake) {
		t.Errorf("got %v", err)
	}
	for text, expected := range map[string]string{
		`{"nodes":{}}`: "not a lake's manifest", `{"format":"riffle-lake","version":2}`: "version 2", `{"format":"riffle-lake","version":1}`: "corrupt",
	} {
		requireNoError(t, os.WriteFile(filepath.Join(dir, lake.ManifestName), []byte(text), 0o600))
		if _, err := lake.Open(t.Context(), dir, nil); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
