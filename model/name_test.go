package model

import (
	"slices"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var platforms = []Platform{"", "snowflake", "postgres", "bigquery", "hive", "mssql", "mysql"}

func TestFormatNameNormalizesQuotingAndCase(t *testing.T) {
	for _, c := range []struct {
		platform       Platform
		text, expected string
		partCount      int
	}{
		{"snowflake", "SEA.PORT.BOATS", "sea.port.boats", 3},
		{"snowflake", `"SEA".port."Boats"`, `sea.port."Boats"`, 3},
		{"snowflake", `"boats"`, `"boats"`, 1},
		{"snowflake", `sea."port.v2".boats`, `sea."port.v2".boats`, 3},
		{"postgres", `Port."boats"`, "port.boats", 2},
		{"postgres", `port."BOATS"`, `port."BOATS"`, 2},
		{"mssql", "[Port].[Old ]] Boats]", `port."old ] boats"`, 2},
		{"databricks", "`Port`.`a.b`", `port."a.b"`, 2},
		{"bigquery", "`blue-sea.Port.pings_*`", "blue-sea.Port.pings_*", 3},
		{"", `Port."say ""hi"""`, `Port."say ""hi"""`, 2},
	} {
		name, err := c.platform.ParseName(c.text)
		if got := c.platform.FormatName(name); err != nil || got != c.expected || len(name) != c.partCount {
			t.Errorf("%s on %q: got %s in %d parts (%v), expected %s in %d", c.text, c.platform, got, len(name), err, c.expected, c.partCount)
		}
	}
}

func TestParseNameRejectsInvalidNames(t *testing.T) {
	for _, platform := range platforms {
		for _, text := range []string{"", ".", "a.", ".a", "a..b", `a."b`, `""`, `"a"b`, "two words", "f(x)", "{{ ref }}", "s3://quay/trips"} {
			if name, err := platform.ParseName(text); err == nil {
				t.Errorf("%q on %q was read as %v", text, platform, name)
			}
		}
	}
	if name, err := Platform("bigquery").ParseName("`a..b`"); err == nil {
		t.Errorf("a name with an empty part was read as %v", name)
	}
}

func drawName(t *rapid.T, label string) TableName {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) NamePart {
		return NamePart{rapid.StringOfN(rapid.RuneFrom([]rune("aAéÉß1_ .\"`]/:+")), 1, 3, -1).Draw(t, "text"), rapid.Bool().Draw(t, "quoted")}
	}), 1, 3).Draw(t, label)
}

func checkNameRoundTrip(t rapid.TB, platform Platform, name TableName) {
	formatted := platform.FormatName(name)
	parsed, err := platform.ParseName(formatted)
	if err != nil || len(parsed) != len(name) || !platform.IsSameName(parsed, name) || platform.FormatName(parsed) != formatted {
		t.Fatalf("%v on %q is formatted as %s, which parses as %v (%v)", name, platform, formatted, parsed, err)
	}
}

func TestNamesAndIDsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		location := Location{
			rapid.SampledFrom(platforms).Draw(t, "platform"),
			rapid.SampledFrom([]string{"", "DB", "db:5432", "gateway/db", "[::1]:5432"}).Draw(t, "host"),
			rapid.SampledFrom([]string{"", "Production", "a+b"}).Draw(t, "env"),
		}
		name, other := drawName(t, "name"), drawName(t, "other")
		checkNameRoundTrip(t, location.Platform, name)
		id := NewTableID(location, name)
		if gotLocation, gotName := id.SplitLocation(); gotLocation != location.Normalize() || gotName != location.Platform.FormatName(name) || id.Kind() != KindTable {
			t.Fatalf("%s splits into %v and %s", id, gotLocation, gotName)
		}
		if same := len(name) == len(other) && location.Platform.IsSameName(name, other); same != (id == NewTableID(location, other)) {
			t.Fatalf("%s and %s: the same name is %t", id, NewTableID(location, other), same)
		}
	})
}

func FuzzParseName(f *testing.F) {
	for i, text := range []string{`sea."port.v2".boats`, "[a]]b].c", "`a.b`.c", "`a.b.c`", `"a""b"`, "É.ß"} {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, platformIndex uint8, text string) {
		platform := platforms[int(platformIndex)%len(platforms)]
		if name, err := platform.ParseName(text); err == nil && utf8.ValidString(text) {
			checkNameRoundTrip(t, platform, name)
		}
	})
}

func TestLocationsConflictOnlyInKnownFields(t *testing.T) {
	for _, c := range []struct {
		a, b     Location
		expected bool
	}{
		{Location{}, Location{"postgres", "db", "prod"}, false},
		{Location{Platform: "PostgreSQL", Env: "PRD"}, Location{"postgres", "db", "prod"}, false},
		{Location{Platform: "spark"}, Location{Platform: "glue"}, false},
		{Location{Host: "DB"}, Location{Host: "db:5432"}, false},
		{Location{Host: "[::1]"}, Location{Host: "[::1]:5432"}, false},
		{Location{Host: "[::1]"}, Location{Host: "[::2]"}, true},
		{Location{Host: "db:5433"}, Location{Host: "db:5432"}, true},
		{Location{Env: "dev"}, Location{Env: "prod"}, true},
		{Location{Platform: "mysql"}, Location{Platform: "postgres"}, true},
	} {
		a, b := c.a.Normalize(), c.b.Normalize()
		if a.ConflictsWith(b) != c.expected || b.ConflictsWith(a) != c.expected {
			t.Errorf("%v and %v: expected %t", c.a, c.b, c.expected)
		}
	}
}

func TestUUIDIsVersion5InURLNamespace(t *testing.T) {
	if got := ID("table:core.orders").UUID().String(); got != "cb23d5e1-8c03-589f-be20-62bb1683cd57" {
		t.Error(got)
	}
}

func TestNewUnquotedNameOmitsEmptyParts(t *testing.T) {
	if got := NewUnquotedName("", "port", "boats"); !slices.Equal(got, TableName{{"port", false}, {"boats", false}}) {
		t.Error(got)
	}
}
