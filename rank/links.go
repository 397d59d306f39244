package rank

import (
	"riffle/model"
	"riffle/model/flatdata"
)

// LinkType classifies the links along which rank flows.
type LinkType uint8

// The link types.
const (
	LinkUsage       LinkType = iota // from a user to a resource that they used
	LinkLineage                     // from a node to what feeds it
	LinkFavorite                    // from a user or group to a node that it favorited or pinned
	LinkContainment                 // from a part or member to its container
	LinkOwnership                   // from a resource to its creator or owner
	LinkPageView                    // from a user to a page that they opened in riffle
	linkTypeCount
)

const (
	lineageWeight    = 1
	favoriteWeight   = 5
	structuralWeight = 0.1
)

// linkGraph is a view of a graph as the weighted links along which rank flows.
type linkGraph struct {
	*model.Graph
	forward, backward []linkWeight // for each relation, the link in the edge's direction and the link in the opposite one
}

type linkWeight struct {
	linkType LinkType
	weight   float64
}

func newLinkGraph(g *model.Graph) linkGraph {
	l := linkGraph{g, make([]linkWeight, len(g.Rels)), make([]linkWeight, len(g.Rels))}
	for i, rel := range g.Rels {
		switch rel {
		case model.RelFavorited, model.RelPinned:
			l.forward[i] = linkWeight{LinkFavorite, favoriteWeight}
		case model.RelPartOf, model.RelMemberOf:
			l.forward[i] = linkWeight{LinkContainment, structuralWeight}
		case model.RelCreated, model.RelOwns:
			l.backward[i] = linkWeight{LinkOwnership, structuralWeight}
		}
	}
	return l
}

type linkVisitor func(other model.NodeIndex, linkType LinkType, weight float64)

// forEachOutgoing calls visit with each link along which n passes rank on.
func (l linkGraph) forEachOutgoing(n model.NodeIndex, visit linkVisitor) {
	l.forEachLink(l.ConsumedResources.Row(n), l.Upstream.Row(n), l.OutLinks.Row(n), l.InLinks.Row(n), visit)
	l.forEachPageView(&l.ViewedPages, n, visit)
}

// forEachIncoming calls visit with each link along which n receives rank.
func (l linkGraph) forEachIncoming(n model.NodeIndex, visit linkVisitor) {
	l.forEachLink(l.Consumers.Row(n), l.Downstream.Row(n), l.InLinks.Row(n), l.OutLinks.Row(n), visit)
	l.forEachPageView(&l.PageViewers, n, visit)
}

func (l linkGraph) forEachPageView(views *flatdata.Rows[model.UsageTotal], n model.NodeIndex, visit linkVisitor) {
	if l.HasPageViews {
		for _, view := range views.Row(n) {
			visit(view.Node, LinkPageView, float64(view.Count))
		}
	}
}

func (l linkGraph) forEachLink(usage []model.UsageTotal, lineage []model.NodeIndex, forward, backward []model.Link, visit linkVisitor) {
	for _, total := range usage {
		visit(total.Node, LinkUsage, float64(total.Count))
	}
	for _, other := range lineage {
		visit(other, LinkLineage, lineageWeight)
	}
	for _, link := range forward {
		if w := l.forward[link.Rel]; w.weight > 0 {
			visit(link.Node, w.linkType, w.weight)
		}
	}
	for _, link := range backward {
		if w := l.backward[link.Rel]; w.weight > 0 {
			visit(link.Node, w.linkType, w.weight)
		}
	}
}
