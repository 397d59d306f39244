// Package diagram lays a small directed graph out as boxes and arrows, in layers from
// left to right, and draws it in cells. The caller draws the contents of the boxes.
package diagram

import "slices"

// BoxHeight is the number of rows in a box: two borders and one line of text.
const BoxHeight = 3

// Box is a node to lay out. The box at index 0 is the focus of the diagram.
type Box struct {
	Width         int
	IsUpstream    bool // it has a path to the focus; otherwise the focus has a path to it
	IsPlaceholder bool // it represents collapsed nodes, and is placed last in its layer
}

// Edge connects the boxes at indexes From and To.
type Edge struct {
	From, To     int
	IsBold       bool
	IsUndirected bool // drawn without an arrowhead; the direction affects only the layout
	IsWeakBridge bool
}

// Layout holds the positions of a diagram's boxes and edges.
type Layout struct {
	Width, Height int

	vertices []vertex // the boxes by index, followed by the dummy vertices
	layers   [][]int  // vertex indexes, from top to bottom
	columns  []column
	links    []link
	edges    []Edge
}

// vertex is a position in a layer: a box, or a dummy vertex where a long edge crosses the layer.
type vertex struct {
	Box
	isVisible, isDummy bool
	layer, y           int
	neighbors          [2][]int // indexes of the linked vertices, by side (SideLeft, SideRight)
}

func (v *vertex) height() int {
	if v.isDummy {
		return 1
	}
	return BoxHeight
}

// link is the segment of an edge between two adjacent layers. A back edge closes a cycle, and points from right to
// left.
type link struct {
	left, right int // slots
	edgeIndex   int
	isBackEdge  bool
}

// NewLayout lays out, in order, as many of boxes as fit in height rows. It omits a box with no edge to a visible box,
// and ignores self-loops. The width is not limited.
func NewLayout(boxes []Box, edges []Edge, height int) *Layout {
	isVisible := make([]bool, len(boxes))
	isVisible[0] = true
	best := arrangeBoxes(boxes, edges, isVisible, max(height, BoxHeight))
	for n := 1; n < len(boxes); n++ {
		connectsToVisible := func(a Edge) bool {
			return boxes[n].IsUpstream && a.From == n && isVisible[a.To] || !boxes[n].IsUpstream && a.To == n && isVisible[a.From]
		}
		if !slices.ContainsFunc(edges, connectsToVisible) {
			continue
		}
		isVisible[n] = true
		if l := arrangeBoxes(boxes, edges, isVisible, best.Height); l != nil {
			best = l
		} else {
			isVisible[n] = false
		}
	}
	return best
}

// arrangeBoxes lays out the visible boxes. It returns nil if they do not fit in height rows.
func arrangeBoxes(boxes []Box, edges []Edge, isVisible []bool, height int) *Layout {
	l := &Layout{Height: height, vertices: make([]vertex, len(boxes)), edges: edges}
	for n, box := range boxes {
		l.vertices[n] = vertex{Box: box, isVisible: isVisible[n]}
	}
	l.splitLongEdges(l.assignLayers())
	for _, layer := range l.layers {
		if l.sumHeights(layer) > height {
			return nil
		}
	}
	l.assignRows()
	if !l.routeLinks() {
		return nil
	}
	return l
}

// assignLayers puts each box to the right of its predecessors, and returns one link for each visible edge.
func (l *Layout) assignLayers() (links []link) {
	outEdges := make([][]int, len(l.vertices))
	for i, a := range l.edges {
		if a.From != a.To && l.vertices[a.From].isVisible && l.vertices[a.To].isVisible {
			outEdges[a.From] = append(outEdges[a.From], i)
		}
	}
	var postorder []int
	visited, finished := make([]bool, len(l.vertices)), make([]bool, len(l.vertices))
	successors := make([][]int, len(l.vertices))
	var visit func(n int)
	visit = func(n int) {
		visited[n] = true
		for _, i := range outEdges[n] {
			k := link{n, l.edges[i].To, i, false}
			if !visited[k.right] {
				visit(k.right)
			} else if !finished[k.right] {
				k = link{k.right, n, i, true}
			}
			links, successors[k.left] = append(links, k), append(successors[k.left], k.right)
		}
		finished[n], postorder = true, append(postorder, n)
	}
	for n := range l.vertices {
		if l.vertices[n].isVisible && !visited[n] {
			visit(n)
		}
	}
	for _, n := range slices.Backward(postorder) {
		for _, to := range successors[n] {
			l.vertices[to].layer = max(l.vertices[to].layer, l.vertices[n].layer+1)
		}
	}
	for _, n := range postorder { // move each upstream box next to its nearest successor
		if l.vertices[n].IsUpstream && len(successors[n]) > 0 {
			nearest := slices.MinFunc(successors[n], func(a, b int) int { return l.vertices[a].layer - l.vertices[b].layer })
			l.vertices[n].layer = l.vertices[nearest].layer - 1
		}
	}
	return links
}

// splitLongEdges splits edges into links between adjacent layers. Long edges from the same box share their dummy
// vertices.
func (l *Layout) splitLongEdges(edges []link) {
	type dummyKey struct {
		from, layer int
		isBackEdge  bool
	}
	dummies := map[dummyKey]int{}
	for _, k := range edges {
		from, end := l.edges[k.edgeIndex].From, k.right
		for layer := l.vertices[k.left].layer + 1; layer <= l.vertices[end].layer; layer++ {
			k.right = end
			if layer < l.vertices[end].layer {
				key := dummyKey{from, layer, k.isBackEdge}
				if dummies[key] == 0 {
					dummies[key], l.vertices = len(l.vertices), append(l.vertices, vertex{isVisible: true, isDummy: true, layer: layer})
				}
				k.right = dummies[key]
			}
			l.vertices[k.left].neighbors[1] = append(l.vertices[k.left].neighbors[1], k.right)
			l.vertices[k.right].neighbors[0] = append(l.vertices[k.right].neighbors[0], k.left)
			l.links, k.left = append(l.links, k), k.right
		}
	}
	for n, s := range l.vertices {
		for s.isVisible && len(l.layers) <= s.layer {
			l.layers = append(l.layers, nil)
		}
		if s.isVisible {
			l.layers[s.layer] = append(l.layers[s.layer], n)
		}
	}
}

func (l *Layout) sumHeights(vertices []int) (height int) {
	for _, n := range vertices {
		height += l.vertices[n].height()
	}
	return height
}
