package demo

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"riffle/internal/jobs/lookup"
	"riffle/internal/jobs/query"
	"riffle/internal/report/pagereport"
	"riffle/model"
)

func TestWarehouseMatchesGraph(t *testing.T) {
	directory, today := Directory(t.TempDir()), time.Date(2027, 3, 9, 9, 0, 0, 0, time.UTC)
	address, _ := directory.BuildConnections().Resolve(WarehouseConnection, func(string) string { return "" })
	runQuery := func(queryTime time.Time, sql string) *query.Result {
		t.Helper()
		statement, err := query.Parse(address.Kind, sql)
		if err == nil {
			err = directory.PopulateWarehouse(t.Context(), queryTime)
		}
		if err != nil {
			t.Fatal(err)
		}
		result, err := statement.Run(t.Context(), address, queryTime, 1)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	c, err := Open(today)
	if err != nil {
		t.Fatal(err)
	}
	tables, _ := c.ListTopRanked([]model.Kind{model.KindTable}, 0)
	for _, n := range tables {
		ref, _ := c.Resolve(c.Name(n))
		result := runQuery(today, lookup.BuildStarterQuery(c, ref, address))
		if len(result.Rows) == 0 || !slices.EqualFunc(result.Columns, pagereport.NewPage(c, n).Columns, func(a query.Column, b model.Column) bool { return a.Name == b.Name }) {
			t.Errorf("%s has %v and %d rows", c.Name(n), result.Columns, len(result.Rows))
		}
	}
	if len(tables) < 40 {
		t.Errorf("only %d tables were queried", len(tables))
	}
	const year = "select count(distinct day), max(day) from marts.revenue_daily where day >= date(:ds, '-1 year', '-1 day')"
	const february = "select sum(revenue) from marts.revenue_daily where day like '2027-02%'"
	before := runQuery(today, february).Rows[0][0]
	if got := runQuery(today.AddDate(0, 0, 3), year).Rows[0]; fmt.Sprint(got[0].Text, " ", got[1].Text) != "367 2027-03-12" {
		t.Errorf("three days later, the last year is %v", got)
	} else if after := runQuery(today.AddDate(0, 0, 3), february).Rows[0][0]; after != before {
		t.Errorf("February changed from %v to %v", before, after)
	}
}
