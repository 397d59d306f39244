//go:build servers && unix

package transfer

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"riffle/importer/connection"
	"riffle/internal/notes/writeback"
	"riffle/internal/testutil/testserver"
)

// testServers are configured with unusual settings that production servers may have.
type testServers struct{ postgres, otherPostgres, redshift, mariaDB, mariaDBNoInfile, sqlite testDatabase }

func startServers(t *testing.T) (s testServers) {
	postgres := testserver.StartPostgres(t, "timezone=America/New_York", "datestyle=SQL,DMY", "extra_float_digits=0", "bytea_output=escape",
		"default_transaction_isolation=repeatable read")
	postgres.RunPsql("postgres", "postgres", "CREATE DATABASE other; CREATE DATABASE redshift; ALTER DATABASE other SET timezone = 'Asia/Kolkata'")
	s.postgres = newTestDatabase(t, "postgres", postgres.URL("postgres", "postgres"))
	s.otherPostgres = newTestDatabase(t, "other", postgres.URL("postgres", "other"))
	s.redshift = newTestDatabase(t, "redshift", strings.Replace(postgres.URL("postgres", "redshift"), "postgres:", "redshift:", 1)+"&bytea_output=hex&standard_conforming_strings=off")
	s.redshift.execStatements(t, "CREATE DOMAIN varbyte AS bytea", "CREATE FUNCTION from_hex(text) RETURNS bytea RETURN decode($1, 'hex')")
	for e, options := range map[*testDatabase][]string{&s.mariaDB: {"--default-time-zone=+05:45", "--sql-mode="}, &s.mariaDBNoInfile: {"--local-infile=0"}} {
		mariaDB := testserver.StartMariaDB(t, options...)
		mariaDB.RunSQL("CREATE DATABASE shop")
		*e = newTestDatabase(t, "maria", mariaDB.URL("root", "shop"))
	}
	s.mariaDBNoInfile.Name, s.sqlite = "no files", newSQLiteDatabase(t)
	// The tests' own connections use standard output formats.
	for _, e := range s.listDatabases() {
		e.db.SetMaxOpenConns(1)
		if e.Kind == connection.MySQL {
			e.execStatements(t, "SET time_zone = '+00:00'")
		} else if e.Kind != connection.SQLite {
			e.execStatements(t, "SET datestyle = ISO", "SET extra_float_digits = 3")
		}
	}
	return s
}

func (s testServers) listDatabases() []testDatabase {
	return []testDatabase{s.postgres, s.otherPostgres, s.redshift, s.mariaDB, s.mariaDBNoInfile, s.sqlite}
}

func TestTransferBetweenServers(t *testing.T) {
	s := startServers(t)
	for _, from := range s.listDatabases() {
		createSampleTable(t, from)
		for _, to := range s.listDatabases() {
			t.Run("values from "+from.Name+" to "+to.Name, func(t *testing.T) { testValueRoundTrip(t, from, to) })
		}
	}
	for _, pair := range [][2]testDatabase{
		{s.postgres, s.postgres}, {s.postgres, s.otherPostgres}, {s.postgres, s.mariaDB}, {s.mariaDB, s.mariaDB}, {s.sqlite, s.mariaDBNoInfile},
		{s.mariaDB, s.redshift}, {s.redshift, s.redshift}, {s.sqlite, s.postgres}, {s.postgres, s.sqlite},
	} {
		t.Run("runs from "+pair[0].Name+" to "+pair[1].Name, func(t *testing.T) { runConformanceTests(t, pair[0], pair[1]) })
	}
	t.Run("lossy conversions", s.testLossyConversions)
	t.Run("native types", s.testNativeTypes)
	t.Run("zoned partitions", s.testZonedPartitions)
	t.Run("invalid targets", s.testInvalidTargets)
	t.Run("SQLite type inference", s.testTypeInference)
	t.Run("indexes", s.testPartitionIndex)
	t.Run("descriptions", s.testWritebackPreservesOwner)
	t.Run("cancel", s.testCancellation)
	t.Run("secrets", s.testPasswordRedaction)
}

