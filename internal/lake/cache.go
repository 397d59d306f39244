package lake

import (
	"container/list"
	"context"
	"errors"
	"sync"
)

// lruCache keeps the most recently used values up to a total size. Concurrent callers that need the same key share one
// fetch.
type lruCache[K comparable, V any] struct {
	maxBytes int64

	mutex      sync.Mutex
	entries    map[K]*cacheEntry[K, V]
	lruList    list.List // completed entries, most recently used first
	totalBytes int64
}

type cacheEntry[K comparable, V any] struct {
	key        K
	done       chan struct{}
	value      V
	err        error
	size       int64
	lruElement *list.Element
}

// errFetchCanceled tells a waiter that the context of the caller that was fetching its value was canceled.
var errFetchCanceled = errors.New("the shared request was canceled")

// getOrCreate returns the entry for key. If isNew is true, the caller must call completeEntry.
func (c *lruCache[K, V]) getOrCreate(key K) (e *cacheEntry[K, V], isNew bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	e = c.entries[key]
	if e != nil {
		if e.lruElement != nil {
			c.lruList.MoveToFront(e.lruElement)
		}
		return e, false
	}
	if c.entries == nil {
		c.entries = map[K]*cacheEntry[K, V]{}
	}
	e = &cacheEntry[K, V]{key: key, done: make(chan struct{})}
	c.entries[key] = e
	return e, true
}

// completeEntry stores the result of a fetch in e, and wakes its waiters. Errors are not cached.
func (c *lruCache[K, V]) completeEntry(ctx context.Context, e *cacheEntry[K, V], value V, size int64, err error) {
	const entryOverheadBytes = 256
	if err != nil && ctx.Err() != nil {
		err = errFetchCanceled
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer close(e.done)
	e.value, e.size, e.err = value, size+entryOverheadBytes, err
	if err != nil {
		delete(c.entries, e.key)
		return
	}
	e.lruElement = c.lruList.PushFront(e)
	for c.totalBytes += e.size; c.totalBytes > c.maxBytes; {
		oldest, _ := c.lruList.Remove(c.lruList.Back()).(*cacheEntry[K, V])
		delete(c.entries, oldest.key)
		c.totalBytes -= oldest.size
	}
}

func (e *cacheEntry[K, V]) waitForValue(ctx context.Context) (value V, err error) {
	select {
	case <-e.done:
		if ctx.Err() == nil {
			return e.value, e.err
		}
	case <-ctx.Done():
	}
	return value, ctx.Err()
}
