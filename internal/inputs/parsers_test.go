package inputs

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"riffle/importer"
	"riffle/importer/connection"
	"riffle/importer/format/jobfile"
	"riffle/importer/importertest"
	"riffle/importer/sql/lineage"
	"riffle/importer/tabular"
	"riffle/internal/catalog"
	"riffle/internal/config"
	"riffle/internal/ingest"
	"riffle/internal/jobs/query"
	"riffle/internal/server/access"
	"riffle/model"
	"riffle/themes"
)

// fuzzText runs check on seeds and on the fuzzer's mutations of them.
func fuzzText(f *testing.F, check func(t *testing.T, text string), seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		defer startWatchdog(t).Stop()
		check(t, text)
	})
}

func readText(t testing.TB, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func getEmptyEnv(string) string { return "" }

func FuzzDates(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		parsed, err := tabular.ParseTime(text)
		if err != nil {
			return
		}
		formatted := parsed.UTC().Format(time.RFC3339Nano)
		if reparsed, err := importer.ParseTime(formatted); err != nil || !reparsed.Equal(parsed) {
			t.Errorf("%q is %s, which is read as %v, %v", text, formatted, reparsed, err)
		}
	}, "2027-01-31T06:00:00+01:00", "Sun, 31 Jan 2027 6:00 PM CET", "31.01.2027", "1/31/2027 06:00:00.123", "20270131", "1800000000123")
}

func FuzzDelimitedRows(f *testing.F) {
	f.Add("a", `say "b", twice`, "c\r\nd", uint8(0))
	f.Add("1,200", "=1;2", "", uint8(1))
	f.Fuzz(func(t *testing.T, a, b, c string, separator uint8) {
		expected := []string{"row", a, b, c}
		if joined := a + " " + b + " " + c; !utf8.ValidString(joined) || strings.Contains(joined, "\x00") {
			return
		}
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t|"[separator%4])
		if err := w.WriteAll([][]string{expected}); err != nil {
			t.Fatal(err)
		}
		rows, err := tabular.Header{Separator: byte(w.Comma)}.Open(importer.NewStream("sheet", &text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		err = rows.ForEach(t.Context(), func() error { got = append(got, rows.Cells()...); return nil })
		if err != nil || !slices.EqualFunc(got, expected, func(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }) {
			t.Errorf("got %q, %v, expected %q", got, err, expected)
		}
	})
}

func FuzzIDs(f *testing.F) {
	f.Add("db:5432", "sea", "port.v2")
	f.Add("", "a/b", `x://"y"`)
	f.Fuzz(func(t *testing.T, host, schema, table string) {
		if schema == "" || table == "" || !utf8.ValidString(schema+" "+table) || strings.ContainsAny(host, `"%`) {
			return
		}
		location := model.Location{Platform: "postgres", Host: host}
		id := model.NewTableID(location, model.NewQuotedName(schema, table))
		found, text := id.SplitLocation()
		name, err := found.Platform.ParseName(text)
		if err != nil || !id.IsValid() || model.NewTableID(found, name) != id {
			t.Errorf("%s splits into %+v and %v, %v", id, found, name, err)
		}
	})
}

func FuzzRanges(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		span, err := catalog.ParseCountRange(text)
		var lowerBound int
		_, _ = fmt.Sscanf(text, "%d", &lowerBound)
		if err == nil && (!span.Contains(lowerBound) || span.Contains(lowerBound-1)) {
			t.Errorf("%q does not start at %d", text, lowerBound)
		}
	}, "3", "3..10", "3..", "..10", "")
}

func FuzzSchedules(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		if schedule, err := jobfile.ParseSchedule(text); err == nil {
			if reparsed, err := jobfile.ParseSchedule(schedule.String()); err != nil || !reparsed.Equal(schedule) {
				t.Errorf("%q is written %q, which differs: %v", text, schedule, err)
			}
		}
	}, "@daily", "*/15 6-18 1,15 jan-jun mon-fri")
}

func FuzzRefsAndSearches(f *testing.F) {
	inputs := []ingest.ImportInput{{Paths: []string{"testdata/port.jsonl", "testdata/edges.csv", "testdata/dbt"}}}
	c, _, err := ingest.WritableStore{Now: func() time.Time { return importertest.Now }}.LoadInMemory(f.Context(), ingest.ImportRequest{Inputs: inputs})
	if err != nil {
		f.Fatal(err)
	}
	fuzzText(f, func(t *testing.T, text string) {
		if ref, err := c.Resolve(text); err == nil {
			if reparsed, err := c.Resolve(c.FormatUnambiguousName(ref.Node)); err != nil || reparsed.Node != ref.Node {
				t.Errorf("%q has the reference text %q, which resolves to another node: %v", text, c.FormatUnambiguousName(ref.Node), err)
			}
		}
		_, err := c.Search(t.Context(), catalog.SearchRequest{Text: text})
		if _, isRequestError := errors.AsType[*catalog.RequestError](err); err != nil && !isRequestError {
			t.Errorf("searching for %q returned an internal error: %v", text, err)
		}
	}, "port.trips#km", `SEA."prod".fares`, "model.port.fares", "dashboard:harbour", `far kind:table -tag:core owner:"ann" is:failed col:fee`)
}

