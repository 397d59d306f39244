// Package lakereport prints the results of the lake commands.
package lakereport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"riffle/internal/lake"
	"riffle/internal/lake/build"
	"riffle/internal/report"
	"riffle/internal/textformat"
	"riffle/model"
)

// manifestDocument is the JSON form of a lake's summary.
type manifestDocument struct {
	Build          string               `json:"build"`
	BuiltAt        time.Time            `json:"built"`
	NodeCount      int64                `json:"nodes"`
	EdgeCount      int64                `json:"edges"`
	TotalBytes     int64                `json:"bytes"`
	PartitionCount int                  `json:"partitions"`
	KindCounts     map[model.Kind]int64 `json:"kinds"`
	RelCounts      map[model.Rel]int64  `json:"rels"`
	Hubs           []lake.Hub           `json:"hubs"`
	Skipped        []build.SkipSummary  `json:"skipped,omitempty"`
}

// PrintManifest writes a lake's size, kinds, relations and hubs. skipped lists the input that its build left out, and may be nil.
func PrintManifest(out *report.Printer, m *lake.Manifest, skipped []build.SkipSummary) error {
	if out.IsJSON() {
		return out.PrintJSON(manifestDocument{m.Build, m.BuiltAt, m.NodeCount, m.EdgeCount, m.TotalBytes, m.PartitionCount, m.KindCounts, m.RelCounts, m.Hubs, skipped})
	}
	NotifySkipped(out, skipped)
	hubs := textformat.JoinTruncated(m.Hubs, 3, func(hub lake.Hub) string {
		return fmt.Sprintf("%s (%s %s)", hub.ID, textformat.FormatCount(hub.EdgeCount), hub.Direction)
	})
	var text strings.Builder
	addRow := func(label, value string) { fmt.Fprintf(&text, "%-6s %s\n", label, textformat.SanitizeLine(value)) }
	addRow("built", textformat.FormatTimestamp(m.BuiltAt)+", as "+m.Build)
	addRow("nodes", textformat.FormatCount(m.NodeCount)+": "+formatLargestCounts(m.KindCounts))
	addRow("edges", textformat.FormatCount(m.EdgeCount)+": "+formatLargestCounts(m.RelCounts))
	addRow("size", textformat.FormatBytes(float64(m.TotalBytes))+" in "+textformat.FormatQuantity(m.PartitionCount, "partition"))
	addRow("hubs", cmp.Or(hubs, "none"))
	return out.PrintText(text.String())
}

// NotifySkipped writes a notice for each reason why a build skipped input.
func NotifySkipped(out *report.Printer, skipped []build.SkipSummary) {
	for _, skip := range skipped {
		out.PrintNotice("Note, %s from %s on: %s.", textformat.FormatQuantity(skip.Count, "time"), skip.FirstLocation, skip.Reason)
	}
}

func formatLargestCounts[Name ~string](counts map[Name]int64) string {
	names := slices.SortedFunc(maps.Keys(counts), func(a, b Name) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	return textformat.JoinTruncated(names, 5, func(name Name) string { return textformat.FormatCount(counts[name]) + " " + string(name) })
}
