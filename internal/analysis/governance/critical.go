package governance

import (
	"math/bits"
	"runtime"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/flatdata"
	"riffle/model/graphalgo"
	"riffle/model/parallel"
)

// CriticalNode is a single point of failure: a node that others are built from.
type CriticalNode struct {
	Node        model.NodeIndex
	PeopleCount int // distinct people who used the node or anything downstream in the usage window
}

// ListCriticalNodes returns the nodes that have downstream nodes and at least one dependent person, ordered by descending
// PeopleCount and then by rank.
func ListCriticalNodes(c *catalog.Catalog) []CriticalNode {
	var people, usedNodes []model.NodeIndex
	for n := range model.NodeIndex(c.Len()) {
		if c.Graph.ConsumedResources.RowLen(n) > 0 && !c.Graph.Flags.At(n).HasAny(model.FlagNonHuman) {
			people = append(people, n)
		}
		if c.Graph.Consumers.RowLen(n) > 0 {
			usedNodes = append(usedNodes, n)
		}
	}
	liveNodes := c.Graph.Traverse(model.Upstream, 0, usedNodes...).Nodes
	graph := newCondensedGraph(c, liveNodes)
	counts := graph.countDependentPeople(people)

	var keyed []flatdata.KeyedIndex
	for _, n := range liveNodes {
		if count := counts[graph.componentOf[n]]; count > 0 && c.Graph.Downstream.RowLen(n) > 0 {
			keyed = append(keyed, flatdata.KeyedIndex{Key: uint64(len(people)-int(count))<<32 | uint64(c.Graph.RankOrdinals.At(n)), Index: n})
		}
	}
	flatdata.SortByKey(keyed)
	return sliceutil.Map(keyed, func(k flatdata.KeyedIndex) CriticalNode { return CriticalNode{k.Index, len(people) - int(k.Key>>32)} })
}

// condensedGraph is the condensation of a lineage subgraph: each strongly connected component is one vertex. The inputs of a
// component have higher numbers than it has.
type condensedGraph struct {
	graph       *model.Graph
	componentOf []uint32 // by node index
	inputs      flatdata.Rows[uint32]
}

// newCondensedGraph condenses the subgraph of nodes, which must include all of their inputs.
func newCondensedGraph(c *catalog.Catalog, nodes []model.NodeIndex) *condensedGraph {
	graph := &condensedGraph{graph: c.Graph, componentOf: make([]uint32, c.Len())}
	for v, n := range nodes {
		graph.componentOf[n] = uint32(v)
	}
	var arcs []model.Arc
	for v, n := range nodes {
		for _, input := range c.Graph.Upstream.Row(n) {
			arcs = append(arcs, model.Arc{From: uint32(v), To: graph.componentOf[input]})
		}
	}
	components := graphalgo.NewDigraph(len(nodes), arcs).FindStrongComponents()
	for v, n := range nodes {
		graph.componentOf[n] = components.ComponentOf[v]
	}
	graph.inputs = flatdata.GroupRows(components.Len(), func(put func(uint32, uint32)) {
		for _, arc := range arcs {
			put(components.ComponentOf[arc.From], components.ComponentOf[arc.To])
		}
	})
	return graph
}

// peopleBitset is a bit set of the people in one batch. Its size is one cache line.
type peopleBitset [8]uint64

// countDependentPeople returns how many of people depend on each component. It makes one upstream pass for each batch of people.
func (g *condensedGraph) countDependentPeople(people []model.NodeIndex) []int32 {
	batches := slices.Collect(slices.Chunk(people, 64*len(peopleBitset{})))
	counts := make([][]int32, max(1, min(runtime.GOMAXPROCS(0), len(batches), 4)))
	workers := make([]func(), len(counts))
	for i := range workers {
		workers[i] = func() {
			counts[i] = make([]int32, g.inputs.Len())
			bitsets := make([]peopleBitset, g.inputs.Len())
			for b := i; b < len(batches); b += len(workers) {
				g.countPeopleBatch(batches[b], bitsets, counts[i])
			}
		}
	}
	parallel.Run(workers...)
	for _, workerCounts := range counts[1:] {
		for component, count := range workerCounts {
			counts[0][component] += count
		}
	}
	return counts[0]
}

// countPeopleBatch adds one batch of people to counts. The scratch slice bitsets must be zero on entry, and is zero on return.
func (g *condensedGraph) countPeopleBatch(people []model.NodeIndex, bitsets []peopleBitset, counts []int32) {
	reached := model.NewNodeSet(len(bitsets))
	for bit, person := range people {
		for _, use := range g.graph.ConsumedResources.Row(person) {
			bitsets[g.componentOf[use.Node]][bit/64] |= 1 << (bit % 64)
			reached.Add(g.componentOf[use.Node])
		}
	}
	for component := range uint32(len(bitsets)) {
		if !reached.Has(component) {
			continue
		}
		bitset := &bitsets[component]
		for _, input := range g.inputs.Row(component) {
			reached.Add(input)
			for i, word := range bitset {
				bitsets[input][i] |= word
			}
		}
		for _, word := range bitset {
			counts[component] += int32(bits.OnesCount64(word))
		}
		*bitset = peopleBitset{}
	}
}
