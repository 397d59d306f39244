package lakebackend

import (
	"context"
	"slices"

	"riffle/internal/catalog"
	"riffle/internal/lake"
	"riffle/internal/sliceutil"
	"riffle/model"
)

// listCandidateIDs returns the IDs that text may refer to: text itself if it is an ID of one of the lake's kinds, and
// otherwise an ID of each kind with text as its key.
func (l *Lake) listCandidateIDs(text string) []model.ID {
	if id := model.ID(text); id.IsValid() && l.reader.Manifest.KindCounts[id.Kind()] > 0 {
		return []model.ID{id}
	}
	ids := sliceutil.Map(l.KindCounts, func(k catalog.KindCount) model.ID { return model.NewID(k.Kind, text) })
	if l.reader.Manifest.KindCounts[model.KindUser] > 0 { // a lake build converts an email without a kind to lowercase
		ids = sliceutil.AppendUnique(ids, model.NewAccountID(text))
	}
	return ids
}

// lookupNodes returns the nodes that texts name, without duplicates. The same requests read the first pageSize lineage
// edges of each in directions.
func (cache *subgraphCache) lookupNodes(ctx context.Context, texts []string, pageSize int, directions ...model.Direction) ([]uint32, error) {
	if err := cache.readCandidates(ctx, texts, pageSize, directions); err != nil {
		return nil, err
	}
	var nodes orderedNodeSet
	for _, text := range texts {
		matches := slices.DeleteFunc(cache.lake.listCandidateIDs(text), func(id model.ID) bool { return !cache.hasID(id) })
		if len(matches) != 1 {
			return nil, &catalog.RefError{
				Ref: text, IsAmbiguous: len(matches) > 1, MatchCount: len(matches),
				Candidates: sliceutil.Map(matches, newSummaryFromID), IsIDLookup: true,
			}
		}
		cache.numbersByText[text] = cache.numbersByID[matches[0]]
		nodes.add(cache.numbersByText[text])
	}
	return nodes.nodes, nil
}

// readCandidates caches every node that one of texts may refer to, with its first page of lineage in each of directions.
func (cache *subgraphCache) readCandidates(ctx context.Context, texts []string, pageSize int, directions []model.Direction) error {
	if len(directions) == 0 {
		directions, pageSize = []model.Direction{model.Downstream}, 1
	}
	var queries []lake.EdgeQuery
	for _, text := range texts {
		for _, id := range slices.DeleteFunc(cache.lake.listCandidateIDs(text), cache.hasID) {
			for _, d := range directions {
				queries = append(queries, cache.lake.newEdgeQuery(id, d, model.RelFeeds, pageSize))
			}
		}
	}
	pages, err := cache.lake.readPages(ctx, queries)
	for i, page := range pages {
		if page.Node == nil {
			continue
		}
		n := cache.internID(page.Node.ID)
		cache.records[n] = newNodeRecord(page.Node)
		if pageSize > 1 {
			cache.adjacency[newLineageKey(n, directions[i%len(directions)])] = adjacencyPage{edgeStream: newEdgeStream(page)}
		}
	}
	return err
}

// newSummaryFromID returns the summary of a node of which only id is known.
func newSummaryFromID(id model.ID) catalog.Summary {
	return catalog.Summary{Node: model.NoNode, ID: id, Kind: id.Kind(), Name: id.DefaultName(), Aliases: []string{}}
}
