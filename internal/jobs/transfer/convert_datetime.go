package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"

	"riffle/importer/connection"
)

// dateTime is a date with an optional time and time zone.
type dateTime struct {
	time     time.Time // in UTC, to the second
	fraction []byte    // fractional-second digits, which may exceed the precision of time.Time
	hasZone  bool
}

// parseDateTime parses the common variants of ISO 8601, for the years 1 to 9999.
func parseDateTime(text []byte) (m dateTime, ok bool) {
	if len(text) < len(time.DateOnly) {
		return m, false
	}
	day, err := time.Parse(time.DateOnly, string(text[:len(time.DateOnly)]))
	rest := text[len(time.DateOnly):]
	m.time = day
	if err != nil || len(rest) == 0 || rest[0] != ' ' && rest[0] != 'T' {
		return m, err == nil && len(rest) == 0 && day.Year() > 0
	}
	clock, zone := rest[1:], []byte(nil)
	if zoneStart := bytes.IndexAny(clock, "+-Z "); zoneStart >= 0 {
		clock, zone, m.hasZone = clock[:zoneStart], bytes.TrimLeft(clock[zoneStart:], " "), true
	}
	sinceMidnight, fraction, ok := parseTimeOfDay(clock)
	offset, isValidZone := parseZoneOffset(zone)
	m.time, m.fraction = day.Add(sinceMidnight-offset), fraction
	return m, ok && isValidZone && sinceMidnight < 24*time.Hour && m.time.Year() > 0 && m.time.Year() <= 9999
}

// parseTimeOfDay parses 6:30, 06:30:15 or 06:30:15.25. The hours may exceed 23.
func parseTimeOfDay(text []byte) (sinceMidnight time.Duration, fraction []byte, ok bool) {
	text, fraction, hasPoint := bytes.Cut(text, []byte("."))
	unit := time.Hour
	for part := range bytes.SplitSeq(text, []byte(":")) {
		n, err := strconv.ParseUint(string(part), 10, 16)
		if err != nil || unit < time.Second || unit < time.Hour && (n > 59 || len(part) != 2) {
			return 0, nil, false
		}
		sinceMidnight, unit = sinceMidnight+time.Duration(n)*unit, unit/60
	}
	return sinceMidnight, bytes.TrimRight(fraction, "0"), isAllDigits(fraction) && (unit < time.Second || unit == time.Second && !hasPoint)
}

// parseZoneOffset reads Z, UTC, +05, +0530, +05:30 or +05:30:15.
func parseZoneOffset(text []byte) (offset time.Duration, ok bool) {
	if len(text) == 0 || string(text) == "Z" || string(text) == "UTC" {
		return 0, true
	}
	digits := bytes.ReplaceAll(text[1:], []byte(":"), nil)
	if text[0] != '+' && text[0] != '-' || !isAllDigits(digits) || len(digits) != 2 && len(digits) != 4 && len(digits) != 6 {
		return 0, false
	}
	for unit := time.Hour; len(digits) > 0; digits, unit = digits[2:], unit/60 {
		offset += time.Duration((digits[0]-'0')*10+digits[1]-'0') * unit
	}
	if text[0] == '-' {
		offset = -offset
	}
	return offset, true
}

// format formats t as a value of kind k. zoneSuffix is appended for kindTimestampTZ.
func (t dateTime) format(k typeKind, zoneSuffix string) []byte {
	text := t.time.AppendFormat(make([]byte, 0, 32), time.DateTime)
	if k == kindDate {
		return text[:len(time.DateOnly)]
	}
	if len(t.fraction) > 0 {
		text = append(append(text, '.'), t.fraction...)
	}
	if k == kindTimestampTZ {
		text = append(text, zoneSuffix...)
	}
	return text
}

// getUTCSuffix returns the suffix that marks a timestamp as UTC for engine. MySQL has none, and uses the session's time
// zone.
func getUTCSuffix(engine connection.Kind) string {
	if engine == connection.MySQL {
		return ""
	}
	return "+00:00"
}

func (t *dataType) convertDateTime(v cellValue) (cellValue, error) {
	m, ok := parseDateTime(v.text)
	switch {
	case !ok && t.engine == connection.Postgres && v.kind == t.kind && bytes.HasSuffix(v.text, []byte("infinity")):
		return v, nil
	case !ok:
		return v, errors.New("is not a date of the years 1 to 9999")
	case m.hasZone && t.kind != kindTimestampTZ:
		return v, errors.New("would lose its time zone; convert it in the query")
	case !m.hasZone && t.kind == kindTimestampTZ:
		return v, errors.New("has no time zone; give it one in the query")
	case t.kind == kindDate && (m.time.Unix()%(24*60*60) != 0 || len(m.fraction) > 0):
		return v, errors.New("would lose its time of day")
	case t.kind == kindTimestampTZ && t.engine == connection.MySQL && m.time.Unix() < 1:
		return v, errors.New("is before 1970; convert it to a time without a zone in the query")
	}
	return cellValue{t.kind, m.format(t.kind, getUTCSuffix(t.engine))}, t.checkFractionalSeconds(m.fraction)
}

func (t *dataType) convertTime(v cellValue) (cellValue, error) {
	clock, negative := bytes.CutPrefix(v.text, []byte("-"))
	sinceMidnight, fraction, ok := parseTimeOfDay(clock)
	if !ok || t.engine != connection.MySQL && (negative || sinceMidnight > 24*time.Hour) {
		return v, errors.New("is not a time of day")
	}
	return cellValue{kindTime, normalizeText(cellValue{kindTime, v.text})}, t.checkFractionalSeconds(fraction)
}

func (t *dataType) checkFractionalSeconds(fraction []byte) error {
	if len(fraction) > t.scale {
		return fmt.Errorf("would have its seconds rounded to %d places; round it in the query", t.scale)
	}
	return nil
}
