//go:build unix

package main

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"riffle/internal/bench/harness"
)

func (b *benchmark) timeCommands() {
	smallSnapshot := filepath.Join(b.tempDir, "small.jsonl")
	harness.PanicOnError(os.WriteFile(smallSnapshot, []byte(`{"type":"snapshot","version":1,"source":"small"}
{"type":"edge","from":"table:small.a","rel":"feeds","to":"table:small.b"}`), 0o666))
	placeholders := strings.NewReplacer("HUB", b.peerResults.Hub, "LEAF", b.leafID, "SMALL", smallSnapshot)
	for _, line := range []string{
		"top", "sample", "show HUB", "experts HUB", "metrics", "upstream LEAF", "downstream HUB", "impact HUB --limit 50", "impact HUB", "cause LEAF",
		"path HUB LEAF", "order HUB", "whatif HUB", "graph HUB", "stale --days 30", "critical", "check", "export HUB", "export", "verify",
		"import SMALL", "diff",
	} {
		b.commandTable.AddCells("`"+line+"`", harness.FormatDuration(harness.TimeFastest(2, func() { b.runRiffle(nil, strings.Fields(placeholders.Replace(line))...) })))
	}
}

func (b *benchmark) timeScreens() {
	for _, screen := range harness.TimeScreens(b.binary, b.storeDir, b.peerResults.Hub, b.leafID) {
		b.screenTable.AddCells(screen.Name, harness.FormatDuration(screen.Latency))
	}
}

func (b *benchmark) timeEndpoints() {
	server := harness.StartServer(context.Background(), b.binary, b.storeDir)
	defer server.Stop()
	placeholders := strings.NewReplacer("HUB", url.QueryEscape(b.peerResults.Hub), "LEAF", url.QueryEscape(b.leafID), "KIND/KEY", strings.Replace(b.peerResults.Hub, ":", "/", 1))
	for _, path := range []string{
		"nodes/KIND/KEY", "search?q=book", "top", "sample", "upstream?ref=LEAF", "downstream?ref=HUB", "impact?ref=HUB", "cause?ref=LEAF",
		"path?from=HUB&to=LEAF", "order?ref=HUB", "whatif?ref=HUB",
	} {
		request := harness.Must(http.NewRequest(http.MethodGet, server.URL+"/api/v1/"+placeholders.Replace(path), nil))
		request.Header.Set("Authorization", "Bearer "+server.Token)
		b.endpointTable.AddCells("`"+path+"`", harness.FormatDuration(harness.TimeFastest(3, func() {
			response := harness.Must(http.DefaultClient.Do(request))
			defer response.Body.Close()
			harness.Must(io.Copy(io.Discard, response.Body))
			if response.StatusCode != http.StatusOK {
				log.Panicf("%s: %s", path, response.Status)
			}
		})))
	}
}