func FuzzAddresses(f *testing.F) {
	fuzzText(f, func(t *testing.T, text string) {
		scheme, rest, _ := strings.Cut(text, "://")
		if !slices.Contains([]string{"postgres", "mysql", "trino", "https", "s3"}, scheme) {
			_, _ = connection.Connection{URL: text}.ParseAddress(getEmptyEnv) // must not panic
			return
		}
		address, err := connection.Connection{URL: scheme + "://ann:" + importertest.SecretValue + "@" + rest}.ParseAddress(getEmptyEnv)
		if output := fmt.Sprint(address, err); strings.Contains(output, importertest.SecretValue) && !strings.Contains(rest, importertest.SecretValue) {
			t.Errorf("the password is shown: %s", output)
		}
	}, "postgres://db.example:5432/sea?sslmode=disable", "mysql://[::1]/sea", "trino://db.example/hive/port", "s3://quay/in", "sqlite:shop.db", "https://${HOST}/api")
}

func FuzzSQLRedaction(f *testing.F) {
	fuzzText(f, func(t *testing.T, sql string) {
		for _, d := range []lineage.Dialect{lineage.LenientDialect, lineage.Postgres, lineage.MySQL} {
			if redacted := lineage.RedactLiterals("SELECT '"+importertest.SecretValue+"' , "+sql, d); strings.Contains(redacted, importertest.SecretValue) && !strings.Contains(sql, importertest.SecretValue) {
				t.Errorf("%s keeps a literal: %s", d, redacted)
			}
			if lineage.RedactLiterals("SELECT 1 , "+sql, d) != lineage.RedactLiterals("SELECT  2 , "+sql, d) {
				t.Errorf("%s: a literal changes what is kept of %q", d, sql)
			}
		}
	}, "a FROM t WHERE b IN (1, 'x') -- c", "$q$ a $q$, E'\\'' /* b */, {{ ref('c') }}")
}

func FuzzJobQueries(f *testing.F) {
	fuzzText(f, func(t *testing.T, sql string) {
		for _, kind := range []connection.Kind{connection.Postgres, connection.MySQL, connection.SQLite} {
			statement, err := query.Parse(kind, sql)
			if _, isRejection := errors.AsType[*query.ValidationError](err); err != nil && !isRejection {
				t.Errorf("%s: %v is not a validation error", kind, err)
			} else if err == nil && len(lineage.Parse(statement.NormalizedText, lineage.Options{Dialect: statement.Dialect}).Targets) > 0 {
				t.Errorf("%s: %q is accepted, and writes", kind, sql)
			}
		}
	}, "SELECT a FROM t WHERE day = DATE :ds; -- b", "WITH w AS (DELETE FROM t RETURNING a) SELECT 'x' INTO u FROM w")
}

// fuzzFile checks that every error of load starts with the file's path.
func fuzzFile(f *testing.F, load func(path string) error, seeds ...string) {
	path := filepath.Join(f.TempDir(), "fuzzed.toml")
	fuzzText(f, func(t *testing.T, text string) {
		writeFile(t, path, []byte(text))
		if err := load(path); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("the error names no file: %v", err)
		}
	}, seeds...)
}

func FuzzConfiguration(f *testing.F) {
	fuzzFile(f, func(path string) error {
		_, err := config.Load(path, getEmptyEnv)
		return err
	}, readText(f, "testdata/config.toml"), "[stale]\ndays = 30\n[check]\nfail_on = 'warning'\n[query_logs]\n[products]")
}

func FuzzThemes(f *testing.F) {
	fuzzFile(f, func(path string) error {
		_, err := themes.Loader{}.Load(path)
		return err
	}, readText(f, "../../themes/dark.toml"), "extends = 'light'\n[kinds]\ntable = 'bold #5fafff on 236'")
}

func FuzzTokensAndKeys(f *testing.F) {
	log := slog.New(slog.DiscardHandler)
	fuzzFile(f, func(path string) error {
		tokens, err := access.OpenTokens("", path, log)
		if _, granted := tokens.LookupGrant(importertest.SecretValue); granted {
			return errors.New("a token that is not listed is accepted")
		}
		_, keysErr := access.OpenAuthorizedKeys(path, log)
		return errors.Join(err, keysErr)
	}, "# ours\nann read,write abc\nci write sha256:00", "restrict ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA ann@example.org")
}
