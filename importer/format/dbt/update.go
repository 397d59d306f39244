package dbt

import (
	"slices"
	"strings"

	"riffle/importer"
	"riffle/model"
)

// updateStoredSource applies an artifact that came without a manifest to the stored source that it belongs to.
func updateStoredSource(report *artifact, env *importer.Env) ([]*model.Source, error) {
	old, err := findMatchingSource(report, env)
	if err != nil {
		return nil, err
	}
	data, b := newReportData(indexStoredSource(old)), new(model.Builder)
	data.restoreFrom(old)
	data.addReport(report)
	for localID := range uint32(old.IDs.Len()) {
		for _, n := range old.DecodeStatements(localID) {
			if data.statementsByPart[n.Part] == nil {
				b.AddNode(&n)
			}
		}
		for _, row := range old.Edges.Row(localID) {
			edge := old.DecodeEdge(localID, row)
			b.AddEdge(&edge)
		}
	}
	for skip := range old.DecodeSkips() {
		if !isReportSkip(skip.Reason) {
			b.AddSkip(skip)
		}
	}
	data.writeStatements(b)
	s := readState(old)
	s.ReportedAt = maxTime(s.ReportedAt, report.generatedAt)
	return finalizeSource(model.SourceInfo{Name: strings.Clone(old.Name), Path: strings.Clone(old.Path), SnapshotTime: maxTime(old.SnapshotTime, s.ReportedAt)}, s, b)
}

func findMatchingSource(report *artifact, env *importer.Env) (*model.Source, error) {
	var partialMatches, majorityMatches, invocationMatches []*model.Source
	otherTarget := ""
	for _, source := range env.Sources {
		if source.Format != formatName || env.Source != "" && env.Source != source.Name {
			continue
		}
		score := indexStoredSource(source).scoreReport(report)
		switch {
		case score.knownCount == 0 && len(report.results) > 0:
			continue
		case score.isOtherTarget() && env.Source == "":
			otherTarget = source.Name
			continue
		}
		// Projects that share a package have some unique_ids in common.
		partialMatches = append(partialMatches, source)
		if 2*score.knownCount > len(report.results) {
			majorityMatches = append(majorityMatches, source)
		}
		if report.invocationID != "" && readState(source).InvocationID == report.invocationID {
			invocationMatches = append(invocationMatches, source)
		}
	}
	for _, candidates := range [][]*model.Source{invocationMatches, majorityMatches, partialMatches} {
		if len(candidates) == 1 {
			return candidates[0], nil
		}
	}
	return nil, newNoMatchError(report, partialMatches, otherTarget, env.Source)
}

func newNoMatchError(report *artifact, candidates []*model.Source, otherTarget, requestedSource string) error {
	var names []string
	for _, source := range candidates {
		names = append(names, source.Name)
	}
	slices.Sort(names)
	switch file, kind := report.file, report.kind; {
	case len(names) > 0:
		return file.Errorf(0, "this dbt %s file matches several sources: %s; choose one with --source", kind, strings.Join(names, ", "))
	case otherTarget != "":
		return file.Errorf(0, "this dbt %s file is about another target's tables than those of %s; import it with its manifest.json", kind, otherTarget)
	case requestedSource != "":
		return file.Errorf(0, "no dbt source called %q has the resources of this %s file; import it with its manifest.json", requestedSource, kind)
	default:
		return file.Errorf(0, "no imported dbt project has the resources of this %s file; import it with its manifest.json", kind)
	}
}
