//go:build servers && unix

package writeback_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"

	"riffle/importer/connection"
	"riffle/internal/notes/writeback"
	"riffle/internal/testutil/testserver"
	"riffle/model"
)

var specialTexts = []string{
	`It's "quoted", with ` + "`ticks`", `C:\new\table\`, `\'; DROP TABLE plain; -- $1 ? :x %s $$ /*`, "two\nlines\r\n\tand \\n a tab", "Größe, 日本語",
}

// testDatabase is a server accessed through its own command-line client.
type testDatabase struct {
	t         *testing.T
	url       string
	runScript func(script string) string
}

func (db testDatabase) buildPlan(descriptions ...writeback.Description) (*writeback.Plan, *connection.Address) {
	db.t.Helper()
	address, err := connection.Connection{URL: db.url}.ParseAddress(func(name string) string { return map[string]string{"HOME": os.TempDir()}[name] })
	if err != nil {
		db.t.Fatal(err)
	}
	for i := range descriptions {
		descriptions[i].Node = model.NewID(model.KindTable, descriptions[i].Table)
	}
	plan, err := writeback.NewPlan(db.t.Context(), address, descriptions)
	if err != nil {
		db.t.Fatal(err)
	}
	return plan, address
}

// assertRoundTrip checks that each of specialTexts is stored unchanged, both by Plan.Apply and as a script through the
// server's client. query must return the comment in hexadecimal.
func (db testDatabase) assertRoundTrip(table, column, query string) {
	db.t.Helper()
	for i, text := range append(specialTexts, specialTexts...) {
		d := writeback.Description{Table: table, Column: column, Text: text}
		before := db.runScript(query)
		plan, address := db.buildPlan(d)
		if len(plan.Statements) != 1 || db.runScript(query) != before {
			db.t.Fatalf("%s: planned %+v", d.Label(), plan)
		}
		if i >= len(specialTexts) {
			db.runScript(strings.Join(append(plan.SetupStatements, plan.Statements[0].SQL), ";\n") + ";\n")
		} else if _, err := plan.Apply(db.t.Context(), address); err != nil {
			db.t.Fatal(err)
		}
		if got, _ := hex.DecodeString(strings.TrimSpace(db.runScript(query))); string(got) != text {
			db.t.Errorf("%s has %q, after %s", d.Label(), got, plan.Statements[0].SQL)
		}
		if secondPlan, _ := db.buildPlan(d); secondPlan.UpToDateCount != 1 {
			db.t.Errorf("%s is pushed again: %+v", d.Label(), secondPlan)
		}
	}
}

func (db testDatabase) assertSkipped(table, column, text, reason string) {
	db.t.Helper()
	if plan, _ := db.buildPlan(writeback.Description{Table: table, Column: column, Text: text}); len(plan.SkippedSteps) != 1 || !strings.Contains(plan.SkippedSteps[0].Reason, reason) {
		db.t.Errorf("%s#%s: %+v", table, column, plan)
	}
}

const metastoreSchema = `
CREATE TABLE "DBS" ("DB_ID" bigint, "NAME" varchar(128));
CREATE TABLE "TBLS" ("TBL_ID" bigint, "DB_ID" bigint, "SD_ID" bigint, "TBL_NAME" varchar(256));
CREATE TABLE "SDS" ("SD_ID" bigint, "CD_ID" bigint);
CREATE TABLE "TABLE_PARAMS" ("TBL_ID" bigint, "PARAM_KEY" varchar(256), "PARAM_VALUE" text, PRIMARY KEY ("TBL_ID", "PARAM_KEY"));
CREATE TABLE "COLUMNS_V2" ("CD_ID" bigint, "COMMENT" varchar(256), "COLUMN_NAME" varchar(767));
CREATE TABLE "PARTITION_KEYS" ("TBL_ID" bigint, "PKEY_COMMENT" varchar(4000), "PKEY_NAME" varchar(128));
INSERT INTO "DBS" VALUES (1, 'core');
INSERT INTO "TBLS" VALUES (2, 1, 3, 'orders'), (5, 1, 6, 'other');
INSERT INTO "SDS" VALUES (3, 4), (6, 7);
INSERT INTO "COLUMNS_V2" VALUES (4, NULL, 'id'), (7, 'untouched', 'id');
INSERT INTO "PARTITION_KEYS" VALUES (2, NULL, 'ds');
`

