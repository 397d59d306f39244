package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"riffle/importer"
	"riffle/internal/catalog"
	"riffle/model"
)

// ImportRequest specifies the inputs and options of an import.
type ImportRequest struct {
	Inputs   []ImportInput
	Stdin    io.Reader
	IsDryRun bool
	IsForced bool      // replace a source even if that drops most of its nodes
	Progress *Progress // optional
}

// ImportInput is a list of files, or another origin of sources, with the options that apply to them.
type ImportInput struct {
	Paths []string
	importer.Options
	// Read builds the sources instead of Paths, if it is set. A scan of a live database uses it.
	Read func(context.Context, *importer.Env) ([]*model.Source, error)
}

// Import reads the inputs and publishes one new generation. A source that fails to import is left unchanged, and its
// error is in the report's Failures. The returned error is for a failure of the entire import.
func (s WritableStore) Import(ctx context.Context, request ImportRequest) (*ImportReport, error) {
	run := s.newImportRun(request)
	err := s.updateSources(ctx, run, func() error { return run.readInputs(ctx) })
	return run.report, err
}

// LoadInMemory reads the inputs into a catalog in memory, without modifying the store. It returns an error if any input fails.
func (s WritableStore) LoadInMemory(ctx context.Context, request ImportRequest) (*catalog.Catalog, *ImportReport, error) {
	run := s.newImportRun(request)
	if err := cmp.Or(run.readInputs(ctx), errors.Join(run.report.Failures...)); err != nil {
		return nil, run.report, err
	}
	var notes noteSet
	notes.addMissingNotes(run.env.Notes)
	contents, err := buildContents(run.env.Sources, notes, s.Settings, run.env.Now, run.beginStage)
	if err != nil {
		return nil, run.report, err
	}
	c := catalog.NewInMemory(contents)
	return c, run.report, c.Journal.AddViews(notes.views...)
}

// RemoveSources publishes a generation without the named sources.
func (s WritableStore) RemoveSources(ctx context.Context, names []string) (*ImportReport, error) {
	run := s.newImportRun(ImportRequest{})
	err := s.updateSources(ctx, run, func() error {
		for _, name := range names {
			source, err := catalog.FindSource(run.env.Sources, name)
			if err != nil {
				return err
			}
			run.env.Sources = slices.DeleteFunc(run.env.Sources, func(other *model.Source) bool { return other == source })
			run.report.Sources = append(run.report.Sources, SourceReport{Name: source.Name, Format: source.Format, RemovedCount: source.CountDistinctNodes()})
		}
		return nil
	})
	return run.report, err
}
