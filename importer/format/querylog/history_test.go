package querylog_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"riffle/importer/importertest"
	"riffle/model"
)

// formatRows converts queries of the form "days ago|session|SQL" to CSV rows, one second apart.
func formatRows(queries ...string) (lines []string) {
	for i, query := range queries {
		var daysAgo int
		parts := strings.SplitN(query, "|", 3)
		_, _ = fmt.Sscan(parts[0], &daysAgo)
		startedAt := importertest.Now.AddDate(0, 0, -daysAgo).Add(time.Duration(i) * time.Second)
		lines = append(lines, fmt.Sprintf("u,%s,%s,\"%s\"\n", startedAt.Format(time.RFC3339), parts[1], strings.ReplaceAll(parts[2], `"`, `""`)))
	}
	return lines
}

func writeLog(t *testing.T, lines []string) string {
	t.Helper()
	return importertest.WriteFile(t, "log.csv", "user,time,session,query\n"+strings.Join(lines, ""))
}

// TestTableHistoryDeterminesLineage imports each scenario as one file, and then distributed at random over overlapping files.
func TestTableHistoryDeterminesLineage(t *testing.T) {
	for name, c := range map[string]struct{ queries, expected []string }{
		"an abandoned input ages out": {
			[]string{"90|1|INSERT INTO t (x) SELECT x FROM a", "70|1|INSERT INTO t (x) SELECT x FROM b", "50|1|INSERT INTO t (x) SELECT x FROM c", "1|1|DELETE FROM t"},
			[]string{"b > t x:x", "c > t x:x"},
		},
		"old lineage stays, and old usage goes": {
			[]string{"900|1|CREATE TEMP TABLE w AS SELECT x FROM a", "900|1|CREATE TABLE t AS SELECT x FROM w", "900|1|SELECT 1 FROM a", "0|2|SELECT 1 FROM t"},
			[]string{"a > t x:x", "u t 1"},
		},
		"a view has one definition": {
			[]string{"2|1|CREATE VIEW v AS SELECT x FROM a", "1|1|CREATE OR REPLACE VIEW v AS SELECT x FROM b"}, []string{"b > v x:x"},
		},
		"dropped and made again": {
			[]string{"2|1|CREATE TABLE t AS SELECT x FROM a", "2|1|CREATE TABLE u AS SELECT x FROM t", "1|2|DROP TABLE t", "1|2|CREATE TABLE t AS SELECT x FROM b"},
			[]string{"b > t x:x", "t > u x:x"},
		},
		"a dropped table is bridged": {
			[]string{"1|1|CREATE TABLE s AS SELECT x AS y FROM a WHERE z", "1|2|CREATE TABLE t AS SELECT y AS w FROM s", "1|3|DROP TABLE s"},
			[]string{"a > t x:w z:"},
		},
		"a rename takes lineage and usage along": {
			[]string{"1|1|CREATE TABLE w AS SELECT x FROM a", "1|1|CREATE TABLE u AS SELECT x FROM w", "1|1|SELECT 1 FROM w", "1|1|ALTER TABLE w RENAME TO t"},
			[]string{"a > t x:x", "t > u x:x", "u t 1"},
		},
		"a rebuilt table keeps its readers": {
			[]string{
				"2|1|CREATE TABLE t AS SELECT x FROM a", "2|1|CREATE TABLE u AS SELECT x FROM t", "2|1|SELECT 1 FROM t", "1|2|CREATE TABLE t_new AS SELECT x FROM b",
				"1|2|ALTER TABLE t RENAME TO t_old", "1|2|ALTER TABLE t_new RENAME TO t", "1|2|DROP TABLE t_old",
			},
			[]string{"b > t x:x", "t > u x:x", "u t 1"},
		},
		"quoted names stay names": {[]string{`1|1|SELECT "Fee" FROM "Fares" f JOIN "port"."Boats" ON f."Id" = "Boats"."Id"`}, []string{"u fares 1", "u fares#id 1", "u port.boats 1", "u port.boats#id 1"}},
		"a swap":                  {[]string{"1|1|CREATE TABLE w AS SELECT x FROM a", "1|1|ALTER TABLE t SWAP WITH w", "1|1|DROP TABLE w"}, []string{"a > t x:x"}},
		"each connection has its own temporary tables and schema": {
			[]string{
				"1|1|CREATE TEMP TABLE w AS SELECT x FROM a WHERE 1 = 1", "1|2|USE port", "1|2|CREATE TEMP TABLE w AS SELECT x FROM b",
				"1|1|INSERT INTO t (x) SELECT x FROM w LIMIT 5", "1|2|INSERT INTO t (x) SELECT x FROM w", "1|3|SELECT 1 FROM w",
			},
			[]string{"a > t x:x", "port.b > port.t x:x", "u w 1"},
		},
		"the log's own tables have columns": {
			[]string{"3|1|CREATE TABLE a (x int)", "3|1|ALTER TABLE a ADD COLUMN y int", "2|2|CREATE TABLE t (p int, q int)", "1|3|INSERT INTO t SELECT * FROM a", "1|4|SELECT * FROM t"},
			[]string{"a > t x:p y:q", "u t 1", "u t#p 1", "u t#q 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			lines, random := formatRows(c.queries...), rand.New(rand.NewPCG(1, 2))
			assertLineageAndUsage(t, importLogs(t, writeLog(t, lines)), c.expected...)
			for round := 0; round < 8 && !strings.HasPrefix(name, "old"); round++ {
				files := make([][]string, 3)
				for _, line := range append(slices.Clone(lines), lines...) {
					if fileIndex := random.IntN(len(files)); !slices.Contains(files[fileIndex], line) {
						files[fileIndex] = slices.Insert(files[fileIndex], random.IntN(len(files[fileIndex])+1), line)
					}
				}
				assertLineageAndUsage(t, importLogs(t, writeLog(t, files[0]), writeLog(t, files[1]), writeLog(t, files[2])), c.expected...)
			}
		})
	}
}

func TestDroppedTableIsRestoredByLaterRead(t *testing.T) {
	queries := []string{"2|1|SELECT 1 FROM t", "2|1|SELECT 1 FROM u", "1|1|DROP TABLE t, u", "0|1|SELECT 1 FROM u"}
	source := importLogs(t, writeLog(t, formatRows(queries...)))[0]
	if dropped, recreated := findNode(t, source, "table:t"), findNode(t, source, "table:u"); dropped.Priority != model.PriorityDeleted || recreated.Priority == model.PriorityDeleted {
		t.Errorf("source priorities are %d and %d", dropped.Priority, recreated.Priority)
	}
}
