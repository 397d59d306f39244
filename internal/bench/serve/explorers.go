//go:build unix

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"riffle/internal/bench/harness"
)

// sessionKeys is what each simulated user repeats: search, open a page, open its tree, and return home.
var sessionKeys = append(harness.ListSearchKeys(),
	harness.KeyDown, harness.KeyDown, "\r", "d", "[", "[", harness.KeyUp, harness.KeyCtrlU, harness.KeyEscape)

func (t *loadTest) measureExplorers() error {
	initialMegabytes := t.readMegabytes()
	explorers, err := t.DialExplorers(*explorerCount)
	if err != nil {
		return err
	}
	readMegabytesPerUser := func() float64 { return (t.readMegabytes() - initialMegabytes) / float64(len(explorers)) }
	cpu := t.ReadCPUTime()
	time.Sleep(*loadDuration)
	fmt.Printf("  %d at 160x45, idle: %.2f MB each, %v of CPU in %v\n", len(explorers), readMegabytesPerUser(), t.ReadCPUTime()-cpu, *loadDuration)

	var latencies latencySamples
	var noResponseCount atomic.Int64
	var users sync.WaitGroup
	cpu, end := t.ReadCPUTime(), time.Now().Add(2**loadDuration)
	for i, explorer := range explorers {
		users.Go(func() {
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for step := 0; time.Now().Before(end); step++ {
				time.Sleep(time.Duration(random.Int64N(int64(2 * time.Second))))
				if latency, hasResponse := explorer.TimeResponse(sessionKeys[step%len(sessionKeys)], 2*time.Second); hasResponse {
					latencies.add(latency)
				} else {
					noResponseCount.Add(1)
				}
			}
		})
	}
	users.Wait()
	fmt.Printf("  each pressing a key a second: %v; %d with no response\n", &latencies, noResponseCount.Load())
	fmt.Printf("  %v of CPU a key; %.2f MB each\n", (t.ReadCPUTime()-cpu)/time.Duration(max(1, len(latencies.samples))), readMegabytesPerUser())
	for _, explorer := range explorers {
		err = errors.Join(err, explorer.Close())
	}
	return err
}

func (t *loadTest) measureKeyBytes() error {
	for _, size := range harness.TerminalSizes {
		fmt.Printf("  %dx%d, bytes", size.Width, size.Height)
		for _, cost := range t.MeasureKeyCosts(size.Width, size.Height) {
			fmt.Printf(", %s %d", cost.Action, cost.ByteCount)
		}
		fmt.Println()
	}
	return nil
}

func (t *loadTest) measureSlowLink() error {
	proxy, err := startSlowProxy(t.SSHAddress)
	if err != nil {
		return err
	}
	defer proxy.Close()
	for _, size := range harness.TerminalSizes {
		explorer, err := t.DialExplorer(proxy.Addr().String(), size.Width, size.Height)
		if err != nil {
			return err
		}
		// measureLag returns how long output continues to arrive after the last of keys.
		measureLag := func(keyInterval time.Duration, keys ...string) time.Duration {
			for _, key := range keys {
				time.Sleep(keyInterval)
				explorer.SendKeys(key)
			}
			lastKeyTime := time.Now()
			return explorer.WaitUntilIdle(time.Second).Sub(lastKeyTime).Round(10 * time.Millisecond)
		}
		explorer.WaitUntilIdle(time.Second)
		typingLag := measureLag(150*time.Millisecond, harness.ListSearchKeys()...)
		repeatLag := measureLag(time.Second/30, slices.Repeat([]string{harness.KeyDown}, 90)...)
		fmt.Printf("  %dx%d, %v and %d kbit/s: idle %v after typing, %v after holding ↓ for 3 s\n",
			size.Width, size.Height, 2*linkDelay, linkBytesPerSecond*8/1000, typingLag, repeatLag)
		if err := explorer.Close(); err != nil {
			return err
		}
	}
	return nil
}
