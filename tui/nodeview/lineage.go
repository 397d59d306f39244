package nodeview

import (
	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/tui/render"
	"riffle/tui/screen"
)

const (
	// EdgePageSize is how many edges of a node are fetched at a time from a lake.
	EdgePageSize = 500
	// TreeFetchLimit is the most nodes that one key press fetches for a tree.
	TreeFetchLimit = 5000
)

// PrefetchRecord requests the record of n, without its edges.
func PrefetchRecord(host screen.Host, n model.NodeIndex) {
	host.Prefetch(catalog.FetchRequest{Node: n})
}

// PrefetchNeighbors requests the first page of n's edges in both directions: lineage only, unless allRelations is set.
func PrefetchNeighbors(host screen.Host, n model.NodeIndex, allRelations bool) {
	for _, d := range catalog.ListBothDirections() {
		host.Prefetch(catalog.FetchRequest{Node: n, Direction: d, EdgeCount: EdgePageSize, IncludeAllRelations: allRelations})
	}
}

// FormatDegree formats the number of n's neighbors in direction d: exactly, as a lower bound, or as "…" if it is
// unknown.
func FormatDegree(host screen.Host, n model.NodeIndex, d model.Direction) string {
	switch count := host.Catalog().Degree(n, d); {
	case host.Catalog().IsDegreeExact(n, d):
		return textformat.FormatCount(count)
	case count > 0:
		return "at least " + textformat.FormatCount(count)
	}
	return "…"
}

// drawDirectCount draws the number of n's neighbors in direction d. On a lake, counting all reachable nodes would need
// a traversal.
func drawDirectCount(host screen.Host, n model.NodeIndex, d model.Direction) render.Line {
	PrefetchRecord(host, n)
	if !host.Catalog().IsDegreeExact(n, d) {
		return render.NewText(render.StyleMuted, "…")
	} else if count := host.Catalog().Degree(n, d); count > 0 {
		return render.NewText(render.StyleMuted, textformat.FormatCount(count)+" direct")
	}
	return nil
}

// DrawCollapsedCount draws the number of nodes under the collapsed node n, in direction d.
func DrawCollapsedCount(host screen.Host, n model.NodeIndex, d model.Direction) render.Line {
	if host.Catalog().IsPartial() {
		return drawDirectCount(host, n, d)
	}
	reachableCount, isKnown := host.RequestReachableCount(n, d)
	switch {
	case !isKnown:
		return render.NewText(render.StyleMuted, "+…")
	case reachableCount > 0:
		return render.NewText(render.StyleMuted, "+"+textformat.FormatCount(reachableCount))
	}
	return nil
}

// DrawLineageTitle draws the name of direction d, with the numbers of direct and reachable nodes from ref.
func DrawLineageTitle(host screen.Host, ref catalog.Ref, d model.Direction) render.Line {
	title := render.NewText(render.StyleHeading, [...]string{model.Upstream: "▲ Upstream", model.Downstream: "▼ Downstream"}[d])
	directCount := host.Catalog().Degree(ref.Node, d)
	switch {
	case ref.Column != "":
		return title
	case host.Catalog().IsPartial() && (directCount > 0 || !host.Catalog().IsDegreeExact(ref.Node, d)):
		return title.Add(render.StyleMuted, "  "+FormatDegree(host, ref.Node, d)+" direct")
	case directCount == 0:
		return title.Add(render.StyleMuted, "  none known")
	}
	title = title.Add(render.StyleMuted, "  "+textformat.FormatCount(directCount)+" direct")
	if reachableCount, isKnown := host.RequestReachableCount(ref.Node, d); isKnown && reachableCount > directCount {
		title = title.Add(render.StyleMuted, ", "+textformat.FormatCount(reachableCount)+" in all")
	}
	return title
}
