package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"riffle/internal/ingest"
	"riffle/themes"
)

func TestEmptyStoreShowsImportInstructions(t *testing.T) {
	s := newSession(t, newCatalog(t)).assertScreenContains("riffle import", "riffle demo").pressKeys("/", "x").assertScreenContains("Nothing matches")
	s.pressKeys("ctrl+c")
	if !s.hasQuit {
		t.Error("ctrl+c did not quit while typing")
	}
}

func TestHomeShowsRankFailuresAndAge(t *testing.T) {
	newSession(t, newCatalog(t, "raw > mart", `{"type":"node","id":"job:load","props":{"status":"failed"}}`)).
		assertCursorOn("raw").assertScreenContains("3 h old", "load ✗ failed")
}

func TestNavigationThroughSearchPageAndTree(t *testing.T) {
	s := newSession(t, newDemoCatalog(t))
	s.pressKeys("/", "fct paymnts").assertCursorOn("core.fct_payments").pressKeys("enter").assertScreenContains("owner", "finance", "build_payments", "nightly_models")
	s.pressKeys("2", "/", "net", "enter").assertCursorOn("net_amount").assertScreenLacks("booking_id")
	s.pressKeys("3").assertScreenContains("select").pressKeys("y")
	if !strings.Contains(s.clipboardText(), "staging.stg_payments") {
		t.Errorf("copied %q", s.clipboardText())
	}
	s.pressKeys("u", "*", "/", "raw.pay", "enter").assertCursorOn("raw.payments").pressKeys("enter").assertScreenContains("late")
	s.pressKeys("esc").assertCursorOn("raw.payments").pressKeys("[", "[").assertScreenContains("/ fct paymnts").pressKeys("]").assertScreenContains("select")
}

func TestEnterWaitsForPendingSearch(t *testing.T) {
	s := newSession(t, newDemoCatalog(t)).pressKeys("/")
	s.frameTimeout = -time.Second
	if err := s.handleMessage(newKeyPress("daily rev")); err != nil { // leaves the background search pending
		t.Fatal(err)
	}
	s.pressKeys("enter").assertScreenContains("Overview", "Daily revenue")
}

func TestSearchTabsSortAndInvalidFilters(t *testing.T) {
	s := newSession(t, newCatalog(t,
		`{"type":"node","id":"table:tide","updated":"2026-01-01T00:00:00Z"}`,
		`{"type":"node","id":"table:tide_new","updated":"2027-01-01T00:00:00Z"}`,
		`{"type":"node","id":"chart:tide-chart","name":"Tides"}`, `{"type":"node","id":"job:other"}`))
	s.pressKeys("/", "tide").assertScreenContains("All 3", "Tables 2", "Charts 1").assertScreenLacks("Jobs").assertCursorOn("tide ")
	s.pressKeys("ctrl+s").assertScreenContains("by recency").assertCursorOn("tide_new")
	s.pressKeys("tab", "tab").assertCursorOn("Tides").pressKeys("tab").assertCursorOn("tide_new")
	s.pressKeys(" is:nonsense ").assertScreenContains("nonsense").assertScreenLacks("tide_new")
}

func TestActiveFieldTakesPrecedenceOverBindings(t *testing.T) {
	s := newSession(t, newCatalog(t, "end > up"))
	s.sendInput("/q").pressKeys("backspace").sendInput("end")
	s.assertScreenContains("/ end").assertCursorOn("end")
	if s.hasQuit {
		t.Error("q quit while typing")
	}
}

func TestSearchScrollsToLastResult(t *testing.T) {
	var records []string
	for i := range 700 {
		records = append(records, fmt.Sprintf(`{"type":"node","id":"table:boat%03d"}`, i))
	}
	s := newSession(t, newCatalog(t, records...)).pressKeys("/", "boat", "esc")
	for range 20 {
		s.pressKeys("pgdown")
	}
	s.assertCursorOn("boat180").pressKeys("G").assertCursorOn("boat699").assertScreenContains("700 of 700")
}

