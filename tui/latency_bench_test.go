//go:build linux || darwin

package tui

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"
)

var (
	firstNode      = flag.String("first", "first", "the node whose downstream BenchmarkStalls explores")
	lastNode       = flag.String("last", "last", "the node whose upstream BenchmarkStalls explores")
	stallThreshold = flag.Duration("over", 25*time.Millisecond, "the least that BenchmarkStalls lists")
)

// listKeyScenarios returns key sequences by the node on whose page they start. The empty node stands for the home
// screen.
func listKeyScenarios() map[string][]string {
	const browseKeys = " G g / e 1 backspace backspace t enter G esc"
	const tree = " j l G l h * G k h g 3 9 1 / e 1 backspace enter n N G l esc K K esc * resize reload f"
	const resultKeys = browseKeys + " resize tab" + browseKeys + " tab" + browseKeys + " reload"
	commonScenarios := []string{"tab" + resultKeys + " tab" + browseKeys + " tab" + browseKeys, "t" + tree, "v + + 9 l j ! 2 resize", "w" + resultKeys, "? esc a esc o Y"}
	return map[string][]string{
		*firstNode: append([]string{"d" + tree, "2 d" + tree, "i n V b" + browseKeys + " b b G" + resultKeys, "r S" + resultKeys, "space s " + *lastNode + " enter p" + resultKeys}, commonScenarios...),
		*lastNode:  append([]string{"u" + tree, "c" + resultKeys}, commonScenarios...),
		"":         {"Z" + resultKeys, "C" + resultKeys, "B" + browseKeys, "D enter" + browseKeys, "tab G tab G tab G 2 tab G resize reload", "/ e 1 tab ctrl+s ctrl+s esc G k reload", "s kind:group enter" + resultKeys},
	}
}

// BenchmarkEventLoopStalls measures input latency: the CPU time of each message in the update loop, without background work.
func BenchmarkEventLoopStalls(b *testing.B) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var maxLatency time.Duration
	for b.Loop() {
		for node, all := range listKeyScenarios() {
			for _, scenario := range all {
				maxLatency = max(maxLatency, measureMaxLatency(b, node, scenario))
			}
		}
	}
	b.ReportMetric(float64(maxLatency.Milliseconds()), "longest-ms")
}

func measureMaxLatency(b *testing.B, node, scenario string) (maxLatency time.Duration) {
	store := openBenchmarkStore(b)
	s := newSession(b, openCatalog(b, store), withUser("reader"), func(o *Options) { o.History = store }).resize(200, 50)
	keys, slowKeys := strings.Fields(scenario), ""
	defer func() {
		if slowKeys != "" || b.Failed() {
			fmt.Printf("%.36s:%s\n", strings.Join(keys, " "), slowKeys)
		}
	}()
	if node != "" {
		keys = append([]string{"s", node, "enter"}, keys...)
	}
	for i, key := range keys {
		var msg tea.Msg = newKeyPress(key)
		switch key {
		case "resize":
			msg = Size{Width: 280 - s.width, Height: 74 - s.height}
		case "reload":
			next := openCatalog(b, store)
			msg = newCallbackMsg(func() { s.SetCatalog(next) })
		}
		var latency time.Duration
		s.wrapHandler = func(handle func()) {
			start := readThreadTime()
			handle()
			latency = max(latency, readThreadTime()-start)
		}
		s.sendMessage(msg)
		if latency > *stallThreshold {
			slowKeys += fmt.Sprintf("  %d:%s %d", i, key, latency.Milliseconds())
		}
		maxLatency = max(maxLatency, latency)
	}
	return maxLatency
}

func readThreadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // cannot fail for this clock
	return time.Duration(now.Nano())
}
