package catalog

import (
	"cmp"
	"strconv"
	"strings"
)

// CountRange is an inclusive range of counts. The zero value contains every count.
type CountRange struct {
	minimum, maximum int
	HasMaximum       bool
}

// Contains reports whether count is in the range.
func (r CountRange) Contains(count int) bool { return r.Overlaps(count, count) }

// Overlaps reports whether any count from minimum to maximum is in the range.
func (r CountRange) Overlaps(minimum, maximum int) bool {
	return maximum >= r.minimum && (!r.HasMaximum || minimum <= r.maximum)
}

// ParseCountRange parses "3", "3..10", "3.." or "..10". An empty text gives the range of all counts.
func ParseCountRange(text string) (CountRange, error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		to = from
	}
	minimum, minimumErr := strconv.ParseUint(cmp.Or(from, "0"), 10, 31)
	maximum, maximumErr := strconv.ParseUint(cmp.Or(to, "0"), 10, 31)
	if minimumErr != nil || maximumErr != nil || to != "" && minimum > maximum {
		return CountRange{}, &RequestError{strconv.Quote(text) + " is no count or range, such as 0, 3..10, 3.. or ..10"}
	}
	return CountRange{int(minimum), int(maximum), to != ""}, nil
}
