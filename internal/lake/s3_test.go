//go:build servers && unix

package lake_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"riffle/internal/lake"
	"riffle/internal/lake/laketest"
	"riffle/internal/lake/objectstore"
	"riffle/internal/testutil/testserver"
)

func TestLakeOnS3(t *testing.T) {
	const url = "s3://" + testserver.S3Bucket + "/my graph"
	server, g := testserver.StartS3(t), newChainGraph(1000)
	env := server.Environment()
	getenv := func(name string) string { return env[name] }
	reopen := func() *lake.Lake {
		l, err := lake.Open(t.Context(), url, getenv)
		requireNoError(t, err)
		return l
	}
	assertReadFails := func(l *lake.Lake, expected string) {
		t.Helper()
		if _, err := l.ReadFrontier(t.Context(), newChainQueries(1000)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %q, got %v", expected, err)
		}
	}
	if _, err := lake.Open(t.Context(), url, getenv); !errors.Is(err, lake.ErrNoLake) {
		t.Errorf("got %v", err)
	}
	laketest.WriteTo(t, url, getenv, g)
	expected, err := openLake(t, laketest.Write(t, g)).ReadFrontier(t.Context(), newChainQueries(1000))
	requireNoError(t, err)
	if got, err := reopen().ReadFrontier(t.Context(), newChainQueries(1000)); err != nil || !reflect.DeepEqual(got, expected) {
		t.Errorf("S3 and a directory differ: %v", err)
	}

	first := reopen()
	laketest.WriteTo(t, url, getenv, g)
	laketest.WriteTo(t, url, getenv, g)
	store, err := objectstore.Open(url, getenv)
	requireNoError(t, err)
	requireNoError(t, lake.PruneBuilds(t.Context(), store, time.Now()))
	assertReadFails(first, "does not exist")

	server.PutObject("my graph/"+lake.BuildDirectory(reopen().Manifest.Build)+"/graph/part=0/part-00000.parquet", make([]byte, 1<<20))
	assertReadFails(reopen(), "has changed")

	beforeStop := reopen()
	env["AWS_SECRET_ACCESS_KEY"] = "wrong"
	if _, err := lake.Open(t.Context(), url, getenv); err == nil || errors.Is(err, lake.ErrNoLake) {
		t.Errorf("a wrong key gives %v", err)
	}
	server.Stop()
	assertReadFails(beforeStop, "refused")
}
