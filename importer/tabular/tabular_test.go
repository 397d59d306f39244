package tabular_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/tabular"
)

const (
	userColumn = iota
	dayColumn
	viewsColumn
)

var layout = tabular.Layout{userColumn: tabular.RequiredColumn("user_name", "login"), dayColumn: tabular.RequiredColumn("day"), viewsColumn: tabular.OptionalColumn("views")}

func newStreamFile(t testing.TB, content io.Reader) *importer.File {
	catchAllFormat := importer.Format{Recognize: func(*importer.File) bool { return true }}
	return importer.FindFiles(t.Context(), []string{importer.StdinPath}, content, []importer.Format{catchAllFormat}).Batches[0].Files[0]
}

func forEachRow(t testing.TB, content io.Reader, handle func(*tabular.Rows) error) error {
	rows, err := layout.Open(newStreamFile(t, content))
	if err != nil {
		return err
	}
	defer rows.Close()
	return rows.ForEach(t.Context(), func() error { return handle(rows) })
}

func readAndFormatRows(t testing.TB, content string) (string, error) {
	var got []string
	err := forEachRow(t, strings.NewReader(content), func(rows *tabular.Rows) error {
		timestamp, err := rows.ParseTime(dayColumn)
		if err != nil {
			return err
		}
		count, err := rows.ParseCount(viewsColumn)
		got = append(got, fmt.Sprint(rows.CellText(userColumn), " ", timestamp.Format(time.DateOnly), " ", count))
		return err
	})
	return strings.Join(got, "; "), err
}

func TestDialectsAndLocalesParseEqually(t *testing.T) {
	for name, content := range map[string]string{
		"clean":                              "user_name,day,views\nann,2027-01-02,1200\nbo,2027-01-13,0\n",
		"german":                             "\ufeffLogin;Day;Views;;\r\nann;02.01.2027;1.200;;\r\n;;;;\r\nbo;13.01.2027;;;\r\n",
		"american":                           "Views, \"User Name\" , DAY\r\"1,200\", ann, 1/2/2027 3:04 PM\r\r0, bo, 1/13/2027",
		"tabs":                               "\"Weekly\" report\n\nlogin\tday\tviews\nann\t2 Jan 2027\t1\u00a0200\nbo\tJanuary 13, 2027\n",
		"sep directive":                      "sep=~\nlogin~day~views\nann~20270102~1.2E+03\nbo~1799841600~0.0\n",
		"concatenated":                       "# exported\nlogin|day|views\nann|2027/1/2|1200.0\n# it's \"next\nlogin|day|views\nbo|1799841600000|0\n",
		"concatenated with byte order marks": "\ufeff\"login\",\"day\",\"views\"\nann,2027-01-02,1200\n\ufeff\"login\",\"day\",\"views\"\nbo,2027-01-13,0\n",
		"totals row":                         "login,day,views\nann,2027-01-02,1200\nbo,2027-01-13,0\nTotal,,1200\n",
		"code fenced":                        "```csv\nlogin,day,views\nann,2027-01-02,1200\nbo,2027-01-13,0\n```\n",
	} {
		if got, err := readAndFormatRows(t, content); err != nil || got != "ann 2027-01-02 1200; bo 2027-01-13 0" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestErrorsIncludeLineAndCause(t *testing.T) {
	for rows, expected := range map[string]string{
		"ann,01/02/2027\nbo,03/04/2027":       `:2: column "day": "01/02/2027" could be day first or month first`,
		"ann,13/02/2027\nbo,02/13/2027":       `:3: column "day": "02/13/2027" has its day and month in a different order`,
		"ann,1/2/27":                          "has a two-digit year",
		"ann,46389":                           "spreadsheet's day number",
		"ann,2027-02-30":                      "is not a date",
		"\"a\nb\",2027-01-01\n\"bo,2027\n":    ":4: a cell opens with a quote that is never closed",
		"\"ann,2027-01-01\n\"bo\",2027-01-01": ":2: a quoted cell has text after",
		"ann,2027-01-01,1,200":                ":2: the row has 4 cells and the header has 3",
		"ann,2027-01-01,1.000":                "decimal mark or a thousands separator",
		"ann,2027-01-01,1.5":                  "not a whole number",
		"ann,2027-01-01,-1":                   "not a whole number",
		"ann,2027-01-01,NaN":                  "not a number",
		"ann,2027-01-01,1 2":                  "not a number",
		"zo\xeb,2027-01-01":                   ":2: this is not UTF-8",
	} {
		if _, err := readAndFormatRows(t, "login,day,views\n"+rows); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %s", rows, err, expected)
		}
	}
}

func TestDateOrderIsInferredFromLaterRows(t *testing.T) {
	got, err := readAndFormatRows(t, "login,day\n"+strings.Repeat("ann,01/02/2027\n", 30_000)+"bo,13/02/2027\n")
	if err != nil || strings.Count(got, "ann 2027-02-01") != 30_000 || !strings.HasSuffix(got, "bo 2027-02-13 0") {
		t.Errorf("got %.60q, %v", got, err)
	}
}

type infiniteReader struct{}

func (infiniteReader) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func TestOversizedRowIsRejected(t *testing.T) {
	err := forEachRow(t, io.MultiReader(strings.NewReader("login,day\n\""), infiniteReader{}), nil)
	if err == nil || !strings.Contains(err.Error(), ":2: the row is longer than the limit") {
		t.Error(err)
	}
}

func TestCodeAndProseHaveNoHeader(t *testing.T) {
	for _, content := range []string{
		"SELECT\n  login, day\nFROM visits, people\n", "SELECT\nlogin, day\nFROM visits\n",
		"Columns\n\n| login | day |\n|---|---|\n", `["login","day"]`, "",
	} {
		if layout.MatchesFile(newStreamFile(t, strings.NewReader(content))) {
			t.Errorf("%q matches the layout", content)
		}
	}
}

func TestRoundTripWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, separator := range ",;\t|" {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = separator
		records, lines, line := [][]string{{"login", "day"}}, []int{1}, 2
		for range 8000 {
			cell := []byte{'x'}
			for range random.IntN(60) {
				cell = append(cell, "ab ,;\t|\"\n"[random.IntN(9)])
			}
			records, lines = append(records, []string{string(cell) + "x", "y"}), append(lines, line)
			line += 1 + strings.Count(string(cell), "\n")
		}
		if err := w.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		i := 0
		err := forEachRow(t, strings.NewReader(text.String()), func(rows *tabular.Rows) error {
			i++
			if !slices.Equal(rows.Cells(), records[i]) || rows.RowLine() != lines[i] {
				return fmt.Errorf("got %q, expected %q at line %d", rows.Cells(), records[i], lines[i])
			}
			return nil
		})
		if err != nil || i != 8000 {
			t.Errorf("%q: %d rows, %v", separator, i, err)
		}
	}
}

func BenchmarkReadRows(b *testing.B) {
	content := "login,day,query\n" + strings.Repeat("ann,2027-01-02 06:00:00.123 -0800,\""+strings.Repeat("SELECT \"\"a\"\", b, c FROM port.trips\n", 8)+"\"\n", 100_000)
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		if err := forEachRow(b, strings.NewReader(content), func(rows *tabular.Rows) error { _, err := rows.ParseTime(dayColumn); return err }); err != nil {
			b.Fatal(err)
		}
	}
}
