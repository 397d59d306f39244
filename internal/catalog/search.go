package catalog

import (
	"context"
	"fmt"
	"strings"

	"riffle/model"
	"riffle/rank/search"
)

// SearchRequest is a search query in the syntax that users type, with its options.
type SearchRequest struct {
	Text  string
	Kinds []model.Kind // empty for all
	Order search.Order
	Limit int // zero for all
}

func parseSearchRequest(c *Catalog, request SearchRequest) (search.Request, error) {
	if err := c.Backend.Info().Capabilities.Require(HasFullGraph, "search"); err != nil {
		return search.Request{}, err
	}
	query, err := search.ParseQuery(request.Text)
	if err != nil {
		return search.Request{}, &RequestError{err.Error()}
	}
	return search.Request{Query: query, Kinds: request.Kinds, Order: request.Order, Limit: request.Limit}, nil
}

// ParseOrder parses the name of a search order: rank, recent or views.
func ParseOrder(name string) (search.Order, error) {
	switch strings.ToLower(name) {
	case "", "rank", "relevance":
		return search.ByRelevance, nil
	case "recent":
		return search.ByRecency, nil
	case "views":
		return search.ByViews, nil
	}
	return 0, &RequestError{fmt.Sprintf("cannot sort by %q; use rank, recent or views", name)}
}

// SearchMatch is a search result.
type SearchMatch struct {
	Summary
	Tier    string `json:"match,omitempty"`
	Snippet string `json:"excerpt,omitempty"` // the matching text, if that is not the name
}

// Search returns the best request.Limit matches, and the total number of matches.
func (c *Catalog) Search(ctx context.Context, request SearchRequest) (ResultList[SearchMatch], error) {
	parsed, err := parseSearchRequest(c, request)
	if err != nil {
		return ResultList[SearchMatch]{}, err
	}
	hits, total, err := c.searchIndex.FindTopHitsWithTotal(ctx, c.Graph, parsed)
	list := ResultList[SearchMatch]{total, make([]SearchMatch, len(hits))}
	for i, hit := range hits {
		list.Results[i] = c.BuildSearchMatch(parsed.Query, hit)
	}
	return list, err
}

// SearchResults is a parsed query and its best hits.
type SearchResults struct {
	Query search.Query
	Hits  []search.Hit
}

// FindTopHits returns the best request.Limit hits. It is faster than Search, because it does not count the rest.
func (c *Catalog) FindTopHits(ctx context.Context, request SearchRequest) (SearchResults, error) {
	parsed, err := parseSearchRequest(c, request)
	if err != nil {
		return SearchResults{}, err
	}
	hits, err := c.searchIndex.FindTopHits(ctx, c.Graph, parsed)
	return SearchResults{parsed.Query, hits}, err
}

// CountMatches counts the matches of query by kind.
func (c *Catalog) CountMatches(ctx context.Context, query search.Query) (map[model.Kind]int, error) {
	return c.searchIndex.CountByKind(ctx, c.Graph, query)
}

// BuildSearchMatch returns the summary of hit, with the tier and the snippet that matched query.
func (c *Catalog) BuildSearchMatch(query search.Query, hit search.Hit) SearchMatch {
	match := SearchMatch{Summary: c.BuildSummary(hit.Node)}
	if query.HasWords() {
		node := c.Graph.Node(hit.Node)
		match.Tier, match.Snippet = hit.Tier.String(), query.BuildSnippet(&node, hit.Tier, c.Graph.Notes.ListComments(hit.Node)...)
	}
	return match
}
