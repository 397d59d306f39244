// Package sliceutil has generic slice functions that the standard slices package lacks.
package sliceutil

import "slices"

// Map returns the result of convert for each of items. The result is never nil.
func Map[T, R any](items []T, convert func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// OrEmpty returns list, or an empty slice if list is nil, so that it is encoded in JSON as [] and not null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// AppendUnique appends item to list, unless list already contains it.
func AppendUnique[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Head returns the first limit items, or all of them if limit is zero.
func Head[T any](items []T, limit int) []T {
	if limit > 0 && limit < len(items) {
		return items[:limit]
	}
	return items
}

// SortedUnion returns the distinct elements of lists in ascending order.
func SortedUnion(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
