package catalog

import (
	"context"
	"slices"
	"strings"

	"riffle/model"
)

// CompleteRef returns shell completions for prefix: column refs, IDs, or the names and name suffixes of the best-ranked
// nodes. limit applies to IDs and names.
func CompleteRef(ctx context.Context, c *Catalog, prefix string, limit int) []string {
	if c.IsPartial() {
		return nil
	}
	var completions []string
	name, column, isColumn := strings.Cut(prefix, "#")
	if ref, err := c.Resolve(name); isColumn && err == nil {
		for _, candidate := range c.Graph.Node(ref.Node).Columns {
			if strings.HasPrefix(candidate.Name, column) {
				completions = append(completions, name+"#"+candidate.Name)
			}
		}
		return completions
	}
	if kind := model.ID(prefix).Kind(); c.Graph.FindKindRange(kind).Len() > 0 && strings.Contains(prefix, ":") {
		for n, _ := c.Graph.IDs.Search(prefix); int(n) < c.Len() && len(completions) < limit && strings.HasPrefix(c.Graph.IDs.At(n), prefix); n++ {
			completions = append(completions, string(c.Graph.ID(n)))
		}
		return completions
	}
	results, _ := c.FindTopHits(ctx, SearchRequest{Text: prefix, Limit: 20 * limit}) // an invalid filter has no completions
	for _, hit := range results.Hits {
		for suffix, hasSuffix := c.Name(hit.Node), true; hasSuffix && len(completions) < limit; _, suffix, hasSuffix = strings.Cut(suffix, ".") {
			if strings.HasPrefix(suffix, prefix) && !slices.Contains(completions, suffix) {
				completions = append(completions, suffix)
				break
			}
		}
	}
	return completions
}

// CompleteNameOfKind returns up to limit names that start with prefix, among the nodes of kind, by rank.
func CompleteNameOfKind(c *Catalog, prefix string, kind model.Kind, limit int) []string {
	var completions []string
	nodes, _ := c.ListTopRanked([]model.Kind{kind}, 0)
	for _, n := range nodes {
		if name := c.Name(n); len(completions) < limit && strings.HasPrefix(name, prefix) {
			completions = append(completions, name)
		}
	}
	return completions
}
