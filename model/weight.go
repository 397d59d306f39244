package model

import (
	"cmp"
	"math"
	"slices"

	"riffle/model/flatdata"
)

// splitWeight returns the weight in an edge's record, and the encoded fields before and after it.
func splitWeight(record string) (before string, weight float64, after string) {
	if record == "" {
		return "", 0, ""
	}
	d := recordDecoder(record)
	d.readString()
	d.readUvarint()
	d.readUvarint()
	before = record[:len(record)-len(d)]
	weight = math.Float64frombits(d.readUvarint())
	return before, weight, string(d)
}

// AddWeights returns a+b clamped to the finite range, because JSON cannot represent infinity.
func AddWeights(a, b float64) float64 { return max(-math.MaxFloat64, min(a+b, math.MaxFloat64)) }

// SumEdgeWeights returns the sum of the weights of the edges with relation rel between from and to, or zero if none has a
// weight.
func (g *Graph) SumEdgeWeights(from NodeIndex, rel Rel, to NodeIndex) (sum float64) {
	g.forEachEdge(from, to, func(start NodeMember, row EdgeRow) {
		if source := g.Sources[start.SourceIndex]; source.Rels[row.Rel] == rel {
			_, weight, _ := splitWeight(source.readRecord(row.record))
			sum = AddWeights(sum, weight)
		}
	})
	return sum
}

// compareEdges orders two edge rows of one ID. isParallel reports whether they differ at most in weight.
func (s *Source) compareEdges(a, b EdgeRow) (order int, isParallel bool) {
	key := func(e EdgeRow) uint64 { return uint64(e.To)<<32 | uint64(e.Rel)<<8 | uint64(e.Op) }
	if x, y := key(a), key(b); x != y {
		return cmp.Compare(x, y), false
	}
	aBefore, aWeight, aAfter := splitWeight(s.readRecord(a.record))
	bBefore, bWeight, bAfter := splitWeight(s.readRecord(b.record))
	order = cmp.Or(cmp.Compare(aBefore, bBefore), cmp.Compare(aAfter, bAfter))
	return cmp.Or(order, cmp.Compare(aWeight, bWeight)), order == 0
}

func (s *Source) sortEdges(row []EdgeRow) {
	slices.SortFunc(row, func(a, b EdgeRow) int {
		order, _ := s.compareEdges(a, b)
		return order
	})
}

// removeDuplicateEdges removes duplicate edges, which overlapping parts produce.
func (s *Source) removeDuplicateEdges() {
	s.Edges.RewriteRows(func(row []EdgeRow) []EdgeRow {
		s.sortEdges(row)
		return slices.CompactFunc(row, func(a, b EdgeRow) bool {
			order, _ := s.compareEdges(a, b)
			return order == 0
		})
	})
}

// sumParallelEdges replaces the edges that differ only in weight with one edge that has the sum of their weights.
func (s *Source) sumParallelEdges() {
	var sums Builder
	s.Edges.RewriteRows(func(row []EdgeRow) []EdgeRow {
		s.sortEdges(row)
		kept := row[:0]
		for start, end := 0, 0; start < len(row); start = end {
			for end = start + 1; end < len(row); end++ {
				if _, isParallel := s.compareEdges(row[start], row[end]); !isParallel {
					break
				}
			}
			kept = append(kept, s.sumEdgeWeights(row[start:end], &sums))
		}
		return kept
	})
	for _, page := range sums.pages {
		s.pages = append(s.pages, flatdata.NewArray(page))
	}
	s.PageCount = len(s.pages)
}

// sumEdgeWeights returns one row with the total weight of parallelRows. If that needs a new record, it is written to sums, whose
// pages the caller must append to the source's.
func (s *Source) sumEdgeWeights(parallelRows []EdgeRow, sums *Builder) EdgeRow {
	row := parallelRows[0]
	if len(parallelRows) == 1 {
		return row
	}
	before, first, after := splitWeight(s.readRecord(row.record))
	sum := first
	for _, other := range parallelRows[1:] {
		_, weight, _ := splitWeight(s.readRecord(other.record))
		sum = AddWeights(sum, weight)
	}
	if sum != first {
		sums.scratchBuffer = append(sums.scratchBuffer[:0], before...)
		sums.scratchBuffer.writeUvarint(math.Float64bits(sum))
		sums.scratchBuffer = append(sums.scratchBuffer, after...)
		row.record = sums.storeScratch()
		row.record.page += uint32(len(s.pages))
	}
	return row
}
