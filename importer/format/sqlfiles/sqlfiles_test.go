package sqlfiles_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/importer"
	"riffle/importer/format/sqlfiles"
	"riffle/importer/importertest"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

const exampleDirectory = "../../../docs/examples/data-products"

var sqlFormat = sqlfiles.Format(sqlfiles.Conventions{})

func writeDirectory(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return root
}

func importDirectory(t *testing.T, root string) *model.Source {
	t.Helper()
	env := new(importer.Env)
	if err := importertest.ReadFiles(t, sqlFormat, env, root); err != nil {
		t.Fatal(err)
	}
	return env.Sources[0]
}

func mustFindNode(t *testing.T, s *model.Source, id model.ID) model.Node {
	t.Helper()
	local, found := s.IDs.Search(string(id))
	if !found {
		t.Fatalf("no %s", id)
	}
	return model.MergeStatements(s.DecodeStatements(local))
}

// listEdges lists a source's lineage as "from op to [via]".
func listEdges(s *model.Source) (all []string) {
	for from := range uint32(s.IDs.Len()) {
		for _, row := range s.Edges.Row(from) {
			if e := s.DecodeEdge(from, row); e.Rel == model.RelFeeds {
				all = append(all, strings.TrimSpace(fmt.Sprint(e.From.Key(), " ", e.Op, " ", e.To.Key(), " ", e.Via.Key())))
			}
		}
	}
	return all
}

func TestFormatConformance(t *testing.T) {
	importertest.RunSuite(t, sqlFormat, exampleDirectory, importertest.WriteFile(t, "load.sql", "INSERT INTO t (a) SELECT a FROM s;\nCOPY t FROM 's3://quay/in';"))
}

func TestScriptsAreJobs(t *testing.T) {
	load := "CREATE TEMP TABLE w AS SELECT x FROM a;\nINSERT INTO t SELECT * FROM w;\nDELETE FROM u WHERE id IN (SELECT id FROM b);\nnonsense here"
	s := importDirectory(t, writeDirectory(t, map[string]string{"etl/load.sql": load, "t.sql": "CREATE TABLE t (y int)", "look.sql": "SELECT * FROM t", "notes.txt": "select one from these"}))
	expected := []string{"etl/load.sql@t insert t", "etl/load.sql@t delete u", "a read t etl/load.sql@t", "b read u etl/load.sql@t"}
	if got := listEdges(s); !slices.Equal(got, expected) {
		t.Errorf("got %q", got)
	}
	if job := mustFindNode(t, s, "job:etl/load.sql@t"); job.Props.Text(model.PropSQL) != load || len(job.DetailsOrZero().UnresolvedReasons) != 1 || s.SkipCount() != 2 {
		t.Errorf("the job is %+v, %+v, with %d skips", job, job.DetailsOrZero(), s.SkipCount())
	}
}

func TestColumnsResolveInAnyOrder(t *testing.T) {
	const depth = 40
	names := rand.New(rand.NewPCG(1, 2)).Perm(depth)
	files := map[string]string{"y.sql": "CREATE TABLE v0 (a int, b int)", "z.sql": "ALTER TABLE v0 ADD COLUMN c int"}
	for i, name := range names {
		files[fmt.Sprint(name/2, ".sql")] += fmt.Sprintf("CREATE VIEW v%d AS SELECT * FROM v%d;\n", i+1, i)
	}
	files["loop.sql"] = "CREATE VIEW p AS SELECT *, 1 AS n FROM q; CREATE VIEW q AS SELECT * FROM p"
	s := importDirectory(t, writeDirectory(t, files))
	if last := mustFindNode(t, s, "table:v40"); !slices.Equal(sqlimport.ExtractColumnNames(last.Columns), []string{"a", "b", "c"}) || last.Details != nil {
		t.Errorf("got %+v, %+v", last.Columns, last.Details)
	}
	if cyclicView := mustFindNode(t, s, "table:p"); cyclicView.Details == nil {
		t.Error("a view in a cycle is not marked as unresolved")
	}
}

func TestExampleProductsAreDetected(t *testing.T) {
	s := importDirectory(t, exampleDirectory)
	all := listEdges(s)
	for _, expected := range []string{
		"orders.placed_insert insert orders.placed", "orders.placed_delete delete orders.placed", "orders.checkouts read orders.placed_insert",
		"orders.placed read_delta orders.placed_insert", "orders.placed read_delta orders.placed_delete", "orders.all_orders read billing.orders",
	} {
		if !slices.Contains(all, expected) {
			t.Errorf("no %q in %q", expected, all)
		}
	}
	view := mustFindNode(t, s, "table:billing.balances_insert")
	if view.Props.Text(model.PropLayer) != "domain" || view.Props.Text(model.PropView) != "insert" ||
		!slices.Contains(importertest.ListFacts(s), "table:billing.balances_insert part_of product:billing") {
		t.Errorf("got %+v", view.Props)
	}
}

