package pagereport

import (
	"riffle/internal/catalog"
	"riffle/internal/catalog/ownership"
	"riffle/model"
)

// NodePreview holds what a search result or a preview shows of a node.
type NodePreview struct {
	catalog.Summary
	Description  string
	Layer        string
	Owners       []catalog.Summary // or its creators, if it has no owner
	Consumers    []catalog.Consumer
	PeopleCount  int
	RankPosition catalog.RankPosition
}

// NewNodePreview returns a node's preview, with its three top consumers.
func NewNodePreview(c *catalog.Catalog, n model.NodeIndex) NodePreview {
	node := c.Graph.Node(n)
	return NodePreview{
		Summary: c.BuildSummary(n), Description: node.Description, Layer: node.Props.Text(model.PropLayer),
		Owners: c.ListSummaries(ownership.ListOwnersOrCreators(c, n)), Consumers: catalog.ListConsumers(c, c.Graph.Consumers.Row(n), 3),
		PeopleCount: c.Graph.CountPeople(n), RankPosition: catalog.ComputeRankPosition(c, n),
	}
}
