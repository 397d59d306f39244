package importer

import (
	"cmp"
	"slices"
	"strings"

	"riffle/model"
)

// MaxRetainedRuns is the number of runs that a source stores for each node.
const MaxRetainedRuns = 10

// RetainNewestRuns sorts runs, newest first, and returns at most MaxRetainedRuns of them.
func RetainNewestRuns(runs []model.Run) []model.Run {
	slices.SortStableFunc(runs, func(a, b model.Run) int { return b.LatestTime().Compare(a.LatestTime()) })
	return runs[:min(len(runs), MaxRetainedRuns)]
}

// EnsureDetails returns n.Details, allocating it if it is nil.
func EnsureDetails(n *model.Node) *model.Details {
	if n.Details == nil {
		n.Details = new(model.Details)
	}
	return n.Details
}

// AppendUnique appends text to list, unless it is empty or already present. The search is linear.
func AppendUnique(list []string, text string) []string {
	if text == "" || slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

// ComparePairs orders pairs of columns.
func ComparePairs(a, b model.ColumnPair) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

// DeduplicatePairs sorts pairs in place and removes duplicates.
func DeduplicatePairs(pairs []model.ColumnPair) []model.ColumnPair {
	slices.SortFunc(pairs, ComparePairs)
	return slices.Compact(pairs)
}

// ExtractEmailAddress returns the address in "Ann <ann@example.org>" or in a mailto link, and any other text unchanged.
func ExtractEmailAddress(text string) string {
	if start := strings.LastIndexByte(text, '<'); start >= 0 && strings.HasSuffix(text, ">") {
		return text[start+1 : len(text)-1]
	}
	return strings.TrimPrefix(text, "mailto:")
}
