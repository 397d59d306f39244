package tui

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"riffle/internal/notes"
	"riffle/model"
)

func newCurationSession(t *testing.T) *testSession {
	t.Helper()
	return newSession(t, newCatalog(t, `{"type":"node","id":"table:orders","description":"Stated.","tags":["raw"],"columns":[{"name":"id"},{"name":"total"}]}`,
		"feed > orders", "orders > report", `{"type":"edge","from":"user:ann","rel":"member_of","to":"group:crew"}`),
		func(o *Options) { o.User, o.ShouldRecordViews = "ann", true }).searchAndOpen("orders")
}

func TestEditedDescriptionIsSearchable(t *testing.T) {
	s := newCurationSession(t).pressKeys("e", "ctrl+u", "Ferry tickets.", "ctrl+j")
	s.sendMessage(tea.PasteMsg{Content: "Two\r\nlines"}).pressKeys("enter").assertScreenContains("Until you quit: orders: described.", "described  by ann")
	if got := s.catalog.Description(s.ListTargetRefs()[0].Node); got != "Ferry tickets.\nTwo\nlines" {
		t.Errorf("got %q", got)
	}
	s.pressKeys("2", "j", "e").assertScreenContains("Describe orders#total").pressKeys("In doubloons", "enter").assertCursorOn("In doubloons")
	s.pressKeys("s", "doubloons").assertCursorOn("orders")
	s.pressKeys("enter", "1", "e", "ctrl+u", "enter").assertScreenContains("Stated.")
}

func TestTextDialogConfirmsDiscard(t *testing.T) {
	newCurationSession(t).pressKeys("a", "c", "Half a thought", "esc").assertScreenContains("Half a thought", "esc again").pressKeys("esc").assertScreenLacks("Half a thought", "Notes")
}

func TestExternalEditorRequiresLocalSession(t *testing.T) {
	s := newCurationSession(t).pressKeys("e").assertScreenLacks("$EDITOR").pressKeys("ctrl+o").assertScreenContains("Describe orders")
	s.IsLocal = true
	s.pressKeys("left").assertScreenContains("$EDITOR")
}

func TestActionMenuWritesAndUndoesNotes(t *testing.T) {
	s := newCurationSession(t).pressKeys("F").assertScreenContains("★").pressKeys("a").assertScreenContains("no longer a favourite").pressKeys("C").assertScreenContains("✓ certified")
	s.pressKeys("a", "D", "report", "enter").assertScreenContains("deprecated ! by ann", "successor  report").assertScreenLacks("✓ certified")
	s.pressKeys("a").assertScreenContains("undo: deprecated in favour of report").pressKeys("u").assertScreenContains("✓ certified").assertScreenLacks("successor")
	s.pressKeys("a", "t", "ctrl+a", "ctrl+d", "ctrl+d", "ctrl+d", "pii", "enter").assertScreenContains("tags       certified, pii")
	s.pressKeys("a", "o", "crew", "enter").assertScreenContains("owner      crew")
	s.pressKeys("a", "p", "enter").assertScreenContains("pinned for crew").pressKeys("a", "p", "enter").assertScreenContains("unpinned for crew")
	s.pressKeys("a", "x", "rep", "enter").assertScreenContains("▼ Downstream  none known")
	s.pressKeys("a", "<", "report", "enter").assertScreenContains("▲ Upstream  2 direct")
}

func TestNotesTabShowsAndUndoesNote(t *testing.T) {
	s := newCurationSession(t).pressKeys("a", "c", "Mind the gap.", "enter", "shift+tab").assertScreenContains("Comments", "Mind the gap.", "ann commented")
	s.pressKeys("enter", "u").assertScreenContains("undone", "ann undid: commented").assertScreenLacks("Comments")
}

func TestWritingNotePreservesCursor(t *testing.T) {
	s := newSession(t, newDemoCatalog(t)).pressKeys("/", "pay", "esc", "j", "j", "j")
	before, _ := s.CurrentScreen().SelectedRef()
	if after, _ := s.pressKeys("F").CurrentScreen().SelectedRef(); after != before || !notes.IsActionActive(s.catalog, s.CurrentUser(), model.ActionFavorite, before.Node) {
		t.Errorf("the cursor went from %s to %s", s.catalog.FormatRef(before), s.catalog.FormatRef(after))
	}
}

func TestOpenPageRecordsViewUnlessDisabled(t *testing.T) {
	s := newCurationSession(t)
	s.ShouldRecordViews = false
	if views := notes.ListViews(s.searchAndOpen("report").catalog, s.CurrentUser(), 5); len(views) != 1 || s.catalog.Name(views[0].Node) != "orders" {
		t.Errorf("got %v", views)
	}
}

func TestReloadShowsNoteFromOtherProcess(t *testing.T) {
	store := newStore(t, "a > b")
	s, other := newSession(t, openCatalog(t, store), func(o *Options) { o.OpenNewer = store.OpenNewer }).searchAndOpen("a").pressKeys("a", "c", "Mine"), openCatalog(t, store)
	defer other.Close()
	written, err := notes.Write(other, other.ResolveAuthor("bob"), testNow, notes.Edit{Action: model.ActionDescribe, Text: "From afar."})
	if err != nil {
		t.Fatal(err)
	}
	defer written.Catalog.Close()
	if !s.ReloadCatalog() {
		t.Fatal("the reload did not detect the new note")
	}
	s.pressKeys("enter").assertScreenContains("From afar.", "Notes 2").assertScreenLacks("Until you quit")
}