func (s testServers) testLossyConversions(t *testing.T) {
	postgres, otherPostgres, mariaDB, sqlite := s.postgres, s.otherPostgres, s.mariaDB, s.sqlite
	mariaDB.execStatements(t, "SET sql_mode = ''", "CREATE TABLE zero (d date, s timestamp NULL)", "INSERT INTO zero VALUES ('0000-00-00', 0)")
	for _, c := range []struct {
		from        testDatabase
		expression  string
		to          testDatabase
		declaration string
		expected    string
	}{
		{postgres, "1.005", postgres, "numeric(10,2)", `column "v" is numeric(10,2), and "1.005" would be rounded to 2 places`},
		{postgres, "1.005", mariaDB, "decimal(10,2)", "rounded"},
		{postgres, "1.5", otherPostgres, "integer", "rounded"},
		{postgres, "150", otherPostgres, "numeric(5,-2)", "rounded"},
		{postgres, "1.005::float8", mariaDB, "float(7,2)", "rounded"},
		{postgres, "0.123456789012::float8", otherPostgres, "real", "rounded"},
		{postgres, "9007199254740993", otherPostgres, "double precision", "rounded"},
		{postgres, "1.005", otherPostgres, "money", "may be rounded"},
		{postgres, "array[1.005]", otherPostgres, "numeric(5,2)[]", "may be rounded"},
		{postgres, "interval '1.5 s'", otherPostgres, "interval(0)", "may be rounded"},
		{postgres, "'ab   '", postgres, "varchar(3)", "is 5 characters long"},
		{postgres, "'ab '", mariaDB, "char(5)", "spaces"},
		{postgres, "'éé'", s.redshift, "varchar(3)", "is 4 bytes long"},
		{postgres, "'🦀'", mariaDB, "text CHARACTER SET utf8mb3", "`v`"},
		{postgres, "'🦀'", s.mariaDBNoInfile, "text CHARACTER SET latin1", "`v`"},
		{postgres, "repeat('x', 300)", mariaDB, "tinytext", "column 'v'"},
		{postgres, "repeat('x', 300)::bytea", mariaDB, "tinyblob", "column 'v'"},
		{postgres, "'A'", mariaDB, "enum('a','b')", "choices"},
		{postgres, "'x'::bytea", mariaDB, "binary(4)", "padded"},
		{postgres, "'x'::bytea", otherPostgres, "text", "is binary"},
		{postgres, "now()", otherPostgres, "timestamp", "lose its time zone"},
		{postgres, "now()", mariaDB, "datetime(6)", "lose its time zone"},
		{postgres, "localtimestamp", otherPostgres, "timestamptz", "has no time zone"},
		{postgres, "timestamp '2024-01-01 10:00'", postgres, "date", "time of day"},
		{postgres, "timestamp '2024-01-01 10:00:00.5'", mariaDB, "datetime", "seconds rounded"},
		{postgres, "time '10:00:00.5'", otherPostgres, "time(0)", "seconds rounded"},
		{postgres, "timestamptz '1960-01-01'", mariaDB, "", "before 1970"},
		{postgres, "timestamptz '2200-01-01'", mariaDB, "", "column 'v'"},
		{postgres, "date 'infinity'", mariaDB, "", "not a date"},
		{postgres, "date '0044-03-15 BC'", mariaDB, "", "not a date"},
		{postgres, "'NaN'::float8", mariaDB, "", "not a plain number"},
		{postgres, "'NaN'::float8", sqlite, "", "would become NULL"},
		{postgres, "1e-30", mariaDB, "", "rounded to 27 places"},
		{postgres, "0.1234567890123456789", sqlite, "NUMERIC", "rounded"},
		{postgres, "-1", mariaDB, "int unsigned", "out of range"},
		{postgres, "24", mariaDB, "year", "out of range"},
		{postgres, "4", mariaDB, "bit(2)", "column 'v'"},
		{postgres, "null::int", mariaDB, "int auto_increment primary key", "takes no NULL"},
		{postgres, "1 as v union all select 1", mariaDB, "int primary key", "Duplicate"},
		{postgres, "1", mariaDB, "int, w int NOT NULL", "'w'"},
		{postgres, "1", mariaDB, "int CHECK (v > 1)", "CONSTRAINT"},
		{postgres, "'x'", otherPostgres, "uuid", "column v"},
		{mariaDB, "18446744073709551615", postgres, "bigint", "out of range"},
		{mariaDB, "2", postgres, "boolean", "neither true nor false"},
		{mariaDB, "concat('a', char(0 using utf8mb4))", postgres, "", "NUL"},
		{mariaDB, "(select d from zero)", postgres, "", "not a date"},
		{mariaDB, "s as v from zero -- ", postgres, "", "not a date"},
		{mariaDB, "time '-30:00:00'", postgres, "", "not a time of day"},
		{sqlite, "cast(x'ff' as text)", postgres, "", "not UTF-8"},
		{sqlite, "'007'", postgres, "integer", "not a plain number"},
		{sqlite, "0.1 + 0.2", postgres, "numeric(10,2)", "rounded"},
	} {
		c.to.execStatements(t, "DROP TABLE IF EXISTS lossy")
		if c.declaration != "" {
			c.to.execStatements(t, "CREATE TABLE lossy (v "+c.declaration+")")
		}
		query := "select " + c.expression + " as v"
		assertRunFails(t, Spec{Job: "j", From: c.from.Address, To: c.to.Address, Target: "lossy", ShouldTakeOwnership: true, SQL: query}, c.expected)
		if c.declaration != "" {
			c.to.assertRows(t, "select count(*) from lossy", "0")
		}
	}
}

