package graphalgo

import (
	"container/heap"
	"slices"

	"riffle/model"
)

// FindCriticalVertices returns the vertices, other than from and to, that lie on every path between those two, in path order.
//
// All of them lie on any one path. A vertex of that path is critical unless a detour that leaves before it rejoins the
// path after it. No vertex of a detour is visited twice.
func (d *Digraph) FindCriticalVertices(from, to uint32) []uint32 {
	paths, _ := d.FindShortestPaths(from, to, 1)
	if len(paths) == 0 {
		return nil
	}
	path, pathIndex := paths[0], make([]int, d.Len())
	visited := model.NewNodeSet(d.Len())
	for i, v := range path {
		pathIndex[v] = i
		visited.Add(v)
	}
	var critical, stack []uint32
	maxPosition := 0
	for i, start := range path[:len(path)-1] {
		if i > 0 && maxPosition == i {
			critical = append(critical, start)
		}
		for stack = append(stack, start); len(stack) > 0; {
			v := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, next := range d.Successors.Row(v) {
				maxPosition = max(maxPosition, pathIndex[next])
				if visited.Add(next) {
					stack = append(stack, next)
				}
			}
		}
	}
	return critical
}

// FindShortestPaths returns up to limit simple paths between from and to, shortest first, and whether there may be more.
//
// It is a lazy form of Yen's algorithm: a deviation from a known path is searched only when its lower bound on length
// is the smallest. In an acyclic graph that is one search for each path. With cycles it can be more, so once the work
// exceeds several passes over the graph for each path, it stops and sets hasMore.
func (d *Digraph) FindShortestPaths(from, to uint32, limit int) (paths [][]uint32, hasMore bool) {
	s := &pathSearch{
		graph: d, target: to, distanceToTarget: ComputeDistances(&d.Predecessors, to),
		rootPosition: make([]int, d.Len()), visitedBy: make([]int, d.Len()), parent: make([]uint32, d.Len()),
	}
	if s.distanceToTarget[from] == model.NoNode {
		return nil, false
	} else if from == to {
		return [][]uint32{{from}}, false
	}
	const passesPerPath, minBudget = 8, 1 << 20
	budget := minBudget + passesPerPath*(limit+1)*(d.Len()+d.Successors.Values.Len())
	s.enqueueDeviation(&pathDeviation{rootPath: &rootPath{[]uint32{from}}})
	for len(s.queue) > 0 && s.stepCount < budget {
		switch candidate := heap.Pop(&s.queue).(*pathDeviation); {
		case candidate.spurPath == nil:
			s.searchSpurPath(candidate)
		case len(paths) == limit:
			return paths, true
		default:
			paths = append(paths, s.acceptPath(candidate))
		}
	}
	return paths, len(s.queue) > 0
}

// rootPath is a path from which other paths deviate.
type rootPath struct{ path []uint32 }

// pathDeviation is the set of paths that follow a rootPath up to spurIndex, and whose next vertex is not in excluded.
type pathDeviation struct {
	*rootPath
	spurIndex        int
	excludedVertices []uint32
	spurPath         []uint32 // the rest of the shortest such path; nil until it is searched
	length           int      // of that path, or a lower bound until it is searched
	sequenceNumber   int
}

type pathSearch struct {
	graph            *Digraph
	target           uint32
	distanceToTarget []uint32 // the distance from each vertex to the target
	queue            deviationHeap
	sequenceNumber   int
	stepCount        int

	currentRoot  *rootPath
	rootPosition []int // each vertex's position on currentRoot, from 1; 0 if it is not on it
	visitedBy    []int // the serial number of the deviation whose search last visited each vertex
	parent       []uint32
}

// canFollowArc reports whether a path of candidate may use the arc between from and next.
func (s *pathSearch) canFollowArc(candidate *pathDeviation, from, next uint32) bool {
	if s.currentRoot != candidate.rootPath {
		if s.currentRoot != nil {
			for _, v := range s.currentRoot.path {
				s.rootPosition[v] = 0
			}
		}
		for i, v := range candidate.path {
			s.rootPosition[v] = i + 1
		}
		s.currentRoot, s.stepCount = candidate.rootPath, s.stepCount+len(candidate.path)
	}
	s.stepCount++
	isOnRoot := s.rootPosition[next] > 0 && s.rootPosition[next] <= candidate.spurIndex+1
	return s.distanceToTarget[next] != model.NoNode && !isOnRoot &&
		(from != candidate.path[candidate.spurIndex] || !slices.Contains(candidate.excludedVertices, next))
}

// enqueueDeviation queues candidate with a lower bound on its length, unless no arc can leave its spur vertex.
func (s *pathSearch) enqueueDeviation(candidate *pathDeviation) {
	spur, minDistance := candidate.path[candidate.spurIndex], model.NoNode
	for _, next := range s.graph.Successors.Row(spur) {
		if s.canFollowArc(candidate, spur, next) {
			minDistance = min(minDistance, s.distanceToTarget[next])
		}
	}
	if minDistance != model.NoNode {
		s.sequenceNumber++
		candidate.length, candidate.sequenceNumber = candidate.spurIndex+1+int(minDistance), s.sequenceNumber
		heap.Push(&s.queue, candidate)
	}
}

// searchSpurPath searches for candidate's shortest path, and queues candidate again if there is one.
func (s *pathSearch) searchSpurPath(candidate *pathDeviation) {
	spur := candidate.path[candidate.spurIndex]
	for queue := []uint32{spur}; len(queue) > 0 && s.visitedBy[s.target] != candidate.sequenceNumber; queue = queue[1:] {
		for _, next := range s.graph.Successors.Row(queue[0]) {
			if s.canFollowArc(candidate, queue[0], next) && s.visitedBy[next] != candidate.sequenceNumber {
				s.visitedBy[next], s.parent[next], queue = candidate.sequenceNumber, queue[0], append(queue, next)
			}
		}
	}
	if s.visitedBy[s.target] != candidate.sequenceNumber {
		return
	}
	for v := s.target; v != spur; v = s.parent[v] {
		candidate.spurPath = append(candidate.spurPath, v)
	}
	slices.Reverse(candidate.spurPath)
	candidate.length = candidate.spurIndex + len(candidate.spurPath)
	heap.Push(&s.queue, candidate)
}

// acceptPath returns candidate's shortest path, and queues its other paths, partitioned by where they deviate from that
// one.
func (s *pathSearch) acceptPath(candidate *pathDeviation) []uint32 {
	found := &rootPath{slices.Concat(candidate.path[:candidate.spurIndex+1], candidate.spurPath)}
	for spurIndex, excluded := candidate.spurIndex, candidate.excludedVertices; spurIndex < len(found.path)-1; spurIndex, excluded = spurIndex+1, nil {
		if s.graph.Successors.RowLen(found.path[spurIndex]) > 1 {
			s.enqueueDeviation(&pathDeviation{rootPath: found, spurIndex: spurIndex, excludedVertices: append(slices.Clip(excluded), found.path[spurIndex+1])})
		}
	}
	return found.path
}

type deviationHeap []*pathDeviation

func (h deviationHeap) Len() int      { return len(h) }
func (h deviationHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *deviationHeap) Push(b any)   { *h = append(*h, b.(*pathDeviation)) }

func (h deviationHeap) Less(i, j int) bool {
	if a, b := h[i], h[j]; a.length != b.length {
		return a.length < b.length
	} else if (a.spurPath == nil) != (b.spurPath == nil) {
		return a.spurPath != nil
	}
	return h[i].sequenceNumber < h[j].sequenceNumber
}

func (h *deviationHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
