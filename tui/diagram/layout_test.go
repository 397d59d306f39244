package diagram

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"riffle/tui/render"
)

func renderLayout(l *Layout) (text string) {
	for _, line := range l.Draw(-1, func(box, _ int) [BoxHeight]render.Line {
		return [...]render.Line{render.NewText(render.StylePlain, "..."), render.NewText(render.StylePlain, "["+strconv.Itoa(box%10)+"]"), render.NewText(render.StylePlain, "...")}
	}) {
		text += strings.TrimRight(line.String(), " ") + "\n"
	}
	return text
}

func TestDrawShowsLongEdgesAndBackEdges(t *testing.T) {
	boxes := slices.Repeat([]Box{{Width: 3}}, 3)
	got := renderLayout(NewLayout(boxes, []Edge{{To: 1, IsBold: true}, {From: 1, To: 2}, {To: 2}, {From: 2}}, 7))
	for _, expected := range []string{"━▶[1]", "─▶[2]", "...◀╌"} {
		if !strings.Contains(got, expected) {
			t.Errorf("no %q in\n%s", expected, got)
		}
	}
}

func TestRandomLayoutsHaveNoOverlappingLinks(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		boxes, height := []Box{{Width: 3}}, 3+r.IntN(30)
		var edges []Edge
		for n := range r.IntN(20) {
			edge, box := Edge{From: r.IntN(n + 1), To: n + 1}, Box{Width: 3, IsUpstream: r.IntN(2) == 0}
			if box.IsUpstream {
				edge.From, edge.To = edge.To, edge.From
			}
			boxes, edges = append(boxes, box), append(edges, edge)
		}
		for range r.IntN(10) {
			edges = append(edges, Edge{From: r.IntN(len(boxes)), To: r.IntN(len(boxes)), IsBold: r.IntN(2) == 0})
		}
		l := NewLayout(boxes, edges, height)
		if shown := len(findReachableBoxes(l)); strings.Count(renderLayout(l), "[") != shown {
			t.Fatalf("seed %d: the keys reach %d boxes of\n%s", seed, shown, renderLayout(l))
		}
		for i, a := range edges {
			if linked := slices.ContainsFunc(l.links, func(k link) bool { return k.edgeIndex == i }); linked != (a.From != a.To && l.IsVisible(a.From) && l.IsVisible(a.To)) {
				t.Fatalf("seed %d: edge %v is drawn: %v", seed, a, linked)
			}
		}
		for _, c := range l.columns {
			for i, first := range c.tracks {
				for _, later := range c.tracks[i+1:] {
					if slices.ContainsFunc(first.rightRows, func(row int) bool { return slices.Contains(later.leftRows, row) }) {
						t.Fatalf("seed %d: two lines share a row in\n%s", seed, renderLayout(l))
					}
				}
			}
		}
	}
}

func findReachableBoxes(l *Layout) []int {
	boxes := []int{0}
	for i := 0; i < len(boxes); i++ {
		for _, next := range []int{l.FindVerticalNeighbor(boxes[i], 1), l.FindVerticalNeighbor(boxes[i], -1), l.FindHorizontalNeighbor(boxes[i], SideLeft), l.FindHorizontalNeighbor(boxes[i], SideRight)} {
			if !slices.Contains(boxes, next) {
				boxes = append(boxes, next)
			}
		}
	}
	return boxes
}
