// Package dbt imports dbt's artifacts: the manifest, with the catalog, run
// results and source freshness that belong to it.
package dbt

import (
	"context"
	"path/filepath"

	"riffle/importer"
	"riffle/model"
)

const formatName = "dbt"

// Format reads a project's artifacts, together or one at a time.
var Format = importer.Format{Name: formatName, Recognize: recognizeFile, ShouldIgnore: isIgnoredPath, GroupFiles: groupFiles, Read: readBatch}

func readBatch(ctx context.Context, batch []*importer.File, env *importer.Env) ([]*model.Source, error) {
	var manifest *artifact
	var reports []*artifact
	for _, file := range batch {
		if file.Name() == projectFile {
			return nil, file.Errorf(0, "this dbt project has no manifest.json yet; run `dbt compile` or `dbt docs generate` in %s first", filepath.Dir(file.Path))
		}
		a, err := readArtifact(ctx, file)
		switch {
		case err != nil:
			return nil, err
		case a.kind != manifestKind:
			reports = append(reports, a)
		case manifest != nil:
			return nil, file.Errorf(0, "a second dbt manifest beside %s; import one at a time", manifest.file.Path)
		default:
			manifest = a
		}
	}
	if manifest == nil {
		return updateStoredSource(reports[0], env)
	}
	return readProject(ctx, manifest, reports, env)
}

// readProject builds a new version of a project's source. Catalog data and results that reports do not replace are kept from
// the stored version.
func readProject(ctx context.Context, manifest *artifact, reports []*artifact, env *importer.Env) ([]*model.Source, error) {
	p := newProject(manifest, env)
	name := env.ResolveSourceName(p.state.Target.String(), "")
	data := newReportData(p.buildResourceIndex())
	p.state.GeneratedAt = manifest.generatedAt
	if old := env.FindSource(name); old != nil && old.Format == formatName {
		data.restoreFrom(old)
		// An older manifest must not inherit the report time of a newer one, or the two would appear to be versions of the same
		// build.
		if oldState := readState(old); !manifest.generatedAt.Before(oldState.GeneratedAt) {
			p.state.ReportedAt = oldState.ReportedAt
		}
	}
	for _, report := range reports {
		if data.scoreReport(report).isOtherTarget() {
			data.addSkip(report, skipOtherTarget, "")
			continue
		}
		data.addReport(report)
		p.state.ReportedAt = maxTime(p.state.ReportedAt, report.generatedAt)
	}
	edges, err := p.resolveLineage(ctx, data)
	if err != nil {
		return nil, err
	}
	builders := p.writeManifest(edges)
	data.writeStatements(builders[0])
	info := model.SourceInfo{Name: name, Path: manifest.file.AbsPath, SnapshotTime: maxTime(manifest.generatedAt, p.state.ReportedAt)}
	return finalizeSource(info, p.state, builders...)
}

func finalizeSource(info model.SourceInfo, s sourceState, builders ...*model.Builder) ([]*model.Source, error) {
	info.Format = formatName
	return importer.FinalizeSourceWithState(info, s.marshalState(), builders...)
}