func TestTreesMarkCyclesAndRepeats(t *testing.T) {
	s := newSession(t, newCatalog(t, "boats > trips", "boats > docks", "trips > fares", "docks > fares", "fares > boats", "trips > trips"))
	s.searchAndOpen("boats").pressKeys("d").assertScreenContains("2 direct, 3 in all").pressKeys("*").assertScreenContains("boats ↺ cycle", "fares (repeat)")
	if rows := strings.Count(s.screenText(), "table"); rows != 6 {
		t.Errorf("%d rows:\n%s", rows, s.screenText())
	}
	s.pressKeys("1").assertScreenLacks("fares").assertCursorOn("docks").pressKeys("l", "l").assertCursorOn("fares").pressKeys("f").assertScreenContains("fares ▼").assertCursorOn("boats")
}

func TestWideTreeFiltersCollapsedBranches(t *testing.T) {
	records := []string{`{"type":"edge","from":"table:r59999","rel":"feeds","to":"dashboard:far"}`}
	for i := range 60000 {
		records = append(records, fmt.Sprintf("tides > r%05d", i))
	}
	s := newSession(t, newCatalog(t, records...)).searchAndOpen("tides").pressKeys("d").assertScreenContains("60,000 direct, 60,001 in all").assertCursorOn("r59999 +1")
	s.pressKeys("G").assertCursorOn("r59998").pressKeys("K", "K").assertCursorOn("far").assertScreenContains("only dashboards: 1 match").pressKeys("esc").assertCursorOn("far").assertScreenContains("r00001")
}

func TestDeepTreeScrollsHorizontally(t *testing.T) {
	var records []string
	for i := range 20000 {
		records = append(records, fmt.Sprintf("t%d > t%d", i, i+1))
	}
	newSession(t, newCatalog(t, records...)).searchAndOpen("t0").pressKeys("d", "*", "G").assertCursorOn("t20000").assertScreenContains("t19995")
}

func TestColumnTreeShowsUnknownLineage(t *testing.T) {
	s := newSession(t, newCatalog(t, `{"type":"node","id":"table:a","columns":["x","y"]}`, "a > vague",
		`{"type":"edge","from":"table:a","rel":"feeds","to":"table:b","columns":[["x","z"]],"columns_complete":true}`))
	s.searchAndOpen("a").pressKeys("2", "d").assertScreenContains("b#z", "vague ? unknown").pressKeys("esc", "j", "d").assertScreenLacks("b#").assertScreenContains("vague ? unknown")
}

func TestCopyIncludesAllSelectedNodes(t *testing.T) {
	s := newSession(t, newCatalog(t, "a > b")).pressKeys("space", "space").assertScreenContains("2 marked").pressKeys("Y")
	if got := s.clipboardText(); got != "table:a\ntable:b" {
		t.Errorf("copied %q", got)
	}
}

func TestReloadShowsNewGeneration(t *testing.T) {
	store := ingest.WritableStore{Dir: t.TempDir(), Now: time.Now}
	publish := func(records ...string) {
		if _, err := store.Import(t.Context(), newSnapshotRequest(records...)); err != nil {
			t.Fatal(err)
		}
	}
	publish("m > n", "n > o", "m > gone")
	c, err := store.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := newSession(t, c, func(o *Options) { o.OpenNewer = store.OpenNewer }).searchAndOpen("gone").searchAndOpen("m").pressKeys("d", "*", "j").assertCursorOn(" o")
	publish("a > m", "m > n", "n > o", "o > p")
	s.ReloadCatalog()
	s.resize(80, 24).assertCursorOn(" o +1").assertScreenContains("new data").assertScreenLacks("─ gone").pressKeys("esc", "esc", "esc").assertScreenContains("/ gone", "Nothing matches")
}

func TestThemeMatchesBackgroundColorReply(t *testing.T) {
	s := newSession(t, newDemoCatalog(t))
	s.sendInput("\x1b]11;rgb:ffff/fafa/f0f0\a").assertScreenContains("Matters most")
	if s.painter.Theme.Name != themes.LightTheme {
		t.Errorf("the theme is %s", s.painter.Theme.Name)
	}
	s.pressKeys("T").assertScreenContains("high-contrast")
}

func TestNoColorAppliesToEveryTheme(t *testing.T) {
	s := newSession(t, newDemoCatalog(t), func(o *Options) { o.Getenv = newGetenv("TERM=xterm-256color", "NO_COLOR=1") })
	for range 4 {
		if rest := regexp.MustCompile(`\x1b\[[0-7;]?(;[0-7])*m`).ReplaceAllString(s.pressKeys("T").frame, ""); strings.Contains(rest, "\x1b") {
			t.Fatalf("unexpected color sequence in %q", rest)
		}
	}
}
