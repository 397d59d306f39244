package catalog

import (
	"slices"

	"riffle/model"
)

// Health is the most severe known problem of a node, or "" if none is known.
type Health string

// Status returns the status that displays h, which must not be empty.
func (h Health) Status() model.Status {
	if h == HealthLate {
		return model.StatusWarn
	}
	return model.StatusFailed
}

// Severity returns a sort key that is 0 for a healthy node and highest for a failed one.
func (h Health) Severity() int {
	return slices.Index([]Health{"", HealthLate, HealthTestsFailing, HealthFailed}, h)
}

// The health problems, most severe first.
const (
	HealthFailed       Health = "failed"
	HealthTestsFailing Health = "tests failing"
	HealthLate         Health = "late"
)

// ClassifyHealth returns the most severe problem in flags.
func ClassifyHealth(flags model.Flags) Health {
	switch {
	case flags.HasAny(model.FlagFailed):
		return HealthFailed
	case flags.HasAny(model.FlagTestsFailing):
		return HealthTestsFailing
	case flags.HasAny(model.FlagLate):
		return HealthLate
	}
	return ""
}
