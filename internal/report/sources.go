package report

import (
	"time"

	"riffle/internal/catalog"
	"riffle/internal/textformat"
	"riffle/model"
)

// NewSourceTable returns a table of sources with their age and size.
func NewSourceTable(sources []catalog.SourceSummary, now time.Time) Table {
	return Table{
		Columns: []Column{
			{Title: "source"}, {Title: "format"}, {Title: "age"}, {Title: "nodes", IsNumeric: true}, {Title: "edges", IsNumeric: true},
			{Title: "tables", IsNumeric: true}, {Title: "joined", IsNumeric: true}, {Title: "skipped", IsNumeric: true}, {Title: "usage"},
		},
		Len: len(sources),
		FormatRow: func(i int) []string {
			source, usageRange := sources[i], ""
			if source.UsageWindow.LastDay != model.UndatedDay {
				usageRange = source.UsageWindow.FirstDay.String() + " to " + source.UsageWindow.LastDay.String()
			}
			return []string{
				source.Name, source.Format, DescribeSourceAge(source.SourceInfo, now), FormatNumber(source.NodeCount), FormatNumber(source.EdgeCount),
				FormatNumber(source.TableCount), FormatNumber(source.SharedTableCount), FormatNumber(source.SkippedCount), usageRange,
			}
		},
	}
}

// NewSkipTable returns a table of the records that imports skipped.
func NewSkipTable(skips []catalog.SkippedRecord) Table {
	return Table{
		Columns: []Column{{Title: "source", IsScriptOnly: true}, {Title: "where"}, {Title: "reason"}, {Title: "text"}},
		Len:     len(skips),
		FormatRow: func(i int) []string {
			return []string{skips[i].Source, skips[i].Location, skips[i].Reason, skips[i].Text}
		},
	}
}

// NewGenerationTable returns a table of a store's generations.
func NewGenerationTable(generations []catalog.Generation) Table {
	return Table{
		Columns: []Column{{Title: "generation", IsNumeric: true}, {Title: "created"}, {Title: "by"}},
		Len:     len(generations),
		FormatRow: func(i int) []string {
			return []string{FormatNumber(generations[i].Number), textformat.FormatTimestamp(generations[i].CreatedAt), DescribePublisher(generations[i])}
		},
	}
}

// DescribeSourceAge returns the age of a source's data, or of its import if the source has no snapshot time.
func DescribeSourceAge(source model.SourceInfo, now time.Time) string {
	if source.SnapshotTime.IsZero() {
		return "imported " + textformat.FormatRelativeTime(source.ImportedAt, now)
	}
	return textformat.FormatAge(source.AsOf(), now) + " old"
}

// DescribePublisher returns what published generation: an import, or a compaction of notes and live events.
func DescribePublisher(generation catalog.Generation) string {
	if generation.IsCompaction {
		return "notes or live events"
	}
	return "import"
}
