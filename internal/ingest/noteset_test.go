package ingest_test

import (
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/notes"
	"riffle/internal/report"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestNoteSurvivesNodeMergeAndRemoval(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("vague", `{"type":"node","id":"table:core.orders","columns":[{"name":"id"}]}`, "x feeds y")
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionDescribe, Ref: fixture.ResolveRef("orders#id"), Text: "The key."})
	fixture.ImportSource("exact", `{"type":"node","id":"table:postgres://db/shop.core.orders","columns":[{"name":"ID"}]}`)
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionComment, Ref: fixture.ResolveRef("orders"), Text: "Mind the gap."})
	graphtest.AssertEqual(t, catalog.ReadDescription(fixture.Catalog, fixture.ResolveRef("shop.core.orders#id")), "The key.")

	if _, err := fixture.Store.RemoveSources(t.Context(), []string{"exact"}); err != nil {
		t.Fatal(err)
	}
	fixture.ReplaceCatalog(fixture.Store.Open())
	graphtest.AssertEqual(t, fixture.SearchNames("gap"), "core.orders")
	if err := notes.RecordView(fixture.Catalog, fixture.ResolveAuthor("ann"), fixture.ResolveRef("orders").Node, fixture.Now); err != nil {
		t.Fatal(err)
	}
	fixture.ImportSource("vague", "x feeds y")
	graphtest.AssertEqual(t, [2]int{fixture.Len(), report.ListNotes(fixture.Catalog, notes.Filter{SelectsOnlyOrphans: true}).TotalCount}, [2]int{2, 2})
	fixture.ImportSource("vague", `{"type":"node","id":"table:core.orders"}`)
	graphtest.AssertEqual(t, report.ListNotes(fixture.Catalog, notes.Filter{SelectsOnlyOrphans: true}).Results[0].SubjectName, "core.orders#id")
	graphtest.AssertEqual(t, fixture.SearchNames("gap"), "core.orders")
}

func TestNoteSurvivesRemovalOfOriginalSource(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("vague", `{"type":"node","id":"table:core.orders"}`).ImportSource("rest", "x feeds y")
	orders := fixture.ResolveRef("orders")
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionComment, Ref: orders, Text: "Mind the gap."},
		notes.Edit{Action: model.ActionLink, Ref: fixture.ResolveRef("x"), Rel: model.RelFeeds, RelatedNode: &orders.Node})
	fixture.ImportSource("exact", `{"type":"node","id":"table:shop.core.orders"}`)
	if _, err := fixture.Store.RemoveSources(t.Context(), []string{"vague"}); err != nil {
		t.Fatal(err)
	}
	fixture.ReplaceCatalog(fixture.Store.Open())
	fixture.ImportSource("rest", "x feeds y")
	graphtest.AssertEqual(t, fixture.SearchNames("gap"), "shop.core.orders")
	graphtest.AssertEqual(t, fixture.HasEdge(fixture.ResolveRef("orders").Node, model.RelFeeds, fixture.ResolveRef("x").Node), true)
	graphtest.AssertEqual(t, report.ListNotes(fixture.Catalog, notes.Filter{SelectsOnlyOrphans: true}).TotalCount, 0)
}
