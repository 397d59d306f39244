package lakebackend

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// SampleNodes accepts only kind: and tag: filters in the request's query, because a lake has no search index.
func (b *backend) SampleNodes(ctx context.Context, request catalog.SampleRequest) (catalog.SampleList, error) {
	criteria, err := b.buildSampleCriteria(request)
	if err != nil {
		return catalog.SampleList{}, err
	}
	cache, count := b.clone(), min(cmp.Or(request.Size, b.budget), b.budget)
	sample, err := cache.sampleNodes(ctx, criteria, request, count)
	if err != nil {
		return catalog.SampleList{}, err
	}
	list := catalog.SampleList{TotalCount: int(sample.MatchedCount), Seed: request.Seed}
	if criteria.MatchDegrees == nil && criteria.MatchMetadata == nil { // the manifest has the exact count
		list.TotalCount = cache.lake.countNodes(criteria.Kinds)
	} else if sample.ExaminedCount > 0 && int(sample.ExaminedCount) < cache.lake.NodeCount {
		list.IsPartial, list.ExaminedCount = true, int(sample.ExaminedCount)
	}
	cache.isTruncated = sample.IsTruncated || count != request.Size && list.TotalCount > count
	numbers := sliceutil.Map(sample.Nodes, func(node *lake.Node) uint32 {
		n := cache.internID(node.ID)
		cache.records[n] = cmp.Or(cache.records[n], newNodeRecord(node))
		return n
	})
	list.Catalog, err = cache.buildCatalog()
	if err != nil {
		return catalog.SampleList{}, err
	}
	list.Results = sliceutil.Map(numbers, func(n uint32) catalog.Summary {
		return list.Catalog.BuildSummary(cache.findNodeIndex(list.Catalog.Graph, n))
	})
	return list, nil
}

// sampleNodes samples count nodes. A node's row counts its edges of every relation, which only bounds its lineage
// degrees. If request constrains those, it samples increasingly many candidates and looks up the degrees of each.
func (cache *subgraphCache) sampleNodes(ctx context.Context, criteria lake.SampleCriteria, request catalog.SampleRequest, count int) (lake.SampleResult, error) {
	const scannedRowsPerNode = 64 // scanning consecutive rows costs far less than reading a node's edges
	const minCandidates, growthFactor = 128, 4
	options := lake.SampleOptions{Count: count, Seed: request.Seed, ScanLimit: scannedRowsPerNode * int64(cache.budget)}
	needsDegrees := cache.lake.HasLineage() && (request.UpstreamRange != catalog.CountRange{} || request.DownstreamRange != catalog.CountRange{})
	maxCandidates := max(count, minCandidates, cache.budget/edgesPerNode)
	if needsDegrees {
		options.Count = min(max(2*count, minCandidates), maxCandidates)
	}
	for scratchCache := cache.clone(); ; options.Count = min(growthFactor*options.Count, maxCandidates) {
		sample, err := cache.lake.reader.SampleNodes(ctx, criteria, options)
		if err != nil {
			return sample, wrapLakeError(err)
		} else if !needsDegrees {
			return sample, nil
		}
		candidateCount := int64(len(sample.Nodes))
		sample.Nodes, err = scratchCache.filterByDegrees(ctx, sample.Nodes, request)
		if err != nil {
			return sample, err
		}
		if len(sample.Nodes) >= count || candidateCount < int64(options.Count) || options.Count == maxCandidates {
			if candidateCount < sample.MatchedCount { // the others were not looked up
				sample.ExaminedCount = candidateCount
			}
			sample.MatchedCount, sample.Nodes = int64(len(sample.Nodes)), sliceutil.Head(sample.Nodes, count)
			sample.IsTruncated = len(sample.Nodes) < count && sample.ExaminedCount > 0 && int(sample.ExaminedCount) < cache.lake.NodeCount
			return sample, nil
		}
	}
}

// filterByDegrees returns those of nodes whose lineage degrees are certain to be in the ranges of request.
func (cache *subgraphCache) filterByDegrees(ctx context.Context, nodes []*lake.Node, request catalog.SampleRequest) ([]*lake.Node, error) {
	err := cache.fetchPages(ctx, nil, 0, sliceutil.Map(nodes, func(node *lake.Node) uint32 { return cache.internID(node.ID) }))
	isInRange := func(node *lake.Node, d model.Direction, degreeRange catalog.CountRange) bool {
		degree, exact := cache.records[cache.numbersByID[node.ID]].lineageDegree(d)
		return degreeRange.Contains(degree) && (exact || !degreeRange.HasMaximum)
	}
	return slices.DeleteFunc(nodes, func(node *lake.Node) bool {
		return !isInRange(node, model.Upstream, request.UpstreamRange) || !isInRange(node, model.Downstream, request.DownstreamRange)
	}), err
}

// mayHaveDegree reports whether a node with edgeCount edges in one direction, of any relation, may have a lineage degree in
// degreeRange.
func (l *Lake) mayHaveDegree(degreeRange catalog.CountRange, edgeCount int) bool {
	switch {
	case !l.HasLineage():
		return degreeRange.Contains(0)
	case len(l.nonLineageRels) > 0:
		return degreeRange.Overlaps(0, edgeCount)
	}
	return degreeRange.Overlaps(edgeCount-1, edgeCount) // one edge may be a self-loop
}

func (b *backend) buildSampleCriteria(request catalog.SampleRequest) (lake.SampleCriteria, error) {
	criteria, metadataCriteria := lake.SampleCriteria{Kinds: slices.Clone(request.Kinds)}, slices.Clone(request.Criteria)
	for word := range strings.FieldsSeq(request.Query) {
		switch key, value, _ := strings.Cut(word, ":"); {
		case key == "kind" && value != "" && len(request.Kinds) == 0:
			criteria.Kinds = append(criteria.Kinds, b.catalog.ParseKinds(strings.Split(value, ","))...)
		case (key == "tag" || key == "-tag") && value != "" && !strings.ContainsAny(value, `,*"'`):
			metadataCriteria = append(metadataCriteria, catalog.NewTagCriterion(value, key != "tag"))
		default:
			return criteria, &catalog.RequestError{Message: fmt.Sprintf("a lake cannot be searched for %q; draw by --kind, --degree, --upstream, --downstream, --where or tag:NAME", word)}
		}
	}
	if request.UpstreamRange != (catalog.CountRange{}) || request.DownstreamRange != (catalog.CountRange{}) || request.DegreeRange != (catalog.CountRange{}) {
		criteria.MatchDegrees = func(in, out int64) bool {
			return request.DegreeRange.Contains(int(in+out)) && b.lake.mayHaveDegree(request.UpstreamRange, int(in)) && b.lake.mayHaveDegree(request.DownstreamRange, int(out))
		}
	}
	if len(metadataCriteria) > 0 {
		criteria.MatchMetadata = func(node *model.Node) bool { return catalog.MatchesAll(metadataCriteria, node) }
	}
	return criteria, nil
}
