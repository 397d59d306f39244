package importertest

import (
	"runtime"
	"testing"
)

// MeasureAllocation returns the number of bytes that work allocates. Unlike its duration, that does not depend on the machine's
// load.
func MeasureAllocation(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// ExpectLinearAllocation fails the test if work allocates more than 25 times as much when size is multiplied by 10.
func ExpectLinearAllocation(t testing.TB, name string, work func(size int)) {
	t.Helper()
	if small, large := MeasureAllocation(func() { work(300) }), MeasureAllocation(func() { work(3000) }); large > 25*small {
		t.Errorf("%s: ten times the size allocates %d times as much", name, large/small)
	}
}
