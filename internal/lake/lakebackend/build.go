package lakebackend

import (
	"slices"

	"riffle/importer/merge"
	"riffle/internal/catalog"
	"riffle/model"
	"riffle/model/redact"
	"riffle/rank"
)

// buildCatalog builds a catalog of the cached subgraph. A lake has no rank, so nodes are ordered by their numbers.
func (cache *subgraphCache) buildCatalog() (*catalog.Catalog, error) {
	source, err := model.FinalizeOverlapping(cache.lake.SourceInfo(), cache.toBuilder())
	if err != nil {
		return nil, err
	}
	g := merge.BuildUnmergedGraph(source)
	nodeNumbers, flags := make([]uint32, g.Len()), g.Flags.All()
	for number := range slices.Backward(cache.ids) {
		nodeNumbers[cache.findNodeIndex(g, uint32(number))] = uint32(number)
	}
	for n, number := range nodeNumbers {
		if cache.records[number] == nil {
			flags[n] &^= model.FlagPlaceholder
		}
	}
	rank.ApplyFixedOrder(g, nodeNumbers)
	b := &backend{subgraphCache: cache, nodeNumbers: nodeNumbers}
	b.catalog = catalog.NewPartial(g, b)
	return b.catalog, nil
}

// findNodeIndex returns the index of the node number in g, which was built from the cache. IDs in g have their credentials
// redacted.
func (cache *subgraphCache) findNodeIndex(g *model.Graph, number uint32) model.NodeIndex {
	n, _ := g.Find(model.ID(redact.URLs(string(cache.ids[number]))))
	return n
}

// toBuilder returns a builder that holds the cached nodes and edges.
func (cache *subgraphCache) toBuilder() *model.Builder {
	builder, linked := new(model.Builder), model.NewNodeSet(len(cache.ids))
	addEdge := func(key adjacencyKey, edge adjacencyEntry) {
		from, to := key.node, edge.neighbor
		if key.direction == model.Upstream {
			from, to = to, from
		}
		linked.Add(from)
		linked.Add(to)
		builder.AddEdge(&model.Edge{From: cache.ids[from], Rel: key.rel, To: cache.ids[to], Weight: edge.weight})
	}
	for key, r := range cache.adjacency {
		for _, edge := range r.edges {
			addEdge(key, edge)
		}
	}
	for _, edge := range cache.selectedEdges {
		addEdge(edge.adjacencyKey, edge.adjacencyEntry)
	}
	for n, id := range cache.ids {
		if r := cache.records[uint32(n)]; r != nil && r.node != nil {
			builder.AddNode(r.node)
		} else if !linked.Has(uint32(n)) {
			builder.AddNode(&model.Node{ID: id, Priority: model.PriorityMention})
		}
	}
	return builder
}
