package tui

import (
	"fmt"
	"strings"
	"testing"

	"riffle/internal/demo"
)

// newDemoSession returns a session on the `riffle demo` catalog, as the demo's user unless user is given.
func newDemoSession(t testing.TB, user ...string) *testSession {
	t.Helper()
	c, err := demo.Open(testNow)
	if err != nil {
		t.Fatal(err)
	}
	return newSession(t, c, withUser(append(user, demo.CurrentUser)[0]))
}

func withUser(user string) func(*Options) {
	return func(o *Options) { o.User, o.ShouldRecordViews = user, true }
}

func formatEdgeRecord(from, rel, to string) string {
	return fmt.Sprintf(`{"type":"edge","from":%q,"rel":%q,"to":%q}`, from, rel, to)
}

func (s *testSession) assertScreenContainsInOrder(texts ...string) *testSession {
	s.t.Helper()
	rest := s.screenText()
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			s.t.Fatalf("%q are not in this order:\n%s", texts, s.screenText())
		}
	}
	return s
}

func TestNavigationFromTeamToTableToExpert(t *testing.T) {
	s := newDemoSession(t, "kwame.boateng").pressKeys("m").assertScreenContains("finance  team", "Pinned 4")
	s.pressKeys("G").assertCursorOn("marts.revenue_daily ✓").pressKeys("enter").assertScreenContains("✓ certified", "ask        Amara Okafor (created it")
	s.pressKeys("/", "ask", "enter").assertCursorOn("Amara Okafor").pressKeys("enter")
	s.assertScreenContains("amara.okafor@example.com", "@amara.okafor", "Teams", "finance", "Uses most")
}

func TestPinAndReorder(t *testing.T) {
	s := newDemoSession(t).pressKeys("m", "tab", "/", "Net rev", "enter").assertCursorOn("Net revenue").pressKeys("P").assertScreenContains("Pinned Net revenue for finance.", "Pinned 5")
	s.pressKeys("shift+tab", "G").assertCursorOn("Net revenue").pressKeys("K", "K", "K", "K", "K").assertCursorOn("Net revenue")
	s.pressKeys("J").assertScreenContains("Net revenue is now pin 2 of 5.").assertCursorOn("Net revenue").assertScreenContainsInOrder("Board pack", "Net revenue", "Daily revenue")
	s.pressKeys("g", "P").assertScreenContains("Unpinned Board pack", "Pinned 4").assertCursorOn("Net revenue")
	s.pressKeys("H", "m").assertScreenContainsInOrder("Net revenue", "Daily revenue", "core.fct_payments").assertScreenLacks("Board pack")
}

func TestReorderIsRejectedWhileFiltered(t *testing.T) {
	newDemoSession(t).pressKeys("m", "/", "revenue_daily", "enter", "K").assertScreenContains("Clear the filter").pressKeys("esc").assertScreenContainsInOrder("core.fct_payments", "marts.revenue_daily")
}

func TestPinnedDashboardCard(t *testing.T) {
	newDemoSession(t).pressKeys("m").assertScreenContainsInOrder("Daily revenue ✓", "✗ upstream failed", "Yesterday's takings", "shows ", "Revenue by route", "views · by Amara Okafor")
}

func TestTeamWithoutUsageShowsOwnedNodes(t *testing.T) {
	c := newCatalog(t, formatEdgeRecord("user:ada", "member_of", "group:docks"), formatEdgeRecord("user:ada", "created", "table:berths"), formatEdgeRecord("group:docks", "owns", "table:cranes"))
	s := newSession(t, c, withUser("ada")).pressKeys("m").assertScreenContains("Popular 2", "berths", "cranes", "theirs")
	s.pressKeys("shift+tab").assertScreenContains("Nothing is pinned yet").pressKeys("K", "J", "tab", "P").assertScreenContains("Pinned 1")
}

func TestDeactivatedUserPage(t *testing.T) {
	newDemoSession(t).searchAndOpen("Gordon").assertScreenContains("former employee", "Owns 2", "Created 3", "core.fct_fuel").pressKeys("G", "enter").assertScreenContains("revenue_monthly_v1")
}

func TestPersonalHomeFitsSmallScreen(t *testing.T) {
	s := newDemoSession(t).assertScreenContains(
		"✗ load_payments failed, upstream of your dashboard Daily revenue", "marts.web_funnel has gone unread for 90 days", "$18 a month",
		"operations, which you follow, pinned", "★ your dashboard Daily revenue was the most viewed",
		"of your team use this", "Favourites", "core.fct_payments", "Recent", "Board pack", "your team",
	).assertScreenLacks("Matters most")
	s.pressKeys("enter").assertScreenContains("Daily revenue  dashboard").pressKeys("esc", "l").pressKeys("enter").assertScreenContains("Daily revenue  dashboard")
	s.pressKeys("H", "2").assertScreenContains("Matters most", "Failing", "Sources").assertScreenLacks("Alerts").pressKeys("1").assertScreenContains("Alerts")
	for _, size := range [][2]int{{36, 9}, {69, 24}, {70, 19}, {200, 50}} {
		s.resize(size[0], size[1]).pressKeys("l").assertScreenContains("Recent")
	}
	s.assertScreenContains("Alerts", "Matters most", "Failing")
}

func TestUnfollowRemovesTeamAlerts(t *testing.T) {
	newDemoSession(t).assertScreenContains("which you follow").searchAndOpen("operations kind:team").pressKeys("f").assertScreenContains("no longer follow operations").pressKeys("H").assertScreenLacks("which you follow")
}

func TestHomeForUnknownUserShowsRecentPages(t *testing.T) {
	s := newDemoSession(t, "nobody").assertScreenContains("Matters most").assertScreenLacks("For you", "Recent", "Favourites")
	s.searchAndOpen("dim_vessel").pressKeys("H").assertScreenContainsInOrder("Matters most", "Recent", "core.dim_vessel")
}

func TestCompanyMetricsShowValueOwnerAndHealth(t *testing.T) {
	s := newDemoSession(t).pressKeys("B").assertScreenContainsInOrder("Net revenue", " on 2027-01-04", "less refunds", "by finance", "▂", "✗ upstream failed  load_payments")
	s.assertScreenContains("! upstream late  raw.weather", "? partly checked").assertScreenLacks("Load factor").pressKeys("enter").assertScreenContains("company-wide")
	minimal := newCatalog(t, `{"type":"node","id":"metric:nights","tags":["company"]}`)
	newSession(t, minimal).pressKeys("B").assertScreenContains("no values imported", "Not described.", "owner unknown", "? unknown")
	newSession(t, newCatalog(t, "a > b")).pressKeys("B").assertScreenContains("No metric is marked as company-wide")
}
