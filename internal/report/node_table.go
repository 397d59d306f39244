package report

import (
	"slices"
	"strconv"

	"riffle/internal/catalog"
)

// NewNodeTable returns a table of the ID, kind and name of each row's node, followed by extraColumns.
func NewNodeTable[T any](rows []T, getSummary func(*T) *catalog.Summary, extraColumns []Column, formatExtraCells func(*T) []string) Table {
	return NewLazyNodeTable(len(rows), extraColumns, func(i int) (*catalog.Summary, []string) {
		return getSummary(&rows[i]), formatExtraCells(&rows[i])
	})
}

// NewLazyNodeTable is like NewNodeTable, for long lists: it calls buildRow only when a row is written.
func NewLazyNodeTable(rowCount int, extraColumns []Column, buildRow func(index int) (*catalog.Summary, []string)) Table {
	return Table{
		Columns: append([]Column{{Title: "id", IsScriptOnly: true}, {Title: "kind"}, {Title: "name"}}, extraColumns...),
		Len:     rowCount,
		FormatRow: func(i int) []string {
			summary, extraCells := buildRow(i)
			return append([]string{string(summary.ID), string(summary.Kind), summary.Name}, extraCells...)
		},
	}
}

var summaryColumns = []Column{{Title: "rank", IsNumeric: true}, {Title: "views", IsNumeric: true}, {Title: "updated"}, {Title: "health"}}

func formatSummaryCells(summary *catalog.Summary) []string {
	cells := []string{strconv.FormatFloat(summary.Rank, 'f', 8, 64), "", FormatDate(summary.UpdatedAt), string(summary.Health)}
	if summary.Rank == 0 { // a lake has no ranks
		cells[0] = ""
	}
	if summary.IsUsageKnown() {
		cells[1] = FormatNumber(summary.RecentViewCount)
	}
	return cells
}

// NewSummaryTable returns a table of nodes with their rank, view count, update date and health.
func NewSummaryTable(rows []catalog.Summary) Table {
	return NewNodeTable(rows, func(summary *catalog.Summary) *catalog.Summary { return summary }, summaryColumns, formatSummaryCells)
}

// NewMatchTable returns a table of search results.
func NewMatchTable(rows []catalog.SearchMatch) Table {
	return NewNodeTable(rows, func(match *catalog.SearchMatch) *catalog.Summary { return &match.Summary },
		append(slices.Clip(summaryColumns), Column{Title: "matched"}),
		func(match *catalog.SearchMatch) []string {
			if match.Snippet == "" {
				return append(formatSummaryCells(&match.Summary), "")
			}
			return append(formatSummaryCells(&match.Summary), match.Tier+": "+match.Snippet)
		})
}

// NewLineageTable returns a table of the rows of a lineage traversal.
func NewLineageTable(rows []catalog.LineageRow) Table {
	return newLazyLineageTable(catalog.LineageListing{RowCount: len(rows), BuildRow: func(i int) catalog.LineageRow { return rows[i] }})
}

// newLazyLineageTable is like NewLineageTable, but builds each row only when it is written.
func newLazyLineageTable(listing catalog.LineageListing) Table {
	return NewLazyNodeTable(listing.RowCount, []Column{{Title: "depth", IsNumeric: true}, {Title: "column"}, {Title: "how"}, {Title: "health"}},
		func(i int) (*catalog.Summary, []string) {
			row := listing.BuildRow(i)
			return &row.Summary, []string{FormatNumber(row.Depth), row.Column, DescribeRowUncertainty(&row), string(row.Health)}
		})
}
