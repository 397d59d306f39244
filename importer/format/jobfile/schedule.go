package jobfile

import (
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	cron "github.com/netresearch/go-cron"
)

// Schedule is a cron expression that cron and Airflow both accept and interpret identically.
type Schedule struct {
	text string
	// Each field is a bit set in which bit n is set if the value n matches. Sunday is weekday 0.
	minutes, hours, monthDays, months, weekdays uint64
	// matchesEitherDay is set if both monthDays and weekdays are restricted. Cron then runs on a day that matches either.
	matchesEitherDay bool
}

// ParseSchedule parses five cron fields, or a macro such as @daily.
func ParseSchedule(text string) (Schedule, error) {
	fields := strings.Fields(expandMacro(strings.ToLower(strings.TrimSpace(text))))
	if len(fields) != len(cronFields) {
		return Schedule{}, fmt.Errorf(`%q is not a schedule; write minute, hour, day, month and weekday, as in "0 6 * * *", or @hourly, @daily, @weekly, @monthly or @yearly`, text)
	}
	monthDayField, weekdayField := fields[2], fields[4]
	s := Schedule{text: strings.Join(fields, " "), matchesEitherDay: monthDayField != "*" && weekdayField != "*"}
	for i, set := range []*uint64{&s.minutes, &s.hours, &s.monthDays, &s.months, &s.weekdays} {
		for item := range strings.SplitSeq(fields[i], ",") {
			values, err := cronFields[i].parseItem(item)
			if err != nil {
				return Schedule{}, fmt.Errorf("in the schedule %q, %w", text, err)
			}
			*set |= values
		}
	}
	if s.matchesEitherDay && strings.Contains(monthDayField+weekdayField, "*") {
		return Schedule{}, fmt.Errorf("cron and Airflow interpret %q differently: it restricts both the day and the weekday, and one of them contains *", text)
	}
	if !s.hasValidDate() {
		return Schedule{}, fmt.Errorf("in the schedule %q, day %s does not occur in month %s", text, monthDayField, fields[3])
	}
	return s, nil
}

// expandMacro returns the five fields that a macro stands for, and any other text unchanged. Exports always use five fields.
func expandMacro(text string) string {
	switch text {
	case "@hourly":
		return "0 * * * *"
	case "@daily", "@midnight":
		return "0 0 * * *"
	case "@weekly":
		return "0 0 * * 0"
	case "@monthly":
		return "0 0 1 * *"
	case "@yearly", "@annually":
		return "0 0 1 1 *"
	}
	return text
}

// cronField describes one of the five fields of a cron expression.
type cronField struct {
	name               string
	option             cron.ParseOption
	minValue, maxValue int
}

var cronFields = [...]cronField{
	{"minute", cron.Minute, 0, 59},
	{"hour", cron.Hour, 0, 23},
	{"day", cron.Dom, 1, 31},
	{"month", cron.Month, 1, 12},
	{"weekday", cron.Dow, 0, 7}, // both 0 and 7 are Sunday
}

// itemPattern matches *, a value or a range, with an optional step, and captures the start, the end and the step.
var itemPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\*|(\w+)(?:-(\w+))?)(?:/(\d+))?$`)
})

// leadingZerosPattern matches the zero padding of a number, and captures the digit after it.
var leadingZerosPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b0+(\d)`) })

// parseItem returns the bit set of one comma-separated item. It rejects what the cron package accepts but
// other schedulers do not, such as "?", "5/15" and "22-2".
func (f cronField) parseItem(item string) (uint64, error) {
	match := itemPattern().FindStringSubmatch(item)
	if match == nil {
		return 0, fmt.Errorf("the %s %q must be a value, a range or *, with an optional /step", f.name, item)
	}
	start, end, stepText := match[1], match[2], match[3]
	if start != "" && end == "" && stepText != "" {
		return 0, errors.New("a step must follow * or a range, as in */15 or 5-59/15")
	}
	if step, _ := strconv.Atoi(stepText); stepText != "" && (step < 1 || step > f.maxValue) {
		return 0, fmt.Errorf("the %s's step must be from 1 to %d, not %s", f.name, f.maxValue, stepText)
	}
	values, err := f.expandItem(item)
	if err != nil {
		return 0, fmt.Errorf("the %s must be from %d to %d, not %q", f.name, f.minValue, f.maxValue, item)
	}
	if end != "" && f.resolveValue(start) >= f.resolveValue(end) { // the cron package would wrap around
		return 0, fmt.Errorf("the %s range %s-%s must start below its end", f.name, start, end)
	}
	return values, nil
}

// expandItem uses the cron package to compute the bit set of item.
func (f cronField) expandItem(item string) (uint64, error) {
	item = leadingZerosPattern().ReplaceAllString(item, "$1") // so that no valid item exceeds cron.MaxSpecLength
	parsed, err := cron.MustNewParser(f.option | cron.LenientSteps).Parse(item)
	if err != nil {
		return 0, err
	}
	spec := parsed.(*cron.SpecSchedule) // only descriptors, which are not enabled, have other types
	sets := map[cron.ParseOption]uint64{cron.Minute: spec.Minute, cron.Hour: spec.Hour, cron.Dom: spec.Dom, cron.Month: spec.Month, cron.Dow: spec.Dow}
	const wildcardBit = 1 << 63 // set by the cron package for "*"
	return sets[f.option] &^ wildcardBit, nil
}

// resolveValue returns the number of a valid value, which may be a name such as "mon". Weekday 7 stays 7.
func (f cronField) resolveValue(text string) int {
	if number, err := strconv.Atoi(text); err == nil {
		return number
	}
	values, _ := f.expandItem(text) // the caller has validated text
	return bits.TrailingZeros64(values)
}

// String returns the five fields.
func (s Schedule) String() string { return s.text }

// Equal reports whether two schedules fire at the same times, regardless of their text.
func (s Schedule) Equal(other Schedule) bool {
	s.text = other.text
	return s == other
}

// FindFirstMinute returns the earliest time of day at which the schedule fires, in minutes after midnight.
func (s Schedule) FindFirstMinute() int {
	return 60*bits.TrailingZeros64(s.hours) + bits.TrailingZeros64(s.minutes)
}

// FindLastMinute returns the latest time of day at which the schedule fires, in minutes after midnight.
func (s Schedule) FindLastMinute() int { return 60*(bits.Len64(s.hours)-1) + bits.Len64(s.minutes) - 1 }

// hasValidDate reports whether one of the schedule's days of the month occurs in one of its months.
// Unlike cron.StrictDays, it applies even if a weekday could match instead.
func (s Schedule) hasValidDate() bool {
	const leapYear = 2024
	for month := time.January; month <= time.December; month++ {
		dayCount := time.Date(leapYear, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
		if s.months&(1<<month) != 0 && bits.TrailingZeros64(s.monthDays) <= dayCount {
			return true
		}
	}
	return false
}
