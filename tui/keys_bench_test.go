package tui

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/internal/ingest"
)

func openBenchmarkStore(b *testing.B) ingest.WritableStore {
	b.Helper()
	dir := os.Getenv("RIFFLE_BENCH_STORE")
	if dir == "" {
		b.Skip("set RIFFLE_BENCH_STORE to a store")
	}
	return ingest.WritableStore{Dir: dir, Now: time.Now}
}

// BenchmarkKeyHandling measures a key press, including its background work, on the search, page and tree screens.
func BenchmarkKeyHandling(b *testing.B) {
	s := newSession(b, openCatalog(b, openBenchmarkStore(b))).resize(160, 45)
	keyNames := slices.Concat(strings.Split("/pay order", ""), []string{"down", "down", "enter", "d", "H"})
	for i := 0; b.Loop(); i++ {
		s.pressKeys(keyNames[i%len(keyNames)])
	}
}
