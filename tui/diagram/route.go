package diagram

import (
	"maps"
	"slices"
)

// column is the horizontal extent of a layer and of the gutter on its right.
type column struct {
	x, width, gutterWidth int
	tracks                []track // from left to right
}

// trackSpacing returns the distance in cells between adjacent tracks. Up to four tracks have a gap, which makes
// crossings easier to follow.
func (c *column) trackSpacing() int {
	if len(c.tracks) > 4 {
		return 1
	}
	return 2
}

// track is a vertical line in a gutter. It connects each of leftRows to each of rightRows.
type track struct {
	leftRows, rightRows []int
	links               []link
}

// trackMargin is the number of cells between a box and the nearest track: an arrowhead and one line segment.
const trackMargin = 2

// computeEndpointRow returns the row at which link k meets vertex n. A back edge meets a box on its bottom row, apart from the
// other links.
func (l *Layout) computeEndpointRow(n int, k link) int {
	if k.isBackEdge && !l.vertices[n].isDummy {
		return l.vertices[n].y + BoxHeight - 1
	}
	return l.computeCenterRow(n)
}

// routeLinks assigns the tracks of every gutter. It reports false if two links would overlap.
func (l *Layout) routeLinks() bool {
	l.columns = make([]column, len(l.layers))
	for layer, vertices := range l.layers {
		c := &l.columns[layer]
		for _, n := range vertices {
			c.width = max(c.width, l.vertices[n].Width)
		}
		c.x = l.Width
		if layer+1 < len(l.layers) {
			if !l.routeOrShift(layer) {
				return false
			}
			c.gutterWidth = 2*trackMargin + 1 + c.trackSpacing()*max(0, len(c.tracks)-1)
		}
		l.Width += c.width + c.gutterWidth
	}
	return true
}

func (l *Layout) routeOrShift(layer int) (routed bool) {
	for _, offset := range [...]int{0, 1, -1, 2, -2} {
		if l.shiftLayer(layer+1, offset) {
			l.columns[layer].tracks, routed = orderTracks(l.buildTracks(layer))
			if routed {
				return true
			}
			l.shiftLayer(layer+1, -offset)
		}
	}
	return false
}

// buildTracks returns a track for each row of layer that has outgoing links. Rows with the same destination rows share
// a track.
func (l *Layout) buildTracks(layer int) (tracks []track) {
	byRow := map[int][]link{}
	for _, k := range l.links {
		if l.vertices[k.left].layer == layer {
			byRow[l.computeEndpointRow(k.left, k)] = append(byRow[l.computeEndpointRow(k.left, k)], k)
		}
	}
	for _, row := range slices.Sorted(maps.Keys(byRow)) {
		var rightRows []int
		for _, k := range byRow[row] {
			rightRows = append(rightRows, l.computeEndpointRow(k.right, k))
		}
		slices.Sort(rightRows)
		rightRows = slices.Compact(rightRows)
		i := slices.IndexFunc(tracks, func(t track) bool { return slices.Equal(t.rightRows, rightRows) })
		if i < 0 {
			i, tracks = len(tracks), append(tracks, track{rightRows: rightRows})
		}
		tracks[i].leftRows, tracks[i].links = append(tracks[i].leftRows, row), append(tracks[i].links, byRow[row]...)
	}
	return tracks
}

// orderTracks puts a track with a row in its leftRows before every track with that row in its rightRows, so that their
// lines do not overlap. It reports false if the constraints form a cycle.
func orderTracks(tracks []track) (ordered []track, ok bool) {
	for len(tracks) > 0 {
		i := slices.IndexFunc(tracks, func(t track) bool {
			return !slices.ContainsFunc(tracks, func(other track) bool {
				return other.leftRows[0] != t.leftRows[0] && slices.ContainsFunc(other.leftRows, func(row int) bool { return slices.Contains(t.rightRows, row) })
			})
		})
		if i < 0 {
			return nil, false
		}
		ordered = append(ordered, tracks[i])
		tracks = slices.Delete(tracks, i, i+1)
	}
	return ordered, true
}