func (s testServers) testNativeTypes(t *testing.T) {
	s.postgres.execStatements(t, "CREATE TYPE mood AS ENUM ('calm')", `CREATE TABLE own AS SELECT 'calm'::mood m, array['a b', NULL, '\'] a, '{"k": "\n"}'::jsonb j,
		interval '-1 day 2.5 s' i, 'NaN'::numeric n, '-infinity'::timestamp t, date '0044-03-15 BC' d, 'a'::char(3) c, 0.1::real r, '10.0.0.0/8'::cidr w,
		'00000000-0000-0000-0000-00000000000a'::uuid u, timetz '10:00+05:30' z, B'101' b`)
	for _, to := range []testDatabase{s.postgres, s.otherPostgres} {
		mustRun(t, Spec{Job: "j", From: s.postgres.Address, To: to.Address, Target: "own2", SQL: "table own"})
		to.assertRows(t, "select o::text from own2 o", s.postgres.queryRows(t, "select o::text from own o"))
	}
	s.mariaDB.execStatements(t, "CREATE TABLE own (u bigint unsigned, b bit(9), y year, f float, e enum('it''s', 'B'), s set('a', 'b'), j json, z int(4) zerofill, t time, n text)",
		`INSERT INTO own VALUES (18446744073709551615, 257, 2024, 16777216, 'it''s', 'a,b', '{"k": 1}', 7, '24:00:00', 'a')`)
	const expected = `18446744073709551615|257|2024|1.6777216e+07|it's|a,b|{"k": 1}|7|24:00:00`
	mustRun(t, Spec{Job: "j", From: s.mariaDB.Address, To: s.otherPostgres.Address, Target: "own3", SQL: "select * from own"})
	s.otherPostgres.assertRows(t, "select u, b, y, f::float8, e, s, j, z, t from own3", expected)
	for _, to := range []testDatabase{s.mariaDB, s.mariaDBNoInfile} {
		to.execStatements(t, strings.Replace(strings.SplitN(s.mariaDB.queryRows(t, "SHOW CREATE TABLE own"), "|", 2)[1], "`own`", "back", 1))
		mustRun(t, Spec{Job: "j", From: s.otherPostgres.Address, To: to.Address, Target: "back", ShouldTakeOwnership: true, SQL: "select * from own3"})
		to.assertRows(t, "select u, b + 0, y, f * 1e0, e, s, j, z + 0, t from back", expected)
	}
}

func (s testServers) testZonedPartitions(t *testing.T) {
	for _, to := range s.listDatabases() {
		job := Spec{Job: "j", From: s.postgres.Address, To: to.Address, Target: "instants", Partition: "at", Date: day1}
		mustRun(t, job.withDate(day2).withSQL("select timestamptz '2024-03-01 00:00Z' as at, 1 as n"))
		for range 2 {
			mustRun(t, job.withSQL("select timestamptz '2024-02-29 00:00Z' as at, 2 as n union all select '2024-02-29 23:59:59.999999Z', 3"))
		}
		assertRunFails(t, job.withSQL("select timestamptz '2024-02-29 22:00-05' as at, 4 as n"), "outside the partition 2024-02-29")
		to.assertRows(t, "select n from instants", "1 2 3")
	}
}

func (s testServers) testInvalidTargets(t *testing.T) {
	s.mariaDB.execStatements(t, "CREATE TABLE fragile (n int) ENGINE = MyISAM")
	job := Spec{Job: "j", From: s.postgres.Address, To: s.mariaDB.Address, Target: "fragile", ShouldTakeOwnership: true, SQL: "select 1 as n"}
	assertRunFails(t, job, "MyISAM has no transactions")
	job.To, job.Target = s.otherPostgres.Address, strings.Repeat("n", 64)
	assertRunFails(t, job, "longer than the 63")
	job.Target = "postgres.public.t"
	assertRunFails(t, job, `the connection is to "other"`)
	s.postgres.execStatements(t, "CREATE SEQUENCE counter")
	job.Target = "other.public.t"
	assertRunFails(t, job.withSQL("select nextval('counter') as n"), "read-only")
	job.Partition, job.Date = "n", day1
	assertRunFails(t, job, "not a date, a timestamp or text")
}

