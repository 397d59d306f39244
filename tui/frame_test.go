package tui

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"riffle/tui/screen/nodescreen"
)

func TestHelpFitsDefaultTerminalSize(t *testing.T) {
	for _, screen := range documentedScreens {
		if s := newDemoSession(t).pressKeys(screen.keyNames...); s.activeField() == nil && s.overlay == nil {
			s.pressKeys("?").assertScreenContains("Here", "Everywhere", "q/ctrl+c", "suspend").assertScreenLacks("more ↓")
			s.resize(200, 50).assertScreenContains("quit, also while typing").assertScreenLacks("more ↓")
			s.resize(40, 12).assertScreenContains("more ↓").pressKeys("space", "space", "space", "space", "space", "space", "space", "space", "space").assertScreenContains("suspend")
		}
	}
}

func TestFooterAlwaysShowsBackAndHelp(t *testing.T) {
	s := newSession(t, newDemoCatalog(t)).assertScreenContains("? help").assertScreenLacks("esc back")
	s.searchAndOpen("fct_payments").assertScreenContains("u/d lineage", "i impact", "c cause", "s search", "esc back  ? help")
	s.pressKeys("d").assertScreenContains("/ filter", "esc back").pressKeys("/", "rev", "enter").assertScreenContains("esc clear filter  ? help")
	s.pressKeys("esc").resize(36, 9).assertScreenContains("esc back  ? help")
}

func TestHeaderNeverTruncatesAge(t *testing.T) {
	s := newSession(t, newDemoCatalog(t), func(o *Options) { o.Origin = "as of 2027-01-05T06:00:00+01:00" })
	for width := minWidth; width < 120; width++ {
		s.resize(width, 24).assertScreenContains(" h old ")
	}
	s.assertScreenContains("as of 2027", "nodes")
}

func TestSuspendWorksInFieldAndOverlay(t *testing.T) {
	for _, key := range []string{"/", "?"} {
		newSession(t, newDemoCatalog(t)).pressKeys(key, "ctrl+z").assertScreenContains("no shell here")
	}
}

func TestFatalErrorPersistsAcrossMessages(t *testing.T) {
	s, corruptionErr := newSession(t, newDemoCatalog(t)), errors.New("damaged")
	s.Update(resultMsg{ctx: t.Context(), cancel: func() {}, err: corruptionErr})
	s.Update(tickMsg{})
	if !errors.Is(s.fatalErr, corruptionErr) {
		t.Errorf("the explorer's fatal error is %v", s.fatalErr)
	}
}

func TestCatalogChangePreservesTreeCursorAndPageTab(t *testing.T) {
	records := []string{"hub > x1", "hub > y", "y > x2", "y > x3"}
	s := newSession(t, newCatalog(t, records...)).searchAndOpen("hub").pressKeys("2").assertScreenContains("Stated by")
	s.pressKeys("d", "/", "x", "enter", "G").assertCursorOn("x1")
	s.SetCatalog(newCatalog(t, append(records, "a > hub", `{"type":"node","id":"table:hub","columns":["id"]}`)...))
	s.resize(80, 24).assertCursorOn("x1").pressKeys("esc", "esc").assertScreenContains("Columns", "Stated by")
}

func TestBackgroundSearchSelectsLastResult(t *testing.T) {
	var records []string
	for i := range 5000 {
		records = append(records, fmt.Sprintf("hub > boat%d", i))
	}
	s := newSession(t, newCatalog(t, records...)).pressKeys("/", "boat", "esc")
	s.frameTimeout = 0
	s.pressKeys("G").assertScreenContains("5,000 of 5,000")
	s.SetCatalog(newCatalog(t, records...))
	s.resize(80, 24).assertScreenContains("5,000 of 5,000")
}

func TestOverviewReflowsTextAndOrdersSections(t *testing.T) {
	longText := strings.Repeat("tide ", 16)
	s := newSession(t, newCatalog(t, "a > b", `{"type":"edge","from":"table:a","rel":"überholt","to":"table:b"}`,
		`{"type":"node","id":"table:a","description":"`+longText+`\nruns on.\n- a list","props":{"resource_type":"model","path":"a.sql"}}`))
	screen := s.searchAndOpen("a").resize(80, 40).assertScreenContains("tide runs on.", "│  - a list", "resource type  model", "path           a.sql", "Überholt").screenText()
	if strings.Index(screen, "Downstream") > strings.Index(screen, "Details") {
		t.Errorf("details come first:\n%s", screen)
	}
}

func TestCatalogChangeUpdatesTeamTabs(t *testing.T) {
	formatOwnsRecord := func(table string) string {
		return `{"type":"edge","from":"group:crew","rel":"owns","to":"table:` + table + `"}`
	}
	s := newSession(t, newCatalog(t, formatOwnsRecord("boats"))).searchAndOpen("crew")
	s.CurrentScreen().(*nodescreen.PageScreen).ShowTab("Owns")
	s.SetCatalog(newCatalog(t, formatOwnsRecord("boats"), formatOwnsRecord("anchors")))
	s.resize(80, 24).assertScreenContains("boats", "anchors")
}

func TestFilterCountExcludesHeadings(t *testing.T) {
	s := newSession(t, newCatalog(t, "a > b", "b > c", "c > d")).searchAndOpen("a")
	s.pressKeys("r", "/").assertScreenContains("Wave 4", "4 of 4").pressKeys("wave 2").assertScreenContains("1 of 4")
}
