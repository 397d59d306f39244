package importer

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"riffle/model/parallel"
)

// ForEachParallel calls process in parallel for each index below count, until ctx is done. It suits items of uneven cost, and
// propagates a corruption panic to the caller as parallel.Run does.
func ForEachParallel(ctx context.Context, count int, process func(i int)) {
	var claimedCount atomic.Int64
	worker := func() {
		for i := int(claimedCount.Add(1)); i <= count && ctx.Err() == nil; i = int(claimedCount.Add(1)) {
			process(i - 1)
		}
	}
	parallel.Run(slices.Repeat([]func(){worker}, min(runtime.GOMAXPROCS(0), count))...)
}
