//go:build unix

// Readers imports a generated input of every format, at a tenth of its size and in full.
// Processor time or memory that grows much more than tenfold indicates a bug.
//
//	go run ./internal/bench/readers [-only dbt,hadoop] [-scale 0.1]
package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"riffle/internal/bench/harness"
)

var (
	binaryPath     = flag.String("riffle", "", "the program to time (default: built from the working directory)")
	selectedInputs = flag.String("only", "", "comma-separated inputs to run (default: all)")
	scale          = flag.Float64("scale", 1, "multiplies every size")
	keepDir        = flag.String("keep", "", "leave the inputs in this directory")
)

func main() {
	flag.Parse()
	tempDir := harness.Must(os.MkdirTemp("", "riffle-readers"))
	defer os.RemoveAll(tempDir)
	if *binaryPath == "" {
		*binaryPath = harness.BuildRiffle(tempDir)
	}
	fmt.Println("| input | holds | size | a tenth | in full | peak memory |\n|---|---|--:|--:|--:|--:|")
	for _, in := range listInputCases() {
		if *selectedInputs != "" && !slices.Contains(strings.Split(*selectedInputs, ","), in.name) {
			continue
		}
		count := int(float64(in.count) * *scale)
		tenthSize, _ := measureImport(in, count/10, tempDir)
		fullSize, size := measureImport(in, count, tempDir)
		fmt.Printf("| %s | %d %s | %.3g MB | %s | %s | %d MB |\n", in.name, count, in.unit, float64(size)/1e6,
			harness.FormatDuration(tenthSize.CPUTime), harness.FormatDuration(fullSize.CPUTime), fullSize.PeakMemory/1e6)
	}
}

func measureImport(in inputCase, count int, tempDir string) (harness.ResourceUsage, int64) {
	files, store := &inputDirectory{path: filepath.Join(tempDir, "files")}, filepath.Join(tempDir, "store")
	if *keepDir != "" {
		files.path = filepath.Join(*keepDir, in.name)
	}
	harness.PanicOnError(os.RemoveAll(files.path))
	harness.PanicOnError(os.RemoveAll(store))
	in.write(files, count)
	if in.name == "sqlite" {
		return harness.RunProgram(nil, *binaryPath, "scan", "--store", store, filepath.Join(files.path, "port.db")), files.size
	}
	return harness.RunProgram(nil, *binaryPath, "import", "--store", store, files.path), files.size
}

// inputDirectory holds the files of one input, and counts their bytes.
type inputDirectory struct {
	path string
	size int64
}

// fileSegment is a template that a file repeats. {i} is the repetition's index, {j} and {k} are pseudo-random numbers up to {i},
// and {s} is {i} modulo 100.
type fileSegment struct {
	text        string
	repeatCount int
}

func newSegment(text string) fileSegment { return fileSegment{text, 1} }

func (d *inputDirectory) writeFile(name string, segments ...fileSegment) {
	path := filepath.Join(d.path, name)
	harness.PanicOnError(os.MkdirAll(filepath.Dir(path), 0o755))
	file := harness.Must(os.Create(path))
	out := bufio.NewWriter(file)
	for _, segment := range segments {
		format := placeholderReplacer.Replace(segment.text)
		for i := range segment.repeatCount {
			d.size += int64(harness.Must(out.WriteString(expandTemplate(format, i))))
		}
	}
	harness.PanicOnError(out.Flush())
	harness.PanicOnError(file.Close())
}

// writeNumberedFiles writes count files. name and text are templates, expanded with the file's index.
func (d *inputDirectory) writeNumberedFiles(count int, name, text string, trailingSegments ...fileSegment) {
	name, text = placeholderReplacer.Replace(name), placeholderReplacer.Replace(text)
	for i := range count {
		d.writeFile(expandTemplate(name, i), append([]fileSegment{newSegment(expandTemplate(text, i))}, trailingSegments...)...)
	}
}

var placeholderReplacer = strings.NewReplacer("%", "%%", "{i}", "%[1]d", "{j}", "%[2]d", "{k}", "%[3]d", "{s}", "%[4]d")

func expandTemplate(format string, i int) string {
	if !strings.Contains(format, "%[") {
		return strings.ReplaceAll(format, "%%", "%")
	}
	return fmt.Sprintf(format, i, 2654435761%(i+1), 1000000007%(i+1), i%100)
}
