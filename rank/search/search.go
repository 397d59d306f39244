// Package search finds nodes by words and filters, and sorts them, as docs/reference/search.md describes.
//
// A query is evaluated on bit sets of nodes. Each word is looked up in small inverted indexes, called lexicons, and its
// set of matches grows tier by tier. A tier's hits are the nodes that are in every word's set and in no earlier tier.
// Names are read only for the top hits.
package search

import (
	"context"
	"math"
	"slices"
	"sync"

	"riffle/model"
)

// Request holds the parameters of a search.
type Request struct {
	Query Query
	Kinds []model.Kind // empty for all
	Order Order
	Limit int // zero for all
}

// Hit is a matching node, and the tier in which it matches.
type Hit struct {
	Node model.NodeIndex
	Tier Tier
}

// FindTopHits returns the top hits, up to r.Limit. It evaluates only as many tiers as that needs.
func (idx *Index) FindTopHits(ctx context.Context, g *model.Graph, r Request) ([]Hit, error) {
	s := idx.newSearch(g, r)
	defer s.close()
	return s.collectHits(ctx, false)
}

// FindTopHitsWithTotal returns the top hits, up to r.Limit, and the total number of hits.
func (idx *Index) FindTopHitsWithTotal(ctx context.Context, g *model.Graph, r Request) (hits []Hit, total int, err error) {
	s := idx.newSearch(g, r)
	defer s.close()
	hits, err = s.collectHits(ctx, true)
	if err != nil {
		return nil, 0, err
	}
	return hits, s.matchedNodes.countKind(model.KindRange{End: uint32(g.Len())}), nil
}

// CountByKind returns how many nodes match, for each kind that has any.
func (idx *Index) CountByKind(ctx context.Context, g *model.Graph, q Query) (map[model.Kind]int, error) {
	s := idx.newSearch(g, Request{Query: q})
	defer s.close()
	if err := s.forEachTier(ctx, func(Tier, nodeSet) bool { return true }); err != nil {
		return nil, err
	}
	counts := map[model.Kind]int{}
	for _, kind := range g.Kinds {
		if count := s.matchedNodes.countKind(kind); count > 0 {
			counts[kind.Kind] = count
		}
	}
	return counts, nil
}

// searchState holds the state of one request while it is evaluated.
type searchState struct {
	*Index
	Request
	graph        *model.Graph
	matchedNodes nodeSet // the hits of the tiers so far

	pooledSets []*nodeSet
	freeSets   []nodeSet
}

func (idx *Index) newSearch(g *model.Graph, r Request) *searchState {
	s := &searchState{Index: idx, Request: r, graph: g}
	s.matchedNodes = s.acquireSet()
	if s.Limit <= 0 {
		s.Limit = math.MaxInt
	}
	return s
}

// collectHits returns the top hits. Unless countAll is set, it may stop before matched is complete.
func (s *searchState) collectHits(ctx context.Context, countAll bool) ([]Hit, error) {
	var hits []Hit
	err := s.forEachTier(ctx, func(tier Tier, nodes nodeSet) bool {
		var topNodes []model.NodeIndex
		if s.Order != ByRelevance {
			topNodes = s.selectTopNodes(nodes, s.Order, s.Limit)
		} else if len(hits) < s.Limit {
			topNodes = s.selectTopOfTier(tier, nodes, s.Limit-len(hits))
		}
		hits = slices.Grow(hits, len(topNodes))
		for _, n := range topNodes {
			hits = append(hits, Hit{n, tier})
		}
		return countAll || s.Order != ByRelevance || len(hits) < s.Limit
	})
	if err != nil {
		return nil, err
	}
	if s.Order != ByRelevance {
		slices.SortFunc(hits, func(a, b Hit) int {
			return s.Order.makeSortKey(s.graph, a.Node).compare(s.Order.makeSortKey(s.graph, b.Node))
		})
	}
	return hits[:min(len(hits), s.Limit)], nil
}

// nodeSetPool recycles node sets between searches. In a large graph, each keystroke would otherwise allocate megabytes.
var nodeSetPool sync.Pool

// acquireSet returns an empty node set, which is valid until close is called.
func (s *searchState) acquireSet() nodeSet {
	if last := len(s.freeSets) - 1; last >= 0 {
		nodes := s.freeSets[last]
		s.freeSets = s.freeSets[:last]
		clear(nodes)
		return nodes
	}
	nodes, _ := nodeSetPool.Get().(*nodeSet)
	if nodes != nil && len(*nodes) == computeSetLength(s.graph.Len()) {
		clear(*nodes)
	} else {
		nodes = new(newNodeSet(s.graph.Len()))
	}
	s.pooledSets = append(s.pooledSets, nodes)
	return *nodes
}

// releaseSet makes nodes available for reuse within this search.
func (s *searchState) releaseSet(nodes nodeSet) { s.freeSets = append(s.freeSets, nodes) }

func (s *searchState) close() {
	for _, nodes := range s.pooledSets {
		nodeSetPool.Put(nodes)
	}
}
