package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"riffle/internal/analysis/diff"
	"riffle/internal/catalog"
	"riffle/internal/report/diffreport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

// formatChanges returns a summary such as "changed a(column x removed!)", with a ! for each broken reader.
func formatChanges(before, after *graphtest.Fixture) string {
	var formatted []string
	for _, group := range diff.CompareCatalogs(before.BuildCatalog().Catalog, after.BuildCatalog().Catalog).GroupChanges() {
		for _, change := range group.Changes {
			deltas := sliceutil.Map(change.Deltas, func(d diff.Delta) string {
				return strings.Join(strings.Fields(d.Subject+" "+d.Name+" "+string(d.Action)), " ") + strings.Repeat("!", len(d.Readers))
			})
			formatted = append(formatted, fmt.Sprintf("%s %s(%s)", change.Action, change.Name, strings.Join(deltas, ", ")))
		}
	}
	return strings.Join(formatted, "; ")
}

func TestBreakingChangeDetection(t *testing.T) {
	newTableA := func(columns ...string) *graphtest.Fixture { return graphtest.New(t).AddTable("a", columns...) }
	newUncompiledTable := func() *graphtest.Fixture {
		return newTableA().AddNode("a", model.Node{Details: &model.Details{UnresolvedReasons: []string{"not compiled"}}})
	}
	addReaderOfX := func(s *graphtest.Fixture) *graphtest.Fixture { return s.AddColumnEdge("a", "b", "x>x") }
	for name, test := range map[string]struct {
		before, after *graphtest.Fixture
		expected      string
	}{
		"a column that is read":      {addReaderOfX(newTableA("x", "y")), addReaderOfX(newTableA("y")), "changed a(column x removed!)"},
		"a column that is not read":  {addReaderOfX(newTableA("x", "y")), addReaderOfX(newTableA("x")), "changed a(column y removed)"},
		"unknown column lineage":     {newTableA("x", "y").AddChain("a > b"), newTableA("x").AddChain("a > b"), "changed a(column y removed!)"},
		"a column that filters":      {newTableA("x", "y").AddColumnEdge("a", "b", "y?"), newTableA("x").AddColumnEdge("a", "b", "y?"), "changed a(column y removed!)"},
		"the reader changed too":     {addReaderOfX(newTableA("x", "y")), newTableA("y").AddColumnEdge("a", "b", "y>x"), "changed a(column x removed); changed b(input a changed)"},
		"a new type":                 {addReaderOfX(newTableA("x int")), addReaderOfX(newTableA("X text")), "changed a(type X changed!)"},
		"a new spelling":             {addReaderOfX(newTableA("x int")), addReaderOfX(newTableA("X INTEGER")), ""},
		"columns unknown":            {addReaderOfX(newTableA("x int")), addReaderOfX(newTableA()), ""},
		"a node still mentioned":     {newTableA().AddChain("a > b"), graphtest.New(t, "a > b"), "removed a(node removed!)"},
		"a node with its edge":       {newTableA().AddTable("b").AddChain("a > b"), graphtest.New(t).AddTable("b"), "removed a(node removed!); changed b(input a removed)"},
		"a node with its reader":     {newTableA().AddChain("a > b"), graphtest.New(t), "removed a(); removed b()"},
		"a reader that has moved":    {newTableA().AddChain("a > b"), graphtest.New(t, "c > b"), "removed a(); changed b(input a removed, input c added); added c()"},
		"a new owner":                {newTableA().AddLink("group:x", model.RelOwns, "a").AddTable("group:x"), newTableA().AddTable("group:x"), "changed a(owns x removed)"},
		"only line ends in its SQL":  {newTableA().SetProp("a", "sql", "select\r\n1 \r\n"), newTableA().SetProp("a", "sql", "select\n1"), ""},
		"code that was not compiled": {newTableA().AddEdge("z", "a", model.Edge{IsUndeclared: true}), newUncompiledTable(), ""},
		"code that is now compiled":  {newUncompiledTable(), newTableA().AddEdge("z", "a", model.Edge{IsUndeclared: true}), ""},
		"volatile facts": {
			newTableA().SetProp("a", "rows", "1").SetUpdated("a", 9).AddUsage("a", 1, "user:ann"),
			newTableA().SetProp("a", "rows", "2").SetUpdated("a", 1).SetFailed("a").AddUsage("a", 5, "user:bo").AddLink("user:bo", model.RelFavorited, "a"), "",
		},
	} {
		if got := formatChanges(test.before, test.after); got != test.expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", name, got, test.expected)
		}
	}
}

