// Package textformat formats numbers, times and imported text for display.
package textformat

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"riffle/model"
)

// FormatCount formats n with thousands separators.
func FormatCount[T ~int | ~int64 | ~uint64](n T) string { return humanize.Comma(int64(n)) }

// FormatCompactNumber formats n in about four characters: 412, 1.2k, 41M.
func FormatCompactNumber[T ~int | ~uint64 | ~float64](n T) string {
	value, unit := float64(n), 0
	units := [...]string{"", "k", "M", "B", "T"}
	for ; math.Abs(value) >= 999.5 && unit < len(units)-1; unit++ {
		value /= 1000
	}
	if math.Abs(value) < 1 && value != 0 {
		return strconv.FormatFloat(value, 'g', 3, 64)
	} else if math.Abs(value) < 9.95 {
		return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + units[unit]
	}
	return strconv.FormatFloat(value, 'f', 0, 64) + units[unit]
}

// FormatBytes formats a size in decimal units.
func FormatBytes(n float64) string { return humanize.Bytes(uint64(max(n, 0))) }

// FormatQuantity formats n followed by noun, which is pluralized unless n is 1: "1 table", "2 people".
func FormatQuantity[T ~int | ~int64 | ~uint64](n T, noun string) string {
	if n != 1 {
		noun = model.Pluralize(noun)
	}
	return FormatCount(n) + " " + noun
}

// FormatDuration formats the absolute value of d in a single unit: "5 min", "6 h", "12 d".
func FormatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	d = d.Abs()
	switch {
	case d > 0 && d < time.Second:
		return fmt.Sprintf("%d ms", max(1, d/time.Millisecond))
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	case d < 730*day:
		return fmt.Sprintf("%d d", d/day)
	}
	return fmt.Sprintf("%d y", d/(365*day))
}

// FormatAge formats the duration from t to now. The minimum is one minute, so that a screen need not be redrawn every second.
func FormatAge(t, now time.Time) string { return FormatDuration(max(time.Minute, now.Sub(t))) }

// FormatRelativeTime formats t relative to now: "6 h ago", "in 5 min".
func FormatRelativeTime(t, now time.Time) string {
	switch d := now.Sub(t); {
	case t.IsZero():
		return "unknown"
	case d.Abs() < time.Minute:
		return "just now"
	case d < 0:
		return "in " + FormatDuration(d)
	default:
		return FormatDuration(d) + " ago"
	}
}

// FormatTimestamp formats t to the minute. It uses UTC, so that the text means the same in every time zone.
func FormatTimestamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

// FormatTimestampWithAge formats t as a timestamp, followed by its relative time in parentheses.
func FormatTimestampWithAge(t, now time.Time) string {
	if t.IsZero() {
		return "unknown"
	}
	return FormatTimestamp(t) + " (" + FormatRelativeTime(t, now) + ")"
}

// JoinWithAnd joins items as "a, b and c".
func JoinWithAnd(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// JoinTruncated lists the first limit items, or all if limit is zero, and counts the rest: "a, b and 4 more".
func JoinTruncated[T any](items []T, limit int, formatItem func(T) string) string {
	if limit == 0 || len(items) <= limit+1 { // one more name is no longer than "and 1 more"
		limit = len(items)
	}
	names := make([]string, limit)
	for i := range names {
		names[i] = formatItem(items[i])
	}
	if limit == len(items) {
		return strings.Join(names, ", ")
	}
	return strings.Join(names, ", ") + " and " + FormatCount(len(items)-limit) + " more"
}
