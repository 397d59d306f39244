package diagram

import (
	"cmp"
	"math"
	"slices"
)

// The sides of a vertex.
const (
	SideLeft = iota
	SideRight
)

// assignRows sets the row of each vertex, in two passes from the focus layer outward.
func (l *Layout) assignRows() {
	focusLayer := l.vertices[0].layer
	for n := range l.vertices {
		l.vertices[n].y = (l.Height - l.vertices[n].height()) / 2
	}
	positionOutward := func() {
		for layer := focusLayer + 1; layer < len(l.layers); layer++ {
			l.positionLayer(layer, SideLeft)
		}
		for layer := focusLayer - 1; layer >= 0; layer-- {
			l.positionLayer(layer, SideRight)
		}
	}
	l.positionLayer(focusLayer, SideLeft)
	positionOutward()
	l.positionLayer(focusLayer, SideLeft, SideRight)
	positionOutward()
}

// positionLayer sorts layer by the mean row of each vertex's neighbors on sides, and puts each vertex as close to that
// row as possible without overlap.
func (l *Layout) positionLayer(layer int, sides ...int) {
	vertices, targetRows := l.layers[layer], map[int]float64{}
	for _, n := range vertices {
		s, sum, count := &l.vertices[n], 0.0, 0.0
		for _, side := range sides {
			for _, neighbor := range s.neighbors[side] {
				sum, count = sum+float64(l.computeCenterRow(neighbor)), count+1
			}
		}
		targetRows[n] = float64(l.computeCenterRow(n))
		if count > 0 && n != 0 {
			targetRows[n] = sum / count
		}
	}
	sortKey := func(n int) float64 {
		if l.vertices[n].IsPlaceholder {
			return math.Inf(1)
		}
		return targetRows[n]
	}
	slices.SortFunc(vertices, func(a, b int) int { return cmp.Or(cmp.Compare(sortKey(a), sortKey(b)), a-b) })

	// Vertices that would overlap move as one run, whose top row is the mean of their targets for it.
	type run struct {
		count, height int
		topSum        float64
	}
	top := func(r run) int { return max(0, min(int(math.Floor(r.topSum/float64(r.count)+0.5)), l.Height-r.height)) }
	var runs []run
	for _, n := range vertices {
		r := run{1, l.vertices[n].height(), targetRows[n] - float64(l.vertices[n].height()/2)}
		for len(runs) > 0 && top(runs[len(runs)-1])+runs[len(runs)-1].height > top(r) {
			above := runs[len(runs)-1]
			r, runs = run{above.count + r.count, above.height + r.height, above.topSum + r.topSum - float64(r.count*above.height)}, runs[:len(runs)-1]
		}
		runs = append(runs, r)
	}
	for _, r := range runs {
		y := top(r)
		for _, n := range vertices[:r.count] {
			l.vertices[n].y, y = y, y+l.vertices[n].height()
		}
		vertices = vertices[r.count:]
	}
}

func (l *Layout) computeCenterRow(n int) int { return l.vertices[n].y + l.vertices[n].height()/2 }

// shiftLayer moves layer down by offset rows, and reports false without moving it if it would not fit.
func (l *Layout) shiftLayer(layer, offset int) bool {
	vertices := l.layers[layer]
	if bottom := &l.vertices[vertices[len(vertices)-1]]; l.vertices[vertices[0]].y+offset < 0 || bottom.y+bottom.height()+offset > l.Height {
		return false
	}
	for _, n := range vertices {
		l.vertices[n].y += offset
	}
	return true
}

// IsVisible reports whether box is included in the layout.
func (l *Layout) IsVisible(box int) bool { return l.vertices[box].isVisible }

// ColumnRange returns the half-open range of x coordinates that box occupies.
func (l *Layout) ColumnRange(box int) (from, to int) {
	c := l.columns[l.vertices[box].layer]
	return c.x, c.x + c.width
}

// FindVerticalNeighbor returns the box that is offset positions below box in its layer, clamped to the ends of the
// layer.
func (l *Layout) FindVerticalNeighbor(box, offset int) int {
	boxes := l.listBoxes(l.vertices[box].layer)
	return boxes[max(0, min(slices.Index(boxes, box)+offset, len(boxes)-1))]
}

// FindHorizontalNeighbor returns the nearest box in the next layer on side, preferring one that is linked to box. It
// returns box if there is no such layer.
func (l *Layout) FindHorizontalNeighbor(box, side int) int {
	distance := func(other int) int {
		rows := max(l.vertices[other].y-l.vertices[box].y, l.vertices[box].y-l.vertices[other].y)
		if !slices.Contains(l.vertices[box].neighbors[side], other) {
			rows += l.Height
		}
		return rows
	}
	for layer := l.vertices[box].layer + 2*side - 1; layer >= 0 && layer < len(l.layers); layer += 2*side - 1 {
		if boxes := l.listBoxes(layer); len(boxes) > 0 {
			return slices.MinFunc(boxes, func(a, b int) int { return distance(a) - distance(b) })
		}
	}
	return box
}

func (l *Layout) listBoxes(layer int) []int {
	return slices.DeleteFunc(slices.Clone(l.layers[layer]), func(n int) bool { return l.vertices[n].isDummy })
}
