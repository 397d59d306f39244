package tui

import (
	"os"
	"strings"
	"testing"
)

func TestStaleExportsDeletionList(t *testing.T) {
	t.Chdir(t.TempDir())
	s := newSession(t, newDemoCatalog(t), func(o *Options) { o.IsLocal = true })
	s.pressKeys("Z").assertScreenContains("4 nodes in 1 chain unread for 90 days", "120 days", "Ask Amara Okafor").assertCursorOn("marts.web_funnel")
	s.pressKeys("E").assertScreenContains("Wrote 4 rows to deletions-2027-01-05.csv").pressKeys("E").assertScreenContains("deletions-2027-01-05-2.csv")
	list, err := os.ReadFile("deletions-2027-01-05.csv")
	if rows := strings.Split(string(list), "\n"); err != nil || len(rows) != 6 || !strings.Contains(rows[4], ",build_web_funnel,1,4,") {
		t.Fatalf("got %q, %v", list, err)
	}
	s.pressKeys("+", "+").assertScreenContains("unread for 180 days", "spans only 120 days").pressKeys("E").assertScreenContains("nothing to delete")
	s.pressKeys("tab", "tab").assertCursorOn("core.fct_bookings").assertScreenContains("people used it")
}

func TestStaleCopiesDeletionListForRemoteUser(t *testing.T) {
	t.Chdir(t.TempDir())
	newSession(t, newDemoCatalog(t)).pressKeys("Z", "E").assertClipboardContains(",raw.web_events,1,3,")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("%s was written on the server", files[0].Name())
	}
}

func TestCheckTracesPersonalDataToDashboards(t *testing.T) {
	s := newSession(t, newDemoCatalog(t))
	s.pressKeys("C", "/", "personal dashboard", "enter").assertScreenContains("2 of ", "Help desk#email", "Campaigns#contact")
	s.pressKeys("/", " Camp", "enter", "enter").assertScreenContains("3 steps from core.dim_customer#email to Campaigns#contact")
	s.pressKeys("j").assertCursorOn("marts.campaign_audience#contact").pressKeys("enter").assertScreenContains("Columns").assertCursorOn("contact")
	s.pressKeys("esc", "g", "u", "*").assertScreenContains("raw.customers#email")
}

func TestRulesTabOpensFindings(t *testing.T) {
	s := newSession(t, newDemoCatalog(t))
	s.pressKeys("C").assertCursorOn("loyalty").pressKeys("n").assertCursorOn("#").pressKeys("N").assertCursorOn("loyalty")
	s.pressKeys("tab", "j", "j", "enter").assertCursorOn("core.sailing_lookup").assertScreenContains("no description")
	s.pressKeys("tab", "G").assertScreenContains("No data")
}

func TestAmbiguousMatchCopiesSuggestedConfig(t *testing.T) {
	newSession(t, newCatalog(t, "port.boats > a", "north.port.boats > b", "south.port.boats > c")).
		pressKeys("C", "f").assertClipboardContains("[identity]\nsame = [[\"table:port.boats\", \"table:")
}

func TestGovernanceScreensOnEmptyCatalog(t *testing.T) {
	s := newSession(t, newCatalog(t))
	s.pressKeys("Z").assertScreenContains("No source has usage").pressKeys("-", "tab", "tab", "enter", "u", "C").assertScreenContains("No findings").pressKeys("n", "tab", "enter").assertScreenContains("No data")
}

func TestUnknownUsageShowsReason(t *testing.T) {
	newSession(t, newCatalog(t, "a > b")).pressKeys("Z", "tab").assertScreenContains("Unknown 2", "No source counts the use")
}

func TestProductPageListsModules(t *testing.T) {
	newSession(t, newCatalog(t, "p.in > p.out",
		`{"type":"node","id":"table:p.in","props":{"layer":"input","view":"read"}}`, `{"type":"edge","from":"table:p.in","rel":"part_of","to":"product:p"}`,
		`{"type":"node","id":"table:p.out","props":{"layer":"output","view":"read"}}`, `{"type":"edge","from":"table:p.out","rel":"part_of","to":"product:p"}`,
	)).searchAndOpen("kind:product").assertScreenContains("Inputs  1", "Outputs  1", "read view").assertScreenLacks("Modules")
}

func TestCriticalTabLoadsLazily(t *testing.T) {
	s := newSession(t, newDemoCatalog(t))
	s.pressKeys("Z").assertScreenContains("Single points of failure  ─").pressKeys("shift+tab").assertCursorOn("core.fct_bookings")
	s.pressKeys("-").assertCursorOn("core.fct_bookings").pressKeys("tab").assertScreenContains("unread for 60 days").assertScreenLacks("Single points of failure  ─")
}
