//go:build servers && unix

// Transfer times `riffle job run` from one PostgreSQL database to another, beside psql's piped COPY.
// It starts a server of its own on loopback.
//
//	go build && go run -tags servers ./internal/bench/transfer -riffle ./riffle -rows 10000000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"riffle/internal/bench/harness"
	"riffle/internal/testutil/testserver"
)

var (
	binaryPath = flag.String("riffle", "./riffle", "the program to measure")
	rowCount   = flag.Int("rows", 1_000_000, "how many rows to move")
	runCount   = flag.Int("runs", 3, "number of runs of each method, alternating")
)

const (
	partitionDay      = "2024-03-01"
	columnDefinitions = "(id bigint, day date, customer integer, amount numeric(12,2), placed timestamptz, paid boolean, note text)"
	insertSQL         = `INSERT INTO orders SELECT n, '` + partitionDay + `', n %% 100000, n %% 99991 / 100.0, timestamptz '` + partitionDay + `' + n * interval '8 ms', n %% 3 = 0,
		CASE WHEN n %% 10 > 0 THEN 'order für ' || left(md5(n::text), 12) END FROM generate_series(1, %d) n; VACUUM FREEZE orders;`
	checksumSQL = "SELECT count(*), sum(hashtext(t::text)) FROM %s t"
	jobFile     = `name = "copy"
owner = "bench"
schedule = "0 6 * * *"
from = "source"
to = "target"
target = "copied"
partition = "day"
sql = "select * from orders where day = :ds"
`
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	adapter := &testingAdapter{ctx: ctx}
	defer adapter.runCleanups()
	pg := testserver.StartPostgres(adapter, "max_wal_size=4GB", "autovacuum=off")
	pg.RunPsql("postgres", "postgres", "CREATE DATABASE target; CREATE TABLE orders "+columnDefinitions+";"+fmt.Sprintf(insertSQL, *rowCount))
	expected := pg.RunPsql("postgres", "postgres", fmt.Sprintf(checksumSQL, "orders"))
	source, target := pg.URL("postgres", "postgres"), pg.URL("postgres", "target")

	dir := harness.Must(os.MkdirTemp("", "riffle-transfer"))
	defer os.RemoveAll(dir)
	config, file := filepath.Join(dir, "config.toml"), filepath.Join(dir, "copy.toml")
	harness.PanicOnError(os.WriteFile(config, fmt.Appendf(nil, "[connections.source]\nurl = %q\n[connections.target]\nurl = %q\n", source, target), 0o600))
	harness.PanicOnError(os.WriteFile(file, []byte(jobFile), 0o600))

	const pipelineScript = `psql -Xq "$1" -c "COPY (select * from orders where day = '$3') TO STDOUT" | psql -Xq "$2" -c "COPY copied FROM STDIN"`
	methods := []*transferMethod{
		{name: "`psql` to `psql`", setupSQL: "CREATE TABLE copied " + columnDefinitions + ";", command: []string{"sh", "-c", pipelineScript, "sh", source, target, partitionDay}},
		{name: "`riffle job run`", command: []string{*binaryPath, "--config", config, "--store", filepath.Join(dir, "store"), "job", "run", file, "--date", partitionDay}},
	}
	for range *runCount {
		for _, method := range methods {
			pg.RunPsql("postgres", "target", "DROP TABLE IF EXISTS copied;"+method.setupSQL+"CHECKPOINT")
			method.measureRun(ctx, pg)
			if got := pg.RunPsql("postgres", "target", fmt.Sprintf(checksumSQL, "copied")); got != expected || !strings.HasPrefix(got, fmt.Sprint(*rowCount, "|")) {
				log.Panicf("%s copied rows whose count and checksum are %s, not %s", method.name, got, expected)
			}
		}
	}
	fmt.Printf("| %d rows | best of %d | against `psql` | client's CPU | server's CPU | peak memory |\n|---|--:|--:|--:|--:|--:|\n", *rowCount, *runCount)
	for _, method := range methods {
		fastest := slices.Min(method.wallSeconds)
		fmt.Printf("| %s | %.2f s | %.2f | %.2f s | %.2f s | %d MB |\n", method.name, fastest, fastest/slices.Min(methods[0].wallSeconds), slices.Min(method.clientCPUSeconds), slices.Min(method.serverCPUSeconds), method.peakMemory/1e6)
	}
}

// transferMethod is one way to copy the rows, and its measurements.
type transferMethod struct {
	name, setupSQL                                  string
	command                                         []string
	wallSeconds, clientCPUSeconds, serverCPUSeconds []float64
	peakMemory                                      int64
}

func (m *transferMethod) measureRun(ctx context.Context, pg *testserver.Postgres) {
	before := readServerCPUTime(pg)
	usage := harness.RunCommand(exec.CommandContext(ctx, m.command[0], m.command[1:]...))
	m.wallSeconds = append(m.wallSeconds, usage.WallTime.Seconds())
	m.clientCPUSeconds = append(m.clientCPUSeconds, usage.CPUTime.Seconds())
	m.serverCPUSeconds = append(m.serverCPUSeconds, (readServerCPUTime(pg) - before).Seconds())
	m.peakMemory = max(m.peakMemory, usage.PeakMemory)
}

// readServerCPUTime returns the CPU time of the server's finished sessions, each of which was a child process.
func readServerCPUTime(pg *testserver.Postgres) time.Duration {
	time.Sleep(time.Second) // lets the sessions exit
	pidFile := harness.Must(os.ReadFile(filepath.Join(pg.DataDirectory, "postmaster.pid")))
	return harness.DecodeJSON[harness.PID](strings.Fields(string(pidFile))[0]).ReadChildrenCPUTime()
}
