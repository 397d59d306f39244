package ingest_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"riffle/internal/catalog"
	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestCompactNotesPreservesSearchAndUndo(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", "a feeds b")
	hide := notes.Edit{Action: model.ActionLink, IsRemoval: true, RelatedNode: new(fixture.ResolveRef("a").Node), Rel: model.RelFeeds, Ref: fixture.ResolveRef("b")}
	fixture.WriteNotes("ann", append(slices.Repeat([]notes.Edit{{Action: model.ActionComment, Ref: fixture.ResolveRef("a"), Text: "chaff"}}, ingest.NoteCompactionThreshold), hide)...)
	if err := fixture.Store.CompactNotes(t.Context(), fixture.Catalog); err != nil {
		t.Fatal(err)
	}
	fixture.ReplaceCatalog(fixture.Store.OpenNewer(fixture.Catalog))
	graphtest.AssertEqual(t, fmt.Sprint(fixture.Generation().IsCompaction, len(fixture.NoteLog.Notes), fixture.EdgeCount(), fixture.SearchNames("chaff")), "true 0 0a")
	last, _ := notes.FindLastNote(fixture.Catalog, fixture.ResolveAuthor("ann"))
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionUndo, Text: last.ID})
	graphtest.AssertEqual(t, strings.Join(fixture.ListFacts(), ""), "table:a feeds table:b")
}

func TestCompactNotesPreservesHiddenPaths(t *testing.T) {
	fixture, name := graphtest.NewStoreFixture(t), filepath.Join(t.TempDir(), "company.jsonl")
	fixture.Store.Settings.PersonalTags = []string{"secret"}
	fixture.ImportSource(name, "a feeds b")
	before := catalog.ListSourceInfos(fixture.Catalog)
	fixture.WriteNotes("ann", slices.Repeat([]notes.Edit{{Action: model.ActionComment, Ref: fixture.ResolveRef("a"), Text: "chaff"}}, ingest.NoteCompactionThreshold)...)
	fixture.RedactPaths()
	for range 2 { // the second call has nothing to compact
		if err := fixture.Store.CompactNotes(t.Context(), fixture.Catalog); err != nil {
			t.Fatal(err)
		}
	}
	fixture.ReplaceCatalog(fixture.Store.Open())
	graphtest.AssertEqual(t, fixture.Generation().Number, 2)
	graphtest.AssertEqual(t, catalog.ListSourceInfos(fixture.Catalog)[0].Name, name)
	graphtest.AssertEqual(t, catalog.ListSourceInfos(fixture.Catalog)[0].Path, before[0].Path)
	graphtest.AssertEqual(t, fmt.Sprint(fixture.Contents.PersonalTags), "[secret]")
}
