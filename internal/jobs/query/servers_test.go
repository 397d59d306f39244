//go:build servers && unix

package query

import (
	"strings"
	"testing"
	"time"

	"riffle/internal/testutil/testserver"
)

// assertServerCancellation cancels unboundedQuery, and waits until the server has stopped executing it.
func (d testDatabase) assertServerCancellation(unboundedQuery string, isRunning func() bool) {
	d.Helper()
	d.assertCancellation(unboundedQuery, isRunning)
	for deadline := time.Now().Add(10 * time.Second); isRunning(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatal("the server still runs the query")
		}
	}
}

func TestQueryPostgresServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartPostgres(t, "timezone=Asia/Kolkata", "standard_conforming_strings=off")
	d := newTestDatabase(t, server.URL("postgres", "postgres"), `create table t (day date, ds text); insert into t values ('2024-02-29', '2024-02-29');
		create function wipe() returns int language sql as 'delete from t returning 1'; create sequence s`)
	d.assertRows("select 12345678901234567890.1230::numeric, 9007199254740993, 0.1::real, 'NaN'::numeric, '-Infinity'::float8, null, '', true, decode('00ff', 'hex')",
		`12345678901234567890.1230 9007199254740993 0.1 'NaN' '-Infinity' null '' true \x00ff`)
	d.assertRows("select timestamptz '2024-02-29 06:00:00.000001+05:30', timestamp '2024-02-29 06:00', date '0044-03-15 BC', 'infinity'::date, timetz '06:00+02', interval '1 day'",
		"'2024-02-29 00:30:00.000001+00:00' '2024-02-29 06:00:00' '0044-03-15 BC' 'infinity' '06:00:00+02' '1 day'")
	d.assertRows(`select array[1, null], '{"n": 1.10}'::jsonb, B'101', 7::oid`, `'{1,NULL}' '{"n": 1.10}' '101' 7`)
	d.assertRows(`select :ds::date + 1, date :ds - 1, 'C:\', ':ds' from t where day = :ds and ds = :ds`, `'2024-03-01' '2024-02-28' 'C:\' ':ds'`)
	d.assertError("select wipe()", "read-only")
	d.assertError("select nextval('s')", "read-only")
	d.assertRowLimit("select generate_series(1, 1000000000000)")
	d.assertServerCancellation("select pg_sleep(600)", func() bool {
		return strings.Contains(server.RunPsql("postgres", "postgres", "select query from pg_stat_activity where state = 'active'"), "pg_sleep")
	})
	d.assertLexerMatchesServer("'%s'", "E'%s'", "$$%s$$", "$a$%s$a$", "E'a'\n'%s'", `1 as "%s"`, "1 /*%s*/", "1 --%s\n")
}

func TestQueryMariaDBServer(t *testing.T) {
	t.Parallel()
	server := testserver.StartMariaDB(t, "--sql-mode=NO_BACKSLASH_ESCAPES")
	server.RunSQL("create database shop")
	d := newTestDatabase(t, server.URL("root", "shop"),
		"create table t (day date, n decimal(30,4), u bigint unsigned, f float, b varbinary(4), s text, at datetime(6), bits bit(3))",
		"insert into t values ('2024-02-29', 12345678901234567890.123, 18446744073709551615, 0.1, x'00ff', '錨', '2024-02-29 06:00:00.000001', 5)",
		"create function wipe() returns int modifies sql data begin delete from t; return 1; end")
	const row = `'2024-02-29' 12345678901234567890.1230 18446744073709551615 0.1 \x00ff '錨' '2024-02-29 06:00:00.000001' \x05`
	d.assertRows("select * from t", row)
	d.assertRows("select * from t where day = :ds", row)
	d.assertRows(`select 'it\'s :ds', null, '', date :ds + interval 1 day, 1--1`, "'it's :ds' null '' '2024-03-01' 2")
	d.assertError("select wipe()", "read only")
	d.assertRowLimit("select * from seq_1_to_1000000000000")
	d.assertServerCancellation("select benchmark(1000000000000, md5('a'))", func() bool { return strings.Contains(server.RunSQL("show processlist"), "benchmark") })
	d.assertLexerMatchesServer("'%s'", `"%s"`, "1 as `a%sb`", "1 /*%s*/", "1 -- %s\n", "1 #%s\n")
}
