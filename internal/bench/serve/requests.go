//go:build unix

package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"riffle/internal/bench/harness"
)

// httpClient is one keep-alive connection. It uses far less CPU than http.Client, which would compete with the server.
type httpClient struct {
	net.Conn
	responses *bufio.Reader
	token     string
}

func (t *loadTest) dialHTTP() (*httpClient, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(t.URL, "http://"))
	return &httpClient{conn, bufio.NewReaderSize(conn, 64<<10), t.Token}, err
}

// sendRequest sends GET, or POST if body is not empty, and copies the response to responseBody. Any status but 200 is an error.
func (c *httpClient) sendRequest(path, body string, responseBody io.Writer) error {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	if _, err := fmt.Fprintf(c, "%s /api/v1/%s HTTP/1.1\r\nHost: riffle\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", method, path, c.token, len(body), body); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.responses, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(responseBody, response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return err
}

// runLoad calls request in a loop on each of clientCount connections until foreground returns. A client stops at its first error.
func (t *loadTest) runLoad(label string, clientCount int, request func(c *httpClient, number int) error, foreground func() error) error {
	var group errgroup.Group
	var count atomic.Int64
	var isDone atomic.Bool
	var latencies latencySamples
	start, cpu := time.Now(), t.ReadCPUTime()
	for range clientCount {
		group.Go(func() error {
			c, err := t.dialHTTP()
			if err != nil {
				return err
			}
			defer c.Close()
			for err == nil && !isDone.Load() {
				start := time.Now()
				err = request(c, int(count.Add(1)))
				latencies.add(time.Since(start))
			}
			return err
		})
	}
	err := foreground()
	isDone.Store(true)
	err = cmp.Or(group.Wait(), err)
	if err == nil {
		fmt.Printf("  %s: %.0f a second, %v of CPU each, none failed; %v\n", label,
			float64(count.Load())/time.Since(start).Seconds(), (t.ReadCPUTime()-cpu)/time.Duration(count.Load()), &latencies)
	}
	return err
}

func (t *loadTest) measureLookups() error {
	out, err := harness.NewStoreCommand(t.ctx, *binaryPath, t.storeDir, "sample", "--seed", "1", "--limit", "20000", "--json").Output()
	var sample struct{ Results []struct{ ID string } }
	err = cmp.Or(err, json.Unmarshal(out, &sample))
	if err != nil {
		return err
	}
	lookup := func(c *httpClient, number int) error {
		kind, key, _ := strings.Cut(sample.Results[number%len(sample.Results)].ID, ":")
		return c.sendRequest("nodes/"+kind+"/"+url.PathEscape(key), "", io.Discard)
	}
	wait := func(duration time.Duration) error { time.Sleep(duration); return nil }
	return cmp.Or(
		t.runLoad("random nodes", 16, lookup, func() error { return wait(*loadDuration) }),
		t.runLoad("while an import publishes", 16, lookup, func() error { return cmp.Or(t.importSnapshot(), wait(time.Second)) }),
	)
}

// formatEvent returns an OpenLineage event of about a kilobyte: START if number is even, else COMPLETE.
func formatEvent(job string, number int) string {
	const dataset = `{"namespace":"hive://warehouse","name":"live.%s_%s","facets":{"schema":{"fields":[` +
		`{"name":"id","type":"bigint"},{"name":"at","type":"timestamp"},{"name":"total","type":"decimal"},{"name":"state","type":"string"}]}}}`
	return fmt.Sprintf(`{"eventType":%q,"eventTime":%q,"producer":"riffle","run":{"runId":"00000000-0000-4000-8000-%012d"},`+
		`"job":{"namespace":"load","name":%q,"facets":{"sql":{"query":"insert into out select id, at, total, state from a join b using (id)"}}},`+
		`"inputs":[`+dataset+`,`+dataset+`],"outputs":[`+dataset+`]}`,
		[]string{"START", "COMPLETE"}[number%2], time.Now().Format(time.RFC3339Nano), number/2, job, job, "a", job, "b", job, "out")
}

// timeEventVisibility sends an event for a new job, and returns the time until a search finds the job.
func (t *loadTest) timeEventVisibility() (time.Duration, error) {
	c, err := t.dialHTTP()
	if err != nil {
		return 0, err
	}
	defer c.Close()
	start := time.Now()
	job := fmt.Sprint("probe", start.UnixNano())
	if err := c.sendRequest("lineage", formatEvent(job, 1), io.Discard); err != nil {
		return 0, err
	}
	for responseBody := new(strings.Builder); !strings.Contains(responseBody.String(), job) && err == nil; time.Sleep(50 * time.Millisecond) {
		err = c.sendRequest("search?kind=job&q="+job, "", responseBody)
	}
	return time.Since(start), err
}

func (t *loadTest) measureEvents() error {
	var idleLatencies, loadedLatencies latencySamples
	probe := func(latencies *latencySamples) (err error) {
		for end := time.Now().Add(*loadDuration); time.Now().Before(end) && err == nil; {
			var elapsed time.Duration
			elapsed, err = t.timeEventVisibility()
			latencies.add(elapsed)
		}
		return err
	}
	send := func(c *httpClient, number int) error {
		return c.sendRequest("lineage", formatEvent(fmt.Sprint("job", number/2%500), number), io.Discard)
	}
	var start time.Time
	sendPaced := func(c *httpClient, number int) error {
		time.Sleep(time.Until(start.Add(time.Duration(number) * time.Second / 2000)))
		return send(c, number)
	}
	err := probe(&idleLatencies)
	start = time.Now()
	if err == nil {
		err = t.runLoad("held to 2,000", 64, sendPaced, func() error { return probe(&loadedLatencies) })
	}
	fmt.Printf("  visible, alone: %v\n  visible, at that rate: %v\n", &idleLatencies, &loadedLatencies)
	return cmp.Or(err, t.runLoad("as fast as they are taken", 64, send, func() error { time.Sleep(*loadDuration); return nil }))
}

// measureGenerations publishes generations by sending events, while an explorer reloads each, and reports the server's memory.
func (t *loadTest) measureGenerations() error {
	explorer, err := t.DialExplorer(t.SSHAddress, 160, 45)
	if err != nil {
		return err
	}
	defer explorer.Close()
	var peakMemory float64
	for i := 1; i <= *generationCount; i++ {
		if _, err := t.timeEventVisibility(); err != nil {
			return err
		}
		peakMemory = max(peakMemory, t.readMegabytes())
		if i%max(1, *generationCount/5) == 0 {
			fmt.Printf("  up to %d: at most %.0f MB, %d value logs mapped\n", i, peakMemory, strings.Count(t.ReadProcFile("maps"), ".vlog"))
			peakMemory = 0
		}
	}
	time.Sleep(10 * time.Second)
	fmt.Printf("  at rest: %.0f MB\n", t.readMegabytes())
	return nil
}
