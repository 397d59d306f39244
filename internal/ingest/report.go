package ingest

import (
	"cmp"
	"slices"

	"riffle/importer/merge"
	"riffle/model"
)

// ImportReport is the result of an import.
type ImportReport struct {
	NodeCount           int               `json:"nodes"` // in the whole graph after the import
	EdgeCount           int               `json:"edges"`
	SkippedCount        int               `json:"skipped"`
	Seconds             StageSeconds      `json:"seconds"`
	Generation          int               `json:"generation,omitempty"` // zero if nothing was written
	IsDryRun            bool              `json:"dry_run,omitempty"`
	Sources             []SourceReport    `json:"sources"`
	Splits              []merge.NodeSplit `json:"splits,omitempty"`
	AmbiguousMatchCount int               `json:"doubts,omitempty"` // pairs of nodes that may be the same entity
	NewNoteCount        int               `json:"notes,omitempty"`  // notes in the files that the store did not have
	NoteLogErrors       []string          `json:"note_problems,omitempty"`
	IgnoredFiles        []string          `json:"passed_over,omitempty"`
	Failures            []error           `json:"-"`
}

// SourceReport describes how an import changed one source.
type SourceReport struct {
	Name          string `json:"name"`
	Format        string `json:"format"`
	IsReplacement bool   `json:"replaced"`              // a source of this name already existed
	IsEventSource bool   `json:"accumulates,omitempty"` // it accumulates, instead of replacing its earlier version
	IsOlder       bool   `json:"older,omitempty"`       // its snapshot is older than the version that it replaced
	merge.SourceChange
	SkipCounts        []SkipCount `json:"skipped,omitempty"`
	OverlappingSource string      `json:"repeats,omitempty"` // another source that has most of this new source's nodes
}

// SkipCount is the number of records that were skipped for one reason.
type SkipCount struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

func (r *ImportReport) addSource(old, next *model.Source, change merge.SourceChange) {
	counts := map[string]int{}
	for skip := range next.DecodeSkips() {
		counts[skip.Reason]++
	}
	source := SourceReport{Name: next.Name, Format: next.Format, IsReplacement: old != nil, IsEventSource: next.IsEventSource, SourceChange: change}
	source.IsOlder = old != nil && !next.SnapshotTime.IsZero() && next.SnapshotTime.Before(old.SnapshotTime)
	for reason, count := range counts {
		source.SkipCounts = append(source.SkipCounts, SkipCount{reason, count})
	}
	slices.SortFunc(source.SkipCounts, func(a, b SkipCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason)) })
	r.Sources, r.SkippedCount = append(r.Sources, source), r.SkippedCount+next.SkipCount()
}

// addMergeResults adds the results that are known only after the sources are merged.
func (r *ImportReport) addMergeResults(old, next *model.Graph) {
	r.NodeCount, r.EdgeCount, r.AmbiguousMatchCount, r.Splits = next.Len(), next.EdgeCount(), next.AmbiguousMatches.Len(), merge.FindSplits(old, next)
	for i := range r.Sources {
		report := &r.Sources[i]
		index := slices.IndexFunc(next.Sources, func(s *model.Source) bool { return s.Name == report.Name })
		if report.IsReplacement || index < 0 || len(next.Sources) == 1 {
			continue
		}
		sharedCounts, definedCount := merge.CountOverlap(next, index)
		if maxShared := slices.Max(sharedCounts); 2*maxShared > definedCount && !next.Sources[slices.Index(sharedCounts, maxShared)].IsInternal() {
			report.OverlappingSource = next.Sources[slices.Index(sharedCounts, maxShared)].Name
		}
	}
}
