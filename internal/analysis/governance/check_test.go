package governance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"riffle/internal/analysis/governance"
	"riffle/internal/analysis/governance/rules"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/internal/report/governancereport"
	"riffle/internal/report/pagereport"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func runCheck(s *graphtest.Fixture, request rules.Request) *rules.Report {
	s.T.Helper()
	report, err := governance.CheckRules(s.Catalog, request)
	if err != nil {
		s.T.Fatal(err)
	}
	return report
}

// formatFindings returns the labels of the nodes that rule flags, or its status if it flags none.
func formatFindings(s *graphtest.Fixture, rule string) string {
	report := runCheck(s, rules.Request{SelectedRules: []string{rule}})
	if len(report.Findings) == 0 {
		return string(report.Outcomes[0].Status)
	}
	labels := sliceutil.Map(report.Findings, func(f rules.Finding) string { return s.FormatRef(catalog.Ref(f.ColumnRef)) })
	return strings.Join(slices.Sorted(slices.Values(labels)), " ")
}

// newTwoProductFixture returns two data products that violate no rule.
func newTwoProductFixture(t *testing.T) *graphtest.Fixture {
	return graphtest.New(t, "outside.x > p.in > p.fill", "p.t > p.out > q.in > q.out").
		SetLayer("p.in", "input", "read").SetLayer("p.fill", "domain", "insert").SetLayer("p.t", "domain", "").SetLayer("p.out", "output", "read").
		SetLayer("q.in", "input", "read").SetLayer("q.out", "output", "read").
		AddEdge("p.fill", "p.t", model.Edge{Op: model.OpInsert}).AddEdge("p.t", "p.fill", model.Edge{Op: model.OpReadDelta})
}

