package tui

import (
	"strings"
	"testing"
	"time"

	"riffle/internal/ingest"
)

func TestHistoryOpensDiff(t *testing.T) {
	newSession(t, newDemoCatalog(t)).pressKeys("D").assertScreenContains("Only a store has a history")
	store := ingest.WritableStore{Dir: t.TempDir(), Now: func() time.Time { return testNow }}
	for _, tripsRecord := range []string{`"columns":[{"name":"id"},{"name":"fare"}],"props":{"sql":"select id, fare"}`, `"columns":[{"name":"id"}],"props":{"sql":"select id"}`} {
		if _, err := store.Import(t.Context(), newSnapshotRequest(`{"type":"node","id":"table:trips",`+tripsRecord+`}`, "trips > takings")); err != nil {
			t.Fatal(err)
		}
	}
	c, err := store.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := newSession(t, c, func(o *Options) { o.History = store }).pressKeys("D").assertScreenContains("shown now")
	s.pressKeys("j", "enter").assertScreenContains("No earlier generation").pressKeys("k", "enter")
	s.assertScreenContains("1 changed; 1 breaking", "column fare removed", "may be read by takings", "-select id, fare", "Impact: 1 table")
	if comment := s.pressKeys("L").clipboardText(); !strings.Contains(comment, "**Breaking:** column fare removed") {
		t.Errorf("copied %q", comment)
	}
	s.pressKeys("/", "zzz").assertScreenContains("Nothing matches").pressKeys("esc", "d").assertScreenContains("takings")
}
