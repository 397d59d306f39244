package report

import (
	"riffle/internal/jobs/query"
	"riffle/internal/textformat"
)

// NewQueryHistoryTable returns a table of query history entries.
func NewQueryHistoryTable(entries []query.HistoryEntry) Table {
	return Table{
		Columns: []Column{{Title: "at"}, {Title: "connection"}, {Title: "outcome"}, {Title: "sql"}}, Len: len(entries),
		FormatRow: func(i int) []string {
			return []string{textformat.FormatTimestamp(entries[i].ExecutedAt), entries[i].Connection, DescribeQueryOutcome(entries[i]), entries[i].SQL}
		},
	}
}

// DescribeQueryOutcome returns how many rows a query returned, or that it did not finish.
func DescribeQueryOutcome(entry query.HistoryEntry) string {
	switch {
	case entry.HasFailed:
		return "did not finish"
	case entry.IsTruncated:
		return "over " + textformat.FormatQuantity(entry.RowCount, "row")
	}
	return textformat.FormatQuantity(entry.RowCount, "row")
}