func TestRulesReportExpectedFindings(t *testing.T) {
	insert, remove := model.Edge{Op: model.OpInsert}, model.Edge{Op: model.OpDelete}
	newHeavilyUsedTable := func() *graphtest.Fixture {
		return graphtest.New(t).AddUsage("a", 500, "user:u").AddUsage("light", 499, "user:u")
	}
	newOwnedTable := func(owner string) *graphtest.Fixture {
		return newHeavilyUsedTable().AddLink(owner, model.RelOwns, "a").SetProp("user:left", model.PropActive, "false")
	}
	newTableWithProps := func(pairs ...string) *graphtest.Fixture { return graphtest.New(t).SetProps("a", pairs...) }
	newTaggedEmail := func() *graphtest.Fixture { return graphtest.New(t).AddTags("a#email", "PII") }
	for i, test := range []struct {
		rule string
		*graphtest.Fixture
		expected string
	}{
		{"product-layers", newTwoProductFixture(t).SetLayer("p.kept", "output", "").SetLayer("p.w", "input", "delete"), "p.kept p.w"},
		{"product-boundary", newTwoProductFixture(t).AddChain("p.t > q.in", "p.t > chart:c"), "q.in"},
		{"product-writes", newTwoProductFixture(t).SetLayer("q.w", "domain", "insert").AddEdge("q.w", "p.t", insert), "q.w"},
		{"product-writer", newTwoProductFixture(t).SetLayer("p.u", "domain", "").SetLayer("p.d", "domain", "delete").AddEdge("p.d", "p.u", remove), "p.u"},
		{"product-dangling", newTwoProductFixture(t).AddChain("p.gone > q.in", "outside.y > q.out").AddEdge("p.fill", "p.lost", insert), "p.fill q.in q.out"},
		{"product-conventions", newTwoProductFixture(t).SetProps("odd", model.PropView, "read", model.PropUnconventional, "it has no layer"), "odd"},
		{"product-cycle", newTwoProductFixture(t).SetLayer("p.back", "input", "read").AddChain("q.out > p.back"), "p q"},
		{"cycle", graphtest.New(t, "a > b > c > b", "c > d > e > f > e", "g > g", "h > job:j > h"), "b c e f"},
		{"undocumented", newHeavilyUsedTable(), "a"},
		{"undocumented", newHeavilyUsedTable().AddNode("a", model.Node{Description: "Trips."}), "passed"},
		{"undocumented", graphtest.New(t).AddUsage("a", 1, "user:u"), "no data"},
		{"unowned", newHeavilyUsedTable().AddLink("user:u", model.RelCreated, "a"), "a"},
		{"unowned", newOwnedTable("user:left"), "a"},
		{"unowned", newOwnedTable("group:g").AddLink("user:left", model.RelMemberOf, "group:g"), "a"},
		{"unowned", newOwnedTable("group:g"), "passed"},
		{"uncertified", newHeavilyUsedTable(), "a"},
		{"uncertified", newHeavilyUsedTable().AddTags("a", "certified"), "passed"},
		{"file-size", newTableWithProps("bytes", "99e6", "files", "2"), "a"},
		{"file-size", newTableWithProps("bytes", "100e6", "files", "2").SetProps("b", "bytes", "5", "files", "1"), "passed"},
		{"file-size", newTableWithProps("bytes", "501e6", "files", "1"), "a"},
		{"file-size", newTableWithProps("bytes", "5"), "no data"},
		{"partition-balance", newTableWithProps("partitions", "[1, 1, 11]"), "a"},
		{"partition-balance", newTableWithProps("partitions", "3", "bytes", "12", model.PropLargestPartition, "10"), "passed"},
		{"partition-balance", newTableWithProps("partitions", "3", "bytes", "12"), "no data"},
		{"not-columnar", newTableWithProps("bytes", "1e9", "format", "TextInputFormat").SetProps("b", "bytes", "9e8", "format", "csv"), "a"},
		{"not-columnar", newTableWithProps("bytes", "1e9", "format", "ORC"), "passed"},
		{"column-names", graphtest.New(t).AddTags("a#_c0").AddTags("a#id").AddTags("a#cstmr_nm"), "a#_c0 a#cstmr_nm"},
		{"recomputed-view", newTableWithProps("materialized", "view").AddChain("a > b", "a > c", "a > d", "a > e", "a > f"), "a"},
		{"recomputed-view", newTableWithProps("table_type", "SECURE VIEW"), "passed"},
		{"recomputed-view", newTableWithProps("materialized", "materialized_view").SetProp("chart:c", "type", "overview"), "no data"},
		{"recomputed-view", newTableWithProps("type", "view").AddChain("a > b"), "passed"},
		{"personal-data-untagged", newTaggedEmail().AddColumnEdge("a", "b", "email>to", "id>id").AddColumnEdge("b", "chart:c", "TO>to").AddChain("chart:c > dashboard:d"), "b#to c#to d"},
		{"personal-data-untagged", newTaggedEmail().AddColumnEdge("a", "b", "email>to").AddTags("b#to", "pii:email").AddColumnEdge("b", "c", "to>to"), "c#to"},
		{"personal-data-untagged", newTaggedEmail().AddColumnEdge("a", "b", "email>n").AddTags("b#n", "anonymised").AddColumnEdge("b", "c", "n>n"), "passed"},
		{"personal-data-untagged", newTaggedEmail().AddColumnEdge("a", "b", "email?", "id>id").AddColumnEdge("a", "c", "email>to").AddTags("c", "pii"), "passed"},
		{"personal-data-untagged", newTaggedEmail().AddColumnEdge("a", "b", "*>*").AddColumnEdge("b", "a", "email>email"), "b#email"},
		{"personal-data-untagged", graphtest.New(t).AddTags("a", "pii").AddColumnEdge("a", "b", "x>y").AddColumnEdge("a", "c", "*>*"), "b#y c"},
		{"personal-data-untagged", graphtest.New(t).AddTags("a", "pii:false").AddColumnEdge("a", "b", "x>y"), "no data"},
		{"personal-data-untagged", newTaggedEmail().AddChain("a > b"), "no data"},
		{"personal-data-untagged", newTaggedEmail().AddChain("a > b").AddColumnEdge("a", "c", "email>to"), "c#to"},
		{"personal-data-unknown", newTaggedEmail().AddChain("a > b > c", "a > job:j > d"), "b d"},
		{"personal-data-unknown", newTaggedEmail().AddColumnEdge("a", "b", "id>id").AddChain("a > job:j > b", "a > c").AddTags("c", "pii"), "passed"},
		{"personal-data-unknown", newTaggedEmail().AddEdge("a", "b", model.Edge{Columns: []model.ColumnPair{{From: "email", To: "to"}}}), "passed"},
		{"personal-data-unknown", newTaggedEmail().AddTags("a#phone", "pii").AddEdge("a", "b", model.Edge{Columns: []model.ColumnPair{{From: "email", To: "to"}}}), "b"},
		{"unspellable-name", graphtest.New(t).AddTags("my table").AddTags(`"quoted table"`), "my table"},
		{"deprecated-read", graphtest.New(t, "a > b", "a > c", "a > job:j > a").AddTags("a", "deprecated").AddTags("c", "deprecated"), "b"},
		{"deprecated-used", newHeavilyUsedTable().AddTags("a", "deprecated"), "a"},
		{"deprecated-used", graphtest.New(t).AddTags("a", "deprecated"), "no data"},
	} {
		if got := formatFindings(test.BuildCatalog(), test.rule); got != test.expected {
			t.Errorf("%d, %s: got %q, expected %q", i, test.rule, got, test.expected)
		}
	}
}

