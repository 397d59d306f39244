package diagramscreen

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/report/graphreport"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/diagram"
	"riffle/tui/keymap"
	"riffle/tui/nodeview"
	"riffle/tui/screen"
	"riffle/tui/screen/nodescreen"
)

// The initial and maximum depths of a diagram.
const (
	DefaultDepth = 2
	maxDepth     = 9
)

// diagramScreen draws a node's neighborhood as boxes and arrows.
type diagramScreen struct {
	host              screen.Host
	focus             catalog.Ref
	previousSelection catalog.Ref // selected when the catalog last changed
	name              string
	depth             int
	// isUndirected draws edges of any relation, and ignores their direction.
	isUndirected bool

	buildJob   screen.BackgroundJob
	graph      *subgraph.Subgraph
	layout     *diagram.Layout // nil before the first frame, and whenever it is out of date
	height     int             // of the layout and the weak bridge list together
	boxes      []diagramBox
	cursor     int // index in boxes
	leftColumn int // the horizontal scroll offset, in cells
}

// diagramBox is a node, or a placeholder for the focus's neighbors on one side that do not fit.
type diagramBox struct {
	*subgraph.GraphNode        // nil for a placeholder
	side                int    // of a placeholder: diagram.SideLeft or diagram.SideRight
	hiddenCounts        [2]int // the hidden neighbors, by side
	hasSelfLoop         bool
}

// convertSideToDirection returns the lineage direction that is drawn on side.
func convertSideToDirection(side int) model.Direction { return catalog.ListBothDirections()[side] }

// Open loads the neighborhood of ref to depth, and opens its diagram.
func Open(host screen.Host, ref catalog.Ref, depth int) {
	previous, names := host.Catalog(), host.Catalog().FormatRefTexts(ref)
	loadNeighborhood(host, names, depth, func() {
		screen.TranslateRef(host, previous, &ref)
		focus := catalog.Ref{Node: ref.Node}
		host.Open(&diagramScreen{host: host, focus: focus, previousSelection: focus, name: nodeview.FormatShortName(new(host.Catalog().BuildSummary(ref.Node))), depth: depth, isUndirected: subgraph.PrefersUndirected(host.Catalog(), ref.Node, depth)})
	})
}

func (d *diagramScreen) Title() string { return "Diagram of " + d.name }

func (d *diagramScreen) SelectedRef() (catalog.Ref, bool) {
	if d.layout != nil && d.boxes[d.cursor].GraphNode != nil {
		return catalog.Ref{Node: d.boxes[d.cursor].Node}, true
	}
	return d.focus, true
}

func (d *diagramScreen) OnCatalogChange(previous *catalog.Catalog) bool {
	ref, _ := d.SelectedRef()
	if d.layout != nil {
		d.previousSelection = ref
	}
	d.layout, d.boxes, d.cursor = nil, nil, 0
	if !screen.TranslateRef(d.host, previous, &d.focus) {
		return false
	} else if !screen.TranslateRef(d.host, previous, &d.previousSelection) {
		d.previousSelection = d.focus
	}
	return true
}

