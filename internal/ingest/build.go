package ingest

import (
	"time"

	"riffle/importer/merge"
	"riffle/internal/catalog"
	"riffle/model"
	"riffle/rank"
	"riffle/rank/search"
)

// BuildCatalog merges, ranks and indexes sources into a catalog in memory.
func BuildCatalog(sources []*model.Source, settings Settings, now time.Time) (*catalog.Catalog, error) {
	contents, err := buildContents(sources, noteSet{}, settings, now, func(Stage) {})
	if err != nil {
		return nil, err
	}
	return catalog.NewInMemory(contents), nil
}

// buildContents merges, ranks and indexes sources and notes into the contents of a generation. It calls beginStage
// before each stage.
func buildContents(sources []*model.Source, notes noteSet, settings Settings, now time.Time, beginStage func(Stage)) (*catalog.StoreContents, error) {
	beginStage(StageMerging)
	sources, err := notes.addInternalSources(sources, now)
	if err != nil {
		return nil, err
	}
	g, err := merge.BuildGraph(sources, settings.Identity, now)
	if err != nil {
		return nil, err
	}
	g = g.WithNotes(notes.notes).CompactNotes()
	beginStage(StageRanking)
	rank.ApplyPageRank(g)
	beginStage(StageIndexing)
	return &catalog.StoreContents{Graph: g, LogOffsets: notes.logOffsets, Index: search.BuildIndex(g), PersonalTags: settings.PersonalTags}, nil
}