func TestValidProductsPassAndHaveAPage(t *testing.T) {
	s := newTwoProductFixture(t).BuildCatalog()
	graphtest.AssertEqual(t, governancereport.FormatCheckSummaryLine(runCheck(s, rules.Request{SelectedRules: []string{"products"}})), "no findings; 0 rules failed, 8 passed, 0 had no data")
	product, formatModule := pagereport.NewPage(s.Catalog, s.ResolveRef("product:p").Node).Product, func(m pagereport.Module) string { return m.Name + " " + m.Role }
	modules := slices.Sorted(slices.Values(sliceutil.Map(product.Modules, formatModule)))
	graphtest.AssertEqual(t, fmt.Sprint(sliceutil.Map(product.Inputs, formatModule), modules, sliceutil.Map(product.Outputs, formatModule)), "[p.in read view] [p.fill insert view p.t table] [p.out read view]")
	graphtest.AssertEqual(t, product.Upstream[0].Name+" "+product.Downstream[0].Name, "outside.x q")
}

func TestNoRulePassesWithoutData(t *testing.T) {
	report := runCheck(graphtest.New(t).BuildCatalog(), rules.Request{})
	graphtest.AssertEqual(t, len(report.ListRulesWithStatus(rules.StatusNoData)), len(rules.ListRules()))
}

func TestSuggestedConfigMergesAmbiguousMatch(t *testing.T) {
	s := graphtest.New(t).AddTags(`"po\rt".boats`).AddTags(`north."po\rt".boats`).AddTags(`south."po\rt".boats`).BuildCatalog()
	findings := runCheck(s, rules.Request{SelectedRules: []string{"maybe-same"}}).Findings
	graphtest.AssertEqual(t, len(findings), 2)
	var settings ingest.Settings
	if _, err := toml.Decode(findings[0].SuggestedConfig, &settings); err != nil {
		t.Fatal(err)
	}
	merged, err := ingest.BuildCatalog(s.FinalizedSources, settings, graphtest.Now)
	if err != nil {
		t.Fatal(err)
	}
	s.Catalog = merged
	graphtest.AssertEqual(t, merged.Len(), 2)
	graphtest.AssertEqual(t, formatFindings(s, "maybe-same"), "passed")
}

