//go:build unix

// Shapes times every command and screen on graphs of extreme shapes, at a tenth of their size and in full.
// A time that grows much more than tenfold indicates a bug.
//
//	go run ./internal/bench/shapes [-only hub,chain] [-all]
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/internal/bench/harness"
)

var (
	binaryPath     = flag.String("riffle", "", "the program to time (default: built from the working directory)")
	selectedShapes = flag.String("only", "", "comma-separated shapes to run (default: all)")
	shouldPrintAll = flag.Bool("all", false, "print every time, not only each shape's import and its slowest command and screen")
	keepDir        = flag.String("keep", "", "leave the stores in this directory")
)

func listCommandLines(s graphShape, files string) []string {
	lines := []string{
		"import " + files, "import " + files, "search " + s.searchQuery, "top", "sample", "sources", "home", "alerts", "metrics", "person", "team everyone",
		"show first", "show last", "experts first", "upstream last", "downstream first", "impact first", "impact first --limit 50", "impact first --tell",
		"cause last", "path first last", "order first", "whatif first", "stale", "stale --days 30", "critical", "critical --limit 20", "check",
		"graph first", "graph first --depth 0", "suspects first", "export", "export first", "diff", "verify", "describe first text", "notes",
	}
	if s.column != "" {
		lines = append(lines, "downstream first#"+s.column, "upstream last#"+s.column, "impact first#"+s.column, "whatif first#"+s.column, "path first#"+s.column+" last")
	}
	return lines
}

type commandTiming struct {
	line                string
	tenthSize, fullSize harness.ResourceUsage
}

func main() {
	flag.Parse()
	harness.PanicOnError(os.Setenv("RIFFLE_USER", "reader"))
	workDir := *keepDir
	if workDir == "" {
		workDir = harness.Must(os.MkdirTemp("", "riffle-shapes"))
		defer os.RemoveAll(workDir)
	}
	if *binaryPath == "" {
		*binaryPath = harness.BuildRiffle(workDir)
	}
	fmt.Println("| shape | work | a tenth | in full | peak memory |\n|---|---|--:|--:|--:|")
	for _, s := range listShapes() {
		if *selectedShapes == "" || slices.Contains(strings.Split(*selectedShapes, ","), s.name) {
			printCommandTimings(s, timeShape(s, filepath.Join(workDir, s.name)))
			printScreenTimings(s, harness.TimeScreens(*binaryPath, filepath.Join(workDir, s.name, "store"), "table:first", "table:last"))
		}
	}
}

func timeShape(s graphShape, dir string) []commandTiming {
	files, store := filepath.Join(dir, "files"), filepath.Join(dir, "store")
	lines := listCommandLines(s, files)
	timings := make([]commandTiming, len(lines))
	for _, size := range []int{s.size / 10, s.size} {
		harness.PanicOnError(os.RemoveAll(dir))
		harness.PanicOnError(os.MkdirAll(files, 0o777))
		writer := &snapshotWriter{dir: files, random: rand.New(rand.NewPCG(1, 1))}
		writer.beginSource(s.name)
		writer.writeUser()
		s.write(writer, size)
		writer.endSource()
		for i, line := range lines {
			usage := harness.RunProgram(nil, *binaryPath, append([]string{"--store", store}, strings.Fields(line)...)...)
			timings[i] = commandTiming{"`" + strings.TrimSuffix(line, " "+files) + "`", timings[i].fullSize, usage}
		}
	}
	return timings
}

func printCommandTimings(s graphShape, timings []commandTiming) {
	if !*shouldPrintAll {
		timings = timings[1:]
		slices.SortFunc(timings[1:], func(a, b commandTiming) int { return int(b.fullSize.WallTime - a.fullSize.WallTime) })
		timings = timings[:2]
	}
	for _, t := range timings {
		fmt.Printf("| %s | %s | %s | %s | %d MB |\n", s.name, t.line, harness.FormatDuration(t.tenthSize.WallTime), harness.FormatDuration(t.fullSize.WallTime), t.fullSize.PeakMemory/1e6)
	}
}

func printScreenTimings(s graphShape, screens []harness.ScreenTiming) {
	if !*shouldPrintAll {
		screens = []harness.ScreenTiming{slices.MaxFunc(screens, func(a, b harness.ScreenTiming) int { return int(a.Latency - b.Latency) })}
	}
	for _, screen := range screens {
		fmt.Printf("| %s | screen: %s | | %s | |\n", s.name, screen.Name, harness.FormatDuration(screen.Latency))
	}
}
