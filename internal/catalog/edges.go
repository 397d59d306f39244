package catalog

import (
	"context"
	"slices"
	"strings"

	"riffle/internal/sliceutil"
	"riffle/model"
)

// Edge is one edge of the merged graph.
type Edge struct {
	From model.NodeIndex
	Rel  model.Rel
	To   model.NodeIndex
}

// ListAllEdges returns the outgoing and incoming edges of n: lineage, then other relations, then usage in the usage
// window.
func ListAllEdges(c *Catalog, n model.NodeIndex) (out, in []Edge) {
	buildEdges := func(lineage []model.NodeIndex, links []model.Link, usageTotals []model.UsageTotal) (edges []Edge) {
		for _, other := range lineage {
			edges = append(edges, Edge{n, model.RelFeeds, other})
		}
		for _, link := range links {
			edges = append(edges, Edge{n, c.Graph.Rels[link.Rel], link.Node})
		}
		for _, usageTotal := range usageTotals {
			edges = append(edges, Edge{n, model.RelConsumed, usageTotal.Node})
		}
		return edges
	}
	out = buildEdges(c.ListNeighbors(n, model.Downstream), c.Graph.OutLinks.Row(n), ListResourcesUsedBy(c, n))
	in = buildEdges(c.ListNeighbors(n, model.Upstream), c.Graph.InLinks.Row(n), c.Graph.Consumers.Row(n))
	for i, edge := range in {
		in[i].From, in[i].To = edge.To, edge.From
	}
	return out, in
}

// HasEdgeOrUsage reports whether edge is in the graph. Unlike Catalog.HasEdge, it includes usage.
func HasEdgeOrUsage(c *Catalog, edge Edge) bool {
	out, _ := ListAllEdges(c, edge.From)
	return slices.Contains(out, edge)
}

// EdgeRow is the JSON form of an Edge, with the attributes that its sources declare.
type EdgeRow struct {
	From            Summary     `json:"from"`
	Rel             model.Rel   `json:"rel"`
	To              Summary     `json:"to"`
	Ops             []string    `json:"ops,omitempty"`
	Via             []model.ID  `json:"via,omitempty"`
	Columns         [][2]string `json:"columns,omitempty"`
	IndirectColumns [][2]string `json:"indirect,omitempty"`
	UsageCount      uint64      `json:"count,omitempty"` // usage count in the usage window
	Sources         []string    `json:"sources,omitempty"`
}

// NewEdgeRow returns the row for edge.
func NewEdgeRow(c *Catalog, edge Edge) EdgeRow {
	row := EdgeRow{From: c.BuildSummary(edge.From), Rel: edge.Rel, To: c.BuildSummary(edge.To)}
	if edge.Rel == model.RelConsumed {
		usageTotals := c.Graph.Consumers.Row(edge.To)
		if i := slices.IndexFunc(usageTotals, func(usageTotal model.UsageTotal) bool { return usageTotal.Node == edge.From }); i >= 0 {
			row.UsageCount = usageTotals[i].Count
		}
		return row
	}
	for _, declared := range c.Graph.ListEdgesBetween(edge.From, edge.To) {
		if declared.Rel != edge.Rel {
			continue
		}
		row.Sources = sliceutil.AppendUnique(row.Sources, c.Graph.Sources[declared.Source].Name)
		if op := declared.Op.String(); op != "" {
			row.Ops = sliceutil.AppendUnique(row.Ops, op)
		}
		if job, found := c.Graph.Find(declared.Via); found {
			row.Via = sliceutil.AppendUnique(row.Via, c.Graph.ID(job))
		}
		for _, pair := range declared.Columns {
			row.Columns = sliceutil.AppendUnique(row.Columns, [2]string{pair.From, pair.To})
		}
		for _, pair := range declared.IndirectColumns {
			row.IndirectColumns = sliceutil.AppendUnique(row.IndirectColumns, [2]string{pair.From, pair.To})
		}
	}
	return row
}

// EdgeRequest selects edges of one node.
type EdgeRequest struct {
	Directions []model.Direction // model.Downstream selects the outgoing edges
	Rel        model.Rel         // empty for all
	RowRange
}

// EdgeList is the JSON form of a list of edges.
type EdgeList struct {
	ResultList[EdgeRow]
	// IsPartial means that a lake has more edges than were read, so the total is a lower bound.
	IsPartial bool `json:"partial,omitempty"`
}

