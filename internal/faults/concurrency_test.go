//go:build unix

package faults

import (
	"fmt"
	"sync"
	"testing"
)

func TestConcurrentWritersAllSucceedDuringReads(t *testing.T) {
	t.Parallel()
	notes := &noteTracker{testStore: newTestStore(t)}
	notes.importSnapshot(buildStarSnapshot("s", 100))
	srv := notes.startServer()
	var senders eventSenders
	senders.start(srv)
	var commands [][]string
	for i := range 20 {
		notes.acknowledgedComments = append(notes.acknowledgedComments, fmt.Sprint("note-", i))
		commands = append(commands, []string{"comment", "s.t1", notes.acknowledgedComments[i]})
		if i < 6 {
			commands = append(commands, []string{"import", notes.writeSnapshot(buildStarSnapshot(fmt.Sprint("s", i), 100))}, []string{"search", "t1"}, []string{"verify"})
		}
	}
	var group sync.WaitGroup
	for _, args := range commands {
		group.Go(func() {
			if out, err := notes.newCommand(args...).CombinedOutput(); err != nil {
				t.Errorf("%v: %v\n%s", args, err, out)
			}
		})
	}
	group.Wait()
	srv.stop()
	senders.group.Wait()
	senders.assertAllStored(notes.testStore)
	notes.assertAllListed()
	if notes.countHubDownstream() != "700" {
		t.Errorf("the hub feeds %s", notes.countHubDownstream())
	}
}
