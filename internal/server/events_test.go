package server_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func formatEvent(output string) string {
	return fmt.Sprintf(`{"eventType":"COMPLETE","eventTime":"2026-01-01T00:00:00Z","run":{"runId":"1"},"job":{"namespace":"n","name":"make_%s"},`+
		`"inputs":[{"namespace":"hive","name":"core.orders"}],"outputs":[{"namespace":"hive","name":"live.%[1]s"}]}`, output)
}

func (s *serverFixture) waitForDownstream(name string) {
	s.t.Helper()
	waitForText(s.t, name, func() string { return s.getAPI("downstream?ref=core.orders&limit=0").body })
}

// readStoreFiles returns the content of every file in a directory of the store.
func (s *serverFixture) readStoreFiles(directory string) string {
	var all strings.Builder
	paths, _ := filepath.Glob(s.joinPath("store/" + directory + "/*"))
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		all.Write(text)
	}
	return all.String()
}

func (s *serverFixture) readNoteLogs() string { return s.readStoreFiles("notes") }

func TestInvalidEventDoesNotRejectItsBatch(t *testing.T) {
	s := newServerFixture(t).startServer()
	assertContains(t, s.postAPI("lineage?tenant=x", compressGzip(formatEvent("a")), "Content-Encoding", "gzip").String(), `200 {"status":"success"`)
	s.waitForDownstream("live.a")
	assertContains(t, s.postAPI("lineage/batch", "["+formatEvent("b")+`,{"eventTime":"soon"},7,`+formatEvent("c")+"]").String(),
		`200 {"status":"partial_success"`, `"successful":2`, `{"index":1,`, `{"index":2,`)
	s.waitForDownstream("live.b")
	s.waitForDownstream("live.c")
	assertContains(t, s.postAPI("lineage", `{"eventTime":"2026-01-01T00:00:00Z"}`).String(), "400", "neither")
	assertContains(t, s.postAPI("lineage", "["+formatEvent("d")).String(), "400", "truncated")

	s.stop()
	if remainingEvents := s.readStoreFiles("events"); remainingEvents != "" {
		t.Errorf("the log still holds %s", remainingEvents)
	}
	assertContains(t, s.runRiffle("show", "takings", "--at", "1"), "takings")
}

func TestDuplicateEventsPublishNothingAndSecretsAreRedacted(t *testing.T) {
	s := newServerFixture(t).startServer("--fold-every", "1h")
	s.postAPI("lineage", formatEvent("a"))
	s.waitForDownstream("live.a")
	s.postAPI("lineage", formatEvent("a"))
	s.stop()
	s.startServer("--fold-every", "1h")
	assertContains(t, s.sendRequest("GET", "/healthz", "", "").body, `"generation":2`)

	s.postAPI("lineage", formatEvent("b"))
	s.waitForDownstream("live.b")
	s.postAPI("lineage", strings.Replace(formatEvent("c"), `"make_c"`, `"make_c","facets":{"sql":{"query":"CREATE USER u PASSWORD 'hunter2'"},"own":{"key":"hunter2"}}`, 1))
	if log := s.readStoreFiles("events"); !strings.Contains(log, "CREATE USER") || strings.Contains(log, "hunter2") {
		t.Errorf("the log holds %s", log)
	}
	s.stop()
	assertContains(t, s.runRiffle("downstream", "core.orders"), "live.c")
}

func TestEventsDoNotReplaceSourceWithSameName(t *testing.T) {
	s := newServerFixture(t)
	s.runRiffle("import", s.joinPath("company.jsonl"), "--source", "openlineage")
	s.startServer().postAPI("lineage", formatEvent("a"))
	waitForText(t, "does not hold OpenLineage events", s.log.String)
	s.runRiffle("sources", "remove", "openlineage")
	s.stop()
	assertContains(t, s.runRiffle("downstream", "core.orders"), "live.a")
}

