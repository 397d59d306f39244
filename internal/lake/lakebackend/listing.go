package lakebackend

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/sliceutil"
	"riffle/model"
	"riffle/model/redact"
)

func (b *backend) ListLineage(ctx context.Context, texts []string, request catalog.LineageRequest, rows catalog.RowRange) (catalog.LineageListing, error) {
	return b.clone().listLineage(ctx, sliceutil.Map(texts, strings.TrimSpace), request, rows)
}

// traverseLineage traverses the lineage that request specifies, and returns the nodes to list, in order.
func (cache *subgraphCache) traverseLineage(ctx context.Context, texts []string, request catalog.LineageRequest, rows catalog.RowRange) (search *directedBFS, listed []uint32, err error) {
	// A hub's degree is in its record, so its adjacency list is read only as far as the requested rows.
	neighborsOnly, nodeLimit := isNeighborQuery(request, texts), cache.budget
	if neighborsOnly && (rows.IsCountOnly || rows.Limit > 0) {
		nodeLimit = min(nodeLimit, max(minPageSize, rows.Offset+rows.Limit))
	}
	roots, err := cache.lookupNodes(ctx, texts, computePageSize(nodeLimit/len(texts)), request.Direction)
	if err != nil {
		return nil, nil, err
	}
	search = cache.newDirectedBFS(request.Direction, request.MaxDepth, roots...)
	search.remainingNodeCount = nodeLimit
	err = cache.runSearches(ctx, search)
	if err == nil && neighborsOnly && cache.isTruncated {
		err = cache.fetchPages(ctx, nil, 0, roots)
		_, exact := cache.records[roots[0]].lineageDegree(request.Direction)
		cache.isTruncated = !exact || !rows.IsCountOnly && (rows.Limit == 0 || len(search.visitOrder) <= rows.Offset+rows.Limit)
	}
	listed = slices.DeleteFunc(search.visitOrder[len(roots):], func(n uint32) bool {
		return len(request.Kinds) > 0 && !slices.Contains(request.Kinds, cache.ids[n].Kind())
	})
	slices.SortFunc(listed, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(search.depths[a], search.depths[b]), cmp.Compare(a, b))
	})
	return search, listed, err
}

// isNeighborQuery reports whether request is for all direct neighbors of a single node.
func isNeighborQuery(request catalog.LineageRequest, texts []string) bool {
	return request.MaxDepth == 1 && len(texts) == 1 && len(request.Kinds) == 0
}

// listLineage builds the listing directly from the traversal. Building a catalog of it would take three times the memory.
func (cache *subgraphCache) listLineage(ctx context.Context, texts []string, request catalog.LineageRequest, rows catalog.RowRange) (catalog.LineageListing, error) {
	search, listed, err := cache.traverseLineage(ctx, texts, request, rows)
	if err != nil {
		return catalog.LineageListing{}, err
	}
	listing, root := catalog.LineageListing{TotalCount: len(listed), Truncation: cache.buildTruncation()}, cache.records[search.visitOrder[0]]
	if degree, exact := root.lineageDegree(request.Direction); exact && isNeighborQuery(request, texts) {
		listing.TotalCount = degree
	}
	hasUnexpandedNodes := !search.isFinished() || search.depth == request.MaxDepth && len(search.visitOrder) > search.nextDepthStart
	listing.MayHaveMore = !listing.IsTruncated && request.MaxDepth > 0 && hasUnexpandedNodes
	listing.HasOtherEdges = root.edgeCount() > 0 &&
		slices.ContainsFunc(cache.lake.nonLineageRels, func(rel model.Rel) bool { return catalog.IsAssociation(rel, 0) })
	listed = catalog.SelectRows(listed, rows)
	depths := sliceutil.Map(listed, func(n uint32) int32 { return int32(search.depths[n]) })
	summaries := &summaryList{ids: sliceutil.Map(listed, func(n uint32) model.ID { return cache.ids[n] })}
	listing.RowCount, listing.BuildRow = len(listed), func(i int) catalog.LineageRow {
		return catalog.LineageRow{Summary: summaries.summaryAt(i), Depth: int(depths[i])}
	}
	if rows.IsIDsOnly || !cache.lake.hasNodeMetadata {
		return listing, nil
	}
	return listing, summaries.readSummaries(ctx, cache.lake)
}

// summaryList stores the summaries of many nodes compactly. Most have only an ID, and possibly a name.
type summaryList struct {
	ids           []model.ID
	names         []string
	fullSummaries map[int]*catalog.Summary // by index, for the nodes that have other fields
}

func (list *summaryList) summaryAt(i int) catalog.Summary {
	if s := list.fullSummaries[i]; s != nil {
		return *s
	}
	s := newSummaryFromID(model.ID(redact.URLs(string(list.ids[i]))))
	if list.names != nil && list.names[i] != "" {
		s.Name = list.names[i]
	}
	return s
}

// readSummaries reads the nodes' rows in batches, and keeps only the summary fields.
func (list *summaryList) readSummaries(ctx context.Context, l *Lake) error {
	list.names, list.fullSummaries = make([]string, len(list.ids)), map[int]*catalog.Summary{}
	for batch := range slices.Chunk(l.reader.SortByStorageOrder(len(list.ids), func(i int) model.ID { return list.ids[i] }), batchSize) {
		found, err := l.readNodes(ctx, sliceutil.Map(batch, func(i int) model.ID { return list.ids[i] }))
		if err != nil {
			return err
		}
		cache, listIndexes := newSubgraphCache(l, 0), []int(nil)
		for batchIndex, node := range found {
			if record := newNodeRecord(node); record.node != nil {
				cache.records[cache.internID(node.ID)], listIndexes = record, append(listIndexes, batch[batchIndex])
			}
		}
		if len(listIndexes) == 0 {
			continue
		}
		c, err := cache.buildCatalog()
		if err != nil {
			return err
		}
		for n, i := range listIndexes {
			if s := c.BuildSummary(cache.findNodeIndex(c.Graph, uint32(n))); len(s.Aliases) > 0 || !s.UpdatedAt.IsZero() || s.Health != "" {
				list.fullSummaries[i] = new(s)
			} else {
				list.names[i] = strings.Clone(s.Name)
			}
		}
	}
	return nil
}
