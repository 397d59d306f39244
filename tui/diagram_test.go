package tui

import (
	"fmt"
	"strings"
	"testing"
)

func TestKeysMoveDiagramCursor(t *testing.T) {
	s := newSession(t, newCatalog(t, "tides > trips", "trips > fares", "fares > takings", "takings > ledger", "fares > fares")).searchAndOpen("trips").pressKeys("v")
	s.assertScreenContains("║▌trips", "▶│ fares", "↺").assertScreenLacks("ledger")
	s.pressKeys("l", "l").assertScreenContains("▌takings", "+1─╯").pressKeys("+").assertScreenContains("▌takings", "ledger")
	s.pressKeys("f").assertScreenContains("║▌takings").pressKeys("h", "enter").assertScreenContains("fares").assertScreenLacks("║")
}

func TestDiagramCollapsesExcessNeighbors(t *testing.T) {
	var edges []string
	for i := range 3000 {
		edges = append(edges, fmt.Sprintf("hub > reader%d", i))
	}
	s := newSession(t, newCatalog(t, edges...)).searchAndOpen("hub").pressKeys("v")
	if shown := strings.Count(s.screenText(), "reader"); shown != 5 {
		t.Fatalf("%d readers in\n%s", shown, s.screenText())
	}
	s.assertScreenContains("+2,995 more").pressKeys("l", "j", "j", "j", "j", "j").assertScreenContains("list all").pressKeys("enter").assertScreenContains("3,000")
	s.pressKeys("esc").resize(minWidth, minHeight).assertScreenContains("hub")
}

func TestDiagramKeepsLongNamesDistinct(t *testing.T) {
	const eastName, westName = "int_harbour__east_metrics__by_vessel", "int_harbour__west_metrics__by_vessel"
	newSession(t, newCatalog(t, "hub > "+eastName, "hub > "+westName)).searchAndOpen("hub").pressKeys("v").assertScreenContains(eastName, westName)
}

func TestDiagramDrawsCycleInASCII(t *testing.T) {
	s := newSession(t, newCatalog(t, "boats > trips", "trips > fares", "fares > boats", "fares > pay"), func(o *Options) { o.UseASCII = true })
	s.searchAndOpen("boats").pressKeys("v").assertScreenContains("<.", "cycle").pressKeys("3", "l", "l", "l").assertScreenContains("pay")
	if i := strings.IndexFunc(s.screenText(), func(r rune) bool { return r > 127 }); i >= 0 {
		t.Errorf("not ASCII: %.20q", s.screenText()[i:])
	}
}

func TestDiagramListsWeakBridges(t *testing.T) {
	formatEdge := func(a, b string, weight int) string {
		return fmt.Sprintf(`{"type":"edge","from":"cookie:%s","rel":"seen_with","to":"cookie:%s","weight":%d}`, a, b, weight)
	}
	s := newSession(t, newCatalog(t, formatEdge("ann1", "ann2", 9), formatEdge("ann2", "ann3", 9), formatEdge("ann3", "ann1", 9),
		formatEdge("bob1", "bob2", 7), formatEdge("bob2", "bob3", 7), formatEdge("bob3", "bob1", 7), formatEdge("bob1", "ann2", 1)))
	s.searchAndOpen("ann1").pressKeys("v").assertScreenContains("!╌│ bob1", "ann2 ╌ bob1 · weight 1, against a typical 9 and 7", "3 nodes, 100% dense", "1 suspect")
	s.pressKeys("-").assertScreenLacks("suspect").pressKeys("+").resize(minWidth, minHeight).assertScreenContains("ann1")
	s.resize(80, 24).pressKeys("!").assertScreenContains("No lineage is known")
}
