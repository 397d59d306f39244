package ingest

import (
	"slices"
	"time"

	"riffle/model"
)

// addInternalSources returns sources with the internal sources added: page views, query history, and the users and groups
// that only notes mention.
func (s *noteSet) addInternalSources(sources []*model.Source, now time.Time) ([]*model.Source, error) {
	var b model.Builder
	var queries []model.Usage
	declaredCount, seenUsers := 0, map[model.ID]bool{}
	declareUser := func(id model.ID) {
		if seenUsers[id] {
			return
		} else if _, known := findDeclaredID(sources, id, nil); !known {
			b.AddNode(&model.Node{ID: id, Priority: model.PriorityDescription})
			declaredCount++
		}
		seenUsers[id] = true
	}
	undone := map[string]bool{}
	for i := range s.notes {
		if s.notes[i].Action == model.ActionUndo {
			undone[s.notes[i].Text] = true
		}
	}
	for i := range s.notes {
		if note := &s.notes[i]; undone[note.ID] || note.IsRemoval {
			continue
		} else if note.Action == model.ActionFavorite {
			declareUser(note.Author)
		} else if note.CreatesRelatedNode {
			declareUser(note.RelatedNode)
		}
	}
	countedViews := map[model.Usage]bool{}
	for _, view := range s.views {
		id, exists := findDeclaredID(sources, view.Node, view.NodeIDs)
		usage := model.Usage{User: view.Author, Resource: id, Day: model.DayOf(view.CreatedAt), Count: 1}
		if exists && view.Text == model.QueryViewText {
			declareUser(view.Author)
			queries = append(queries, usage)
		} else if exists && !countedViews[usage] && id.Kind() != model.KindUser && id.Kind() != model.KindGroup {
			declareUser(view.Author)
			b.AddUsage(usage)
			countedViews[usage] = true
		}
	}
	sources, err := addQueryHistorySource(sources, queries, now)
	if err != nil || declaredCount+len(countedViews) == 0 || len(sources) == 0 {
		return sources, err
	}
	internalSource, err := model.Finalize(model.SourceInfo{Name: "(riffle)", Format: model.FormatPageViews, ImportedAt: now.UTC()}, &b)
	return append(slices.Clone(sources), internalSource), err
}

// addQueryHistorySource returns sources with the query history source added, unless queries is empty.
func addQueryHistorySource(sources []*model.Source, queries []model.Usage, now time.Time) ([]*model.Source, error) {
	if len(queries) == 0 {
		return sources, nil
	}
	var b model.Builder
	counts := map[model.Usage]uint64{}
	for _, query := range queries {
		counts[query]++
	}
	for usage, count := range counts {
		usage.Count = count
		b.AddUsage(usage)
	}
	internalSource, err := model.Finalize(model.SourceInfo{Name: "(riffle query)", Format: model.FormatQueryHistory, ImportedAt: now.UTC()}, &b)
	return append(slices.Clone(sources), internalSource), err
}

// findDeclaredID returns the first of id and alternateIDs that one of sources has and has not deleted.
func findDeclaredID(sources []*model.Source, id model.ID, alternateIDs []model.ID) (model.ID, bool) {
	for _, id := range append([]model.ID{id}, alternateIDs...) {
		for _, source := range sources {
			if localID, found := source.IDs.Search(string(id)); found && source.ReadPriority(localID) != model.PriorityDeleted {
				return id, true
			}
		}
	}
	return "", false
}
