package transfer

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"riffle/importer/connection"
)

// typeSample holds test values of one type, and each engine's SQL to declare, insert and select them independently of
// this package.
type typeSample struct {
	postgres, mysql, sqlite sqlTemplates
	edgeCases               []string
	generator               *rapid.Generator[string]
	isEqual                 func(a, b string) bool
}

type sqlTemplates struct{ declaration, literalFormat, selectFormat string }

func (s typeSample) selectTemplates(e testDatabase) sqlTemplates {
	switch e.Kind {
	case connection.SQLite:
		return s.sqlite
	case connection.MySQL:
		return s.mysql
	}
	return s.postgres
}

func isSameText(a, b string) bool { return strings.EqualFold(a, b) }

func isSameNumber(a, b string) bool {
	x, ok := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return ok && x.Cmp(y) == 0
}

func isSameFloat(a, b string) bool {
	x, err := strconv.ParseFloat(a, 64)
	y, _ := strconv.ParseFloat(b, 64)
	return err == nil && x == y
}

func isSameTime(a, b string) bool {
	x, err := time.Parse(time.DateTime, a)
	y, _ := time.Parse(time.DateTime, b)
	return err == nil && x.Equal(y)
}

func newTimeGenerator(from, to int64, layout string) *rapid.Generator[string] {
	return rapid.Map(rapid.Int64Range(from*1e6, to*1e6), func(n int64) string { return time.UnixMicro(n).UTC().Format(layout) })
}

func encodeHex(texts ...string) (out []string) {
	for _, text := range texts {
		out = append(out, hex.EncodeToString([]byte(text)))
	}
	return out
}

func newTypeSamples() []typeSample {
	const year1, year9999, micros = -62135596800, 253402300799, "2006-01-02 15:04:05.999999"
	defaultTemplates := func(declared string) sqlTemplates { return sqlTemplates{declared, "'%s'", "%s"} }
	return []typeSample{{
		defaultTemplates("bigint"), defaultTemplates("bigint"), defaultTemplates("INTEGER"),
		[]string{"0", "-9223372036854775808", "9223372036854775807"}, rapid.Map(rapid.Int64(), func(n int64) string { return fmt.Sprint(n) }), isSameNumber,
	}, {
		defaultTemplates("numeric(38,10)"), defaultTemplates("decimal(38,10)"), defaultTemplates("DECIMAL_BLOB(38,10)"),
		[]string{"0", "12.50", "-0.0000000001", "9999999999999999999999999999.9999999999", "9007199254740993", "100000000000000000000000"},
		rapid.StringMatching(`-?[1-9][0-9]{0,27}\.[0-9]{1,10}`), isSameNumber,
	}, {
		defaultTemplates("double precision"), defaultTemplates("double"), defaultTemplates("REAL"),
		[]string{"0", "0.30000000000000004", "1.7976931348623157e308", "-2.2250738585072014e-308", "1e23"},
		rapid.Map(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), func(f float64) string { return fmt.Sprint(f) }), isSameFloat,
	}, {
		sqlTemplates{"text", "convert_from(decode('%s', 'hex'), 'UTF8')", "encode(convert_to(%s, 'UTF8'), 'hex')"},
		sqlTemplates{"text", "CONVERT(x'%s' USING utf8mb4)", "hex(%s)"}, sqlTemplates{"TEXT", "CAST(x'%s' AS TEXT)", "iif(typeof(%[1]s) = 'text', hex(%[1]s), %[1]s)"},
		encodeHex("", " ", "NULL", `\N`, `\.`, "\\", "a\tb\nc\r\n", "'\"`; --", "007", "1e3", "Zoë 東京 🦀👩‍👩‍👧", "e\u0301\ufeff\x1a", "ends  ", "2024-02-29T00:00:00Z"),
		rapid.Map(rapid.String(), func(s string) string { return encodeHex(strings.ReplaceAll(s, "\x00", ""))[0] }), isSameText,
	}, {
		sqlTemplates{"bytea", "decode('%s', 'hex')", "encode(%s, 'hex')"}, sqlTemplates{"blob", "x'%s'", "hex(%s)"}, sqlTemplates{"BLOB", "x'%s'", "iif(typeof(%[1]s) = 'blob', hex(%[1]s), %[1]s)"},
		encodeHex("", "\x00", "\xff\xfe\x00\\\n\t", `\x41`), rapid.Map(rapid.SliceOf(rapid.Byte()), hex.EncodeToString), isSameText,
	}, {
		sqlTemplates{"date", "'%s'", "%s::text"}, defaultTemplates("date"), sqlTemplates{"DATE", "'%s'", "+%s"},
		[]string{"0001-01-01", "1582-10-10", "9999-12-31"}, newTimeGenerator(year1, year9999, time.DateOnly), isSameText,
	}, {
		sqlTemplates{"timestamp", "'%s'", "%s::text"}, defaultTemplates("datetime(6)"), sqlTemplates{"DATETIME", "'%s'", "+%s"},
		[]string{"2024-03-10 02:30:00", "9999-12-31 23:59:59.999999", "1969-12-31 23:59:59.000001"}, newTimeGenerator(year1, year9999, micros), isSameTime,
	}, {
		sqlTemplates{"timestamptz", "'%s+00'", "(%s AT TIME ZONE 'UTC')::text"}, defaultTemplates("timestamp(6) NULL"), sqlTemplates{"TIMESTAMPTZ", "'%sZ'", "replace(replace(%s, '+00:00', ''), 'Z', '')"},
		[]string{"2024-11-03 05:30:00", "2024-11-03 06:30:00.000001", "1970-01-01 00:00:01"}, newTimeGenerator(1, math.MaxInt32, micros), isSameTime,
	}, {
		sqlTemplates{"time", "'%s'", "'2000-01-01 ' || %s"}, sqlTemplates{"time(6)", "'%s'", "concat('2000-01-01 ', %s)"}, sqlTemplates{"TIME", "'%s'", "'2000-01-01 ' || %s"},
		[]string{"00:00:00", "23:59:59.999999"}, newTimeGenerator(0, 86399, "15:04:05.999999"), func(a, b string) bool { return isSameTime(a, "2000-01-01 "+b) },
	}, {
		sqlTemplates{"boolean", "'%s'", "%s::int"}, defaultTemplates("boolean"), defaultTemplates("BOOLEAN"), []string{"0", "1"}, rapid.SampledFrom([]string{"0", "1"}), isSameText,
	}}
}

