package graphtest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// RandomGraph is a random graph with cycles, self-loops and diamonds, with the raw data that reference implementations
// need. Its nodes are numbered from 0 to NodeCount-1.
type RandomGraph struct {
	*Fixture
	NodeCount int
	Ops       map[[2]int]model.Op
	Users     [][]int // by node number
	Roots     []int
}

// NodeName returns the name of the node with number n.
func (*RandomGraph) NodeName(n int) string { return fmt.Sprint("t", n) }

// NodeNumber returns the number of the node with catalog index n.
func (g *RandomGraph) NodeNumber(n model.NodeIndex) int { return int(g.Name(n)[1] - '0') }

// ListRootRefs returns the refs of Roots.
func (g *RandomGraph) ListRootRefs() []catalog.Ref {
	return g.ResolveRefs(sliceutil.Map(g.Roots, g.NodeName)...)
}

// ComputeDistances returns the distance from roots to each node, by Bellman-Ford relaxation. It uses the edges for which
// includeEdge is true, or all if includeEdge is nil.
func (g *RandomGraph) ComputeDistances(roots []int, includeEdge func(from, to int, op model.Op) bool) []int {
	distances := make([]int, g.NodeCount)
	for n := range distances {
		distances[n] = UnreachableDistance
	}
	for _, root := range roots {
		distances[root] = 0
	}
	for range g.NodeCount {
		for edge, op := range g.Ops {
			if includeEdge == nil || includeEdge(edge[0], edge[1], op) {
				distances[edge[1]] = min(distances[edge[1]], distances[edge[0]]+1)
			}
		}
	}
	return distances
}

// ForEachRandomGraph calls check with each of 300 graphs from a fixed seed.
func ForEachRandomGraph(t *testing.T, check func(g *RandomGraph)) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		g := &RandomGraph{Fixture: New(t), NodeCount: 2 + random.IntN(8), Ops: map[[2]int]model.Op{}}
		for n := range g.NodeCount {
			g.AddNode(g.NodeName(n), model.Node{})
			g.Users = append(g.Users, random.Perm(5)[:random.IntN(4)])
			for _, user := range g.Users[n] {
				g.AddUsage(g.NodeName(n), 1+random.Uint64N(9), fmt.Sprint("user:", user))
			}
		}
		for range random.IntN(5 * g.NodeCount / 2) {
			from, to := random.IntN(g.NodeCount), random.IntN(g.NodeCount)
			op := [...]model.Op{model.OpRead, model.OpRead, model.OpRead, model.OpReadDelta}[random.IntN(4)]
			g.Ops[[2]int{from, to}] |= op
			g.AddEdge(g.NodeName(from), g.NodeName(to), model.Edge{Op: op})
		}
		g.Roots = random.Perm(g.NodeCount)[:1+random.IntN(2)]
		g.BuildCatalog()
		check(g)
	}
}

// UnreachableDistance is the distance of a node that no root reaches.
const UnreachableDistance = 1000
