package query

import (
	"errors"
	"strings"
	"testing"
	"time"

	"riffle/importer/connection"
)

var testDay = time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)

const (
	postgres, mysql, sqlite, trino, redshift = connection.Postgres, connection.MySQL, connection.SQLite, connection.Trino, connection.Redshift
)

func TestParseRejectsInvalidQueries(t *testing.T) {
	for _, c := range []struct {
		kind          connection.Kind
		sql, expected string
	}{
		{sqlite, " -- nothing\n;", "empty"},
		{sqlite, "select 1; select 2", "line 1, column 9: a second statement"},
		{sqlite, "VACUUM INTO 'copy.db'", "VACUUM is not a query"},
		{sqlite, "attach 'x.db' as x", "ATTACH is not a query"},
		{sqlite, "pragma query_only = 0", "PRAGMA is not a query"},
		{sqlite, "with a as (select 1) insert or replace into t select * from a", "writes"},
		{sqlite, "with a as (select 1) update or ignore t set x = 1", "writes"},
		{sqlite, `select '\'; delete from t --'`, "second statement"},
		{sqlite, "select [a'] ; delete from t --']", "second statement"},
		{sqlite, "select 1 /* /* */ ; delete from t -- */", "second statement"},
		{sqlite, "select $a(') ; delete from t --')", "only parameter"},
		{sqlite, "select '{{ f(' ; delete from t; --) }}'", "second statement"},
		{sqlite, "select :day", "no parameter :day"},
		{sqlite, "select ?", "only parameter"},
		{sqlite, "select * from t where d = {{ ds }}", "write :ds"},
		{sqlite, "select 'a", "never closed"},
		{sqlite, "select 1\x00; delete from t", "NUL"},
		{sqlite, "select a\nfrom where", "line 2: this does not parse"},
		{postgres, "copy t to '/tmp/t'", "COPY is not a query"},
		{postgres, "explain analyze delete from t", "EXPLAIN is not a query"},
		{postgres, "with d as (delete from t returning *) select * from d", "DELETE writes"},
		{postgres, "with d as materialized (update only s.t as x set a = 1 returning *) select 1", "UPDATE writes"},
		{postgres, "with d as (insert into t values (1)) select 1", "INSERT writes"},
		{postgres, "with s as (select 1) merge into t using s on true when matched then delete", "MERGE writes"},
		{postgres, "select * into copy from t", "INTO writes"},
		{postgres, "select * from (select * from t for no key update) x", "lock rows"},
		{postgres, "select 1 --\r; delete from t", "second statement"},
		{postgres, "select a$$ ; delete from t; --$$", "second statement"},
		{postgres, `select E'\'' ; delete from t --'`, "second statement"},
		{postgres, "select E'a'\n'\\'' ; delete from t --'", "second statement"},
		{postgres, "select 1\n\\g ; delete from t", "unexpected \\"},
		{postgres, "select $1", "only parameter"},
		{postgres, `select pg_catalog."pg_terminate_backend" (1)`, "changes the server's state"},
		{redshift, `select 'it\'s'`, "write the quote twice"},
		{mysql, "select 1 into outfile '/tmp/x'", "INTO writes"},
		{mysql, "select 1e0into dumpfile '/tmp/x'", "INTO writes"},
		{mysql, "select 1 /*!50000 into outfile '/tmp/x' */", "would run this comment"},
		{mysql, "select 1 /*M! into outfile '/tmp/x' */", "would run this comment"},
		{mysql, "select 1 --1 into outfile '/tmp/x'", "INTO writes"},
		{mysql, "select 1 # \r'\n into outfile '/tmp/x' -- '", "INTO writes"},
		{mysql, "select * from t lock in share mode", "lock rows"},
		{mysql, "select * from t for update", "lock rows"},
		{mysql, "with a as (select 1) delete t from t join a", "writes"},
		{trino, "call system.sync()", "CALL is not a query"},
	} {
		_, err := Parse(c.kind, c.sql)
		if _, isRejected := errors.AsType[*ValidationError](err); !isRejected || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: %q: got %v, expected %q", c.kind, c.sql, err, c.expected)
		}
	}
}

func TestBindReplacesDateParameters(t *testing.T) {
	for _, c := range []struct {
		kind           connection.Kind
		sql, expected  string // expected is empty if sql is unchanged
		parameterCount int
	}{
		{sqlite, "\ufeffselect :ds, ':ds', \":ds\", [:ds] /* :ds */, :DS; -- :ds", `select ?, ':ds', ":ds", [:ds] /* :ds */, ?`, 2},
		{sqlite, "select replace(a, ';', 'into'), date :ds from t", "select replace(a, ';', 'into'), date(?) from t", 1},
		{postgres, "select :ds::date, a::ds, b[1:ds], array[:ds] from t where d between:ds and date :ds",
			"select $1::date, a::ds, b[1:ds], array[$2] from t where d between $3 and CAST($4 AS DATE)", 4},
		{postgres, `select $x$ :ds ; $$ $x$, E'\' :ds', 'C:\', doc ? 'a' /* /* ; */ :ds */ from t`, "", 0},
		{postgres, "select count(update), substring(a from 1 for 2), 1 as into from t", "", 0},
		{postgres, "(select 1) union all (values (2))", "", 0},
		{postgres, "table t", "", 0},
		{mysql, "select 'it\\'s :ds', \":ds\", `:ds`, insert('a', 1, 1, 'b') # :ds\n from t", "", 0},
		{mysql, "select 1--:ds", "select 1--?", 1},
		{trino, "select json_object('a':ds) from t where d = :ds", "select json_object('a':ds) from t where d = ?", 1},
	} {
		s, err := Parse(c.kind, c.sql)
		if err != nil {
			t.Errorf("%s: %q: %v", c.kind, c.sql, err)
			continue
		}
		if c.expected == "" {
			c.expected = c.sql
		}
		if got, args := s.BindDate(testDay); got != c.expected || len(args) != c.parameterCount || c.parameterCount > 0 && args[0] != "2024-02-29" {
			t.Errorf("%s: %q:\ngot  %q %v\nexpected %q", c.kind, c.sql, got, args, c.expected)
		}
	}
}
