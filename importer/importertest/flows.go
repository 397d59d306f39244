package importertest

import (
	"slices"
	"strings"
	"testing"

	"riffle/model"
)

// ListFlows lists a graph's lineage by node name, sorted, as "from > to: in>out ~filter". A trailing ? means that the column
// lineage is incomplete.
func ListFlows(g *model.Graph) (flows []string) {
	for from := range model.NodeIndex(g.Len()) {
		for _, to := range g.Downstream.Row(from) {
			var columnTexts []string
			incompleteMarker := ""
			for _, edge := range g.ListFeedEdgesBetween(from, to) {
				for _, pair := range edge.Columns {
					columnTexts = append(columnTexts, " "+pair.From+">"+pair.To)
				}
				for _, pair := range edge.IndirectColumns {
					columnTexts = append(columnTexts, " ~"+pair.From)
				}
				if !edge.HasCompleteColumns {
					incompleteMarker = " ?"
				}
			}
			slices.Sort(columnTexts)
			flows = append(flows, g.Node(from).Name+" > "+g.Node(to).Name+":"+strings.Join(slices.Compact(columnTexts), "")+incompleteMarker)
		}
	}
	slices.Sort(flows)
	return flows
}

// ExpectFlows fails the test unless the listed items equal expected, in any order.
func ExpectFlows(t testing.TB, g *model.Graph, expected ...string) {
	t.Helper()
	if got, expected := ListFlows(g), slices.Sorted(slices.Values(expected)); !slices.Equal(got, expected) {
		t.Errorf("got\n\t%s\nexpected\n\t%s", strings.Join(got, "\n\t"), strings.Join(expected, "\n\t"))
	}
}

// ListNodes returns a graph's nodes of one kind.
func ListNodes(g *model.Graph, kind model.Kind) (nodes []model.Node) {
	for n := range model.NodeIndex(g.Len()) {
		if g.ID(n).Kind() == kind {
			nodes = append(nodes, g.Node(n))
		}
	}
	return nodes
}
