package querylog_test

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"riffle/importer"
	"riffle/importer/importertest"
)

var (
	benchShapeCount = flag.Uint64("shapes", 200_000, "how many different queries BenchmarkMillion draws from")
	benchLogPath    = flag.String("log", "", "keep BenchmarkMillion's log in this `file`")
)

// generateQuery returns the query for a shape number, with the given literal. The shapes range over 5,000 tables.
func generateQuery(shape uint64, literal int) string {
	r := rand.New(rand.NewPCG(shape, 1))
	randomTable := func() string { n := r.IntN(1 + r.IntN(5000)); return fmt.Sprintf("s%d.fact_table_%d", n%40, n) }
	randomColumn := func() string { return fmt.Sprint("column_", r.IntN(30)) }
	joinQuery := fmt.Sprintf("SELECT a.%s, b.%s AS y, sum(a.%s) AS z FROM %s a JOIN %s b ON a.id = b.%s WHERE a.%s > '%d' GROUP BY 1, 2",
		randomColumn(), randomColumn(), randomColumn(), randomTable(), randomTable(), randomColumn(), randomColumn(), literal)
	switch percentile := r.IntN(100); {
	case percentile < 40:
		return fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE %s IN (%d, 7) LIMIT 100", randomColumn(), randomColumn(), randomColumn(), randomTable(), randomColumn(), literal)
	case percentile < 70:
		return joinQuery
	case percentile < 85:
		return fmt.Sprintf("WITH q AS (%s) SELECT y, rank() OVER (ORDER BY z DESC) FROM q WHERE z > %d", joinQuery, literal)
	case percentile < 90:
		return "SELECT * FROM " + randomTable()
	case percentile < 97:
		return fmt.Sprintf("INSERT INTO %s (x, y, z) %s", randomTable(), joinQuery)
	case percentile < 99:
		return fmt.Sprintf("CREATE OR REPLACE TABLE %s_daily AS %s", randomTable(), joinQuery)
	}
	return "CREATE TEMPORARY TABLE w AS " + joinQuery + "; SELECT y FROM w"
}

func BenchmarkMillionQueries(b *testing.B) {
	path := *benchLogPath
	if path == "" {
		path = filepath.Join(b.TempDir(), "log.csv")
	}
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	w, r := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(w, "QUERY_ID,QUERY_TEXT,DATABASE_NAME,SESSION_ID,USER_NAME,START_TIME,EXECUTION_STATUS")
	for i := range 1_000_000 {
		user, startedAt := r.IntN(2000), importertest.Now.Add(-time.Duration(i)*2400*time.Millisecond)
		fmt.Fprintf(w, "%016x,%q,SEA,%d-%d,USER_%d,%s,SUCCESS\n", r.Uint64(), generateQuery(r.Uint64N(*benchShapeCount), i), user, i/20_000, user, startedAt.Format("2006-01-02 15:04:05.000 -0700"))
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := importertest.ReadFiles(b, testFormat, new(importer.Env), path); err != nil {
			b.Fatal(err)
		}
	}
}
