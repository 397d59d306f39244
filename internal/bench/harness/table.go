//go:build unix

package harness

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
)

// Table is a Markdown table whose rows grow by one or more cells at a time.
type Table struct {
	Header    []string
	rowLabels []string
	cells     map[string][]string // by row label
}

// NewTable returns a table without rows.
func NewTable(header ...string) *Table {
	return &Table{Header: header, cells: map[string][]string{}}
}

// AddCells appends cells to the row with label, and creates the row if needed.
func (t *Table) AddCells(label string, cells ...string) {
	if t.cells[label] == nil {
		t.rowLabels = append(t.rowLabels, label)
	}
	t.cells[label] = append(t.cells[label], cells...)
}

// Print writes a blank line and the table to standard output.
func (t *Table) Print() {
	fmt.Printf("\n| %s |\n|---%s|\n", strings.Join(t.Header, " | "), strings.Repeat("|--:", len(t.Header)-1))
	for _, label := range t.rowLabels {
		fmt.Printf("| %s | %s |\n", label, strings.Join(t.cells[label], " | "))
	}
}

// DescribeHardware returns the machine's processor, memory, platform and Go version.
func DescribeHardware() string {
	readProperty := func(file, pattern string) string {
		text, _ := os.ReadFile(file) // only Linux has these files
		if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
			return string(match[1])
		}
		return "unknown"
	}
	return fmt.Sprintf("%d cores of %s, memory %s, %s/%s, %s", runtime.NumCPU(),
		readProperty("/proc/cpuinfo", `model name\s*: (.*)`), readProperty("/proc/meminfo", `MemTotal:\s*(.*)`), runtime.GOOS, runtime.GOARCH, runtime.Version())
}
