package sqlimport_test

import (
	"reflect"
	"slices"
	"testing"

	"riffle/importer/importertest"
	"riffle/importer/sql/lineage"
	"riffle/importer/sql/sqlimport"
	"riffle/model"
)

func finalizeSource(t *testing.T, name string, b *model.Builder) *model.Source {
	t.Helper()
	source, err := model.Finalize(model.SourceInfo{Name: name}, b)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestColumnCatalogResolvesTableNames(t *testing.T) {
	var b model.Builder
	for id, column := range map[model.ID]string{
		"table:snowflake://sea.port.boats": "id", "table:snowflake://north.port.docks": "north", "table:snowflake://south.port.docks": "south",
	} {
		b.AddNode(&model.Node{ID: id, Columns: []model.Column{{Name: column}}})
	}
	b.AddNode(&model.Node{ID: "table:t17", Name: "port.tides", Columns: []model.Column{{Name: "at"}, {Name: "at.zone"}}})
	sources := []*model.Source{finalizeSource(t, "warehouse", &b)}
	for _, c := range []struct {
		platform model.Platform
		name     model.TableName
		expected []string
	}{
		{"snowflake", model.NewQuotedName("SEA", "PORT", "BOATS"), []string{"id"}},
		{"", model.NewUnquotedName("Boats"), []string{"id"}},
		{"postgres", model.NewUnquotedName("boats"), nil},
		{"snowflake", model.NewUnquotedName("port", "docks"), nil},
		{"snowflake", model.NewUnquotedName("south", "port", "docks"), []string{"south"}},
		{"hive", model.NewUnquotedName("tides"), []string{"at"}},
	} {
		if got := sqlimport.NewColumnCatalog(sources, "").LookupColumns(model.Location{Platform: c.platform}, c.name); !slices.Equal(got, c.expected) {
			t.Errorf("%s %v: got %v, expected %v", c.platform, c.name, got, c.expected)
		}
	}
	if got := sqlimport.NewColumnCatalog(sources, "warehouse").LookupColumns(model.Location{}, model.NewUnquotedName("boats")); got != nil {
		t.Errorf("the source that is being replaced returned %v", got)
	}
}

func TestAddScriptKeepsStatementsSeparate(t *testing.T) {
	var b model.Builder
	scope, job := sqlimport.Scope{}, model.Node{ID: "job:load"}
	scope.AddScript(&b, &job, scope.Parse("INSERT INTO T (x) SELECT x FROM a; CREATE TABLE u AS SELECT y FROM b; CALL p()"), sqlimport.NewFixedLocator("here"))
	source := finalizeSource(t, "s", &b)
	importertest.ExpectFacts(t, []*model.Source{source},
		"table:a feeds table:t", "table:b feeds table:u", "job:load feeds table:t", "job:load feeds table:u")
	if len(job.DetailsOrZero().UnresolvedReasons) != 1 || source.SkipCount() != 1 {
		t.Errorf("the call returned %v and %d skips", job.DetailsOrZero().UnresolvedReasons, source.SkipCount())
	}
}

func TestAddSelect(t *testing.T) {
	var b model.Builder
	scope, node := sqlimport.Scope{Dialect: lineage.BigQuery}, model.Node{ID: "dataset:d"}
	scope.AddSelect(&b, &node, scope.Parse("SELECT km AS far FROM p.d.trips_20270101 WHERE paid"), sqlimport.NewFixedLocator("here"))
	source := finalizeSource(t, "s", &b)
	expected := model.Edge{
		From: "table:bigquery://p.d.trips_*", Rel: model.RelFeeds, To: "dataset:d", Op: model.OpRead, HasCompleteColumns: true,
		Columns: []model.ColumnPair{{From: "km", To: "far"}}, IndirectColumns: []model.ColumnPair{{From: "paid"}},
	}
	if got := source.DecodeEdge(1, source.Edges.Row(1)[0]); !reflect.DeepEqual(got, expected) || len(node.Columns) != 1 {
		t.Errorf("got %+v and columns %v", got, node.Columns)
	}
}