// generateSampleRows returns the edge cases, a row of nulls, and seeded random rows. A nil element is NULL.
func generateSampleRows(samples []typeSample) (rows [][]*string) {
	for n := range 150 {
		row := make([]*string, len(samples))
		for i, s := range samples {
			if n < len(s.edgeCases) {
				row[i] = &s.edgeCases[n]
			} else if n != 20 && (n+i)%11 != 0 {
				row[i] = new(s.generator.Example(n))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func createSampleTable(t *testing.T, e testDatabase) {
	samples := newTypeSamples()
	declared, lines := "id integer", []string(nil)
	for i, s := range samples {
		declared += fmt.Sprintf(", c%d %s", i, s.selectTemplates(e).declaration)
	}
	for n, row := range generateSampleRows(samples) {
		line := fmt.Sprint(n)
		for i, text := range row {
			if text == nil {
				line += ", NULL"
			} else {
				line += ", " + fmt.Sprintf(samples[i].selectTemplates(e).literalFormat, *text)
			}
		}
		lines = append(lines, "("+line+")")
	}
	e.execStatements(t, "CREATE TABLE samples ("+declared+")", "INSERT INTO samples VALUES "+strings.Join(lines, ", "))
}

// testValueRoundTrip copies the samples into a new table, then into the existing table, and compares the stored values
// with the originals.
func testValueRoundTrip(t *testing.T, from, to testDatabase) {
	to.execStatements(t, "DROP TABLE IF EXISTS crossed")
	job := Spec{Job: "j", From: from.Address, To: to.Address, Target: "crossed", SQL: "select * from samples"}
	mustRun(t, job)
	mustRun(t, job)
	samples := newTypeSamples()
	rows := generateSampleRows(samples)
	to.assertRows(t, "select count(*) from crossed", fmt.Sprint(len(rows)))
	for i, s := range samples {
		printed := fmt.Sprintf(s.selectTemplates(to).selectFormat, fmt.Sprint("c", i))
		result, err := to.db.Query("select " + printed + " from crossed order by id")
		if err != nil {
			t.Fatal(err)
		}
		for n := 0; result.Next(); n++ {
			var got *string
			if err := result.Scan(&got); err != nil {
				t.Fatal(err)
			}
			if expected := rows[n][i]; got == nil || expected == nil {
				if got != expected {
					t.Errorf("%s, row %d: only one side is null", s.postgres.declaration, n)
				}
			} else if !s.isEqual(*got, *expected) {
				t.Errorf("%s, row %d: %q became %q", s.postgres.declaration, n, *expected, *got)
			}
		}
		result.Close()
	}
}

func TestValuesRoundTripBetweenSQLiteFiles(t *testing.T) {
	from := newSQLiteDatabase(t)
	createSampleTable(t, from)
	testValueRoundTrip(t, from, newSQLiteDatabase(t))
}
