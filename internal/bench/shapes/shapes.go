//go:build unix

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"riffle/internal/bench/harness"
)

// graphShape is a kind of graph that the company generator does not make. Its lineage runs from table:first to table:last.
type graphShape struct {
	name        string
	size        int
	column      string // of table:first, if it has column lineage
	searchQuery string
	write       func(s *snapshotWriter, size int)
}

func listShapes() []graphShape {
	return []graphShape{
		{"hub", 60_000, "id", "child 17", writeHub},
		{"chain", 100_000, "id", "step 17", writeChain},
		{"ladder", 100_000, "", "rung 17", writeLadder},
		{"cycle", 250_000, "", "loop 17", writeDenseCycle},
		{"columns", 10_000, "c17", "col:c17", writeWideTables},
		{"prefixes", 100_000, "", "reporting 17", newTreeWriter(func(_ *rand.Rand, i int) string {
			return fmt.Sprintf("warehouse.%sitem_%d", strings.Repeat("consolidated_reporting_", 8), i)
		})},
		{"non-latin", 100_000, "", "注文 заказ", newTreeWriter(func(r *rand.Rand, i int) string {
			words := strings.Fields("注文 顧客 売上 在庫 заказ клиент выручка παραγγελία 주문 고객 طلب ग्राहक")
			return fmt.Sprintf("%s.%s_%s_%d", words[r.IntN(len(words))], words[r.IntN(len(words))], words[r.IntN(len(words))], i)
		})},
		{"sources", 200, "", "shared 17", writeManySources},
	}
}

// snapshotWriter writes one snapshot file for each source into dir.
type snapshotWriter struct {
	dir        string
	random     *rand.Rand
	file       *os.File
	out        *bufio.Writer
	tableCount int
}

func (s *snapshotWriter) beginSource(source string) {
	s.endSource()
	s.file = harness.Must(os.Create(filepath.Join(s.dir, source+".jsonl")))
	s.out = bufio.NewWriter(s.file)
	fmt.Fprintf(s.out, `{"type":"snapshot","version":1,"source":%q,"taken":%q}`+"\n", source, time.Now().Format(time.RFC3339))
}

func (s *snapshotWriter) endSource() {
	if s.file != nil {
		harness.PanicOnError(s.out.Flush())
		harness.PanicOnError(s.file.Close())
		s.file = nil
	}
}

// writeUser writes the edges of the user who runs the commands.
func (s *snapshotWriter) writeUser() {
	fmt.Fprintln(s.out, `{"type":"edge","from":"user:reader","rel":"member_of","to":"group:everyone"}
{"type":"edge","from":"user:reader","rel":"favorited","to":"table:last"}
{"type":"edge","from":"group:everyone","rel":"owns","to":"table:first"}`)
}

// writeTable writes a table. Some have an owner, have failed, or were read recently or long ago, so that every command has work.
func (s *snapshotWriter) writeTable(name string, columns ...string) {
	status := "ok"
	s.tableCount++
	if s.tableCount%97 == 0 {
		status = "failed"
	}
	fmt.Fprintf(s.out, `{"type":"node","id":"table:%s","props":{"bytes":1000,"status":%q},"columns":["%s"]}`+"\n", name, status, strings.Join(append(columns, "id"), `","`))
	if s.random.IntN(3) == 0 {
		fmt.Fprintf(s.out, `{"type":"edge","from":"group:team%d","rel":"owns","to":"table:%s"}`+"\n", s.random.IntN(50), name)
		day := time.Now().AddDate(0, 0, -s.random.IntN(120)).Format(time.DateOnly)
		fmt.Fprintf(s.out, `{"type":"edge","from":"user:u%d","rel":"consumed","to":"table:%s","day":%q}`+"\n", s.random.IntN(2000), name, day)
	}
}

func (s *snapshotWriter) writeEdge(from, to string, columns ...string) {
	pairs := `["id","id"]`
	if len(columns) > 0 {
		for i, column := range columns {
			columns[i] = fmt.Sprintf("[%q,%[1]q]", column)
		}
		pairs = strings.Join(columns, ",")
	}
	fmt.Fprintf(s.out, `{"type":"edge","from":"table:%s","rel":"feeds","to":"table:%s","columns":[%s],"columns_complete":true}`+"\n", from, to, pairs)
}

func writeHub(s *snapshotWriter, size int) {
	for i := range size {
		child := fmt.Sprint("child_", i)
		s.writeTable(child)
		s.writeEdge("first", child)
		s.writeEdge(child, "last")
	}
}

func writeChain(s *snapshotWriter, size int) {
	previous := "first"
	for i := range size {
		step := fmt.Sprint("step_", i)
		s.writeTable(step)
		s.writeEdge(previous, step)
		previous = step
	}
	s.writeEdge(previous, "last")
}

// writeLadder writes two tables for each level, each feeding both of the next, so the number of paths is exponential.
func writeLadder(s *snapshotWriter, size int) {
	previousLevel := []string{"first"}
	for i := 0; i < size; i += 2 {
		level := []string{fmt.Sprint("rung_", i), fmt.Sprint("rung_", i+1)}
		for _, levelNode := range level {
			s.writeTable(levelNode)
			for _, from := range previousLevel {
				s.writeEdge(from, levelNode)
			}
		}
		previousLevel = level
	}
	s.writeEdge(previousLevel[0], "last")
}

// writeDenseCycle writes size edges, fifty from each table to random others.
func writeDenseCycle(s *snapshotWriter, size int) {
	const outDegree = 50
	for i := range size / outDegree {
		s.writeTable(fmt.Sprint("loop_", i))
		for range outDegree {
			s.writeEdge(fmt.Sprint("loop_", i), fmt.Sprint("loop_", s.random.IntN(size/outDegree)))
		}
	}
	s.writeEdge("first", "loop_0")
	s.writeEdge("loop_1", "last")
}

func writeWideTables(s *snapshotWriter, size int) {
	listColumns := func() (names []string) {
		for i := range size {
			names = append(names, fmt.Sprint("c", i))
		}
		return names
	}
	tables := []string{"first", "copy_1", "copy_2", "copy_3", "last"}
	for i, table := range tables {
		s.writeTable(table, listColumns()...)
		if i > 0 {
			s.writeEdge(tables[i-1], table, listColumns()...)
		}
	}
}

// newTreeWriter returns a function that writes a random tree of tables, named by generateName.
func newTreeWriter(generateName func(r *rand.Rand, i int) string) func(*snapshotWriter, int) {
	return func(s *snapshotWriter, size int) {
		names := []string{"first"}
		for i := range size {
			names = append(names, generateName(s.random, i))
			s.writeTable(names[i+1])
			s.writeEdge(names[s.random.IntN(i+1)], names[i+1])
		}
		s.writeEdge(names[size], "last")
	}
}

// writeManySources writes size sources. Each declares 500 tables of its own, and 100 that all share.
func writeManySources(s *snapshotWriter, size int) {
	for source := range size {
		s.beginSource(fmt.Sprint("source", source))
		for i := range 500 {
			privateName, shared := fmt.Sprintf("s%d.own_%d", source, i), fmt.Sprint("common.shared_", i%100)
			s.writeTable(privateName)
			s.writeEdge(shared, privateName)
			if i < 100 {
				s.writeTable(shared)
				s.writeEdge("first", shared)
				s.writeEdge(privateName, "last")
			}
		}
	}
}