func (d *diagramScreen) Bindings() []keymap.Binding {
	if d.layout == nil {
		return nil
	}
	ref, _ := d.SelectedRef()
	newHorizontalMove := func(side int) func() { return func() { d.cursor = d.layout.FindHorizontalNeighbor(d.cursor, side) } }
	newVerticalMove := func(delta int) func() { return func() { d.cursor = d.layout.FindVerticalNeighbor(d.cursor, delta) } }
	setDepth := func(depth int) {
		depth = max(1, min(depth, maxDepth))
		loadNeighborhood(d.host, d.host.Catalog().FormatRefTexts(d.focus), depth, func() { d.depth, d.layout = depth, nil })
	}
	enterBinding := keymap.Binding{Keys: "enter", Help: "open its page; on a fold, list all that it holds", FooterText: "open", Run: func() { d.host.OpenPage(ref) }}
	if box := d.boxes[d.cursor]; box.GraphNode == nil {
		enterBinding.FooterText, enterBinding.Run = "list all", func() { d.host.Open(nodescreen.NewTreeScreen(d.host, ref, convertSideToDirection(box.side))) }
	}
	return []keymap.Binding{
		enterBinding,
		{Keys: "f v", Help: "draw the diagram around this node", FooterText: "refocus", Run: func() {
			if ref != d.focus {
				Open(d.host, ref, d.depth)
			}
		}},
		{Keys: "h left", Help: "a layer upstream", Run: newHorizontalMove(diagram.SideLeft)},
		{Keys: "l right", Help: "a layer downstream", Run: newHorizontalMove(diagram.SideRight)},
		{Keys: "j down", Help: "the box below", Run: newVerticalMove(1)},
		{Keys: "k up", Help: "the box above", Run: newVerticalMove(-1)},
		{Keys: "g home", Help: "back to the focus", Run: func() { d.cursor = 0 }},
		{Keys: "+ =", Help: "a step deeper", FooterText: "deeper", Run: func() { setDepth(d.depth + 1) }},
		{Keys: "-", Help: "a step less", Run: func() { setDepth(d.depth - 1) }},
		{Keys: "1 2 3 4 5 6 7 8 9", Help: "to this depth", RunWithKey: func(key string) { setDepth(int(key[0] - '0')) }},
		{Keys: "!", Help: "any edge, or only lineage", Run: func() { d.isUndirected, d.layout = !d.isUndirected, nil }},
		{Keys: "space", Help: "mark, to act on several", ShortHelp: "mark", Run: func() { d.host.ToggleMultiSelection(ref) }},
		{Keys: "L", Help: "copy to this depth as Mermaid", Run: d.copyMermaid},
	}
}

func (d *diagramScreen) copyMermaid() {
	texts, depth, isUndirected := d.host.Catalog().FormatRefTexts(d.focus), d.depth, d.isUndirected
	d.host.StartLoadJob("Reading the neighbourhood", func(ctx context.Context, c *catalog.Catalog) func() {
		graph, err := buildGraphToCopy(ctx, c, texts, depth, isUndirected)
		if err != nil {
			return func() { d.host.ShowWarning("Nothing was copied: %v", err) }
		}
		if len(graph.Edges) > graphreport.MaxMermaidEdges {
			return func() {
				d.host.ShowWarning("Mermaid draws %d edges, and this has %s. Try `riffle graph`.", graphreport.MaxMermaidEdges, textformat.FormatCount(len(graph.Edges)))
			}
		}
		var text strings.Builder
		_ = graphreport.WriteMermaid(&text, graph) // a strings.Builder never fails
		return func() {
			d.host.CopyToClipboard("a Mermaid chart of "+textformat.FormatQuantity(len(graph.Nodes), "node"), text.String())
		}
	})
}

// buildNeighborhood builds as much of the neighborhood as could fit in height lines, and lays it out.
func (d *diagramScreen) buildNeighborhood(height int) {
	build := subgraph.BuildDiagramNeighborhood
	if d.isUndirected {
		build = subgraph.BuildUndirectedDiagramNeighborhood
	}
	focus, depth := d.focus.Node, d.depth
	d.layout, d.height = nil, height
	d.host.StartJobAndWait(&d.buildJob, func(_ context.Context, c *catalog.Catalog) func() {
		graph := build(c, focus, depth, min(height/diagram.BoxHeight+2, 24))
		return func() {
			d.graph = graph
			d.computeLayout(height)
		}
	})
}

// computeLayout lays out the neighborhood in height lines. If some direct neighbors of the focus do not fit, it repeats
// the layout with a placeholder for them.
func (d *diagramScreen) computeLayout(height int) {
	selectedNode := d.focus.Node
	if d.boxes == nil {
		selectedNode = d.previousSelection.Node
	} else if d.cursor < len(d.boxes) && d.boxes[d.cursor].GraphNode != nil {
		selectedNode = d.boxes[d.cursor].Node
	}
	height -= linesPerBridge * d.countVisibleBridges(height)
	var placeholderSides []int
	for needsRetry := true; needsRetry; {
		d.layOutBoxes(placeholderSides, height)
		needsRetry = false
		for side, count := range d.boxes[0].hiddenCounts {
			if count > 0 && !d.isUndirected && !slices.Contains(placeholderSides, side) && height >= 2*diagram.BoxHeight {
				placeholderSides, needsRetry = append(placeholderSides, side), true
			}
		}
	}
	d.cursor = slices.IndexFunc(d.boxes, func(b diagramBox) bool { return b.GraphNode != nil && b.Node == selectedNode })
	if d.cursor < 0 || !d.layout.IsVisible(d.cursor) {
		d.cursor = 0
	}
}

