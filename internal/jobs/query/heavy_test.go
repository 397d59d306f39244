//go:build servers && heavy && unix

package query

import (
	"testing"

	"riffle/internal/testutil/testserver"
)

func TestQueryTrinoServer(t *testing.T) {
	server := testserver.StartTrino(t)
	server.RunSQL("CREATE TABLE memory.default.t AS SELECT DATE '2024-02-29' AS day, '2024-02-29' AS ds")
	d := newTestDatabase(t, "trino://"+server.Address()+"/memory/default")
	d.assertRows("select decimal '12345678901234567890.1230', 9007199254740993, null, '', true, x'00ff', timestamp '2024-02-29 06:00:00.123456 +05:30', array[1]",
		`12345678901234567890.1230 9007199254740993 null '' true \x00ff '2024-02-29 06:00:00.123456 +05:30' '[1]'`)
	d.assertRows(`select 'C:\', ':ds', :ds + interval '1' day from t where day = :ds`, `'C:\' ':ds' '2024-03-01'`)
	d.assertRows("select day from t where ds = :ds and day = date :ds", "'2024-02-29'")
	d.assertError("select absent from t where day = :ds", "absent")
	d.assertRowLimit("select * from tpch.sf1000.orders")
	d.assertServerCancellation("select sum(totalprice) as endless from tpch.sf1000.orders", func() bool {
		result, err := d.runQuery(t.Context(), "select 1 from system.runtime.queries where query like 'select sum%' and state = 'RUNNING'", 0)
		return err == nil && len(result.Rows) > 0
	})
}
