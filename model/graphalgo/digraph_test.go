package graphalgo_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"riffle/model"
	"riffle/model/graphalgo"
)

// forEachRandomDigraph calls check with small random graphs, which have cycles, self-loops and diamonds.
func forEachRandomDigraph(check func(d *graphalgo.Digraph, arcs []model.Arc)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		size := 2 + random.Uint32N(8)
		var arcs []model.Arc
		for range random.Uint32N(3 * size) {
			if arc := (model.Arc{From: random.Uint32N(size), To: random.Uint32N(size)}); !slices.Contains(arcs, arc) {
				arcs = append(arcs, arc)
			}
		}
		check(graphalgo.NewDigraph(int(size), arcs), arcs)
	}
}

func listAllPaths(arcs []model.Arc, start []uint32, to uint32) (paths [][]uint32) {
	last := start[len(start)-1]
	if last == to {
		return [][]uint32{start}
	}
	for _, arc := range arcs {
		if arc.From == last && !slices.Contains(start, arc.To) {
			paths = append(paths, listAllPaths(arcs, append(slices.Clip(start), arc.To), to)...)
		}
	}
	return paths
}

func TestShortestPathsAndCriticalVerticesMatchBruteForce(t *testing.T) {
	forEachRandomDigraph(func(d *graphalgo.Digraph, arcs []model.Arc) {
		all := listAllPaths(arcs, []uint32{0}, 1)
		slices.SortStableFunc(all, func(a, b []uint32) int { return len(a) - len(b) })
		for _, limit := range []int{1, 3, 1000} {
			got, hasMore := d.FindShortestPaths(0, 1, limit)
			if len(got) != min(limit, len(all)) || hasMore != (len(all) > limit) {
				t.Fatalf("%v: got %v and more=%t, of %v", arcs, got, hasMore, all)
			}
			for i, path := range got {
				same := func(other []uint32) bool { return slices.Equal(path, other) }
				if len(path) != len(all[i]) || !slices.ContainsFunc(all, same) || slices.ContainsFunc(got[:i], same) {
					t.Fatalf("%v: got %v, of %v", arcs, got, all)
				}
			}
		}
		var expected []uint32
		if len(all) > 0 {
			expected = slices.DeleteFunc(slices.Clone(all[0][1:len(all[0])-1]), func(v uint32) bool {
				return slices.ContainsFunc(all, func(path []uint32) bool { return !slices.Contains(path, v) })
			})
		}
		if got := d.FindCriticalVertices(0, 1); !slices.Equal(got, expected) {
			t.Fatalf("%v: critical are %v, expected %v", arcs, got, expected)
		}
	})
}

func TestStrongComponentsMatchMutualReachability(t *testing.T) {
	forEachRandomDigraph(func(d *graphalgo.Digraph, arcs []model.Arc) {
		c, size := d.FindStrongComponents(), uint32(d.Len())
		reaches := func(a, b uint32) bool { return len(listAllPaths(arcs, []uint32{a}, b)) > 0 }
		targets := slices.Repeat([]uint32{0, 1}, 40) // more than one word of bits
		counts := c.CountReachableTargets(targets)
		for a := range size {
			for b := range size {
				if isMutual := reaches(a, b) && reaches(b, a); isMutual != (c.ComponentOf[a] == c.ComponentOf[b]) || reaches(a, b) && c.ComponentOf[a] > c.ComponentOf[b] {
					t.Fatalf("%v: components are %v", arcs, c.ComponentOf)
				}
			}
			expected := 0
			for _, target := range targets[:2] {
				if reaches(a, target) {
					expected += 40
				}
			}
			if counts[c.ComponentOf[a]] != expected {
				t.Fatalf("%v: %d reaches %d targets, expected %d", arcs, a, counts[c.ComponentOf[a]], expected)
			}
		}
	})
}

func TestPostorderListsSuccessorsFirstExceptInCycles(t *testing.T) {
	forEachRandomDigraph(func(d *graphalgo.Digraph, arcs []model.Arc) {
		order := graphalgo.ListPostorder(&d.Successors)
		if len(order) != d.Len() {
			t.Fatalf("%v: postorder %v does not have %d vertices", arcs, order, d.Len())
		}
		for _, arc := range arcs {
			if slices.Index(order, arc.To) > slices.Index(order, arc.From) && len(listAllPaths(arcs, []uint32{arc.To}, arc.From)) == 0 {
				t.Fatalf("%v: %d precedes its successor %d in %v", arcs, arc.From, arc.To, order)
			}
		}
	})
}

func TestPathSearchReportsExhaustedBudget(t *testing.T) {
	// Each vertex of the only path has an arc into a long chain that leads only back to the start.
	const length = 5000
	var arcs []model.Arc
	for v := range uint32(length) {
		arcs = append(arcs, model.Arc{From: v, To: v + 1}, model.Arc{From: v, To: length + 1}, model.Arc{From: length + 1 + v, To: (length + 2 + v) % (2*length + 1)})
	}
	if paths, hasMore := graphalgo.NewDigraph(2*length+1, arcs).FindShortestPaths(0, length, 5); len(paths) != 1 || !hasMore {
		t.Errorf("got %d paths, and more=%t", len(paths), hasMore)
	}
}
