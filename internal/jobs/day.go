package jobs

import (
	"errors"
	"strings"
	"time"

	"riffle/importer"
	"riffle/model"
)

// DefaultDay returns the default run date: yesterday, the last complete day, in the time zone of now.
func DefaultDay(now time.Time) model.Day { return model.DayOf(now) - 1 }

// ParseDay parses a date in a common format, "today" or "yesterday". It rejects a date whose day and month order is
// ambiguous.
func ParseDay(text string, now time.Time) (model.Day, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "today":
		return model.DayOf(now), nil
	case "yesterday":
		return DefaultDay(now), nil
	}
	at, err := importer.ParseTime(text)
	if errors.Is(err, importer.ErrDateOrder) {
		return 0, newRequestError("%v", err)
	} else if err != nil || at.Year() < 1900 || at.Year() > 2999 {
		return 0, newRequestError("%q is not a date; write one like 2027-01-31, or today or yesterday", text)
	}
	return model.DayOf(at), nil
}