func selectEdges(c *Catalog, n model.NodeIndex, request EdgeRequest) (edges []Edge) {
	out, in := ListAllEdges(c, n)
	for _, d := range request.Directions {
		edges = append(edges, [...][]Edge{model.Downstream: out, model.Upstream: in}[d]...)
	}
	return slices.DeleteFunc(edges, func(edge Edge) bool { return request.Rel != "" && edge.Rel != request.Rel })
}

// ListEdges returns the edges that request selects, of the node that text names.
func ListEdges(ctx context.Context, c *Catalog, text string, request EdgeRequest) (EdgeList, error) {
	loaded, err := c.Backend.LoadEdges(ctx, text, request)
	if err == nil && c.IsPartial() {
		loaded, err = loadEndpointSummaries(ctx, loaded, text, request)
	}
	if err != nil {
		return EdgeList{}, err
	}
	c, n := loaded.Catalog, loaded.Refs[0].Node
	edges := selectEdges(c, n, request)
	rows := sliceutil.Map(SelectRows(edges, request.RowRange), func(edge Edge) EdgeRow { return NewEdgeRow(c, edge) })
	list := EdgeList{ResultList[EdgeRow]{len(edges), rows}, c.Backend.Truncation().IsTruncated}
	if list.IsPartial && (request.Rel == model.RelFeeds || c.Backend.Info().HasOnlyLineage) { // the recorded degrees give the total
		list.TotalCount, list.IsPartial = 0, len(list.Results) < request.Limit || request.Limit == 0
		for _, d := range request.Directions {
			degree, exact := c.Backend.Degree(n, d)
			list.TotalCount, list.IsPartial = list.TotalCount+degree, list.IsPartial || !exact
		}
	}
	return list, nil
}

// loadEndpointSummaries loads the summaries of the nodes at both ends of the edges that will be listed.
func loadEndpointSummaries(ctx context.Context, loaded RefSelection, text string, request EdgeRequest) (RefSelection, error) {
	var endpoints []model.NodeIndex
	for _, edge := range SelectRows(selectEdges(loaded.Catalog, loaded.Refs[0].Node, request), request.RowRange) {
		endpoints = append(endpoints, edge.From, edge.To)
	}
	extended, err := loaded.Catalog.Backend.LoadSummaries(ctx, endpoints)
	if err != nil {
		return RefSelection{}, err
	}
	return SelectRefs(extended, text)
}

// CountEdges returns the number of edges of n in both directions, excluding usage.
func CountEdges(c *Catalog, n model.NodeIndex) int {
	return c.Graph.Upstream.RowLen(n) + c.Graph.Downstream.RowLen(n) + c.Graph.OutLinks.RowLen(n) + c.Graph.InLinks.RowLen(n)
}

// OtherEndpoint returns the endpoint of e that is not endpoint.
func (e Edge) OtherEndpoint(endpoint model.NodeIndex) model.NodeIndex {
	return e.From ^ e.To ^ endpoint
}

// HasEdge reports whether the edge exists once notes are applied.
func (c *Catalog) HasEdge(from model.NodeIndex, rel model.Rel, to model.NodeIndex) bool {
	return c.Graph.HasEdge(from, rel, to)
}

// MaxRelatedNodes is the maximum number of nodes that a page lists for each relation.
const MaxRelatedNodes = 10

// FeedSummary combines all sources' lineage edges from one node to another.
type FeedSummary struct {
	Ops          model.Op
	ViaJobs      []model.NodeIndex // the jobs that move the data
	IsUndeclared bool              // every source inferred the edge from code
}

// SummarizeFeed combines the lineage edges that the sources declare between from and to.
func (c *Catalog) SummarizeFeed(from, to model.NodeIndex) FeedSummary {
	edges := c.Graph.ListFeedEdgesBetween(from, to)
	feed := FeedSummary{IsUndeclared: len(edges) > 0}
	for _, edge := range edges {
		feed.Ops, feed.IsUndeclared = feed.Ops|edge.Op, feed.IsUndeclared && edge.IsUndeclared
		if job, found := c.Graph.Find(edge.Via); found && !slices.Contains(feed.ViaJobs, job) {
			feed.ViaJobs = append(feed.ViaJobs, job)
		}
	}
	return feed
}

// FormatOps returns the names of the operations in the bit set ops, separated by commas.
func FormatOps(ops model.Op) string {
	var names []string
	for ; ops != 0; ops &= ops - 1 {
		if name := (ops & -ops).String(); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
