package writeback_test

import (
	"path/filepath"
	"strings"
	"testing"

	"riffle/importer/connection"
	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/notes/writeback"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestPlanPushSelectsCurrentEditsAtLocation(t *testing.T) {
	address, err := connection.Connection{URL: "hive+sqlite://" + filepath.ToSlash(filepath.Join(t.TempDir(), "metastore.db"))}.ParseAddress(func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	db, err := address.OpenWriter(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `CREATE TABLE DBS AS SELECT 1 DB_ID, 'core' NAME;
		CREATE TABLE TBLS AS SELECT 2 TBL_ID, 1 DB_ID, 3 SD_ID, 'orders' TBL_NAME; CREATE TABLE SDS AS SELECT 3 SD_ID, 4 CD_ID;
		CREATE TABLE COLUMNS_V2 AS SELECT 4 CD_ID, NULL COMMENT, 'id' COLUMN_NAME;
		CREATE TABLE TABLE_PARAMS (TBL_ID, PARAM_KEY, PARAM_VALUE); CREATE TABLE PARTITION_KEYS (TBL_ID, PKEY_COMMENT, PKEY_NAME)`); err != nil {
		t.Fatal(err)
	}
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", `{"type":"node","id":"table:hive://core.orders","description":"Stated.","columns":[{"name":"id"}]}`,
		`{"type":"node","id":"table:mysql://core.orders"}`)
	orders := fixture.ResolveRef("table:hive://core.orders")
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionDescribe, Ref: orders, Text: "Taken back."}, notes.Edit{Action: model.ActionDescribe, Ref: orders, IsRemoval: true},
		notes.Edit{Action: model.ActionDescribe, Ref: catalog.Ref{Node: orders.Node, Column: "id"}, Text: "Old."}, notes.Edit{Action: model.ActionDescribe, Ref: catalog.Ref{Node: orders.Node, Column: "id"}, Text: "It's\nnew."},
		notes.Edit{Action: model.ActionDescribe, Ref: fixture.ResolveRef("table:mysql://core.orders"), Text: "Another table."})
	plan, err := writeback.PlanPush(t.Context(), fixture.Catalog, address, nil)
	if err != nil || len(plan.Statements) != 1 || len(plan.SkippedSteps) != 0 || plan.OtherLocationCount != 1 || strings.Contains(plan.Statements[0].SQL, "\n") {
		t.Fatalf("%+v, %v", plan, err)
	}
	var comment string
	_, err = plan.Apply(t.Context(), address)
	if err == nil {
		err = db.QueryRowContext(t.Context(), "SELECT COMMENT FROM COLUMNS_V2").Scan(&comment)
	}
	graphtest.AssertEqual(t, err, nil)
	graphtest.AssertEqual(t, comment, "It's\nnew.")
}