// layOutBoxes runs one layout pass. The boxes are ordered: the focus, one placeholder for each of placeholderSides,
// then the other nodes.
func (d *diagramScreen) layOutBoxes(placeholderSides []int, height int) {
	d.boxes = nil
	var boxes []diagram.Box
	var arrows []diagram.Edge
	for i := range d.graph.Nodes {
		n := &d.graph.Nodes[i]
		d.boxes = append(d.boxes, diagramBox{GraphNode: n, hiddenCounts: [2]int{n.OmittedUpstreamCount, n.OmittedDownstreamCount}})
		d.boxes[i].hiddenCounts[slices.Index(catalog.ListBothDirections(), n.Side)] += n.OmittedEdgeCount
	}
	for i, width := range computeBoxWidths(d.boxes) {
		boxes = append(boxes, diagram.Box{Width: width, IsUpstream: d.boxes[i].Side == model.Upstream && i > 0})
	}
	for _, side := range placeholderSides {
		d.boxes = slices.Insert(d.boxes, 1, diagramBox{side: side})
		boxes = slices.Insert(boxes, 1, diagram.Box{Width: minBoxWidth + 2, IsUpstream: side == diagram.SideLeft, IsPlaceholder: true})
	}
	for box := 1; box <= len(placeholderSides); box++ {
		arrows = append(arrows, [...]diagram.Edge{{From: box}, {To: box}}[d.boxes[box].side])
	}
	toBoxIndex := func(index uint32) int { return int(index) + min(1, int(index))*len(placeholderSides) }
	for _, e := range d.graph.Edges {
		arrows = append(arrows, diagram.Edge{From: toBoxIndex(e.From), To: toBoxIndex(e.To), IsBold: e.IsHeavy(), IsUndirected: d.isUndirected, IsWeakBridge: e.IsWeakBridge})
	}
	d.layout = diagram.NewLayout(boxes, arrows, height)
	for _, a := range arrows[len(placeholderSides):] {
		switch {
		case a.From == a.To:
			d.boxes[a.From].hasSelfLoop = true
		case !d.layout.IsVisible(a.To):
			d.boxes[a.From].hiddenCounts[diagram.SideRight]++
		case !d.layout.IsVisible(a.From):
			d.boxes[a.To].hiddenCounts[diagram.SideLeft]++
		}
	}
}

func buildGraphToCopy(ctx context.Context, c *catalog.Catalog, texts []string, depth int, isUndirected bool) (*subgraph.Subgraph, error) {
	if !isUndirected {
		return subgraph.Build(ctx, c, texts, catalog.TraversalScope{Directions: catalog.ListBothDirections(), MaxDepth: depth})
	}
	focus, err := c.Backend.LoadRefs(ctx, texts...)
	if err != nil {
		return nil, err
	}
	neighborhoods, err := subgraph.LoadNeighborhoods(ctx, focus, depth)
	if err != nil {
		return nil, err
	}
	return neighborhoods.BuildUndirected(), nil
}

// loadNeighborhood loads enough around a node to draw it to depth and check its edges for weak bridges, and then calls
// onLoaded.
func loadNeighborhood(host screen.Host, names []string, depth int, onLoaded func()) {
	host.LoadCatalog("Reading the neighbourhood", func(ctx context.Context, c *catalog.Catalog) (*catalog.Catalog, error) {
		return subgraph.LoadDiagramNeighborhood(ctx, c, names[0], depth)
	}, onLoaded)
}
