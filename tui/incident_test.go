package tui

import (
	"fmt"
	"strings"
	"testing"
)

func (s *testSession) assertClipboardContains(texts ...string) *testSession {
	s.t.Helper()
	for _, text := range texts {
		if !strings.Contains(s.clipboardText(), text) {
			s.t.Fatalf("%q was not copied:\n%s", text, s.clipboardText())
		}
	}
	return s
}

func TestCauseThenImpactCopiesIncidentNote(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		s := newSession(t, newDemoCatalog(t)).resize(size[0], size[1]).pressKeys("/", "daily rev")
		s.pressKeys("enter", "c").assertCursorOn("load_payments ✗ failed").assertScreenContains("cannot cast", "No health information")
		s.pressKeys("i").assertCursorOn("Daily revenue").assertScreenContains("1 company metric", "How it is reached", "stg_payments")
		s.pressKeys("n").assertClipboardContains("## Data incident: load_payments", "cannot cast", "**Daily revenue** (dashboard)", "**Priya Nair** (priya.nair@example.com")
		s.pressKeys("N").assertClipboardContains("\n- Priya Nair (priya.nair@example.com, @priya.nair): load_payments\n")
	}
}

func TestImpactGroupingAudienceAndCopy(t *testing.T) {
	s := newSession(t, newDemoCatalog(t)).searchAndOpen("load_payments").pressKeys("i")
	s.pressKeys("b").assertScreenContains("dashboards · 2").pressKeys("b").assertScreenContains("finance · ").pressKeys("b").assertScreenContains("depth 1 · 1").assertCursorOn("raw.payments")
	s.pressKeys("V").assertClipboardContains("id,kind,name,depth,people", ",raw.payments,1,").pressKeys("L").assertClipboardContains("| raw.payments | 1 |")
	s.pressKeys("/", "pack", "enter").assertCursorOn("Board pack").pressKeys("enter").assertScreenContains("Overview").pressKeys("esc").assertCursorOn("Board pack")
	s.pressKeys("tab").assertCursorOn("priya.nair@example.com").pressKeys("j").assertScreenContains("Their affected resources").pressKeys("V").assertClipboardContains(",owner,Priya Nair,", ",consumer,")
	s.pressKeys("tab").assertScreenContains("Data incident: load_payments")
}

func TestQueriesTargetSelectedNodes(t *testing.T) {
	s := newSession(t, newCatalog(t, "tides > port", "tides > starboard", "port > one", "starboard > two"))
	s.searchAndOpen("port").pressKeys("space").searchAndOpen("starboard").pressKeys("space", "i").assertScreenContains("Impact of port and starboard", "2 tables", "no usage data")
	s.pressKeys("c").assertScreenContains("No known failure", "No health information for anything upstream").pressKeys("tab").assertCursorOn("tides")
	s.pressKeys("M", "i").assertScreenContains("Impact of tides", "4 tables")
}

func TestPathsAcceptEndpointsInEitherOrder(t *testing.T) {
	s := newSession(t, newCatalog(t, "start > gate", "gate > upper", "gate > lower", "upper > finish", "lower > finish", "far > away"))
	s.searchAndOpen("finish").pressKeys("p").assertScreenContains("press p again").searchAndOpen("start").pressKeys("p").assertCursorOn("start").assertScreenContains("3 steps", "gate  ◆ critical", "Alternative 1")
	s.pressKeys("tab").assertCursorOn("gate").pressKeys("p").searchAndOpen("away").pressKeys("p").assertScreenContains("No known path")
}

func TestRerunOrderShowsCyclesAndCopiesSelector(t *testing.T) {
	s := newSession(t, newCatalog(t, "raw > boats", "boats > trips", "trips > boats", "other > end",
		`{"type":"node","id":"table:raw","aliases":["seed.ferries.raw"]}`))
	s.searchAndOpen("raw").pressKeys("r").assertScreenContains("3 nodes in 2 waves; 1 cycle").pressKeys("j").assertScreenContains("These feed each other").pressKeys("S").assertClipboardContains("raw+")
	s.searchAndOpen("other").pressKeys("r", "S").assertScreenContains("Nothing here is a dbt")
}

func TestWhatIfOnColumn(t *testing.T) {
	s := newSession(t, newCatalog(t, "trips > export", `{"type":"node","id":"table:trips","columns":[{"name":"km"}]}`,
		`{"type":"edge","from":"table:trips","rel":"feeds","to":"table:fares","columns":[["km","fare"]],"columns_complete":true}`))
	s.searchAndOpen("trips").pressKeys("2", "w").assertScreenContains("trips#km", "Loses all of its inputs · 1", "Cannot be known · 1").assertCursorOn("fares#fare")
	s.pressKeys("j").assertCursorOn("export  ? unknown")
}

func TestResultScreenRefreshesOnCatalogChange(t *testing.T) {
	s := newSession(t, newCatalog(t, "tides > charts")).searchAndOpen("tides").pressKeys("i").assertScreenContains("1 table")
	s.SetCatalog(newCatalog(t, "anchors > tides", "tides > charts", "charts > routes"))
	s.resize(80, 24).assertScreenContains("Impact of tides", "2 tables")
}

func TestResultScreenHandlesKeysWhileQueryRuns(t *testing.T) {
	const length = 12_000
	records := make([]string, length)
	for i := range records {
		records[i] = fmt.Sprintf("t%d > t%d", i, i+1)
	}
	s := newSession(t, newCatalog(t, records...)).searchAndOpen("t0")
	s.frameTimeout = 0
	finish := s.pressAndDeferWork("i")
	s.assertScreenContains("Working…").pressKeys("?").assertScreenContains("Keys").pressKeys("esc", "esc", "]").assertScreenContains("Working…")
	finish()
	s.assertScreenContains("12,000 tables").pressKeys("b", "b", "b", "G").assertCursorOn("t12000").assertScreenContains("t0 → t1", " more", "12,000 of 12,000")
	s.pressKeys("/", "t11999", "enter").assertCursorOn("t11999").resize(200, 50).assertScreenContains("▸ t11999")
}
