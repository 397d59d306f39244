//go:build unix

// Serve measures `riffle serve` under load. It starts a server on loopback, with a
// temporary store, and reads its memory and CPU time from Linux's /proc.
//
//	go build && go run ./internal/bench/serve -riffle ./riffle [-snapshot company.jsonl]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"riffle/internal/bench/harness"
)

var (
	binaryPath      = flag.String("riffle", "./riffle", "the program to measure")
	snapshotPath    = flag.String("snapshot", "", "the snapshot to serve (default: generated at scale 1)")
	selectedParts   = flag.String("only", "", "the parts to run: explorers, keys, link, lookups, events, generations (default all)")
	loadDuration    = flag.Duration("time", 10*time.Second, "how long each load lasts")
	explorerCount   = flag.Int("explorers", 200, "how many explorers to open")
	generationCount = flag.Int("generations", 100, "how many generations to publish")
	timeout         = flag.Duration("limit", 10*time.Minute, "timeout for the whole run")
)

func main() {
	flag.Parse()
	if err := runBenchmarks(); err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

func runBenchmarks() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, *timeout)
	defer cancel()
	dir := harness.Must(os.MkdirTemp("", "riffle-load"))
	defer os.RemoveAll(dir)
	if *snapshotPath == "" {
		*snapshotPath = filepath.Join(dir, "company.jsonl")
		harness.GenerateSnapshot(*snapshotPath, "1", "1")
	}
	s := &loadTest{ctx: ctx, storeDir: filepath.Join(dir, "store")}
	if err := s.importSnapshot(); err != nil {
		return err
	}
	s.Server = harness.StartServer(ctx, *binaryPath, s.storeDir)
	defer s.Stop()
	for _, part := range []struct {
		name string
		run  func() error
	}{
		{"explorers", s.measureExplorers}, {"keys", s.measureKeyBytes}, {"link", s.measureSlowLink},
		{"lookups", s.measureLookups}, {"events", s.measureEvents}, {"generations", s.measureGenerations},
	} {
		if strings.Contains(*selectedParts, part.name) || *selectedParts == "" {
			load, _ := os.ReadFile("/proc/loadavg")
			fmt.Printf("\n%s (load average %.4s)\n", part.name, load)
			if err := part.run(); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}

// loadTest is the server under test, and its store.
type loadTest struct {
	*harness.Server
	ctx      context.Context
	storeDir string
}

func (t *loadTest) importSnapshot() error {
	if output, err := harness.NewStoreCommand(t.ctx, *binaryPath, t.storeDir, "import", *snapshotPath).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func (t *loadTest) readMegabytes() float64 { return float64(t.ReadPrivateMemory()) / 1e6 }

// latencySamples collects durations. add is safe for concurrent use.
type latencySamples struct {
	mutex   sync.Mutex
	samples []time.Duration
}

func (s *latencySamples) add(elapsed time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.samples = append(s.samples, elapsed)
}

func (s *latencySamples) String() string {
	if len(s.samples) == 0 {
		return "none"
	}
	slices.Sort(s.samples)
	getPercentile := func(percent int) time.Duration {
		return s.samples[(len(s.samples)-1)*percent/100].Round(10 * time.Microsecond)
	}
	return fmt.Sprintf("median %v, p99 %v, worst %v of %d", getPercentile(50), getPercentile(99), getPercentile(100), len(s.samples))
}
