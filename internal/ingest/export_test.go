package ingest_test

import (
	"bytes"
	"testing"

	"riffle/internal/ingest"
	"riffle/internal/notes"
	"riffle/internal/testutil/graphtest"
	"riffle/model"
)

func TestExportRoundTripDeduplicatesNotes(t *testing.T) {
	fixture := graphtest.NewStoreFixture(t).ImportSource("s", "a feeds b", "user:ann owns a")
	fixture.WriteNotes("ann", notes.Edit{Action: model.ActionDescribe, Ref: fixture.ResolveRef("a"), Text: "Line one\n\"two\""}, notes.Edit{Action: model.ActionFavorite, Ref: fixture.ResolveRef("b")})
	if err := notes.RecordView(fixture.Catalog, fixture.ResolveAuthor("ann"), fixture.ResolveRef("a").Node, fixture.Now); err != nil {
		t.Fatal(err)
	}
	export := func(fixture *graphtest.StoreFixture) string {
		var out bytes.Buffer
		if err := ingest.ExportSnapshot(t.Context(), fixture.Catalog, &out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	other := graphtest.NewStoreFixture(t)
	graphtest.AssertEqual(t, other.ImportText(export(fixture)).NewNoteCount, 2)
	graphtest.AssertEqual(t, other.ImportText(export(fixture)).NewNoteCount, 0)
	graphtest.AssertEqual(t, export(other), export(fixture))
	graphtest.AssertEqual(t, len(other.Store.Storage().ReadNotes(nil).Notes), 2)
	graphtest.AssertEqual(t, len(other.NoteLog.Notes), 0)
}
