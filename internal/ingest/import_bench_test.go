package ingest_test

import (
	"os"
	"testing"
	"time"

	"riffle/internal/ingest"
)

// BenchmarkImport is for profiling the import of a large snapshot.
func BenchmarkImport(b *testing.B) {
	path := os.Getenv("RIFFLE_BENCH_SNAPSHOT")
	if path == "" {
		b.Skip("set RIFFLE_BENCH_SNAPSHOT to a snapshot")
	}
	for b.Loop() {
		report, err := ingest.WritableStore{Dir: b.TempDir(), Now: time.Now}.Import(b.Context(), ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{path}}}})
		if err != nil || len(report.Failures) > 0 {
			b.Fatal(err, report.Failures)
		}
		b.Logf("%+v", report.Seconds)
	}
}
