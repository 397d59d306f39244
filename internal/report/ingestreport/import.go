// Package ingestreport prints the results of the commands that import, parse, remove and verify data.
package ingestreport

import (
	"fmt"
	"strings"

	"riffle/internal/ingest"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// The text output lists at most these numbers of items. JSON lists all of them.
const (
	maxListedItems       = 10
	maxListedSkipReasons = 5
)

// lineBuffer accumulates lines of text, each with its control characters sanitized.
type lineBuffer struct{ strings.Builder }

func (b *lineBuffer) addLine(format string, args ...any) {
	b.WriteString(textformat.SanitizeLine(fmt.Sprintf(format, args...)) + "\n")
}

// PrintImport writes what an import changed in each source, and the resulting size of the store.
func PrintImport(out *report.Printer, result *ingest.ImportReport) error {
	if out.IsJSON() {
		return out.PrintJSON(result)
	}
	var text lineBuffer
	for _, source := range result.Sources {
		describeSource(&text, source)
	}
	for _, split := range sliceutil.Head(result.Splits, maxListedItems) {
		text.addLine("Split: %s and %s were one node, and are two now.", split.ID, split.SeparatedID)
	}
	if omittedCount := len(result.Splits) - maxListedItems; omittedCount > 0 {
		text.addLine("And %s more were split; --json lists them.", textformat.FormatCount(omittedCount))
	}
	if result.NewNoteCount > 0 {
		text.addLine("Added %s.", textformat.FormatQuantity(result.NewNoteCount, "note"))
	}
	for _, problem := range result.NoteLogErrors {
		text.addLine("Some notes could not be read: %s", problem)
	}
	if result.AmbiguousMatchCount > 0 {
		text.addLine("%s of nodes may be one thing, and were kept apart; `riffle check` lists them.", textformat.FormatQuantity(result.AmbiguousMatchCount, "pair"))
	}
	if ignoredFiles := result.IgnoredFiles; len(ignoredFiles) > maxListedItems {
		text.addLine("Passed over %s that hold no metadata (--json lists all): %s, …",
			textformat.FormatQuantity(len(ignoredFiles), "file"), strings.Join(ignoredFiles[:maxListedItems], ", "))
	} else if len(ignoredFiles) > 0 {
		text.addLine("Passed over, as no metadata: %s", strings.Join(ignoredFiles, ", "))
	}
	if size := formatGraphSize(result.NodeCount, result.EdgeCount); result.IsDryRun {
		text.addLine("Nothing was written. The store would hold %s.", size)
	} else {
		text.addLine("The store holds %s (%.1f s).", size, result.Seconds.Total())
	}
	return out.PrintText(text.String())
}

func describeSource(text *lineBuffer, source ingest.SourceReport) {
	action, skippedCount := "New source", 0
	if source.IsReplacement && source.IsEventSource {
		action = "Added to"
	} else if source.IsReplacement {
		action = "Replaced"
	}
	for _, skip := range source.SkipCounts {
		skippedCount += skip.Count
	}
	text.addLine("%s %s (%s): %s added, %s changed, %s removed, %s skipped; %s added, %s removed.", action, source.Name, source.Format,
		textformat.FormatQuantity(source.AddedCount, "node"), textformat.FormatCount(source.ChangedCount), textformat.FormatCount(source.RemovedCount), textformat.FormatCount(skippedCount),
		textformat.FormatQuantity(source.AddedEdgeCount, "edge"), textformat.FormatCount(source.RemovedEdgeCount))
	if source.FormerUserCount > 0 {
		text.addLine("  No longer listed, and kept as former: %s.", textformat.FormatQuantity(source.FormerUserCount, "person"))
	}
	if source.IsOlder {
		text.addLine("  This version is older than the one that it replaces.")
	}
	if source.OverlappingSource != "" {
		text.addLine("  It mostly repeats the source %s. If it takes its place, drop that with `riffle sources remove`.", source.OverlappingSource)
	}
	for _, skip := range sliceutil.Head(source.SkipCounts, maxListedSkipReasons) {
		text.addLine("  Skipped %s: %s", textformat.FormatCount(skip.Count), skip.Reason)
	}
	if skippedCount > 0 {
		text.addLine("  `riffle sources skipped` lists each with its location.")
	}
}

// PrintRemoval writes the names of the removed sources, and the resulting size of the store.
func PrintRemoval(out *report.Printer, sourceNames []string, result *ingest.ImportReport) error {
	if out.IsJSON() {
		return out.PrintJSON(result)
	}
	names := textformat.SanitizeLine(textformat.JoinWithAnd(sourceNames))
	return out.PrintText(fmt.Sprintf("Removed %s. The store holds %s.\n", names, formatGraphSize(result.NodeCount, result.EdgeCount)))
}

func formatGraphSize(nodeCount, edgeCount int) string {
	return textformat.FormatQuantity(nodeCount, "node") + " and " + textformat.FormatQuantity(edgeCount, "edge")
}

// FormatProgress returns the status line of an import. totalBytes is zero if the size of the input is unknown.
func FormatProgress(stage ingest.Stage, bytesRead, totalBytes int64) string {
	switch {
	case stage != ingest.StageReading:
		return stage.String() + "..."
	case totalBytes == 0 || bytesRead > totalBytes:
		return "reading " + textformat.FormatBytes(float64(bytesRead))
	}
	return fmt.Sprintf("reading %s %s of %s",
		report.FormatProgressBar(bytesRead, totalBytes, 24), textformat.FormatBytes(float64(bytesRead)), textformat.FormatBytes(float64(totalBytes)))
}
