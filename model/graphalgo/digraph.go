// Package graphalgo implements graph algorithms over numbered vertices: connected components, shortest paths and
// critical vertices of directed graphs, and clusters and weak bridges of weighted undirected graphs.
package graphalgo

import (
	"math/bits"
	"slices"

	"riffle/model"
	"riffle/model/flatdata"
)

// Digraph is a directed graph of numbered vertices. A query builds one from only the nodes or columns, and the edges,
// that it needs.
type Digraph struct{ Successors, Predecessors flatdata.Rows[uint32] }

// NewDigraph returns a graph of vertexCount vertices. Each vertex's neighbors are in the order of arcs.
func NewDigraph(vertexCount int, arcs []model.Arc) *Digraph {
	return &Digraph{
		Successors: flatdata.GroupRows(vertexCount, func(put func(uint32, uint32)) {
			for _, arc := range arcs {
				put(arc.From, arc.To)
			}
		}),
		Predecessors: flatdata.GroupRows(vertexCount, func(put func(uint32, uint32)) {
			for _, arc := range arcs {
				put(arc.To, arc.From)
			}
		}),
	}
}

// Len returns the number of vertices.
func (d *Digraph) Len() int { return d.Successors.Len() }

// StrongComponents holds a graph's strongly connected components, numbered in topological order: an arc between two
// components always leads to the higher number.
type StrongComponents struct {
	ComponentOf []uint32 // the component of each vertex
	Members     flatdata.Rows[uint32]
	graph       *Digraph
}

// FindStrongComponents finds the strongly connected components with Kosaraju's algorithm.
func (d *Digraph) FindStrongComponents() *StrongComponents {
	componentOf := slices.Repeat([]uint32{model.NoNode}, d.Len())
	offsets, members := []uint32{0}, make([]uint32, 0, d.Len())
	for _, first := range slices.Backward(ListPostorder(&d.Successors)) {
		if componentOf[first] != model.NoNode {
			continue
		}
		component, start := uint32(len(offsets)-1), len(members)
		componentOf[first], members = component, append(members, first)
		for i := start; i < len(members); i++ {
			for _, v := range d.Predecessors.Row(members[i]) {
				if componentOf[v] == model.NoNode {
					componentOf[v], members = component, append(members, v)
				}
			}
		}
		offsets = append(offsets, uint32(len(members)))
	}
	return &StrongComponents{componentOf, flatdata.NewRows(offsets, members), d}
}

// Len returns the number of components.
func (c *StrongComponents) Len() int { return c.Members.Len() }

// ComputeLevels returns, for each component, the number of components on the longest path to it. The count excludes the
// component itself, and components with no vertex for which isCounted is true.
func (c *StrongComponents) ComputeLevels(isCounted func(vertex uint32) bool) []int {
	levels := make([]int, c.Len())
	for component := range uint32(c.Len()) {
		successorLevel := levels[component]
		if slices.ContainsFunc(c.Members.Row(component), isCounted) {
			successorLevel++
		}
		for _, v := range c.Members.Row(component) {
			for _, next := range c.graph.Successors.Row(v) {
				if to := c.ComponentOf[next]; to != component {
					levels[to] = max(levels[to], successorLevel)
				}
			}
		}
	}
	return levels
}

// CountReachableTargets returns, for each component, how many of targets it contains or has a path to.
func (c *StrongComponents) CountReachableTargets(targets []uint32) []int {
	counts, reached := make([]int, c.Len()), make([]uint64, c.Len())
	for batch := range slices.Chunk(targets, 64) { // one bit for each target
		clear(reached)
		for bit, target := range batch {
			reached[c.ComponentOf[target]] |= 1 << bit
		}
		for _, v := range slices.Backward(c.Members.Values.All()) {
			for _, next := range c.graph.Successors.Row(v) {
				reached[c.ComponentOf[v]] |= reached[c.ComponentOf[next]]
			}
		}
		for component, set := range reached {
			counts[component] += bits.OnesCount64(set)
		}
	}
	return counts
}

// ComputeDistances returns the length of the shortest path from any of starts to each vertex, or NoNode if the vertex is
// unreachable.
func ComputeDistances(successors *flatdata.Rows[uint32], starts ...uint32) []uint32 {
	distances := slices.Repeat([]uint32{model.NoNode}, successors.Len())
	for _, start := range starts {
		distances[start] = 0
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		for _, v := range successors.Row(queue[0]) {
			if distances[v] == model.NoNode {
				distances[v], queue = distances[queue[0]]+1, append(queue, v)
			}
		}
	}
	return distances
}

// FindWeakComponents returns the vertices of each weakly connected component, which ignores the direction of arcs.
func (d *Digraph) FindWeakComponents() flatdata.Rows[uint32] {
	visited, offsets, members := model.NewNodeSet(d.Len()), []uint32{0}, make([]uint32, 0, d.Len())
	for first := range uint32(d.Len()) {
		if !visited.Add(first) {
			continue
		}
		start := len(members)
		members = append(members, first)
		for i := start; i < len(members); i++ {
			for _, row := range [...][]uint32{d.Successors.Row(members[i]), d.Predecessors.Row(members[i])} {
				for _, v := range row {
					if visited.Add(v) {
						members = append(members, v)
					}
				}
			}
		}
		offsets = append(offsets, uint32(len(members)))
	}
	return flatdata.NewRows(offsets, members)
}

// ListPostorder returns every vertex in depth-first postorder: each follows all vertices reachable from it, except within
// a cycle. The search is iterative, so a long path cannot overflow the stack.
func ListPostorder(successors *flatdata.Rows[model.NodeIndex]) []model.NodeIndex {
	type frame struct{ node, next uint32 }
	offsets, targets := successors.Offsets.All(), successors.Values.All()
	order, visited := make([]model.NodeIndex, 0, successors.Len()), model.NewNodeSet(successors.Len())
	var stack []frame
	for root := range model.NodeIndex(successors.Len()) {
		if visited.Add(root) {
			stack = append(stack, frame{root, offsets[root]})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.next == offsets[top.node+1] {
				order, stack = append(order, top.node), stack[:len(stack)-1]
				continue
			}
			n := targets[top.next]
			top.next++
			if visited.Add(n) {
				stack = append(stack, frame{n, offsets[n]})
			}
		}
	}
	return order
}