func TestCycleRuleMatchesReferenceTraversal(t *testing.T) {
	graphtest.ForEachRandomGraph(t, func(g *graphtest.RandomGraph) {
		followsEdge := func(from, to int, op model.Op) bool { return from != to && op != model.OpReadDelta }
		var expected, got []int
		for n := range g.NodeCount {
			distances := g.ComputeDistances([]int{n}, followsEdge)
			for edge, op := range g.Ops {
				if edge[1] == n && followsEdge(edge[0], n, op) && distances[edge[0]] < graphtest.UnreachableDistance && !slices.Contains(expected, n) {
					expected = append(expected, n)
				}
			}
		}
		for _, f := range runCheck(g.Fixture, rules.Request{SelectedRules: []string{"cycle"}}).Findings {
			path := governance.ListFindingSteps(f)
			got = append(got, g.NodeNumber(f.Node))
			graphtest.AssertEqual(t, [2]model.NodeIndex{path[0].Node, path[len(path)-1].Node}, [2]model.NodeIndex{f.Node, f.Node})
			for i, step := range path[1:] {
				graphtest.AssertEqual(t, g.Graph.ListOpsBetween(path[i].Node, step.Node)&model.OpRead, model.OpRead)
			}
		}
		slices.Sort(got)
		graphtest.AssertEqual(t, fmt.Sprint(got), fmt.Sprint(expected))
	})
}

func TestLargeReportIsCompleteAndAcceptedByBaseline(t *testing.T) {
	const tableCount, columnCount = 10_000, 10
	s := graphtest.New(t)
	var generatedColumns []model.Column
	for i := range columnCount {
		generatedColumns = append(generatedColumns, model.Column{Name: fmt.Sprint("_c", i)})
	}
	for i := range tableCount {
		s.AddNode(fmt.Sprint("t", i), model.Node{Columns: generatedColumns})
	}
	report := runCheck(s.BuildCatalog(), rules.Request{})
	graphtest.AssertEqual(t, len(report.Findings), tableCount*columnCount)
	withBaseline := rules.Check(s.Graph, nil, rules.Request{}, governance.NewBaseline(s.Catalog, report))
	graphtest.AssertEqual(t, fmt.Sprint(withBaseline.IsFailure(), governancereport.ListCheckCaveats(withBaseline)), "false [The baseline accepts 100,000 findings.]")
}

func TestCheckAndStaleReflectEditsImmediately(t *testing.T) {
	const usageRecord = `{"type":"edge","from":"user:ann","rel":"consumed","to":"table:live","day":%q,"count":600}`
	d := graphtest.NewStoreFixture(t).ImportSource("s", "raw feeds live", "old feeds older", fmt.Sprintf(usageRecord, "2026-01-01"), fmt.Sprintf(usageRecord, "2027-01-01"))
	runRule := func(rule string) string { return formatFindings(&graphtest.Fixture{Catalog: d.Catalog, T: t}, rule) }
	formatStaleNames := func() string {
		return fmt.Sprint(slices.Sorted(slices.Values(sliceutil.Map(governance.FindStaleNodes(d.Catalog, governance.StaleSettings{}).Nodes, func(stale governance.StaleNode) string { return d.Name(stale.Node) }))))
	}
	graphtest.AssertEqual(t, runRule("unowned")+", "+runRule("personal-data-unknown")+", "+formatStaleNames(), "live, no data, [old older]")
	live := d.ResolveRef("live")
	d.WriteNotes("ann",
		notes.Edit{Action: model.ActionSetOwner, Ref: live, RelatedNode: new(d.ResolveRef("user:ann").Node)},
		notes.Edit{Action: model.ActionTag, Ref: d.ResolveRef("older"), Text: "pii"},
		notes.Edit{Action: model.ActionLink, Ref: live, Rel: model.RelFeeds, RelatedNode: new(d.ResolveRef("older").Node)},
		notes.Edit{Action: model.ActionLink, Ref: live, Rel: model.RelFeeds, RelatedNode: new(d.ResolveRef("raw").Node), IsRemoval: true})
	graphtest.AssertEqual(t, runRule("unowned")+", "+runRule("personal-data-unknown")+", "+formatStaleNames(), "passed, live, [raw]")
}
