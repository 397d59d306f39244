//go:build servers && heavy && unix

package transfer

import (
	"testing"

	"riffle/internal/testutil/testserver"
)

func TestTransferFromTrino(t *testing.T) {
	trino, postgres := testserver.StartTrino(t), testserver.StartPostgres(t, "timezone=UTC")
	to := newTestDatabase(t, "postgres", postgres.URL("postgres", "postgres"))
	job := Spec{Job: "j", From: parseAddress(t, "trino://"+trino.Address()+"/tpch/tiny"), To: to.Address, Target: "t", Partition: "day", Date: day1}
	mustRun(t, job.withSQL(`select date :ds as day, decimal '9999999999999999999999999999.9999999999' as d, 'Zoë 🦀' as s, '' as e, cast(null as varchar) as n,
		x'00ff' as b, true as y, real '0.1' as r, 1e10 as f, nan() as nan, timestamp '2024-02-29 10:00:00.123456' as ts, time '10:00:00.000001' as t,
		timestamp '2024-11-03 06:30:00.000001 UTC' at time zone 'America/New_York' as z, array[1, 2] as a, 9223372036854775807 as i, 1 + 1`))
	to.assertRows(t, "select to_json(whole)::text from t whole", `{"day":"2024-02-29","d":9999999999999999999999999999.9999999999,"s":"Zoë 🦀","e":"","n":null,`+
		`"b":"\\x00ff","y":true,"r":0.1,"f":10000000000,"nan":"NaN","ts":"2024-02-29T10:00:00.123456","t":"10:00:00.000001",`+
		`"z":"2024-11-03T06:30:00.000001+00:00","a":"[1,2]","i":9223372036854775807,"_col15":2}`)
	assertRunFails(t, job.withSQL("select date :ds as day, timestamp '2024-02-29 10:00:00.123456789' as ts"), "seconds rounded")

	job.Target, job.Partition = "lineitem", ""
	for _, to := range []testDatabase{to, newSQLiteDatabase(t)} {
		job.To = to.Address
		mustRun(t, job.withSQL("select * from lineitem where shipdate < :ds"))
		to.assertRows(t, "select count(*) from lineitem", "60175")
	}
	job.From, job.To = to.Address, job.From
	assertRunFails(t, job.withSQL("select 1 as n"), "only reads from Trino")
}
