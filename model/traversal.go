package model

import (
	"math/bits"
	"slices"

	"riffle/model/flatdata"
)

// Direction is the direction in which to follow feeds edges.
type Direction uint8

// The directions.
const (
	Downstream Direction = iota
	Upstream
)

func (d Direction) String() string {
	if d == Upstream {
		return "upstream"
	}
	return "downstream"
}

// Reverse returns the other direction.
func (d Direction) Reverse() Direction { return 1 - d }

// Adjacency returns each node's lineage neighbors in direction d.
func (g *Graph) Adjacency(d Direction) *flatdata.Rows[NodeIndex] {
	if d == Upstream {
		return &g.Upstream
	}
	return &g.Downstream
}

// NodeSet is a bit set of node indexes.
type NodeSet []uint64

// NewNodeSet returns an empty set for node indexes below size.
func NewNodeSet(size int) NodeSet { return make(NodeSet, (size+63)/64) }

// Has reports whether a node is in the set.
func (s NodeSet) Has(n NodeIndex) bool { return s[n/64]&(1<<(n%64)) != 0 }

// Add puts a node in the set, and reports whether it is new.
func (s NodeSet) Add(n NodeIndex) bool {
	wasPresent := s.Has(n)
	s[n/64] |= 1 << (n % 64)
	return !wasPresent
}

// Remove takes a node out of the set.
func (s NodeSet) Remove(n NodeIndex) { s[n/64] &^= 1 << (n % 64) }

// Len returns the number of nodes in the set.
func (s NodeSet) Len() int {
	count := 0
	for _, word := range s {
		count += bits.OnesCount64(word)
	}
	return count
}

// Traversal is the result of a breadth-first traversal. It lists each node once, at its shortest distance from the roots.
type Traversal struct {
	Nodes        []NodeIndex // the roots first, then depth by depth
	DepthOffsets []int       // the index in Nodes at which each depth begins, then len(Nodes)
	VisitedNodes NodeSet
	IsTruncated  bool // the depth limit stopped the traversal before it visited every reachable node
}

// NodesAtDepth returns the nodes at distance depth from the roots.
func (t *Traversal) NodesAtDepth(depth int) []NodeIndex {
	return t.Nodes[t.DepthOffsets[depth]:t.DepthOffsets[depth+1]]
}

// MaxDepth returns the greatest distance reached.
func (t *Traversal) MaxDepth() int { return len(t.DepthOffsets) - 2 }

// NodesWithoutRoots returns the nodes reached, without the roots.
func (t *Traversal) NodesWithoutRoots() []NodeIndex { return t.Nodes[t.DepthOffsets[1]:] }

// Traverse follows the lineage breadth first from roots in direction d, up to maxDepth edges. A maxDepth of zero means no
// limit.
func (g *Graph) Traverse(d Direction, maxDepth int, roots ...NodeIndex) *Traversal {
	t := &Traversal{DepthOffsets: []int{0}, VisitedNodes: NewNodeSet(g.Len())}
	for _, root := range roots {
		if t.VisitedNodes.Add(root) {
			t.Nodes = append(t.Nodes, root)
		}
	}
	for depth := 0; ; depth++ {
		visitedCount := len(t.Nodes)
		t.DepthOffsets = append(t.DepthOffsets, visitedCount)
		if maxDepth > 0 && depth == maxDepth {
			t.IsTruncated = t.hasUnvisitedNeighbor(g.Adjacency(d), t.NodesAtDepth(depth))
			return t
		}
		t.expandFrontier(g.Adjacency(d), t.NodesAtDepth(depth))
		if len(t.Nodes) == visitedCount {
			return t
		}
	}
}

// expandFrontier appends the unvisited neighbors of frontier to Nodes. It copies a batch of neighbors before it tests any, so
// that cache misses overlap and few branches are mispredicted.
func (t *Traversal) expandFrontier(adjacency *flatdata.Rows[NodeIndex], frontier []NodeIndex) {
	if len(frontier) < 256 { // too few to justify verifying the checksums of the complete arrays
		for _, n := range frontier {
			t.keepUnvisited(append(t.Nodes, adjacency.Row(n)...))
		}
		return
	}
	offsets, targets := adjacency.Offsets.All(), adjacency.Values.All()
	var spans [256][2]uint32
	for batch := range slices.Chunk(frontier, len(spans)) {
		count, nodes := 0, t.Nodes
		for _, n := range batch {
			start, end := offsets[n], offsets[n+1]
			spans[count%len(spans)] = [2]uint32{start, end}
			if start != end {
				count++
			}
		}
		for _, span := range spans[:count] {
			nodes = append(nodes, targets[span[0]:span[1]]...)
		}
		t.keepUnvisited(nodes)
	}
}

// keepUnvisited takes Nodes with candidates appended, and keeps the candidates that were not yet visited.
func (t *Traversal) keepUnvisited(nodes []NodeIndex) {
	kept := len(t.Nodes)
	for _, n := range nodes[kept:] {
		word := t.VisitedNodes[n/64]
		nodes[kept], t.VisitedNodes[n/64] = n, word|1<<(n%64)
		kept += int(^word >> (n % 64) & 1)
	}
	t.Nodes = nodes[:kept]
}

func (t *Traversal) hasUnvisitedNeighbor(adjacency *flatdata.Rows[NodeIndex], frontier []NodeIndex) bool {
	for _, n := range frontier {
		for _, next := range adjacency.Row(n) {
			if !t.VisitedNodes.Has(next) {
				return true
			}
		}
	}
	return false
}
