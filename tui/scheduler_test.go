package tui

import (
	"fmt"
	"testing"
)

// newZeroTimeoutSession returns a session on a tree of 6,000 nodes whose frames never wait for background work.
func newZeroTimeoutSession(t *testing.T) (s *testSession, records []string) {
	for i := range 3000 {
		records = append(records, fmt.Sprintf("hub > boat%04d", i), fmt.Sprintf("boat%04d > oar%04[1]d", i))
	}
	s = newSession(t, newCatalog(t, records...)).searchAndOpen("hub")
	s.frameTimeout = 0
	return s, records
}

// pressAndDeferWork presses key, and returns a function that runs the background work that it started.
func (s *testSession) pressAndDeferWork(key string) (finish func()) {
	if err := s.handleMessage(newKeyPress(key)); err != nil {
		s.t.Fatal(err)
	}
	work := s.takePendingCommands()
	return func() {
		for _, cmd := range work {
			s.sendMessage(cmd())
		}
	}
}

func TestIncrementalFilterHandlesKeysAndPreservesCursor(t *testing.T) {
	s, _ := newZeroTimeoutSession(t)
	finish := s.pressKeys("i", "/").pressAndDeferWork("oar")
	s.assertScreenContains("filtering…", "of 6,000").pressKeys("enter", "G").assertScreenContains("filtering…")
	finish()
	s.assertScreenContains("3,000 of 6,000").assertCursorOn("oar2999").resize(100, 30).assertCursorOn("oar2999")
}

func TestTreeHandlesKeysWhileExpanding(t *testing.T) {
	s, records := newZeroTimeoutSession(t)
	finish := s.pressAndDeferWork("d")
	s.assertScreenContains("opening…").pressKeys("j", "*")
	finish()
	finish = s.assertCursorOn("boat0000").pressAndDeferWork("*")
	s.assertScreenContains("unfolding…", "esc stop").pressKeys("esc")
	finish()
	finish = s.assertScreenLacks("oar0000", "unfolding").pressAndDeferWork("*")
	s.pressKeys("G").assertCursorOn("boat2999")
	finish()
	s.assertCursorOn("boat2999").pressKeys("j").assertCursorOn("oar2999")
	s.SetCatalog(newCatalog(t, records...))
	s.SetCatalog(newCatalog(t, append(records, "hub > anchor")...))
	s.resize(80, 24).assertCursorOn("oar2999").assertScreenContains("oar2998")
	s.pressKeys("/", "oar17", "enter").assertScreenContains("100 matches").assertCursorOn("oar1700").pressKeys("esc").assertCursorOn("oar1700")
}
