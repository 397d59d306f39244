// Package parallel runs CPU-bound work on all processors. A panic in a worker goroutine is raised again in the caller.
package parallel

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"

	"riffle/model/integrity"
)

// Run runs tasks concurrently and waits for them. If a task panics, the panic is raised again in the caller, which
// can then recover a *CorruptionError, or restore the terminal before it reports any other panic.
func Run(tasks ...func()) {
	var group sync.WaitGroup
	failures := make([]error, len(tasks))
	for i, task := range tasks {
		group.Go(func() {
			defer func() {
				if recovered := recover(); recovered != nil {
					failures[i] = fmt.Errorf("%v\n\n%s", recovered, debug.Stack())
				}
			}()
			failures[i] = integrity.RunGuarded(func() error {
				task()
				return nil
			})
		})
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			panic(err)
		}
	}
}

// minChunkSize is the minimum number of items that justifies a goroutine.
const minChunkSize = 4096

// MapChunks splits the range [0, count) into at most one chunk for each processor, calls process on the chunks
// concurrently, and returns the results in order.
func MapChunks[T any](count int, process func(start, end uint32) T) []T {
	results := make([]T, max(1, min(runtime.GOMAXPROCS(0), count/minChunkSize)))
	if len(results) == 1 {
		return []T{process(0, uint32(count))}
	}
	tasks := make([]func(), len(results))
	for i := range tasks {
		tasks[i] = func() { results[i] = process(uint32(count*i/len(tasks)), uint32(count*(i+1)/len(tasks))) }
	}
	Run(tasks...)
	return results
}

// Map returns transform(item) for each of items, computed concurrently if there are many. The result is never nil.
func Map[T, Result any](items []T, transform func(T) Result) []Result {
	results := make([]Result, len(items))
	MapChunks(len(items), func(start, end uint32) struct{} {
		for i := start; i < end; i++ {
			results[i] = transform(items[i])
		}
		return struct{}{}
	})
	return results
}

// WriteChunks splits the range [0, count) into chunks, calls encode on them concurrently, and writes the results to
// out in order. It buffers only a few chunks at a time.
func WriteChunks(out io.Writer, count int, encode func(buffer *bytes.Buffer, start, end uint32) error) error {
	type encodedChunk struct {
		buffer *bytes.Buffer
		err    error
	}
	buffers, batchSize := sync.Pool{New: func() any { return new(bytes.Buffer) }}, minChunkSize*min(runtime.GOMAXPROCS(0), 8)
	for batchStart := 0; batchStart < count; batchStart += batchSize {
		for _, chunk := range MapChunks(min(batchSize, count-batchStart), func(start, end uint32) encodedChunk {
			buffer := buffers.Get().(*bytes.Buffer)
			return encodedChunk{buffer, encode(buffer, uint32(batchStart)+start, uint32(batchStart)+end)}
		}) {
			if chunk.err != nil {
				return chunk.err
			}
			if _, err := chunk.buffer.WriteTo(out); err != nil {
				return err
			}
			buffers.Put(chunk.buffer)
		}
	}
	return nil
}