func TestReaderWhoseLineageWasRemovedWithItsInput(t *testing.T) {
	before := func() *graphtest.Fixture {
		return graphtest.New(t).AddTable("a", "x", "y").AddTable("b", "x", "y").AddColumnEdge("a", "b", "x>x", "y>y")
	}
	after := func(columns ...string) *graphtest.Fixture {
		return graphtest.New(t).AddTable("a", "y").AddTable("b", columns...)
	}
	afterWithEdge := func(columns ...string) *graphtest.Fixture { return after(columns...).AddColumnEdge("a", "b", "y>y") }
	for name, test := range map[string]struct {
		before, after *graphtest.Fixture
		expected      string
	}{
		"column pair removed":     {before(), afterWithEdge("x", "y"), "changed a(column x removed!); changed b(input a changed)"},
		"edge removed":            {before(), after("x", "y"), "changed a(column x removed!); changed b(input a removed)"},
		"reader column removed":   {before(), afterWithEdge("y"), "changed a(column x removed); changed b(input a changed, column x removed)"},
		"its SQL names it":        {before().SetProp("b", "sql", "select a.X, y"), afterWithEdge().SetProp("b", "sql", "select a.X, y"), "changed a(column x removed!)"},
		"it selects everything":   {before().SetProp("b", "sql", "select *, xx"), afterWithEdge().SetProp("b", "sql", "select *, xx"), "changed a(column x removed)"},
		"its SQL changed":         {before().SetProp("b", "sql", "select x"), afterWithEdge().SetProp("b", "sql", "select 1 x"), "changed a(column x removed); changed b(sql changed)"},
		"it filtered by it":       {graphtest.New(t).AddTable("a", "x", "y").AddTable("b").AddColumnEdge("a", "b", "x?", "y>y"), afterWithEdge(), "changed a(column x removed!); changed b(input a changed)"},
		"a table that was used":   {before(), graphtest.New(t).AddTable("b").AddUsage("a", 1, "user:ann"), "removed a(node removed!); changed b(input a removed)"},
		"a table that is written": {before().AddChain("z > a"), graphtest.New(t, "z > a").AddTable("b"), "removed a(node removed!); changed b(input a removed)"},
	} {
		got := strings.Split(formatChanges(test.before, test.after), "; ")
		slices.SortFunc(got, func(a, b string) int { return strings.Compare(a[len("changed"):], b[len("changed"):]) })
		if got := strings.Join(got, "; "); got != test.expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", name, got, test.expected)
		}
	}
	d := diff.CompareCatalogs(before().AddChain("b > c").BuildCatalog().Catalog, afterWithEdge("x", "y").AddChain("b > c").BuildCatalog().Catalog)
	graphtest.AssertEqual(t, diffreport.DescribeChangeImpact(*d.Modifications[0].Impact), "2 tables")
}

func TestBreakingChangesAreReportedBeyondImpactBudget(t *testing.T) {
	const size = 1000
	buildCycle := func(column string) *catalog.Catalog {
		s := graphtest.New(t)
		for i := range size {
			s.AddTable(fmt.Sprint("t", i), column).AddColumnEdge(fmt.Sprint("t", i), fmt.Sprint("t", (i+1)%size), "x>x")
		}
		return s.BuildCatalog().Catalog
	}
	d := diff.CompareCatalogs(buildCycle("x int"), buildCycle("x text"))
	graphtest.AssertEqual(t, d.BreakingCount, size)
	graphtest.AssertEqual(t, d.Modifications[size-1].Impact, nil)
}

func TestDbtColumnsAreComparedByOrigin(t *testing.T) {
	newProject := func(schema string, selected []string, catalogColumns ...string) *graphtest.Fixture {
		s := graphtest.New(t, schema+".a > "+schema+".b").AddLink(schema+".a", model.RelPartOf, "schema:"+schema)
		s.AddNode(schema+".a", model.Node{Aliases: []string{"model.p.a"}, Columns: graphtest.ParseColumns("y"), Props: model.Props{{Key: "sql", Value: schema}, {Key: "raw_sql", Value: "same"}}})
		s.AddNode(schema+".a", model.Node{Priority: model.PriorityMention, Part: model.PartQuery, Columns: graphtest.ParseColumns(selected...)})
		s.AddNode(schema+".a", model.Node{Priority: model.PriorityDescription, Part: model.PartCatalog, Columns: graphtest.ParseColumns(catalogColumns...)})
		return s.AddNode(schema+".b", model.Node{Aliases: []string{"model.p.b"}}).FinalizeSource(model.SourceInfo{Name: schema, Format: "dbt"})
	}
	bothColumns := []string{"x", "y"}
	graphtest.AssertEqual(t, formatChanges(newProject("prod", bothColumns, "x int", "y int", "z int"), newProject("pr", bothColumns)), "")
	graphtest.AssertEqual(t, formatChanges(newProject("prod", nil, "x int", "y int"), newProject("pr", nil)), "")
	graphtest.AssertEqual(t, formatChanges(newProject("prod", bothColumns), newProject("pr", bothColumns[:1])), "changed pr.a(column y removed!)")
	graphtest.AssertEqual(t, formatChanges(newProject("prod", bothColumns).AddChain("prod.a > chart:c"), newProject("pr", bothColumns).AddChain("prod.a > chart:c")), "changed pr.a(name changed!)")
}

func TestEveryNodeOfLongCycleChanged(t *testing.T) {
	const size = 3000
	buildCycle := func(sql string) *catalog.Catalog {
		s := graphtest.New(t)
		for i := range size {
			s.SetProp(fmt.Sprint("t", i), "sql", sql).AddChain(fmt.Sprintf("t%d > t%d", i, (i+1)%size))
		}
		return s.BuildCatalog().Catalog
	}
	d := diff.CompareCatalogs(buildCycle("select 1"), buildCycle("select 2"))
	graphtest.AssertEqual(t, diffreport.FormatSummaryLine(d), "3,000 changed; none known to be breaking")
	graphtest.AssertEqual(t, d.Modifications[0].Impact.NodeCount, size-1)
	graphtest.AssertEqual(t, strings.Contains(strings.Join(diffreport.ListCaveats(d), ""), "not listed one by one"), d.Modifications[size-1].Impact == nil)
}