// testMetastore needs a db whose client treats double quotes as identifier quotes. hexFormat is its SQL expression for
// hexadecimal encoding.
func testMetastore(db testDatabase, hexFormat string) {
	db.runScript(metastoreSchema)
	buildQuery := func(column, from string) string { return fmt.Sprintf("SELECT "+hexFormat+" FROM %s;", column, from) }
	db.assertRoundTrip("core.orders", "", buildQuery(`"PARAM_VALUE"`, `"TABLE_PARAMS"`))
	db.assertRoundTrip("Core.Orders", "ID", buildQuery(`"COMMENT"`, `"COLUMNS_V2" WHERE "CD_ID" = 4`))
	db.assertRoundTrip("orders", "ds", buildQuery(`"PKEY_COMMENT"`, `"PARTITION_KEYS"`))
	db.assertSkipped("core.orders", "id", strings.Repeat("x", 257), "limit is 256")
	if got := db.runScript(`SELECT "COMMENT" FROM "COLUMNS_V2" WHERE "CD_ID" = 7;`); got != "untouched\n" {
		db.t.Errorf("another table's column has %q", got)
	}
}

func TestWriteBackToPostgres(t *testing.T) {
	server := testserver.StartPostgres(t, "standard_conforming_strings=off")
	db := testDatabase{t, server.URL("postgres", "postgres"), func(script string) string { return server.RunPsql("postgres", "postgres", script) }}
	db.runScript(`CREATE SCHEMA "O'dd"; CREATE TABLE "O'dd"."a""b" ("c; d" int); CREATE TABLE plain (id int); CREATE TABLE "O'dd".plain (id int);
		CREATE VIEW seen AS SELECT 1 AS id; CREATE MATERIALIZED VIEW kept AS SELECT 1 AS id; CREATE USER guest; CREATE TABLE mine (id int); ALTER TABLE mine OWNER TO guest;`)
	const hexFormat = "encode(convert_to(%s, 'UTF8'), 'hex')"
	buildQuery := func(call string) string { return "SELECT " + fmt.Sprintf(hexFormat, call) }
	db.assertRoundTrip(`postgres."O'dd"."a""b"`, "c; d", buildQuery(`col_description('"O''dd"."a""b"'::regclass, 1)`))
	for _, name := range []string{"public.plain", "seen", "kept"} {
		db.assertRoundTrip(name, "", buildQuery("obj_description('"+name+"'::regclass)"))
	}
	db.assertSkipped("plain", "", "x", "matches 2")
	db.assertSkipped("elsewhere.public.plain", "", "x", "no such table")
	db.assertSkipped("seen", "gone", "x", "no such column")
	db.assertSkipped("seen", "", "\x1b[2J", "control character")

	unprivileged := testDatabase{t, server.URL("guest", "postgres"), db.runScript}
	plan, address := unprivileged.buildPlan(writeback.Description{Table: "mine", Text: "x"}, writeback.Description{Table: "seen", Text: "x"})
	if done, err := plan.Apply(t.Context(), address); done != 0 || err == nil || db.runScript("SELECT obj_description('mine'::regclass)") != "\n" {
		t.Errorf("a push that failed left %d statements: %v", done, err)
	}
	db.url = "hive+" + db.url
	testMetastore(db, hexFormat)
}

func TestWriteBackToMariaDB(t *testing.T) {
	server := testserver.StartMariaDB(t, "--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES")
	server.RunSQL("CREATE DATABASE shop")
	db := testDatabase{t, server.URL("root", "shop"), func(script string) string { return server.RunSQL("USE shop;\n" + script) }}
	db.runScript("CREATE TABLE plain (id int); CREATE TABLE `o'd``d` (id int); CREATE VIEW seen AS SELECT 1 AS id")
	db.assertRoundTrip("shop.\"o'd`d\"", "", "SELECT hex(table_comment) FROM information_schema.tables WHERE table_name = 'o''d`d'")
	db.assertSkipped("plain", "id", "x", "redefining the column")
	db.assertSkipped("seen", "", "x", "view")
	db.assertSkipped("plain", "", "🚢", "emoji")
	db.assertSkipped("plain", "", strings.Repeat("é", 2049), "limit is 2048")
	db.url = "hive+" + db.url
	testMetastore(db, "hex(%s)")
}
