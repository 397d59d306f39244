package dbt

import "github.com/valyala/fastjson"

// parseQueue parses a manifest's resources in a second goroutine while the streamScanner continues to read.
type parseQueue struct {
	entries                       []entrySpan // in the scanner's current window
	pendingChunks, reusableChunks chan *windowChunk
	done                          chan struct{}

	resources []*resource
	err       error
}

type entrySpan struct {
	key        string
	start, end int
}

// windowChunk is a copy of a streamScanner's window, with the entries found in it.
type windowChunk struct {
	streamScanner
	entries []entrySpan
}

func newParseQueue() *parseQueue {
	const chunkCount = 4
	b := &parseQueue{pendingChunks: make(chan *windowChunk, chunkCount), reusableChunks: make(chan *windowChunk, chunkCount), done: make(chan struct{})}
	for range chunkCount {
		b.reusableChunks <- new(windowChunk)
	}
	go func() {
		defer close(b.done)
		for p := range b.pendingChunks {
			for i := 0; i < len(p.entries) && b.err == nil; i++ {
				var v *fastjson.Value
				entry := p.entries[i]
				v, b.err = p.parseObjectAt(entry.start, entry.end)
				if b.err == nil {
					b.resources = append(b.resources, readResource(entry.key, v))
				}
			}
			b.reusableChunks <- p
		}
	}()
	return b
}

// enqueueWindow queues the entries of s's current window. It must be called before the window is refilled.
func (q *parseQueue) enqueueWindow(s *streamScanner) {
	if len(q.entries) == 0 {
		return
	}
	p := <-q.reusableChunks
	p.file, p.windowOffset, p.precedingLineCount, p.window = s.file, s.windowOffset, s.precedingLineCount, append(p.window[:0], s.window[:s.position]...)
	p.entries, q.entries = q.entries, p.entries[:0]
	q.pendingChunks <- p
}

func (q *parseQueue) drain(s *streamScanner) ([]*resource, error) {
	q.enqueueWindow(s)
	close(q.pendingChunks)
	<-q.done
	return q.resources, q.err
}
