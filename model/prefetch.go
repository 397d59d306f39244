package model

import (
	"runtime"

	"riffle/model/flatdata"
)

// prefetchBatchSize is the number of nodes prefetched together. Records are stored in import order, so a pass in ID order
// mostly waits on cache misses. Reading a batch in a tight loop first lets those misses overlap.
const prefetchBatchSize = 64

// ForEachNode calls visit with each node in [start, end), decoded as by ReadNodeInto. It prefetches the records, which
// makes it faster than such a loop.
func (g *Graph) ForEachNode(start, end NodeIndex, visit func(n NodeIndex, node *Node)) {
	var node Node
	for n := start; n < end; n++ {
		if (n-start)%prefetchBatchSize == 0 {
			PrefetchRecords(g.Sources, &g.Members, n, end)
		}
		g.ReadNodeInto(n, &node)
		visit(n, &node)
	}
}

// PrefetchRecords loads into the CPU cache the records of the next batch of rows of members in [start, end). It returns the
// end of that batch.
func PrefetchRecords(sources []*Source, members *flatdata.Rows[NodeMember], start, end uint32) uint32 {
	const cacheLineBytes, linesPerRecord = 64, 4
	var records [prefetchBatchSize][]byte
	count, end := 0, min(end, start+prefetchBatchSize)
	for _, m := range members.Values.Slice(members.Offsets.At(start), members.Offsets.At(end)) {
		source := sources[m.SourceIndex]
		if refs := source.statements.Row(m.LocalID); len(refs) > 0 && count < len(records) {
			records[count] = source.pages[refs[0].page-1].UnverifiedValues()[refs[0].offset:]
			count++
		}
	}
	sum := byte(0)
	for _, record := range records[:count] {
		for offset := 0; offset < min(len(record), linesPerRecord*cacheLineBytes); offset += cacheLineBytes {
			sum += record[offset]
		}
	}
	runtime.KeepAlive(sum)
	return end
}
