package diagram

import (
	"strings"

	"riffle/tui/render"
)

// lineWeight is the thickness of a line that leaves a cell. Zero means no line.
type lineWeight uint8

const (
	lightWeight lineWeight = iota + 1
	heavyWeight
)

// The directions in which a line can leave a cell.
const (
	north = iota
	east
	south
	west
)

// cell is one character position in the drawing of the links.
type cell struct {
	weights                   [4]lineWeight
	isVertical                bool
	arrowhead                 rune
	isHighlighted, isBackEdge bool
	isWeakBridge              bool // every edge through the cell is a weak bridge
}

// chooseGlyph returns the cell's arrowhead, or else the box-drawing character for its weights.
func (c *cell) chooseGlyph() string {
	const junctions = "╵╹╶╰┖╺┕┗╷│╿╭├┞┍┝┡╻╽┃┎┟┠┏┢┣╴╯┚─┴┸╼┶┺╮┤┦┬┼╀┮┾╄┒┧┨┰╁╂┲╆╊╸┙┛╾┵┹━┷┻┑┥┩┭┽╃┯┿╇┓┪┫┱╅╉┳╈╋"
	if c.arrowhead != 0 {
		return string(c.arrowhead)
	}
	s := c.weights
	index := int(s[north] + 3*s[east] + 9*s[south] + 27*s[west])
	if index == 0 {
		return " "
	}
	const size = len("─")
	glyph := junctions[(index-1)*size : index*size]
	if offset := strings.Index("─━│┃", glyph); (c.isBackEdge || c.isWeakBridge) && offset >= 0 {
		return "╌╍╎╏"[offset : offset+size]
	}
	return glyph
}

func (c *cell) chooseStyle() render.Style {
	switch {
	case c.isWeakBridge:
		return render.StyleFailed
	case c.isBackEdge:
		return render.StyleWarn
	case c.isHighlighted:
		return render.StyleFocus
	case c.arrowhead != 0:
		return render.StyleMuted
	}
	return render.StyleBorder
}

// linkPainter draws one link into cells.
type linkPainter struct {
	cells                     [][]cell
	weight                    lineWeight
	isHighlighted, isBackEdge bool
	isWeakBridge              bool
}

func (p linkPainter) drawCell(x, y int, directions ...int) *cell {
	c := &p.cells[y][x]
	c.isWeakBridge = p.isWeakBridge && (c.isWeakBridge || c.weights == [4]lineWeight{})
	for _, direction := range directions {
		c.weights[direction] = max(c.weights[direction], p.weight)
	}
	c.isHighlighted, c.isBackEdge = c.isHighlighted || p.isHighlighted, c.isBackEdge || p.isBackEdge
	return c
}

// drawHorizontal draws row y from column from up to, but excluding, column to. It skips vertical lines that it only
// crosses, so that a crossing does not look like a junction.
func (p linkPainter) drawHorizontal(from, to, y int) {
	for x := from; x < to; x++ {
		if c := &p.cells[y][x]; !c.isVertical || c.weights[east] != 0 {
			p.drawCell(x, y, east, west)
		}
	}
}

func (p linkPainter) drawVertical(x, from, to int) {
	p.drawCell(x, from, west).isVertical, p.drawCell(x, to, east).isVertical = true, true
	for y := min(from, to); y < max(from, to); y++ {
		p.drawCell(x, y, south).isVertical, p.drawCell(x, y+1, north).isVertical = true, true
	}
}

// forEachLink calls visit with each link, its painter, the column on its left and the x coordinate of its track.
func (l *Layout) forEachLink(cells [][]cell, selected int, visit func(p linkPainter, k link, c *column, x int)) {
	for i := range l.columns {
		c := &l.columns[i]
		for trackIndex, t := range c.tracks {
			for _, k := range t.links {
				a := l.edges[k.edgeIndex]
				p := linkPainter{cells, lightWeight, a.From == selected || a.To == selected, k.isBackEdge, a.IsWeakBridge}
				if a.IsBold {
					p.weight = heavyWeight
				}
				visit(p, k, c, c.x+c.width+trackMargin+trackIndex*c.trackSpacing())
			}
		}
	}
}

func (l *Layout) drawLinks(selected int) [][]cell {
	cells := make([][]cell, l.Height)
	for y := range cells {
		cells[y] = make([]cell, l.Width)
	}
	l.forEachLink(cells, selected, func(p linkPainter, k link, _ *column, x int) {
		p.drawVertical(x, l.computeEndpointRow(k.left, k), l.computeEndpointRow(k.right, k))
	})
	l.forEachLink(cells, selected, func(p linkPainter, k link, c *column, x int) {
		start, end := c.x+c.width, c.x+c.width+c.gutterWidth
		from, to := l.computeEndpointRow(k.left, k), l.computeEndpointRow(k.right, k)
		p.drawHorizontal(start, x, from)
		if l.vertices[k.left].isDummy {
			p.drawHorizontal(c.x, start, from)
		} else if k.isBackEdge {
			cells[from][start].arrowhead = '◀'
		}
		p.drawHorizontal(x+1, end, to)
		if !k.isBackEdge && !l.vertices[k.right].isDummy && !l.edges[k.edgeIndex].IsUndirected {
			cells[to][end-1].arrowhead = '▶'
		}
	})
	l.forEachLink(cells, selected, func(p linkPainter, k link, c *column, x int) {
		if p.isWeakBridge && !l.vertices[k.right].isDummy {
			markWeakBridge(cells, c, x, l.computeEndpointRow(k.left, k), l.computeEndpointRow(k.right, k))
		}
	})
	return cells
}

// markWeakBridge draws "!" on a link, preferably at the end that it does not share with other links.
func markWeakBridge(cells [][]cell, c *column, track, from, to int) {
	target := &cells[to][track+1]
	if start := &cells[from][c.x+c.width+1]; !target.isWeakBridge && start.isWeakBridge {
		target = start
	}
	target.arrowhead, target.isWeakBridge = '!', true
}

// Draw returns the diagram, with the edges of box selected highlighted. It calls drawBox for each visible box.
func (l *Layout) Draw(selected int, drawBox func(box, width int) [BoxHeight]render.Line) []render.Line {
	cells, lines, drawnWidths := l.drawLinks(selected), make([]render.Line, l.Height), make([]int, l.Height)
	for layer, c := range l.columns {
		for _, box := range l.listBoxes(layer) {
			for i, line := range drawBox(box, c.width) {
				y := l.vertices[box].y + i
				lines[y], drawnWidths[y] = lines[y].Join(renderCells(cells[y][drawnWidths[y]:c.x]), line.Fit(c.width)), c.x+c.width
			}
		}
	}
	for y := range lines {
		lines[y] = lines[y].Join(renderCells(cells[y][drawnWidths[y]:]))
	}
	return lines
}

func renderCells(cells []cell) (line render.Line) {
	var text strings.Builder
	for i := range cells {
		text.WriteString(cells[i].chooseGlyph())
		if i == len(cells)-1 || cells[i+1].chooseStyle() != cells[i].chooseStyle() {
			line = line.Add(cells[i].chooseStyle(), text.String())
			text.Reset()
		}
	}
	return line
}
