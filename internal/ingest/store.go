// Package ingest writes generations to a store. It imports files and scans, compacts live events, job runs and notes, and
// verifies and rolls back a store. It also builds catalogs in memory, exports snapshots, and parses SQL scripts against
// schema files.
//
// A write that changes sources goes through WritableStore.updateSources, which holds the store's lock while it edits the
// sources, merges, ranks and indexes them, and publishes the result.
package ingest

import (
	"cmp"
	"context"

	"riffle/importer/connection"
	"riffle/importer/format"
	"riffle/importer/merge"
	"riffle/internal/catalog"
	"riffle/model/flatdata"
)

// Settings holds the parts of the configuration file that an import reads.
type Settings struct {
	Identity    merge.Settings         `toml:"identity"`
	Connections connection.Connections `toml:"connections"`
	format.Settings

	// PersonalTags are the patterns of tags that mark personal data. Each generation stores them.
	PersonalTags []string `toml:"-"`
}

// WritableStore is a catalog.Store with the settings that are needed to write to it.
type WritableStore struct {
	catalog.Store
	Settings Settings
}

// updateSources takes the store's write lock, calls edit to modify the current generation's sources in run.env, and
// publishes the result. A dry run neither locks nor publishes.
func (s WritableStore) updateSources(ctx context.Context, run *importRun, edit func() error) error {
	publish := func(*catalog.StoreContents) error { return nil }
	if !run.IsDryRun {
		writer, err := s.Storage().Lock(ctx, func() { run.Progress.setStage(StageWaiting) })
		if err != nil {
			return err
		}
		defer writer.Unlock()
		publish = func(contents *catalog.StoreContents) error {
			run.beginStage(StageWriting)
			g, err := writer.Publish(ctx, contents, s.Now(), run.isCompaction)
			run.report.Generation = g.Number
			return err
		}
	}
	return s.Read(func(old *catalog.Catalog) error { return s.rebuildContents(ctx, run, old, edit, publish) })
}

// rebuildContents calls edit to modify the sources of old, and passes the resulting contents to publish, unless nothing
// changed.
func (s WritableStore) rebuildContents(ctx context.Context, run *importRun, old *catalog.Catalog, edit func() error, publish func(*catalog.StoreContents) error) error {
	run.env.Sources = old.ListImportedSources()
	// Verify the sources' checksums now: importers read them on other goroutines, where a corruption panic would not be
	// recovered. Publishing needs the check anyway.
	for _, source := range run.env.Sources {
		source.VisitSections(func(_ string, section flatdata.Section) { section.Bytes() })
	}
	run.report.NodeCount, run.report.EdgeCount = old.Len(), old.EdgeCount()
	defer run.beginStage(StageDone)
	if err := edit(); err != nil || len(run.report.Sources) == 0 && !run.shouldForcePublish {
		return err
	}
	notes, err := run.collectAndLogNotes(old)
	if err != nil {
		return err
	}
	contents, err := buildContents(run.env.Sources, notes, s.Settings, run.env.Now, run.beginStage)
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return err
	}
	if !run.isCompaction {
		run.report.addMergeResults(old.Graph, contents.Graph)
	}
	return publish(contents)
}
