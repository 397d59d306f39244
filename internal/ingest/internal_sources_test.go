package ingest_test

import (
	"fmt"
	"testing"
	"time"

	"riffle/internal/analysis/governance"
	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/sliceutil"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
	"riffle/rank"
)

func TestImportAppliesFavoritesAndViewsToRank(t *testing.T) {
	records := []string{"a feeds z", "b feeds z", "c feeds z"}
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", records...)
	fixture.WriteNotes("newcomer", notes.Edit{Action: model.ActionFavorite, Ref: fixture.ResolveRef("b")})
	for _, hours := range []time.Duration{0, 1, -24} {
		if err := notes.RecordView(fixture.Catalog, fixture.ResolveAuthor("reader"), fixture.ResolveRef("c").Node, fixture.Now.Add(hours*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	summary := func(name string) catalog.Summary { return fixture.BuildSummary(fixture.ResolveRef(name).Node) }
	graphtest.AssertEqual(t, fixture.FormatActionNames(notes.ListFavorites(fixture.Catalog, fixture.ResolveAuthor("newcomer")))+fixture.FormatActionNames(notes.ListViews(fixture.Catalog, fixture.ResolveAuthor("reader"), 5)), "bc")
	graphtest.AssertEqual(t, summary("b").Rank, summary("a").Rank)

	fixture.ImportSource("s", records...)
	c := summary("c")
	graphtest.AssertEqual(t, summary("b").Rank > summary("a").Rank && c.Rank > summary("a").Rank, true)
	graphtest.AssertEqual(t, c.RecentViewCount, 0)
	graphtest.AssertEqual(t, c.IsUsageKnown() || fixture.HasUsage() || len(catalog.SummarizeSources(fixture.Catalog)) != 1, false)
	graphtest.AssertEqual(t, fixture.FormatActionNames(notes.ListFavorites(fixture.Catalog, fixture.ResolveAuthor("newcomer"))), "b")
}

func TestPageViewIsNotDataUsage(t *testing.T) {
	usageRecord := `{"type":"edge","from":"user:ann","rel":"consumed","to":"table:live","day":"2027-01-02","count":3}`
	records := []string{"raw feeds idle", "other feeds live", usageRecord}
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", records...)
	recordView := func(account, name string) {
		if err := notes.RecordView(fixture.Catalog, fixture.ResolveAuthor(account), fixture.ResolveRef(name).Node, fixture.Now); err != nil {
			t.Fatal(err)
		}
		fixture.ImportSource("s", records...)
	}
	formatRanks := func() string { return fmt.Sprint(fixture.Graph.Rank.All()) }
	before := formatRanks()
	recordView("ann", "live")
	graphtest.AssertEqual(t, formatRanks(), before) // the source's count for that user and day is larger

	recordView("ann", "idle")
	idle := fixture.ResolveRef("idle").Node
	graphtest.AssertEqual(t, fixture.SearchNames("is:used"), "live")
	graphtest.AssertEqual(t, report.DescribeUsage(catalog.SummarizeUsage(fixture.Catalog, idle)), "no views in 28 days")
	graphtest.AssertEqual(t, len(catalog.ListConsumerTotals(fixture.Catalog, idle)), 0)
	graphtest.AssertEqual(t, fmt.Sprint(sliceutil.Map(governance.ListCriticalNodes(fixture.Catalog), func(p governance.CriticalNode) string { return fixture.Name(p.Node) })), "[other]")
	contributions := rank.ExplainScore(fixture.Graph, idle)
	graphtest.AssertEqual(t, len(contributions) == 1 && contributions[0].LinkType == rank.LinkPageView && contributions[0].Share > 0.5, true)
}
