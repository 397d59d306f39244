package subgraph_test

import (
	"strings"
	"testing"
	"time"

	"riffle/importer/merge"
	"riffle/internal/analysis/diff"
	"riffle/internal/analysis/subgraph"
	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/internal/report/diffreport"
	"riffle/internal/report/pagereport"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestSliceKeepsLineageAndOwnersButNoViewers(t *testing.T) {
	s := graphtest.New(t, "port.boats > trips > fares > takings", "north.port.boats > trips", "south.port.boats > elsewhere")
	s.AddLink("user:ann", model.RelOwns, "trips").AddLink("user:ann", model.RelMemberOf, "group:quay").AddLink("user:cy", model.RelMemberOf, "group:quay")
	s.AddUsage("trips", 3, "user:ann", "user:bo").AddLink("user:ann", model.RelFavorited, "fares").AddLink("user:ann", "follows", "fares")
	original, err := ingest.BuildCatalog(s.AddChain("voyages > fares").FinalizeSource(model.SourceInfo{Name: "port"}).FinalizedSources, ingest.Settings{Identity: merge.Settings{SameNodeIDs: [][]model.ID{{"table:trips", "table:voyages"}}}}, graphtest.Now)
	if err != nil {
		t.Fatal(err)
	}
	s.Catalog = original
	roundTripSlice := func(includePersonal bool) (*graphtest.Fixture, string) {
		slice, err := subgraph.ExtractSlice(t.Context(), s.Catalog, subgraph.SliceRequest{Refs: []string{"trips"}, Directions: catalog.ListBothDirections(), MaxDepth: 1, IncludePersonal: includePersonal}, graphtest.Now)
		var file strings.Builder
		if err != nil || ingest.ExportSnapshot(t.Context(), slice.Catalog, &file) != nil || !slice.HasMore {
			t.Fatal(err)
		}
		request := ingest.ImportRequest{Inputs: []ingest.ImportInput{{Paths: []string{"-"}}}, Stdin: strings.NewReader(file.String())}
		c, _, err := ingest.WritableStore{Now: func() time.Time { return graphtest.Now }}.LoadInMemory(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		return &graphtest.Fixture{Catalog: c, T: t}, file.String()
	}
	imported, file := roundTripSlice(false)
	trips := imported.ResolveRef("voyages").Node
	graphtest.AssertEqual(t, imported.BuildSummary(trips).ID, s.BuildSummary(s.ResolveRef("trips").Node).ID)
	graphtest.AssertEqual(t, imported.BuildSummary(trips).RecentViewCount, 6)
	graphtest.AssertEqual(t, imported.Degree(trips, model.Upstream), 2)
	graphtest.AssertEqual(t, pagereport.NewPage(imported.Catalog, imported.ResolveRef("fares").Node).Props.Text("outside_slice"), "1 reader")
	graphtest.AssertEqual(t, imported.Graph.HasEdge(imported.ResolveRef("user:ann").Node, model.RelMemberOf, imported.ResolveRef("group:quay").Node), true)
	for _, forbidden := range []string{"user:bo", "user:cy", "favorited", "follows", `"user:ann","rel":"consumed"`, "takings"} {
		if strings.Contains(file, forbidden) {
			t.Errorf("the slice has %s", forbidden)
		}
	}
	imported, _ = roundTripSlice(true)
	graphtest.AssertEqual(t, imported.Graph.CountPeople(imported.ResolveRef("trips").Node), 2)
	graphtest.AssertEqual(t, imported.BuildSummary(imported.ResolveRef("trips").Node).RecentViewCount, 6)
}

func TestSliceKeepsNoteEffectsButNotAuthors(t *testing.T) {
	s := graphtest.New(t, "a > b", "c > b").AddNode("b", model.Node{Description: "stale", Tags: []string{"old"}}).BuildCatalog()
	b := s.ResolveRef("b")
	annotated, err := notes.Write(s.Catalog, s.ResolveAuthor("zed"), graphtest.Now,
		notes.Edit{Action: model.ActionDescribe, Ref: b, Text: "fresh"}, notes.Edit{Action: model.ActionTag, Ref: b, Text: "old", IsRemoval: true}, notes.Edit{Action: model.ActionComment, Ref: b, Text: "aside"},
		notes.Edit{Action: model.ActionLink, Ref: b, Rel: model.RelFeeds, RelatedNode: new(s.ResolveRef("c").Node), IsRemoval: true},
		notes.Edit{Action: model.ActionLink, Ref: s.ResolveRef("c"), Rel: model.RelFeeds, RelatedNode: new(s.ResolveRef("a").Node)})
	if err != nil {
		t.Fatal(err)
	}
	slice, err := subgraph.ExtractSlice(t.Context(), annotated.Catalog, subgraph.SliceRequest{Refs: []string{"a", "b", "c"}}, graphtest.Now)
	var file strings.Builder
	if err != nil || ingest.ExportSnapshot(t.Context(), slice.Catalog, &file) != nil {
		t.Fatal(err)
	}
	graphtest.AssertEqual(t, diffreport.FormatSummaryLine(diff.CompareCatalogs(annotated.Catalog, slice.Catalog)), "no changes")
	graphtest.AssertEqual(t, len(diff.CompareCatalogs(s.Catalog, annotated.Catalog).Modifications), 2)
	graphtest.AssertEqual(t, strings.Contains(file.String(), "zed") || strings.Contains(file.String(), "aside"), false)
}