func TestNoAcknowledgedEventIsLostToKillsOrImports(t *testing.T) {
	s := newServerFixture(t)
	var eventNumber, acknowledgedCount atomic.Int64
	var acknowledged sync.Map
	for round := range int64(4) {
		s.startServerProcess()
		var senders sync.WaitGroup
		for range 8 {
			senders.Go(func() {
				for {
					name := fmt.Sprint("t", eventNumber.Add(1))
					if a, err := s.tryRequest("POST", "/api/v1/lineage", "writing", formatEvent(name)); err != nil || a.StatusCode != http.StatusOK {
						return
					}
					acknowledged.Store(name, true)
					acknowledgedCount.Add(1)
				}
			})
		}
		s.runRiffle("import", s.joinPath("company.jsonl"), "--source", "company")
		targetCount := acknowledgedCount.Load() + 50 + 150*round
		waitForText(t, "true", func() string { return fmt.Sprint(acknowledgedCount.Load() > targetCount) })
		s.stop()
		senders.Wait()
	}
	downstreamJSON := s.startServer().getAPI("downstream?ref=core.orders&kind=table&limit=0").body
	for name := range acknowledged.Range {
		if !strings.Contains(downstreamJSON, fmt.Sprintf(`live.%s"`, name)) {
			t.Fatalf("%s was acknowledged, and is lost", name)
		}
	}
}

// TestReceivedEventsMatchImportedEvents sends events as the standard clients do: one in each request, compressed, with a token.
func TestReceivedEventsMatchImportedEvents(t *testing.T) {
	const samples = "../../../shared/samples/openlineage"
	if _, err := os.Stat(samples); err != nil {
		t.Skip("the samples are absent")
	}
	live, imported := newServerFixture(t).startServer(), &serverFixture{t: t, dir: t.TempDir()}
	live.runRiffle("sources", "remove", "company")
	var accepted bytes.Buffer
	requireNoError(t, filepath.WalkDir(samples, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		var events []json.RawMessage
		if json.Unmarshal(text, &events) != nil {
			events = []json.RawMessage{text}
		}
		for _, e := range events {
			if json.Valid(e) && live.postAPI("lineage", compressGzip(string(e)), "Content-Encoding", "gzip").StatusCode == http.StatusOK {
				requireNoError(t, json.Compact(&accepted, e))
				accepted.WriteByte('\n')
			}
		}
		return nil
	}))
	live.stop()
	imported.runRiffle("import", imported.writeFile("events.jsonl", accepted.String()))
	listNodes := func(s *serverFixture) string { return s.runRiffle("top", "--limit", "0", "--json") }
	count := bytes.Count(accepted.Bytes(), []byte("\n"))
	t.Log(count, "events")
	if count < 100 || listNodes(live) != listNodes(imported) {
		t.Errorf("%d received events produced\n%.2000s\nand their import\n%.2000s", count, listNodes(live), listNodes(imported))
	}
}

func TestFutureEventTimeDoesNotAffectDataAge(t *testing.T) {
	s := newServerFixture(t).startServer()
	futureDate := time.Now().UTC().AddDate(0, 6, 0).Format(time.DateOnly)
	assertContains(t, s.postAPI("lineage", strings.Replace(formatEvent("a"), "2026-01-01", futureDate, 1)).String(), "200")
	s.waitForDownstream("live.a")
	if health := s.sendRequest("GET", "/healthz", "", "").body; strings.Contains(health, futureDate) {
		t.Errorf("a future event time determines the data age: %s", health)
	}
}

func TestServerIgnoresSIGHUPUnderNohup(t *testing.T) {
	s := newServerFixture(t)
	nohup, err := exec.LookPath("nohup")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("there is no nohup")
	}
	server := s.startProcess(exec.Command(nohup, append([]string{os.Args[0]}, s.buildServeArgs(nil)...)...))
	requireNoError(t, server.Signal(syscall.SIGHUP))
	assertContains(t, s.postAPI("lineage", formatEvent("a")).String(), "200")
	s.waitForDownstream("live.a")
}
