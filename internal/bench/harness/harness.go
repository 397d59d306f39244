//go:build unix

// Package harness holds what the benchmark programs share: running and measuring processes, and driving the explorer and the server.
// A function that returns no error panics on failure, so that the program's deferred cleanup still runs.
package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"slices"
	"time"
)

// TimeFastest calls operation runCount times and returns the shortest duration.
func TimeFastest(runCount int, operation func()) time.Duration {
	shortest := time.Duration(math.MaxInt64)
	for range runCount {
		start := time.Now()
		operation()
		shortest = min(shortest, time.Since(start))
	}
	return shortest
}

// ComputeMedian sorts samples and returns the middle one.
func ComputeMedian[T cmp.Ordered](samples []T) T {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// FormatDuration formats d with three significant digits, in seconds or milliseconds.
func FormatDuration(d time.Duration) string {
	if d >= 999500*time.Microsecond {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", 1000*d.Seconds())
}

// DecodeJSON decodes text as a T.
func DecodeJSON[T any](text string) (value T) {
	PanicOnError(json.Unmarshal([]byte(text), &value))
	return value
}

// PanicOnError logs err and panics, unless it is nil.
func PanicOnError(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must returns value, or panics if err is not nil.
func Must[T any](value T, err error) T {
	PanicOnError(err)
	return value
}
