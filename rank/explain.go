package rank

import (
	"cmp"
	"slices"

	"riffle/model"
)

// Contribution is the part of a node's score that arrives through links of one type.
type Contribution struct {
	LinkType       LinkType
	Share          float64 // the fraction of the node's score
	NodeCount      int     // the number of contributing nodes
	TopContributor model.NodeIndex
}

// ExplainScore returns the contributions to the score of n, largest share first. The remainder, up to 1, is the share from
// random restarts, which every node receives.
func ExplainScore(g *model.Graph, n model.NodeIndex) []Contribution {
	l := newLinkGraph(g)
	var contributions [linkTypeCount]Contribution
	var maxShares [linkTypeCount]float64
	l.forEachIncoming(n, func(contributor model.NodeIndex, linkType LinkType, weight float64) {
		total := 0.0
		l.forEachOutgoing(contributor, func(_ model.NodeIndex, _ LinkType, weight float64) { total += weight })
		share := damping * g.Rank.At(contributor) * weight / total / g.Rank.At(n)
		contribution := &contributions[linkType]
		contribution.LinkType, contribution.Share, contribution.NodeCount = linkType, contribution.Share+share, contribution.NodeCount+1
		if share > maxShares[linkType] {
			maxShares[linkType], contribution.TopContributor = share, contributor
		}
	})
	found := slices.DeleteFunc(contributions[:], func(contribution Contribution) bool { return contribution.NodeCount == 0 })
	slices.SortStableFunc(found, func(a, b Contribution) int { return cmp.Compare(b.Share, a.Share) })
	return found
}
