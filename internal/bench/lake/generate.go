//go:build unix

package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

type edgeRow struct {
	Source string  `parquet:"source,plain"`
	Target string  `parquet:"target,plain"`
	Rel    string  `parquet:"rel,dict"`
	Weight float64 `parquet:"weight,dict"`
}

// edgesPerNode is typical of identity graphs.
const edgesPerNode = 10

// formatNodeID formats node number n as a kind and sixteen hexadecimal digits, which are incompressible.
func formatNodeID(n int64) string {
	x := uint64(n+1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	return [...]string{"cookie:", "device:", "cookie:", "email:"}[n%4] + strconv.FormatUint(x^x>>27|1<<63, 16)
}

// generateEdges writes a skewed graph. Most edges join near neighbors, so some are parallel. A fifth
// lead to popular nodes, whose degrees follow Zipf's law, and a twentieth leave one hub.
func generateEdges(directory string, edges int64) error {
	const edgesPerFile = 2_500_000
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return err
	}
	nodes, random := edges/edgesPerNode, rand.New(rand.NewPCG(1, 1))
	next := func() edgeRow {
		source := random.Int64N(nodes)
		target := (source + 1 + random.Int64N(40)) % nodes
		switch choice := random.IntN(20); {
		case choice == 0:
			source = 0
		case choice <= 4:
			target = int64(math.Pow(float64(nodes), random.Float64())) - 1
		}
		return edgeRow{formatNodeID(source), formatNodeID(target), [...]string{"feeds", "feeds", "feeds", "linked"}[random.IntN(4)], float64(1 + random.IntN(4))}
	}
	for writtenCount := int64(0); writtenCount < edges; writtenCount += edgesPerFile {
		if err := writeEdges(filepath.Join(directory, fmt.Sprintf("%05d.parquet", writtenCount/edgesPerFile)), min(edgesPerFile, edges-writtenCount), next); err != nil {
			return err
		}
	}
	return nil
}

func writeEdges(path string, count int64, next func() edgeRow) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := parquet.NewGenericWriter[edgeRow](file, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(500_000))
	for batch := make([]edgeRow, 1000); count > 0 && err == nil; count -= int64(len(batch)) {
		batch = batch[:min(count, int64(len(batch)))]
		for i := range batch {
			batch[i] = next()
		}
		_, err = w.Write(batch)
	}
	return errors.Join(err, w.Close(), file.Close())
}