func TestConventionsDetermineProducts(t *testing.T) {
	view := func(name string) string { return "CREATE VIEW " + name + " AS SELECT a FROM raw;" }
	for name, c := range map[string]struct {
		files    map[string]string
		expected []string
	}{
		"a plain folder": {map[string]string{"etl/input/a.sql": view("a"), "etl/output/b.sql": view("b"), "c.sql": view("t_insert")}, nil},
		"by name": {
			map[string]string{"all.sql": view("sea_port_input.a") + view("sea_port_domain.b") + view("stray")},
			[]string{"table:sea_port_domain.b part_of product:sea_port", "table:sea_port_input.a part_of product:sea_port"},
		},
		"its own": {
			map[string]string{"conventions.toml": "[products]\npaths = ['{layer}/dp_{product}/*.sql']\nlayers.output = ['gold']", "gold/dp_sea/a.sql": view("a")},
			[]string{"table:a part_of product:sea"},
		},
	} {
		s := importDirectory(t, writeDirectory(t, c.files))
		got := slices.DeleteFunc(importertest.ListFacts(s), func(fact string) bool { return !strings.Contains(fact, "product:") })
		if !slices.Equal(got, c.expected) {
			t.Errorf("%s: got %q", name, got)
		}
		if name == "by name" && mustFindNode(t, s, "table:stray").Props.Text(model.PropUnconventional) == "" {
			t.Error("the view that follows no convention is not flagged")
		}
	}
	root := writeDirectory(t, map[string]string{"conventions.toml": "[products]\ninsert = ['{name}_in']", "a.sql": view("a")})
	if err := importertest.ReadFiles(t, sqlFormat, new(importer.Env), root); err == nil || !strings.Contains(err.Error(), "must contain {table}") {
		t.Errorf("got %v", err)
	}
}

func TestColumnsHaveTheirDeclaredTypes(t *testing.T) {
	for _, c := range []struct{ create, alter, expected string }{
		{"CREATE TABLE t (a int NOT NULL, b numeric(10,\n 2) DEFAULT 0, c timestamp with time zone, d, e text[], PRIMARY KEY (a))", "",
			"a int|b numeric(10, 2)|c timestamp with time zone|d|e text[]"},
		{"CREATE TABLE t (a STRUCT<x:INT,y:ARRAY<STRING>> COMMENT 'c') PARTITIONED BY (day STRING)", "", "a STRUCT<x:INT,y:ARRAY<STRING>>|day STRING"},
		{"CREATE VIEW t (a COMMENT 'c', b) AS SELECT x, y FROM s", "", "a|b"},
		{"CREATE TABLE w (a int); ALTER TABLE w RENAME TO t", "", "a int"},
		{"CREATE TABLE t (a int, b int)", "ALTER TABLE t ALTER COLUMN a TYPE bigint USING a + 1, ALTER b SET NOT NULL", "a bigint|b int"},
		{"CREATE TABLE t (a int, b int)", "ALTER TABLE t ALTER COLUMN A SET DATA TYPE text; ALTER TABLE t ALTER COLUMN b DROP DEFAULT", "a text|b int"},
		{"CREATE TABLE t (a int, b int)", "ALTER TABLE t ALTER COLUMN a varchar(9) NOT NULL; ALTER TABLE t MODIFY b date", "a varchar(9)|b date"},
		{"CREATE TABLE t (a int, b int)", "ALTER TABLE t RENAME COLUMN a TO x; ALTER TABLE t CHANGE b y date; ALTER TABLE t ADD z real", "x int|y date|z real"},
	} {
		s := importDirectory(t, writeDirectory(t, map[string]string{"alter.sql": c.alter, "create.sql": c.create}))
		var columns []string
		for _, column := range mustFindNode(t, s, "table:t").Columns {
			columns = append(columns, strings.TrimSpace(column.Name+" "+column.Type))
		}
		if got := strings.Join(columns, "|"); got != c.expected {
			t.Errorf("%s; %s\n     got %s\nexpected %s", c.create, c.alter, got, c.expected)
		}
	}
}

func TestOnlyNonMaterializedViewsAreMarkedAsViews(t *testing.T) {
	s := importDirectory(t, writeDirectory(t, map[string]string{"all.sql": `
		CREATE OR REPLACE VIEW plain AS SELECT x FROM a;
		CREATE MATERIALIZED VIEW stored AS SELECT x FROM a;
		CREATE STREAM changes ON TABLE a;
		CREATE TABLE copied AS SELECT x FROM a;`}))
	for name, expected := range map[string]bool{"plain": true, "stored": false, "changes": false, "copied": false} {
		if n := mustFindNode(t, s, model.NewID(model.KindTable, name)); n.IsView() != expected {
			t.Errorf("%s: view is %v", name, !expected)
		}
	}
}
