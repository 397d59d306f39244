package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"riffle/internal/lake/lakebackend"
	"riffle/internal/lake/laketest"
	"riffle/model"
)

func newLakeSession(t *testing.T) (s *testSession, dir string) {
	t.Helper()
	g := laketest.Graph{
		Nodes: []model.Node{{ID: "email:ann", Name: "Ann", Props: model.Props{{Key: "country", Value: "FR"}}}},
		Edges: []model.Edge{{From: "email:ann", To: "device:d"}, {From: "device:d", To: "ip:hub"}, {From: "phone:ann", Rel: "seen_with", To: "email:ann"}},
	}
	for i := range 6000 {
		g.Edges = append(g.Edges, model.Edge{From: "ip:hub", To: model.NewID("cookie", fmt.Sprint("c", i))})
	}
	dir = laketest.Write(t, g)
	c, err := lakebackend.Open(t.Context(), dir, lakebackend.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return newSession(t, c, func(o *Options) { o.Origin, o.IsLocal = "lake", true }), dir
}

func TestLakeHomeAndLookup(t *testing.T) {
	s, _ := newLakeSession(t)
	s.assertScreenContains("6,004 nodes · 6,003 edges · built 4 d", "no search, rank", "A random sample", "▲ 1")
	s.pressKeys("/", "ann", "enter").assertScreenContains("fits 2 nodes: email:ann, phone:ann")
	s.pressKeys("ctrl+u", "nobody", "enter").assertScreenContains("has no node")
	s.pressKeys("ctrl+u", "email:ann", "enter").assertScreenContains("Ann", "country", "Upstream  none known", "Downstream  1 direct", "Seen with (from)").assertScreenLacks("in all", "top ", "#")
	s.pressKeys("i").assertScreenContains("Not on a lake: impact")
	s.pressKeys("Z").assertScreenContains("Not on a lake")
	s.pressKeys("s", "hub", "enter").assertScreenContains("Downstream  6,000 direct", "5,995 more")
}

func TestLakeTreeLoadsOnExpand(t *testing.T) {
	s, _ := newLakeSession(t)
	s.pressKeys("/", "email:ann", "enter", "d").assertCursorOn("▸ d 1 direct")
	s.pressKeys("l", "j").assertCursorOn("▸ hub 6,000 direct")
	s.pressKeys("l").assertCursorOn("hub 500 of 6,000 read")
	s.pressKeys("G", "g").assertScreenContains("hub 1,000 of 6,000 read")
	s.pressKeys("/", "c1", "enter").assertScreenContains("among those read")
	s.pressKeys("esc", "*").assertScreenContains("Stopped at 5,000 nodes")
}

func TestLakePathsDiagramAndSlice(t *testing.T) {
	t.Chdir(t.TempDir())
	s, _ := newLakeSession(t)
	s.pressKeys("/", "c5999", "enter", "p", "s", "email:ann", "enter", "p").assertScreenContains("3 steps; 2 critical nodes")
	s.pressKeys("esc", "v").assertScreenContains("Diagram of Ann", "hub", "+6").assertScreenLacks("not all has been read")
	s.pressKeys("X").assertScreenContains("Wrote 3 nodes")
	s.pressKeys("!", "X").assertScreenContains("Wrote 4 nodes")
}

func TestLakeReadFailurePreservesDegree(t *testing.T) {
	s, dir := newLakeSession(t)
	s.pressKeys("/", "email:ann", "enter", "d", "l", "j")
	tables, _ := filepath.Glob(filepath.Join(dir, "*", "*", "graph"))
	if len(tables) != 1 || os.RemoveAll(tables[0]) != nil {
		t.Fatalf("cannot remove %v", tables)
	}
	s.pressKeys("*").assertScreenContains("The lake could not be read", "hub 6,000 direct")
}

func TestEscapeCancelsLakeLoad(t *testing.T) {
	s, _ := newLakeSession(t)
	s.pressKeys("/", "email:ann")
	s.pressAndDeferWork("enter")
	s.assertScreenContains("Looking up email:ann…", "esc cancel").pressKeys("esc").assertScreenContains("Stopped.", "Home").assertScreenLacks("country")
}
