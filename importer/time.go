package importer

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// DateOrder is the order of day and month in a numeric date that ends with the year.
type DateOrder uint8

// The date orders.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// ErrDateOrder is wrapped by the error for a date such as 01/02/2027, which can be either of two days.
var ErrDateOrder = errors.New("could be day first or month first; write dates like 2027-01-31")

// ParseTime parses a date or a time in the formats that exports and spreadsheets use. A time without a zone is in UTC. A
// date whose day and month are ambiguous is rejected.
func ParseTime(text string) (time.Time, error) {
	order := UnknownOrder
	return order.Parse(text)
}

// Parse is like ParseTime, for a series of dates with the same order. The first unambiguous date sets an unknown order, and
// a later date that contradicts it is rejected.
func (o *DateOrder) Parse(text string) (time.Time, error) {
	if len(text) > 10 && text[10] == 'T' {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return clampYear(t), nil
		}
	}
	fields, rest := cutDate(trimWeekday(strings.ToUpper(strings.TrimSpace(text))))
	year, month, day, err := o.orderDateFields(fields)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q %w", text, err)
	}
	clock, ok := parseClock(rest)
	t := time.Date(year, time.Month(month), day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), clock.Location())
	if !ok || int(t.Month()) != month || t.Day() != day {
		return time.Time{}, fmt.Errorf("%.60q is not a date like 2027-01-31 or a time like 2027-01-31T06:00:00Z", text)
	}
	return clampYear(t), nil
}

// clampYear limits t to the years 0 to 9999, which JSON encoding supports. In a zone other than UTC, the sentinel dates
// 9999-12-31 and 0000-01-01 can fall just outside that range.
func clampYear(t time.Time) time.Time {
	switch year := t.UTC().Year(); {
	case year > 9999:
		return time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	case year < 0:
		return time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return t
}

func trimWeekday(text string) string {
	word, rest, _ := strings.Cut(text, " ")
	for day := time.Sunday; day <= time.Saturday; day++ {
		if isAbbreviation(strings.TrimSuffix(word, ","), day.String()) {
			return rest
		}
	}
	return text
}

// cutDate splits the three leading numbers or words from text.
func cutDate(text string) (fields [3]string, rest string) {
	for i := range fields {
		if i > 0 {
			text = strings.TrimLeft(text, "-/., ")
		}
		end := 0
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		for word := end == 0; word && end < len(text) && text[end] >= 'A' && text[end] <= 'Z'; {
			end++
		}
		fields[i], text = text[:end], text[end:]
		if i == 0 && end == len("20060102") && isDigit(fields[0][0]) {
			return [3]string{fields[0][:4], fields[0][4:6], fields[0][6:]}, text
		}
	}
	return fields, text
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// orderDateFields identifies the year, month and day among fields. It returns month zero if they are not a date.
func (o *DateOrder) orderDateFields(fields [3]string) (year, month, day int, err error) {
	var numbers [3]int
	monthNameIndex := -1
	for i, field := range fields {
		if field != "" && isDigit(field[0]) {
			numbers[i], _ = strconv.Atoi(field) // a number that overflows is rejected as out of range
			continue
		}
		numbers[i] = parseMonth(field)
		if monthNameIndex >= 0 || i == 2 || numbers[i] == 0 {
			return 0, 0, 0, nil
		}
		monthNameIndex = i
	}
	a, b, c := numbers[0], numbers[1], numbers[2]
	switch {
	case len(fields[0]) == 4 && monthNameIndex != 0:
		return a, b, c, nil
	case len(fields[2]) == 2:
		return 0, 0, 0, errors.New("has a two-digit year; write dates like 2027-01-31")
	case len(fields[2]) != 4 || min(a, b) > 12 || min(a, b) < 1 || max(a, b) > 31:
		return 0, 0, 0, nil
	case monthNameIndex == 0:
		return c, a, b, nil
	case monthNameIndex == 1, a == b:
		return c, b, a, nil
	}
	day, month, err = o.resolveDayAndMonth(a, b)
	return c, month, day, err
}

func (o *DateOrder) resolveDayAndMonth(first, second int) (day, month int, err error) {
	detected := *o
	if first > 12 {
		detected = DayFirst
	} else if second > 12 {
		detected = MonthFirst
	}
	switch {
	case detected == UnknownOrder:
		return 0, 0, ErrDateOrder
	case *o != UnknownOrder && *o != detected:
		return 0, 0, errors.New("has its day and month in a different order from earlier dates; write dates like 2027-01-31")
	}
	*o = detected
	if detected == DayFirst {
		return first, second, nil
	}
	return second, first, nil
}

func isAbbreviation(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func parseMonth(word string) int {
	for month := time.January; month <= time.December; month++ {
		if isAbbreviation(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

// parseClock reads what follows a date: nothing, or a time of day and perhaps its zone.
func parseClock(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, true
	}
	text = strings.TrimLeft(text, "T, ")
	end := len(text) - len(strings.TrimLeft(text, "0123456789:.,"))
	clock, zone := text[:end], strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	layout := "15:04:05"
	if strings.Count(clock, ":") < 2 {
		layout = "15:04"
	}
	if strings.HasPrefix(zone, "AM") || strings.HasPrefix(zone, "PM") {
		layout, clock, zone = "3"+layout[2:]+"PM", clock+zone[:2], strings.TrimSpace(zone[2:])
	}
	zone = resolveZoneOffset(zone)
	switch len(zone) {
	case len("-07"):
		layout += "-07"
	case len("-0700"):
		layout += "-0700"
	case len("-07:00"):
		layout += "-07:00"
	}
	t, err := time.ParseInLocation(layout, clock+zone, time.UTC)
	return t, err == nil
}

// resolveZoneOffset converts a zone abbreviation to a UTC offset. It omits the ambiguous ones: CST, IST and BST.
func resolveZoneOffset(zone string) string {
	zone = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(zone, "UTC"), "GMT"), "UTC"))
	switch zone {
	case "Z", "WET":
		return ""
	case "CET", "WEST":
		return "+01"
	case "CEST", "EET":
		return "+02"
	case "EEST", "MSK":
		return "+03"
	case "HKT", "SGT":
		return "+08"
	case "JST", "KST":
		return "+09"
	case "AEST":
		return "+10"
	case "AEDT":
		return "+11"
	case "EDT":
		return "-04"
	case "EST", "CDT":
		return "-05"
	case "MDT":
		return "-06"
	case "MST", "PDT":
		return "-07"
	case "PST":
		return "-08"
	}
	return zone
}
