package pagereport

import (
	"fmt"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/model"
	"riffle/rank"
)

// RankReason is one contribution to a node's rank.
type RankReason struct {
	Percent        int              `json:"percent"` // of its rank
	Text           string           `json:"text"`
	TopContributor *catalog.Summary `json:"most,omitempty"` // the node that contributes the most
}

// ListRankReasons explains a node's rank, largest part first.
func ListRankReasons(c *catalog.Catalog, n model.NodeIndex) []RankReason {
	if c.IsPartial() {
		return nil
	}
	var reasons []RankReason
	remainingShare := 1.0
	addReason := func(share float64, text string, topContributor *catalog.Summary) {
		if percent := int(100*share + 0.5); percent > 0 {
			reasons = append(reasons, RankReason{percent, text, topContributor})
		}
	}
	for _, contribution := range rank.ExplainScore(c.Graph, n) {
		remainingShare -= contribution.Share
		text := [...]string{
			rank.LinkUsage: "used by %s", rank.LinkLineage: "feeds %s", rank.LinkFavorite: "favourited or pinned by %s",
			rank.LinkContainment: "holds %s", rank.LinkOwnership: "made or owns %s", rank.LinkPageView: "its page was opened by %s",
		}[contribution.LinkType]
		noun := "node"
		if contribution.LinkType == rank.LinkUsage || contribution.LinkType == rank.LinkFavorite || contribution.LinkType == rank.LinkPageView {
			noun = "user"
		}
		addReason(contribution.Share, fmt.Sprintf(text, textformat.FormatQuantity(contribution.NodeCount, noun)), new(c.BuildSummary(contribution.TopContributor)))
	}
	if c.Graph.IsActiveUser(n) {
		addReason(remainingShare, "the share of every active user", nil)
	} else {
		addReason(remainingShare, "the share that every node gets", nil)
	}
	slices.SortStableFunc(reasons, func(a, b RankReason) int { return b.Percent - a.Percent })
	return reasons
}
