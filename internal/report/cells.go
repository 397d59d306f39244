package report

import (
	"strconv"
	"time"

	"riffle/internal/sliceutil"
	"riffle/internal/textformat"
)

// FormatDate returns the UTC date of t, or "" if t is zero.
func FormatDate(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.DateOnly)
}

// FormatIf returns text if condition is true, and otherwise "".
func FormatIf(text string, condition bool) string {
	if condition {
		return text
	}
	return ""
}

// JoinFirstItems joins the names of the first limit items for a sentence, and counts the rest: "a, b and 3 more".
func JoinFirstItems[T any](items []T, limit int, getName func(T) string) string {
	var names []string
	for _, item := range sliceutil.Head(items, limit) {
		names = append(names, getName(item))
	}
	if len(items) > limit {
		names = append(names, textformat.FormatCount(len(items)-limit)+" more")
	}
	return textformat.JoinWithAnd(names)
}

// FormatNumber formats n for a Numeric column, without thousands separators.
func FormatNumber[T ~int | ~int64 | ~uint64](n T) string { return strconv.FormatInt(int64(n), 10) }
