//go:build unix

// Bench times riffle and its peers in one run, on generated snapshots, and prints the headline tables of the benchmarks page.
// Run it from the module's root:
//
//	go run ./internal/bench -seed 23 -scales 1,10 [-peers ENVIRONMENT] [-dbt-projects DIRECTORY]
//
// The peers are DuckDB (loading), igraph (rank and traversal), fzf (search) and sqlglot (SQL lineage). Without -peers, they are
// installed from conda-forge into a temporary directory, which needs micromamba. To install them once:
//
//	micromamba create -p ENVIRONMENT -c conda-forge python=3.12 python-duckdb python-igraph sqlglot fzf
//
// A Python virtual environment also works as ENVIRONMENT, with fzf on the PATH. On Debian:
//
//	apt-get install fzf python3-venv
//	python3 -m venv ENVIRONMENT && ENVIRONMENT/bin/pip install duckdb igraph sqlglot
//
// The comparison with sqlglot needs real SQL, which the repository does not hold, so it runs only with -dbt-projects.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"riffle/internal/bench/harness"
)

var (
	dbtProjectsDir  = flag.String("dbt-projects", "", "a directory with the target directories of compiled dbt projects, for the comparison with sqlglot")
	binaryPath      = flag.String("riffle", "", "the program to time (default: built from the working directory)")
	peerEnvironment = flag.String("peers", "", "an environment with Python, DuckDB, igraph, sqlglot and fzf (default: created with micromamba)")
	scales          = flag.String("scales", "1,10", "comma-separated scales of the generator")
	seed            = flag.String("seed", "1", "the generator's seed")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	tempDir := harness.Must(os.MkdirTemp("", "riffle-bench"))
	defer os.RemoveAll(tempDir)
	if *peerEnvironment == "" {
		*peerEnvironment = filepath.Join(tempDir, "peers")
		harness.RunProgram(os.Stderr, "micromamba", "create", "-qy", "-p", *peerEnvironment, "-c", "conda-forge", "python=3.12", "fzf", "python-igraph", "python-duckdb", "sqlglot")
	}
	harness.PanicOnError(os.Setenv("PATH", filepath.Join(*peerEnvironment, "bin")+":"+os.Getenv("PATH")))
	if *binaryPath == "" {
		*binaryPath = harness.BuildRiffle(tempDir)
	}
	b := &benchmark{
		binary: *binaryPath, tempDir: tempDir, snapshotPath: filepath.Join(tempDir, "company.jsonl"), storeDir: filepath.Join(tempDir, "store"),
		budgetTable: budgetTable{harness.NewTable("work")}, commandTable: harness.NewTable("`riffle …`"), screenTable: harness.NewTable("screen"), endpointTable: harness.NewTable("`/api/v1/…`"),
	}
	for scale := range strings.SplitSeq(*scales, ",") {
		b.runScale(scale)
	}
	fmt.Printf("Seed %s, on %s.\n", *seed, harness.DescribeHardware())
	b.budgetTable.Print()
	if *dbtProjectsDir != "" {
		b.timeSQL().Print()
	}
	b.commandTable.Print()
	b.screenTable.Print()
	b.endpointTable.Print()
}

// peerResults is the output of peers.py.
type peerResults struct {
	LoadSeconds          float64              `json:"duckdb_load_s"`
	Hub                  string               `json:"hub"`
	RankSeconds          float64              `json:"igraph_rank_s"`
	TopTables            [][2]json.RawMessage `json:"igraph_top"`
	DownstreamSeconds    float64              `json:"igraph_downstream_s"`
	DownstreamCount      int                  `json:"igraph_downstream"`
	FilterSecondsByQuery map[string]float64   `json:"fzf_s"`
}

type benchmark struct {
	binary, tempDir, snapshotPath, storeDir  string
	budgetTable                              budgetTable
	commandTable, screenTable, endpointTable *harness.Table

	isLargeScale bool // the budgets of scale 10 apply
	peerResults  peerResults
	leafID       string // the dashboard that is furthest downstream of the hub
}

func (b *benchmark) runScale(scale string) {
	log.Printf("Scale %s…", scale)
	b.isLargeScale = harness.Must(strconv.ParseFloat(scale, 64)) > 1
	b.budgetTable.Header = append(b.budgetTable.Header, "scale "+scale, "peer", "budget")
	for _, t := range []*harness.Table{b.commandTable, b.screenTable, b.endpointTable} {
		t.Header = append(t.Header, "scale "+scale)
	}

	harness.GenerateSnapshot(b.snapshotPath, scale, *seed)
	b.warmPageCache()
	b.peerResults = harness.DecodeJSON[peerResults](harness.CaptureOutput("python", "internal/bench/peers.py", b.snapshotPath, "duckdb", "igraph", "fzf"))
	b.timeImport()
	b.verifyResults()
	b.timeInProcess()
	b.timeSearches()
	b.timeStartup()
	b.timeCommands()
	b.timeScreens()
	b.timeEndpoints()
}

// warmPageCache reads the snapshot, so that neither riffle nor a peer waits for the disk.
func (b *benchmark) warmPageCache() {
	file := harness.Must(os.Open(b.snapshotPath))
	defer file.Close()
	harness.Must(io.Copy(io.Discard, file))
}

func (b *benchmark) runRiffle(out io.Writer, args ...string) harness.ResourceUsage {
	return harness.RunProgram(out, b.binary, append([]string{"--store", b.storeDir}, args...)...)
}

func (b *benchmark) captureRiffleOutput(args ...string) string {
	var out strings.Builder
	b.runRiffle(&out, args...)
	return out.String()
}

// selectBudget returns small at scale 1 and below, and large above it.
func selectBudget[T any](b *benchmark, small, large T) T {
	if b.isLargeScale {
		return large
	}
	return small
}