func (s testServers) testTypeInference(t *testing.T) {
	s.sqlite.execStatements(t, "CREATE TABLE loose (i INT, d DATE, bad DATE, m DECIMAL(10,2), long DECIMAL(10,2), z DATETIME)",
		"INSERT INTO loose VALUES (9000000000, '2024-02-29', 'soon', 1.5, 1.005, '2024-02-29T10:00:00+02:00'), (1, NULL, '2024-02-29', 2, 2, NULL)")
	job := Spec{Job: "j", From: s.sqlite.Address, To: s.otherPostgres.Address, Target: "guessed", SQL: "select *, i + 1 as e, m / 2 as f from loose"}
	mustRun(t, job)
	s.otherPostgres.assertRows(t, "select string_agg(format_type(atttypid, atttypmod), ', ' order by attnum) from pg_attribute where attrelid = 'guessed'::regclass and attnum > 0",
		"bigint, date, text, numeric(10,2), numeric, timestamp with time zone, numeric, numeric")
	for _, to := range []testDatabase{s.otherPostgres, s.mariaDB} {
		testInferredTypesAcceptLaterDays(t, s.sqlite, to)
	}
}

func (s testServers) testPartitionIndex(t *testing.T) {
	const indexes = "select count(*), col_description('indexed'::regclass, 1) is null from pg_indexes where tablename = 'indexed'"
	job := Spec{Job: "j", From: s.postgres.Address, To: s.otherPostgres.Address, Target: "indexed", Partition: "day", Date: day1}
	for _, day := range []string{":ds::date", ":ds::text", ":ds::varchar(10)", ":ds::char(10)"} {
		mustRun(t, job.withSQL("select "+day+" as day"))
		s.otherPostgres.assertRows(t, indexes, "1|true")
		s.otherPostgres.execStatements(t, "DROP TABLE indexed")
	}
	job.SQL = fmt.Sprintf("select :ds::date as day from generate_series(0, %d)", maxRowsForEagerIndex)
	for range 2 {
		mustRun(t, job)
		s.otherPostgres.assertRows(t, indexes, "0|false")
	}
	var runs errgroup.Group
	for day := range 4 {
		runs.Go(func() error {
			_, err := Run(t.Context(), job.withSQL("select :ds::date as day").withDate(fmt.Sprint("2024-03-1", day)))
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		t.Error(err)
	}
	s.otherPostgres.assertRows(t, indexes, "1|true")
}

func (s testServers) testCancellation(t *testing.T) {
	const postgresActiveQuery = "select count(*) from pg_stat_activity where state = 'active' and query like '%sleep' || '(600)%' and wait_event = 'PgSleep'"
	for _, c := range []struct {
		from, to                testDatabase
		query, activeCountQuery string
	}{
		{s.postgres, s.postgres, "select 1 as n from pg_sleep(600)", postgresActiveQuery},
		{s.postgres, s.mariaDB, "select 1 as n from pg_sleep(600)", postgresActiveQuery},
		{s.mariaDB, s.otherPostgres, "select sleep(600) as n", "select count(*) from information_schema.processlist where state = 'User sleep'"},
	} {
		waitForActiveCount := func(count string) {
			for start := time.Now(); c.from.queryRows(t, c.activeCountQuery) != count; time.Sleep(10 * time.Millisecond) {
				if time.Since(start) > 4*time.Second && count == "0" || time.Since(start) > time.Minute { // MariaDB detects the disconnect by itself after five seconds
					t.Fatalf("%s never reached %s active queries", c.from.Name, count)
				}
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() {
			_, err := Run(ctx, Spec{Job: "j", From: c.from.Address, To: c.to.Address, Target: "slow", SQL: c.query})
			done <- err
		}()
		waitForActiveCount("1")
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		waitForActiveCount("0")
		if table, err := InspectTable(t.Context(), c.to.Address, "slow"); table.Exists || err != nil {
			t.Errorf("%s was left with %+v, %v", c.to.Name, table, err)
		}
	}
}

func (s testServers) testPasswordRedaction(t *testing.T) {
	for _, e := range []testDatabase{s.postgres, s.mariaDB} {
		badCredentials := parseAddress(t, string(e.Kind)+"://nobody:hunter2@"+e.Server()+"/none")
		for _, job := range []Spec{{From: badCredentials, To: s.sqlite.Address}, {From: s.sqlite.Address, To: badCredentials}} {
			job.Job, job.Target, job.SQL = "j", "t", "select 1 as n"
			if err := runExpectingError(t, job, "nobody"); err != nil && strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%v holds the password", err)
			}
		}
	}
}

func (s testServers) testWritebackPreservesOwner(t *testing.T) {
	for _, e := range []testDatabase{s.postgres, s.mariaDB} {
		job := Spec{Job: "j", From: e.Address, Target: "described", SQL: "select 1 as n"}
		mustRun(t, job)
		for _, expected := range []int{1, 0} {
			plan, err := writeback.NewPlan(t.Context(), e.Address, []writeback.Description{{Table: "described", Text: "Ones."}})
			if err == nil {
				_, err = plan.Apply(t.Context(), e.Address)
			}
			if err != nil || len(plan.Statements) != expected {
				t.Fatalf("%s: got %+v, %v", e.Name, plan, err)
			}
			mustRun(t, job)
		}
	}
}
