package pagereport

import (
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// Relation holds the nodes that are linked to a page's node by one relation other than lineage or usage.
type Relation struct {
	Rel        model.Rel         `json:"rel"`
	Label      string            `json:"label"` // with the page's node as its subject: "part of", "contains"
	TotalCount int               `json:"total"`
	TopNodes   []catalog.Summary `json:"top"`
	Nodes      []model.NodeIndex `json:"-"` // all of them, in rank order
}

func listRelations(c *catalog.Catalog, n model.NodeIndex) []Relation {
	relations := []Relation{}
	addRelation := func(rel model.Rel, label string, nodes []model.NodeIndex) {
		if label != "" && len(nodes) > 0 {
			c.Graph.SortByRank(nodes)
			relations = append(relations, Relation{rel, label, len(nodes), c.ListSummaries(sliceutil.Head(nodes, catalog.MaxRelatedNodes)), nodes})
		}
	}
	for directionIndex, links := range [][]model.Link{c.Graph.OutLinks.Row(n), c.Graph.InLinks.Row(n)} {
		for len(links) > 0 {
			rel := c.Graph.Rels[links[0].Rel]
			nodes := c.Graph.FilterLinks(links, rel)
			addRelation(rel, getRelationLabels(rel)[directionIndex], nodes)
			links = links[len(nodes):]
		}
	}
	addRelation(model.RelFeeds, "reads", listJobInputs(c, n))
	return relations
}

// getRelationLabels returns the labels of rel for an outgoing and an incoming link. Incoming ownership and creation have
// no label, because a page shows owners and creators separately.
func getRelationLabels(rel model.Rel) [2]string {
	switch rel {
	case model.RelPartOf:
		return [2]string{"part of", "contains"}
	case model.RelMemberOf:
		return [2]string{"member of", "members"}
	case model.RelOwns, model.RelCreated:
		return [2]string{string(rel), ""}
	case model.RelFavorited:
		return [2]string{"favourites", "favourite of"}
	case model.RelPinned:
		return [2]string{"pinned", "pinned by"}
	}
	label := strings.ReplaceAll(string(rel), "_", " ")
	return [2]string{label, label + " (from)"}
}

// listJobInputs returns the inputs of the edges that job implements. Such edges exist if a source declares which input of
// the job feeds which output.
func listJobInputs(c *catalog.Catalog, job model.NodeIndex) []model.NodeIndex {
	if c.Kind(job) != model.KindJob {
		return nil
	}
	var inputs []model.NodeIndex
	for _, output := range c.Graph.Downstream.Row(job) {
		for _, input := range c.Graph.Upstream.Row(output) {
			if input != job && slices.Contains(c.SummarizeFeed(input, output).ViaJobs, job) {
				inputs = append(inputs, input)
			}
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}
