package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"riffle/importer"
	"riffle/importer/format"
	"riffle/importer/merge"
	"riffle/model"
)

// importRun is the state of one import.
type importRun struct {
	sourceIndexes map[string]int // indexes into env.Sources, by name
	ImportRequest
	stageTimer
	formats            []importer.Format
	env                importer.Env
	report             *ImportReport
	isCompaction       bool // it only adds events, job runs or notes
	shouldForcePublish bool // publish even if no source changes
}

func (s WritableStore) newImportRun(request ImportRequest) *importRun {
	report := &ImportReport{IsDryRun: request.IsDryRun, Sources: []SourceReport{}}
	s.Settings.JobConnections = s.Settings.Connections
	return &importRun{
		ImportRequest: request, progress: request.Progress, seconds: &report.Seconds,
		formats: format.ListFormats(s.Settings.Settings), env: importer.Env{Now: s.Now(), Identity: s.Settings.Identity}, report: report,
	}
}

func (run *importRun) readInputs(ctx context.Context) error {
	run.beginStage(StageReading)
	for _, input := range run.Inputs {
		run.env.Options = input.Options
		stored := run.env.Sources
		run.resetSources(stored)
		sources, failures := run.readInput(ctx, input)
		if err := ctx.Err(); err != nil {
			return err
		}
		run.resetSources(stored)
		run.report.Failures = append(run.report.Failures, failures...)
		for _, versions := range groupSourcesByName(sources) {
			if !hasSourceFailure(versions[0].Name, input, failures) {
				run.replaceSource(versions, input.Source != "")
			}
		}
	}
	return nil
}

// readInput returns the sources in input. Each batch of files sees the sources read before it.
func (run *importRun) readInput(ctx context.Context, input ImportInput) (allSources []*model.Source, failures []error) {
	addResult := func(formatName string, sources []*model.Source, err error) {
		if err != nil {
			failures = append(failures, err)
		}
		for _, source := range sources {
			if source.Format == "" || source.ImportedAt.IsZero() { // a source from an export already has both
				source.Format, source.ImportedAt = cmp.Or(source.Format, formatName), run.env.Now.UTC()
			}
			allSources = append(allSources, source)
			run.putSource(source)
		}
	}
	if input.Read != nil {
		sources, err := input.Read(ctx, &run.env)
		addResult("", sources, err)
		return allSources, failures
	}
	plan := importer.FindFiles(ctx, input.Paths, run.Stdin, run.formats)
	run.Progress.setPlan(plan)
	run.report.IgnoredFiles, failures = append(run.report.IgnoredFiles, plan.SkippedPaths...), plan.Failures
	hasMixedFormats := slices.ContainsFunc(plan.Batches, func(batch importer.FileBatch) bool { return batch.Format != plan.Batches[0].Format })
	for _, batch := range plan.Batches {
		run.env.Source = run.chooseSourceName(input.Source, batch.Format.Name, hasMixedFormats)
		sources, err := batch.Format.Read(ctx, batch.Files, &run.env)
		addResult(batch.Format.Name, sources, err)
	}
	return allSources, failures
}

// chooseSourceName returns the source name for files of formatName that the user named name. If the user gave one name
// to files of several formats, each format gets the source NAME:format, because each has its own replacement rules. An
// existing source keeps its name when other formats are added or removed.
func (run *importRun) chooseSourceName(name, formatName string, hasMixedFormats bool) string {
	qualifiedName, existing := name+":"+formatName, run.findSource(name)
	if name != "" && (run.findSource(qualifiedName) != nil || hasMixedFormats && (existing == nil || existing.Format != formatName)) {
		return qualifiedName
	}
	return name
}

// resetSources sets env.Sources, which the formats read, to a copy of sources.
func (run *importRun) resetSources(sources []*model.Source) {
	run.env.Sources, run.sourceIndexes = make([]*model.Source, 0, len(sources)), map[string]int{}
	for _, source := range sources {
		run.putSource(source)
	}
}

// putSource adds source to env.Sources, or replaces the source with the same name.
func (run *importRun) putSource(source *model.Source) {
	if i, found := run.sourceIndexes[source.Name]; found {
		run.env.Sources[i] = source
	} else {
		run.sourceIndexes[source.Name], run.env.Sources = len(run.env.Sources), append(run.env.Sources, source)
	}
}

func (run *importRun) findSource(name string) *model.Source {
	if i, found := run.sourceIndexes[name]; found {
		return run.env.Sources[i]
	}
	return nil
}

// withSource returns a copy of sources that ends with source, and has no other source of that name.
func withSource(sources []*model.Source, source *model.Source) []*model.Source {
	return append(slices.DeleteFunc(slices.Clone(sources), func(old *model.Source) bool { return old.Name == source.Name }), source)
}

// groupSourcesByName groups sources by name, preserving their order.
func groupSourcesByName(sources []*model.Source) [][]*model.Source {
	var groups [][]*model.Source
	groupIndexes := map[string]int{}
	for _, source := range sources {
		if _, seen := groupIndexes[source.Name]; !seen {
			groupIndexes[source.Name], groups = len(groups), append(groups, nil)
		}
		groups[groupIndexes[source.Name]] = append(groups[groupIndexes[source.Name]], source)
	}
	return groups
}

// hasSourceFailure reports whether one of failures is for a file that belongs to the source name.
func hasSourceFailure(name string, input ImportInput, failures []error) bool {
	return slices.ContainsFunc(failures, func(err error) bool {
		failure, ok := errors.AsType[*importer.Error](err)
		return input.Source != "" || ok && failure.Source == name
	})
}

// replaceSource replaces the stored source with versions, which were all read under its name. It records a failure
// instead if that would drop most of the source's nodes.
func (run *importRun) replaceSource(versions []*model.Source, isNamedByUser bool) {
	old := run.findSource(versions[0].Name)
	next, err := merge.ApplyVersions(old, versions, isNamedByUser)
	if err != nil {
		run.report.Failures = append(run.report.Failures, fmt.Errorf("%s: %w", versions[0].Name, err))
		return
	}
	change := merge.CompareSources(old, next)
	if change.RemovesMajority() && !run.IsForced && !next.IsEventSource {
		run.report.Failures = append(run.report.Failures, fmt.Errorf(
			"%s: this would drop %d of the %d nodes of the source %q; if that is meant, add --force, or keep both with --source NAME",
			cmp.Or(next.Path, next.Name), change.RemovedCount+change.FormerUserCount, change.OldNodeCount, next.Name))
		return
	}
	run.putSource(next)
	run.report.addSource(old, next, change)
}
