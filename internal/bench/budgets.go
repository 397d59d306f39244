//go:build unix

package main

import (
	"context"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"riffle/internal/bench/harness"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/model"
)

// timeImport reports the median of three imports, against peers.py's single load, and the fastest of three rankings, as peers.py
// does.
func (b *benchmark) timeImport() {
	var durations []time.Duration
	rank, peak := math.Inf(1), int64(0)
	for range 3 {
		harness.PanicOnError(os.RemoveAll(b.storeDir))
		b.warmPageCache()
		var out strings.Builder
		usage := b.runRiffle(&out, "import", b.snapshotPath, "--json")
		durations, peak = append(durations, usage.WallTime), max(peak, usage.PeakMemory)
		rank = min(rank, harness.DecodeJSON[ingest.ImportReport](out.String()).Seconds.Rank)
	}
	slices.Sort(durations)
	b.budgetTable.addPeerComparison("import: read, merge, rank, index, sync", durations[1], "DuckDB", b.peerResults.LoadSeconds, 2)
	b.budgetTable.addMemoryBudget("its peak memory", peak, selectBudget[int64](b, 600e6, 5e9))
	b.budgetTable.addPeerComparison("rank", time.Duration(rank*float64(time.Second)), "igraph", b.peerResults.RankSeconds, 2)
}

// verifyResults panics if riffle's downstream count or top-ranked tables differ from igraph's.
func (b *benchmark) verifyResults() {
	if got := harness.DecodeJSON[int](b.captureRiffleOutput("downstream", b.peerResults.Hub, "--count")); got != b.peerResults.DownstreamCount {
		log.Panicf("%d nodes are downstream of the hub; igraph has %d", got, b.peerResults.DownstreamCount)
	}
	top := harness.DecodeJSON[catalog.ResultList[catalog.Summary]](b.captureRiffleOutput("top", "--kind", "table", "--json")).Results
	for i, expected := range b.peerResults.TopTables {
		// Tables of equal rank may come in any order.
		id, rank := harness.DecodeJSON[model.ID](string(expected[0])), harness.DecodeJSON[float64](string(expected[1]))
		hasSameRank := func(s catalog.Summary) bool { return math.Abs(s.Rank-rank) < 1e-9 }
		if !hasSameRank(top[i]) || !slices.ContainsFunc(top, func(s catalog.Summary) bool { return s.ID == id && hasSameRank(s) }) {
			log.Panicf("table %d is %s at %g; igraph has %s at %g", i+1, top[i].ID, top[i].Rank, id, rank)
		}
	}
}

func (b *benchmark) timeInProcess() {
	c := harness.Must(ingest.WritableStore{Dir: b.storeDir, Now: time.Now}.Open())
	defer c.Close()
	hub := harness.Must(c.Resolve(b.peerResults.Hub))
	b.budgetTable.addPeerComparison("all downstream of HUB, in process", harness.TimeFastest(5, func() { c.ListReachable(hub.Node, model.Downstream) }), "igraph", b.peerResults.DownstreamSeconds, 2)
	for _, n := range c.ListReachable(hub.Node, model.Downstream) {
		if c.Kind(n) == model.KindDashboard {
			b.leafID = string(c.BuildSummary(n).ID)
		}
	}

	// Time every prefix of the peers' queries, and of the last parts of 100 random names.
	queries, random := slices.Collect(maps.Keys(b.peerResults.FilterSecondsByQuery)), rand.New(rand.NewPCG(1, 1))
	for range 100 {
		queries = append(queries, model.LastNamePart(c.Name(random.Uint32N(uint32(c.Len())))))
	}
	var durations []time.Duration
	for _, text := range queries {
		for end := 1; end <= len(text); end++ {
			request := catalog.SearchRequest{Text: text[:end], Limit: 64}
			durations = append(durations, harness.TimeFastest(1, func() { harness.Must(c.FindTopHits(context.Background(), request)) }))
		}
	}
	slices.Sort(durations)
	b.budgetTable.addDurationBudget("a key to its results, p99, in process", durations[len(durations)*99/100], selectBudget(b, 2*time.Millisecond, 8*time.Millisecond))
}

func (b *benchmark) timeSearches() {
	for _, text := range slices.Sorted(maps.Keys(b.peerResults.FilterSecondsByQuery)) {
		b.budgetTable.addPeerComparison("`search "+text+"`", harness.TimeFastest(5, func() { b.runRiffle(nil, "search", text) }), "fzf", b.peerResults.FilterSecondsByQuery[text], selectBudget[float64](b, 2, 10))
	}
}

func (b *benchmark) timeStartup() {
	firstFrame, memory := time.Hour, int64(0)
	for range 5 {
		start := time.Now()
		explorer := harness.StartExplorer(b.binary, b.storeDir)
		firstFrame, memory = min(firstFrame, time.Since(start)), max(memory, explorer.ReadPrivateMemory())
		explorer.Quit()
	}
	b.budgetTable.addDurationBudget("start to the first frame", firstFrame, 50*time.Millisecond)
	if memory > 0 {
		b.budgetTable.addMemoryBudget("its heap and stacks", memory, 60e6)
	}
	b.budgetTable.addDurationBudget("`--version`", harness.TimeFastest(5, func() { b.runRiffle(nil, "--version") }), 15*time.Millisecond)
}

// timeSQL compares the parser with sqlglot, on the compiled models of the projects in -dbt-projects.
func (b *benchmark) timeSQL() budgetTable {
	oracle := harness.Must(os.Create(filepath.Join(b.tempDir, "oracle.jsonl")))
	harness.RunProgram(oracle, "python", "internal/bench/sqlglot/oracle.py", *dbtProjectsDir)
	harness.PanicOnError(oracle.Close())
	fields := strings.Fields(harness.CaptureOutput("go", "test", "./internal/bench/sqlglot", "-run", "^$", "-bench", "Lineage", "-oracle", oracle.Name()))
	parseMetric := func(unit string) float64 { return harness.DecodeJSON[float64](fields[slices.Index(fields, unit)-1]) }
	t := budgetTable{harness.NewTable("work", "riffle", "peer", "budget")}
	t.addPeerComparison("SQL column lineage, a statement", time.Duration(float64(time.Second)/parseMetric("statements/s")), "sqlglot", 1/parseMetric("sqlglot-statements/s"), 100)
	return t
}
