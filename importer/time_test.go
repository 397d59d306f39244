package importer_test

import (
	"testing"
	"time"

	"riffle/importer"
)

func TestParseTimeAcceptsManyFormats(t *testing.T) {
	expected := time.Date(2027, 1, 31, 18, 5, 0, 0, time.UTC)
	for _, text := range []string{
		"2027-01-31T18:05:00Z", "2027-01-31t18:05z", " 2027/1/31 18:05 ", "2027-01-31 18:05:00.000 UTC", "2027.01.31 6:05 pm",
		"2027-01-31 10:05:00.000 -0800", "2027-01-31 23:35:00+05:30", "2027-01-31 19:05:00+01", "2027-01-31 19:05:00 CET",
		"31.01.2027 18:05", "1/31/2027, 6:05:00\u202fPM", "31-JAN-2027 18:05", "Sun, 31 Jan 2027 18:05:00 GMT", "20270131 18:05",
	} {
		if got, err := importer.ParseTime(text); err != nil || !got.Equal(expected) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestParseTimeRejectsInvalidAndAmbiguousInput(t *testing.T) {
	for _, text := range []string{
		"", "soon", "2027", "2027-01", "01/02/2027", "27-01-31", "2027-13-01", "2027-02-29", "2027-01-31 25:00", "2027-01-31 18:05 IST", "May June 2027", "2027-01-31x",
	} {
		if got, err := importer.ParseTime(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestSentinelDatesInAnyZoneCanBeExported(t *testing.T) {
	for text, expected := range map[string]string{
		"9999-12-31T23:59:59-08:00": "9999-12-31T23:59:59Z", "9999-12-31 20:00 -0800": "9999-12-31T23:59:59Z", "0000-01-01T00:00:00+01:00": "0000-01-01T00:00:00Z",
	} {
		parsed, err := importer.ParseTime(text)
		if got, _ := parsed.UTC().MarshalText(); err != nil || string(got) != expected {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
