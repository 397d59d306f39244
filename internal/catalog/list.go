package catalog

import "riffle/internal/sliceutil"

// ResultList is the LIST object of a JSON result. TotalCount counts the results before any limit.
type ResultList[T any] struct {
	TotalCount int `json:"total"`
	Results    []T `json:"results"`
}

// Counts returns the number of results in l, and the total before any limit.
func (l ResultList[T]) Counts() (rowCount, total int) { return len(l.Results), l.TotalCount }

// NewList returns the list that holds all of items.
func NewList[T any](items []T) ResultList[T] {
	return ResultList[T]{len(items), sliceutil.OrEmpty(items)}
}

// RowRange selects the rows of a list to return.
type RowRange struct {
	Offset, Limit int  // a zero Limit means no limit
	IsCountOnly   bool // return the total, and no rows
	IsIDsOnly     bool // only the IDs are needed, which saves requests to a lake
}

// SelectRows returns the part of list that rows selects.
func SelectRows[T any](list []T, rows RowRange) []T {
	if rows.IsCountOnly {
		return nil
	}
	return sliceutil.Head(list[min(rows.Offset, len(list)):], rows.Limit)
}
