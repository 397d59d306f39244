package transfer

import (
	"fmt"
	"math/big"
	"testing"
	"time"

	"pgregory.net/rapid"

	"riffle/importer/connection"
)

func TestConvertValue(t *testing.T) {
	const postgres, mysql, redshift, rejected = connection.Postgres, connection.MySQL, connection.Redshift, "rejected"
	for _, c := range []struct {
		engine         connection.Kind
		declaration    string
		kind           typeKind
		text, expected string
	}{
		{postgres, "numeric(10,2)", kindDecimal, "12.5000", "12.5000"},
		{postgres, "numeric(10,2)", kindDecimal, "12.501", rejected},
		{postgres, "numeric(10,2)", kindFloat64, "1e-02", "0.01"},
		{postgres, "numeric(10,2)", kindDecimal, "NaN", "NaN"},
		{redshift, "numeric(10,2)", kindDecimal, "NaN", rejected},
		{postgres, "smallint", kindDecimal, "-32768.00", "-32768"},
		{postgres, "smallint", kindInteger, "32768", rejected},
		{postgres, "integer", kindText, "007", rejected},
		{mysql, "bigint(20) unsigned zerofill", kindDecimal, "18446744073709551615", "18446744073709551615"},
		{mysql, "tinyint(1)", kindBoolean, "true", "1"},
		{postgres, "boolean", kindInteger, "2", rejected},
		{postgres, "real", kindFloat64, "0.1", "0.10000000149011612"},
		{postgres, "real", kindInteger, "16777217", rejected},
		{postgres, "double precision", kindFloat32, "0.100000001", "0.1"},
		{mysql, "double", kindFloat64, "-Infinity", rejected},
		{postgres, "character varying(2)", kindText, "éé", "éé"},
		{redshift, "character varying(2)", kindText, "éé", rejected},
		{postgres, "text", kindText, "a\x00", rejected},
		{mysql, "text", kindText, "a\x00", "a\x00"},
		{mysql, "enum('a(1)','it''s')", kindText, "it's", "it's"},
		{mysql, "enum('a(1)','it''s')", kindInteger, "1", rejected},
		{mysql, "varbinary(2)", kindBinary, "000000", rejected},
		{postgres, "timestamp with time zone", kindText, "2024-03-01T00:30+0545", "2024-02-29 18:45:00+00:00"},
		{postgres, "timestamp with time zone", kindTimestampTZ, "1880-01-01 00:00:00-04:56:02", "1880-01-01 04:56:02+00:00"},
		{postgres, "timestamp with time zone", kindTimestamp, "2024-03-01 00:30:00", rejected},
		{postgres, "timestamp(3) without time zone", kindTimestamp, "2024-03-01 00:30:00.120000", "2024-03-01 00:30:00.12"},
		{mysql, "datetime", kindTimestamp, "2024-03-01 00:30:00.12", rejected},
		{mysql, "datetime", kindTimestampTZ, "2024-03-01 00:30:00+00", rejected},
		{postgres, "date", kindDate, "2024-00-10", rejected},
		{postgres, "date", kindText, "03/01/2024", rejected},
		{postgres, "date", kindTimestamp, "1960-03-01 00:00:00", "1960-03-01"},
		{mysql, "time", kindTime, "-838:59:59.000", "-838:59:59"},
	} {
		to := parseType(c.engine, c.declaration)
		got, err := to.convertValue(cellValue{c.kind, []byte(c.text)}, &dataType{kind: c.kind})
		if err != nil {
			got.text = []byte(rejected)
		}
		if string(got.text) != c.expected {
			t.Errorf("%q into %s's %s: got %q (%v), expected %q", c.text, c.engine, c.declaration, got.text, err, c.expected)
		}
	}
}

func TestDecimalConversionMatchesExactArithmetic(t *testing.T) {
	for seed := range 5000 {
		text := rapid.StringMatching(`-?(0|[1-9][019]{0,8})(\.[015]{1,8})?`).Example(seed)
		digits, scale := 1+seed%12, seed/12%9-2
		to := parseType(connection.Postgres, fmt.Sprintf("numeric(%d,%d)", digits+max(scale, 0), scale))
		scaled, _ := new(big.Rat).SetString(fmt.Sprintf("%se%d", text, scale))
		limit, _ := new(big.Rat).SetString(fmt.Sprint("1e", to.precision))
		expected := scaled.IsInt() && scaled.Abs(scaled).Cmp(limit) < 0
		if got, err := to.convertValue(cellValue{kindText, []byte(text)}, &dataType{}); (err == nil) != expected || expected && !isSameNumber(string(got.text), text) {
			t.Fatalf("%s into %s: got %s, %v", text, to.declaration, got, err)
		}
	}
}

func TestZonedTimestampNormalizesToUTC(t *testing.T) {
	for seed := range 2000 {
		at := time.Unix(rapid.Int64Range(-6e10, 25e10).Example(seed), int64(seed)*499_999)
		text := at.In(time.FixedZone("", (seed%105-48)*15*60)).Format(time.RFC3339Nano)
		if got, expected := string(normalizeText(cellValue{kindTimestampTZ, []byte(text)})), at.UTC().Format("2006-01-02 15:04:05.999999999-07:00"); got != expected {
			t.Fatalf("%s became %s, not %s", text, got, expected)
		}
	}
}

// A NUMERIC column in a real SQLite database is the reference for which text is converted.
func TestNumericTextDetectionMatchesSQLite(t *testing.T) {
	e := newSQLiteDatabase(t)
	e.execStatements(t, "PRAGMA synchronous = off", "CREATE TABLE t (n NUMERIC)")
	for seed := range 1000 {
		text := rapid.StringMatching(`[ \t]?[-+]?[0-9.ex_]{0,4}[ \x00]?`).Example(seed)
		var stored string
		if err := e.db.QueryRow("INSERT INTO t VALUES (?) RETURNING typeof(n)", text).Scan(&stored); err != nil {
			t.Fatal(err)
		}
		if stored != "text" && !isNumericInSQLite([]byte(text)) {
			t.Errorf("SQLite converts %q to a number", text)
		}
	}
}

func TestComputeMaxParallelDays(t *testing.T) {
	postgres := parseAddress(t, "postgres://localhost/shop")
	job := Spec{From: postgres, Target: "public.Revenue", Partition: "day", SQL: "select * from revenue_lines"}
	unpartitioned, sqlite := job, job
	unpartitioned.Partition, sqlite.To = "", parseAddress(t, "sqlite:///w.db")
	if got := fmt.Sprint(ComputeMaxParallelDays(job), ComputeMaxParallelDays(job.withSQL("select * from REVENUE")), ComputeMaxParallelDays(unpartitioned), ComputeMaxParallelDays(sqlite)); got != "4 1 1 1" {
		t.Errorf("got %s", got)
	}
}
