package jobfile

import "testing"

func TestReplaceRunDateSkipsCastsStringsAndComments(t *testing.T) {
	const sql = `select :DS, date :ds, a::ds, :dsx, ':ds', ":ds" -- :ds`
	const expected = `select  NULL ,  NULL , a::ds, :dsx, ':ds', ":ds" -- :ds`
	if got := replaceRunDate(sql, ConnectionInfo{Kind: "postgres"}.Dialect()); got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}
